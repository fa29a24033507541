#include "bot/formats/formats.hpp"

#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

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

bool is_conda_name(std::string_view name, std::string_view folder) {
  const auto names_environment = [](std::string_view text) { return contains(text, "env") || contains(text, "conda"); };
  return ends_with_any(name, {".yml", ".yaml"}) && (names_environment(name) || names_environment(folder));
}

/// The first that accepts a file reads it.
constexpr std::array kFormats = {
    FileFormat{FileRole::cargo_manifest, [](auto name, auto) { return name == "cargo.toml"; }, read_cargo_manifest},
    FileFormat{FileRole::cargo_lock, [](auto name, auto) { return name == "cargo.lock"; }, read_cargo_lock},
    FileFormat{FileRole::context, [](auto name, auto) { return name == "context.yaml" || name == "context.yml"; },
               read_context},
    FileFormat{FileRole::python_project, [](auto name, auto) { return name == "pyproject.toml"; }, read_pyproject},
    FileFormat{FileRole::python_project, [](auto name, auto) { return name == "setup.cfg"; }, read_setup_cfg},
    FileFormat{FileRole::python_project, [](auto name, auto) { return name == "setup.py"; }, read_setup_py},
    FileFormat{FileRole::python_project, [](auto name, auto) { return name == "pipfile"; }, read_pipfile},
    FileFormat{FileRole::python_lock, [](auto name, auto) { return name == "poetry.lock"; }, read_poetry_lock},
    FileFormat{FileRole::python_lock, [](auto name, auto) { return name == "pdm.lock"; }, read_pdm_lock},
    FileFormat{FileRole::python_lock, [](auto name, auto) { return name == "pipfile.lock"; }, read_pipfile_lock},
    FileFormat{FileRole::python_lock, [](auto name, auto) { return name == "pylock.toml"; }, read_pylock},
    FileFormat{FileRole::conda_environment, [](auto name, auto) { return name == "pixi.toml"; }, read_pixi},
    FileFormat{FileRole::conda_environment, is_conda_name, read_conda_environment},
    FileFormat{FileRole::python_lock, [](auto name, auto) { return name == "uv.lock"; }, read_uv_lock},
    FileFormat{FileRole::uv_settings, [](auto name, auto) { return name == "uv.toml"; }, read_uv_toml},
    FileFormat{FileRole::shell_script, [](auto name, auto) { return ends_with_any(name, {".sh", ".bash"}); }, nullptr},
    FileFormat{FileRole::dockerfile, is_dockerfile_name, nullptr},
    FileFormat{FileRole::requirements, is_requirements_name, read_requirements},
};

}  // namespace

const FileFormat* format_named(std::string_view path) {
  const std::string name = lower(base_name(path));
  const std::string folder = lower(base_name(folder_of(path)));
  const auto* found =
      std::ranges::find_if(kFormats, [&](const FileFormat& format) { return format.accepts(name, folder); });
  return found == kFormats.end() ? nullptr : found;
}

const FileFormat& requirements_format() {
  return *format_named("requirements.txt");
}

const FileFormat* format_of(std::string_view path, const Config& config) {
  if (const FileFormat* format = format_named(path)) {
    return contains(path, "node_modules/") || contains(path, "site-packages/") ? nullptr : format;
  }
  const bool configured = std::ranges::any_of(config.targets, [&](const auto& rule) { return has(rule.files, path); });
  return configured ? &requirements_format() : nullptr;
}

bool is_source_file(std::string_view path) {
  return ends_with_any(path, {".py",   ".pyi", ".ipynb", ".c",    ".cc",  ".cpp", ".cu", ".cuh", ".h",
                              ".hpp",  ".rs",  ".go",    ".java", ".js",  ".jsx", ".ts", ".tsx", ".css",
                              ".html", ".md",  ".mdx",   ".rst",  ".png", ".jpg", ".svg"}) &&
         format_named(path) == nullptr;
}

FilePins read_pin_file(const FileFormat& format, const PinFile& file, const Config& config) {
  FilePins result;
  if (format.read != nullptr) attempt(result, {file.path}, [&] { result = format.read(file, config); });
  for_each_pin(result, [&](Pin& pin) { name_library(pin, config); });
  if (!result.cargo) return result;
  for (auto* list : {&result.cargo->dependencies, &result.cargo->workspace_dependencies}) {
    for (CargoDependency& dependency : *list) name_library(dependency.pin, config);
  }
  return result;
}

}  // namespace abibot
