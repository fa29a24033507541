#include "bot/render/headers/changes.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/render/json.hpp"
#include "bot/render/markup.hpp"
#include "bot/render/sarif.hpp"

namespace abibot {
namespace {

constexpr std::size_t kMostDetails = 12;
constexpr std::size_t kMostCompatible = 40;
/// A report with more breaks than this leads with a summary.
constexpr std::size_t kFewBreaks = 10;

std::size_t count_of(const HeaderChanges& result, Impact impact) {
  return static_cast<std::size_t>(std::ranges::count(result.changes, impact, &Change::impact));
}

std::string headline_of(const HeaderChanges& result) {
  std::vector<std::string> parts;
  for (const Impact impact : {Impact::binary, Impact::source}) {
    if (const auto count = count_of(result, impact))
      parts.push_back(counted(count, fmt::format("{} break", to_string(impact))));
  }
  if (parts.empty()) parts.emplace_back(result.unchecked.empty() ? "No break" : "No break in what was read");
  if (const auto count = count_of(result, Impact::compatible)) parts.push_back(counted(count, "compatible change"));
  if (!result.unchecked.empty()) parts.push_back(counted(result.unchecked.size(), "item") + " not checked");
  return join(parts, ", ") + ".";
}

/// One line of report prose for each kind of break, the gravest and commonest first. None for a short report.
std::vector<std::string> summary_of(const HeaderChanges& result) {
  if (result.changes.size() - count_of(result, Impact::compatible) <= kFewBreaks) return {};
  struct Cause {
    Impact impact = Impact::compatible;
    ChangeKind kind = ChangeKind::function_added;
    std::size_t count = 0;
    std::vector<std::string> entities;
  };
  std::map<std::pair<Impact, ChangeKind>, Cause> by_kind;
  for (const Change& change : result.changes) {
    if (change.impact == Impact::compatible) continue;
    Cause& cause = by_kind.try_emplace({change.impact, change.kind}, Cause{change.impact, change.kind}).first->second;
    ++cause.count;
    const std::string entity = code(shorten(change.entity, 60));
    if (cause.entities.empty() || cause.entities.back() != entity) cause.entities.push_back(entity);
  }
  std::vector<Cause> causes;
  causes.reserve(by_kind.size());
  for (auto& [key, cause] : by_kind) causes.push_back(std::move(cause));
  std::ranges::stable_sort(causes, std::greater(), [](const Cause& one) { return std::pair(one.impact, one.count); });
  std::vector<std::string> lines;
  lines.reserve(causes.size());
  for (const Cause& cause : causes) {
    lines.push_back(fmt::format("{} {}, {}: {}", cause.count, to_string(cause.impact), to_string(cause.kind),
                                prose_list(cause.entities, "and", 2)));
  }
  return lines;
}

std::string title_of(const Change& change) {
  const bool overloaded = change.kind == ChangeKind::function_added || change.kind == ChangeKind::function_removed;
  return fmt::format("{}: {}", code(overloaded ? change.before + change.after : change.entity), change.summary);
}

/// What stands beneath a break, as report prose.
std::vector<std::string> lines_of(const Change& change) {
  std::vector<std::string> lines;
  if (change.before != change.after && contains(change.before, "(") && contains(change.after, "(")) {
    lines = {"was " + code(change.before), "now " + code(change.after)};
  }
  const std::size_t shown = std::min(change.details.size(), kMostDetails);
  lines.insert(lines.end(), change.details.begin(), change.details.begin() + static_cast<std::ptrdiff_t>(shown));
  if (shown < change.details.size()) lines.push_back(fmt::format("… and {} more", change.details.size() - shown));
  std::vector<std::string> names;
  for (const auto& item : change.affected) {
    if (names.empty() || names.back() != code(item.name)) names.push_back(code(item.name));
  }
  if (!names.empty()) lines.push_back("affects " + prose_list(names, "and", 4));
  if (change.impact == Impact::binary && !change.old_symbol.empty() && change.kind != ChangeKind::vtable_changed) {
    lines.push_back("symbol " + code(change.old_symbol) +
                    (change.symbols.size() > 1 ? fmt::format(" and {} more", change.symbols.size() - 1) : ""));
  }
  lines.push_back(change.effect);
  return lines;
}

std::string changes_text(const HeaderChanges& result, bool colour) {
  constexpr std::array kColours = {Colour::green, Colour::yellow, Colour::red};
  std::string text = paint(headline_of(result), Colour::bold, colour) + "\n";
  for (const auto& line : summary_of(result)) text += "  " + plain(line) + "\n";
  std::size_t compatible = 0;
  for (const Change& change : result.changes) {
    const bool brief = change.impact == Impact::compatible;
    if (brief && ++compatible > kMostCompatible) break;
    text += fmt::format(
        "{}{}: {} {}\n", compatible <= 1 ? "\n" : "",
        paint(to_string(change.impact), kColours.at(static_cast<std::size_t>(change.impact)), colour),
        plain(title_of(change)),
        paint(fmt::format("[{} in {}]", to_string(change.kind), plain(change.header)), Colour::faint, colour));
    if (brief) continue;
    for (const auto& line : lines_of(change)) text += "  " + plain(line) + "\n";
  }
  if (compatible > kMostCompatible) {
    text +=
        fmt::format("… and {} more; --format json lists all\n", count_of(result, Impact::compatible) - kMostCompatible);
  }
  if (!result.unchecked.empty()) text += "\n" + paint("Not checked:", Colour::yellow, colour) + "\n";
  for (const auto& item : result.unchecked) text += "  " + plain(item.what + ": " + item.reason) + "\n";
  return text;
}

/// Whole items while they fit in `room` bytes, which it then reduces.
std::string items_within(const std::vector<std::string>& items, std::size_t& room) {
  std::string text;
  std::size_t shown = 0;
  while (shown < items.size() && text.size() + items[shown].size() <= room) text += items[shown++];
  room -= text.size();
  return shown == items.size() ? text : text + fmt::format("- … and {} more\n", items.size() - shown);
}

std::string changes_markdown(const HeaderChanges& result, std::size_t limit) {
  constexpr std::size_t kFrame = 1000;
  std::array<std::vector<std::string>, 3> items;
  for (const Change& change : result.changes) {
    std::string item =
        fmt::format("- {}\n", markdown(fmt::format("{} (in {})", title_of(change), code(change.header))));
    if (change.impact != Impact::compatible) {
      for (const auto& line : lines_of(change)) item += "  - " + markdown(line) + "\n";
    }
    items.at(static_cast<std::size_t>(change.impact)).push_back(std::move(item));
  }
  std::vector<std::string> unchecked;
  unchecked.reserve(result.unchecked.size());
  for (const auto& item : result.unchecked) unchecked.push_back("- " + markdown(item.what + ": " + item.reason) + "\n");

  const auto& [compatible, source, binary] = items;
  std::size_t room = limit - std::min(limit, kFrame);
  std::string text = "**" + markdown(headline_of(result)) + "**\n";
  std::vector<std::string> summary = summary_of(result);
  for (auto& line : summary) line = fmt::format("- {}\n", markdown(line));
  if (!summary.empty()) text += "\n" + items_within(summary, room);
  if (!binary.empty()) text += "\n### Binary breaks\n\n" + items_within(binary, room);
  if (!source.empty()) text += "\n### Source breaks\n\n" + items_within(source, room);
  if (!unchecked.empty()) text += "\n### Not checked\n\n" + items_within(unchecked, room);
  if (!compatible.empty())
    text += "\n" + markdown_fold(counted(compatible.size(), "compatible change"), items_within(compatible, room));
  return text;
}

OutputJson change_json(const Change& change) {
  OutputJson object = {
      {"kind", to_string(change.kind)}, {"entity", change.entity}, {"impact", to_string(change.impact)}};
  set_if_any(object, "old", change.before);
  set_if_any(object, "new", change.after);
  set_if_any(object, "old_symbol", change.old_symbol);
  set_if_any(object, "new_symbol", change.new_symbol);
  object["header"] = change.header;
  object["summary"] = change.summary;
  object["effect"] = change.effect;
  set_if_any(object, "details", change.details);
  for (const auto& symbol : change.symbols) {
    OutputJson item = {{"name", symbol.name}};
    set_if_any(item, "old_symbol", symbol.old_symbol);
    set_if_any(item, "new_symbol", symbol.new_symbol);
    if (change.symbols.size() > 1) object["symbols"].push_back(std::move(item));
  }
  for (const auto& affected : change.affected) {
    OutputJson item = {{"name", affected.name}};
    set_if_any(item, "symbol", affected.symbol);
    object["affected"].push_back(std::move(item));
  }
  return object;
}

std::string changes_json(const HeaderChanges& result) {
  auto changes = OutputJson::array();
  for (const Change& change : result.changes) changes.push_back(change_json(change));
  return dump_json({{"schema", 1},
                    {"verdict", to_string(verdict(result))},
                    {"changes", std::move(changes)},
                    {"unchecked", unchecked_json(result.unchecked)}});
}

std::string changes_sarif(const HeaderChanges& result) {
  constexpr std::array kSeverities = {Severity::note, Severity::warning, Severity::error};
  std::vector<SarifResult> results;
  for (const Change& change : result.changes) {
    const std::string kind(to_string(change.kind));
    results.push_back({kind, kSeverities.at(static_cast<std::size_t>(change.impact)),
                       title_of(change) + ". " + change.effect, Location{change.header},
                       sha256_hex(join({kind, change.entity, change.before, change.after}, "\n")).substr(0, 16)});
  }
  return sarif_log(results, result.unchecked);
}

}  // namespace

Verdict verdict(const HeaderChanges& result) {
  if (count_of(result, Impact::compatible) < result.changes.size()) return Verdict::error;
  return result.unchecked.empty() ? Verdict::ok : Verdict::incomplete;
}

std::string render(const HeaderChanges& result, Format format, const RenderOptions& options) {
  if (format == Format::markdown) return changes_markdown(result, options.limit);
  if (format == Format::json) return changes_json(result);
  return format == Format::sarif ? changes_sarif(result) : changes_text(result, options.colour);
}

}  // namespace abibot
