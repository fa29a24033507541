// A name that is marked as internal breaks no source, unless a public name leads to it.

#include <algorithm>

#include "analyzers/header/comparison.hpp"
#include "analyzers/header/conventions.hpp"

namespace abibot {
namespace {

class PublicNames {
 public:
  explicit PublicNames(const Comparison& comparison) {
    const HeaderModel& model = comparison.before;
    for (const auto& [name, targets] : model.reveals) {
      // A name that now stands for something else has merely moved its implementation.
      const auto* now = find_in(comparison.after.reveals, name);
      for (const std::string& target : targets) {
        if (now == nullptr || now->contains(target)) leads_.emplace(name, target);
      }
    }
    const auto lead_to = [&](const std::string& name, TypeId type) {
      // A type that is gone has changed the signature or field, which is a change of its own.
      for (const TypeUse& use : model.type(type).uses) {
        if (declares(comparison.after, use.name)) leads_.emplace(bare_name(name), bare_name(use.name));
      }
    };
    for (const Function& function : model.functions) {
      if (function.access == Access::closed) continue;
      lead_to(function.name, function.result);
      for (const Parameter& parameter : function.parameters) lead_to(function.name, parameter.type);
    }
    for (const auto& [name, record] : model.records) {
      for (const Field& field : record.fields) {
        if (is_nameable(field)) lead_to(name + "::" + field.name, field.type);
      }
    }
    for (const auto& [name, target] : leads_) {
      if (is_public(name)) reveal(target);
    }
  }

  /// Takes a name without template arguments.
  bool is_public(std::string_view name) const {
    for (; !name.empty() && !revealed_.contains(name); name = scope_of(name)) {
      if (is_internal_name(last_name(name))) return false;
    }
    return true;
  }

 private:
  /// Also reveals what the name and its members lead to.
  void reveal(const std::string& first) {
    for (std::vector<std::string> pending = {first}; !pending.empty();) {
      const std::string name = std::move(pending.back());
      pending.pop_back();
      if (is_public(name) || !revealed_.insert(name).second) continue;
      for (auto lead = leads_.lower_bound({name, ""}); lead != leads_.end() && lead->first.starts_with(name); ++lead) {
        if (is_public(lead->first)) pending.push_back(lead->second);
      }
    }
  }

  std::set<std::pair<std::string, std::string>> leads_;
  std::set<std::string, std::less<>> revealed_;
};

}  // namespace

void pass_internal_names(Comparison& comparison) {
  if (std::ranges::count(comparison.changes, Impact::source, &Change::impact) == 0) return;
  const PublicNames names(comparison);
  for (Change& change : comparison.changes) {
    const auto is_public = [&](const std::string& name) { return names.is_public(bare_name(name)); };
    if (change.impact != Impact::source || std::ranges::any_of(change.names, is_public)) continue;
    change.impact = Impact::compatible;
    change.effect = "The program is not affected, unless it uses a name that is marked as internal.";
  }
}

}  // namespace abibot
