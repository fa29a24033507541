#pragma once

#include <string>
#include <string_view>

// Which files of an image matter, going by their paths, and what is kept of each.

namespace abibot {

enum class ImageFileRole {
  none,
  /// A wheel's header or its top `__init__.py`. Its bytes are stored.
  source,
  /// METADATA or PKG-INFO. The digest is its encoded CoreMetadata.
  metadata,
  /// The digest is a line for each binary, top `__init__.py` and `include/` folder that a RECORD lists.
  record,
  /// The digest is a line `machine soname path` for each entry of ld.so.cache, the one that wins first.
  loader_cache,
  /// A small file that is its own digest: WHEEL, top_level.txt, a .pth file, pyvenv.cfg, or a part of ld.so.conf.
  settings,
  /// `bin/python3` and the like, which need not be an ELF file.
  interpreter,
};

ImageFileRole role_of(std::string_view path);

/// Whether the file can decide what a later step installs: a configuration of pip or uv, constraints, or os-release.
bool steers_installers(std::string_view path);

/// Throws Error if the file is malformed.
std::string digest_of(ImageFileRole role, std::string_view bytes);

/// Whether a file that starts with these bytes is a library, a Python interpreter or a wheel's program.
bool is_wanted_elf(std::string_view path, std::string_view start);

/// The release that glibc's libc.so.6 prints when it is run, which its version nodes do not always give.
std::string glibc_release(std::string_view bytes);

}  // namespace abibot
