#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/check.hpp"
#include "bot/rules/image_packages.hpp"
#include "bot/rules/suppliers.hpp"

// `missing-library` for the libraries that the catalogue says are opened by their bare names.

namespace abibot {
namespace {

bool pins_library(const Target& target, const Library& library, PinKind kind) {
  return std::ranges::any_of(target.pins,
                             [&](const Pin& pin) { return pin.library == library.name && pin.kind == kind; });
}

/// The folder holds the library, and ld.so.conf names it, but ld.so.cache is older than that.
std::string stale_cache_folder(const Opened& opened, const Image& image) {
  for (const auto& path : opened.others) {
    if (has(image.configured_folders, folder_of(path))) return std::string(folder_of(path));
  }
  return {};
}

/// A library that the image lacks altogether is a fault only if a binding opens it and the project does not build it.
/// One that lies off the path is an error if the project pins that library, and a warning if it may never use it.
Report check_bare_name(const std::string& name, const Library& library, const Environment& environment,
                       const std::vector<Package>& packages) {
  const Target& target = environment.target;
  Opened opened = open_by_name(name, packages, *environment.system);
  const bool builds = pins_library(target, library, PinKind::sdk);
  const bool binds = pins_library(target, library, PinKind::crate);
  if (opened.path.empty() && opened.others.empty() && (builds || !binds)) return {};
  const bool used = builds || binds || pins_library(target, library, PinKind::wheel);

  for (auto& finding : opened.report.findings) {
    if (finding.subject != library.name) add_once(finding.related, finding.subject);
    finding.subject = library.name;
    if (!used) finding.severity = std::min(finding.severity, Severity::warning);
    if (!opened.path.empty()) continue;
    if (const auto folder = stale_cache_folder(opened, *environment.runtime.image); !folder.empty()) {
      finding.fix = fmt::format("Add `RUN ldconfig` to the Dockerfile: ld.so.conf names {}, but ld.so.cache is older.",
                                code(folder));
    }
    if (builds) finding.message += " This does not apply if the project's own build of the SDK puts one on the path.";
  }
  if (!opened.path.empty()) {
    opened.report.checked.push_back(
        fmt::format("In {}, {} opens {}.", code(environment.runtime.reference), code(name), code(opened.path)));
  }
  return std::move(opened.report);
}

}  // namespace

Report check_opened_by_name(const RuleInput& input) {
  const Environment& environment = input.environment;
  if (!input.scope.image || !environment.runtime.image) return {};
  const auto packages = packages_over_image(input);
  Report report;
  for (const auto& [name, library] : input.readers.config.libraries) {
    for (const auto& soname : library.dlopen) {
      try {
        report.append(check_bare_name(soname, library, environment, packages));
      } catch (const Error& error) {
        report.unchecked.push_back(unchecked_by(error, {Subject::Kind::library, soname}, code(soname)));
      }
    }
  }
  if (!report.findings.empty()) allow_for_unread_suppliers(report, input.readers.config, input.packages());
  place_at_image(report, environment);
  return report;
}

}  // namespace abibot
