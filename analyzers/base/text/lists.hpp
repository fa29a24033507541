#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

namespace abibot {

template <class Range, class Value>
bool has(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

/// Appends the value unless it is there already. For short lists whose order matters.
template <class T, class Value>
void add_once(std::vector<T>& list, const Value& value) {
  if (!has(list, value)) list.emplace_back(value);
}

template <class T, class Range>
void extend(std::vector<T>& list, const Range& more) {
  list.insert(list.end(), std::begin(more), std::end(more));
}

}  // namespace abibot
