#include "bot/environment/demands.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analyzers/base/text/lists.hpp"

namespace abibot {
namespace {

/// Both installers decide a URL first and then an exact version. pip goes on with names that have an upper bound.
int tightness(const Demand& demand, Installer installer) {
  if (!demand.requirement.url.empty()) return 0;
  const Specifier specifier = parse_specifier(demand.requirement.specifier);
  if (specifier.exact()) return 1;
  const bool bounded = std::ranges::any_of(specifier.clauses, [](const Specifier::Clause& clause) {
    return clause.comparison.starts_with('<') || clause.comparison == "~=" || clause.comparison == "==";
  });
  return installer == Installer::pip && bounded ? 2 : 3;
}

}  // namespace

Demands::Demands(const Install& install) : installer_(install.installer) {
  for (const Pin& pin : install.pins) {
    if (pin.role == PinRole::lock) locks_.emplace(pin.name, &pin);
    if (pin.role == PinRole::patch) overridden_.insert(pin.name);
  }
}

void Demands::add(const Demand& demand) {
  const std::string& name = demand.requirement.name;
  Entry& entry = entries_[name];
  if (demand.asks() && entry.first_seen == 0) {
    entry.first_seen = ++names_seen_;
    new_names_.push_back(name);
  }
  entry.demands.push_back(demand);
  trail_.push_back(name);
  reorder(name, entry);
}

void Demands::undo(std::size_t mark) {
  for (; trail_.size() > mark; trail_.pop_back()) {
    Entry& entry = entries_.at(trail_.back());
    entry.demands.pop_back();
    reorder(trail_.back(), entry);
  }
}

void Demands::set_decided(const std::string& name, bool decided) {
  Entry& entry = entries_.at(name);
  entry.decided = decided;
  reorder(name, entry);
}

void Demands::reorder(const std::string& name, Entry& entry) {
  if (entry.priority) open_.erase(*std::exchange(entry.priority, std::nullopt));
  if (entry.decided) return;
  const auto asking = std::ranges::find_if(entry.demands, &Demand::asks);
  if (asking == entry.demands.end()) return;
  int tightest = std::numeric_limits<int>::max();
  for (const Demand& demand : entry.demands) {
    // pip's constraints narrow the candidates, but have no say in the order.
    if (demand.asks() || installer_ == Installer::uv) tightest = std::min(tightest, tightness(demand, installer_));
  }
  // uv takes names as it meets them. pip takes the requested ones so, and then the rest by name.
  const bool by_name = installer_ == Installer::pip && !asking->by.empty();
  entry.priority = {tightest, by_name ? std::numeric_limits<std::size_t>::max() : entry.first_seen, name};
  open_.insert(*entry.priority);
}

const std::string* Demands::next() const {
  return open_.empty() ? nullptr : &std::get<std::string>(*open_.begin());
}

const std::vector<Demand>& Demands::on(const std::string& name) const {
  static const std::vector<Demand> kNone;
  const auto found = entries_.find(name);
  return found != entries_.end() ? found->second.demands : kNone;
}

std::vector<Demand> Demands::binding(const std::string& name) const {
  std::vector<Demand> all;
  Installed so_far;
  // Constraints that exclude each other only rule out the releases that need the name.
  const bool requested =
      std::ranges::any_of(on(name), [](const Demand& each) { return each.by.empty() && each.asks(); });
  for (auto demand : on(name)) {
    auto& specifier = demand.requirement.specifier;
    const bool replaced = is_overridden(name) && (!demand.by.empty() || demand.pin->role == PinRole::requirement);
    const bool gives_way = (demand.by.empty() && requested) || is_ignored(demand.by, name);
    if (replaced) demand.requirement.url.clear();
    if (replaced || (gives_way && !meets(so_far, specifier))) specifier.clear();
    if (!specifier.empty()) so_far.specifier += (so_far.specifier.empty() ? "" : ",") + specifier;
    all.push_back(std::move(demand));
  }
  for (auto [entry, end] = locks_.equal_range(name); entry != end; ++entry) {
    if (!meets({.version = entry->second->text}, so_far.specifier)) continue;
    all.push_back(demand_of(*entry->second));
    break;
  }
  return all;
}

std::vector<std::string> Demands::extras_of(const std::string& name) const {
  std::vector<std::string> extras;
  for (const auto& demand : on(name)) {
    for (const auto& extra : demand.requirement.extras) add_once(extras, extra);
  }
  return extras;
}

}  // namespace abibot
