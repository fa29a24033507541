#include "bot/rules/image_packages.hpp"

#include <vector>

#include "analyzers/base/text/lists.hpp"

namespace abibot {

std::vector<Package> packages_over_image(const RuleInput& input) {
  const Environment& environment = input.environment;
  std::vector<Package> packages;
  for (const auto& [name, distribution] : environment.distributions) {
    if (!distribution.package && input.readers.config.library_of_wheel(name) == nullptr) continue;
    try {
      const auto package = package_of(input.readers.python, distribution);
      if (!package) continue;
      Package& placed = packages.emplace_back(*package);
      if (!distribution.package) placed.root = environment.site_folder;
    } catch (const Error&) {
      continue;  // check_unread lists it.
    }
  }
  return packages;
}

void place_at_image(Report& report, const Environment& environment) {
  const auto& image = environment.target.image;
  for (auto& finding : report.findings) {
    finding.evidence.push_back(environment.runtime.evidence);
    if (!image) continue;
    finding.location = image->location;
    add_once(finding.related, image->name);
  }
}

}  // namespace abibot
