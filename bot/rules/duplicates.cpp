#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/check.hpp"
#include "bot/rules/image_packages.hpp"

// `duplicate-library` for second copies, in an image, of the catalogue's libraries and wheels.

namespace abibot {
namespace {

/// A catalogue wheel of which the image has a second version that an import does not find.
void add_hidden_wheels(Report& report, const Config& config, const Image& image) {
  for (const auto& hidden : image.hidden) {
    const Library* library = config.library_of_wheel(hidden.name);
    const Package* winner = image.find(hidden.name);
    if (library == nullptr || library->common || (winner != nullptr && winner->version == hidden.version)) continue;
    if (winner == nullptr) {
      report.checked.push_back(fmt::format("{} in {} belongs to another Python environment and was left out.",
                                           code(hidden.label()), code(hidden.root)));
      continue;
    }
    report.findings.push_back(
        {.rule = Rule::duplicate_library,
         .severity = Severity::warning,
         .subject = library->name,
         .headline = fmt::format("{} is installed twice", code(hidden.name)),
         .message = fmt::format("The image has {} in {} and {} in {}. An import silently takes the first.",
                                code(winner->label()), code(winner->root), code(hidden.version), code(hidden.root)),
         .entity = hidden.name});
  }
}

}  // namespace

Report check_duplicates(const RuleInput& input) {
  const Environment& environment = input.environment;
  if (!input.scope.image || !environment.runtime.image) return {};
  const auto packages = packages_over_image(input);
  Report report;
  for (const auto& [name, library] : input.readers.config.libraries) {
    try {
      if (!library.sonames.empty() && !library.optional)
        report.append(find_duplicates(library.sonames, packages, *environment.system));
    } catch (const Error& error) {
      report.unchecked.push_back(unchecked_by(error, {Subject::Kind::library, name}, "the copies of " + name));
    }
  }
  std::erase_if(report.findings, [&](const Finding& copy) {
    return std::ranges::any_of(input.earlier.findings, [&](const Finding& known) {
      return known.rule == copy.rule && known.library == copy.library;
    });
  });
  add_hidden_wheels(report, input.readers.config, *environment.runtime.image);
  place_at_image(report, environment);
  return report;
}

}  // namespace abibot
