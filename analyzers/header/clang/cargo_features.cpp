#include "analyzers/header/clang/cargo_features.hpp"

#include <vector>

#include <fmt/format.h>

// Cargo takes the inline tables of TOML 1.1.
#define TOML_ENABLE_UNRELEASED_FEATURES 1
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include "abibot/error.hpp"

namespace abibot {

CrateFeatures resolve_features(std::string_view manifest, const std::set<std::string>& asked) {
  toml::table root;
  try {
    root = toml::parse(manifest);
  } catch (const toml::parse_error& error) {
    throw Error(fmt::format("the crate's Cargo.toml, line {}: {}", error.source().begin.line, error.description()));
  }
  CrateFeatures features;
  for (std::vector<std::string> pending(asked.begin(), asked.end()); !pending.empty();) {
    // `name/feature` turns on the optional dependency of that name, which is a feature too.
    const std::string name = pending.back().substr(0, pending.back().find('/'));
    pending.pop_back();
    const toml::array* implied = features.on.insert(name).second ? root["features"][name].as_array() : nullptr;
    if (implied == nullptr) continue;
    for (const toml::node& item : *implied) pending.push_back(item.value_or(std::string()));
  }
  if (const toml::table* all = root["features"].as_table()) {
    for (const auto& [name, implied] : *all) {
      if (!features.on.contains(std::string(name))) features.off.emplace(name);
    }
  }
  return features;
}

}  // namespace abibot
