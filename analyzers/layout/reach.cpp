#include "analyzers/layout/reach.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/conventions.hpp"
#include "analyzers/header/lookup.hpp"

namespace abibot {
namespace {

/// A version or any mask at a struct's start is a weaker sign that it may grow, but enough to make an error a warning.
bool describes_itself(const Record& record) {
  if (record.fields.empty() || record.fields.front().access != Access::open) return false;
  const std::string first = plain_name(record.fields.front().name);
  return states_its_extent(record) || names_size_or_version(first) || (first.ends_with("mask") && first != "mask");
}

class TypeWalk {
 public:
  TypeWalk(const std::vector<std::string>& imports, const HeaderModel& model)
      : imports_(imports.begin(), imports.end()), model_(model) {}

  Reached run() && {
    std::vector<std::pair<const Function*, std::string>> functions;
    for (const Function& function : model_.functions) {
      for (const std::string& symbol : function.symbols) {
        if (!imports_.contains(symbol) || !reached_.declared.emplace(symbol, function.name).second) continue;
        functions.emplace_back(&function, symbol);
        handles_.merge(handed_out(model_, function));
        described_.merge(described_structs(model_, function));
      }
    }
    for (const auto& [function, symbol] : functions) start_at(*function, symbol);
    start_at_data();
    for (auto& queue : queues_) {
      for (; !queue.empty(); queue.pop_front()) visit(queue.front().first, queue.front().second);
    }
    for (auto& [name, reach] : reached_.types) {
      reach.passed = passed_.contains(name);
      reach.extended = extended_.contains(name);
    }
    return std::move(reached_);
  }

 private:
  /// The grip on what a pointer or reference parameter points to.
  Grip grip_through(const Type& target) const {
    const auto record = model_.records.find(target.name);
    if (target.kind != Type::Kind::record || record == model_.records.end()) return Grip::owned;
    const bool foreign = !record->second.constructible || handles_.contains(target.name);
    return foreign || described_.contains(target.name) || describes_itself(record->second) ? Grip::borrowed
                                                                                           : Grip::owned;
  }

  void start_at(const Function& function, const std::string& symbol) {
    for (std::size_t i = 0; i < function.parameters.size(); ++i) {
      const Type& type = model_.type(function.parameters[i].type);
      const Type* target = pointee(model_, type);
      add(target != nullptr ? *target : type,
          {target != nullptr ? grip_through(*target) : Grip::owned, symbol, "", fmt::format("parameter {}", i + 1)});
      if (type.kind == Type::Kind::record) passed_.insert(type.name);
    }
    const Type& result = model_.type(function.result);
    add(result, {Grip::owned, symbol, "", "the result"});
    if (result.kind == Type::Kind::record) passed_.insert(result.name);
    if (!function.owner.empty() && !function.is_static) {
      add(function.owner, {function.role == Function::Role::plain ? Grip::seen : Grip::owned, symbol, "", "`this`"});
    }
  }

  void start_at_data() {
    for (const auto& [name, variable] : model_.variables) {
      if (!imports_.contains(variable.symbol)) continue;
      reached_.declared.emplace(variable.symbol, name);
      add(model_.type(variable.type), {Grip::borrowed, variable.symbol, "", "its value"});
    }
    for (const auto& [name, record] : model_.records) {
      for (const std::string prefix : {"_ZTV", "_ZTT", "_ZTI", "_ZTS"}) {
        const std::string symbol = prefix + record.mangled;
        if (!imports_.contains(symbol)) continue;
        reached_.declared.emplace(symbol, name);
        if (prefix == "_ZTI" && !record.is_final) extended_.insert(name);
        add(name, {Grip::seen, symbol, "", prefix == "_ZTV" ? "its vtable" : "its type information"});
      }
    }
  }

  void add(const std::string& name, Reach reach) {
    const auto known = reached_.types.find(name);
    if (known == reached_.types.end())
      queues_[static_cast<std::size_t>(reach.grip)].emplace_back(name, std::move(reach));
  }

  void add(const Type& type, const Reach& reach) {
    for (const TypeUse& use : type.uses) {
      Reach next = reach;
      if (use.holding != Holding::value && use.holding != Holding::element) next.grip = Grip::seen;
      add(use.name, std::move(next));
    }
  }

  void visit(const std::string& name, const Reach& reach) {
    if (!reached_.types.emplace(name, reach).second) return;
    const auto record = model_.records.find(name);
    if (record == model_.records.end()) return;
    for (const Base& base : record->second.bases)
      add(model_.type(base.type), {reach.grip, reach.symbol, name, "its base"});
    for (const Field& field : record->second.fields) {
      add(model_.type(field.type), {reach.grip, reach.symbol, name, "field " + code(field.name)});
    }
  }

  std::set<std::string_view> imports_;
  const HeaderModel& model_;
  Reached reached_;
  std::set<std::string> handles_;
  std::set<std::string> described_;
  std::set<std::string> passed_;
  std::set<std::string> extended_;
  /// One for each Grip. A step never tightens the grip, so each type is first met by its closest and shortest way.
  std::array<std::deque<std::pair<std::string, Reach>>, 3> queues_;
};

}  // namespace

Reached reach_types(const std::vector<std::string>& imports, const HeaderModel& model) {
  return TypeWalk(imports, model).run();
}

}  // namespace abibot
