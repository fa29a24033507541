#include <algorithm>

#include "analyzers/base/text/text.hpp"
#include "bot/builds/stated/expression.hpp"
#include "bot/builds/stated/readers.hpp"
#include "bot/builds/stated/steps.hpp"

namespace abibot::stated {
namespace {

/// An input whose value is unknown may be true.
bool may_be_true(const Value& input) {
  return input.has_unknown() || lower(input.str()) == "true";
}

/// The actions read their lists as CSV, so an item may be in double quotes.
std::vector<PlacedText> input_lines(const Value& input) {
  std::vector<PlacedText> lines = pieces_of(input.text, "\n");
  std::erase_if(lines, [](const PlacedText& line) { return line.text.starts_with('#'); });
  for (PlacedText& line : lines) {
    if (line.text.size() > 1 && line.text.starts_with('"') && line.text.ends_with('"'))
      line = line.substr(1, line.text.size() - 2);
  }
  return lines;
}

std::string context_of(const Value& input, const Invocation& call) {
  return call.absolute(replace_all(replace_all(input.str(), "{{defaultContext}}:", ""), "{{defaultContext}}", ""));
}

void build_and_push(Machine& machine, const Value& inputs, const Invocation& call) {
  Request request{.context = context_of(inputs["context"], call),
                  .stage = inputs["target"].str(),
                  .push = may_be_true(inputs["push"]),
                  .location = call.location};
  const std::string file(trim((inputs["containerfiles"] ? inputs["containerfiles"] : inputs["file"]).str()));
  const bool from_git = inputs["context"].str().starts_with("{{defaultContext}}");
  request.file = file.empty() || from_git ? Invocation{request.context}.absolute(file.empty() ? "Dockerfile" : file)
                                          : call.absolute(file);
  for (const PlacedText& line : input_lines(inputs["build-args"])) request.add_argument(line, call);
  for (const PlacedText& line : input_lines(inputs["outputs"])) request.add_output(line);
  for (const char* key : {"platforms", "platform", "archs", "arch"}) request.add_platforms(inputs[key].text);
  if (!inputs["image"]) request.add_tags(inputs["tags"].text);
  if (inputs["call"].str() != "check") machine.build(std::move(request));
}

void bake_action(Machine& machine, const Value& inputs, Invocation call) {
  call.folder = context_of(inputs["workdir"] ? inputs["workdir"] : inputs["source"], call);
  Selection selection{.overrides = input_lines(inputs["set"]), .push = may_be_true(inputs["push"])};
  for (const PlacedText& file : pieces_of(inputs["files"].text, ",\n"))
    selection.files.push_back(call.absolute(replace_all(file.text, "cwd://", "")));
  for (const PlacedText& name : pieces_of(inputs["targets"].text, ",\n")) selection.targets.push_back(name.text);
  run_bake(machine, call, selection);
}

/// The value of `key` among `a=b,c=d`.
std::string field_of(const PlacedText& fields, std::string_view key) {
  for (const PlacedText& field : pieces_of(fields, ",\n")) {
    if (field.text.starts_with(key) && field.text.size() > key.size() && field.text[key.size()] == '=')
      return field.text.substr(key.size() + 1);
  }
  return "";
}

/// A raw tag and that of a known branch are known. The others are unknown between their prefix and suffix.
Value image_metadata(const Value& inputs, const Value& environment) {
  const bool on_branch = environment["GITHUB_REF_TYPE"].str() == "branch";
  Value outputs = open_map();
  std::vector<PlacedText> rules = input_lines(inputs["tags"]);
  if (rules.empty()) rules.push_back(unplaced("type=ref,event=branch"));
  PlacedText tags;
  for (const PlacedText& image : pieces_of(inputs["images"].text, ",\n")) {
    for (const PlacedText& rule : rules) {
      if (field_of(rule, "enable") == "false" || image.text.starts_with("enable=")) continue;
      std::string name = contains(rule.text, "=") ? field_of(rule, "value") : rule.text;
      const std::string type = field_of(rule, "type");
      if (name.empty() || contains(name, "{{") || (!type.empty() && type != "raw")) name = unknown_value("tag");
      if (on_branch && type == "ref" && field_of(rule, "event") == "branch") {
        name = replace_all(environment["GITHUB_REF_NAME"].str(), "/", "-");
        outputs.set("version", Value::of(name));
      }
      const auto affix = [&](std::string_view key) {
        return field_of(contains(rule.text, key) ? rule : inputs["flavor"].text, key);
      };
      append_within_limit(
          tags, unplaced(replace_all(image.text, "name=", "") + ":" + affix("prefix") + name + affix("suffix") + "\n"));
    }
  }
  if (!tags.text.empty()) outputs.set("tags", Value::of(trimmed(tags)));
  return outputs;
}

}  // namespace

Value run_published_action(Machine& machine, const std::string& action, const Value& inputs, const Invocation& call) {
  if (action == "docker/metadata-action") return image_metadata(inputs, call.environment);
  if (action.ends_with("/build-push-action") || action == "redhat-actions/buildah-build") {
    build_and_push(machine, inputs, call);
  } else if (action.ends_with("/bake-action")) {
    bake_action(machine, inputs, call);
  } else if (action == "redhat-actions/push-to-registry") {
    machine.push("");
  } else if (action == "actions/checkout" && inputs["path"] &&
             (!inputs["repository"] || inputs["repository"].has_unknown())) {
    if (!inputs["path"].has_unknown()) machine.check_out(call.absolute(inputs["path"].str()));
  }
  return open_map();
}

}  // namespace abibot::stated
