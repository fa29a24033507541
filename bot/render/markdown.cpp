#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/render/formats.hpp"
#include "bot/render/markup.hpp"
#include "bot/render/outline.hpp"
#include "bot/render/plan.hpp"

namespace abibot {
namespace {

/// How much of a report a comment has room for.
struct Room {
  std::size_t topics;
  std::size_t list_items;
  std::size_t line_bytes;
};

/// Tried in turn until the comment fits.
constexpr std::array<Room, 5> kRooms = {{{20, 40, 2000}, {20, 12, 1000}, {10, 5, 600}, {3, 2, 400}, {0, 0, 200}}};

class Comment {
 public:
  Comment(const Report& report, const RenderOptions& options, Room room)
      : report_(report), options_(options), room_(room) {}

  /// The blocks of the comment, in order.
  std::vector<std::string> blocks() const {
    constexpr std::array kMarks = {"✅", "⚠️", "❔", "❌"};
    std::vector<std::string> all = {fmt::format("**{}** {}\n", markdown(verdict_line(report_)),
                                                kMarks.at(static_cast<std::size_t>(verdict(report_))))};
    for (const auto& remark : report_.remarks) all.push_back(line(remark) + "\n");
    // With an error, the first screen is for its cause and its fix.
    const bool tabled = !report_.pins.empty() && room_.topics > 0;
    const bool fails = verdict(report_) == Verdict::error;
    if (tabled && !fails) all.push_back(table());
    if (offers_plan(report_)) extend(all, plan());
    auto [shown, folded] = findings();
    extend(all, shown);
    if (tabled && fails) all.push_back(markdown_fold("What moves", table()));
    extend(all, folded);
    extend(all, commands());
    if (!report_.unchecked.empty()) all.push_back(unchecked());
    if (!report_.checked.empty()) all.push_back(markdown_fold("What was read", list(report_.checked)));
    if (!report_.head.empty()) all.push_back(footer());
    return all;
  }

 private:
  std::string line(std::string_view prose) const { return markdown(shorten(prose, room_.line_bytes)); }

  std::string list(const std::vector<std::string>& items) const {
    std::string text;
    const auto shown = std::min(items.size(), room_.list_items);
    for (std::size_t i = 0; i < shown; ++i) text += "- " + line(items[i]) + "\n";
    if (shown < items.size()) text += fmt::format("- … and {} more; `--format json` lists all\n", items.size() - shown);
    return text;
  }

  std::string place(const Location& location) const {
    return markdown_place(location, options_.files_url, room_.line_bytes);
  }

  std::string cell(const PinRow& row, PinKind kind, bool named) const {
    std::vector<std::string> entries;
    const auto version = [&](const std::string& text) { return text.empty() ? "none" : line(text); };
    for (const auto& pin : row.pins) {
      if (pin.kind != kind || entries.size() > room_.list_items) continue;
      entries.push_back((named && kind != PinKind::image ? line(pin.subject) + " " : "") + version(pin.before) +
                        (pin.before == pin.after ? "" : " → **" + version(pin.after) + "**"));
    }
    for (std::size_t i = 0; kind == PinKind::wheel && i < row.followers.size(); ++i)
      entries.push_back(line(row.followers[i]));
    return join(entries, "<br>");
  }

  std::string table() const {
    constexpr std::array kStandings = {"❌", "⚠️", "❌ as before", "✅ fixed", "❔", "✅"};
    const auto pins = pin_table(report_);
    std::vector<std::string> head = {"Target"};
    if (pins.has_variants) head.emplace_back("CUDA");
    const auto only =
        std::ranges::find_if(report_.pins, [](const PinState& pin) { return pin.kind != PinKind::image; });
    for (const auto kind : pins.columns) {
      head.push_back((pins.named || kind == PinKind::image ? "" : line(only->subject) + " ") +
                     std::string(column_title(kind)));
    }
    head.emplace_back();
    std::vector<std::vector<std::string>> rows;
    for (const auto& row : pins.rows) {
      if (rows.size() == 2 * room_.topics) {
        rows.push_back({fmt::format("… and {} more", pins.rows.size() - rows.size())});
        break;
      }
      auto& cells = rows.emplace_back(1, line(row.group));
      if (pins.has_variants) cells.push_back(line(join(row.variants, ", ")));
      for (const auto kind : pins.columns) cells.push_back(cell(row, kind, pins.named));
      cells.emplace_back(kStandings.at(static_cast<std::size_t>(row.standing)));
    }
    return markdown_grid(head, rows);
  }

