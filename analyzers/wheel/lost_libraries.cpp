#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/absence.hpp"
#include "analyzers/wheel/platform.hpp"
#include "analyzers/wheel/rules.hpp"

// `missing-library` for a library whose name a binary holds for `dlopen`, and which a change takes away. Binaries name
// many libraries that they can do without, so only the loss of one counts, and only as a warning.

namespace abibot {
namespace {

bool can_open(FileSpace& space, const LinkMap& map, std::size_t opener, const std::string& name,
              const LostLibraries& lost) {
  const auto is_it = [&](const Loaded& object) { return object.binary->soname() == name; };
  if (std::ranges::any_of(map, is_it) || !copies_on_path(space, map, opener, name).empty()) return true;
  // Python code may have loaded it from where it has always been.
  return !lost.hidden.contains(name) && !copies_anywhere(space, name, {}).empty();
}

Finding lost_library_finding(FileSpace& space, const Binary& opener, const std::string& name) {
  Finding finding{.rule = Rule::missing_library,
                  .severity = Severity::warning,
                  .subject = opener.package->name,
                  .headline = fmt::format("{} loses {}", code(opener.package->label()), code(name)),
                  .object = opener.object()};
  finding.message = fmt::format(
      "{} names {} to open it at run time, and this change takes that away: the import works, and the first call that "
      "needs it fails. {}",
      opener.shown(), code(name), describe_missing_library(space, name, opener.facts()->machine, finding));
  return finding;
}

}  // namespace

void report_lost_libraries(FileSpace& space, const Package& consumer, const Modules& modules, const LostLibraries& lost,
                           Report& report) {
  std::set<std::string_view> reported;
  for (const Module& module : modules) {
    for (std::size_t i = 0; !module.passed_over && module.faults.empty() && i < module.map.size(); ++i) {
      if (module.map[i].binary->package != &consumer) continue;
      const auto& names = module.map[i].facts().strings.libraries;
      for (const std::string& name : names) {
        if ((!lost.removed.contains(name) && !lost.hidden.contains(name)) || reported.contains(name)) continue;
        // A binary that names several versions of a library tries them in turn.
        const auto serves = [&](const std::string& other) {
          return library_stem(other) == library_stem(name) && can_open(space, module.map, i, other, lost);
        };
        if (std::ranges::any_of(names, serves)) continue;
        reported.insert(name);
        report.findings.push_back(lost_library_finding(space, *module.map[i].binary, name));
      }
    }
  }
}

}  // namespace abibot
