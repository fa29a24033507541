#pragma once

#include <map>
#include <string>
#include <vector>

#include "abibot/package.hpp"

namespace abibot {

/// What the catalogue says of one library. `preloads` and `sonames` hold globs.
struct KnownLibrary {
  std::string name;
  /// The files that importing it loads, which extensions then find by soname.
  std::vector<std::string> preloads;
  /// The sonames that it provides. A module that lacks one of these is never taken for an optional one.
  std::vector<std::string> sonames;
  /// As in the catalogue's entry.
  std::vector<std::string> wheels;
  std::vector<std::string> build_labels;
  std::vector<std::string> api_tables;
  std::map<int, std::string> api_modules;
  /// Its `sonames` only say whose a library is.
  bool optional = false;
  /// The files that importing it loads with RTLD_GLOBAL, whose symbols extensions use without linking them.
  std::vector<std::string> globals;

  void serialize(auto& archive) {
    archive(name, preloads, sonames, wheels, build_labels, api_tables, api_modules, optional, globals);
  }
};

/// Where packages get loaded. glibc, the Python C API and the GPU driver are taken as present unless the search finds a
/// file for them, and so are the other manylinux libraries unless the system is `complete`.
struct System {
  /// `x86_64` or `aarch64`; empty accepts either.
  std::string machine;
  /// An image's own files, with `/` as their root. Packages are laid over them.
  Package tree;
  /// The search covers a whole system with its own glibc, so a library that it does not find is missing.
  bool complete = false;
  bool is_this_machine() const { return complete && tree.files.empty(); }

  /// The absolute folders of LD_LIBRARY_PATH. An entry that is a file offers that library alone, to every binary.
  std::vector<std::string> library_path;
  /// The entries of `library_path` that only the interpreter's RPATH gives. A file with a RUNPATH does not search them.
  std::vector<std::string> inherited_folders;
  /// The entries of ld.so.cache for this machine: a soname and its path.
  std::map<std::string, std::string> cache;
  /// The folders of ld.so.conf. Give them only where there is no ld.so.cache, since the loader does not read them.
  std::vector<std::string> configured_folders;
  /// Searched last. For an image, see `default_library_folders`.
  std::vector<std::string> default_folders;
  /// The absolute path of the Python interpreter. If it or a library of its own defines the C API, modules are held to
  /// that.
  std::string interpreter;
  /// `2.39`, or empty if it is unknown; and the value of GLIBC_TUNABLES.
  std::string glibc;
  std::string tunables;

  std::vector<KnownLibrary> catalogue;

  /// `12.9` or `12`. If it is empty, the providers' binaries decide.
  std::string cuda;
  /// The CUDA libraries of that major version are taken as present, as they are for an image that was not read.
  bool cuda_assumed = false;
  /// The CUDA version, such as `12.8`, of the oldest driver that the image starts on; empty if it does not say.
  std::string driver;
  /// Such as `sm_90`.
  std::vector<std::string> gpus;
};

/// The folders that glibc searches last, on Debian's and on Red Hat's layout.
std::vector<std::string> default_library_folders(const std::string& machine);

}  // namespace abibot