  std::string scope(const Finding& finding) const {
    return finding.targets.empty() ? "" : " (" + name_targets(report_, finding.targets) + ")";
  }

  /// The other findings of a topic, then the details and the evidence.
  std::string background(const Topic& topic) const {
    std::vector<std::string> others;
    std::vector<std::string> details;
    std::vector<std::string> evidence;
    for (const Finding* finding : topic.findings) {
      if (finding != &topic.lead()) others.push_back(finding->message + " " + code(finding_id(*finding)));
      if (details.size() <= room_.list_items) {
        for (const auto& detail : finding->details) add_once(details, detail);
      }
      if (evidence.size() > room_.list_items) continue;
      for (const auto& source : finding->evidence) add_once(evidence, source);
    }
    std::vector<std::string> parts;
    if (!others.empty()) parts.push_back(list(others));
    if (!details.empty()) parts.push_back((others.empty() ? "" : "Details:\n") + list(details));
    if (!evidence.empty()) parts.push_back("Evidence:\n" + list(evidence));
    return join(parts, "\n");
  }

  std::string statement(const Finding& finding) const {
    const char* mark = finding.severity == Severity::error ? "❌" : finding.severity == Severity::warning ? "⚠️" : "ℹ️";
    return fmt::format("{} {}{}\n", mark, finding.location.file.empty() ? "" : place(finding.location) + ": ",
                       line(finding.message));
  }

  std::string problem(const Topic& topic) const {
    const Finding& finding = topic.lead();
    auto text = statement(finding);
    std::vector<std::string> fixes;
    for (const Finding* each : topic.findings) {
      if (!each->fix.empty() && fixes.size() < 3) add_once(fixes, each->fix);
    }
    for (const auto& fix : fixes) text += "\n**Fix:** " + line(fix) + "\n";
    const auto others = topic.findings.size() - 1;
    const auto summary = fmt::format("{}: {} {}{}", others > 0 ? fmt::format("{} more like it", others) : "Details",
                                     code(to_string(finding.rule)), code(finding_id(finding)), scope(finding));
    const auto body = background(topic);
    return text + "\n" +
           (body.empty() ? line(summary) + "\n" : markdown_fold(shorten(summary, room_.line_bytes), body));
  }

  bool is_mended(const Finding& finding) const {
    return offers_plan(report_) && counts(finding) && has(report_.plan->mends, finding_id(finding));
  }

  /// One error for each cause that the plan mends, and then the plan.
  std::vector<std::string> plan() const {
    constexpr std::size_t kMostCauses = 3;
    std::vector<std::string> blocks;
    std::set<std::pair<std::string, Rule>> told;
    for (const auto& topic : topics_of(report_)) {
      const Finding& finding = topic.lead();
      if (!is_mended(finding) || blocks.size() == kMostCauses) continue;
      if (told.emplace(finding.cause.empty() ? finding.subject : finding.cause, finding.rule).second)
        blocks.push_back(statement(finding));
    }
    std::string steps = plan_markdown(*report_.plan);
    if (steps.size() > room_.line_bytes * 4)
      steps = "\nIt is too long to show here; `abibot review --fix` writes it.\n";
    const bool commits = options_.mention_commands && !report_.plan->edits.empty();
    blocks.push_back(line(plan_sentence(report_)) + "\n" + steps +
                     (commits ? "\nComment `/abibot fix` to commit the patch.\n" : ""));
    return blocks;
  }

