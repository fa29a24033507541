#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "bot/formats/dockerfile_syntax.hpp"
#include "bot/formats/files.hpp"
#include "bot/formats/formats.hpp"

namespace abibot {

inline constexpr std::size_t kPinFileCountLimit = 50'000;

struct ParsedFile : FilePins {
  FileRole role = FileRole::requirements;
};

/// By path.
using PinFiles = std::map<std::string, ParsedFile, std::less<>>;

/// A commit's files as their readers see them. Each is parsed once, when it is first asked for.
class ParsedFiles {
 public:
  /// Both must outlive it.
  ParsedFiles(const Files& files, const Config& config) : files_(files), config_(config) {}

  const Files& files() const { return files_; }
  const Config& config() const { return config_; }

  /// Every file whose name shows a format.
  const PinFiles& named();
  /// A file read as the given format, whatever its name. What goes wrong is among its problems.
  const FilePins& read(const std::string& path, const FileFormat& format);
  /// The same for text that a build has put together. Each pin is located where its own piece is written.
  FilePins read(const PlacedText& text, const FileFormat& format) const;
  /// Throws Error.
  const DockerSyntax& dockerfile(const std::string& path);

  /// All that has been read so far.
  std::vector<const FilePins*> all() const;

 private:
  const Files& files_;
  const Config& config_;
  PinFiles named_;
  bool has_all_named_ = false;
  std::map<std::pair<std::string, const FileFormat*>, FilePins> renamed_;
  std::map<std::string, DockerSyntax> dockerfiles_;
};

}  // namespace abibot
