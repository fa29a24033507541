#include "tests/environment/world.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/environment/realise.hpp"
#include "bot/rules/check.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

Config memory_config() {
  Config config;
  config.sources.python = {"main"};
  return config;
}

std::string acme_library(const std::string& parameter) {
  return compiled("libacme.so", "int check(" + parameter + ") { return 1; }");
}

}  // namespace

void MemoryWheels::add(const std::string& name, const std::string& version, const Wheel& wheel) {
  const std::string filename = replace_all(name, "-", "_") + "-" + version + wheel.ending;
  const std::string address = wheel.index + "/" + filename;
  listed_[{wheel.index, name}].push_back({.filename = filename, .address = address, .uploaded = wheel.uploaded});

  Package package{.name = name, .version = version, .requires_dist = wheel.requires_dist, .key = address};
  Sha256 digest;
  for (const auto& [path, bytes] : wheel.members) {
    package.files[path] = {.size = bytes.size()};
    digest.update(path + bytes);
  }
  package.read_elf = remembering([members = wheel.members](const std::vector<std::string>& paths) {
    std::vector<ElfReading> readings;
    readings.reserve(paths.size());
    for (const auto& path : paths) readings.push_back({std::make_shared<ElfFacts>(read_elf(members.at(path)))});
    return readings;
  });
  packages_[address] = std::make_shared<Package>(std::move(package));
  digests_[address] = digest.hex();
}

void MemoryWheels::add(const std::string& name, const std::string& version, std::vector<std::string> requires_dist) {
  add(name, version, Wheel{std::move(requires_dist)});
}

std::vector<ReleaseFile> MemoryWheels::files(const PackagePlace& place, const std::string& name) const {
  if (failing_.contains(place.address)) throw Error("it failed", failing_.at(place.address));
  const auto found = listed_.find({place.address, name});
  return found != listed_.end() ? found->second : std::vector<ReleaseFile>();
}

Install pip(const std::vector<std::string>& requirements, const IndexOptions& index) {
  Install install;
  for (std::string_view text : requirements) {
    const PinRole role = text.starts_with("-c ")   ? PinRole::constraint
                         : text.starts_with("-o ") ? PinRole::patch
                         : text.starts_with("-l ") ? PinRole::lock
                                                   : PinRole::requirement;
    const Requirement parsed = parse_requirement(text.substr(role == PinRole::requirement ? 0 : 3));
    install.pins.push_back({.name = parsed.name,
                            .text = parsed.specifier.substr(role == PinRole::lock ? 2 : 0),
                            .location = {"requirements.txt", static_cast<int>(install.pins.size()) + 1, 1},
                            .role = role,
                            .extras = parsed.extras,
                            .marker = parsed.marker,
                            .index = index});
  }
  return install;
}

Install uv(const std::vector<std::string>& requirements, IndexOptions index) {
  if (index.strategy == IndexStrategy::best_match) index.strategy = IndexStrategy::first_index;
  Install install = pip(requirements, index);
  install.installer = Installer::uv;
  return install;
}

std::string compiled(const std::string& soname, const std::string& source, const FileTree& links) {
  static Memo<std::string> built;
  std::string inputs;
  for (const auto& [name, bytes] : links) inputs += " " + name;
  return built.get(soname + source + inputs, [&] {
    const TemporaryFolder folder;
    write_tree(folder.path(), links);
    write_tree(folder.path(), {{"source.cpp", source}});
    must_run(fmt::format("cd {} && gcc -shared -fPIC -o out -Wl,-soname,{},-rpath,'$ORIGIN/../acme' source.cpp{}",
                         shell_quote(folder.path().string()), soname, inputs));
    return read_file(folder.path() / "out");
  });
}

World::World() : sources({.cache_dir = cache.path(), .offline = true}, memory_config()) {}

void World::add_acme() {
  for (const auto& [version, parameter] : {std::pair("1.0", "int"), {"1.1", "int"}, {"2.0", "unsigned"}}) {
    wheels->add("acme", version, {.members = {{"acme/libacme.so", acme_library(parameter)}}});
  }
  add_extension("kernels", "0.3", "int");
  add_extension("kernels", "0.4", "unsigned");
}

void World::add_extension(const std::string& name, const std::string& version, const std::string& parameter,
                          std::vector<std::string> requires_dist) {
  const auto source = "int check(" + parameter + "); extern \"C\" void PyInit__ops() { check(1); }";
  wheels->add(name, version,
              {std::move(requires_dist),
               {{name + "/_ops.abi3.so", compiled("_ops.so", source, {{"libacme.so", acme_library(parameter)}})}}});
}

Environments World::run(const std::vector<Action>& steps) const {
  Target built = target;
  for (const Action& action : steps) {
    built.recipe.steps.push_back({action, {"Dockerfile", static_cast<int>(built.recipe.steps.size()) + 1}});
    if (const auto* install = std::get_if<Install>(&action)) extend(built.pins, install->pins);
  }
  return realise(readers, built, runtime);
}

std::vector<std::string> World::installs(const std::vector<Action>& steps) const {
  return labels_of(run(steps).front());
}

Report World::checked(const std::vector<Action>& steps) const {
  const Environment environment = run(steps).front();
  return check(readers, environment, whole_scope(readers.config, environment));
}

std::vector<std::string> labels_of(const Environment& environment) {
  std::vector<std::string> labels;
  labels.reserve(environment.distributions.size());
  for (const auto& [name, distribution] : environment.distributions) labels.push_back(distribution.label());
  return labels;
}

std::vector<std::string> outline_of(const Report& report) {
  std::vector<std::string> lines;
  lines.reserve(report.findings.size() + report.unchecked.size());
  for (const Finding& finding : report.findings) {
    lines.push_back(fmt::format("{} {} {}", to_string(finding.severity), to_string(finding.rule), finding.subject));
  }
  for (const Unchecked& item : report.unchecked)
    lines.push_back(fmt::format("{} {}", to_string(item.kind), item.subject.name));
  return lines;
}

}  // namespace abibot
