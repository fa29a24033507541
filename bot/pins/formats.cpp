#include "bot/pins/formats.hpp"

#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/config/encoding.hpp"

namespace abibot {
namespace {

bool ends_with_any(std::string_view name, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

bool is_dockerfile_name(std::string_view name, std::string_view /*folder*/) {
  const bool named = name.starts_with("dockerfile") || name.starts_with("containerfile") ||
                     ends_with_any(name, {".dockerfile", ".containerfile"});
  return named && !ends_with_any(name, {".dockerignore", ".md", ".rst", ".txt", ".py", ".go", ".rs", ".js", ".ts",
                                        ".json", ".yaml", ".yml", ".png", ".svg", ".orig", ".bak", ".patch"});
}

bool is_requirements_name(std::string_view name, std::string_view folder) {
  return ends_with_any(name, {".txt", ".in"}) &&
         (contains(name, "requirements") || contains(name, "constraints") || folder == "requirements");
}

struct PinReader {
  PinFormat format;
  /// Takes the names of the file and of its folder, in lower case.
  bool (*accepts)(std::string_view name, std::string_view folder);
  FilePins (*read)(const PinFile&, const Config&);
};

/// The first that accepts a file reads it.
constexpr std::array kPinReaders = {
    PinReader{PinFormat::cargo_manifest, [](auto name, auto) { return name == "cargo.toml"; }, read_cargo_manifest},
    PinReader{PinFormat::cargo_lock, [](auto name, auto) { return name == "cargo.lock"; }, read_cargo_lock},
    PinReader{PinFormat::context, [](auto name, auto) { return name == "context.yaml" || name == "context.yml"; },
              read_context},
    PinReader{PinFormat::pyproject, [](auto name, auto) { return name == "pyproject.toml"; }, read_pyproject},
    PinReader{PinFormat::uv_lock, [](auto name, auto) { return name == "uv.lock"; }, read_uv_lock},
    PinReader{PinFormat::shell_script, [](auto name, auto) { return ends_with_any(name, {".sh", ".bash"}); },
              read_shell_script},
    PinReader{PinFormat::dockerfile, is_dockerfile_name, read_dockerfile},
    PinReader{PinFormat::requirements, is_requirements_name, read_requirements},
};

void name_library(Pin& pin, const Config& config) {
  if (pin.kind == PinKind::sdk) pin.library = pin.name;
  const Library* library = pin.kind == PinKind::crate   ? config.library_of_crate(pin.name)
                           : pin.kind == PinKind::wheel ? config.library_of_wheel(pin.name)
                                                        : nullptr;
  if (library != nullptr) pin.library = library->name;
}

void name_libraries(FilePins& file, const Config& config) {
  std::vector<std::vector<Pin>*> lists = {&file.pins, &file.listed};
  for (Section& section : file.sections) lists.push_back(&section.pins);
  for (auto* list : lists) {
    for (Pin& pin : *list) name_library(pin, config);
  }
  if (!file.cargo) return;
  for (auto* list : {&file.cargo->dependencies, &file.cargo->workspace_dependencies}) {
    for (CargoDependency& dependency : *list) name_library(dependency.pin, config);
  }
}

}  // namespace

std::optional<PinFormat> format_of(std::string_view path, const Config& config) {
  const std::string name = lower(base_name(path));
  const std::string folder = lower(base_name(folder_of(path)));
  for (const PinReader& reader : kPinReaders) {
    if (!reader.accepts(name, folder)) continue;
    const bool installed = contains(path, "node_modules/") || contains(path, "site-packages/");
    return installed ? std::nullopt : std::optional(reader.format);
  }
  const bool configured = std::ranges::any_of(config.targets, [&](const auto& rule) { return has(rule.files, path); });
  return configured ? std::optional(PinFormat::requirements) : std::nullopt;
}

bool may_hold_pins(std::string_view path, const Config& config) {
  if (format_of(path, config)) return true;
  const std::string name = lower(base_name(path));
  if (name == "cmakelists.txt") return false;
  return ends_with_any(name, {".txt", ".in", ".pip", ".lock", ".list", ".req", ".reqs", "requirements", "constraints"});
}

FilePins read_pin_file(PinFormat format, const std::string& path, std::string_view bytes, const Config& config) {
  FilePins result;
  attempt(result, {path}, [&] {
    const std::string text = decode_text(bytes);
    result = std::ranges::find(kPinReaders, format, &PinReader::format)->read({path, text}, config);
  });
  name_libraries(result, config);
  return result;
}

}  // namespace abibot
