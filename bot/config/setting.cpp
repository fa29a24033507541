#include "bot/config/setting.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/config/values.hpp"

namespace abibot {
namespace {

LineError repeated_key(const DataNode& entry, int first_line) {
  return {entry.key_line, fmt::format("{} is already set on line {}", code(shorten(entry.key, 80)), first_line)};
}

}  // namespace

void Setting::refuse(std::string_view cause) const {
  const int line = node_->kind != DataNode::Kind::text && node_->key_line > 0 ? node_->key_line : node_->line;
  throw LineError(line, fmt::format("{} {}", path_.empty() ? "the file" : code(shorten(path_, 200)), cause));
}

std::string Setting::text(const Form& form) const {
  if (node_->kind == DataNode::Kind::list) refuse("must be one value, not a list");
  if (node_->kind == DataNode::Kind::map)
    refuse("must be one value, not a mapping; quote a text that holds `: ` or `{`");
  const auto value = trim(node_->text);
  try {
    return form && !value.empty() ? form(value) : std::string(value);
  } catch (const Error& error) {
    refuse(error.what());
  }
}

std::vector<Setting> Setting::items() const {
  if (node_->kind == DataNode::Kind::text || node_->kind == DataNode::Kind::map) return {*this};
  std::vector<Setting> found;
  for (const DataNode& child : node_->children) {
    if (child.kind != DataNode::Kind::nothing) found.emplace_back(child, path_);
  }
  return found;
}

std::vector<std::string> Setting::texts(const Form& form) const {
  std::vector<std::string> found;
  for (const Setting& item : items()) {
    if (auto value = item.text(form); !value.empty()) found.push_back(std::move(value));
  }
  return found;
}

void Setting::each(const std::function<void(const std::string&, const Setting&)>& read) const {
  if (node_->kind == DataNode::Kind::text || node_->kind == DataNode::Kind::list)
    refuse("must be a mapping of `key: value`");
  for (const DataNode& entry : node_->children) {
    const std::string key(trim(entry.key));
    if (key.empty()) refuse("has a key that is no text");
    if (entry.replaced_line > 0) throw repeated_key(entry, entry.replaced_line);
    read(key, Setting(entry, path_.empty() ? key : path_ + "." + key));
  }
}

void Setting::read(const std::vector<Key>& keys) const {
  std::map<std::string_view, int> seen;
  each([&](const std::string& written, const Setting& value) {
    const auto known = std::ranges::find(keys, replace_all(lower(written), "-", "_"), &Key::name);
    if (known != keys.end()) {
      const auto [earlier, first] = seen.try_emplace(known->name, value.node_->key_line);
      if (!first) throw repeated_key(*value.node_, earlier->second);
      known->read(value);
      return;
    }
    std::vector<std::string> names(keys.size());
    std::ranges::transform(keys, names.begin(), &Key::name);
    const auto nearest = nearest_word(written, names);
    throw LineError(value.node_->key_line, fmt::format("unknown key {}{}; {}", code(shorten(written, 80)),
                                                       path_.empty() ? "" : " in " + code(shorten(path_, 200)),
                                                       nearest ? "did you mean " + code(*nearest) + "?"
                                                               : "the keys are " + join(names, ", ")));
  });
}

Setting::Key Setting::key(std::string_view name, bool& into) {
  return {name, [&into](const Setting& value) { into = value.text(config_value::boolean) == "true"; }};
}

Setting::Key Setting::key(std::string_view name, std::string& into, const Form& form) {
  return {name, [&into, form](const Setting& value) { into = value.text(form); }};
}

Setting::Key Setting::key(std::string_view name, std::vector<std::string>& into, const Form& form) {
  return {name, [&into, form](const Setting& value) { into = value.texts(form); }};
}

}  // namespace abibot
