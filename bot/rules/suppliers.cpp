#include "bot/rules/suppliers.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/cuda.hpp"
#include "analyzers/wheel/platform.hpp"

namespace abibot {
namespace {

struct Supplier {
  /// Report prose.
  std::string name;
  Unchecked::Kind kind = Unchecked::Kind::opaque;
};

std::optional<Supplier> unread_distribution(const Finding& finding, const Config& config, const PackageSet& packages) {
  const Environment& environment = packages.environment();
  const auto required = environment.dependencies_of({finding.subject});
  for (const auto& [name, distribution] : environment.distributions) {
    const auto problem = packages.problems().find(name);
    const bool unread = problem != packages.problems().end();
    if ((!unread && distribution.origin != Installed::Origin::built) || packages.native(name) != nullptr) continue;
    const bool unlisted_pin = unread && config.library_of_wheel(name) == nullptr && distribution.required_by.empty();
    if (required.contains(name) || is_catalogued_soname(config, name, finding.library) ||
        (finding.rule == Rule::missing_library && unlisted_pin)) {
      return Supplier{code(distribution.label()),
                      unread ? unchecked_kind(problem->second.kind()) : Unchecked::Kind::opaque};
    }
  }
  return std::nullopt;
}

/// Whether a system package's or a copied path's name suggests that it holds the library.
bool is_named_for(std::string_view name, const std::string& soname) {
  const auto stem = library_stem(soname);
  return contains(lower(name), lower(stem.substr(stem.starts_with("lib") ? 3 : 0))) ||
         (is_cuda_library(soname) && contains(name, "cuda"));
}

/// Whether a copy was read and cannot supply the library. ldconfig or a later step may link its name to a longer one.
bool is_known_to_lack(const Environment& environment, const Step& step, const std::string& source,
                      const std::string& soname) {
  return std::ranges::any_of(environment.copied, [&](const CopiedBinaries& copied) {
    if (!copied.is_known() || copied.copy.location != step.location || copied.copy.source != source) return false;
    const auto has_name = [&](const std::string& pattern) {
      return std::ranges::any_of(copied.files->files,
                                 [&](const auto& file) { return glob_match(pattern, base_name(file.first)); });
    };
    return has_name(soname) || !has_name(soname + ".*");
  });
}

/// A step whose files were not read. With `named_only`, one that names the library, or of which nothing is known.
std::optional<Supplier> unread_step(const Environment& environment, const std::string& soname, bool named_only) {
  const auto fits = [&](const std::string& name) { return !named_only || is_named_for(name, soname); };
  for (const Step& step : environment.target.recipe.steps) {
    const auto* packages = std::get_if<AddSystemPackages>(&step.action);
    const auto* copy = std::get_if<CopyFiles>(&step.action);
    const auto* build = std::get_if<BuildFromSource>(&step.action);
    const auto* opaque = std::get_if<Opaque>(&step.action);
    const bool supplies =
        (packages != nullptr && std::ranges::any_of(packages->names, fits)) ||
        (copy != nullptr && fits(copy->source) && !is_known_to_lack(environment, step, copy->source, soname)) ||
        (opaque != nullptr && fits(opaque->text)) || (build != nullptr && build->name.empty() && fits(build->source));
    if (supplies) return Supplier{"the step at " + code(to_string(step.location))};
  }
  return std::nullopt;
}

std::optional<Supplier> supplier_of(const Finding& finding, const std::vector<Finding>& all, const Config& config,
                                    const PackageSet& packages) {
  const Environment& environment = packages.environment();
  if (finding.rule == Rule::missing_symbol) {
    return finding.related.empty() ? unread_distribution(finding, config, packages) : std::nullopt;
  }
  if (finding.rule == Rule::missing_version) {
    const bool upgradable = !is_glibc_library(finding.library) && packages.owner_of(finding.library).empty();
    return upgradable ? unread_step(environment, finding.library, true) : std::nullopt;
  }
  if (finding.rule != Rule::missing_library) return std::nullopt;
  if (!packages.owner_of(finding.library).empty()) return unread_step(environment, finding.library, true);
  if (auto distribution = unread_distribution(finding, config, packages)) return distribution;

  const bool for_other_cuda = std::ranges::any_of(
      all, [&](const Finding& other) { return other.rule == Rule::cuda_mismatch && other.subject == finding.subject; });
  if (environment.runtime.hidden() && !for_other_cuda) return Supplier{"the image", environment.runtime.gap->kind};
  // A library that lies off the path, or belongs to another CUDA, does not come along with unrelated packages.
  return unread_step(environment, finding.library, for_other_cuda || !finding.folder.empty());
}

}  // namespace

void allow_for_unread_suppliers(Report& report, const Config& config, const PackageSet& packages) {
  for (const auto findings = std::exchange(report.findings, {}); const auto& finding : findings) {
    const auto supplier = supplier_of(finding, findings, config, packages);
    if (!supplier) {
      report.findings.push_back(finding);
      continue;
    }
    const auto what = finding.rule == Rule::missing_symbol ? "some symbols" : code(finding.library);
    add_once(report.unchecked, Unchecked{.what = fmt::format("{} for {}", what, finding.subject),
                                         .reason = supplier->name + " may supply that, and was not read",
                                         .kind = supplier->kind,
                                         .subject = {Subject::Kind::library, finding.subject + " " + finding.library}});
  }
}

}  // namespace abibot
