#include "bot/builds/stated/matrix.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "bot/builds/stated/expression.hpp"

namespace abibot::stated {
namespace {

/// `exclude` may take rows away again, so the product may be larger than the result.
constexpr std::size_t kMostCombinations = 16 * kMostMatrixRows;

void require_rows(std::size_t count, std::size_t most) {
  if (count > most) throw Error(fmt::format("its matrix has more than {} rows", kMostMatrixRows), Error::Kind::limit);
}

/// A map in `exclude` needs to match only the keys that it has.
bool excludes(const Value& filter, const Value& value) {
  if (!filter.is_map())
    return filter.is_list() ? same_value(filter, value) : filter.str() == value.str() && !value.has_unknown();
  return std::ranges::all_of(filter.items, [&](const Value& item) { return excludes(item, value[item.key]); });
}

std::vector<Value> combinations(const Value& matrix) {
  std::vector<Value> rows;
  for (const Value& axis : matrix.items) {
    if (axis.key == "include" || axis.key == "exclude") continue;
    if (rows.empty()) rows.push_back(Value::map());
    const std::vector<Value> values = axis.as_list();
    require_rows(rows.size() * values.size(), kMostCombinations);
    std::vector<Value> longer;
    for (const Value& row : rows) {
      for (const Value& value : values) longer.emplace_back(row).set(axis.key, value);
    }
    rows = std::move(longer);
    if (rows.empty()) break;
  }
  return rows;
}

}  // namespace

std::vector<Value> matrix_rows(const Value& matrix) {
  if (matrix.has_unknown()) return {open_map()};
  if (matrix.items.empty()) return {Value::map()};
  std::vector<Value> rows = combinations(matrix);
  for (const Value& filter : matrix["exclude"].as_list()) {
    if (filter.is_map()) std::erase_if(rows, [&](const Value& row) { return excludes(filter, row); });
  }
  require_rows(rows.size(), kMostMatrixRows);
  const std::size_t original = rows.size();
  for (const Value& extra : matrix["include"].as_list()) {
    bool extended = false;
    for (std::size_t i = 0; i < original && extra.is_map(); ++i) {
      const bool fits = std::ranges::all_of(
          extra.items, [&](const Value& item) { return !matrix[item.key] || same_value(item, rows[i][item.key]); });
      if (fits) rows[i].merge(extra);
      extended = extended || fits;
    }
    if (!extended) rows.push_back(extra.is_map() ? extra : open_map());
    require_rows(rows.size(), kMostMatrixRows);
  }
  return rows;
}

}  // namespace abibot::stated
