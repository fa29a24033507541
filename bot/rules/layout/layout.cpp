#include "bot/rules/layout/layout.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/layout/layout_findings.hpp"
#include "bot/rules/layout/build_release.hpp"
#include "bot/rules/layout/shipped_headers.hpp"

namespace abibot {
namespace {

/// A consumer, the provider that it runs with, and the release of that provider which it was built with.
struct LinkedPair {
  const Package& consumer;
  const Package& provider;
  const Package& built_with;
  /// That release is stated, and not inferred.
  bool known = true;
  std::string evidence;

  /// Two folders may well have one name.
  std::string label(const Package& package) const {
    return built_with.label() == provider.label() && provider.on_disk ? package.root : package.label();
  }
};

Report layouts_unchecked(const Package& consumer, std::string_view other, const Error& cause) {
  return {.unchecked = {unchecked_by(cause, {Subject::Kind::layout, consumer.name},
                                     fmt::format("type layouts between {} and {}", consumer.label(), other))}};
}

/// For libraries that one set of headers declares.
Report compare_headers(const Sources& sources, const LinkedPair& pair, const std::vector<Linkage>& linked) {
  const std::array packages = {&pair.built_with, &pair.provider};
  std::array<HeaderModel, 2> models;
  parallel_for(2, [&](std::size_t side) { models[side] = shipped_headers(sources, *packages[side], linked); });

  std::map<std::string, LayoutCase> binaries;
  for (const Linkage& linkage : linked) {
    const LayoutCase blank = {linkage.object, {}, pair.label(pair.built_with), pair.label(pair.provider), pair.known};
    LayoutCase& binary = binaries.try_emplace(linkage.object, blank).first->second;
    extend(binary.imports, linkage.imports);
    extend(binary.copied, linkage.copied);
  }
  Report report;
  for (const auto& [object, binary] : binaries) report.append(find_layout_mismatches(binary, {models[0], models[1]}));
  return report;
}

/// `linked` is what the consumer takes from the provider.
Report compare_layouts(const Sources& sources, const LinkedPair& pair, const std::vector<Linkage>& linked) {
  Report report;
  std::map<std::string, std::vector<Linkage>> groups;
  for (const Linkage& linkage : linked) {
    if (linkage.superseded > 0) {
      report.checked.push_back(fmt::format("{} serves {} of {} under the older symbol version that it was built for.",
                                           code(linkage.library), counted(linkage.superseded, "import"),
                                           code(linkage.object)));
    }
    const Library* entry = umbrella_entry(sources.config, linkage.library);
    if (!linkage.imports.empty()) groups[entry != nullptr ? entry->name : ""].push_back(linkage);
  }
  for (const auto& [name, group] : groups) {
    try {
      report.append(compare_headers(sources, pair, group));
    } catch (const Error& error) {
      std::vector<std::string> libraries;
      for (const Linkage& linkage : group) add_once(libraries, code(linkage.library));
      report.append(layouts_unchecked(pair.consumer, prose_list(libraries), error));
    }
  }
  for (Finding& finding : report.findings) {
    finding.subject = pair.consumer.name;
    finding.related = {pair.provider.name};
    if (!pair.evidence.empty()) finding.evidence.push_back(pair.evidence);
  }
  return report;
}

/// Each library of `built` meets its namesake in the first provider that has one.
Report check_build(const Sources& sources, const Package& consumer, const std::vector<Package>& providers,
                   const Package& built) {
  std::map<std::string, std::string> unmet;
  for (const Linkage& linkage : linkages(consumer, built)) {
    if (!unmet.contains(linkage.library)) unmet.emplace(linkage.library, linkage.facts->identity());
  }
  if (unmet.empty()) throw Error(fmt::format("{} takes no symbol from it", consumer.label()));
  Report report;
  for (const Package& provider : providers) {
    std::vector<Linkage> linked = linkages(consumer, provider);
    std::set<std::string> changed;
    for (const Linkage& linkage : linked) {
      const auto met = unmet.extract(linkage.library);
      if (met.empty()) continue;
      if (met.mapped() != linkage.facts->identity()) {
        changed.insert(linkage.library);
      } else {
        report.checked.push_back(
            fmt::format("{} runs on the very {} that it was built with.", consumer.label(), code(linkage.library)));
      }
    }
    std::erase_if(linked, [&](const Linkage& linkage) { return !changed.contains(linkage.library); });
    report.append(compare_layouts(sources, {consumer, provider, built}, linked));
  }
  for (const auto& [library, identity] : unmet) {
    report.append(
        layouts_unchecked(consumer, code(library), Error("no provider holds that library", Error::Kind::absent)));
  }
  return report;
}

}  // namespace

StatedBuild stated_build(const Config& config, const Package& consumer, const std::string& provider) {
  const Library* library = config.library_of_wheel(provider);
  return stated_build(consumer, provider, library != nullptr ? library->build_labels : std::vector<std::string>());
}

Report check_layout(const Sources& sources, const Package& consumer, const std::vector<Package>& providers,
                    const std::vector<Package>& built_with) {
  Report report;
  for (const Package& built : built_with) {
    try {
      report.append(check_build(sources, consumer, providers, built));
    } catch (const Error& error) {
      report.append(layouts_unchecked(consumer, built.label(), error));
    }
  }
  return report;
}

Report check_layout(const PythonSource& python, const Package& consumer, const Package& provider,
                    const BuildSearch& search) {
  const std::optional<PythonVersion> running = parse_python_version(provider.version);
  if (!running || consumer.name == provider.name) return {};
  try {
    const StatedBuild stated = stated_build(python.sources().config, consumer, provider.name);
    if (stated.known ? stated.allows(*running) : !search.infer) return {};
    const std::vector<Linkage> linked = linkages(consumer, provider);
    if (linked.empty()) return {};
    if (!provider.include_folder) {
      return stated.known ? layouts_unchecked(consumer, provider.label(),
                                              Error(provider.label() + " ships no headers", Error::Kind::absent))
                          : Report();
    }
    const std::shared_ptr<const Package> built =
        stated.known ? stated_release(python, provider, stated, search)
                     : inferred_release(python, consumer, provider, linked, stated, search);
    if (!built) return {};
    const std::string evidence =
        stated.known ? stated.evidence
                     : fmt::format("{} does not say which {} it was built with; its symbols resolve on {} too.",
                                   consumer.label(), provider.name, built->version);
    return compare_layouts(python.sources(), {consumer, provider, *built, stated.known, evidence}, linked);
  } catch (const Error& error) {
    return layouts_unchecked(consumer, provider.label(), error);
  }
}

}  // namespace abibot
