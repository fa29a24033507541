#include "bot/render/stale_page.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/render/outline.hpp"

namespace abibot {
namespace {

std::string age_of(std::int64_t time, std::int64_t now) {
  const auto days = static_cast<std::size_t>(std::max<std::int64_t>(now - time, 0) / 86400);
  if (days < 60) return counted(days, "day");
  return days < 730 ? counted(days * 12 / 365, "month") : counted(days / 365, "year");
}

std::string gap_clause(const std::vector<std::string>& gaps) {
  return gaps.empty() ? "" : ". Not checked: " + prose_list(gaps);
}

class StaleWriter {
 public:
  explicit StaleWriter(const StaleReport& report) : report_(report) {}

  StalePage page() const {
    StalePage page{.actions = {{"Wrong today", wrong_today()}, {"Updates that fit", updates()}},
                   .background = {{"What blocks a newer version", blockers()},
                                  {"Up to date", unmoved(true), true},
                                  {"No release to compare with", unmoved(false), true},
                                  {"Not checked", unchecked(), true}},
                   .columns = {"Pin", "Targets", "Current", "Newest", "Behind", "Fits alone", "Where"}};
    for (auto* sections : {&page.actions, &page.background}) {
      std::erase_if(*sections, [](const StaleSection& section) { return section.lines.empty(); });
    }
    for (const StalePin& pin : report_.pins) {
      if (pin.behind > 0) page.rows.push_back(row(pin));
    }
    page.headline = headline(page.rows.size());
    return page;
  }

 private:
  std::string headline(std::size_t behind) const {
    const auto count = [&](auto holds) { return static_cast<std::size_t>(std::ranges::count_if(report_.pins, holds)); };
    const std::size_t compared = count([](const StalePin& pin) { return !pin.latest.label.empty(); });
    const std::size_t alone = count(&StalePin::moves_alone);
    const std::size_t joint = count([](const StalePin& pin) { return !pin.moves_alone() && !pin.together.empty(); });
    std::string text = behind > 0 ? fmt::format("{} of {} {} behind", behind, counted(compared, "native pin"),
                                                behind == 1 ? "is" : "are")
                       : report_.pins.empty()               ? "No native pin was found"
                       : report_.standing.unchecked.empty() ? "No native pin is behind"
                                                            : "No native pin is known to be behind";
    std::vector<std::string> ways;
    if (alone > 0) ways.push_back(fmt::format("{} can move alone", alone));
    if (joint > 0)
      ways.push_back(fmt::format("{} {} together with others", joint, alone > 0 ? "only" : "can move only"));
    text += (ways.empty() ? "" : ": " + join(ways, ", ")) + ".";
    std::vector<std::string> skewed;
    for (const Finding& finding : report_.standing.findings) {
      if (finding.severity == Severity::error && !finding.waived) extend(skewed, finding.targets);
    }
    if (!skewed.empty()) text += fmt::format(" The pins of {} do not fit each other today.", targets(skewed));
    if (const std::size_t unknown = count([&](const StalePin& pin) { return lacks_releases(pin); }); unknown > 0) {
      text += fmt::format(" For {} there was no list of releases.", counted(unknown, "more pin"));
    }
    return text;
  }

  static bool lacks_releases(const StalePin& pin) { return pin.latest.label.empty(); }

  std::string targets(std::vector<std::string> names) const {
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    return name_targets(report_.standing, names);
  }

  std::string scope(const std::vector<std::string>& names) const {
    return names.empty() ? "" : " (" + targets(names) + ")";
  }

  std::string dated(const DatedRelease& release) const {
    return code(release.label) + (release.time == 0 ? "" : ", " + age_of(release.time, report_.time) + " old");
  }

  StaleRow row(const StalePin& pin) const {
    const std::string fits = pin.moves_alone()
                                 ? (pin.open_question.empty() ? "" : "at least ") + code(pin.latest_compatible)
                             : pin.targets.empty()       ? ""
                             : pin.open_question.empty() ? "nothing newer"
                                                         : "not checked";
    return {{stale_title(pin.kind, pin.name), pin.targets.empty() ? "none" : targets(pin.targets), dated(pin.current),
             dated(pin.latest), counted(pin.behind, "release"), fits},
            pin.locations.front()};
  }