  /// The blocks that stand open, and the folds.
  std::pair<std::vector<std::string>, std::vector<std::string>> findings() const {
    std::vector<std::string> shown;
    std::vector<std::string> folds;
    std::vector<std::string> behind_plan;
    std::vector<std::string> waived;
    std::vector<std::string> existing;
    std::vector<std::string> fixed;
    std::vector<std::string> further;
    for (const auto& topic : topics_of(report_)) {
      const Finding& finding = topic.lead();
      const auto title = finding.headline + scope(finding);
      const auto brief = fmt::format("{} {}. {}", code(finding_id(finding)), title, finding.message);
      if (finding.status == Status::fixed) {
        fixed.push_back(title);
      } else if (finding.waived) {
        waived.push_back(fmt::format("{} {}. Reason: {}", code(finding_id(finding)), title, *finding.waived));
      } else if (finding.status == Status::existing) {
        existing.push_back(brief + (finding.fix.empty() ? "" : " Fix: " + finding.fix));
      } else if (shown.size() + folds.size() + behind_plan.size() == room_.topics) {
        further.push_back(brief);
      } else if (finding.severity == Severity::note && !report_.base.empty()) {
        folds.push_back(markdown_fold(shorten(finding.headline, room_.line_bytes),
                                      line(finding.message) + "\n\n" + background(topic)));
      } else if (is_mended(finding) || (offers_plan(report_) && finding.severity != Severity::error)) {
        behind_plan.push_back(problem(topic));
      } else {
        shown.push_back(problem(topic));
      }
    }
    if (report_.plan && !report_.plan->notes.empty())
      folds.push_back(markdown_fold("Where abibot looked for a fix", list(report_.plan->notes)));
    if (!behind_plan.empty()) {
      folds.insert(folds.begin(),
                   markdown_fold(fmt::format("What fails ({})", behind_plan.size()), join(behind_plan, "\n")));
    }
    if (!further.empty()) folds.push_back(markdown_fold(counted(further.size(), "more finding"), list(further)));
    if (!waived.empty()) shown.push_back("Waived:\n" + list(waived));
    if (!existing.empty())
      folds.push_back(markdown_fold(fmt::format("There before this change ({})", existing.size()), list(existing)));
    if (!fixed.empty())
      folds.push_back(markdown_fold(fmt::format("Fixed by this change ({})", fixed.size()), list(fixed)));
    return {shown, folds};
  }

  /// A fold for each group, with a block for each of its variants. What several targets share has a fold of its own.
  std::vector<std::string> commands() const {
    const auto groups = commands_by_targets(report_);
    const auto label_for = [&](const SharedCommands& shared) {
      return shared.targets.size() == 1 ? label_of(report_, shared.targets.front())
                                        : TargetLabel{.group = name_targets(report_, shared.targets)};
    };
    std::vector<std::string> folds;
    std::vector<std::string> variants;
    std::string body;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const auto label = label_for(groups[i]);
      std::string script;
      for (const Verification* each : groups[i].commands) {
        script += each->command + "\n" + (each->expect.empty() ? "" : "# expect: " + plain(each->expect) + "\n");
      }
      if (!label.variant.empty()) body += line(variants.emplace_back(variant_title(label.variant))) + ":\n";
      body += markdown_block(script, "sh") + "\n";
      if (i + 1 < groups.size() && label_for(groups[i + 1]).group == label.group) continue;
      folds.push_back(
          markdown_fold("Verify " + label.group + (variants.empty() ? "" : ": " + join(variants, ", ")), body));
      variants.clear();
      body.clear();
    }
    return folds;
  }

  std::string unchecked() const {
    std::vector<std::string> items;
    for (const auto& item : report_.unchecked) {
      const auto targets = item.targets.empty() ? "" : " (" + name_targets(report_, item.targets) + ")";
      items.push_back(fmt::format("{} {}{}: {}{}", code(unchecked_id(item)), item.what, targets, item.reason,
                                  item.waived ? " (waived: " + *item.waived + ")" : ""));
    }
    const bool decides = verdict(report_) == Verdict::incomplete;
    return markdown_fold(fmt::format("Not checked ({})", items.size()), list(items), decides && items.size() <= 5);
  }

  std::string footer() const {
    return fmt::format("<sub>abibot compared {} with {}.{}</sub>\n", line(report_.head.substr(0, 10)),
                       line(report_.base.substr(0, 10)),
                       options_.mention_commands ? " Comment `/abibot help` for commands." : "");
  }

  const Report& report_;
  const RenderOptions& options_;
  Room room_;
};

}  // namespace

std::string report_markdown(const Report& report, const RenderOptions& options) {
  std::vector<std::string> blocks;
  for (const Room room : kRooms) {
    blocks = Comment(report, options, room).blocks();
    if (auto text = join(blocks, "\n"); text.size() <= options.limit) return text;
  }
  // Only the commands of hundreds of targets are this long. Whole blocks go, so that no fence or fold stays open.
  constexpr std::string_view kCut = "\nThe rest does not fit in a comment; `abibot review` prints all of it.\n";
  std::string text = blocks.front();
  for (std::size_t i = 1; i < blocks.size(); ++i) {
    if (text.size() + 1 + blocks[i].size() + kCut.size() <= options.limit) text += "\n" + blocks[i];
  }
  return text + std::string(kCut);
}

}  // namespace abibot
