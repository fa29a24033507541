#include "bot/builds/mismatch.hpp"

#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/version/marker.hpp"
#include "bot/version/specifier.hpp"

namespace abibot {
namespace {

/// Pairs are compared, so of a package's differing requirements only this many are.
constexpr std::size_t kComparedRequirements = 64;

std::string asked_version(const Pin& pin) {
  if (pin.kind != PinKind::crate || pin.url.empty()) return pin.text;
  return std::string(
      trim(fmt::format("{} from {}{}{}", pin.text, pin.url, pin.revision.empty() ? "" : " at ", pin.revision)));
}

std::string asked_package(const Pin& pin) {
  return code(trim(pin.name + " " + asked_version(pin)));
}

Finding mismatch_about(const Pin& pin) {
  return {
      .rule = Rule::lock_mismatch, .location = pin.location, .subject = pin.library.empty() ? pin.name : pin.library};
}

}  // namespace

Finding stale_lock(const Pin& requirement, const std::string& lock_file, const std::vector<Pin>& entries,
                   std::string_view refuses, std::string_view mends) {
  Finding finding = mismatch_about(requirement);
  std::vector<std::string> versions;
  for (const Pin& entry : entries) {
    versions.push_back(code(asked_version(entry)));
    finding.evidence.push_back(fmt::format("{} locks {}", code(to_string(entry.location)), asked_package(entry)));
  }
  finding.entity = lock_file;
  finding.headline = fmt::format("{} does not match {}", code(lock_file), asked_package(requirement));
  finding.message = fmt::format("{} asks for {}, but {} {}. {} fails before anything is built.",
                                code(to_string(requirement.location)), asked_package(requirement), code(lock_file),
                                versions.empty() ? "does not hold it" : "holds " + prose_list(versions), code(refuses));
  finding.fix = fmt::format("Run {} and commit {}.", code(mends), code(lock_file));
  return finding;
}

std::optional<Finding> find_conflict(const std::vector<const Pin*>& requirements,
                                     const std::function<bool(const Pin&, const Pin&)>& can_both_hold) {
  for (std::size_t j = 1; j < requirements.size(); ++j) {
    for (std::size_t i = 0; i < std::min(j, kComparedRequirements); ++i) {
      const Pin& first = *requirements[i];
      const Pin& second = *requirements[j];
      if (can_both_hold(first, second)) continue;
      Finding finding = mismatch_about(second);
      finding.entity = second.kind == PinKind::crate ? second.name : finding.subject;
      finding.headline = fmt::format("{} and {} cannot both hold", asked_package(first), code(second.text));
      finding.message =
          fmt::format("{} asks for {} and {} for {}. No version meets both, so {}.", code(to_string(first.location)),
                      asked_package(first), code(to_string(second.location)), code(second.text),
                      second.kind == PinKind::crate ? "Cargo cannot resolve the build"
                                                    : "an installer fails or leaves one of them unmet");
      finding.fix = "Move both pins to the same version.";
      return finding;
    }
  }
  return std::nullopt;
}

std::vector<Finding> wheel_conflicts(const std::vector<Pin>& pins, const std::string& python,
                                     const std::string& platform) {
  const MarkerEnvironment environment{python.empty() ? MarkerEnvironment().python : python, platform};
  std::map<std::pair<std::string_view, int>, std::vector<const Pin*>> together;
  std::set<std::string_view> overridden;
  for (const Pin& pin : pins) {
    if (pin.role == PinRole::patch) overridden.insert(pin.name);
  }
  for (const Pin& pin : pins) {
    if (overridden.contains(pin.name)) continue;
    const bool asks = pin.kind == PinKind::wheel && pin.role != PinRole::lock && !pin.text.empty();
    if (asks && marker_holds(pin.marker, environment)) together[{pin.name, pin.step}].push_back(&pin);
  }
  std::vector<Finding> findings;
  for (const auto& [key, requirements] : together) {
    auto finding = find_conflict(requirements, [](const Pin& a, const Pin& b) {
      return a.text == b.text || overlap(parse_specifier(a.text), parse_specifier(b.text));
    });
    if (finding) findings.push_back(std::move(*finding));
  }
  return findings;
}

}  // namespace abibot
