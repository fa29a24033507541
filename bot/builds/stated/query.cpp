#include "bot/builds/stated/query.hpp"

#include <algorithm>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/stated/value.hpp"

namespace abibot::stated {
namespace {

constexpr std::size_t kLongestQuery = 400;

std::optional<Value> follow_query_path(std::string_view path, const Value& input) {
  if (!path.starts_with('.') || path.find_first_of(" (){}$?/,:=+*") != std::string_view::npos || contains(path, "[]"))
    return std::nullopt;
  const Value* value = &input;
  for (const PlacedText& step : pieces_of(unplaced(path), ".[]\"")) {
    const auto index = parse_unsigned(step.text);
    value = value->is_list() && index && *index < value->items.size() ? &value->items[*index] : &(*value)[step.text];
  }
  return *value;
}

std::optional<Value> apply_query(std::string_view filter, Value value) {
  for (const std::string_view written : split(filter, '|')) {
    const std::string_view stage = trim(written);
    std::optional<Value> next;
    if (stage.starts_with('{') && stage.ends_with('}')) {
      next = Value::map();
      for (const std::string_view entry : split(stage.substr(1, stage.size() - 2), ',')) {
        const std::size_t colon = std::min(entry.find(':'), entry.size());
        const std::string key = replace_all(trim(entry.substr(0, colon)), "\"", "");
        auto inner = colon == entry.size() ? value[key] : follow_query_path(trim(entry.substr(colon + 1)), value);
        if (!inner) return std::nullopt;
        next->set(key, std::move(*inner));
      }
    } else {
      next = stage == "tojson" || stage == "tostring" ? Value::of(to_json(value)) : follow_query_path(stage, value);
    }
    if (!next || weight_of(*next) > kLongestValue) return std::nullopt;
    value = std::move(*next);
  }
  return value;
}

}  // namespace

std::optional<ShellResult> run_query(const Disk& disk, const std::string& folder, const ShellCommand& command) {
  bool raw = base_name(command.words[0].text) == "yq";
  std::vector<std::string> operands;
  for (std::size_t i = 1; i < command.words.size(); ++i) {
    const std::string& word = command.words[i].text;
    if (word.starts_with("--arg") || word == "-n" || word == "-s" || word == "-i") return std::nullopt;
    if (word == "-o" || word == "-I") {
      ++i;
    } else if (word.starts_with('-')) {
      raw = raw || word == "--raw-output" || (!word.starts_with("--") && contains(word, "r"));
    } else if (word != "e" && word != "eval") {
      operands.push_back(word);
    }
  }
  if (operands.empty() || !contains(".{", trim(operands[0]).substr(0, 1))) operands.insert(operands.begin(), ".");
  const auto source = operands.size() > 1 ? disk.read(absolute_path(folder, operands[1])) : command.input;
  if (!source || is_unknown(source->text) || is_unknown(operands[0]) || operands[0].size() > kLongestQuery)
    return std::nullopt;
  try {
    const auto result = apply_query(operands[0], parse_document(*source));
    if (!result) return std::nullopt;
    PlacedText output = raw && result->kind == Value::Kind::text ? result->text : to_json(*result);
    output.append("\n", {});
    return ShellResult{.output = std::move(output)};
  } catch (const Error&) {
    // The tool would refuse the file too, and what the step then does is unknown.
    return std::nullopt;
  }
}

}  // namespace abibot::stated
