#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/absence.hpp"
#include "analyzers/wheel/platform.hpp"
#include "analyzers/wheel/rules.hpp"

// `load-order`. A process holds one library for each soname, so the copy that the first import brings serves every
// later module, whatever that module's own search path would find.

namespace abibot {
namespace {

/// One DT_NEEDED entry that is met when `root` is imported.
struct LibraryUse {
  const Binary* root = nullptr;
  const Loaded* object = nullptr;
};

/// What `object` takes from `own`, its copy of the library, and `other` lacks: report prose, or empty.
std::string lacking_in(const Binary& other, const Binary& own, const Loaded& object, std::string_view soname) {
  const ElfFacts& facts = object.facts();
  const auto is_defined = [](const ElfVersion& node) { return node.library.empty() && !node.name.empty(); };
  for (const ElfVersion& node : facts.versions) {
    if (node.library == soname && !node.weak && own.facts()->defines_version(node.name) &&
        !other.facts()->defines_version(node.name) && std::ranges::any_of(other.facts()->versions, is_defined))
      return "version " + code(node.name);
  }
  for (const ElfSymbol& symbol : facts.imports) {
    const ElfVersion* node = facts.version(symbol);
    if (symbol.is(ElfSymbol::weak) || (node != nullptr && node->library != soname)) continue;
    const auto name = facts.name(symbol);
    const std::string_view version = node != nullptr ? std::string_view(node->name) : "";
    if (own.facts()->provides(name, symbol.hash, version) && !other.facts()->provides(name, symbol.hash, version))
      return code(shorten(name, 200));
  }
  return {};
}

class LoadOrders {
 public:
  LoadOrders(FileSpace& space, PythonImports& imports, const std::vector<const Module*>& modules)
      : space_(space), imports_(imports) {
    for (const Module* module : modules) {
      consumers_.insert(module->root().package);
      if (module->faults.empty() && is_extension_module(module->root())) add(module->map);
    }
  }

  void report(Report& report) {
    if (std::ranges::none_of(uses_, [&](const auto& entry) { return has_rival(entry.first, entry.second); })) return;
    add_other_packages();
    for (const auto& [soname, copies] : uses_) {
      if (const auto first = interpreters_copy(soname); first.binary != nullptr) {
        report_victims(soname, first, report);
        continue;
      }
      for (const Copy& first : copies) report_victims(soname, first, report);
    }
  }

 private:
  struct Copy {
    const Binary* binary = nullptr;
    std::vector<LibraryUse> uses;
  };

  void add(const LinkMap& map) {
    const Binary* root = map.front().binary;
    for (const Loaded& object : map) {
      for (const auto& dependency : object.dependencies) {
        if (dependency.state != Dependency::State::found || is_glibc_library(dependency.name)) continue;
        if (!known_.emplace(root->package, object.binary, dependency.binary).second) continue;
        auto& copies = uses_[dependency.name];
        auto copy = std::ranges::find(copies, dependency.binary, &Copy::binary);
        if (copy == copies.end()) copy = copies.insert(copy, {dependency.binary});
        copy->uses.push_back({root, &object});
      }
    }
  }

  /// Whether a second file answers to the soname. Only then are other packages worth reading.
  bool has_rival(std::string_view soname, const std::vector<Copy>& copies) {
    const Binary* used = copies.front().binary;
    const auto is_rival = [&](const FileSpace::Named& other) {
      return other.binary != used && (other.binary->package != used->package || used->package->version.empty());
    };
    return copies.size() > 1 || std::ranges::any_of(copies_anywhere(space_, soname, {}), is_rival) ||
           std::ranges::any_of(copies_on_path(space_, {}, 0, soname), is_rival);
  }

  void add_other_packages() {
    std::vector<Binary*> modules;
    for (const Package* package : space_.packages()) {
      if (!consumers_.contains(package) && !package->version.empty()) extend(modules, space_.binaries(*package));
    }
    std::erase_if(modules, [](const Binary* binary) { return !is_named_as_module(binary->member); });
    space_.read(modules);
    for (Binary* module : modules) {
      if (is_loadable(space_.system(), *module) && is_extension_module(*module))
        add(maps_.emplace_back(load_binary(space_, *module, imports_.before(*module->package))));
    }
  }

  /// What Python itself links is there before any import.
  Copy interpreters_copy(std::string_view soname) {
    for (const Loaded& object : imports_.interpreter()) {
      const Dependency* dependency = object.dependency(soname);
      if (dependency != nullptr && dependency->mapped()) return {dependency->binary, {{nullptr, &object}}};
    }
    return {};
  }

  void report_victims(std::string_view soname, const Copy& first, Report& report) {
    for (const Copy& own : uses_.at(soname)) {
      if (own.binary == first.binary || own.binary->facts()->machine != first.binary->facts()->machine) continue;
      for (const LibraryUse& victim : own.uses) {
        const Package* package = victim.root->package;
        const auto cause = std::ranges::find_if(first.uses, [&](const LibraryUse& use) {
          if (use.root == nullptr) return consumers_.contains(package);
          return use.root->package != package &&
                 (consumers_.contains(package) || consumers_.contains(use.root->package));
        });
        if (cause == first.uses.end() || reported_.contains({package, soname})) continue;
        const auto lacking = lacking_in(*first.binary, *own.binary, *victim.object, soname);
        if (lacking.empty()) continue;
        reported_.emplace(package, soname);
        report.findings.push_back(finding_for(soname, {first.binary, {*cause}}, {own.binary, {victim}}, lacking));
      }
    }
  }

  static Finding finding_for(std::string_view soname, const Copy& first, const Copy& own, const std::string& lacking) {
    const Binary& victim = *own.uses.front().root;
    const Binary* cause = first.uses.front().root;
    const std::string earlier = cause == nullptr ? "Python itself" : code(cause->package->label());
    Finding finding{
        .rule = Rule::load_order,
        .severity = Severity::warning,
        .subject = victim.package->name,
        .headline = fmt::format("{} may not load after {}", code(victim.package->label()), earlier),
        .message = fmt::format("{} needs {} of {}, which its copy at {} has. {} loads {}, which lacks it, and the "
                               "first copy that is loaded serves every later module.",
                               victim.shown(), lacking, code(soname), code(own.binary->path),
                               cause == nullptr ? earlier : "If it is imported first, " + cause->shown(),
                               code(first.binary->path)),
        .fix = fmt::format("Put {} on `LD_LIBRARY_PATH`{}.", code(folder_of(own.binary->path)),
                           cause == nullptr ? "" : ", or import " + victim.package->name + " first"),
        .object = victim.object(),
        .library = std::string(soname)};
    if (cause != nullptr) relate(finding, *cause->package);
    return finding;
  }

  FileSpace& space_;
  PythonImports& imports_;
  std::set<const Package*> consumers_;
  /// Those of the other packages' modules, which `uses_` points into.
  std::deque<LinkMap> maps_;
  std::map<std::string_view, std::vector<Copy>> uses_;
  std::set<std::tuple<const Package*, const Binary*, const Binary*>> known_;
  std::set<std::pair<const Package*, std::string_view>> reported_;
};

}  // namespace

void report_load_order(FileSpace& space, PythonImports& imports, const std::vector<const Module*>& modules,
                       Report& report) {
  LoadOrders(space, imports, modules).report(report);
}

}  // namespace abibot
