#include "bot/render/json.hpp"

#include "bot/render/formats.hpp"
#include "bot/render/plan.hpp"

namespace abibot {
namespace {

OutputJson difference_json(const Difference& difference) {
  OutputJson object = OutputJson::object();
  if (difference.parameter > 0) object["parameter"] = difference.parameter;
  set_if_any(object, "needed", difference.needed);
  set_if_any(object, "provided", difference.provided);
  set_if_any(object, "name", difference.name);
  set_if_any(object, "kind", difference.kind);
  return object;
}

OutputJson finding_json(const Finding& finding) {
  OutputJson object = {{"id", finding_id(finding)},
                       {"rule", to_string(finding.rule)},
                       {"severity", to_string(finding.severity)},
                       {"status", to_string(finding.status)}};
  set_if_any(object, "targets", finding.targets);
  if (!finding.location.file.empty()) object["location"] = location_json(finding.location);
  for (const auto& [key, text] : {std::pair{"subject", &finding.subject},
                                  {"headline", &finding.headline},
                                  {"cause", &finding.cause},
                                  {"message", &finding.message},
                                  {"fix", &finding.fix},
                                  {"entity", &finding.entity},
                                  {"object", &finding.object},
                                  {"library", &finding.library},
                                  {"version", &finding.version},
                                  {"symbol", &finding.symbol},
                                  {"provided", &finding.provided}}) {
    set_if_any(object, key, *text);
  }
  for (const auto& difference : finding.differences) object["differences"].push_back(difference_json(difference));
  for (const auto& edit : finding.suggestions) {
    object["suggestions"].push_back(
        {{"location", location_json(edit.location)}, {"before", edit.before}, {"after", edit.after}});
  }
  set_if_any(object, "evidence", finding.evidence);
  set_if_any(object, "details", finding.details);
  if (finding.waived) object["waived"] = *finding.waived;
  return object;
}

}  // namespace

std::string dump_json(const OutputJson& value) {
  return value.dump(2, ' ', false, OutputJson::error_handler_t::replace) + "\n";
}

OutputJson object_for(std::size_t keys) {
  OutputJson object = OutputJson::object();
  object.get_ref<OutputJson::object_t&>().reserve(keys);
  return object;
}

OutputJson location_json(const Location& location) {
  OutputJson object = object_for(3);
  object["file"] = location.file;
  if (location.line > 0) object["line"] = location.line;
  if (location.column > 0) object["column"] = location.column;
  return object;
}

OutputJson findings_json(const std::vector<Finding>& findings) {
  auto list = OutputJson::array();
  for (const auto& finding : findings) list.push_back(finding_json(finding));
  return list;
}

OutputJson unchecked_json(const std::vector<Unchecked>& unchecked) {
  auto list = OutputJson::array();
  for (const auto& item : unchecked) {
    list.push_back(
        {{"id", unchecked_id(item)}, {"kind", to_string(item.kind)}, {"what", item.what}, {"reason", item.reason}});
    if (item.waived) list.back()["waived"] = *item.waived;
    set_if_any(list.back(), "targets", item.targets);
  }
  return list;
}

std::string report_json(const Report& report) {
  OutputJson object = object_for(16);
  object.update({{"schema", 1}, {"verdict", to_string(verdict(report))}, {"summary", verdict_line(report)}});
  set_if_any(object, "base", report.base);
  set_if_any(object, "head", report.head);
  set_if_any(object, "remarks", report.remarks);
  object["findings"] = findings_json(report.findings);
  object["unchecked"] = unchecked_json(report.unchecked);
  object["verify"] = OutputJson::array();
  for (const auto& command : report.verify) {
    auto& item = object["verify"].emplace_back(OutputJson::object());
    set_if_any(item, "target", command.target);
    item["command"] = command.command;
    set_if_any(item, "expect", command.expect);
  }
  for (const auto& pin : report.pins) {
    auto& item = object["pins"].emplace_back(
        OutputJson{{"target", pin.target}, {"name", pin.subject}, {"kind", to_string(pin.kind)}});
    set_if_any(item, "before", pin.before);
    set_if_any(item, "after", pin.after);
    set_if_any(item, "via", pin.via);
  }
  for (const auto& installed : report.installs) {
    auto& item = object["installs"].emplace_back(OutputJson{{"target", installed.target}, {"name", installed.name}});
    item["version"] = installed.version.empty() ? OutputJson() : OutputJson(installed.version);
    set_if_any(item, "prefix", installed.prefix);
  }
  if (report.base.empty() && report.installs.empty()) object["installs"] = OutputJson::array();
  if (report.plan) object["plan"] = plan_json(*report.plan);
  set_if_any(object, "checked", report.checked);
  return dump_json(object);
}

}  // namespace abibot
