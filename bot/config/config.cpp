#include "bot/config/config.hpp"

#include <algorithm>
#include <cctype>
#include <functional>

#include <fmt/format.h>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/config/encoding.hpp"
#include "bot/config/layer.hpp"
#include "bot/config/yaml.hpp"

namespace abibot {
namespace {

constexpr std::string_view kCatalogue =
#include "catalogue.inc"
    ;

/// Runs the work, and turns what it throws into a usage Error that starts with the file and line.
void naming_file(const std::string& file, const std::function<void()>& work) {
  const auto named = [&](int line, const Error& error) {
    return Error(fmt::format("{}: {}", to_string(Location{file, line}), error.what()), Error::Kind::usage);
  };
  try {
    work();
  } catch (const LineError& error) {
    throw named(error.line(), error);
  } catch (const Error& error) {
    throw named(0, error);
  }
}

void apply_text(Config& config, std::string_view bytes, const ConfigLayer& layer) {
  naming_file(layer.file, [&] { apply_layer(config, parse_yaml(decode_text(bytes)), layer); });
}

void apply_operator_file(Config& config, const std::filesystem::path& file) {
  std::string bytes;
  try {
    bytes = read_file(file, kYamlSizeLimit);
  } catch (const Error& error) {
    throw Error(error.what(), Error::Kind::usage);
  }
  // A pipe has no folder of its own.
  const auto folder = std::filesystem::is_regular_file(file) ? std::filesystem::absolute(file).parent_path()
                                                             : std::filesystem::current_path();
  apply_text(config, bytes, {file.string(), true, folder});
}

}  // namespace

const Library* Config::library_of_crate(std::string_view crate) const {
  // Registries take `-` and `_`, and either letter case, for the same name.
  const auto folded = [](unsigned char letter) { return letter == '_' ? '-' : std::tolower(letter); };
  const auto is_it = [&](const std::string& other) { return std::ranges::equal(crate, other, {}, folded, folded); };
  for (const auto& [name, library] : libraries) {
    if (std::ranges::any_of(library.crates, is_it)) return &library;
  }
  return nullptr;
}

const Library* Config::library_of_wheel(std::string_view distribution) const {
  for (const auto& [name, library] : libraries) {
    if (has(library.wheels, distribution)) return &library;
  }
  return nullptr;
}

const Library* Config::library_in_lockstep(const std::string& distribution) const {
  for (const auto& [name, library] : libraries) {
    if (library.lockstep.wheels.contains(distribution)) return &library;
  }
  return nullptr;
}

std::vector<std::string> Config::run_time_variables() const {
  std::vector<std::string> names = {"GLIBC_TUNABLES", "NVIDIA_REQUIRE_CUDA"};
  for (const auto& [name, library] : libraries) {
    if (!library.lockstep.unless.empty()) names.push_back(library.lockstep.unless);
  }
  return names;
}

std::string parse_repository_config(std::string_view bytes) {
  DataNode document;
  naming_file(std::string(kRepositoryConfig), [&] { document = parse_yaml(decode_text(bytes)); });
  return encode(document);
}

Config load_config(const std::optional<std::string>& repository_text, const std::filesystem::path& operator_file) {
  Config config;
  apply_text(config, kCatalogue, {"config/libraries.yaml", true});
  if (repository_text) {
    const ConfigLayer layer{std::string(kRepositoryConfig)};
    const auto document = decode<DataNode>(run_task({.name = "config", .request = *repository_text}));
    naming_file(layer.file, [&] { apply_layer(config, document, layer); });
  }
  if (!operator_file.empty()) apply_operator_file(config, operator_file);
  return config;
}

}  // namespace abibot