  /// Findings with one headline, such as the entities of one skew, are one line.
  std::vector<StaleLine> wrong_today() const {
    std::map<std::tuple<bool, std::string, Location>, std::vector<const Finding*>> topics;
    for (const Finding& finding : report_.standing.findings) {
      topics[{finding.waived.has_value(), finding.headline, finding.location}].push_back(&finding);
    }
    std::vector<StaleLine> errors;
    std::vector<StaleLine> others;
    for (const auto& [key, findings] : topics) {
      const Finding& lead = *findings.front();
      std::vector<std::string> names;
      std::vector<std::string> entities;
      for (const Finding* finding : findings) {
        extend(names, finding->targets);
        if (finding->entity != lead.entity) add_once(entities, code(finding->entity));
      }
      const std::string standing = lead.waived                        ? "Waived (" + *lead.waived + ")"
                                   : lead.severity == Severity::error ? "Error"
                                                                      : "Warning";
      std::string prose = fmt::format("{}: {}{}. {}", standing, lead.headline, scope(names), lead.message);
      if (!entities.empty()) prose += " The same holds for " + prose_list(entities, "and", 3) + ".";
      if (!lead.fix.empty()) prose += " " + lead.fix;
      (lead.severity == Severity::error && !lead.waived ? errors : others).push_back({prose, {lead.location}});
    }
    extend(errors, others);
    for (const StaleNotice& notice : report_.notices) errors.push_back({notice.message, {notice.location}});
    return errors;
  }

  static std::string edit(const PinUpdate& update) {
    return fmt::format("{} {} → {}", stale_title(update.kind, update.name), code(update.from), code(update.to));
  }

  std::vector<StaleLine> updates() const {
    std::vector<StaleLine> lines;
    std::map<std::vector<PinUpdate>, StalePin> joint;
    for (const StalePin& pin : report_.pins) {
      if (!pin.together.empty()) extend(joint.try_emplace(pin.together, pin).first->second.targets, pin.targets);
      if (!pin.moves_alone()) continue;
      lines.push_back({edit({pin.kind, pin.name, {}, pin.current.label, pin.latest_compatible}) + scope(pin.targets) +
                           gap_clause(pin.gaps),
                       pin.locations, false, pin.plan});
    }
    for (const auto& [steps, all] : joint) {
      lines.push_back({"Only together, in one pull request" + scope(all.targets) + gap_clause(all.together_gaps)});
      for (const PinUpdate& step : steps) lines.push_back({edit(step), step.locations, true});
      lines.back().plan = all.together_plan;
    }
    return lines;
  }

  /// Pins that one cause holds back, such as an SDK and its wheel, keep their own lines: each names its own release.
  std::vector<StaleLine> blockers() const {
    std::vector<StaleLine> lines;
    for (const StalePin& pin : report_.pins) {
      if (pin.blocked.empty()) continue;
      lines.push_back({fmt::format("{} {}{}: {}{}", stale_title(pin.kind, pin.name), code(pin.blocked),
                                   scope(pin.blocked_in), pin.blocker, pin.blocker.ends_with('.') ? "" : ".")});
    }
    return lines;
  }

  std::vector<StaleLine> unmoved(bool compared) const {
    std::vector<StaleLine> lines;
    for (const StalePin& pin : report_.pins) {
      if (pin.behind > 0 || lacks_releases(pin) == compared) continue;
      lines.push_back({fmt::format("{} {}{}{}", stale_title(pin.kind, pin.name), dated(pin.current), scope(pin.targets),
                                   compared ? "" : ": " + pin.open_question),
                       {pin.locations.front()}});
    }
    return lines;
  }

  /// Each cause once, with what it kept from being checked.
  std::vector<StaleLine> unchecked() const {
    std::map<std::string, std::vector<std::string>> by_reason;
    for (const Unchecked& item : report_.standing.unchecked) add_once(by_reason[item.reason], item.what);
    std::vector<StaleLine> lines;
    for (const auto& [reason, items] : by_reason) {
      lines.push_back({reason + ":"});
      for (const std::string& item : items) lines.push_back({item, {}, true});
    }
    return lines;
  }

  const StaleReport& report_;
};

}  // namespace

std::string stale_title(PinKind kind, const std::string& name) {
  return kind == PinKind::sdk ? name + " SDK" : fmt::format("{} {}", code(name), to_string(kind));
}

StalePage stale_page(const StaleReport& report) {
  return StaleWriter(report).page();
}

}  // namespace abibot
