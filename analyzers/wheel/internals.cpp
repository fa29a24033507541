#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/rules.hpp"

// `internals-mismatch`. Modules of a binding generator know each other's classes through a registry, which they find
// under a key that holds its version and the compiler's ABI. Two keys are harmless until one module uses a class that
// only the other registers.

namespace abibot {
namespace {

/// `zoo` and `Pet` for `N3zoo3PetE`. The reader has kept only names of this shape.
std::vector<std::string> class_path(std::string_view mangled) {
  std::vector<std::string> names;
  if (mangled.starts_with('N')) mangled.remove_prefix(1);
  while (true) {
    const auto digits = std::min(mangled.find_first_not_of("0123456789"), mangled.size());
    const auto size = parse_unsigned(mangled.substr(0, digits)).value_or(0);
    if (size == 0 || size > mangled.size() - digits) return names;
    names.emplace_back(mangled.substr(digits, size));
    mangled.remove_prefix(digits + size);
  }
}

/// `bind` for `__bind_internals_v4_gcc__`.
std::string_view generator_of(std::string_view internals) {
  return internals.substr(2, internals.find("_internals_v") - 2);
}

/// The generator's own classes and exceptions have run-time types without being in any registry.
bool may_be_registered(const std::vector<std::string>& path, std::string_view internals) {
  if (path.empty() || path.front() == generator_of(internals)) return false;
  const std::string name = lower(path.back());
  return !contains(name, "error") && !contains(name, "exception");
}

class Registries {
 public:
  Registries(FileSpace& space, const Package& consumer, const Modules& modules) : space_(space), consumer_(consumer) {
    for (const Module& module : modules) {
      for (std::size_t i = 0; !module.passed_over && i < module.map.size(); ++i) add(*module.map[i].binary);
    }
  }

  void report(Report& report) {
    std::set<const Package*> reported;
    for (const Binary* user : std::vector(binaries_)) {
      const ElfStrings& strings = user->facts()->strings;
      for (std::size_t i = 0; user->package == &consumer_ && i < strings.other_classes.size(); ++i) {
        const auto path = class_path(strings.other_classes[i]);
        if (!may_be_registered(path, strings.internals)) continue;
        open_requirements(path);
        const Binary* owner = foreign_owner(strings.other_classes[i], strings.internals);
        if (owner != nullptr && reported.insert(owner->package).second)
          report.findings.push_back(finding_for(*user, *owner, join(path, "::")));
      }
    }
  }

 private:
  void add(const Binary& binary) {
    if (binary.facts() == nullptr || binary.facts()->strings.internals.empty() || !seen_.insert(&binary).second) return;
    binaries_.push_back(&binary);
    for (const auto& name : binary.facts()->strings.named_classes) owners_.emplace(name, &binary);
  }

  /// Reads the modules of each required package that the class may belong to, going by its namespace.
  void open_requirements(const std::vector<std::string>& path) {
    const std::string scope = path.size() > 1 ? normalize_name(path.front()) : "";
    if (!scopes_.insert(scope).second) return;
    for (const Package* package : space_.packages()) {
      if (!contains(package->name, scope) && !contains(scope, package->name)) continue;
      if (!always_requires(consumer_, *package)) continue;
      auto modules = space_.binaries(*package);
      std::erase_if(modules, [](const Binary* binary) { return !is_named_as_module(binary->member); });
      space_.read(modules);
      for (const Binary* module : modules) add(*module);
    }
  }

  /// Null if nothing registers the class, or if something does so under the same key.
  const Binary* foreign_owner(const std::string& mangled, const std::string& internals) const {
    const Binary* foreign = nullptr;
    for (auto [at, end] = owners_.equal_range(mangled); at != end; ++at) {
      const std::string& other = at->second->facts()->strings.internals;
      if (other == internals) return nullptr;
      if (foreign == nullptr && generator_of(other) == generator_of(internals)) foreign = at->second;
    }
    return foreign;
  }

  Finding finding_for(const Binary& user, const Binary& owner, const std::string& name) const {
    const std::string& internals = user.facts()->strings.internals;
    const auto generator = generator_of(internals);
    Finding finding{.rule = Rule::internals_mismatch,
                    .severity = Severity::warning,
                    .subject = consumer_.name,
                    .headline = fmt::format("{} may not know the classes of {}", code(consumer_.label()),
                                            code(owner.package->label())),
                    .message = fmt::format(
                        "{} uses the class {}, which {} seems to register, but they have different {} internals: "
                        "{} and {}. Deriving from it fails at import with an unknown base type, and passing it "
                        "fails with a TypeError.",
                        user.shown(), code(name), owner.shown(), generator, code(internals),
                        code(owner.facts()->strings.internals)),
                    .fix = fmt::format("Use builds of both that were made with the same {} and compiler.", generator),
                    .entity = owner.package->name,
                    .object = user.object()};
    if (owner.package != &consumer_) finding.related.push_back(owner.package->name);
    return finding;
  }

  FileSpace& space_;
  const Package& consumer_;
  /// Those that have internals, in the order in which they were met.
  std::vector<const Binary*> binaries_;
  std::set<const Binary*> seen_;
  std::multimap<std::string_view, const Binary*> owners_;
  std::set<std::string> scopes_;
};

}  // namespace

void report_internals(FileSpace& space, const Package& consumer, const Modules& modules, Report& report) {
  Registries(space, consumer, modules).report(report);
}

}  // namespace abibot
