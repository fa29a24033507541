#include "bot/sources/headers/installed.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

namespace fs = std::filesystem;

/// Longer files are no package descriptions, and are passed over.
constexpr std::uint64_t kDescriptionSizeLimit = 1 << 20;
/// Bounds what variables that name each other grow to.
constexpr std::size_t kExpansionSizeLimit = 1 << 16;

using PackageVariables = std::map<std::string, std::string, std::less<>>;

bool is_folder(const fs::path& path) {
  std::error_code absent;
  return fs::is_directory(path, absent);
}

std::set<fs::path> entries_of(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

std::string description_at(const fs::path& path) {
  std::error_code absent;
  if (!fs::is_regular_file(path, absent) || fs::file_size(path, absent) > kDescriptionSizeLimit) return {};
  return read_file(path);
}

/// Replaces each `${name}` that is known.
std::string expanded(std::string_view text, const PackageVariables& variables) {
  std::string result;
  while (result.size() < kExpansionSizeLimit) {
    const std::size_t open = text.find("${");
    const std::size_t close = text.find('}', open);
    if (close == std::string_view::npos) return result += text;
    const auto value = variables.find(text.substr(open + 2, close - open - 2));
    result += text.substr(0, value != variables.end() ? open : close + 1);
    if (value != variables.end()) result += value->second;
    text.remove_prefix(close + 1);
  }
  return {};
}

class FlagReader {
 public:
  void read_pkg_config(std::string_view path, std::string_view description) {
    // The package may have been unpacked elsewhere than it was installed, so the prefix is held apart.
    PackageVariables variables = {{"prefix", std::string(kPrefix)}};
    std::string written;
    const std::string text = replace_all(replace_all(description, "\r\n", "\n"), "\\\n", " ");
    for (const std::string_view line : split_lines(text)) {
      const std::size_t mark = line.find_first_of("=:#");
      if (mark == std::string_view::npos || line[mark] == '#') continue;
      const std::string key(trim(line.substr(0, mark)));
      std::string value = expanded(trim(line.substr(mark + 1, line.find('#') - mark - 1)), variables);
      if (written.size() > 1) value = replace_all(value, written + "/", std::string(kPrefix) + "/");
      if (line[mark] == '=' && key == "prefix") written = value;
      if (line[mark] == '=') variables.try_emplace(key, value);
      if (line[mark] == ':' && lower(key) == "cflags") add_flags(split_words(value));
      if (line[mark] == ':' && lower(key) == "version") flags_.versions[fs::path(path).stem()] = value;
    }
  }

  /// Reads what `install(EXPORT)` writes: each target's `add_library`, and then its properties, one on a line.
  void read_cmake(std::string_view text) {
    const PackageVariables variables = {{"_IMPORT_PREFIX", std::string(kPrefix)}};
    bool shared = false;
    for (const std::string_view raw : split_lines(text)) {
      const std::string_view line = trim(raw);
      if (line.starts_with("add_library(")) shared = contains(line, " SHARED IMPORTED");
      const bool defines = line.starts_with("INTERFACE_COMPILE_DEFINITIONS \"");
      if (!shared || !line.ends_with('"') || !(defines || line.starts_with("INTERFACE_INCLUDE_DIRECTORIES \"")))
        continue;
      const std::size_t start = line.find('"') + 1;
      const std::string list = expanded(line.substr(start, line.size() - start - 1), variables);
      // A generator expression may hold a list of its own, so all from the first one to the last is left out.
      const std::size_t open = list.find("$<");
      const std::string plain =
          open == std::string::npos ? list : list.substr(0, open + 1) + list.substr(list.rfind('>') + 1);
      for (const std::string_view item : split(plain, ';')) defines ? add_define(item) : add_include(item);
    }
  }

  /// `#define ACME_VERSION_MAJOR 2`, and the same for MINOR and PATCH.
  void read_version_header(std::string_view text) {
    std::map<std::string_view, std::string_view> macros;
    for (const std::string_view line : split_lines(text)) {
      const auto words = split_words(line);
      if (words.size() == 3 && words[0] == "#define" && parse_unsigned(words[2])) macros.emplace(words[1], words[2]);
    }
    for (const auto& [macro, major] : macros) {
      if (!macro.ends_with("_VERSION_MAJOR")) continue;
      const std::string start(macro.substr(0, macro.rfind('_') + 1));
      std::string version(major);
      for (const char* part : {"MINOR", "PATCH"}) {
        if (const auto found = macros.find(start + part); found != macros.end())
          version.append(".").append(found->second);
      }
      flags_.versions.try_emplace(lower(macro.substr(0, macro.rfind("_VERSION"))), version);
    }
  }

  PackageFlags flags() && { return std::move(flags_); }

 private:
  static constexpr std::string_view kPrefix = "@prefix@";

  void add_flags(const std::vector<std::string_view>& words) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      for (const std::string_view flag : {"-D", "-I", "-isystem"}) {
        if (!words[i].starts_with(flag)) continue;
        const std::string_view value =
            words[i] == flag && i + 1 < words.size() ? words[i + 1] : words[i].substr(flag.size());
        flag == "-D" ? add_define(value) : add_include(value);
      }
    }
  }

  void add_define(std::string_view define) {
    if (!define.empty() && !contains(define, "$") && seen_.emplace(define).second)
      flags_.defines.push_back(replace_all(define, "\\\"", "\""));
  }

  void add_include(std::string_view given) {
    const std::string folder = replace_all(given, "\"", "");
    if (!folder.starts_with(kPrefix) || !seen_.insert(folder).second) return;
    if (const auto inside = resolve_path("", std::string_view(folder).substr(kPrefix.size())))
      add_once(flags_.include, *inside);
  }

  PackageFlags flags_;
  std::set<std::string> seen_;
};

}  // namespace

