#include "analyzers/wheel/platform.hpp"

#include <algorithm>
#include <array>
#include <string>

#include <dlfcn.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/system.hpp"

namespace abibot {
namespace {

struct SystemLibrary {
  std::string_view soname;
  /// How the names of its symbols start.
  std::string_view prefixes;
};

constexpr std::array<SystemLibrary, 17> kSystemLibraries = {{
    {"libstdc++.so.6",
     "_ZSt _ZNS _ZNKS _ZTVS _ZTIS _ZTTS _ZTVNS _ZTINS _ZTTNS _ZTVN10__cxxabi _Zn _Zd __cxa_ __gxx_ "
     "__dynamic_cast _Unwind_"},
    {"libgcc_s.so.1", "_Unwind_"},
    {"libatomic.so.1", "__atomic_"},
    {"libz.so.1", "inflate deflate gz crc32 adler32 compress uncompress zlib zError get_crc_table"},
    {"libexpat.so.1", "XML_"},
    {"libnsl.so.1", "yp nis_"},
    {"libX11.so.6", "X _X"},
    {"libXext.so.6", "X DPMS"},
    {"libXrender.so.1", "XRender"},
    {"libICE.so.6", "Ice _Ice"},
    {"libSM.so.6", "Sm"},
    {"libGL.so.1", "gl"},
    {"libglib-2.0.so.0", "g_ glib_"},
    {"libgobject-2.0.so.0", "g_"},
    {"libgthread-2.0.so.0", "g_"},
    {"libcuda.so.1", "cu"},
    {"libnvcuvid.so.1", "cuvid"},
}};

/// Asks the glibc that abibot itself runs on. Nothing new is loaded.
bool own_glibc_defines(const char* library, std::string_view symbol) {
  void* handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return false;
  const bool defined = dlsym(handle, std::string(symbol).c_str()) != nullptr;
  dlclose(handle);
  return defined;
}

}  // namespace

std::vector<std::string> default_library_folders(const std::string& machine) {
  const std::string triplet = machine + "-linux-gnu";
  return {"/lib/" + triplet, "/usr/lib/" + triplet, "/lib64", "/usr/lib64", "/lib", "/usr/lib"};
}

std::string_view library_stem(std::string_view name) {
  name = name.substr(0, name.find(".so"));
  const auto dash = name.rfind('-');
  const bool hashed = dash != std::string_view::npos && name.size() - dash == 9 &&
                      name.find_first_not_of("0123456789abcdef", dash + 1) == std::string_view::npos;
  return hashed ? name.substr(0, dash) : name;
}

bool is_glibc_library(std::string_view soname) {
  static const auto names = split_words(
      "libc.so.6 libm.so.6 libmvec.so.1 libdl.so.2 librt.so.1 libpthread.so.0 libutil.so.1 libresolv.so.2 libanl.so.1 "
      "ld-linux-x86-64.so.2 ld-linux-aarch64.so.1");
  return has(names, soname);
}

bool comes_with_host(std::string_view soname) {
  return is_glibc_library(soname) || soname.starts_with("libpython3") || soname.starts_with("libc.musl-") ||
         soname.starts_with("libnvidia-") || soname == "libcuda.so.1" || soname == "libnvcuvid.so.1";
}

bool is_system_library(std::string_view soname) {
  return comes_with_host(soname) ||
         std::ranges::find(kSystemLibraries, soname, &SystemLibrary::soname) != kSystemLibraries.end();
}

bool system_library_defines(std::string_view soname, std::string_view symbol) {
  if (soname.starts_with("libc.musl-")) return own_glibc_defines("libm.so.6", symbol);
  if (is_glibc_library(soname)) return own_glibc_defines(soname == "libm.so.6" ? "libm.so.6" : "libc.so.6", symbol);
  const auto* library = std::ranges::find(kSystemLibraries, soname, &SystemLibrary::soname);
  if (library == kSystemLibraries.end()) return soname.starts_with("libnvidia-") && lower(symbol).starts_with("nv");
  if (soname == "libcuda.so.1" && symbol.starts_with("cuda")) return false;
  if (soname == "libstdc++.so.6" && own_glibc_defines("libm.so.6", symbol)) return true;
  return std::ranges::any_of(split_words(library->prefixes), [&](auto prefix) { return symbol.starts_with(prefix); });
}

bool is_python_symbol(std::string_view symbol) {
  return symbol.starts_with("Py") || symbol.starts_with("_Py") || symbol.starts_with("PY_");
}

std::string_view node_series(std::string_view node) {
  return node.substr(0, node.rfind('_'));
}

std::vector<int> node_numbers(std::string_view node) {
  std::vector<int> numbers;
  for (const auto part : split(node.substr(node.rfind('_') + 1), '.')) {
    const auto number = parse_unsigned(part);
    if (!number || part.size() > 9) return {};
    numbers.push_back(static_cast<int>(*number));
  }
  return numbers;
}

}  // namespace abibot
