#include <algorithm>
#include <array>
#include <set>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/scope/scope.hpp"
#include "bot/builds/stated/hcl_evaluator.hpp"
#include "bot/builds/stated/matrix.hpp"
#include "bot/builds/stated/readers.hpp"

namespace abibot::stated {
namespace {

constexpr int kDeepestInheritance = 32;
constexpr auto kBakeAttributes = std::to_array<std::string_view>(
    {"args", "context", "contexts", "dockerfile", "dockerfile-inline", "output", "platforms", "tags", "target"});

HclExpression expression_of_json(const Value& value) {
  if (value.kind == Value::Kind::text) return parse_hcl_template(value.text);
  if (!value.is_list() && !value.is_map()) return {.value = value};
  HclExpression result{.kind = value.is_list() ? HclExpression::Kind::list : HclExpression::Kind::object};
  for (const Value& item : value.items) {
    if (value.is_map()) result.operands.push_back({.value = Value::of(item.key)});
    result.operands.push_back(expression_of_json(item));
  }
  return result;
}

HclBlock definition_of_json(const Value& document) {
  HclBlock file;
  for (const Value& section : document.items) {
    if (!has(std::to_array<std::string_view>({"variable", "function", "group", "target"}), section.key)) {
      file.attributes.push_back({section.key, expression_of_json(section)});
      continue;
    }
    for (const Value& entry : section.items) {
      HclBlock& block = file.blocks.emplace_back(HclBlock{section.key, entry.key, entry.location()});
      for (const Value& attribute : entry.items)
        block.attributes.push_back({attribute.key, expression_of_json(attribute)});
    }
  }
  return file;
}

void merge_attributes(Value& attributes, const Value& later) {
  for (const Value& item : later.items) {
    Value merged = item.is_map() ? attributes[item.key] : Value();
    merged.merge(item);
    if (item) attributes.set(item.key, item.is_map() ? merged : item);
  }
}

/// The targets and groups of bake files that are read together.
class BakeDefinition {
 public:
  BakeDefinition(std::vector<HclBlock> files, const Invocation& call)
      : files_(std::move(files)), evaluator_(files_, call.environment) {
    evaluator_.target = [this](const std::string& name) { return attributes(name); };
    for (const HclBlock& file : files_) {
      for (const HclBlock& block : file.blocks) {
        if (block.type == "target") add_target(block);
        if (block.type == "group") groups_[block.label] = texts(block.find("targets"), {});
      }
    }
  }

  /// The targets that the names of groups and targets stand for.
  std::vector<std::string> select(std::vector<std::string> names) const {
    std::set<std::string> seen;
    std::vector<std::string> found;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string name = names[i];
      if (!seen.insert(name).second) continue;
      if (const auto group = groups_.find(name); group != groups_.end()) extend(names, group->second);
      if (targets_.contains(name)) found.push_back(name);
    }
    return found;
  }

  /// Every group, and every target that does not only serve others as a base.
  std::vector<std::string> entry_points() {
    std::set<std::string> inherited = {"docker-metadata-action"};
    for (const auto& [name, parts] : targets_) {
      for (const Part& part : parts)
        std::ranges::copy(texts(part.block->find("inherits"), part.locals), std::inserter(inherited, inherited.end()));
    }
    std::vector<std::string> names = {"default"};
    for (const auto& [name, members] : groups_) names.push_back(name);
    for (const auto& [name, parts] : targets_) {
      if (!name.starts_with('_') && (!inherited.contains(name) || attributes(name)["tags"])) names.push_back(name);
    }
    return names;
  }

