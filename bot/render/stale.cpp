#include "bot/render/stale.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/base/text/today.hpp"
#include "bot/render/json.hpp"
#include "bot/render/markup.hpp"
#include "bot/render/plan.hpp"
#include "bot/render/sarif.hpp"
#include "bot/render/stale_page.hpp"

namespace abibot {
namespace {

constexpr std::size_t kStaleLineBytes = 1200;
constexpr std::size_t kStalePlaces = 8;

/// The places that have a file, each as `show` writes it, after a dash.
std::string stale_places(const StaleLine& line, const std::function<std::string(const Location&)>& show) {
  std::vector<std::string> shown;
  for (const Location& place : line.places) {
    if (!place.file.empty()) shown.push_back(show(place));
  }
  return shown.empty() ? "" : " — " + prose_list(shown, "and", kStalePlaces);
}

/// At most `most` lines of each section and of the table.
std::string stale_markdown(const StaleReport& report, const StalePage& page, const RenderOptions& options,
                           std::size_t most) {
  const auto prose = [](const std::string& text) { return markdown(shorten(text, kStaleLineBytes)); };
  const auto link = [&](const Location& place) { return markdown_place(place, options.files_url, kStaleLineBytes); };
  const auto rest = [&](std::size_t count) {
    return fmt::format("… and {} more; `abibot stale` lists all", count - most);
  };
  std::vector<std::string> blocks = {"**" + prose(page.headline) + "**\n"};
  const auto add = [&](const StaleSection& section) {
    std::string list;
    for (std::size_t i = 0; i < std::min(most, section.lines.size()); ++i) {
      const StaleLine& line = section.lines[i];
      list += (line.nested ? "  - " : "- ") + prose(line.prose) + stale_places(line, link) + "\n";
      if (line.plan) list += "\n" + markdown_fold("Patch", plan_markdown(*line.plan)) + "\n";
    }
    if (section.lines.size() > most) list += "- " + rest(section.lines.size()) + "\n";
    blocks.push_back(section.folded
                         ? markdown_fold(fmt::format("{} ({})", section.title,
                                                     std::ranges::count(section.lines, section.lines.back().nested,
                                                                        &StaleLine::nested)),
                                         list)
                         : "### " + section.title + "\n\n" + list);
  };
  std::ranges::for_each(page.actions, add);
  std::vector<std::vector<std::string>> rows;
  for (std::size_t i = 0; i < std::min(most, page.rows.size()); ++i) {
    std::ranges::transform(page.rows[i].cells, std::back_inserter(rows.emplace_back()), prose);
    rows.back().push_back(link(page.rows[i].place));
  }
  if (page.rows.size() > most) rows.push_back({rest(page.rows.size())});
  if (!rows.empty()) blocks.push_back("### Behind\n\n" + markdown_grid(page.columns, rows));
  std::ranges::for_each(page.background, add);
  blocks.push_back(
      fmt::format("<sub>abibot read {}. A version fits if the headers and symbols that were read agree; nothing was "
                  "built or run.</sub>\n",
                  markdown(report.commit.substr(0, 10))));
  return join(blocks, "\n");
}

std::string stale_text(const StalePage& page, bool colour) {
  const auto title = [&](const std::string& text) { return paint(plain(text), Colour::bold, colour) + "\n"; };
  const auto where = [](const Location& place) { return to_string(place); };
  std::vector<std::string> blocks = {title(page.headline)};
  const auto add = [&](const StaleSection& section) {
    std::string& block = blocks.emplace_back(title(section.title));
    for (const StaleLine& line : section.lines) {
      block += (line.nested ? "  - " : "- ") + plain(line.prose + stale_places(line, where)) + "\n";
      if (line.plan) block += plan_text(*line.plan, colour);
    }
  };
  std::ranges::for_each(page.actions, add);
  std::vector<std::vector<std::string>> rows;
  for (const StaleRow& row : page.rows) {
    std::ranges::transform(row.cells, std::back_inserter(rows.emplace_back()),
                           [](const auto& cell) { return replace_all(cell, "`", ""); });
    rows.back().push_back(where(row.place));
  }
  if (!rows.empty()) blocks.push_back(title("Behind") + plain_table(page.columns, rows));
  std::ranges::for_each(page.background, add);
  return join(blocks, "\n");
}

std::string stale_rule(StaleNotice::Kind kind) {
  return kind == StaleNotice::Kind::yanked     ? "yanked"
         : kind == StaleNotice::Kind::floating ? "floating"
                                               : "expired-waiver";
}

OutputJson stale_locations(const std::vector<Location>& locations) {
  OutputJson list = OutputJson::array();
  for (const Location& location : locations) list.push_back(location_json(location));
  return list;
}

OutputJson stale_pin_json(const StalePin& pin) {
  const auto or_null = [](const std::string& text) { return text.empty() ? OutputJson() : OutputJson(text); };
  OutputJson json = {{"name", pin.name},
                     {"kind", to_string(pin.kind)},
                     {"current", pin.current.label},
                     {"latest", or_null(pin.latest.label)},
                     {"latest_compatible", or_null(pin.latest_compatible)},
                     {"location", location_json(pin.locations.front())},
                     {"locations", stale_locations(pin.locations)},
                     {"targets", pin.targets}};
  if (!pin.latest.label.empty()) json["behind"] = pin.behind;
  if (pin.current.time != 0) json["current_date"] = day_of(pin.current.time);
  if (pin.latest.time != 0) json["latest_date"] = day_of(pin.latest.time);
  if (!pin.blocked.empty())
    json["blocked"] = {{"version", pin.blocked}, {"targets", pin.blocked_in}, {"reason", pin.blocker}};
  for (const PinUpdate& update : pin.together) {
    json["together"].push_back({{"name", update.name},
                                {"kind", to_string(update.kind)},
                                {"from", update.from},
                                {"to", update.to},
                                {"locations", stale_locations(update.locations)}});
  }
  if (pin.plan) json["plan"] = plan_json(*pin.plan);
  if (pin.together_plan) json["together_plan"] = plan_json(*pin.together_plan);
  set_if_any(json, "gaps", pin.gaps);
  set_if_any(json, "together_gaps", pin.together_gaps);
  set_if_any(json, "unknown", pin.open_question);
  return json;
}

std::string stale_json(const StaleReport& report) {
  OutputJson json = {{"schema", 1},
                     {"summary", stale_page(report).headline},
                     {"commit", report.commit},
                     {"pins", OutputJson::array()},
                     {"notices", OutputJson::array()},
                     {"findings", findings_json(report.standing.findings)},
                     {"unchecked", unchecked_json(report.standing.unchecked)}};
  for (const StalePin& pin : report.pins) json["pins"].push_back(stale_pin_json(pin));
  for (const StaleNotice& notice : report.notices) {
    auto& item =
        json["notices"].emplace_back(OutputJson{{"kind", stale_rule(notice.kind)}, {"message", notice.message}});
    if (!notice.location.file.empty()) item["location"] = location_json(notice.location);
  }
  return dump_json(json);
}

std::string stale_sarif(const StaleReport& report) {
  std::vector<SarifResult> results;
  for (const StalePin& pin : report.pins) {
    if (pin.behind == 0) continue;
    std::string message = fmt::format("The {} {} is {} behind {}.", stale_title(pin.kind, pin.name),
                                      code(pin.current.label), counted(pin.behind, "release"), code(pin.latest.label));
    if (!pin.latest_compatible.empty())
      message += " The newest that fits alone is " + code(pin.latest_compatible) + ".";
    if (!pin.blocked.empty()) message += fmt::format(" {} is blocked: {}", code(pin.blocked), pin.blocker);
    results.push_back({"stale-pin", Severity::note, message, pin.locations.front()});
  }
  for (const StaleNotice& notice : report.notices) {
    results.push_back({stale_rule(notice.kind), Severity::warning, notice.message, notice.location});
  }
  extend(results, sarif_results(report.standing));
  return sarif_log(results, report.standing.unchecked);
}

}  // namespace

std::string render_stale(const StaleReport& report, Format format, const RenderOptions& options) {
  if (format == Format::json) return stale_json(report);
  if (format == Format::sarif) return stale_sarif(report);
  const StalePage page = stale_page(report);
  if (format == Format::text) return stale_text(page, options.colour);
  for (std::size_t most = 256;; most /= 2) {
    std::string text = stale_markdown(report, page, options, most);
    if (text.size() <= options.limit || most == 0) return text;
  }
}

}  // namespace abibot
