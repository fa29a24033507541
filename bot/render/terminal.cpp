#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/render/formats.hpp"
#include "bot/render/markup.hpp"
#include "bot/render/outline.hpp"
#include "bot/render/plan.hpp"

namespace abibot {
namespace {

constexpr std::size_t kMostLines = 25;
constexpr std::size_t kWidestCell = 40;

std::string indented_lines(const std::vector<std::string>& lines, std::string_view prefix) {
  std::string text;
  const auto shown = std::min(lines.size(), kMostLines);
  for (std::size_t i = 0; i < shown; ++i) text += fmt::format("  {}{}\n", prefix, plain(lines[i]));
  if (shown < lines.size()) text += fmt::format("  … and {} more; --format json lists all\n", lines.size() - shown);
  return text;
}

std::string pins_text(const Report& report) {
  constexpr std::array kStandings = {"BROKEN", "warning", "broken as before", "fixed", "not fully checked", "ok"};
  const auto table = pin_table(report);
  std::vector<std::string> head = {"Target"};
  if (table.has_variants) head.emplace_back("CUDA");
  head.insert(head.end(), {"Pin", "Version"});
  const auto version = [](const std::string& text) { return text.empty() ? "none" : shorten(text, kWidestCell); };
  std::vector<std::vector<std::string>> rows;
  for (const auto& row : table.rows) {
    std::vector<std::pair<std::string, std::string>> entries;
    entries.reserve(row.pins.size() + row.followers.size());
    for (const auto& pin : row.pins) {
      entries.emplace_back(fmt::format("{} {}", shorten(pin.subject, kWidestCell),
                                       pin.kind == PinKind::sdk ? "SDK" : to_string(pin.kind)),
                           version(pin.before) + (pin.before == pin.after ? "" : " → " + version(pin.after)));
    }
    for (const auto& followers : row.followers) entries.emplace_back(followers, "");
    for (std::size_t i = 0; i < entries.size(); ++i) {
      auto& cells = rows.emplace_back(1, i == 0 ? row.group : "");
      if (table.has_variants) cells.push_back(i == 0 ? shorten(join(row.variants, ", "), kWidestCell) : "");
      cells.insert(cells.end(), {entries[i].first, entries[i].second,
                                 i == 0 ? kStandings.at(static_cast<std::size_t>(row.standing)) : ""});
    }
  }
  return plain_table(head, rows);
}

std::string topic_text(const Report& report, const Topic& topic, bool colour) {
  const Finding& lead = topic.lead();
  const std::string severity(to_string(lead.severity));
  const auto label =
      lead.status == Status::fixed ? paint("fixed", Colour::green, colour)
      : lead.waived                ? paint("waived " + severity, Colour::faint, colour)
      : lead.status == Status::existing
          ? paint("existing " + severity, Colour::faint, colour)
          : paint(severity,
                  std::array{Colour::bold, Colour::yellow, Colour::red}.at(static_cast<std::size_t>(lead.severity)),
                  colour);
  auto text = fmt::format("{}: {} [{} {}]\n", label, plain(lead.headline), to_string(lead.rule), finding_id(lead));
  if (!lead.targets.empty()) text += indented_lines({name_targets(report, lead.targets)}, "for ");
  if (lead.status == Status::fixed) return text;
  if (!lead.location.file.empty()) text += indented_lines({to_string(lead.location)}, "at ");

  std::vector<std::string> messages;
  std::vector<std::string> details;
  std::vector<std::string> fixes;
  for (const Finding* finding : topic.findings) {
    messages.push_back(finding->message);
    extend(details, finding->details);
    if (!finding->fix.empty() && fixes.size() < kMostLines) add_once(fixes, finding->fix);
  }
  text += indented_lines(messages, "") + indented_lines(details, "- ") +
          indented_lines(fixes, paint("Fix: ", Colour::bold, colour)) + indented_lines(lead.evidence, "Evidence: ");
  return lead.waived ? text + indented_lines({*lead.waived}, "Waived: ") : text;
}

std::string commands_text(const Report& report, bool colour) {
  std::string text;
  for (const auto& [targets, commands] : commands_by_targets(report)) {
    text += paint(plain(trim("Verify " + name_targets(report, targets))) + ":", Colour::bold, colour) + "\n";
    for (const Verification* each : commands) {
      text += indented_lines({each->command}, "");
      if (!each->expect.empty())
        text += "    " + paint("# expect: " + plain(each->expect), Colour::faint, colour) + "\n";
    }
  }
  return text;
}

}  // namespace

std::string report_text(const Report& report, const RenderOptions& options) {
  constexpr std::array kColours = {Colour::green, Colour::yellow, Colour::yellow, Colour::red};
  const auto colour = kColours.at(static_cast<std::size_t>(verdict(report)));
  std::vector<std::string> blocks = {paint(plain(verdict_line(report)), colour, options.colour) + "\n"};
  for (const auto& remark : report.remarks) blocks.front() += plain(remark) + "\n";
  if (offers_plan(report))
    blocks.push_back(plain(plan_sentence(report)) + "\n" + plan_text(*report.plan, options.colour));
  if (!report.pins.empty()) blocks.push_back(pins_text(report));
  for (const auto& topic : topics_of(report)) blocks.push_back(topic_text(report, topic, options.colour));
  if (!report.verify.empty()) blocks.push_back(commands_text(report, options.colour));
  if (!report.unchecked.empty()) {
    std::vector<std::string> items;
    items.reserve(report.unchecked.size());
    for (const auto& item : report.unchecked) items.push_back(item.what + ": " + item.reason);
    blocks.push_back(paint("Not checked:", Colour::yellow, options.colour) + "\n" + indented_lines(items, ""));
  }
  if (!report.checked.empty()) blocks.push_back("Read:\n" + indented_lines(report.checked, ""));
  return join(blocks, "\n");
}

}  // namespace abibot
