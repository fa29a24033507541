// context.yaml: groups, their variants, and the keys that each of them looks up.

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/config/yaml.hpp"
#include "bot/formats/device.hpp"
#include "bot/formats/requirement_pin.hpp"
#include "bot/version/python_version.hpp"

namespace abibot {
namespace {

/// Values by their keys in lower case.
using ContextKeys = std::map<std::string, const DataNode*>;

struct ContextGroup {
  const DataNode* node = nullptr;
  ContextKeys keys;
  /// By their names in lower case.
  std::map<std::string, ContextKeys> variants;
};

constexpr std::array<std::string_view, 8> kContextKeys = {"runtime_image",  "runtime_image_tag", "base_image",
                                                          "base_image_tag", "python_version",    "cuda_version",
                                                          "pip_wheel",      "index_url"};

class ContextReader {
 public:
  ContextReader(const PinFile& file, const Config& config) : path_(file.path), config_(config) {}

  FilePins read(const DataNode& root) {
    if (root.kind != DataNode::Kind::map) throw LineError(root.line, "it must be a mapping of groups");
    common_ = keys_of(root);
    for (const DataNode& node : root.children) {
      if (node.kind == DataNode::Kind::map && !common_.contains(lower(node.key))) add_group(node);
    }
    for (const ContextGroup& group : groups_) {
      for (const auto& [name, keys] : group.variants) add_target(group, name, keys);
      if (group.variants.empty() && !group.keys.empty()) add_target(group, "", {});
    }
    return std::move(result_);
  }

 private:
  Location place(const DataNode& node) const { return {path_, node.line, node.column}; }
  bool is_variable(std::string_view key) const { return variable_pin(key, "0", {}, config_).has_value(); }

  static bool is_variant(const DataNode& node) { return node.kind != DataNode::Kind::text && parse_device(node.key); }

  void note_repeat(const DataNode& node, int earlier_line) {
    if (earlier_line == 0) return;
    result_.problems.push_back(
        {{path_, node.key_line},
         fmt::format("{} is also set on line {}; the later one is taken", code(shorten(node.key, 80)), earlier_line)});
  }

  /// The keys that bear on pins. Each pin is listed, since a target may not reach it.
  ContextKeys keys_of(const DataNode& map) {
    ContextKeys keys;
    for (const DataNode& node : map.children) {
      const std::string key = lower(node.key);
      if (!has(kContextKeys, key) && !is_variable(key)) continue;
      note_repeat(node, keys.contains(key) ? keys[key]->key_line : node.replaced_line);
      keys[key] = &node;
      // `{{ x }}` is a mapping to YAML, whose one key is no text.
      const bool is_template = node.kind == DataNode::Kind::map && node[""].key_line > 0;
      if (!is_template) attempt(result_, place(node), [&] { node.scalar(); });
    }
    extend(result_.listed, variable_pins(keys));
    return keys;
  }

  void add_group(const DataNode& node) {
    note_repeat(node, node.replaced_line);
    ContextGroup group{&node, keys_of(node)};
    // An anchored mapping without variants only holds what others merge, and so is not the first group either.
    if (node.anchored && std::ranges::none_of(node.children, is_variant)) return;
    const auto claim = [&](const ContextKeys& keys) {
      for (const auto& [key, value] : keys) {
        if (!groups_.empty()) unshared_.insert(key);
      }
    };
    claim(group.keys);
    for (const DataNode& child : node.children) {
      if (!is_variant(child)) continue;
      note_repeat(child, child.replaced_line);
      claim(group.variants[lower(child.key)] = keys_of(child));
    }
    groups_.push_back(std::move(group));
  }

  /// The places where a target looks for a key, nearest first.
  std::vector<ContextKeys> scopes(const ContextGroup& group, const std::string& variant, const ContextKeys& own) const {
    const ContextGroup& first = groups_.front();
    const auto twin = first.variants.find(variant);
    std::vector<ContextKeys> found = {own, group.keys, twin == first.variants.end() ? ContextKeys() : twin->second,
                                      first.keys};
    for (ContextKeys* shared : {&found[2], &found[3]}) {
      std::erase_if(*shared, [&](const auto& entry) {
        return entry.first != "python_version" && unshared_.contains(entry.first);
      });
    }
    found.push_back(common_);
    return found;
  }

