#include "analyzers/header/system_headers.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <sys/utsname.h>

#include "abibot/error.hpp"
#include "analyzers/base/sandbox/helpers.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

bool path_exists(const std::string& path) {
  std::error_code absent;
  return std::filesystem::exists(path, absent);
}

/// The highest GCC release that has a folder here; 0 if none has.
std::uint64_t newest_release(const std::string& folder) {
  std::uint64_t newest = 0;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    newest = std::max(newest, parse_unsigned(entry.path().filename().string()).value_or(0));
  }
  return newest;
}

/// The folder in which the archive and the wheel carry the system's headers, so that none is read from the host.
/// Empty in any other installation.
std::string bundled_system_root() {
  std::string root = helper_program("abibot-clang").replace_filename("sysroot");
  return path_exists(root) ? root : "";
}

constexpr std::string_view kRuntimeNames =
    "aio alloca assert byteswap complex ctype dirent dlfcn elf endian errno execinfo fcntl features fenv fnmatch "
    "getopt glob grp iconv ifaddrs inttypes langinfo libgen libintl limits link locale malloc math memory netdb poll "
    "pthread pwd regex sched search semaphore setjmp signal spawn stdint stdio stdlib string strings syscall syslog "
    "termios threads time uchar ucontext unistd wchar wctype";
constexpr std::string_view kRuntimeFolders = "arpa asm asm-generic bits gnu linux net netinet sys";

}  // namespace

std::string header_reader_key() {
  return fmt::format("{}{}", kHeaderReaderVersion, bundled_system_root().empty() ? "" : "-bundled");
}

SystemHeaders system_headers(std::string_view platform) {
  if (platform != "x86_64" && platform != "aarch64") {
    throw Error(fmt::format("cannot read headers for the platform {}: use x86_64 or aarch64", platform),
                Error::Kind::usage);
  }
  utsname machine{};
  uname(&machine);
  const bool native = platform == machine.machine;
  SystemHeaders system{fmt::format("{}-linux-gnu", platform)};
  const std::string bundled = bundled_system_root();
  const std::string common = bundled + "/usr/include";
  const std::string compiler = bundled + ABIBOT_CLANG_HEADERS;
  const std::string root = native ? common : fmt::format("{}/usr/{}/include", bundled, system.triple);
  const auto require = [&](bool present, std::string_view package) {
    if (present) return;
    throw Error(fmt::format("the system's headers for {} are not installed: install {}", platform, package),
                Error::Kind::unavailable);
  };
  const auto release = newest_release(root + "/c++");
  require(path_exists(compiler + "/stddef.h"), "libclang-common-19-dev");
  require(release != 0,
          native ? "g++" : fmt::format("libstdc++-12-dev-{}-cross", platform == "aarch64" ? "arm64" : "amd64"));

  const std::string cxx = fmt::format("{}/c++/{}", root, release);
  system.cxx = {cxx, native ? fmt::format("{}/{}/c++/{}", root, system.triple, release) : cxx + "/" + system.triple,
                cxx + "/backward"};
  system.c = {compiler, native ? root + "/" + system.triple : root, common};
  return system;
}

std::vector<std::string> readable_folders(const HeaderSource& source, const HeaderOptions& options) {
  const SystemHeaders system = system_headers(options.platform);
  auto folders = options.system_include;
  extend(folders, system.c);
  extend(folders, system.cxx);
  if (!source.folder.empty()) folders.push_back(source.folder);
  return folders;
}

bool is_runtime_header(const SystemHeaders& system, std::string_view name) {
  const auto slash = name.find('/');
  if (slash == std::string_view::npos && name.ends_with(".h") &&
      has(split_words(kRuntimeNames), name.substr(0, name.size() - 2))) {
    return true;
  }
  const auto holds = [&](const std::string& folder) { return path_exists(fmt::format("{}/{}", folder, name)); };
  if (has(split_words(kRuntimeFolders), name.substr(0, slash)) && std::ranges::any_of(system.c, holds)) return true;
  return holds(system.c.front()) || std::ranges::any_of(system.cxx, holds);
}

}  // namespace abibot
