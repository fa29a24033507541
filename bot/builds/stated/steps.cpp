#include "bot/builds/stated/steps.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/builds/stated/expression.hpp"
#include "bot/builds/stated/expression_functions.hpp"

namespace abibot::stated {
namespace {

constexpr std::size_t kMostActions = 100;

/// The `NAME=VALUE` and `NAME<<END` entries that a step wrote to one of the runner's files.
Value runner_file_entries(const PlacedText& file) {
  Value entries = Value::map();
  const std::string_view text = file.text;
  for (std::size_t from = 0, end = 0; from < text.size(); from = end + 1) {
    end = std::min(text.find('\n', from), text.size());
    const std::string_view line = text.substr(from, end - from);
    const std::size_t equals = line.find('=');
    const std::size_t opens = line.find("<<");
    if (opens < equals) {
      const std::string mark = fmt::format("\n{}", line.substr(opens + 2));
      const std::size_t start = end;
      const std::size_t close = text.find(mark, start);
      if (close == std::string_view::npos) break;
      entries.set(std::string(line.substr(0, opens)),
                  Value::of(close > start ? file.substr(start + 1, close - start - 1) : PlacedText()));
      end = close + mark.size();
    } else if (equals != std::string_view::npos) {
      entries.set(std::string(line.substr(0, equals)),
                  Value::of(file.substr(from + equals + 1, line.size() - equals - 1)));
    }
  }
  return entries;
}

/// The job's `env` with the variables that the runner sets.
Value step_variables(const Value& contexts) {
  Value variables = Value::map();
  for (const auto& [name, key] : {std::pair("GITHUB_WORKSPACE", "workspace"),
                                  {"GITHUB_REF", "ref"},
                                  {"GITHUB_REF_NAME", "ref_name"},
                                  {"GITHUB_REF_TYPE", "ref_type"},
                                  {"GITHUB_EVENT_NAME", "event_name"},
                                  {"GITHUB_ACTION_PATH", "action_path"},
                                  {"GITHUB_SHA", "sha"},
                                  {"GITHUB_REPOSITORY", "repository"}}) {
    variables.set(name, contexts["github"][key] ? contexts["github"][key] : Value::unknown(name));
  }
  variables.set("CI", Value::of("true"));
  variables.set("GITHUB_ACTIONS", Value::of("true"));
  for (const Value& value : contexts["env"].items) {
    if (value.key != "*")
      variables.set(value.key, {.kind = Value::Kind::text, .text = printed(value), .optional = value.optional});
  }
  return variables;
}

const Value& local_action(Reading& reading, const Value& step) {
  const std::string& uses = step["uses"].str();
  for (const char* name : {"action.yml", "action.yaml"}) {
    const auto path = uses.starts_with("./") ? resolve_path(uses, name) : std::nullopt;
    if (path && reading.files().is_file(*path)) return reading.document(*path);
  }
  static const Value kNone;
  return kNone;
}

/// `seen` holds the actions that were looked into.
bool step_may_build(Reading& reading, const Value& step, std::set<const Value*>& seen) {
  if (reading.may_build(step) || seen.size() > kMostActions) return true;
  const Value& steps = local_action(reading, step)["runs"]["steps"];
  return seen.insert(&steps).second &&
         std::ranges::any_of(steps.items, [&](const Value& inner) { return step_may_build(reading, inner, seen); });
}

bool step_matters(Reading& reading, const Value& step, const Value& owner) {
  std::set<const Value*> seen;
  if (step["uses"] && !step["uses"].str().starts_with("./")) return true;
  const Value& own = step["run"] ? step["run"] : local_action(reading, step);
  return step_may_build(reading, step, seen) || refers_to(own, "GITHUB_ENV") || refers_to(own, " push") ||
         refers_to(own, "docker tag") || (step["id"] && refers_to(owner, "steps." + step["id"].str() + ".outputs"));
}

struct StepResult {
  Value outputs = open_map(true);
  /// What it adds to the job's `env`.
  Value exported;
};

StepResult run_script_step(Machine& machine, const Value& step, const Value& contexts, const std::string& folder) {
  const std::string& shell = step["shell"].str();
  if (!shell.empty() && !shell.starts_with("bash") && !shell.starts_with("sh")) return {};
  Value variables = step_variables(contexts);
  const std::string files = machine.scratch_path();
  variables.set("GITHUB_ENV", Value::of(files + "-env"));
  variables.set("GITHUB_OUTPUT", Value::of(files + "-output"));
  const std::string own = step["working-directory"] ? interpolate(step["working-directory"], contexts).str() : folder;
  const PlacedText output = machine.run(printed(interpolate(step["run"], contexts)), variables,
                                        Invocation{std::string(kWorkspace)}.absolute(own));
  StepResult result{.exported = runner_file_entries(machine.written(files + "-env"))};
  constexpr std::string_view kOlderForm = "::set-output name=";
  for (const PlacedText& line : pieces_of(output, "\n")) {
    const std::size_t end = line.text.find("::", kOlderForm.size());
    if (!line.text.starts_with(kOlderForm) || end == std::string::npos) continue;
    result.outputs.set(line.text.substr(kOlderForm.size(), end - kOlderForm.size()), Value::of(line.substr(end + 2)));
  }
  result.outputs.merge(runner_file_entries(machine.written(files + "-output")));
  return result;
}

StepResult run_composite_action(Machine& machine, const Value& step, const Value& action, const Value& outer) {
  const Machine::Level level(machine);
  Value inputs = Value::map();
  const Value given = interpolate(step["with"], outer);
  for (const Value& input : action["inputs"].items) {
    const Value value = given.find(input.key) != nullptr ? given[input.key] : interpolate(input["default"], outer);
    inputs.set(input.key, {.kind = Value::Kind::text, .text = printed(value), .optional = value.optional});
  }
  Value contexts = outer;
  Value github = outer["github"];
  github.set("action_path", Value::of(Invocation{std::string(kWorkspace)}.absolute(step["uses"].str())));
  contexts.set("github", std::move(github));
  contexts.set("inputs", std::move(inputs));
  run_steps(machine, action, contexts, "");
  StepResult result;
  for (const Value& output : action["outputs"].items) {
    if (output["value"]) result.outputs.set(output.key, interpolate(output["value"], contexts));
  }
  for (const Value& value : contexts["env"].items) {
    if (!same_value(value, outer["env"][value.key])) result.exported.set(value.key, value);
  }
  return result;
}

void extend_context(Value& contexts, const std::string& name, const Value& more) {
  Value context = contexts[name];
  context.merge(more);
  contexts.set(name, std::move(context));
}

StepResult run_step(Machine& machine, const Value& step, const Value& contexts, const std::string& folder) {
  if (step["run"]) return run_script_step(machine, step, contexts, folder);
  if (const Value& action = local_action(machine.reading(), step))
    return run_composite_action(machine, step, action, contexts);
  const std::string name = lower(step["uses"].str().substr(0, step["uses"].str().find('@')));
  const Invocation call = {std::string(kWorkspace), step_variables(contexts), step["uses"].location()};
  return {run_published_action(machine, name, interpolate(step["with"], contexts), call)};
}

}  // namespace

bool steps_may_build(Reading& reading, const Value& steps) {
  std::set<const Value*> seen;
  return std::ranges::any_of(steps.items, [&](const Value& step) { return step_may_build(reading, step, seen); });
}

void run_steps(Machine& machine, const Value& owner, Value& contexts, const std::string& folder) {
  contexts.set("steps", open_map(true));
  for (const Value& step : (owner["runs"] ? owner["runs"] : owner)["steps"].items) {
    if (!step_matters(machine.reading(), step, owner)) continue;
    machine.reading().count_run();
    machine.reading().attempt((step["run"] ? step["run"] : step).location(), [&] {
      Value env = contexts["env"];
      extend_context(contexts, "env", interpolate(step["env"], contexts));
      const bool runs = may_run(step["if"], contexts);
      const StepResult result = runs ? run_step(machine, step, contexts, folder) : StepResult();
      env.merge(result.exported);
      contexts.set("env", std::move(env));
      if (!runs || !step["id"]) return;
      Value state = open_map();
      state.set("outputs", result.outputs);
      Value named;
      named.set(step["id"].str(), std::move(state));
      extend_context(contexts, "steps", named);
    });
  }
}

}  // namespace abibot::stated
