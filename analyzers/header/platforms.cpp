#include "analyzers/header/platforms.hpp"

#include <algorithm>
#include <cctype>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {

bool is_foreign_macro(std::string_view name) {
  static const auto kMacros = split_words(
      "_WIN32 _WIN64 WIN32 _MSC_VER __MINGW32__ __CYGWIN__ __APPLE__ __OBJC__ __ANDROID__ __EMSCRIPTEN__ __FreeBSD__ "
      "__NetBSD__ __OpenBSD__ __sun _AIX __MVS__ __QNX__ __Fuchsia__");
  return has(kMacros, name);
}

bool is_foreign_include(std::string_view name, std::string_view platform) {
  static const auto kSystems = split_words(
      "windows.h windef.h winbase.h winnt.h winsock.h winsock2.h ws2tcpip.h mswsock.h wincrypt.h winerror.h basetsd.h "
      "tchar.h crtdbg.h objbase.h unknwn.h initguid.h guiddef.h d3d*.h dxgi*.h dxva*.h directml.h mfapi.h wrl.h wrl/* "
      "winrt/* targetconditionals.h availability*.h mach/* mach-o/* libkern/* dispatch/dispatch.h corefoundation/* "
      "foundation/foundation.h corevideo/* coremedia/* coregraphics/* videotoolbox/* metal/metal.h uikit/* cocoa/* "
      "avfoundation/* accelerate/accelerate.h imageio/imageio.h android/* emscripten.h emscripten/* sys/event.h "
      "altivec.h riscv_vector.h wasm_simd128.h msa.h lsxintrin.h lasxintrin.h vecintrin.h");
  static const auto kArm = split_words("arm_neon.h arm_sve.h arm_acle.h arm_fp16.h");
  static const auto kIntel = split_words("*mmintrin.h x86intrin.h cpuid.h");
  const std::string path = lower(name);
  const auto matches = [&](std::string_view glob) { return glob_match(glob, path); };
  return std::ranges::any_of(kSystems, matches) || std::ranges::any_of(platform == "aarch64" ? kIntel : kArm, matches);
}

bool is_foreign_path(std::string_view path, std::string_view platform) {
  static const auto kSystems = split_words(
      "win win32 win64 windows winrt msvc mingw cygwin darwin macos osx ios apple android emscripten wasm freebsd "
      "netbsd openbsd bsd sunos solaris aix os390 zos qnx fuchsia ppc ppc64 powerpc vsx altivec s390 s390x mips msa "
      "riscv rvv rvv071 loongarch lsx lasx");
  static const auto kArm = split_words("arm arm64 aarch64 neon sve");
  static const auto kIntel = split_words("x86 sse sse2 avx avx2 avx512");
  std::string words = lower(path);
  std::ranges::replace_if(words, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  return std::ranges::any_of(split_words(words), [&](std::string_view word) {
    return has(kSystems, word) || has(platform == "aarch64" ? kIntel : kArm, word);
  });
}

}  // namespace abibot
