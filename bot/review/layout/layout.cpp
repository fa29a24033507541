#include "bot/review/layout/layout.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/layout/layout_findings.hpp"
#include "analyzers/support/parallel.hpp"
#include "analyzers/support/text.hpp"
#include "bot/review/layout/build_release.hpp"
#include "bot/review/layout/shipped_headers.hpp"

namespace abibot {
namespace {

struct Meeting {
  const Package& consumer;
  const Package& provider;
  const Package& built_with;
  /// As in StatedBuild.
  bool known = true;
  std::string evidence;
};

Report compare_layouts(const Sources& sources, const Meeting& meeting, const std::vector<Linkage>& linked) {
  const std::array packages = {&meeting.built_with, &meeting.provider};
  std::array<HeaderModel, 2> models;
  parallel_for(2, [&](std::size_t side) { models[side] = shipped_headers(sources, *packages[side], linked); });

  // Two folders may well have one name.
  const bool alike = meeting.built_with.label() == meeting.provider.label() && meeting.provider.on_disk;
  const auto label = [&](const Package& package) { return alike ? package.root : package.label(); };
  Report report;
  for (const Linkage& linkage : linked) {
    const LayoutCase binary = {linkage.object, linkage.imports, label(meeting.built_with), label(meeting.provider), meeting.known};
    report.append(find_layout_mismatches(binary, {models[0], models[1]}));
  }
  for (Finding& finding : report.findings) {
    finding.subject = meeting.consumer.name;
    finding.related = {meeting.provider.name};
    if (!meeting.evidence.empty()) finding.evidence.push_back(meeting.evidence);
  }
  return report;
}

Report layouts_unchecked(const Package& consumer, const Package& provider, std::string_view reason) {
  return {.unchecked = {{fmt::format("type layouts between {} and {}", consumer.label(), provider.label()), std::string(reason)}}};
}

/// Without unpacking anything. Of a package that does not list its headers, only `include_folder` can tell.
bool lists_headers(const Package& package) {
  return std::ranges::any_of(package.files, [](const auto& file) {
    return file.first.starts_with("include/") || contains(file.first, "/include/");
  });
}

}  // namespace

Report check_layout(const Sources& sources, const Package& consumer, const std::vector<Package>& providers,
                    const std::vector<Package>& built_with) {
  Report report;
  for (const Package& built : built_with) {
    try {
      const std::vector<Linkage> linked = linkages(consumer, built);
      const auto provider = std::ranges::find_if(providers, [&](const Package& package) {
        return std::ranges::any_of(linked, [&](const Linkage& linkage) {
          return std::ranges::any_of(linkage.libraries, [&](const std::string& name) { return holds_library(package, name); });
        });
      });
      if (linked.empty()) throw Error(fmt::format("{} takes no symbol from it", consumer.label()));
      if (provider == providers.end()) throw Error("no provider holds the same libraries");
      if (provider->key == built.key && provider->root == built.root) {
        report.checked.push_back(fmt::format("{} runs on the very {} that it was built with.", consumer.label(), built.label()));
      } else {
        report.append(compare_layouts(sources, {consumer, *provider, built}, linked));
      }
    } catch (const Error& error) {
      report.append(layouts_unchecked(consumer, built, error.what()));
    }
  }
  return report;
}

Report check_layout(const PythonSource& python, const Package& consumer, const Package& provider,
                    const BuildSearch& search) {
  const std::optional<PythonVersion> running = parse_python_version(provider.version);
  if (!running || consumer.name == provider.name) return {};
  try {
    const Library* library = python.sources().config.library_of_wheel(provider.name);
    const StatedBuild stated = stated_build(consumer, provider.name, library != nullptr ? library->build_labels : std::vector<std::string>());
    if (stated.known ? stated.allows(*running) : !search.infer) return {};
    const std::vector<Linkage> linked = linkages(consumer, provider);
    if (linked.empty()) return {};
    if (!lists_headers(provider) && (!provider.include_folder || provider.include_folder().empty())) {
      return stated.known ? layouts_unchecked(consumer, provider, provider.label() + " ships no headers") : Report();
    }
    const std::shared_ptr<const Package> built = stated.known ? stated_release(python, provider, stated, search)
                                                              : inferred_release(python, consumer, provider, linked, stated, search);
    if (!built) return {};
    const std::string evidence = stated.known ? stated.evidence
                                              : fmt::format("{} does not say which {} it was built with; its symbols resolve on {} too.",
                                                            consumer.label(), provider.name, built->version);
    return compare_layouts(python.sources(), {consumer, provider, *built, stated.known, evidence}, linked);
  } catch (const Error& error) {
    return layouts_unchecked(consumer, provider, error.what());
  }
}

}  // namespace abibot
