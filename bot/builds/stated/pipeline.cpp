#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/scope/scope.hpp"
#include "bot/builds/stated/matrix.hpp"
#include "bot/builds/stated/readers.hpp"

// These systems differ in their keys and agree in their shape: a mapping with commands is a job, and it has the
// variables and the runner of the mappings around it.

namespace abibot::stated {
namespace {

constexpr int kDeepestExtends = 11;
constexpr auto kCommandKeys =
    std::to_array<std::string_view>({"before_script", "script", "commands", "command", "run", "bash", "cmds"});
constexpr auto kVariableKeys = std::to_array<std::string_view>({"variables", "env", "environment", "substitutions"});
constexpr auto kRunnerKeys =
    std::to_array<std::string_view>({"agents", "tags", "resource_class", "pool", "arch", "platform"});

struct PipelineScope {
  Value variables = Value::map();
  Value runner;
};

class PipelineReader {
 public:
  PipelineReader(Reading& reading, const std::string& path)
      : reading_(reading), path_(path), document_(reading.document(path)), is_buildkite_(contains(path, "buildkite")) {}

  void read() { visit(document_, {}); }

 private:
  /// GitLab's `extends`.
  Value extended(const Value& job, int depth) const {
    if (depth > kDeepestExtends) throw Error("its `extends` are nested too deeply, or in a circle", Error::Kind::limit);
    Value result = Value::map();
    const auto merge = [&](const Value& later) {
      Value variables = result["variables"];
      variables.merge(later["variables"]);
      result.merge(later);
      result.set("variables", std::move(variables));
    };
    for (const Value& name : job["extends"].as_list()) {
      reading_.count_run();
      merge(extended(document_[name.str()], depth + 1));
    }
    merge(job);
    return result;
  }

  static void enter(PipelineScope& scope, const Value& node) {
    for (const std::string_view key : kVariableKeys) {
      for (const Value& entry : node[key].items) {
        const std::string& name = node[key].is_map() ? entry.key : entry["name"].str();
        if (!name.empty()) scope.variables.set(name, entry.is_map() ? entry["value"] : entry);
      }
    }
    for (const std::string_view key : kRunnerKeys) {
      if (node[key]) scope.runner = node[key];
    }
  }

  void visit(const Value& written, PipelineScope scope) {
    const Value& node = written["extends"] ? reading_.keep(extended(written, 0)) : written;
    if (!reading_.may_build(node)) return;
    enter(scope, node);
    const bool is_job =
        std::ranges::any_of(kCommandKeys, [&](std::string_view key) { return node[key] && !node[key].is_map(); });
    if (is_job) return reading_.attempt(node.location(), [&] { run_job(node, scope); });
    for (const Value& child : node.items) {
      // A job whose name starts with a dot only serves others.
      if (!child.items.empty() && !child.key.starts_with('.')) visit(child, scope);
    }
  }

  static std::vector<Value> rows_of(const Value& job) {
    std::vector<Value> rows;
    for (const Value& matrix : job["parallel"]["matrix"].as_list()) {
      extend(rows, matrix_rows(matrix));
      if (rows.size() > kMostMatrixRows) throw Error("its matrix has too many rows", Error::Kind::limit);
    }
    if (!rows.empty()) return rows;
    const Value& setup = job["matrix"]["setup"] ? job["matrix"]["setup"] : job["matrix"];
    Value single;
    single.set("matrix", setup);
    return matrix_rows(setup.is_list() ? single : setup);
  }

  /// Fills in Buildkite's `{{matrix.NAME}}`. The placeholders of other systems are unknown.
  PlacedText filled(const PlacedText& text, const Value& row) const {
    PlacedText result;
    const std::string_view all = text.text;
    std::size_t from = 0;
    for (std::size_t at = 0; (at = all.find_first_of("${<", from)) != std::string_view::npos;) {
      result.append(text.substr(from, at - from));
      const std::string_view rest = all.substr(at, 200);
      const bool opens =
          rest.starts_with("{{") || rest.starts_with("${{") || rest.starts_with("<< p") || rest.starts_with("<<p");
      const std::size_t close = opens ? rest.find(rest[0] == '<' ? ">>" : "}}") : std::string_view::npos;
      if (close == std::string_view::npos) {
        result.append(text.substr(at, 1));
        from = at + (is_buildkite_ && rest.starts_with("$$") ? 2 : 1);
        continue;
      }
      const std::string_view name = trim(rest.substr(2, close - 2));
      const Value& value = name.starts_with("matrix") ? row[name.substr(name.find('.') + 1)] : row["*"];
      append_within_limit(result, value ? value.text : Value::unknown("parameter").text);
      from = at + close + 2;
    }
    result.append(text.substr(from));
    return result;
  }

  void add_commands(PlacedText& script, const Value& commands, const Value& row) const {
    append_within_limit(script, filled(commands.text, row));
    script.append("\n", {});
    if (!commands.is_list()) return;
    for (const Value& command : commands.items) add_commands(script, command, row);
  }

  void run_job(const Value& job, const PipelineScope& scope) {
    for (const Value& row : rows_of(job)) {
      Value variables = scope.variables;
      variables.merge(row);
      for (const char* name : {"CI_PROJECT_DIR", "BUILDKITE_BUILD_CHECKOUT_PATH"})
        variables.set(name, Value::of(kWorkspace));
      PlacedText script;
      for (Value& variable : variables.items) {
        variable.text = filled(variable.text, row);
        // A value that names another variable is expanded by the shell, as the runner would do it.
        if (!contains(variable.str(), "$") || variable.str().find_first_of("\"`\\") != std::string::npos) continue;
        script.append(variable.key + "=\"", {});
        script.append(variable.text);
        script.append("\"\n", {});
      }
      for (const std::string_view key : kCommandKeys) add_commands(script, job[key], row);
      Machine machine(reading_, Value::of(filled(to_json(scope.runner), row)));
      machine.run(script, variables, std::string(kWorkspace));
      machine.finish(path_);
    }
  }

  Reading& reading_;
  const std::string& path_;
  const Value& document_;
  bool is_buildkite_;
};

}  // namespace

bool is_pipeline(std::string_view path) {
  if ((!path.ends_with(".yml") && !path.ends_with(".yaml")) || is_workflow(path)) return false;
  constexpr auto kSystems =
      std::to_array<std::string_view>({"gitlab", "buildkite", "circleci", "pipelines", "travis", "drone", "woodpecker",
                                       "buildspec", "jenkins", "taskfile"});
  return std::ranges::any_of(name_words(path), [&](const std::string& word) { return has(kSystems, word); }) &&
         !is_compose_file(path);
}

void read_pipeline(Reading& reading, const std::string& path) {
  if (!is_template(path) && reading.may_build(reading.files().text(path))) PipelineReader(reading, path).read();
}

}  // namespace abibot::stated
