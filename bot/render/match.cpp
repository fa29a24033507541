#include "bot/render/match.hpp"

#include <fmt/format.h>

#include "bot/render/json.hpp"
#include "bot/render/markup.hpp"
#include "bot/render/sarif.hpp"

namespace abibot {
namespace {

std::string match_json(const MatchReport& report) {
  OutputJson root = {{"schema", 1}, {"name", report.name}, {"summary", report.summary}};
  auto& releases = root["releases"] = OutputJson::array();
  for (const auto& release : report.releases) {
    releases.push_back({{"version", release.version},
                        {"fits", release.fits ? OutputJson(*release.fits) : OutputJson()},
                        {"reason", release.reason},
                        {"file", release.filename}});
  }
  root["sources"] = report.looked_in;
  root["unchecked"] = unchecked_json(report.unchecked);
  return dump_json(root);
}

std::string match_sarif(const MatchReport& report) {
  std::vector<SarifResult> results;
  auto unchecked = report.unchecked;
  for (const auto& release : report.releases) {
    const auto label = report.name + " " + release.version;
    if (!release.fits) {
      unchecked.push_back({label, release.reason});
    } else {
      const auto message = fmt::format("{} {}: {}.", label, *release.fits ? "fits" : "does not fit", release.reason);
      results.push_back({"release-match", Severity::note, message, {release.filename}, label});
    }
  }
  return sarif_log(results, unchecked);
}

}  // namespace

std::string render_match(const MatchReport& report, Format format, const RenderOptions& options) {
  if (format == Format::json) return match_json(report);
  if (format == Format::sarif) return match_sarif(report);

  const bool marked = format == Format::markdown;
  auto text =
      marked ? "**" + markdown(report.summary) + "**" : paint(plain(report.summary), Colour::bold, options.colour);
  text += "\n";
  const std::vector<std::string> head = {"Release", "Fits", "Reason"};
  std::vector<std::vector<std::string>> rows;
  rows.reserve(report.releases.size());
  for (const auto& release : report.releases) {
    rows.push_back({release.version, !release.fits ? "unchecked" : *release.fits ? "yes" : "no", release.reason});
  }
  if (!rows.empty()) text += "\n" + (marked ? markdown_table(head, rows) : plain_table(head, rows));
  for (const auto& item : report.unchecked) {
    const auto line = fmt::format("Not checked: {}: {}", item.what, item.reason);
    text += "\n" + (marked ? markdown(line) : plain(line)) + "\n";
  }
  return text;
}

}  // namespace abibot
