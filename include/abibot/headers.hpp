#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abibot/error.hpp"
#include "abibot/file_tree.hpp"
#include "abibot/header_model.hpp"

namespace abibot {

/// Why a file's bytes could not be had.
struct Unreadable {
  std::string reason;
  Error::Kind kind = Error::Kind::input;

  void serialize(auto& archive) { archive(reason, kind); }
};

/// The files that headers may include, beside the system's: a tree in memory, or else a folder on disk.
struct HeaderSource {
  FileTree tree;
  std::string folder;
  /// Further files of the tree.
  ByName<Unreadable> unreadable;

  void serialize(auto& archive) { archive(tree, folder, unreadable); }
};

/// Paths are relative to the source's root. What is left empty is found.
struct HeaderOptions {
  /// The public folders and files; empty means all.
  std::vector<std::string> paths;
  /// The headers to start from; empty means every public one. Those that the source lacks are passed over.
  std::vector<std::string> umbrella;
  /// Include folders, which are searched before any that are found.
  std::vector<std::string> include;
  /// Absolute folders on disk that count as the system's. Only a user or an operator may name them.
  std::vector<std::string> system_include;
  /// `NAME` or `NAME=VALUE`.
  std::vector<std::string> defines;
  /// `c` or `c++`.
  std::string language;
  /// As the compiler's `-std` takes it.
  std::string standard;
  /// `x86_64` or `aarch64`.
  std::string platform = "x86_64";
  /// Reads only imported and virtual functions, imported variables, records and enums, and tries nothing twice.
  bool binary_only = false;
  /// What the package's own files tell programs to define. Only those count that a header tests and `defines` lacks.
  std::vector<std::string> package_defines;

  void serialize(auto& archive) {
    archive(paths, umbrella, include, system_include, defines, language, standard, platform, binary_only,
            package_defines);
  }
};

/// Part of every cache key of a model. Raise it whenever the reader or the model changes.
inline constexpr int kHeaderReaderVersion = 3;

/// Reads headers with Clang, in a child process. A header that cannot be parsed, or that crashes Clang, is marked in
/// `HeaderModel::headers` and costs only its own declarations. Throws Error if there is no header to read.
HeaderModel read_headers(const HeaderSource& source, const HeaderOptions& options);

/// Whether a file, by its name, is a header, a fragment that headers include, or the template of a generated header.
bool is_header_like(std::string_view path);

}  // namespace abibot
