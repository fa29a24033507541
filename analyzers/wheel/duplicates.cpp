#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/absence.hpp"
#include "analyzers/wheel/check.hpp"
#include "analyzers/wheel/platform.hpp"
#include "analyzers/wheel/python_imports.hpp"
#include "analyzers/wheel/rules.hpp"

namespace abibot {
namespace {

/// Stripping a library or changing its search path leaves it the same build.
bool different_builds(FileSpace& space, Binary& a, Binary& b) {
  if (&a == &b) return false;
  space.read({&a, &b});
  if (a.facts() == nullptr || b.facts() == nullptr) return false;
  return a.facts()->machine == b.facts()->machine && a.facts()->build_id != b.facts()->build_id;
}

std::string shown_copy(const FileSpace::Named& copy) {
  const Package& package = *copy.binary->package;
  return package.version.empty() ? code(copy.path) : copy.binary->shown();
}

/// A live environment, above all a conda prefix, brings its own copies of the machine's libraries.
bool replaces_by_design(const System& system, std::string_view soname) {
  return system.is_this_machine() && !is_cuda_library(soname) && !is_catalogued(system, soname);
}

}  // namespace

void report_copies(FileSpace& space, std::string_view soname, const std::vector<FileSpace::Named>& copies, bool decided,
                   Report& report) {
  const auto same = [&](const Finding& finding) {
    return finding.rule == Rule::duplicate_library && finding.library == soname;
  };
  if (copies.size() < 2 || std::ranges::any_of(report.findings, same)) return;
  Binary& first = *copies.front().binary;
  Finding finding{.rule = Rule::duplicate_library,
                  .severity = Severity::warning,
                  .subject = first.package->name,
                  .headline = fmt::format("there are two copies of {}", code(soname)),
                  .fix = "Remove the copy that is not meant to run, or make both the same release.",
                  .object = first.object(),
                  .library = std::string(soname)};
  std::vector<std::string> others;
  std::vector<const Binary*> seen;
  for (const auto& copy : copies) {
    if (has(seen, copy.binary) || !different_builds(space, first, *copy.binary) ||
        copy.binary->soname() != first.soname())
      continue;
    seen.push_back(copy.binary);
    others.push_back(shown_copy(copy));
    relate(finding, *copy.binary->package);
  }
  if (others.empty()) return;
  finding.message =
      decided
          ? fmt::format("Different files answer to {}. {} wins, and silently stands in for {}.", code(soname),
                        shown_copy(copies.front()), prose_list(others))
          : fmt::format("Different files answer to {}: {} and {}. The one that is loaded first silently serves all.",
                        code(soname), shown_copy(copies.front()), prose_list(others));
  report.findings.push_back(std::move(finding));
}

void report_overwrites(FileSpace& space, const std::vector<const Package*>& packages, Report& report) {
  const std::set<const Package*> asked(packages.begin(), packages.end());
  std::map<std::string, Binary*> installed;
  std::set<std::pair<const Package*, const Package*>> reported;
  for (const Package* package : space.packages()) {
    if (package->on_disk) continue;
    for (Binary* binary : space.binaries(*package)) {
      Binary& first = *installed.try_emplace(binary->path, binary).first->second;
      if (!asked.contains(first.package) && !asked.contains(package)) continue;
      if (reported.contains({first.package, package}) || !different_builds(space, first, *binary)) continue;
      reported.emplace(first.package, package);
      const auto [a, b] =
          std::minmax(first.package, package, [](const Package* x, const Package* y) { return x->name < y->name; });
      add_once(report.findings,
               Finding{.rule = Rule::duplicate_library,
                       .severity = Severity::warning,
                       .subject = a->name,
                       .related = {b->name},
                       .headline = fmt::format("{} and {} overwrite each other", code(a->name), code(b->name)),
                       .message = fmt::format(
                           "{} and {} both install {}, with different contents. The one installed last silently wins.",
                           a->label(), b->label(), code(binary->member)),
                       .fix = "Install only one of them.",
                       .object = binary->member,
                       .library = binary->soname()});
    }
  }
}

void report_duplicates(FileSpace& space, const Package& consumer, const Modules& modules, Report& report) {
  std::set<std::string_view> seen;
  for (const Module& module : modules) {
    for (std::size_t i = 0; i < module.map.size() && !module.passed_over; ++i) {
      if (!consumer.files.contains(module.map[i].binary->member)) continue;
      for (const auto& dependency : module.map[i].dependencies) {
        if (!dependency.mapped() || is_system_library(dependency.name) || !seen.insert(dependency.name).second)
          continue;
        std::vector<FileSpace::Named> copies = {{dependency.binary->path, dependency.binary}};
        extend(copies, copies_on_path(space, module.map, i, dependency.name));
        if (replaces_by_design(space.system(), dependency.name)) {
          const auto is_the_systems = [&](const auto& copy) {
            return has(space.system().default_folders, folder_of(copy.path));
          };
          copies.erase(std::remove_if(copies.begin() + 1, copies.end(), is_the_systems), copies.end());
        }
        report_copies(space, dependency.name, copies, true, report);
        if (dependency.binary->package->version.empty()) continue;
        copies.resize(1);
        for (const auto& copy : copies_anywhere(space, dependency.name, {})) {
          if (copy.binary->package != dependency.binary->package && !copy.binary->package->version.empty())
            copies.push_back(copy);
        }
        report_copies(space, dependency.name, copies, false, report);
      }
    }
  }
}

Report find_duplicates(const std::vector<std::string>& sonames, const std::vector<Package>& packages,
                       const System& system) {
  FileSpace space(pointers_to(packages), system);
  auto holders = space.packages();
  holders.push_back(&system.tree);
  std::set<std::string_view> names;
  for (const Package* package : holders) {
    for (const auto& [path, file] : package->files) {
      const auto name = base_name(path);
      if (contains(name, ".so") && matches_any(sonames, name)) names.insert(name);
    }
  }
  Report report;
  for (const auto name : names) {
    auto copies = copies_on_path(space, {}, 0, name);
    const bool decided = !copies.empty();
    extend(copies, copies_anywhere(space, name, {}));
    const auto apart = [&](const auto& copy) {
      return copy.binary->package != copies.front().binary->package || copy.binary->package == &system.tree;
    };
    // One distribution's copies are alternatives, and a library's other names add nothing to its soname.
    if (copies.size() < 2 || std::ranges::none_of(copies, apart)) continue;
    space.facts(*copies.front().binary);
    const auto soname = copies.front().binary->soname();
    if (soname == name || !names.contains(soname)) report_copies(space, soname, copies, decided, report);
  }
  report_overwrites(space, space.packages(), report);
  return report;
}

}  // namespace abibot
