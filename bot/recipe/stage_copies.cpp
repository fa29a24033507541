#include "bot/recipe/stage_copies.hpp"

#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/environments.hpp"

namespace abibot {
namespace {

bool suggests_static_linking(std::string_view text) {
  return contains(text, "-musl") || contains(text, "musl-") || contains(text, "crt-static") || text == "zigbuild" ||
         text == "--zig" || text == "-static" || contains(text, "=-static") || contains(text, " -static ") ||
         text.ends_with(" -static");
}

bool is_compiler_run(const Invocation& call) {
  const auto name = call.program();
  const auto has_word = [&](const char* word) {
    return std::ranges::count(call.command.words, word, &PlacedText::text) > 0;
  };
  if (has_word("--version")) return false;
  if (name == "cargo") return has_word("build") || has_word("install") || has_word("rustc");
  if (name == "go") return (has_word("build") || has_word("install")) && call.variable("CGO_ENABLED") == "1";
  if (name == "cmake") return has_word("--build");
  return has(std::array{"make", "gmake", "ninja", "meson", "bazel", "bazelisk", "scons", "maturin", "rustc", "nvcc",
                        "hipcc", "cc", "c++", "gcc", "g++", "clang", "clang++"},
             name);
}

/// The project's own folder is left out, since most hold only Python.
bool compiles_package(const HeldStep& held) {
  const auto* build = std::get_if<BuildFromSource>(&held.step.action);
  return build != nullptr && build->uses_installed;
}

bool may_hold_programs(const std::string& path) {
  const auto name = base_name(path);
  const auto dot = name.rfind('.');
  const bool has_suffix =
      dot != std::string_view::npos && dot > 0 && name.find_first_of("0123456789*", dot) == std::string_view::npos;
  return (!has_suffix || contains(name, ".so")) && !path.starts_with("/etc/") && !contains(path, "/share/") &&
         name != "include";
}

bool may_hold_libraries(const std::string& path) {
  return may_hold_programs(path) && !contains(path, "/bin/") && !path.ends_with("/bin") &&
         (contains(path, "/lib") || contains(path, ".so") || contains(path, "cuda") || path.starts_with("/opt/") ||
          path == "/usr/local");
}

/// What the other stage has copied itself goes along, as far as this copy takes it.
void pass_on_copies(BuildStage& stage, const BuildStage& from, const StageCopy& copy) {
  for (StageCopy earlier : from.copies) {
    const std::string place = absolute_path("/", earlier.destination);
    if (!earlier.changed || (!lies_in(place, copy.source) && !lies_in(copy.source, place))) continue;
    earlier.destination = lies_in(place, copy.source) ? absolute_path(copy.destination, path_below(place, copy.source))
                                                      : copy.destination;
    add_once(stage.copies, earlier);
  }
}

}  // namespace

void note_toolchain(const Invocation& call) {
  StageToolchain& tools = call.stage.toolchain;
  const auto name = call.program();
  tools.brings_python = tools.brings_python || has(std::array{"conda", "mamba", "micromamba", "pixi", "pyenv"}, name) ||
                        (name == "uv" && !call.variable("UV_PYTHON_INSTALL_DIR").empty());
  const bool is_static =
      std::ranges::any_of(call.command.words, suggests_static_linking, &PlacedText::text) ||
      std::ranges::any_of(std::array{"RUSTFLAGS", "LDFLAGS", "CARGO_BUILD_TARGET", "CC"},
                          [&](const char* variable) { return suggests_static_linking(call.variable(variable)); });
  if (name == "rustup" || is_compiler_run(call)) tools.links_statically = tools.links_statically || is_static;
  tools.compiles = tools.compiles || is_compiler_run(call);
}

void note_stage_copy(BuildStage& stage, const BuildStage& from, StageCopy copy) {
  pass_on_copies(stage, from, copy);
  if (!from.image) return;
  const StageToolchain& tools = from.toolchain;
  const bool of_python = copy.kind != StageCopy::Kind::files;
  copy.image = *from.image;
  copy.changed = from.runs_commands || !from.steps.empty();
  copy.compiled = (tools.compiles || std::ranges::any_of(from.steps, compiles_package)) && !tools.links_statically &&
                  (of_python || may_hold_programs(copy.source));
  if (of_python && tools.brings_python) copy.kind = StageCopy::Kind::files;
  if (copy.kind != StageCopy::Kind::files) {
    const auto made = from.environments.find(environment_holding(from, copy.source));
    copy.python =
        made != from.environments.end() && !made->second.python.empty() ? made->second.python : system_python(from);
  }
  if (copy.compiled || copy.kind != StageCopy::Kind::files || (!of_python && may_hold_libraries(copy.source)))
    add_once(stage.copies, copy);
}

}  // namespace abibot
