#include "bot/config/yaml.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

bool quote_is_closed(std::string_view quoted) {
  const char quote = quoted.front();
  for (std::size_t at = 1; at < quoted.size(); ++at) {
    if ((quote == '"' && quoted[at] == '\\') || (quote == '\'' && quoted.substr(at, 2) == "''")) {
      ++at;
    } else if (quoted[at] == quote) {
      return true;
    }
  }
  return false;
}

/// Turns alternating keys and values into entries. The last of equal keys wins, and a merged key loses to all others.
void pair_up(DataNode& map) {
  std::vector<DataNode> entries;
  std::vector<DataNode> merged;
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i + 1 < map.children.size(); i += 2) {
    DataNode& value = map.children[i + 1];
    value.key = map.children[i].text;
    value.key_line = map.children[i].line;
    if (value.kind == DataNode::Kind::nothing) value.line = value.key_line;
    if (value.key == "<<") {
      if (value.kind != DataNode::Kind::list)
        merged.push_back(std::move(value));
      else
        std::ranges::move(value.children, std::back_inserter(merged));
    } else if (const auto [place, first] = places.try_emplace(value.key, entries.size()); first) {
      entries.push_back(std::move(value));
    } else {
      value.replaced_line = entries[place->second].key_line;
      entries[place->second] = std::move(value);
    }
  }
  for (DataNode& source : merged) {
    if (source.kind != DataNode::Kind::map)
      throw LineError(source.line, "`<<` must merge a mapping or a list of mappings");
    for (DataNode& entry : source.children) {
      if (places.try_emplace(entry.key, entries.size()).second) entries.push_back(std::move(entry));
    }
  }
  map.children = std::move(entries);
}

/// Builds the tree from yaml-cpp's events. Its own nodes share what aliases name, and so can be cyclic or vast.
class YamlBuilder : public YAML::EventHandler {
 public:
  explicit YamlBuilder(std::string_view source) : source_(source) {}
  DataNode take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override { spend({}, mark.line + 1); }
  void OnDocumentEnd() override { anchors_.clear(); }
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { finish({.line = mark.line + 1}, anchor); }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw LineError(mark.line + 1, "an alias refers to the value that holds it");
    spend(found->second, mark.line + 1, open_.size());
    add(found->second);
  }
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor, const std::string& text) override {
    DataNode node{.kind = DataNode::Kind::text, .text = text};
    place_text(node, mark);
    finish(std::move(node), anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(DataNode::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(DataNode::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  /// The mark is at the anchor or tag, and the text may start lines later.
  void place_text(DataNode& node, const YAML::Mark& mark) const {
    const auto start = std::min(static_cast<std::size_t>(mark.pos), source_.size());
    std::string_view rest = source_.substr(start);
    const auto advance = [&](std::size_t to) { rest.remove_prefix(std::min(to, rest.size())); };
    while (!rest.empty() && contains("&!#|>", rest.substr(0, 1))) {
      const bool block = rest[0] == '|' || rest[0] == '>';
      advance(rest.find_first_of(block || rest[0] == '#' ? "\n" : " \t\r\n"));
      advance(rest.find_first_not_of(" \t\r\n"));
      if (block) return place(node, mark, source_.substr(start, source_.size() - rest.size() - start));
    }
    if (rest.starts_with('"') || rest.starts_with('\'')) {
      if (!quote_is_closed(rest)) throw LineError(mark.line + 1, "a quote is not closed");
      advance(1);
    }
    place(node, mark, source_.substr(start, source_.size() - rest.size() - start));
  }

  static void place(DataNode& node, const YAML::Mark& mark, std::string_view skipped) {
    const auto breaks = static_cast<int>(std::ranges::count(skipped, '\n'));
    node.line = mark.line + 1 + breaks;
    node.column = (breaks > 0 ? 0 : mark.column) + static_cast<int>(skipped.substr(skipped.rfind('\n') + 1).size()) + 1;
  }

  void spend(const DataNode& node, int line, std::size_t depth = 0) {
    nodes_ += 1;
    bytes_ += node.text.size() + node.key.size();
    if (nodes_ > kYamlNodeLimit || bytes_ > kYamlTextLimit) {
      throw LineError(line,
                      fmt::format("with its aliases expanded it has more than {} values or {} MB", kYamlNodeLimit,
                                  kYamlTextLimit >> 20),
                      Error::Kind::limit);
    }
    if (depth > kYamlDepthLimit)
      throw LineError(line, fmt::format("it is nested deeper than {}", kYamlDepthLimit), Error::Kind::limit);
    for (const DataNode& child : node.children) spend(child, line, depth + 1);
  }

  void open(DataNode::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.emplace_back(DataNode{.kind = kind, .line = mark.line + 1, .column = mark.column + 1}, anchor);
    spend({}, mark.line + 1, open_.size());
  }

  void close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    if (node.kind == DataNode::Kind::map) pair_up(node);
    finish(std::move(node), anchor);
  }

  void finish(DataNode node, YAML::anchor_t anchor) {
    if (node.children.empty() || anchor != YAML::NullAnchor) spend(node, node.line);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    node.anchored = anchor != YAML::NullAnchor;
    add(std::move(node));
  }

  void add(DataNode node) {
    if (!open_.empty()) {
      open_.back().first.children.push_back(std::move(node));
    } else if (root_.kind == DataNode::Kind::nothing) {
      root_ = std::move(node);
    } else if (node.kind != DataNode::Kind::nothing) {
      throw LineError(node.line, "a second YAML document starts here, and only one is allowed");
    }
  }

  std::string_view source_;
  std::vector<std::pair<DataNode, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, DataNode> anchors_;
  DataNode root_;
  std::size_t nodes_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

DataNode parse_yaml(std::string_view text) {
  if (text.size() > kYamlSizeLimit)
    throw LineError(0, fmt::format("it is larger than {} MB", kYamlSizeLimit >> 20), Error::Kind::limit);
  std::istringstream stream{std::string(text)};
  YamlBuilder builder(text);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    const auto lines = split_lines(text);
    const auto line = std::min(static_cast<std::size_t>(error.mark.line) + 1, lines.size());
    const bool tab = line > 0 && lines[line - 1].find('\t') < lines[line - 1].find_first_not_of(" \t");
    std::string cause = tab ? "a tab is used to indent" : error.msg;
    if (contains(text, ":\u00a0")) cause += "; a colon is followed by a no-break space, which YAML takes for a letter";
    throw LineError(static_cast<int>(line), "it is not valid YAML: " + cause);
  }
  return builder.take();
}

}  // namespace abibot
