#include <algorithm>

#include <fmt/format.h>

#include "abibot/header_changes.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/comparison.hpp"

namespace abibot {
namespace {

template <class T, class Key>
void drop_repeats(std::vector<T>& list, Key key) {
  std::set<std::string> seen;
  std::erase_if(list, [&](const T& item) { return !seen.insert(key(item)).second; });
}

void finish_change(Change& change) {
  drop_repeats(change.names, std::identity());
  drop_repeats(change.details, std::identity());
  drop_repeats(change.symbols, [](const SymbolChange& item) { return item.old_symbol + " " + item.new_symbol; });
  drop_repeats(change.affected, [](const Affected& item) { return item.name + " " + item.symbol; });
  if (!change.symbols.empty()) {
    change.old_symbol = change.symbols.front().old_symbol;
    change.new_symbol = change.symbols.front().new_symbol;
  }
  if (change.effect.empty()) change.effect = effect_of(change.kind, change.impact);
}

void sort_changes(std::vector<Change>& changes) {
  std::ranges::stable_sort(changes, [](const Change& a, const Change& b) {
    return std::tie(b.impact, a.entity) < std::tie(a.impact, b.entity);
  });
}

}  // namespace

std::vector<Unchecked> unread_headers(const HeaderModel& model) {
  std::vector<Unchecked> unread;
  for (const auto& [path, file] : model.headers) {
    std::vector<std::string> reasons;
    std::vector<std::string> missing;
    std::ranges::transform(file.missing, std::back_inserter(missing), code);
    if (!missing.empty()) reasons.push_back("cannot find " + prose_list(missing, "or", 3));
    if (!file.error.empty()) reasons.push_back(file.error);
    if (file.is_public && !reasons.empty())
      unread.push_back({path, join(reasons, "; "), {}, file.cause, {Subject::Kind::header, path}});
  }
  return unread;
}

HeaderChanges compare(const HeaderModel& before, const HeaderModel& after, const Exports& exports) {
  Comparison comparison(before, after, exports);
  for (const auto step : {compare_names, compare_enums, compare_layouts, compare_passing, compare_vtables,
                          compare_functions, compare_variables, compare_macros, pass_internal_names}) {
    step(comparison);
  }
  HeaderChanges result;
  for (Change& change : comparison.changes) {
    finish_change(change);
    result.changes.push_back(std::move(change));
  }
  sort_changes(result.changes);

  result.unchecked = unread_headers(after);
  for (auto& item : unread_headers(before)) {
    const HeaderFile* later = find_in(after.headers, item.what);
    if (later != nullptr && later->is_public && (!later->error.empty() || !later->missing.empty())) continue;
    item.reason = "in the old headers, " + item.reason;
    result.unchecked.push_back(std::move(item));
  }
  for (const auto& item : result.unchecked) {
    const auto parsed = [&](const HeaderModel& model) {
      const HeaderFile* file = find_in(model.headers, item.what);
      return file == nullptr || file->error.empty();
    };
    if (parsed(before) && parsed(after)) result.parsed_anyway.push_back(item.what);
  }
  if (!comparison.hidden.empty()) {
    std::vector<std::string> names;
    std::ranges::transform(comparison.hidden, std::back_inserter(names), code);
    result.unchecked.push_back({prose_list(names),
                                "not found in the new headers, where a parse error may be the cause",
                                {},
                                Unchecked::Kind::opaque,
                                {Subject::Kind::header, "hidden declarations"}});
  }
  return result;
}

void allow_versioned(HeaderChanges& compared, const std::vector<std::string>& globs) {
  for (Change& change : compared.changes) {
    if (change.impact != Impact::binary || !matches_any(globs, change.entity)) continue;
    change.impact = Impact::compatible;
    change.effect =
        "The program is not affected: by the catalogue's `versioned`, the library still serves the old form.";
  }
  sort_changes(compared.changes);
}

}  // namespace abibot
