#include <algorithm>
#include <set>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/scope/scope.hpp"
#include "bot/builds/stated/expression.hpp"
#include "bot/builds/stated/matrix.hpp"
#include "bot/builds/stated/readers.hpp"
#include "bot/builds/stated/steps.hpp"

// A workflow is followed once for each event that starts it, so that tests of the event and the ref have answers.

namespace abibot::stated {
namespace {

/// GitHub's own limit on reusable workflows.
constexpr int kDeepestWorkflows = 10;
constexpr std::size_t kMostNeededJobs = 100;

std::optional<std::string> called_workflow(const Reading& reading, const Value& job) {
  const std::string_view uses = std::string_view(job["uses"].str()).substr(0, job["uses"].str().find('@'));
  const auto path = uses.starts_with("./") ? resolve_path("", uses) : std::nullopt;
  return path && reading.files().is_file(*path) ? path : std::nullopt;
}

/// What a workflow of tests builds ships only if it is published.
bool only_tests(const Reading& reading, const std::string& path) {
  const std::string& text = reading.files().text(path);
  return is_auxiliary(path) && !contains(text, "docker push") && !contains(text, "--push") &&
         !contains(text, "push: true");
}

/// `seen` holds the workflows that were looked into.
bool job_may_build(Reading& reading, const Value& job, std::set<const Value*>& seen) {
  const auto any_in = [&](const Value& jobs) {
    return seen.insert(&jobs).second &&
           std::ranges::any_of(jobs.items, [&](const Value& one) { return job_may_build(reading, one, seen); });
  };
  if (seen.size() > kMostNeededJobs) return true;
  if (const auto path = called_workflow(reading, job))
    return !only_tests(reading, *path) && any_in(reading.document(*path)["jobs"]);
  return steps_may_build(reading, job["steps"]);
}

bool job_may_build(Reading& reading, const Value& job) {
  std::set<const Value*> seen;
  return job_may_build(reading, job, seen);
}

/// The declared inputs with their defaults. One that has none is unknown if a person may give it.
Value declared_inputs(const Value& trigger, bool from_person) {
  Value inputs = Value::map();
  for (const Value& input : trigger["inputs"].items) {
    const std::string& type = input["type"].str();
    Value value = input["default"];
    if (!value && type == "boolean") value = Value::flag(false);
    if (!value && !input["options"].items.empty()) value = input["options"].items.front();
    const bool open = from_person && value.str().empty();
    inputs.set(input.key, open ? Value::unknown(input.key, true) : value ? value : Value::of(""));
  }
  return inputs;
}

class WorkflowRun {
 public:
  /// `contexts` has `github` and `inputs`. `caller` is the workflow that the event started.
  WorkflowRun(Reading& reading, const std::string& path, Value contexts, std::string caller, int depth)
      : reading_(reading),
        document_(reading.document(path)),
        contexts_(std::move(contexts)),
        caller_(std::move(caller)),
        depth_(depth) {
    if (depth > kDeepestWorkflows)
      throw Error("reusable workflows call each other too deeply, or in a circle", Error::Kind::limit);
    contexts_.set("vars", open_map(true));
    contexts_.set("secrets", open_map(true));
    Value env = open_map(true);
    env.merge(interpolate(document_["env"], contexts_));
    contexts_.set("env", std::move(env));
  }

  void run() {
    for (const Value& job : document_["jobs"].items) {
      if (job_may_build(reading_, job)) outputs_of(job);
    }
  }

  /// What a reusable workflow gives to its caller.
  Value outputs() {
    Value result = open_map(true);
    const Value& declared = document_["on"]["workflow_call"]["outputs"];
    if (!declared) return result;
    Value jobs = Value::map();
    for (const Value& job : document_["jobs"].items) {
      jobs.set(job.key, refers_to(declared, "jobs." + job.key + ".") ? outputs_of(job) : open_map());
    }
    contexts_.set("jobs", std::move(jobs));
    for (const Value& output : declared.items) result.set(output.key, interpolate(output["value"], contexts_));
    return result;
  }

 private:
  /// The job's entry in `needs`. The job is followed once; one that has no outputs and builds nothing is not.
  Value outputs_of(const Value& job) {
    const auto [entry, first] = results_.try_emplace(job.key, open_map());
    if (!first || (!job["outputs"] && !job["uses"] && !job_may_build(reading_, job))) return entry->second;
    if (++needed_ > kMostNeededJobs) throw Error("its jobs need each other too deeply", Error::Kind::limit);
    Value contexts = contexts_;
    Value needs = Value::map();
    for (const Value& name : job["needs"].as_list()) {
      const Value& needed = document_["jobs"][name.str()];
      needs.set(name.str(),
                needed && refers_to(job, "needs." + name.str() + ".outputs") ? outputs_of(needed) : open_map(true));
    }
    --needed_;
    contexts.set("needs", std::move(needs));
    Value& result = entry->second;
    reading_.attempt((job["strategy"] ? job["strategy"] : job).location(),
                     [&] { result.set("outputs", run_job(job, contexts)); });
    return result;
  }

  Value run_job(const Value& job, Value& contexts) {
    Value outputs = open_map(true);
    if (!may_run(job["if"], contexts)) return outputs;
    const Value strategy = interpolate(job["strategy"], contexts);
    for (Value& row : matrix_rows(strategy.has_unknown() ? strategy : strategy["matrix"])) {
      contexts.set("matrix", std::move(row));
      outputs.merge(job["uses"] ? call(job, contexts) : run_row(job, contexts));
    }
    return outputs;
  }

