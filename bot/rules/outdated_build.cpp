#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/rules/rule.hpp"

// `built-before-replacement`: the recipe compiles a package, and then replaces a library that it may have been built
// on.

namespace abibot {
namespace {

bool offers_libraries(const RuleInput& input, const Installed& provider) {
  const Library* library = input.readers.config.library_of_wheel(provider.name);
  if (library != nullptr && !library->sonames.empty()) return true;
  try {
    const auto package = package_of(input.readers.python, provider);
    return package && !libraries_of(*package).empty();
  } catch (const Error&) {
    return false;  // Its replacement is listed as unchecked if that cannot be read either.
  }
}

}  // namespace

Report check_outdated_builds(const RuleInput& input) {
  const Environment& environment = input.environment;
  Names replaced;
  for (const OutdatedBuild& build : environment.outdated_builds) replaced.insert(build.provider.name);
  Report report;
  for (const auto& [built, location, provider] : environment.outdated_builds) {
    const Installed* now = environment.find(provider.name);
    // One warning stands for a provider and the dependencies that moved with it.
    if (now == nullptr || now->version == provider.version || replaced.contains(now->required_by)) continue;
    if (!offers_libraries(input, provider)) continue;
    report.findings.push_back(
        {.rule = Rule::built_before_replacement,
         .severity = Severity::warning,
         .subject = built,
         .related = {provider.name},
         .headline = fmt::format("{} is compiled before {} replaces {}", code(built), now->label(), provider.version),
         .message = fmt::format("{} is compiled at {}, while {} is installed. A later step installs {}, so if it links "
                                "{} it may not load.",
                                code(built), code(to_string(location)), provider.label(), now->label(), provider.name),
         .entity = provider.name});
  }
  return report;
}

}  // namespace abibot
