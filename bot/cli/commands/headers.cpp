#include "bot/sources/headers/headers.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "abibot/header_changes.hpp"
#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/system_headers.hpp"
#include "bot/cli/command.hpp"
#include "bot/render/headers/changes.hpp"
#include "bot/sources/headers/installed.hpp"
#include "bot/sources/headers/library_exports.hpp"
#include "bot/sources/sdk/upstream.hpp"

namespace abibot {
namespace {

/// The folder that OLD or NEW names, or that holds the header which it names.
std::filesystem::path header_root(const std::string& given) {
  std::error_code failure;
  const auto path = std::filesystem::canonical(given, failure);
  if (failure) throw Error(fmt::format("{}: {}; revisions need --git", given, failure.message()), Error::Kind::usage);
  return std::filesystem::is_directory(path) ? path : path.parent_path();
}

/// An include folder that lies in one side means the like folder of each. Any other is shared, and counts as the
/// system's.
void add_include_folder(const std::string& folder, const std::array<std::filesystem::path, 2>& roots,
                        HeaderOptions& options) {
  const auto absolute = std::filesystem::weakly_canonical(std::filesystem::absolute(folder));
  for (const auto& root : roots) {
    std::string inside = absolute.lexically_relative(root);
    if (!std::filesystem::is_directory(absolute) && std::filesystem::is_directory(root / folder)) inside = folder;
    if (const auto path = resolve_path("", inside); path && std::filesystem::is_directory(root / *path))
      return options.include.push_back(*path);
  }
  if (!std::filesystem::is_directory(absolute))
    throw Error(fmt::format("-I {}: there is no such folder", folder), Error::Kind::usage);
  options.system_include.push_back(absolute);
}

/// Adds what the pkg-config and CMake files beside the headers ask for. A side without any takes the other's macros, so
/// that the two are read alike.
void add_package_flags(const std::filesystem::path& root, const std::filesystem::path& other, HeaderOptions& options) {
  const auto flags_of = [&](const std::filesystem::path& headers) {
    const auto prefix = install_prefix(headers);
    return prefix ? package_flags(*prefix, options.platform) : PackageFlags();
  };
  const PackageFlags flags = flags_of(root);
  options.package_defines = flags.include.empty() && flags.defines.empty() ? flags_of(other).defines : flags.defines;
  const SystemHeaders system = system_headers(options.platform);
  for (const std::filesystem::path folder : flags.include) {
    // Such a folder is only meant for a compiler that lacks the header.
    const auto shadows = [&](const auto& file) {
      return file.is_regular_file() && is_runtime_header(system, file.path().filename().string());
    };
    if (std::ranges::any_of(std::filesystem::directory_iterator(folder), shadows)) continue;
    if (const auto inside = resolve_path("", folder.lexically_relative(root).string())) {
      add_once(options.include, *inside == "." ? "" : *inside);
    } else {
      add_once(options.system_include, folder.string());
    }
  }
}

/// The exports of the libraries that are installed with each side's headers. One prefix cannot speak for both sides.
Exports installed_exports(const Arguments& arguments, const std::string& platform, std::vector<Unchecked>& unchecked) {
  const std::array prefixes = {install_prefix(header_root(arguments.value("OLD"))),
                               install_prefix(header_root(arguments.value("NEW")))};
  const auto read = [&](const std::optional<std::filesystem::path>& prefix) {
    try {
      if (prefix && prefixes[0] != prefixes[1]) return library_exports(*prefix, platform);
    } catch (const Error& error) {
      unchecked.push_back(
          unchecked_by(error, {Subject::Kind::library, "exports"}, "the libraries in " + code(prefix->string())));
    }
    return ByName<Export>();
  };
  return {read(prefixes[0]), read(prefixes[1])};
}

HeaderModel read_local_headers(const Arguments& arguments, const Cache& cache, const std::string& given,
                               HeaderOptions options) {
  const std::array roots = {header_root(arguments.value("OLD")), header_root(arguments.value("NEW"))};
  for (const auto& folder : arguments.values("-I")) add_include_folder(folder, roots, options);
  add_package_flags(header_root(given), roots[header_root(given) == roots[0] ? 1 : 0], options);
  if (!std::filesystem::is_directory(given)) options.umbrella = {std::filesystem::canonical(given).filename()};
  return cached_headers(cache, {.folder = header_root(given)}, options);
}

/// The catalogue's entry for `--library`, or a blank one, with `--git` for its repository.
Library chosen_library(const Arguments& arguments, const Config& config) {
  const std::string name = lower(arguments.value("--library"));
  const auto entry = config.libraries.find(name);
  if (!name.empty() && (entry == config.libraries.end() || entry->second.headers.empty())) {
    throw Error(fmt::format("--library {}: the catalogue has no such library with `headers`", name),
                Error::Kind::usage);
  }
  Library library = name.empty() ? Library() : entry->second;
  if (arguments.has("--git")) library.git = arguments.value("--git");
  return library;
}

HeaderOptions chosen_options(const Arguments& arguments, const Library& library) {
  HeaderOptions options = header_options(library, arguments.value("--platform", "x86_64"));
  if (arguments.has("--path")) options.paths = arguments.values("--path");
  extend(options.defines, arguments.values("-D"));
  options.language = arguments.value("--lang", options.language);
  options.standard = arguments.value("--std", options.standard);
  return options;
}

HeaderModel read_git_headers(const Arguments& arguments, const Cache& cache, const Checkout& given,
                             HeaderOptions options) {
  for (const auto& folder : arguments.values("-I"))
    (folder.starts_with('/') ? options.system_include : options.include).push_back(folder);
  return cached_headers(cache, given.repository, given.commit, options);
}

Exit run_headers(const Arguments& arguments) {
  const Sources sources = arguments.sources();
  const Library library = chosen_library(arguments, sources.config);
  HeaderOptions options = chosen_options(arguments, library);
  const Upstream upstream(sources);
  const auto checkout = [&](const std::string& revision) {
    if (!library.name.empty()) return upstream.at(library, revision);
    const GitRepository repository(library.git);
    return Checkout{repository, repository.commit(revision)};
  };
  const std::array given = {arguments.value("OLD"), arguments.value("NEW")};
  std::array<HeaderModel, 2> models;
  const auto read_side = [&](std::size_t side) {
    try {
      models.at(side) = library.git.empty()
                            ? read_local_headers(arguments, sources.cache, given.at(side), options)
                            : read_git_headers(arguments, sources.cache, checkout(given.at(side)), options);
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::usage || contains(error.what(), given.at(side))) throw;
      throw Error(fmt::format("{}: {}", given.at(side), error.what()), error.kind());
    }
  };
  parallel_for(2, read_side);
  // What is C++ on one side only would pass for C on the other, as a function that loses `extern "C"` does.
  if (models[0].language != models[1].language) {
    const std::size_t side = models[0].language == "c" ? 0 : 1;
    HeaderModel as_c = std::move(models.at(side));
    options.language = "c++";
    read_side(side);
    if (unread_headers(models.at(side)).size() > unread_headers(as_c).size()) models.at(side) = std::move(as_c);
  }
  std::vector<Unchecked> unread;
  HeaderChanges result = compare(
      models[0], models[1], library.git.empty() ? installed_exports(arguments, options.platform, unread) : Exports());
  extend(result.unchecked, unread);
  if (is_later_release(library, given[1], given[0])) allow_versioned(result, library.versioned);
  print(render(result, arguments.format(), arguments.render_options()));
  return verdict(result) == Verdict::error ? Exit::failed : result.unchecked.empty() ? Exit::ok : Exit::incomplete;
}

}  // namespace

Command headers_command() {
  return {
      .name = "headers",
      .summary = "Compare two versions of a library's C or C++ headers",
      .options =
          {{.name = "OLD", .help = "A header or a folder of headers; with --git, a revision", .required = true},
           {.name = "NEW", .help = "The same for the later version", .required = true},
           {"--git", "REPO", "The repository in which OLD and NEW are revisions"},
           {"--library", "NAME", "Take the repository and the options from this entry of the catalogue"},
           {.name = "--path", .value = "DIR", .help = "A public folder or header (default: all)", .repeated = true},
           {.name = "-I", .value = "DIR", .help = "An include folder, beside those that are found", .repeated = true},
           {.name = "-D", .value = "NAME[=VALUE]", .help = "A macro to define", .repeated = true},
           {.name = "--lang", .value = "LANGUAGE", .help = "The language (default: found)", .choices = {"c", "c++"}},
           {"--std", "STD", "The standard, as the compiler takes it (default: found)"},
           {.name = "--platform",
            .value = "PLATFORM",
            .help = "The processor (default: x86_64)",
            .choices = {"x86_64", "aarch64"}}},
      .run = run_headers};
}

}  // namespace abibot
