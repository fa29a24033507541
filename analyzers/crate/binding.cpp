#include "abibot/binding.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/crate/crate_task.hpp"
#include "analyzers/crate/foreign_items.hpp"
#include "analyzers/header/system_headers.hpp"

namespace abibot {
namespace {

constexpr Limits kCrateLimits{.time = std::chrono::seconds(300), .memory_mb = 3072};

HeaderModel read_vendored(const FileTree& crate, const std::set<std::string>& vendored, const HeaderOptions& sdk) {
  HeaderOptions options = sdk;
  options.paths.assign(vendored.begin(), vendored.end());
  options.umbrella.clear();
  options.include.clear();
  return read_headers({.tree = crate}, options);
}

void add_vendored_changes(CrateAnswer& crate, const HeaderModel& vendored, const HeaderModel& sdk) {
  Binding& binding = crate.binding;
  const HeaderChanges compared = compare(vendored, sdk);
  for (const bool used : {true, false}) {
    for (const Change& change : compared.changes) {
      if (change.impact != Impact::binary || touches(change, binding.uses) != used) continue;
      // The rest of a bundled library's headers concerns only its own sources.
      if (!used && binding.bundles_library && !crate.published.contains(change.header)) continue;
      binding.vendored.push_back({change.entity, change.header, change.summary, change.effect, used});
    }
  }
  for (const Unchecked& item : unread_headers(vendored))
    binding.unchecked.push_back(unchecked_in_crate(item.what, item.reason, item.kind));
}

}  // namespace

Binding analyze_binding(const FileTree& crate, const HeaderSource& sdk, const HeaderOptions& options,
                        const BindingSettings& settings) {
  auto answer = decode<CrateAnswer>(run_task({.name = "crate",
                                              .request = encode(CrateRequest{crate, sdk, options, settings}),
                                              .program = "abibot-clang",
                                              .limits = kCrateLimits,
                                              .access = {readable_folders(sdk, options)}}));
  const bool declares = std::ranges::any_of(
      answer.rust.items, [&](const ForeignItem& item) { return !answer.own_symbols.contains(item.name); });
  if (declares || !answer.rust.records.empty() || !answer.rust.versions.empty() || !answer.vendored.empty()) {
    const HeaderModel model = read_headers(sdk, options);
    const HeaderModel vendored =
        answer.vendored.empty() ? HeaderModel() : read_vendored(crate, answer.vendored, options);
    match_foreign_items(answer, model, vendored);
    if (!answer.vendored.empty()) add_vendored_changes(answer, vendored, model);
  }
  if (answer.binding.sources.empty() && answer.binding.mismatches.empty() && answer.binding.unchecked.empty()) {
    answer.binding.unchecked.push_back(unchecked_in_crate(
        "", "no C or C++ source of the crate includes the SDK's headers, and no Rust source declares its functions"));
  }
  return std::move(answer.binding);
}

}  // namespace abibot
