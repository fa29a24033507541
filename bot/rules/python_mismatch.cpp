#include <algorithm>
#include <array>
#include <string>
#include <variant>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/environment/copied.hpp"
#include "bot/rules/rule.hpp"

// `python-mismatch`: an environment or wheels that one Python has made are copied to an image that has another.

namespace abibot {
namespace {

/// Whether the finished image may have that Python beside its default one.
bool may_hold_python(const Environment& environment, const std::string& version) {
  const std::string program = "python" + version;
  const auto is_program = [&](const auto& entry) {
    return base_name(entry.first) == program && base_name(folder_of(entry.first)) == "bin";
  };
  const auto brings_it = [&](const Step& step) {
    if (const auto* packages = std::get_if<AddSystemPackages>(&step.action))
      return std::ranges::any_of(packages->names, [&](const std::string& name) { return name.starts_with(program); });
    const auto* copy = std::get_if<CopyFiles>(&step.action);
    if (copy == nullptr || contains(copy->source, "/lib/python3")) return false;
    return has(std::array{"/", "/usr", "/usr/local"}, copy->source) || copy->source.ends_with("/share/uv") ||
           std::ranges::any_of(std::array{"python", "pyenv", "conda", "forge"},
                               [&](const char* part) { return contains(copy->source, part); });
  };
  return std::ranges::any_of(environment.system->tree.files, is_program) ||
         std::ranges::any_of(environment.target.recipe.steps, brings_it);
}

/// Python looks for packages in a folder that is named for its version. `pip install --target` makes no such folder.
bool is_tied_to_version(const StageCopy& copy) {
  return copy.kind == StageCopy::Kind::environment &&
         std::ranges::any_of(std::array{"env", "/python3.", "/.local", "/usr"},
                             [&](const char* part) { return contains(copy.destination, part); });
}

Finding python_finding(const Environment& environment, const StageCopy& copy, const std::string& made,
                       const std::string& runs, bool doubtful) {
  const auto is_opaque = [](const Step& step) { return std::holds_alternative<Opaque>(step.action); };
  const bool tied = is_tied_to_version(copy);
  const bool certain = tied && !doubtful && environment.runtime.image &&
                       std::ranges::none_of(environment.target.recipe.steps, is_opaque);
  const auto* outcome = tied ? "imports nothing from it"
                        : copy.kind == StageCopy::Kind::wheels
                            ? "takes only the wheels that are not tied to one version"
                            : "imports only what is not compiled for one version";
  Finding finding{.rule = Rule::python_mismatch,
                  .severity = certain ? Severity::error : Severity::warning,
                  .location = copy.location,
                  .subject = "python",
                  .related = {environment.target.image->name, copy.image.name},
                  .headline = fmt::format("{} is made by Python {} and run by {}", code(copy.source), made, runs),
                  .message = fmt::format("{} is filled by Python {} on {}. It is copied to {}, whose Python {} {}.",
                                         code(copy.source), made, code(image_reference(copy.image)),
                                         code(environment.runtime.reference), runs, outcome),
                  .fix = "Give both stages the same minor version of Python.",
                  .entity = copy.source};
  if (!environment.runtime.evidence.empty()) finding.evidence.push_back(environment.runtime.evidence);
  return finding;
}

}  // namespace

Report check_copied_python(const RuleInput& input) {
  const Environment& environment = input.environment;
  const Target& target = environment.target;
  const auto& image = environment.runtime.image;
  const std::string runs = target.python.empty() && image ? image->python : target.python;
  Report report;
  if (!input.scope.copies || !target.image || runs.empty()) return report;
  for (const StageCopy& copy : target.recipe.copies) {
    if (copy.kind == StageCopy::Kind::files || image_reference(copy.image) == environment.runtime.reference) continue;
    const Runtime stage = copy.python.empty() ? read_stage_image(input.readers.images, environment, copy) : Runtime();
    if (stage.gap) add_once(report.unchecked, *stage.gap);
    const std::string made = stage.image ? stage.image->python : copy.python;
    if (made.empty() || made == runs || (image && made == image->python) || may_hold_python(environment, made))
      continue;
    // uv takes the Python that the stage has if the project allows it, which the recipe alone does not show.
    const auto builder = read_stage_image(input.readers.images, environment, copy).image;
    report.findings.push_back(python_finding(environment, copy, made, runs, builder && builder->python == runs));
  }
  return report;
}

}  // namespace abibot
