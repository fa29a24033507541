#include "bot/config/data_node.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

void require_kind(const DataNode& node, DataNode::Kind kind, std::string_view noun) {
  if (!node || node.kind == kind) return;
  const std::string what = node.key.empty() ? "an item" : code(shorten(node.key, 80));
  throw LineError(node.line, fmt::format("{} must be {}", what, noun));
}

}  // namespace

const DataNode& DataNode::operator[](std::string_view name) const {
  static const DataNode kAbsent;
  const auto found = std::ranges::find(children, name, &DataNode::key);
  return found == children.end() ? kAbsent : *found;
}

const std::vector<DataNode>& DataNode::items() const {
  require_kind(*this, Kind::list, "a list");
  return children;
}

const std::vector<DataNode>& DataNode::entries() const {
  require_kind(*this, Kind::map, "a table");
  return children;
}

const std::string& DataNode::scalar() const {
  require_kind(*this, Kind::text, "a string");
  return text;
}

}  // namespace abibot
