#include "analyzers/wheel/absence.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/cuda.hpp"
#include "analyzers/wheel/platform.hpp"

namespace abibot {
namespace {

std::string add_folder_advice(const FileSpace& space, std::string_view folder) {
  const auto value = shell_quote(folder) + ":$LD_LIBRARY_PATH";
  if (space.system().tree.files.empty())
    return fmt::format("Add the folder to the path: {}.", code("export LD_LIBRARY_PATH=" + value));
  return fmt::format("Add the folder to the path with {}, or name it in /etc/ld.so.conf.d and run `ldconfig`.",
                     code("ENV LD_LIBRARY_PATH=" + value));
}

std::string install_advice(const System& system, std::string_view soname) {
  for (const auto& library : system.catalogue) {
    if (matches_any(library.sonames, soname)) {
      return fmt::format("Install a build of {} that holds {}.", library.name, code(soname));
    }
  }
  if (const int major = cuda_major_of(soname); major != 0) {
    return fmt::format("Use a build for the CUDA version that is installed, or install the libraries of CUDA {}.",
                       major);
  }
  if (soname == "libcuda.so.1")
    return "It comes with the host's GPU driver: install that, or start the container with `--gpus all`.";
  return fmt::format("Install what provides {}, or put its folder on the loader's path.", code(soname));
}

}  // namespace

void relate(Finding& finding, const Package& package) {
  if (!package.name.empty() && package.name != finding.subject) add_once(finding.related, package.name);
}

std::vector<FileSpace::Named> copies_anywhere(FileSpace& space, std::string_view soname, std::string_view machine) {
  auto copies = space.with_stem(library_stem(soname));
  std::erase_if(copies, [&](const FileSpace::Named& copy) {
    // A stub is for linking against, and must never be on the path.
    if (base_name(copy.path) != soname || contains(copy.path, "/stubs/")) return true;
    const ElfFacts* facts = machine.empty() ? nullptr : space.facts(*copy.binary);
    return facts != nullptr && facts->machine != machine;
  });
  return copies;
}

std::string describe_missing_library(FileSpace& space, std::string_view soname, std::string_view machine,
                                     Finding& finding) {
  finding.library = soname;
  if (const auto copies = copies_anywhere(space, soname, machine); !copies.empty()) {
    const auto folder = folder_of(copies.front().path);
    relate(finding, *copies.front().binary->package);
    if (const std::string site = Package().root; lies_in(folder, site)) {
      // Where site-packages lies is not known, so no absolute path can be named.
      const auto inner = code(folder.substr(std::min(site.size() + 1, folder.size())));
      finding.fix = fmt::format("Put {} of the environment's site-packages on the loader's path.", inner);
      return fmt::format("{} is in {} of {}, which is not on the loader's path.", code(soname), inner,
                         copies.front().binary->package->label());
    }
    finding.folder = folder;
    finding.fix = add_folder_advice(space, folder);
    return fmt::format("{} is in {}, which is not on the loader's path.", code(soname), code(folder));
  }
  finding.fix = install_advice(space.system(), soname);
  std::vector<std::string> others;
  std::vector<const Binary*> seen;
  auto named = space.with_stem(library_stem(soname));
  std::ranges::stable_sort(
      named, {}, [](const auto& one) { return std::pair(one.path.ends_with(".so"), base_name(one.path).size()); });
  for (const auto& [path, binary] : named) {
    if (has(seen, binary) || contains(path, "/stubs/")) continue;
    seen.push_back(binary);
    relate(finding, *binary->package);
    const bool foreign = base_name(path) == soname && binary->facts() != nullptr;
    add_once(others, fmt::format("{}{} in {}", code(base_name(path)), foreign ? " for " + binary->facts()->machine : "",
                                 binary->package->version.empty() ? code(folder_of(path)) : binary->package->label()));
  }
  if (others.empty()) return "No file of that name was found.";
  if (cuda_major_of(soname) == 0) {
    finding.fix =
        fmt::format("Use the release that provides {}, or a build against the one that is installed.", code(soname));
  }
  return fmt::format("There is only {}.", prose_list(others, "and", 3));
}

std::string describe_missing_version(std::string_view soname, std::string_view node, const Binary* library,
                                     Finding& finding) {
  finding.library = soname;
  finding.version = node;
  const auto series = node_series(node);
  if (series == "GLIBC") {
    finding.fix = fmt::format("Use a system with glibc {} or newer, or a build for an older one.",
                              node.substr(node.rfind('_') + 1));
  } else if (series == "GLIBCXX" || series == "CXXABI" || series == "GCC") {
    finding.fix =
        "Put the C++ runtime of a newer GCC first on the loader's path, or use a build made with an older one.";
  } else {
    finding.fix = fmt::format("Use a release of {} that defines {}, or a build against the installed one.",
                              soname.empty() ? "the library" : code(soname), code(node));
  }
  if (library == nullptr) return "The library that was loaded is older than the one that it was built against.";
  relate(finding, *library->package);
  std::string_view newest;
  for (const auto& own : library->facts()->versions) {
    if (own.library.empty() && node_series(own.name) == series && node_numbers(own.name) > node_numbers(newest))
      newest = own.name;
  }
  if (newest.empty() || node_numbers(newest) > node_numbers(node)) return library->shown() + " does not define it.";
  return fmt::format("{} goes up to {}.", library->shown(), code(newest));
}

}  // namespace abibot
