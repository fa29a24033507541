#include "analyzers/crate/foreign_items.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/crate/restated_record.hpp"
#include "analyzers/header/conventions.hpp"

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

/// Gathers the faults of a crate's Rust declarations. What is not certain is listed once for each file.
class Verdicts {
 public:
  explicit Verdicts(Binding& binding) : binding_(binding) {}

  void add_fault(std::string_view name, const Location& location, bool conditional, const std::string& fault) {
    if (fault.empty()) return;
    if (conditional) return undecided_[location.file].push_back(code(name));
    binding_.mismatches.push_back({location, fault});
  }

  void add_hidden(const ForeignItem& item) { hidden_[item.location.file].push_back(code(item.symbol)); }

  void finish() {
    for (const auto& [file, names] : undecided_) {
      binding_.unchecked.push_back(unchecked_in_crate(
          file,
          "the SDK does not match " + prose_list(names) + ", which only some configurations of the crate declare"));
    }
    for (const auto& [file, names] : hidden_) {
      binding_.unchecked.push_back(
          unchecked_in_crate(file, prose_list(names) + " may be in a header of the SDK that could not be parsed"));
    }
  }

 private:
  Binding& binding_;
  std::map<std::string, std::vector<std::string>> undecided_;
  std::map<std::string, std::vector<std::string>> hidden_;
};

void match_restated(const RustDeclarations& rust, const HeaderModel& sdk, BindingUses& uses, Verdicts& verdicts) {
  for (const RustRecord& restated : rust.records) {
    std::string name = restated.name;
    if (const auto alias = sdk.aliases.find(name); alias != sdk.aliases.end()) {
      uses.entities.insert(name);
      if (sdk.type(alias->second.type).kind == Type::Kind::record) name = sdk.type(alias->second.type).name;
    }
    const auto record = sdk.records.find(name);
    if (record == sdk.records.end()) continue;
    uses.layouts.insert(name);
    uses.entities.insert(name);
    verdicts.add_fault(restated.name, restated.location, restated.conditional,
                       misplaced_field(restated, record->second));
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
  Verdicts verdicts(binding);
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
      verdicts.add_hidden(item);
    } else {
      binding.uses.symbols.insert(item.symbol);
      fault = fmt::format("{} is declared, but the SDK has no such {}", code(name),
                          item.parameters ? "function" : "symbol");
    }
    add_once(binding.sources, item.location.file);
    verdicts.add_fault(item.symbol, item.location, item.conditional, fault);
  }
  match_restated(crate.rust, sdk, binding.uses, verdicts);
  verdicts.finish();
}

}  // namespace abibot
