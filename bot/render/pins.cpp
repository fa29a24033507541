#include "bot/render/pins.hpp"

#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/recipe/recipe.hpp"
#include "bot/render/json.hpp"
#include "bot/render/markup.hpp"

namespace abibot {
namespace {

OutputJson pin_json(const Pin& pin) {
  OutputJson json = object_for(6);
  json["kind"] = to_string(pin.kind);
  json["name"] = pin.name;
  json["text"] = pin.text;
  json["role"] = to_string(pin.role);
  json["location"] = location_json(pin.location);
  set_if_any(json, "library", pin.library);
  set_if_any(json, "url", pin.url);
  set_if_any(json, "revision", pin.revision);
  set_if_any(json, "path", pin.path);
  set_if_any(json, "hashes", pin.hashes);
  set_if_any(json, "extras", pin.extras);
  set_if_any(json, "marker", pin.marker);
  set_if_any(json, "index_url", pin.index.index_url);
  set_if_any(json, "extra_index_urls", pin.index.extra_index_urls);
  set_if_any(json, "find_links", pin.index.find_links);
  return json;
}

OutputJson pin_list_json(const std::vector<Pin>& pins) {
  OutputJson list = OutputJson::array();
  for (const Pin& pin : pins) list.push_back(pin_json(pin));
  return list;
}

std::string repository_pins_json(const RepositoryPins& pins) {
  OutputJson targets = OutputJson::array();
  for (const Target& target : pins.targets) {
    OutputJson json = {{"name", target.name}};
    set_if_any(json, "group", target.group);
    set_if_any(json, "variant", target.variant);
    json["file"] = target.build.file;
    set_if_any(json, "stage", target.build.stage);
    for (const auto& [name, argument] : target.build.args) json["args"][name] = argument.value;
    if (!target.build.location.file.empty()) json["built_at"] = location_json(target.build.location);
    set_if_any(json, "cuda", target.cuda);
    set_if_any(json, "python", python_of(target));
    json["platform"] = target.platform;
    if (target.image) json["image"] = image_reference(*target.image);
    if (!target.built_on.empty()) json["image"] = target.built_on;
    json["pins"] = pin_list_json(target.pins);
    targets.push_back(std::move(json));
  }
  return dump_json({{"schema", 1},
                    {"pins", pin_list_json(pins.pins)},
                    {"targets", std::move(targets)},
                    {"findings", findings_json(pins.findings)},
                    {"unchecked", unchecked_json(pins.problems)}});
}

std::vector<std::string> listed_pin_row(const Pin& pin, bool as_markdown) {
  const auto literal = [&](const std::string& text) { return as_markdown ? code(text) : text; };
  std::vector<std::string> words;
  for (const std::string& word :
       {pin.text, pin.url, pin.revision, pin.path, pin.marker.empty() ? "" : "; " + pin.marker}) {
    if (!word.empty()) words.push_back(word);
  }
  const std::string role = pin.role == PinRole::requirement ? "" : fmt::format(" ({})", to_string(pin.role));
  return {std::string(to_string(pin.kind)) + role,
          literal(pin.name + (pin.extras.empty() ? "" : "[" + join(pin.extras, ",") + "]")),
          words.empty() ? "any" : literal(shorten(join(words, " "), 72)), literal(to_string(pin.location))};
}

std::string describe_target(const Target& target) {
  return fmt::format("{}, {}, {}", target.cuda.empty() ? "no CUDA" : "CUDA " + target.cuda,
                     python_of(target).empty() ? "the image's or the default Python" : "Python " + python_of(target),
                     target.platform);
}

/// Empty if nothing is seen to build it.
std::string describe_build(const Target& target) {
  const Build& build = target.build;
  if (build.location.file.empty()) return "";
  std::vector<std::string> arguments;
  arguments.reserve(build.args.size());
  for (const auto& [name, argument] : build.args) arguments.push_back(code(name + "=" + shorten(argument.value, 72)));
  return "Built at " + code(to_string(build.location)) + (build.stage.empty() ? "" : ", stage " + code(build.stage)) +
         (target.built_on.empty() ? "" : ", on " + code(target.built_on)) +
         (arguments.empty() ? "" : ", with " + join(arguments, " "));
}

std::string repository_pins_page(const RepositoryPins& pins, bool as_markdown, bool colour) {
  std::vector<std::string> blocks;
  const auto heading = [&](const std::string& title) {
    return as_markdown ? "### " + markdown(title) + "\n\n" : paint(plain(title), Colour::bold, colour) + "\n";
  };
  const auto add_table = [&](const std::string& title, const std::vector<std::vector<std::string>>& rows,
                             const std::string& note = "") {
    const std::string lead = note.empty() ? "" : as_markdown ? markdown(note) + "\n\n" : plain(note) + "\n";
    const std::vector<std::string> head = {"Kind", "Name", "Pin", "Where"};
    blocks.push_back(heading(title) + lead +
                     (rows.empty()  ? "No pins.\n"
                      : as_markdown ? markdown_table(head, rows)
                                    : plain_table(head, rows)));
  };
  const auto add_list = [&](const std::string& title, const std::vector<std::string>& lines) {
    if (lines.empty()) return;
    blocks.push_back(heading(title));
    for (const auto& line : lines) blocks.back() += "- " + (as_markdown ? markdown(line) : plain(line)) + "\n";
  };

  for (const Target& target : pins.targets) {
    std::vector<std::vector<std::string>> rows;
    if (target.image) rows.push_back(listed_pin_row(*target.image, as_markdown));
    for (const Pin& pin : target.pins) rows.push_back(listed_pin_row(pin, as_markdown));
    add_table(target.name + ": " + describe_target(target), rows, describe_build(target));
  }
  std::vector<std::vector<std::string>> loose;
  for (const Pin& pin : pins.outside_targets()) loose.push_back(listed_pin_row(pin, as_markdown));
  if (!loose.empty()) add_table("In no target", loose);

  std::vector<std::string> mismatches;
  mismatches.reserve(pins.findings.size());
  for (const Finding& finding : pins.findings) mismatches.push_back(finding.message + " " + finding.fix);
  add_list("Mismatches", mismatches);
  std::vector<std::string> problems;
  problems.reserve(pins.problems.size());
  for (const Unchecked& problem : pins.problems) problems.push_back(code(problem.what) + ": " + problem.reason);
  add_list("Not read", problems);
  blocks.push_back(
      fmt::format("{} and {}.\n", counted(pins.pins.size(), "pin"), counted(pins.targets.size(), "target")));
  return join(blocks, "\n");
}

}  // namespace

std::string render_pins(const RepositoryPins& pins, Format format, const RenderOptions& options) {
  const Report report{.findings = pins.findings, .unchecked = pins.problems};
  if (format == Format::sarif) return render(report, format);
  if (format == Format::json) return repository_pins_json(pins);
  return repository_pins_page(pins, format == Format::markdown, options.colour);
}

}  // namespace abibot
