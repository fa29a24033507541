#include "bot/builds/stated/machine.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/scope/scope.hpp"

namespace abibot::stated {
namespace {

constexpr int kDeepestTools = 10;

bool names_arm(const Value& labels) {
  constexpr auto kWords = std::to_array<std::string_view>({"arm", "arm64", "aarch64", "graviton", "sbsa"});
  return std::ranges::any_of(name_words(shown(labels.str())),
                             [&](const std::string& word) { return !labels.has_unknown() && has(kWords, word); }) ||
         std::ranges::any_of(labels.items, names_arm);
}

/// Empty for a platform that abibot does not check.
std::string machine_of(std::string_view platform) {
  const auto words = name_words(platform);
  if (has(words, "windows") || has(words, "darwin")) return "";
  if (has(words, "arm64") || has(words, "aarch64")) return "aarch64";
  return has(words, "amd64") || has(words, "x86") ? "x86_64" : "";
}

BuildArgument argument_of(const Value& value, const Location& stated) {
  Location location = value.location();
  if (location.line == 0) location = {stated.file, stated.line};
  if (value.has_unknown() || value.str().empty() || !value.text.unbroken(0, value.str().size())) location.column = 0;
  return {shown(value.str()), location, value.has_unknown()};
}

}  // namespace

std::string Invocation::absolute(std::string_view path) const {
  if (is_unknown(path.substr(0, 1)) || contains(path, "://")) return std::string(path);
  if (is_unknown(folder.substr(0, 1)) && !path.starts_with('/')) return folder + "/" + std::string(path);
  return "/" + resolve_path(path.starts_with('/') ? "" : folder, path).value_or("");
}

void Request::add_argument(const PlacedText& text, const Invocation& call) {
  const std::size_t equals = text.text.find('=');
  const std::string name = text.text.substr(0, equals);
  if (name.empty() || is_unknown(name)) return;
  Value value = equals == std::string::npos ? call.environment[name] : Value::of(text.substr(equals + 1));
  if (value) args.set(name, std::move(value));
}

void Request::add_platforms(const PlacedText& list) {
  for (const PlacedText& platform : pieces_of(list, ", \n")) platforms.push_back(platform.text);
}

void Request::add_tags(const PlacedText& list) {
  for (const PlacedText& name : pieces_of(list, ",\n")) tags.push_back(name.text);
}

void Request::add_output(const PlacedText& fields) {
  for (const PlacedText& field : pieces_of(fields, ",\"")) {
    if (field.text == "type=registry" || (field.text.starts_with("push=") && field.text != "push=false")) push = true;
    if (field.text.starts_with("name=")) add_tags(field.substr(5));
  }
}

Machine::Machine(Reading& reading, const Value& labels) : reading_(reading), disk_(reading.files()) {
  reading.count_run();
  if (names_arm(labels)) platform_ = "aarch64";
  check_out(std::string(kWorkspace));
}

void Machine::check_out(const std::string& folder) {
  disk_.mount(folder, "");
  checkouts_.insert(checkouts_.begin(), folder);
}

std::optional<std::string> Machine::repository_path(std::string_view absolute) const {
  std::optional<std::string> path;
  if (is_unknown(absolute.substr(0, 1))) {
    // A path that starts with an unknown folder, as in `$ROOT/docker/Dockerfile`, is taken to start at the root.
    const std::size_t end = absolute.find(kMarkEnd);
    if (absolute.substr(end + 1).starts_with('/'))
      path = resolve_path("", replace_all(absolute.substr(end + 1), "/..", ""));
  } else if (const auto root =
                 std::ranges::find_if(checkouts_, [&](const auto& folder) { return lies_in(absolute, folder); });
             root != checkouts_.end()) {
    path = resolve_path("", absolute.substr(root->size()));
  }
  return path && !is_unknown(*path) ? reading_.files().resolve(*path) : std::nullopt;
}

bool Machine::build(Request request) {
  const auto file = repository_path(request.file);
  if (!file || !reading_.files().is_file(*file)) return false;
  Build build{.file = *file,
              .context = repository_path(request.context).value_or(""),
              .stage = is_unknown(request.stage) ? "" : lower(trim(request.stage)),
              .published = request.push,
              .location = {request.location.file, request.location.line}};
  for (const Value& value : request.args.items) {
    if (value) build.args[value.key] = argument_of(value, request.location);
  }
  for (const std::string& name : request.tags) add_once(build.tags, shown(name));
  std::vector<std::string> machines;
  for (const std::string& platform : request.platforms) {
    add_once(machines, is_unknown(platform) || platform == "local" ? platform_ : machine_of(platform));
  }
  if (machines.empty()) machines.push_back(platform_);
  for (const std::string& machine : machines) {
    reading_.count_run();
    if (!machine.empty()) builds_.emplace_back(build).platform = machine;
  }
  return true;
}

void Machine::tag(const std::string& source, const std::string& name) {
  for (Build& build : builds_) {
    if (has(build.tags, shown(source)) || has(build.tags, shown(source) + ":latest")) add_once(build.tags, shown(name));
  }
}

void Machine::push(const std::string& name) {
  const auto named = [&](const Build& build) { return has(build.tags, shown(name)); };
  const bool known = std::ranges::any_of(builds_, named);
  for (Build& build : builds_) build.published = build.published || !known || named(build);
}

bool Machine::finish(const std::string& caller) {
  const bool any = !builds_.empty();
  for (Build& build : std::exchange(builds_, {})) {
    if (build.location.file != caller) reading_.mark_used(build.location.file);
    reading_.add(std::move(build));
  }
  return any;
}

Machine::Level::Level(Machine& machine) : machine_(machine) {
  if (machine.depth_ >= kDeepestTools) {
    throw Error(fmt::format("Makefiles and actions call each other more than {} deep", kDeepestTools),
                Error::Kind::limit);
  }
  ++machine.depth_;
}

std::string folder_on_machine(std::string_view path) {
  return std::string(kWorkspace) + (folder_of(path).empty() ? "" : "/" + std::string(folder_of(path)));
}

}  // namespace abibot::stated
