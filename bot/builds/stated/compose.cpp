#include <algorithm>
#include <cctype>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/scope/scope.hpp"
#include "bot/builds/stated/expression_functions.hpp"
#include "bot/builds/stated/readers.hpp"

namespace abibot::stated {
namespace {

constexpr int kDeepestCompose = 16;

void require_compose_depth(int depth) {
  if (depth > kDeepestCompose)
    throw Error("its `extends`, `include` or defaults are nested too deeply, or in a circle", Error::Kind::limit);
}

class ComposeProject {
 public:
  ComposeProject(Machine& machine, const Invocation& call, const std::string& env_file)
      : machine_(machine), call_(call) {
    const auto path = machine.repository_path(env_file);
    if (!path || !machine.reading().files().is_file(*path)) return;
    for (PlacedText line : pieces_of(machine.reading().files().placed(*path), "\n")) {
      if (line.text.starts_with("export ")) line = line.substr(7);
      const std::size_t equals = line.text.find('=');
      if (line.text.starts_with('#') || equals == std::string::npos) continue;
      PlacedText value = trimmed(line.substr(equals + 1));
      const char quote = value.text.starts_with('"') || value.text.starts_with('\'') ? value.text[0] : '\0';
      value = quote != '\0' ? value.substr(1, value.text.find(quote, 1) - 1)
                            : trimmed(value.substr(0, value.text.find(" #")));
      const std::string name(trim(line.text.substr(0, equals)));
      if (!call.environment[name]) call_.environment.set(name, Value::of(quote == '\'' ? value : substitute(value, 0)));
    }
  }

  /// Merges a file's services into those that were read before. Its paths start at `folder`.
  void read(const std::string& path, const std::string& folder, int depth) {
    require_compose_depth(depth);
    machine_.reading().count_run();
    const Value& document = machine_.reading().document(path);
    for (const Value& entry : document["include"].as_list()) {
      for (const Value& name : (entry.is_map() ? entry["path"] : entry).as_list()) {
        const auto included = machine_.repository_path(Invocation{folder}.absolute(text(name).text));
        if (included) read(*included, folder_on_machine(*included), depth + 1);
      }
    }
    for (const Value& service : document["services"].items) {
      Service& merged = services_[service.key];
      if (merged.request.context.empty()) merged.request.context = folder;
      apply(merged, path, service, folder, depth);
    }
  }

  void build(const Selection& selection) {
    for (auto& [name, service] : services_) {
      if (!service.builds || (!selection.targets.empty() && !has(selection.targets, name))) continue;
      Request& request = service.request;
      request.file = Invocation{request.context}.absolute(service.dockerfile);
      request.args.merge(selection.args);
      request.push = selection.push;
      if (request.platforms.empty()) request.add_platforms(service.platform);
      machine_.build(std::move(request));
    }
  }

 private:
  struct Service {
    bool builds = false;
    std::string dockerfile = "Dockerfile";
    PlacedText platform;
    Request request;
  };

  PlacedText text(const Value& value) const {
    return substitute(value.kind == Value::Kind::number ? printed(value) : value.text, 0);
  }

  /// `$NAME`, `${NAME}`, and the forms with `-`, `+` and `?`. A variable without a default is the user's to set.
  PlacedText substitute(const PlacedText& source, int depth) const {
    require_compose_depth(depth);
    const std::string_view all = source.text;
    PlacedText result;
    std::size_t from = 0;
    for (std::size_t at = 0; (at = all.find('$', from)) != std::string_view::npos && at + 1 < all.size();) {
      result.append(source.substr(from, at - from));
      const bool braced = all[at + 1] == '{';
      const std::size_t start = at + (braced ? 2 : 1);
      std::size_t end = start;
      while (end < all.size() && (std::isalnum(static_cast<unsigned char>(all[end])) != 0 || all[end] == '_')) ++end;
      const std::string_view name = all.substr(start, end - start);
      from = end;
      if (name.empty()) {
        result.append(source.substr(at, 1));
        from = at + (all[at + 1] == '$' ? 2 : 1);
        continue;
      }
      for (int open = braced ? 1 : 0; open > 0; ++from) {
        if (from == all.size()) throw Error("a `${` is not closed");
        open += all[from] == '{' ? 1 : all[from] == '}' ? -1 : 0;
      }
      const Value value = call_.environment[name];
      const bool colon = braced && all[end] == ':';
      const char sign = braced ? all[end + (colon ? 1 : 0)] : '}';
      const bool set = value && !(colon && value.str().empty());
      if ((sign == '-' && !set) || (sign == '+' && set)) {
        const std::size_t word = end + (colon ? 2 : 1);
        append_within_limit(result, substitute(source.substr(word, from - 1 - word), depth + 1));
      } else if (sign != '+') {
        append_within_limit(result, value ? value.text : Value::unknown(name).text);
      }
    }
    result.append(source.substr(from));
    return result;
  }

