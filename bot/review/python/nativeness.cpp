#include "bot/review/python/nativeness.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "abibot/package.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/review/python/demand.hpp"
#include "bot/review/python/environment.hpp"

namespace abibot {
namespace {

/// A meta package may lead to another one, but not far.
constexpr int kMetaDepth = 3;
/// Beside its metadata, a meta package has at most the few files that choose what to import.
constexpr std::ptrdiff_t kMostMetaFiles = 3;

class NativeSearch {
 public:
  NativeSearch(const PythonSource& python, const Target& target)
      : python_(python), target_(target), interpreter_(interpreter_of(target, {})) {}

  const Interpreter& interpreter() const { return interpreter_; }

  /// Throws an Error with the reason why it is unknown.
  bool is_native(const Demand& demand, int depth) const {
    if (python_.sources().config.library_of_wheel(demand.requirement.name) != nullptr) return true;
    // What comes from a repository is built where it is installed.
    if (demand.requirement.url.starts_with("git+")) return false;
    const auto offer = offer_for(python_, interpreter_, {demand});
    if (offer.releases.empty()) throw Error(offer.wanted.problem);
    const auto installed = installed_from(offer, offer.releases.front(), {demand});
    if (!installed.file) throw Error(installed.problem);
    const auto package = python_.open(*installed.file);
    if (holds_elf(*package)) return true;
    if (depth == kMetaDepth || (demand.by.empty() && demand.pin->no_deps)) return false;
    return std::ranges::any_of(parse_requirements(package->requires_dist), [&](const Requirement& requirement) {
      return applies(requirement.marker, interpreter_, demand.requirement.extras) && decides(*package, requirement) &&
             is_native({requirement, demand.pin, package->name}, depth + 1);
    });
  }

 private:
  /// A script in `bin/` has the name of a program.
  static bool holds_elf(const Package& package) {
    const auto paths = package.binaries();
    const auto is_library = [](const std::string& path) { return contains(base_name(path), ".so"); };
    return std::ranges::any_of(paths, is_library) ||
           std::ranges::any_of(package.read_elf(paths),
                               [](const ElfReading& reading) { return reading.facts || !reading.problem.empty(); });
  }

  /// Whether moving the package moves what it requires.
  bool decides(const Package& package, const Requirement& requirement) const {
    const auto exact = parse_specifier(requirement.specifier).exact();
    if (exact && python_.sources().config.library_of_wheel(requirement.name) != nullptr) return true;
    const auto own_files =
        std::ranges::count_if(package.files, [](const auto& file) { return !contains(file.first, ".dist-info/"); });
    if (exact && parse_python_version(*exact) == parse_python_version(package.version)) return true;
    if (own_files <= kMostMetaFiles && (exact || requirement.name.starts_with(package.name))) return true;
    return std::ranges::any_of(target_.pins, [&](const Pin& pin) {
      return pin.kind == PinKind::wheel && pin.name == requirement.name && applies(pin.marker, interpreter_) &&
             !meets({.specifier = demand_of(pin).requirement.specifier}, requirement.specifier);
    });
  }

  const PythonSource& python_;
  const Target& target_;
  Interpreter interpreter_;
};

}  // namespace

Nativeness nativeness(const PythonSource& python, const Target& target, const Pin& pin) {
  const NativeSearch search(python, target);
  if (!applies(pin.marker, search.interpreter())) return {Nativeness::Answer::pure};
  Pin asking = pin;
  asking.role = PinRole::requirement;
  try {
    return {search.is_native(demand_of(asking), 0) ? Nativeness::Answer::native : Nativeness::Answer::pure};
  } catch (const Error& error) {
    return {Nativeness::Answer::unknown, error.what()};
  }
}

Unchecked unknown_wheels(const std::vector<std::string>& names, const std::string& reason) {
  return {fmt::format("whether {} {} native", prose_list(names), names.size() == 1 ? "is" : "are"), reason};
}

}  // namespace abibot
