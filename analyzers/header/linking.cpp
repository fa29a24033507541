#include "analyzers/header/linking.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/conventions.hpp"
#include "analyzers/header/lookup.hpp"

namespace abibot {
namespace {

bool defines_any(const ByName<Export>& exports, const std::vector<std::string>& symbols) {
  return std::ranges::any_of(symbols, [&](const std::string& symbol) { return exports.contains(symbol); });
}

std::string family_of(const Declared& declared) {
  return fmt::format("{}\n{}", folder_of(declared.header), leading_word(declared.name));
}

}  // namespace

Linking::Coverage::Coverage(const HeaderModel& model, const ByName<Export>& exports) {
  for (const Function& function : model.functions) {
    if (function.imported && defines_any(exports, function.symbols))
      keys.insert({function.header, family_of(function)});
  }
  for (const auto& [name, variable] : model.variables) {
    if (exports.contains(variable.symbol)) keys.insert({variable.header, family_of(variable)});
  }
}

bool Linking::Coverage::covers(const Declared& declared) const {
  return !keys.empty() && (keys.contains(declared.header) || keys.contains(family_of(declared)));
}

Linking::Linking(const HeaderModel& before, const HeaderModel& after, const Exports& exports)
    : exports_(exports), old_coverage_(before, exports.before), new_coverage_(after, exports.after) {
  for (const Function& function : before.functions) {
    if (is_probe(function)) probes_.insert(function.name);
  }
  if (exports.after.empty()) return;
  for (const auto& [symbol, defined] : exports.before) {
    if (symbol.starts_with("_Z") && !exports.after.contains(symbol)) lost_.emplace_back(symbol);
  }
}

bool Linking::is_exported(const Declared& old, const std::vector<std::string>& symbols) const {
  return !old_coverage_.covers(old) || defines_any(exports_.before, symbols);
}

bool Linking::lost_an_instantiation(const Function& pattern) const {
  if (lost_.empty()) return false;
  // A template's mangled name is followed by `I` and its arguments.
  const auto mangled = [](std::string_view name, bool is_template) {
    const std::string bare = bare_name(last_name(name));
    return fmt::format("{}{}{}", bare.size(), bare, is_template ? "I" : "");
  };
  const std::string_view scope = scope_of(pattern.name);
  const bool in_template = scope.ends_with('>');
  const std::string outer = scope.empty() ? "" : mangled(scope, in_template);
  const std::string own = mangled(pattern.name, !in_template);
  return std::ranges::any_of(lost_, [&](std::string_view symbol) {
    const std::size_t at = symbol.find(outer);
    return at != std::string_view::npos && contains(symbol.substr(at + outer.size()), own);
  });
}

bool Linking::has_symbol(const Function& old) const {
  if (!old.imported || old.visibility == Visibility::hidden || probes_.contains(old.name)) return false;
  // Only a template's instantiations have symbols. Those that the headers name are functions of their own.
  if (old.symbols.empty())
    return exports_.before.empty() ? old.visibility == Visibility::exported : lost_an_instantiation(old);
  return is_exported(old, old.symbols);
}

bool Linking::has_symbol(const Variable& old) const {
  return old.imported && old.visibility != Visibility::hidden && !old.symbol.empty() && is_exported(old, {old.symbol});
}

bool Linking::is_still_served(const std::vector<std::string>& symbols) const {
  return defines_any(exports_.before, symbols) && std::ranges::all_of(symbols, [&](const std::string& symbol) {
           const Export* was = find_in(exports_.before, symbol);
           const Export* now = find_in(exports_.after, symbol);
           return was == nullptr || (now != nullptr && (was->version.empty() || was->version == now->version ||
                                                        has(now->older, was->version)));
         });
}

bool Linking::is_served_as_older(const std::vector<std::string>& symbols) const {
  const Export* was = symbols.empty() ? nullptr : find_in(exports_.before, symbols.front());
  const Export* now = was != nullptr ? find_in(exports_.after, symbols.front()) : nullptr;
  return now != nullptr && was->version != now->version && has(now->older, was->version);
}

bool Linking::is_dropped(const Declared& next, const std::vector<std::string>& symbols) const {
  return defines_any(exports_.before, symbols) && !defines_any(exports_.after, symbols) && new_coverage_.covers(next);
}

}  // namespace abibot
