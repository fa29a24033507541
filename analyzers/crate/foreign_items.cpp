#include "analyzers/crate/foreign_items.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/crate/leading_word.hpp"
#include "analyzers/support/lists.hpp"
#include "analyzers/support/text.hpp"

namespace abibot {
namespace {

/// What bindgen appends to the name of the wrapper that it writes for a `static inline` function.
constexpr std::string_view kInlineWrapper = "__extern";

struct SdkSymbols {
  explicit SdkSymbols(const HeaderModel& model) {
    for (const Function& function : model.functions) {
      for (const std::string& symbol : function.symbols) functions.emplace(symbol, &function);
      if (function.owner.empty()) functions.emplace(function.name, &function);
      if (!function.symbols.empty()) words.insert(leading_word(function.symbols.front()));
    }
    for (const auto& [name, variable] : model.variables) variables.emplace(variable.symbol, &variable);
  }

  bool declares(std::string_view symbol) const { return functions.contains(symbol) || variables.contains(symbol); }

  std::map<std::string_view, const Function*> functions;
  std::map<std::string_view, const Variable*> variables;
  std::set<std::string_view> words;
};

bool may_be_hidden(const HeaderModel& sdk, const std::string& symbol) {
  return sdk.spoiled.contains(symbol) ||
         std::ranges::any_of(sdk.headers, [&](const auto& header) { return header.second.words.contains(symbol); });
}

/// Adds the use, and says what is wrong with the declaration, if anything is.
std::string match_function(const ForeignItem& item, const Function& function, BindingUses& uses) {
  uses.entities.insert(function.name);
  if (function.imported) uses.symbols.insert(item.symbol);
  if (!function.imported && !function.symbols.empty()) uses.unlinked.insert(function.symbols.front());
  if (!function.imported && !item.symbol.ends_with(kInlineWrapper)) {
    return fmt::format("{} is defined in the SDK's headers, so the library need not export it", code(item.symbol));
  }
  const std::size_t count = function.parameters.size() + (function.owner.empty() || function.is_static ? 0 : 1);
  if (!item.parameters || *item.parameters == count) return {};
  return fmt::format("{} is declared with {}, but the SDK's takes {}", code(item.symbol),
                     counted(*item.parameters, "parameter"), count);
}

void match_restated(const RustDeclarations& rust, const HeaderModel& sdk, BindingUses& uses) {
  for (const std::string& name : rust.records) {
    if (sdk.records.contains(name)) uses.layouts.insert(name);
    if (sdk.records.contains(name) || sdk.aliases.contains(name)) uses.entities.insert(name);
  }
  for (const std::string& name : rust.constants) {
    if (sdk.macros.contains(name) || sdk.variables.contains(name) || sdk.enums.contains(name) ||
        sdk.aliases.contains(name)) {
      uses.entities.insert(name);
    }
  }
}

}  // namespace

void match_foreign_items(CrateAnswer& crate, const HeaderModel& sdk, const HeaderModel& vendored) {
  const SdkSymbols symbols(sdk);
  const SdkSymbols copied(vendored);
  Binding& binding = crate.binding;
  std::vector<std::string> undecided;
  std::vector<std::string> hidden;
  for (const ForeignItem& item : crate.rust.items) {
    std::string_view name = item.symbol;
    if (name.ends_with(kInlineWrapper)) name.remove_suffix(kInlineWrapper.size());
    const bool own = crate.own_symbols.contains(item.symbol) && !copied.declares(name);
    std::string fault;
    if (const auto function = symbols.functions.find(name); function != symbols.functions.end()) {
      fault = match_function(item, *function->second, binding.uses);
    } else if (const auto variable = symbols.variables.find(name); variable != symbols.variables.end()) {
      binding.uses.entities.insert(variable->second->name);
      binding.uses.symbols.insert(item.symbol);
    } else if (own || !(copied.declares(name) || symbols.words.contains(leading_word(name)))) {
      continue;
    } else if (may_be_hidden(sdk, item.symbol)) {
      hidden.push_back(code(item.symbol));
    } else {
      binding.uses.symbols.insert(item.symbol);
      fault = fmt::format("{} is declared, but the SDK has no such {}", code(name), item.parameters ? "function" : "symbol");
    }
    add_once(binding.sources, item.location.file);
    if (fault.empty()) continue;
    if (item.conditional) add_once(undecided, code(item.symbol));
    if (!item.conditional) binding.mismatches.push_back({item.location, fault});
  }
  match_restated(crate.rust, sdk, binding.uses);
  if (!undecided.empty()) {
    binding.unchecked.push_back({"", fmt::format("the SDK does not match {}, which only some configurations of the crate declare",
                                                 prose_list(undecided))});
  }
  if (!hidden.empty()) {
    binding.unchecked.push_back({"", fmt::format("{} may be in a header of the SDK that could not be parsed", prose_list(hidden))});
  }
}

}  // namespace abibot
