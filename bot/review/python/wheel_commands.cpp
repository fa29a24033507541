#include "bot/review/python/wheel_commands.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/review/image/verify.hpp"
#include "bot/review/python/demand.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

/// The most extensions of one target that get commands.
constexpr std::size_t kMostProbed = 4;
constexpr std::string_view kIdentifierLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

bool is_module_name(std::string_view name) {
  return std::ranges::all_of(split(name, '.'), [](std::string_view part) {
    return !part.empty() && part.find_first_not_of(kIdentifierLetters) == std::string_view::npos;
  });
}

/// The part of a mangled name that a changed signature keeps.
std::string name_to_grep(const Finding& finding) {
  const auto name = finding.entity.substr(finding.entity.rfind(':') + 1);
  return is_module_name(name) && contains(finding.symbol, name) ? name : finding.symbol;
}

class WheelProbes {
 public:
  explicit WheelProbes(const Site& site)
      : site_(site), environment_(site.environment()), target_(environment_.target) {}

  void confirm(const Finding& finding, std::vector<Verification>& commands) const {
    const auto names = with_providers({finding.subject});
    auto modules = modules_of(names);
    std::erase(modules, module_of(finding.subject));
    // A package may catch its own ImportError, so the binary is loaded first.
    auto script = fmt::format("import {}; ctypes.CDLL(sys.argv[1])", join_modules({"ctypes", "sys"}, modules));
    if (const auto own = module_of(finding.subject); !own.empty()) script += "; import " + own;
    const auto object = file_word(finding.subject, finding.object);
    commands.push_back(command(names, fmt::format("python3 -c \"{}\" {}", script, object), expected_failure(finding)));
    if (finding.rule != Rule::missing_symbol) return;

    const auto grep = "grep -F -- " + shell_quote(name_to_grep(finding));
    auto shown = fmt::format("nm -D -u {} | {}", object, grep);
    auto expected = "U " + finding.symbol;
    for (const auto& provider : finding.related) {
      const auto library = library_path(provider, finding.library);
      if (library.empty()) continue;
      shown += fmt::format("; nm -D --defined-only {} | {}", file_word(provider, library), grep);
      expected += finding.provided.empty() ? ", and no definition of it" : ", but " + finding.provided + " is defined";
      break;
    }
    if (target_.image) expected += "; this needs binutils in the image";
    commands.push_back(command(names, "{ " + shown + "; }", expected));
  }

  void import_all(const std::vector<std::string>& consumers, std::vector<Verification>& commands) const {
    const auto names = with_providers(consumers);
    const auto modules = modules_of(names);
    if (modules.empty()) return;
    commands.push_back(command(names, fmt::format("python3 -c \"import {}\"", join(modules, ", ")), "exit status 0"));
  }

 private:
  static std::string join_modules(std::vector<std::string> first, const std::vector<std::string>& more) {
    extend(first, more);
    return join(first, ", ");
  }

  static std::string expected_failure(const Finding& finding) {
    if (finding.rule == Rule::missing_symbol)
      return "undefined symbol: " + finding.symbol + ", or another that is listed";
    if (finding.rule == Rule::missing_version) return "version " + finding.version + " not found";
    if (finding.rule == Rule::layout_mismatch) return "a crash; a clean exit does not rule out later damage";
    return finding.library + ": cannot open shared object file";
  }

  /// Providers come first.
  std::vector<std::string> with_providers(const std::vector<std::string>& consumers) const {
    std::vector<std::string> names;
    for (const auto& consumer : consumers) {
      for (const auto& provider : site_.providers_of(consumer)) add_once(names, provider);
    }
    // What another provider brings along needs neither a word of its own nor an import.
    const auto brought = site_.dependencies_of({names.begin(), names.end()});
    std::erase_if(names, [&](const std::string& name) {
      return brought.contains(name) && environment_.find(name)->origin == Installed::Origin::dependency;
    });
    for (const auto& consumer : consumers) add_once(names, consumer);
    return names;
  }

