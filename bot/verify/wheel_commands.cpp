#include "bot/verify/wheel_commands.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/import_graph.hpp"
#include "analyzers/wheel/python_imports.hpp"
#include "bot/verify/image_commands.hpp"
#include "bot/verify/repeat_install.hpp"
#include "bot/verify/shell.hpp"

namespace abibot {
namespace {

/// The most extensions of one target that get commands.
constexpr std::size_t kMostProbed = 4;

/// The part of a mangled name that a changed signature keeps.
std::string name_to_grep(const Finding& finding) {
  const auto name = finding.entity.substr(finding.entity.rfind(':') + 1);
  return is_module_name(name) && contains(finding.symbol, name) ? name : finding.symbol;
}

std::string expected_failure(const Finding& finding) {
  if (finding.rule == Rule::missing_symbol)
    return "undefined symbol: " + finding.symbol + ", or another that is listed";
  if (finding.rule == Rule::missing_version) return "version " + finding.version + " not found";
  if (finding.rule == Rule::executable_stack) return "cannot enable executable stack";
  if (finding.rule == Rule::c_api_mismatch) return "an ImportError or ValueError that names " + finding.entity;
  if (finding.rule == Rule::layout_mismatch) return "a crash, though a clean exit does not rule out later damage";
  return finding.library + ": cannot open shared object file";
}

class WheelProbes {
 public:
  WheelProbes(const Config& config, const PackageSet& packages)
      : config_(config),
        packages_(packages),
        environment_(packages.environment()),
        target_(environment_.target),
        contained_(has_dockerfile(target_) || target_.image) {
    if (!environment_.prefix.empty() && has_dockerfile(target_))
      python_ = shell_quote(environment_.prefix + "/bin/python");
    if (!contained_ && !environment_.python_guessed) python_ = shell_quote("python" + environment_.interpreter.python);
  }

  void confirm(const Finding& finding, std::vector<Verification>& commands) const {
    const auto names = with_providers({finding.subject});
    std::vector<std::string> modules = {"ctypes", "sys"};
    extend(modules, modules_of(names));
    const auto own = module_of(finding.subject);
    std::erase(modules, own);
    // A package may catch its own ImportError, so the binary is loaded first.
    auto script =
        fmt::format("import {}; ctypes.CDLL(sys.argv[1]){}", join(modules, ", "), own.empty() ? "" : "; import " + own);
    // A table is asked for only when the module itself is imported.
    if (finding.rule == Rule::c_api_mismatch && is_named_as_module(finding.object) &&
        is_module_name(python_module_of(finding.object)))
      script += "; import " + python_module_of(finding.object);
    const auto object = file_word(finding.subject, finding.object);
    commands.push_back(command(names, fmt::format("{} -c \"{}\" {} && echo ok", python_, script, object),
                               outcomes("ok", expected_failure(finding))));
    if (finding.rule != Rule::missing_symbol) return;

    const auto grep = "grep -F -- " + shell_quote(name_to_grep(finding));
    auto shown = fmt::format("nm -D -u {} | {}", object, grep);
    for (const auto& provider : finding.related) {
      const auto library = library_path(provider, finding.library);
      if (library.empty()) continue;
      shown += fmt::format("; nm -D --defined-only {} | {}", file_word(provider, library), grep);
      break;
    }
    const auto instead = finding.provided.empty() ? "no definition of it" : "a definition of " + finding.provided;
    commands.push_back(
        command(names, "{ " + shown + "; }",
                outcomes("a definition of each name marked U", "U " + finding.symbol + " and " + instead) +
                    (contained_ ? "; this needs binutils in the image" : "")));
  }

  void import_all(const std::vector<std::string>& consumers, std::vector<Verification>& commands) const {
    const auto names = with_providers(consumers);
    const auto modules = modules_of(names);
    if (modules.empty()) return;
    commands.push_back(command(names, fmt::format("{} -c \"import {}\" && echo ok", python_, join(modules, ", ")),
                               outcomes("ok", "an ImportError")));
  }

 private:
  /// Providers come first.
  std::vector<std::string> with_providers(const std::vector<std::string>& consumers) const {
    std::vector<std::string> names;
    for (const auto& consumer : consumers) {
      for (const auto& provider : packages_.providers_of(consumer)) add_once(names, provider);
    }
    // What another provider brings along needs neither a word of its own nor an import.
    const auto brought = environment_.dependencies_of({names.begin(), names.end()});
    std::erase_if(names, [&](const std::string& name) {
      return brought.contains(name) && environment_.find(name)->origin == Installed::Origin::dependency;
    });
    for (const auto& consumer : consumers) add_once(names, consumer);
    return names;
  }

