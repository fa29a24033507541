#include "analyzers/crate/script_checks.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analyzers/base/text/text.hpp"
#include "analyzers/crate/crate_task.hpp"
#include "analyzers/header/conventions.hpp"

namespace abibot {
namespace {

/// As an include would name it: without a computed start, or the folder in which headers are installed.
std::string include_name(std::string_view given) {
  for (const std::string_view start : {"}", "include/"}) {
    if (const auto at = given.rfind(start); at != std::string_view::npos) given.remove_prefix(at + start.size());
  }
  return std::string(given.substr(given.starts_with('/') ? 1 : 0));
}

bool names_sdk(const CratePlan& plan, std::string_view library) {
  const auto plain = [](std::string_view name) {
    std::string word = lower(leading_word(name));
    return word.starts_with("lib") ? word.substr(3) : word;
  };
  const auto is_it = [&](std::string_view name) { return !name.empty() && plain(name) == plain(library); };
  return std::ranges::any_of(plan.sdk_folders, is_it) || std::ranges::any_of(plan.sdk_words, is_it);
}

void check_series(const ReleaseDemand& demand, const std::string& release, CratePlan& plan) {
  const std::vector<std::uint64_t> found = release_numbers(release);
  const auto takes = [&](const std::string& series) {
    const std::vector<std::uint64_t> known = release_numbers(series);
    const auto [end_of_known, end_of_found] = std::ranges::mismatch(known, found);
    return end_of_known == known.end() || end_of_found == found.end();
  };
  if (std::ranges::any_of(demand.series, takes)) return;
  const auto [oldest, newest] = std::ranges::minmax(demand.series, {}, release_numbers);
  plan.mismatches.push_back({demand.location,
                             fmt::format("the build script knows {} from {} to {}, and refuses {}",
                                         counted(demand.series.size(), "release"), oldest, newest, release),
                             BindingError::About::release});
}

void check_ceiling(const ReleaseDemand& demand, const std::string& release, CratePlan& plan) {
  std::vector<std::uint64_t> first = demand.too_new;
  while (first.size() > 1 && first.back() == 0) first.pop_back();
  if (release_numbers(release) < first) return;
  plan.mismatches.push_back(
      {demand.location,
       fmt::format("the build script demands a release before {} and refuses {}", fmt::join(first, "."), release),
       BindingError::About::release});
}

}  // namespace

std::string check_bindgen_headers(const BuildScript& script, const NativeFiles& native, const HeaderFiles& sdk,
                                  CratePlan& plan) {
  std::string text;
  std::string path;
  for (const BindgenHeader& header : script.headers) {
    const std::string name = include_name(header.name);
    if (!is_header_like(name) || !native.named(name).empty()) continue;
    if (sdk.find(name)) {
      if (header.compiled == Compiled::always) text += fmt::format("#include <{}>\n", name);
      if (path.empty()) path = header.location.file + std::string(kStandInSuffix);
    } else if (plan.is_named_like_sdk(name) && header.compiled == Compiled::always) {
      plan.errors.push_back(
          {header.location, fmt::format("the SDK has no header {}, which is given to bindgen", code(name))});
    } else if (plan.is_named_like_sdk(name) && header.compiled == Compiled::sometimes) {
      plan.unchecked.push_back(unchecked_in_crate(
          header.location.file,
          fmt::format("the SDK has no header {}, which some configurations of the crate give to bindgen", code(name))));
    }
  }
  if (text.empty()) return {};
  plan.generated[path] = text;
  return path;
}

void check_demands(const BuildScript& script, const BindingSettings& settings, CratePlan& plan) {
  for (const ReleaseDemand& demand : script.demands) {
    if (!demand.series.empty() && names_sdk(plan, demand.library)) check_series(demand, settings.sdk_version, plan);
    if (!demand.too_new.empty() && names_sdk(plan, demand.library)) check_ceiling(demand, settings.sdk_version, plan);
    std::vector<std::uint64_t> wanted = release_numbers(demand.version);
    std::vector<std::uint64_t> found = release_numbers(settings.sdk_version);
    if (wanted.empty() || !names_sdk(plan, demand.library) || settings.variables.contains(demand.bypass)) continue;
    // A package of several libraries numbers each apart from its own release.
    if (found.empty() || (!demand.exact && std::ranges::count_if(script.demands, [&](const ReleaseDemand& other) {
                                             return other.too_new.empty() && other.library != demand.library &&
                                                    names_sdk(plan, other.library);
                                           }) > 0))
      continue;
    const std::size_t size = std::max(wanted.size(), found.size());
    wanted.resize(size);
    found.resize(size);
    if (demand.exact ? found == wanted : found >= wanted) continue;
    if (demand.exact) plan.demanded_release = demand.version;
    plan.mismatches.push_back(
        {demand.location,
         fmt::format("the build script demands release {}{} and refuses {}{}", demand.version,
                     demand.exact ? "" : " or later", settings.sdk_version,
                     demand.bypass.empty() ? "" : fmt::format(", unless {} is set", code(demand.bypass))),
         BindingError::About::release});
  }
}

}  // namespace abibot