  std::vector<Pin> variable_pins(const ContextKeys& keys) const {
    std::vector<Pin> pins;
    for (const auto& [key, node] : keys) {
      if (auto pin = variable_pin(key, node->text, place(*node), config_)) pins.push_back(std::move(*pin));
    }
    return pins;
  }

  std::optional<Pin> image(const DataNode& repository, const DataNode& tag) const {
    auto pin = image_pin(trim(repository.text), place(repository));
    if (!pin || !tag) return pin && !pin->text.empty() ? pin : std::nullopt;
    const auto written = trim(tag.text);
    if (written.empty() || is_unresolved(written)) return std::nullopt;
    // The tag may carry a digest, which wins.
    const std::size_t start = written.rfind('@') + 1;
    pin->text = written.substr(start);
    pin->location = {path_, tag.line, tag.column + static_cast<int>(start)};
    return pin;
  }

  void add_target(const ContextGroup& group, const std::string& variant, const ContextKeys& own) {
    Section section;
    section.name = lower(group.node->key) + (variant.empty() ? "" : "/" + variant);
    ContextKeys keys;
    for (ContextKeys& scope : scopes(group, variant, own)) {
      std::erase_if(scope, [&](const auto& entry) { return !keys.insert(entry).second; });
      // Two keys may name one pin, as a ref and a commit do. The nearer one wins.
      const std::vector<Pin> nearer = section.pins;
      for (Pin& pin : variable_pins(scope)) {
        const auto same = [&](const Pin& other) { return other.kind == pin.kind && other.name == pin.name; };
        if (std::ranges::none_of(nearer, same)) section.pins.push_back(std::move(pin));
      }
    }
    const DataNode absent;
    const auto value = [&](const std::string& key) -> const DataNode& {
      return keys.contains(key) ? *keys[key] : absent;
    };

    const auto base = image(value("base_image"), value("base_image_tag"));
    if (base) result_.listed.push_back(*base);
    section.image = image(value("runtime_image"), value("runtime_image_tag"));
    if (!section.image) section.image = base;

    const auto two_numbers = [](const DataNode& node) {
      const auto version = parse_python_version(node.text);
      if (!version) return std::string();
      return version->release.size() > 1 ? fmt::format("{}.{}", version->release[0], version->release[1])
                                         : to_string(*version);
    };
    section.python = two_numbers(value("python_version"));
    section.cuda = two_numbers(value("cuda_version"));
    if (const DataNode& wheel = value("pip_wheel"); !wheel.text.empty()) {
      attempt(result_, place(wheel), [&] {
        auto pin = requirement_pin({wheel.text, {{0, place(wheel)}}});
        if (pin && !pin->path.empty()) return;
        const std::string& index = value("index_url").text;
        if (pin && !index.empty() && !is_unresolved(index)) pin->index.extra_index_urls = {index};
        if (pin) section.pins.push_back(std::move(*pin));
      });
    }
    result_.sections.push_back(std::move(section));
  }

  const std::string& path_;
  const Config& config_;
  ContextKeys common_;
  std::vector<ContextGroup> groups_;
  /// The keys that a group other than the first holds.
  std::set<std::string> unshared_;
  FilePins result_;
};

/// Other tools have a context.yaml too, which may be a template or hold several documents.
bool looks_like_context(std::string_view text, const Config& config) {
  return std::ranges::any_of(split_lines(text), [&](std::string_view line) {
    const std::string words = replace_all(replace_all(replace_all(lower(line), "{", " "), "\"", " "), "'", " ");
    const auto pieces = split(words, ':');
    return std::any_of(pieces.begin(), pieces.end() - 1, [&](std::string_view piece) {
      const auto key = trim(piece).substr(trim(piece).find_last_of(" \t,") + 1);
      const auto device = parse_device(key);
      return has(kContextKeys, key) || (device && (device->kind != "cpu" || trim(pieces.back()).empty())) ||
             variable_pin(key, "0", {}, config);
    });
  });
}

}  // namespace

FilePins read_context(const PinFile& file, const Config& config) {
  if (!looks_like_context(file.text, config)) return {};
  const DataNode root = parse_yaml(file.text);
  return ContextReader(file, config).read(root);
}

}  // namespace abibot