  std::string module_of(const std::string& name) const {
    const Library* library = site_.python().sources().config.library_of_wheel(name);
    auto known = library != nullptr ? replace_all(library->module, "{cuda_major}", target_.cuda_major()) : "";
    const Package& package = *site_.native(name);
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
    const Package* package = site_.native(provider);
    if (package == nullptr || soname.empty()) return {};
    const auto paths = package->binaries();
    const auto found =
        std::ranges::find_if(paths, [&](const auto& path) { return base_name(path).starts_with(soname); });
    return found != paths.end() ? *found : "";
  }

  /// A shell word for an installed file.
  std::string file_word(const std::string& name, const std::string& path) const {
    if (!target_.image) return shell_quote("./" + path);
    if (const auto& package = environment_.find(name)->preinstalled) return shell_quote(package->root + "/" + path);
    return fmt::format(R"sh("$(python3 -m pip show {} | sed -n "s/^Location: //p")"/{})sh", shell_quote(name),
                       shell_quote(path));
  }

  /// Whether pip would install the distribution's requirements without moving any of `names`.
  bool installs_plainly(const Installed& installed, const std::vector<std::string>& names) const {
    if (installed.pin && installed.pin->name == installed.name && installed.pin->no_deps) return false;
    return std::ranges::all_of(installed.requirements, [&](const Requirement& requirement) {
      return !has(names, requirement.name) || meets(*environment_.find(requirement.name), requirement.specifier);
    });
  }

  static void add_install_words(std::vector<std::string>& words, const Installed& installed) {
    const auto option = [&](std::string_view name, const std::string& url) {
      if (is_url(url)) add_once(words, fmt::format("{}={}", name, display_url(url)));
    };
    option("--index-url", installed.index.index_url);
    for (const auto& url : installed.index.extra_index_urls) option("--extra-index-url", url);
    for (const auto& url : installed.index.find_links) option("--find-links", url);
    const bool direct = installed.pin && installed.pin->name == installed.name && !installed.pin->url.empty();
    words.push_back(direct ? display_url(installed.file->address) : installed.name + "==" + installed.version);
  }

  Verification command(const std::vector<std::string>& names, const std::string& probe,
                       const std::string& expect) const {
    std::vector<std::string> plain;
    std::vector<std::string> alone;
    for (const auto& name : names) {
      const Installed& installed = *environment_.find(name);
      if (installed.preinstalled || installed.origin == Installed::Origin::stated) continue;
      add_install_words(installs_plainly(installed, names) ? plain : alone, installed);
    }
    const std::string pip = target_.image ? "PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install -q"
                                          : "python3 -m pip install -q --target .";
    std::vector<std::string> steps;
    if (!plain.empty()) steps.push_back(pip + " " + shell_join(plain));
    if (!alone.empty()) steps.push_back(pip + " --no-deps " + shell_join(alone));
    steps.push_back(probe);
    const auto script = join(steps, " && ");
    return {target_.name, target_.image ? shell_command(target_, script) : "(cd \"$(mktemp -d)\" && " + script + ")",
            expect};
  }

  const Site& site_;
  const Environment& environment_;
  const Target& target_;
};

}  // namespace

std::vector<Verification> wheel_commands(const Site& site, const WheelScope& scope,
                                         const std::vector<Finding>& findings) {
  const WheelProbes probes(site);
  std::vector<Verification> commands;
  std::vector<std::string> probed;
  for (const auto& finding : findings) {
    const bool loads =
        finding.rule != Rule::cuda_mismatch && !finding.object.empty() && site.native(finding.subject) != nullptr;
    if (finding.severity != Severity::error || !loads || has(probed, finding.subject) || probed.size() == kMostProbed)
      continue;
    probed.push_back(finding.subject);
    probes.confirm(finding, commands);
  }
  if (!commands.empty()) return commands;

  for (const auto& name : scope.affected) {
    const Installed* installed = site.environment().find(name);
    if (site.native(name) == nullptr || probed.size() == kMostProbed) continue;
    const bool led_to =
        installed->pin && scope.pinned.contains(installed->pin->name) && installed->pin->library.empty();
    if (!scope.moved.contains(name) || scope.pinned.contains(name) || led_to ||
        installed->origin == Installed::Origin::pin)
      probed.push_back(name);
  }
  probes.import_all(probed, commands);
  return commands;
}

}  // namespace abibot