  /// A map, with those of the targets that it inherits.
  Value attributes(const std::string& name) {
    if (const auto known = resolved_.find(name); known != resolved_.end()) return known->second;
    const auto parts = targets_.find(name);
    if (parts == targets_.end()) return Value::map();
    if (++depth_ > kDeepestInheritance)
      throw Error("its targets inherit too deeply, or in a circle", Error::Kind::limit);
    Value result = Value::map();
    for (const Part& part : parts->second) {
      for (const std::string& base : texts(part.block->find("inherits"), part.locals))
        merge_attributes(result, attributes(base));
    }
    for (const Part& part : parts->second) {
      Value own;
      for (const HclAttribute& attribute : part.block->attributes) {
        if (has(kBakeAttributes, attribute.name))
          own.set(attribute.name, evaluator_.evaluate(attribute.value, part.locals));
      }
      merge_attributes(result, own);
    }
    --depth_;
    result.set("name", Value::of(name));
    return resolved_[name] = result;
  }

  const Location& location(const std::string& name) const { return targets_.at(name).front().block->location; }

 private:
  struct Part {
    const HclBlock* block = nullptr;
    Value locals;
  };

  std::vector<std::string> texts(const HclExpression* list, const Value& locals) {
    std::vector<std::string> found;
    if (list == nullptr) return found;
    for (const Value& item : evaluator_.evaluate(*list, locals).as_list()) found.push_back(item.str());
    return found;
  }

  void add_target(const HclBlock& block) {
    const HclExpression* matrix = block.find("matrix");
    const HclExpression* name = block.find("name");
    if (matrix == nullptr || name == nullptr) return targets_[block.label].push_back({&block});
    for (Value& row : matrix_rows(evaluator_.evaluate(*matrix, {}))) {
      const std::string own = evaluator_.evaluate(*name, row).str();
      groups_[block.label].push_back(own);
      targets_[own].push_back({&block, std::move(row)});
    }
  }

  std::vector<HclBlock> files_;
  HclEvaluator evaluator_;
  std::map<std::string, std::vector<Part>> targets_;
  std::map<std::string, std::vector<std::string>> groups_;
  std::map<std::string, Value> resolved_;
  int depth_ = 0;
};

void apply_overrides(Value& attributes, const std::vector<PlacedText>& overrides) {
  std::set<std::string> replaced;
  for (const PlacedText& text : overrides) {
    const std::size_t dot = text.text.find('.');
    const std::size_t equals = text.text.find('=');
    if (equals == std::string::npos || dot > equals || !glob_match(text.text.substr(0, dot), attributes["name"].str()))
      continue;
    std::string key = text.text.substr(dot + 1, equals - dot - 1);
    const bool appends = key.ends_with('+');
    if (appends) key.pop_back();
    if (key == "platform") key = "platforms";
    Value value = Value::of(text.substr(equals + 1));
    if (key.starts_with("args.")) {
      Value args = attributes["args"];
      args.set(key.substr(5), std::move(value));
      attributes.set("args", std::move(args));
    } else if (key == "platforms" || key == "tags" || key == "output") {
      Value list =
          Value::list(replaced.insert(key).second && !appends ? std::vector<Value>() : attributes[key].as_list());
      list.items.push_back(std::move(value));
      attributes.set(key, std::move(list));
    } else {
      attributes.set(key, std::move(value));
    }
  }
}

Request request_of_target(const Value& attributes, const Invocation& call) {
  Request request{.context = call.absolute(replace_all(attributes["context"].str(), "cwd://", "")),
                  .stage = attributes["target"].str(),
                  .args = attributes["args"]};
  request.file =
      Invocation{request.context}.absolute(attributes["dockerfile"] ? attributes["dockerfile"].str() : "Dockerfile");
  for (const Value& platform : attributes["platforms"].as_list()) request.add_platforms(platform.text);
  for (const Value& tag : attributes["tags"].as_list()) request.add_tags(tag.text);
  request.push = attributes["push"].str() == "true";
  for (const Value& output : attributes["output"].as_list()) {
    request.add_output(output.text);
    request.push = request.push || output["type"].str() == "registry" || output["push"].str() == "true";
  }
  return request;
}

/// Returns whether any of the targets builds a Dockerfile of the repository.
bool bake_targets(Machine& machine, const Invocation& call, BakeDefinition& definition, const Selection& selection) {
  std::vector<std::string> names = definition.select(selection.targets);
  // A target that is another's named context is built too, and is the base of whatever names that context.
  std::map<std::string, std::vector<std::string>> aliases;
  for (std::size_t i = 0; i < names.size(); ++i) {
    machine.reading().count_run();
    const Value attributes = definition.attributes(names[i]);
    for (const Value& context : attributes["contexts"].items) {
      if (!context.str().starts_with("target:")) continue;
      for (const std::string& base : definition.select({context.str().substr(7)})) {
        add_once(aliases[base], context.key);
        add_once(names, base);
      }
    }
  }
  bool built = false;
  for (const std::string& name : names) {
    Value attributes = definition.attributes(name);
    apply_overrides(attributes, selection.overrides);
    Request request = request_of_target(attributes, call);
    request.push = request.push || selection.push;
    request.location = definition.location(name);
    extend(request.tags, aliases[name]);
    if (!attributes["dockerfile-inline"] && machine.build(std::move(request))) built = true;
  }
  return built;
}

std::vector<HclBlock> parse_bake_files(Reading& reading, const std::vector<std::string>& paths) {
  std::vector<HclBlock> files;
  for (const std::string& path : paths) {
    reading.attempt({path}, [&] {
      files.push_back(path.ends_with(".json") ? definition_of_json(reading.document(path))
                                              : parse_hcl(reading.files().placed(path)));
    });
  }
  return files;
}

constexpr auto kDefaultBakeFiles = std::to_array<std::string_view>(
    {"docker-bake.json", "docker-bake.hcl", "docker-bake.override.json", "docker-bake.override.hcl"});

std::vector<std::string> default_bake_files(const Machine& machine, const Invocation& call) {
  std::vector<std::string> paths;
  for (const std::string_view name : kDefaultBakeFiles) {
    if (const auto path = machine.repository_path(call.absolute(name))) paths.push_back(*path);
  }
  return paths;
}

}  // namespace

