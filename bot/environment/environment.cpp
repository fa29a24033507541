#include "bot/environment/environment.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analyzers/base/text/text.hpp"
#include "bot/version/marker.hpp"

namespace abibot {

const Installed* Environment::find(const std::string& name) const {
  const auto found = distributions.find(name);
  return found != distributions.end() ? &found->second : nullptr;
}

const Installed* Environment::wheel_of(const Library& library) const {
  const auto suffix = "-cu" + cuda_major_of(target, runtime);
  const Installed* best = nullptr;
  for (const auto& wheel : library.wheels) {
    const Installed* installed = find(wheel);
    if (installed == nullptr) continue;
    if (wheel.ends_with(suffix)) return installed;
    if (best == nullptr || wheel.starts_with(best->name + "-cu")) best = installed;
  }
  return best;
}

Names Environment::dependencies_of(const Names& names) const {
  Names reached;
  for (std::vector<std::string> open(names.begin(), names.end()); !open.empty();) {
    const Installed* installed = find(open.back());
    open.pop_back();
    if (installed == nullptr) continue;
    for (const auto& requirement : installed->requirements) {
      if (reached.insert(requirement.name).second) open.push_back(requirement.name);
    }
  }
  return reached;
}

Installed installed_package(std::shared_ptr<const Package> package, Installed::Origin origin,
                            const Interpreter& interpreter) {
  Installed installed{.name = package->name,
                      .version = package->version,
                      .origin = origin,
                      .requirements = parse_requirements(package->requires_dist)};
  std::erase_if(installed.requirements, [&](const Requirement& each) { return !applies(each.marker, interpreter); });
  installed.package = std::move(package);
  return installed;
}

std::shared_ptr<const Package> package_of(const PythonSource& python, const Installed& distribution) {
  return distribution.file ? python.open(*distribution.file) : distribution.package;
}

std::optional<bool> is_native(const PythonSource& python, const Installed& distribution) {
  const Config& config = python.sources().config;
  if (config.library_of_wheel(distribution.name) != nullptr || config.library_in_lockstep(distribution.name) != nullptr)
    return true;
  try {
    const auto package = package_of(python, distribution);
    if (!package) return std::nullopt;
    const auto paths = package->binaries();
    const auto is_library = [](const std::string& path) { return contains(base_name(path), ".so"); };
    // A script in `bin/` has the name of a program, so only its bytes tell.
    const auto is_elf_file = [](const ElfReading& reading) { return reading.facts || !reading.problem.empty(); };
    if (std::ranges::any_of(paths, is_library) || std::ranges::any_of(package->read_elf(paths), is_elf_file))
      return true;
    return distribution.problem ? std::nullopt : std::optional(false);
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool applies(const std::string& marker, const Interpreter& interpreter, const std::vector<std::string>& extras) {
  try {
    return marker.empty() || marker_holds(marker, {interpreter.python, interpreter.platform, extras});
  } catch (const Error&) {
    return false;
  }
}

bool meets(const Installed& distribution, const std::string& specifier) {
  if (specifier.empty()) return true;
  const auto version = parse_python_version(distribution.version);
  return version ? parse_specifier(specifier).allows(*version)
                 : overlap(parse_specifier(specifier), parse_specifier(distribution.specifier));
}

}  // namespace abibot
