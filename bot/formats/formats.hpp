#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "bot/formats/reader.hpp"

namespace abibot {

/// What a file is for. Several formats may have one role.
enum class FileRole : std::uint8_t {
  cargo_manifest,
  cargo_lock,
  context,
  python_project,
  python_lock,
  uv_settings,
  conda_environment,
  shell_script,
  dockerfile,
  requirements,
};

struct FileFormat {
  FileRole role;
  /// Takes the names of the file and of its folder, in lower case.
  bool (*accepts)(std::string_view name, std::string_view folder);
  /// Null for a file that is interpreted, since what it pins depends on how it is run.
  FilePins (*read)(const PinFile&, const Config&);
};

/// The format that a file's name shows; null if it shows none.
const FileFormat* format_named(std::string_view path);
/// The format of a file of any name that `-r` or `-c` names.
const FileFormat& requirements_format();

/// As `format_named`, for a file of the repository. Installed packages have no format, and a file of no known name that
/// a target's `files` name without a wildcard is a requirements file.
const FileFormat* format_of(std::string_view path, const Config& config);

/// Whether the name is that of source code, prose or a picture. Such a file is never read, so that a change to it is
/// known from its name alone to move no pin.
bool is_source_file(std::string_view path);

/// Reads one file's text, and fills in `Pin::library`. What goes wrong becomes a problem.
FilePins read_pin_file(const FileFormat& format, const PinFile& file, const Config& config);

}  // namespace abibot
