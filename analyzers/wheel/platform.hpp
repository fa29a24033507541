#pragma once

#include <string_view>
#include <vector>

// What a Linux system brings along, and so is taken as present.

namespace abibot {

/// `libfoo` for `libfoo.so.1`, and for `libfoo-0a1b2c3d.so.1` as auditwheel renames it.
std::string_view library_stem(std::string_view name);

bool is_glibc_library(std::string_view soname);

/// Whether the library is there even where no file shows it: a part of the C library, of Python or of the GPU driver.
bool comes_with_host(std::string_view soname);
/// glibc, the other manylinux libraries, libpython and the GPU driver.
bool is_system_library(std::string_view soname);

/// Whether a system library would define a symbol that is asked for without a version.
bool system_library_defines(std::string_view soname, std::string_view symbol);
bool is_python_symbol(std::string_view symbol);

/// The numbers of a version node: 2 and 34 for `GLIBC_2.34`. Empty for one like `GLIBC_PRIVATE`.
std::vector<int> node_numbers(std::string_view node);
/// `GLIBC` for `GLIBC_2.34`.
std::string_view node_series(std::string_view node);

}  // namespace abibot
