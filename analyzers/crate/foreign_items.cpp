#include "analyzers/crate/foreign_items.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/crate/restated_record.hpp"
#include "analyzers/header/conventions.hpp"
#include "analyzers/header/lookup.hpp"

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
std::string match_function(const ForeignItem& item, const Function& function, const TypeMatch& match,
                           BindingUses& uses) {
  uses.entities.insert(function.name);
  if (function.imported) uses.symbols.insert(item.name);
  if (!function.imported && !function.symbols.empty()) uses.unlinked.insert(function.symbols.front());
  if (!function.imported && !item.name.ends_with(kInlineWrapper)) {
    return fmt::format("{} is defined in the SDK's headers, so the library need not export it", code(item.name));
  }
  std::vector<TypeId> parts = {function.result};
  for (const Parameter& parameter : function.parameters) parts.push_back(parameter.type);
  RustType declared = item.type;
  if (!function.owner.empty() && !function.is_static && declared.parts.size() > 1)
    declared.parts.erase(declared.parts.begin() + 1);
  // A function that takes `...` may be declared with the arguments of one call.
  declared.is_variadic |= function.convention.ends_with("...") && declared.parts.size() >= parts.size();
  const std::string fault = match.signature_fault(declared, parts);
  return fault.empty() ? "" : fmt::format("{} is declared with {}", code(item.name), fault);
}

/// Gathers the faults of a crate's Rust declarations. What is not certain is listed once for each file.
class Verdicts {
 public:
  explicit Verdicts(Binding& binding) : binding_(binding) {}

  /// An empty `fault` says that the declaration fits.
  void add(const Restated& declared, BindingError::About about, const std::string& fault) {
    if (declared.compiled == Compiled::probed) {
      (fault.empty() ? probed_[declared.condition].fitting : probed_[declared.condition].faulty).push_back(&declared);
    } else if (!fault.empty() && declared.compiled == Compiled::sometimes) {
      undecided_[declared.location.file].push_back(code(declared.name));
    } else if (!fault.empty()) {
      binding_.mismatches.push_back({declared.location, fault, about});
    }
  }

  void add_hidden(const ForeignItem& item) { hidden_[item.location.file].push_back(code(item.name)); }

  void finish() {
    // The build script chooses the declarations that go with the library that it finds. A set of which many do not fit
    // is for another release; one that fits but for a few may well be chosen.
    for (const auto& [condition, set] : probed_) {
      if (set.fitting.size() < kFittingPerFault * set.faulty.size()) continue;
      for (const Restated* declared : set.faulty) undecided_[declared->location.file].push_back(code(declared->name));
    }
    for (const auto& [file, names] : undecided_) {
      binding_.unchecked.push_back(unchecked_in_crate(
          file, "the SDK does not match " + prose_list(names) + ", which only some configurations of the crate use"));
    }
    for (const auto& [file, names] : hidden_) {
      binding_.unchecked.push_back(
          unchecked_in_crate(file, prose_list(names) + " may be in a header of the SDK that could not be parsed"));
    }
  }

 private:
  static constexpr std::size_t kFittingPerFault = 4;

  struct ProbedSet {
    std::vector<const Restated*> fitting;
    std::vector<const Restated*> faulty;
  };

  Binding& binding_;
  std::map<std::size_t, ProbedSet> probed_;
  std::map<std::string, std::vector<std::string>> undecided_;
  std::map<std::string, std::vector<std::string>> hidden_;
};

void match_versions(const RustDeclarations& rust, const HeaderModel& sdk, Verdicts& verdicts) {
  for (const InterfaceVersion& version : rust.versions) {
    const Macro* macro = find_in(sdk.macros, version.name);
    const auto offered = macro != nullptr ? parse_unsigned(macro->value) : std::nullopt;
    if (!offered || *offered >= version.value) continue;
    verdicts.add(
        version, BindingError::About::release,
        fmt::format("the crate asks for {} {}, but the SDK's is {}", code(version.name), version.value, *offered));
  }
}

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
    verdicts.add(restated, BindingError::About::record, record_fault(restated, record->second, {rust, sdk}));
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
  const TypeMatch match{crate.rust, sdk};
  match_versions(crate.rust, sdk, verdicts);
  for (const ForeignItem& item : crate.rust.items) {
    std::string_view name = item.name;
    if (name.ends_with(kInlineWrapper)) name.remove_suffix(kInlineWrapper.size());
    const bool own = crate.own_symbols.contains(item.name) && !copied.declares(name);
    std::string fault;
    if (const auto function = symbols.functions.find(name); function != symbols.functions.end()) {
      fault = match_function(item, *function->second, match, binding.uses);
    } else if (const auto variable = symbols.variables.find(name); variable != symbols.variables.end()) {
      binding.uses.entities.insert(variable->second->name);
      binding.uses.symbols.insert(item.name);
      fault = match.value_fault(item.type, variable->second->type, "its type");
      if (!fault.empty()) fault = fmt::format("{} is declared with {}", code(name), fault);
    } else if (own || !(copied.declares(name) || symbols.words.contains(leading_word(name)))) {
      continue;
    } else if (is_superseded(sdk, name)) {
      binding.uses.symbols.insert(item.name);
    } else if (may_be_hidden(sdk, item.name)) {
      verdicts.add_hidden(item);
    } else {
      binding.uses.symbols.insert(item.name);
      fault = fmt::format("{} is declared, but the SDK has no such {}", code(name),
                          item.is_function ? "function" : "symbol");
    }
    if (!symbols.declares(name) || item.compiled != Compiled::always) binding.uses.doubtful_symbols.insert(item.name);
    add_once(binding.sources, item.location.file);
    verdicts.add(item, item.is_function ? BindingError::About::function : BindingError::About::variable, fault);
  }
  match_restated(crate.rust, sdk, binding.uses, verdicts);
  verdicts.finish();
}

}  // namespace abibot