  std::string module_of(const std::string& name) const {
    const Library* library = config_.library_of_wheel(name);
    auto known = library != nullptr ? replace_all(library->module, "{cuda_major}", target_.cuda_major()) : "";
    const Package& package = *packages_.native(name);
    if (is_module_name(known) && package.files.contains(known + "/__init__.py")) return known;
    for (const auto& path : package.binaries()) {
      const auto top = path.substr(0, path.find_first_of("/."));
      const bool importable =
          contains(path, "/") ? package.files.contains(top + "/__init__.py") : !top.starts_with("lib");
      if (importable && is_module_name(top)) return top;
    }
    return {};
  }

  std::vector<std::string> modules_of(const std::vector<std::string>& names) const {
    std::vector<std::string> modules;
    for (const auto& name : names) {
      if (const auto module = module_of(name); !module.empty()) add_once(modules, module);
    }
    return modules;
  }

  std::string library_path(const std::string& provider, const std::string& soname) const {
    const Package* package = packages_.native(provider);
    if (package == nullptr || soname.empty()) return {};
    const auto paths = package->binaries();
    const auto found =
        std::ranges::find_if(paths, [&](const auto& path) { return base_name(path).starts_with(soname); });
    return found != paths.end() ? *found : "";
  }

  /// A shell word for an installed file.
  std::string file_word(const std::string& name, const std::string& path) const {
    if (!contained_) return shell_quote("./" + path);
    if (const auto& package = environment_.find(name)->package) return shell_quote(package->root + "/" + path);
    constexpr std::string_view kLocate =
        "import importlib.metadata as m, sys; print(m.distribution(sys.argv[1]).locate_file(sys.argv[2]))";
    return fmt::format(R"sh("$({} -c "{}" {} {})")sh", python_, kLocate, shell_quote(name), shell_quote(path));
  }

  Verification command(const std::vector<std::string>& names, const std::string& probe,
                       const std::string& expect) const {
    if (has_dockerfile(target_)) {
      const bool driver =
          std::ranges::any_of(names, [&](const auto& name) { return needs_driver(*packages_.native(name)); });
      const auto options = driver ? std::vector<std::string>{"--gpus", "all"} : std::vector<std::string>();
      return {target_.name,
              build_command(target_) + " && " + run_in(target_, built_tag(target_), "sh", {"-c", probe}, options),
              expect};
    }
    const auto pip = contained_ ? "PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install -q"
                                : python_ + " -m pip install -q --target .";
    auto steps = install_commands(environment_, names, config_, pip);
    steps.push_back(probe);
    const auto script = join(steps, " && ");
    if (!contained_) return {target_.name, "(cd \"$(mktemp -d)\" && " + script + ")", expect};
    const Runtime& runtime = environment_.runtime;
    return {target_.name, run_in(target_, runtime.reference, "sh", {"-c", script}, loader_options(target_, runtime)),
            expect};
  }

  const Config& config_;
  const PackageSet& packages_;
  const Environment& environment_;
  const Target& target_;
  /// The commands run in a container.
  bool contained_;
  /// A shell word.
  std::string python_ = "python3";
};

}  // namespace

std::vector<Verification> wheel_commands(const Config& config, const PackageSet& packages, const Scope& scope,
                                         const std::vector<Finding>& findings) {
  const WheelProbes probes(config, packages);
  std::vector<Verification> commands;
  std::vector<std::string> probed;
  for (const auto& finding : findings) {
    const bool loads =
        finding.rule != Rule::cuda_mismatch && !finding.object.empty() && packages.native(finding.subject) != nullptr;
    if (finding.severity != Severity::error || !loads || has(probed, finding.subject) || probed.size() == kMostProbed)
      continue;
    probed.push_back(finding.subject);
    probes.confirm(finding, commands);
  }
  if (!commands.empty()) return commands;

  for (const auto& name : scope.affected) {
    if (packages.native(name) == nullptr || probed.size() == kMostProbed) continue;
    const Installed& installed = *packages.environment().find(name);
    const bool led_to = installed.pin && scope.pinned.contains(installed.pin->name) && installed.pin->library.empty();
    if (!scope.moved.contains(name) || scope.pinned.contains(name) || led_to ||
        installed.origin == Installed::Origin::pin) {
      probed.push_back(name);
    }
  }
  probes.import_all(probed, commands);
  return commands;
}

}  // namespace abibot
