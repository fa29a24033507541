#include "analyzers/symbol/name_path.hpp"

namespace abibot {
namespace {

bool is_decimal(char letter) {
  return letter >= '0' && letter <= '9';
}

std::string_view without_version_suffix(std::string_view name) {
  while (!name.empty() && is_decimal(name.back())) {
    const auto before = name.substr(0, name.find_last_not_of("0123456789") + 1);
    const std::size_t mark = before.ends_with("_v") ? 2 : before.ends_with('_') ? 1 : 0;
    if (mark == 0 || before.size() == mark) break;
    name = before.substr(0, before.size() - mark);
  }
  return name;
}

/// Takes `3abc` off the front. Empty if there is no such name.
std::string_view take_source_name(std::string_view& text) {
  std::size_t digits = 0;
  std::size_t length = 0;
  while (digits < text.size() && digits < 6 && is_decimal(text[digits])) {
    length = length * 10 + static_cast<std::size_t>(text[digits++] - '0');
  }
  if (length == 0 || length > text.size() - digits) return {};
  const auto name = text.substr(digits, length);
  text.remove_prefix(digits + length);
  return name;
}

}  // namespace

void read_name_path(std::string_view symbol, NamePath& path) {
  path.names.clear();
  path.rest = {};
  if (!symbol.starts_with("_Z")) {
    path.names.push_back(without_version_suffix(symbol));
    return;
  }
  auto text = symbol.substr(2);
  const auto skip = [&](std::string_view letters) {
    while (!text.empty() && letters.find(text.front()) != std::string_view::npos) text.remove_prefix(1);
  };
  if (text.size() > 2 && (text.front() == 'T' || text.front() == 'G')) {
    const bool thunk = text[1] == 'h' || text[1] == 'v';
    text.remove_prefix(2);
    if (thunk) skip("n0123456789_");
  }
  const bool nested = text.starts_with('N');
  if (nested) skip("NrVKRO");
  if (text.starts_with("St")) {
    path.names.emplace_back("std");
    text.remove_prefix(2);
  }
  for (auto name = take_source_name(text); !name.empty(); name = nested ? take_source_name(text) : "") {
    path.names.push_back(name);
    while (text.starts_with('B')) {
      text.remove_prefix(1);
      take_source_name(text);
    }
  }
  path.rest = text;
}

NamePath name_path(std::string_view symbol) {
  NamePath path;
  read_name_path(symbol, path);
  return path;
}

}  // namespace abibot