bool is_bake_file(std::string_view path) {
  return (path.ends_with(".hcl") || path.ends_with(".json")) && has(name_words(base_name(path)), "bake");
}

void read_bake_file(Reading& reading, const std::string& path) {
  Machine machine(reading, {});
  Invocation call = {folder_on_machine(path), {}, {path}};
  const auto paths = has(kDefaultBakeFiles, base_name(path)) ? default_bake_files(machine, call) : std::vector{path};
  if (std::ranges::any_of(paths, [&](const std::string& one) { return reading.was_used(one); })) return;
  BakeDefinition definition(parse_bake_files(reading, paths), call);
  const Selection selection{.targets = definition.entry_points()};
  // Its paths start where bake is called, which is the file's folder or else the root.
  if (!bake_targets(machine, call, definition, selection)) {
    call.folder = kWorkspace;
    bake_targets(machine, call, definition, selection);
  }
  machine.finish(path);
}

void run_bake(Machine& machine, const Invocation& call, const Selection& selection) {
  std::vector<std::string> paths =
      selection.files.empty() ? default_bake_files(machine, call) : std::vector<std::string>();
  Selection of_compose = selection;
  of_compose.files.clear();
  for (const std::string& file : selection.files) {
    if (file.ends_with(".yaml") || file.ends_with(".yml")) {
      of_compose.files.push_back(file);
    } else if (const auto path = machine.repository_path(file)) {
      paths.push_back(*path);
    }
  }
  if (!of_compose.files.empty() || (selection.files.empty() && paths.empty())) run_compose(machine, call, of_compose);
  if (paths.empty()) return;
  BakeDefinition definition(parse_bake_files(machine.reading(), paths), call);
  Selection chosen = selection;
  if (chosen.targets.empty()) chosen.targets = {"default"};
  if (std::ranges::any_of(chosen.targets, is_unknown)) chosen.targets = definition.entry_points();
  bake_targets(machine, call, definition, chosen);
}

}  // namespace abibot::stated
