#include "bot/render/outline.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// For each target, the packages whose pins move.
using Moves = std::map<std::string, std::set<std::string>>;

bool touches_moved_pin(const Finding& finding, const Moves& moves) {
  return std::ranges::any_of(finding.targets, [&](const std::string& target) {
    const auto moved = moves.find(target);
    const auto is_moved = [&](const std::string& name) { return moved->second.contains(name); };
    return moved != moves.end() && (is_moved(finding.subject) || std::ranges::any_of(finding.related, is_moved));
  });
}

int rank_of(const Finding& finding) {
  const int place = finding.status == Status::fixed      ? 3
                    : finding.status == Status::existing ? 2
                    : finding.waived                     ? 1
                                                         : 0;
  return place * 3 + 2 - static_cast<int>(finding.severity);
}

std::map<std::string, Standing> standings_of(const Report& report) {
  std::map<std::string, Standing> standings;
  for (const auto& pin : report.pins) standings.emplace(pin.target, Standing::fine);
  const auto lower_to = [&](const std::vector<std::string>& targets, Standing standing) {
    for (const auto& target : targets) {
      if (const auto at = standings.find(target); at != standings.end()) at->second = std::min(at->second, standing);
    }
  };
  for (const auto& topic : topics_of(report)) {
    const Finding& finding = topic.lead();
    const bool error = finding.severity == Severity::error;
    if (finding.severity == Severity::note || finding.waived) continue;
    if (finding.status == Status::added) lower_to(finding.targets, error ? Standing::broken : Standing::warned);
    if (finding.status == Status::existing && error) lower_to(finding.targets, Standing::still_broken);
    if (finding.status == Status::fixed && error) lower_to(finding.targets, Standing::fixed);
  }
  for (const auto& item : report.unchecked) {
    lower_to(item.targets, Standing::unchecked);
    if (!item.targets.empty()) continue;
    for (auto& [target, standing] : standings) standing = std::min(standing, Standing::unchecked);
  }
  return standings;
}

void count_followers(PinRow& row) {
  constexpr std::size_t kMostListed = 2;
  std::map<std::string, std::size_t> counts;
  for (const PinState& pin : row.pins) ++counts[pin.via];
  std::erase_if(counts, [](const auto& entry) { return entry.first.empty() || entry.second <= kMostListed; });
  std::erase_if(row.pins, [&](const PinState& pin) { return counts.contains(pin.via); });
  for (const auto& [via, count] : counts) row.followers.push_back(fmt::format("{} more with {}", count, via));
}

}  // namespace

std::vector<Topic> topics_of(const Report& report) {
  Moves moves;
  for (const auto& pin : report.pins) {
    if (pin.before != pin.after) moves[pin.target].insert(pin.subject);
  }
  std::vector<Topic> topics;
  std::map<std::tuple<int, Rule, std::string, std::string, std::vector<std::string>, std::string>, std::size_t> places;
  for (const auto& finding : report.findings) {
    if (finding.status == Status::existing && !touches_moved_pin(finding, moves)) continue;
    const auto [place, first] = places.try_emplace({rank_of(finding), finding.rule, finding.subject, finding.headline,
                                                    finding.targets, finding.waived.value_or("")},
                                                   topics.size());
    if (first) topics.emplace_back();
    topics[place->second].findings.push_back(&finding);
  }
  std::ranges::stable_sort(topics, {}, [](const Topic& topic) { return rank_of(topic.lead()); });
  return topics;
}

TargetLabel label_of(const Report& report, const std::string& target) {
  const auto found = std::ranges::find(report.targets, target, &TargetLabel::name);
  return found != report.targets.end() && !found->variant.empty() ? *found : TargetLabel{target, target};
}

std::vector<std::string> target_names(const Report& report, const std::vector<std::string>& targets) {
  const std::set<std::string> chosen(targets.begin(), targets.end());
  std::set<std::string> partial;
  std::map<std::string, std::string> groups;
  for (const auto& label : report.targets) {
    if (!label.variant.empty()) groups[label.name] = label.group;
    if (!chosen.contains(label.name)) partial.insert(label.group);
  }
  std::vector<std::string> names;
  std::set<std::string> named;
  for (const auto& target : targets) {
    const auto group = groups.find(target);
    const auto& name = group != groups.end() && !partial.contains(group->second) ? group->second : target;
    if (named.insert(name).second) names.push_back(name);
  }
  return names;
}

std::string name_targets(const Report& report, const std::vector<std::string>& targets) {
  return prose_list(target_names(report, targets));
}

std::vector<SharedCommands> commands_by_targets(const Report& report) {
  std::map<std::string_view, std::vector<std::string>> users;
  for (const Verification& each : report.verify) add_once(users[each.command], each.target);
  std::vector<SharedCommands> groups;
  std::map<std::vector<std::string>, std::size_t> places;
  for (const Verification& each : report.verify) {
    const auto entry = users.extract(each.command);
    if (entry.empty()) continue;
    const auto [place, first] = places.try_emplace(entry.mapped(), groups.size());
    if (first) groups.push_back({entry.mapped()});
    groups[place->second].commands.push_back(&each);
  }
  return groups;
}

std::string variant_title(const std::string& variant) {
  return variant.starts_with("cuda") && variant.size() > 4 ? "CUDA " + variant.substr(4) : variant;
}

PinTable pin_table(const Report& report) {
  PinTable table;
  std::vector<std::string> order;
  std::map<std::string, std::vector<PinState>> by_target;
  std::set<std::string> subjects;
  for (auto pin : report.pins) {
    add_once(table.columns, pin.kind);
    if (pin.kind != PinKind::image) subjects.insert(pin.subject);
    const auto target = std::exchange(pin.target, {});
    if (!by_target.contains(target)) order.push_back(target);
    by_target[target].push_back(pin);
  }
  std::ranges::sort(table.columns);
  table.named = subjects.size() > 1;

  const auto standings = standings_of(report);
  for (const auto& target : order) {
    const auto label = label_of(report, target);
    PinRow row{label.group, {}, by_target[target], {}, standings.at(target)};
    count_followers(row);
    auto same = std::ranges::find_if(table.rows, [&](const PinRow& other) {
      return other.group == row.group && other.standing == row.standing && other.pins == row.pins &&
             other.followers == row.followers;
    });
    if (same == table.rows.end()) same = table.rows.insert(same, row);
    if (label.variant.empty()) continue;
    same->variants.push_back(replace_all(variant_title(label.variant), "CUDA ", ""));
    table.has_variants = true;
  }
  return table;
}

std::string_view column_title(PinKind kind) {
  return std::array{"SDK", "Crate", "Wheel", "Image"}.at(static_cast<std::size_t>(kind));
}

}  // namespace abibot