  Value call(const Value& job, const Value& contexts) {
    const auto path = called_workflow(reading_, job);
    if (!path) return {};
    reading_.count_run();
    Value inputs = interpolate(declared_inputs(reading_.document(*path)["on"]["workflow_call"], false), contexts);
    inputs.merge(interpolate(job["with"], contexts));
    Value own;
    own.set("github", contexts["github"]);
    own.set("inputs", std::move(inputs));
    WorkflowRun called(reading_, *path, std::move(own), caller_, depth_ + 1);
    called.run();
    return refers_to(document_["jobs"], "needs." + job.key + ".outputs") || depth_ > 0 ? called.outputs() : Value();
  }

  Value run_row(const Value& job, Value contexts) {
    Value env = contexts["env"];
    env.merge(interpolate(job["env"], contexts));
    contexts.set("env", std::move(env));
    Machine machine(reading_, interpolate(job["runs-on"], contexts));
    const Value& defaults = (job["defaults"]["run"]["working-directory"] ? job : document_)["defaults"];
    run_steps(machine, job, contexts, interpolate(defaults["run"]["working-directory"], contexts).str());
    machine.finish(caller_);
    return interpolate(job["outputs"], contexts);
  }

  Reading& reading_;
  const Value& document_;
  Value contexts_;
  std::string caller_;
  int depth_;
  std::map<std::string, Value> results_;
  std::size_t needed_ = 0;
};

/// `ref` is `heads` or `tags`.
Value event_contexts(std::string_view event, std::string_view ref, const Value& name, const Value& inputs) {
  Value github = open_map();
  github.set("workspace", Value::of(kWorkspace));
  github.set("event_name", event.empty() ? Value::unknown("event_name") : Value::of(event));
  github.set("ref_type", Value::of(ref == "tags" ? "tag" : "branch"));
  github.set("ref_name", name);
  github.set("ref", Value::of("refs/" + std::string(ref) + "/" + name.str()));
  if (event != "pull_request") github.set("head_ref", Value::of(""));
  Value payload = open_map(true);
  payload.set("inputs", inputs);
  github.set("event", std::move(payload));
  Value contexts;
  contexts.set("github", std::move(github));
  contexts.set("inputs", inputs);
  return contexts;
}

bool has_trigger(const Value& on, std::string_view name) {
  return on.is_map() ? on.find(name) != nullptr
                     : std::ranges::any_of(on.as_list(), [&](const Value& one) { return one.str() == name; });
}

std::vector<Value> events_of(const Value& on) {
  const std::vector<Value> branches = on["push"]["branches"].as_list();
  const auto literal = std::ranges::find_if(
      branches, [](const Value& one) { return one.str().find_first_of("*?[!") == std::string::npos; });
  const Value branch = literal != branches.end() ? Value::of(literal->str()) : Value::unknown("ref_name");
  std::vector<Value> events;
  if (has_trigger(on, "push") && (!on["push"]["tags"] || !branches.empty()))
    events.push_back(event_contexts("push", "heads", branch, Value::map()));
  if (has_trigger(on, "push") && (on["push"]["tags"] || branches.empty())) {
    events.push_back(event_contexts("push", "tags", Value::unknown("ref_name"), Value::map()));
  }
  if (has_trigger(on, "release"))
    events.push_back(event_contexts("release", "tags", Value::unknown("ref_name"), Value::map()));
  for (const char* name : {"schedule", "workflow_run"}) {
    if (has_trigger(on, name)) events.push_back(event_contexts(name, "heads", branch, Value::map()));
  }
  if (has_trigger(on, "workflow_dispatch")) {
    const Value inputs = declared_inputs(on["workflow_dispatch"], true);
    events.push_back(event_contexts("workflow_dispatch", "heads", branch, inputs));
    // Each further option of a choice is tried with the defaults of the other inputs.
    for (const Value& input : on["workflow_dispatch"]["inputs"].items) {
      for (const Value& option : input["options"].items) {
        if (option.str() == inputs[input.key].str() || events.size() >= kMostMatrixRows) continue;
        Value chosen = inputs;
        chosen.set(input.key, option);
        events.push_back(event_contexts("workflow_dispatch", "heads", branch, chosen));
      }
    }
  }
  const bool only_called = has_trigger(on, "workflow_call") && on.items.size() <= 1;
  if (events.empty() && !only_called) events.push_back(event_contexts("", "heads", branch, Value::map()));
  return events;
}

bool workflow_may_build(Reading& reading, const std::string& path) {
  const std::string& text = reading.files().text(path);
  if (!reading.may_build(text) && !contains(text, "uses: ./") && !contains(text, "\"./") && !contains(text, "'./"))
    return false;
  return !only_tests(reading, path) && std::ranges::any_of(reading.document(path)["jobs"].items, [&](const Value& job) {
    return job_may_build(reading, job);
  });
}

}  // namespace

bool is_workflow(std::string_view path) {
  const std::string_view folder = folder_of(path);
  return (folder == ".github/workflows" || folder == ".gitea/workflows" || folder == ".forgejo/workflows") &&
         (path.ends_with(".yml") || path.ends_with(".yaml"));
}

void read_workflow(Reading& reading, const std::string& path) {
  if (!workflow_may_build(reading, path)) return;
  for (Value& contexts : events_of(reading.document(path)["on"]))
    WorkflowRun(reading, path, std::move(contexts), path, 0).run();
}

void read_uncalled_workflow(Reading& reading, const std::string& path) {
  if (!contains(reading.files().text(path), "workflow_call") || !workflow_may_build(reading, path)) return;
  const Value& on = reading.document(path)["on"];
  if (!events_of(on).empty()) return;
  const Value inputs = interpolate(declared_inputs(on["workflow_call"], true), {});
  WorkflowRun(reading, path, event_contexts("", "heads", Value::unknown("ref_name"), inputs), path, 0).run();
}

}  // namespace abibot::stated