std::optional<fs::path> install_prefix(const fs::path& headers) {
  fs::path folder = is_folder(headers / "include") ? headers / "include" : headers;
  while (folder.has_relative_path() && folder.filename() != "include") folder = folder.parent_path();
  const fs::path prefix = folder.parent_path();
  const bool installed = folder.has_relative_path() && (is_folder(prefix / "lib") || is_folder(prefix / "lib64") ||
                                                        is_folder(prefix / "share/pkgconfig"));
  return installed ? std::optional(prefix) : std::nullopt;
}

std::vector<fs::path> library_folders(const fs::path& prefix, const std::string& platform) {
  std::vector<fs::path> folders = {prefix / "lib", prefix / "lib64", prefix / "lib" / (platform + "-linux-gnu")};
  std::erase_if(folders, [](const fs::path& folder) { return !is_folder(folder); });
  return folders;
}

bool describes_package(std::string_view path) {
  const std::string_view folder = folder_of(path);
  if (path.ends_with(".pc")) return base_name(folder) == "pkgconfig" && !contains(base_name(path), "static");
  return path.ends_with(".cmake") && base_name(folder_of(folder)) == "cmake";
}

PackageFlags package_flags(const FileTree& files) {
  FlagReader reader;
  for (const auto& [path, text] : files) {
    if (text.size() > kDescriptionSizeLimit) continue;
    if (!describes_package(path)) {
      reader.read_version_header(text);
    } else if (path.ends_with(".pc")) {
      reader.read_pkg_config(path, without_bom(text));
    } else {
      reader.read_cmake(without_bom(text));
    }
  }
  return std::move(reader).flags();
}

PackageFlags package_flags(const fs::path& prefix, const std::string& platform) {
  FileTree files;
  const auto add_descriptions = [&](const fs::path& folder) {
    for (const fs::path& file : entries_of(folder)) {
      if (describes_package(file.string())) files[file] = description_at(file);
    }
  };
  std::vector<fs::path> folders = library_folders(prefix, platform);
  folders.push_back(prefix / "share");
  for (const fs::path& folder : folders) {
    add_descriptions(folder / "pkgconfig");
    std::ranges::for_each(entries_of(folder / "cmake"), add_descriptions);
  }
  PackageFlags flags = package_flags(files);
  for (const std::string& inside : std::exchange(flags.include, {})) {
    std::error_code absent;
    const fs::path real = fs::canonical(prefix / inside, absent);
    if (is_folder(real) && lies_in(real.string(), prefix.string())) add_once(flags.include, real.string());
  }
  return flags;
}

}  // namespace abibot
