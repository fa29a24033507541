#include "analyzers/header/function_pairs.hpp"

#include <algorithm>
#include <unordered_map>

namespace abibot {
namespace {

/// Past this many pairs of overloads, those that differ count as removed and added.
constexpr std::size_t kOverloadPairLimit = 10000;

/// 0 for equal signatures.
int overload_distance(const Comparison& comparison, const Function& a, const Function& b) {
  const std::size_t shared = std::min(a.parameters.size(), b.parameters.size());
  int distance = 3 * static_cast<int>(std::max(a.parameters.size(), b.parameters.size()) - shared);
  for (std::size_t i = 0; i < shared; ++i) {
    const auto impact = type_impact(comparison, a.parameters[i].type, b.parameters[i].type, Flow::in);
    if (impact) distance += 1 + static_cast<int>(*impact) + (a.parameters[i].name != b.parameters[i].name ? 1 : 0);
  }
  return distance + (a.qualifiers != b.qualifiers ? 2 : 0) + (a.symbols.empty() != b.symbols.empty() ? 2 : 0);
}

struct Overloads {
  std::vector<FunctionPair*> old;
  std::vector<const Function*> next;
};

void pair_overloads(const Comparison& comparison, const Overloads& overloads, std::set<const Function*>& taken) {
  if (overloads.old.size() * overloads.next.size() > kOverloadPairLimit) return;
  std::multimap<int, std::pair<FunctionPair*, const Function*>> candidates;
  for (FunctionPair* pair : overloads.old) {
    for (const Function* next : overloads.next) {
      const int distance = overload_distance(comparison, *pair->old, *next);
      // What nobody can call is no other form of what they could.
      const auto is_callable = [](const Function& function) {
        return !function.is_deleted && function.access != Access::closed;
      };
      const bool same_role =
          is_special_member(comparison.before, *pair->old) == is_special_member(comparison.after, *next);
      if (distance == 0 || (same_role && is_callable(*pair->old) == is_callable(*next)))
        candidates.emplace(distance, std::pair(pair, next));
    }
  }
  for (const auto& [distance, candidate] : candidates) {
    if (candidate.first->next == nullptr && taken.insert(candidate.second).second)
      candidate.first->next = candidate.second;
  }
}

}  // namespace

bool is_special_member(const HeaderModel& model, const Function& function) {
  if (function.role == Function::Role::destructor) return true;
  if (function.parameters.size() != 1 ||
      (function.role == Function::Role::plain && last_name(function.name) != "operator=")) {
    return false;
  }
  const Type& type = model.type(function.parameters.front().type);
  return type.kind == Type::Kind::reference && model.type(type.parts.front()).name == function.owner;
}

std::vector<FunctionPair> pair_functions(const Comparison& comparison) {
  std::unordered_map<std::string, const Function*> by_identity;
  for (const auto& function : comparison.after.functions)
    by_identity.emplace(function_key(comparison.after, function), &function);
  std::vector<FunctionPair> pairs;
  std::set<const Function*> taken;
  for (const auto& function : comparison.before.functions) {
    const auto same = by_identity.find(function_key(comparison.before, function));
    pairs.push_back({&function, same != by_identity.end() ? same->second : nullptr});
    taken.insert(pairs.back().next);
  }
  ByName<Overloads> by_name;
  for (auto& pair : pairs) {
    if (pair.next != nullptr) continue;
    const Function& old = *pair.old;
    const std::string& owner = comparison.successor(old.owner);
    const std::string_view own_name = old.role == Function::Role::plain ? last_name(old.name) : last_name(owner);
    const std::string tilde = old.role == Function::Role::destructor ? "~" : "";
    by_name[owner == old.owner ? old.name : owner + "::" + tilde + std::string(own_name)].old.push_back(&pair);
  }
  for (const auto& function : comparison.after.functions) {
    if (!taken.contains(&function)) by_name[function.name].next.push_back(&function);
  }
  for (const auto& [name, overloads] : by_name) pair_overloads(comparison, overloads, taken);
  for (const auto& function : comparison.after.functions) {
    if (!taken.contains(&function)) pairs.push_back({nullptr, &function});
  }
  return pairs;
}

}  // namespace abibot