  void apply(Service& service, const std::string& path, const Value& written, const std::string& folder, int depth) {
    require_compose_depth(depth);
    if (const Value& extends = written["extends"]) {
      const auto other =
          extends["file"] ? machine_.repository_path(Invocation{folder}.absolute(text(extends["file"]).text)) : path;
      const std::string& name = (extends.is_map() ? extends["service"] : extends).str();
      if (other) {
        apply(service, *other, machine_.reading().document(*other)["services"][name],
              *other == path ? folder : folder_on_machine(*other), depth + 1);
      }
    }
    Request& request = service.request;
    if (written["image"]) request.tags = {text(written["image"]).text};
    if (written["platform"]) service.platform = text(written["platform"]);
    const Value& build = written["build"];
    if (!build) return;
    const Value& context = build.is_map() ? build["context"] : build;
    if (context) request.context = Invocation{folder}.absolute(text(context).text);
    service.builds = !build["dockerfile_inline"];
    request.location = build.location().line > 0 ? build.location() : Location{path};
    if (build["dockerfile"]) service.dockerfile = text(build["dockerfile"]).text;
    if (build["target"]) request.stage = text(build["target"]).text;
    for (const Value& platform : build["platforms"].as_list()) request.add_platforms(text(platform));
    for (const Value& tag : build["tags"].as_list()) request.add_tags(text(tag));
    for (const Value& argument : build["args"].items) {
      if (build["args"].is_list()) {
        request.add_argument(text(argument), call_);
      } else {
        request.args.set(argument.key, argument ? Value::of(text(argument)) : call_.environment[argument.key]);
      }
    }
  }

  Machine& machine_;
  /// Its environment also has what the `.env` file sets.
  Invocation call_;
  std::map<std::string, Service> services_;
};

std::vector<std::string> default_compose_files(const Machine& machine, const Invocation& call) {
  for (const std::string stem : {"compose", "docker-compose"}) {
    for (const std::string ending : {".yaml", ".yml"}) {
      if (machine.repository_path(call.absolute(stem + ending))) {
        return {call.absolute(stem + ending), call.absolute(stem + ".override.yaml"),
                call.absolute(stem + ".override.yml")};
      }
    }
  }
  return {};
}

}  // namespace

bool is_compose_file(std::string_view path) {
  return (path.ends_with(".yaml") || path.ends_with(".yml")) && has(name_words(base_name(path)), "compose") &&
         !is_workflow(path);
}

void read_compose_file(Reading& reading, const std::string& path) {
  if (is_template(path) || !contains(reading.files().text(path), "build")) return;
  Machine machine(reading, {});
  const Invocation call = {folder_on_machine(path), {}, {path}};
  Selection selection{.files = default_compose_files(machine, call)};
  if (const std::string own = call.absolute(base_name(path)); !has(selection.files, own)) selection.files = {own};
  const auto is_used = [&](const std::string& file) {
    return reading.was_used(machine.repository_path(file).value_or(""));
  };
  if (std::ranges::any_of(selection.files, is_used)) return;
  run_compose(machine, call, selection);
  machine.finish(path);
}

void run_compose(Machine& machine, const Invocation& call, const Selection& selection) {
  const std::vector<std::string> files =
      selection.files.empty() ? default_compose_files(machine, call) : selection.files;
  const auto first = files.empty() ? std::nullopt : machine.repository_path(files.front());
  if (!first) return;
  const std::string folder = folder_on_machine(*first);
  ComposeProject project(machine, call, selection.env_file.empty() ? folder + "/.env" : selection.env_file);
  for (const std::string& file : files) {
    if (const auto path = machine.repository_path(file))
      machine.reading().attempt({*path}, [&] { project.read(*path, folder, 0); });
  }
  project.build(selection);
}

}  // namespace abibot::stated
