#include "bot/review/image/check.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/image/python_layout.hpp"
#include "analyzers/wheel/check.hpp"

namespace abibot {
namespace {

/// Folders from the project's Dockerfile, each of which may start with a variable of the image.
std::vector<std::string> project_folders(std::vector<std::string> entries, const Image& image) {
  for (auto& entry : entries) {
    const auto rest = std::min(entry.find('/'), entry.size());
    const auto variable = entry.starts_with('$') ? image.env.find(entry.substr(1, rest - 1)) : image.env.end();
    if (variable != image.env.end()) entry.replace(0, rest, variable->second);
  }
  return absolute_folders(join(entries, ":"));
}

bool pins_library(const Target& target, const Library& library, std::initializer_list<PinKind> kinds) {
  return std::ranges::any_of(target.pins,
                             [&](const Pin& pin) { return pin.library == library.name && has(kinds, pin.kind); });
}

/// The folder holds the library, and ld.so.conf names it, but ld.so.cache is older than that.
std::string stale_cache_folder(const Opened& opened, const Image& image) {
  for (const auto& path : opened.others) {
    if (has(image.configured_folders, folder_of(path))) return std::string(folder_of(path));
  }
  return {};
}

/// A library that the image lacks altogether is a fault only if a binding opens it and the project does not build it.
/// One that lies off the path is an error if the project pins that library, and a warning if it may never use it.
Report check_bare_name(const std::string& name, const Library& library, const Target& target, const Image& image,
                       const std::vector<Package>& packages, const System& system) {
  Opened opened = open_by_name(name, packages, system);
  const bool builds = pins_library(target, library, {PinKind::sdk});
  const bool binds = pins_library(target, library, {PinKind::crate});
  if (opened.path.empty() && opened.others.empty() && (builds || !binds)) return {};

  const bool used = builds || binds || pins_library(target, library, {PinKind::wheel});
  for (auto& finding : opened.report.findings) {
    if (finding.subject != library.name) add_once(finding.related, finding.subject);
    finding.subject = library.name;
    if (!used) finding.severity = std::min(finding.severity, Severity::warning);
    if (!opened.path.empty()) continue;
    if (const auto folder = stale_cache_folder(opened, image); !folder.empty()) {
      finding.fix = fmt::format("Add `RUN ldconfig` to the Dockerfile: ld.so.conf names {}, but ld.so.cache is older.",
                                code(folder));
    }
    if (builds) finding.message += " This does not apply if the project's own build of the SDK puts one on the path.";
  }
  if (!opened.path.empty())
    opened.report.checked.push_back(
        fmt::format("In {}, {} opens {}.", code(image_reference(*target.image)), code(name), code(opened.path)));
  return std::move(opened.report);
}

/// A catalogue wheel of which the image has a second version that an import does not find.
void add_hidden_wheels(Report& report, const Config& config, const Image& image) {
  for (const auto& hidden : image.hidden) {
    const Library* library = config.library_of_wheel(hidden.name);
    const Package* winner = image.find(hidden.name);
    if (library == nullptr || (winner != nullptr && winner->version == hidden.version)) continue;
    if (winner == nullptr) {
      report.checked.push_back(fmt::format("{} in {} belongs to another Python environment and was left out.",
                                           code(hidden.label()), code(hidden.root)));
      continue;
    }
    report.findings.push_back(
        {.rule = Rule::duplicate_library,
         .severity = Severity::warning,
         .subject = library->name,
         .headline = fmt::format("{} is installed twice", code(hidden.name)),
         .message = fmt::format("The image has {} in {} and {} in {}. An import silently takes the first.",
                                code(winner->label()), code(winner->root), code(hidden.version), code(hidden.root)),
         .fix = "Uninstall the copy that is not meant to run.",
         .entity = hidden.name});
  }
}

Report check_image(const Config& config, const Target& target, const Runtime& runtime,
                   const std::vector<Package>& packages) {
  const Image& image = *runtime.image;
  const System system = runtime_system(config, target, runtime);
  Report report;
  for (const auto& [name, library] : config.libraries) {
    for (const auto& soname : library.dlopen) {
      report.append(check_bare_name(soname, library, target, image, packages, system));
    }
    if (library.sonames.empty()) continue;
    Report copies = find_duplicates(library.sonames, packages, system);
    std::erase_if(copies.findings, [&](const Finding& copy) {
      return std::ranges::any_of(report.findings, [&](const Finding& known) {
        return known.rule == copy.rule && known.library == copy.library;
      });
    });
    report.append(copies);
  }
  add_hidden_wheels(report, config, image);
  for (const auto& problem : image.problems) {
    report.unchecked.push_back({fmt::format("{} in {}", problem.what, runtime.reference), problem.reason});
  }
  return report;
}

}  // namespace

std::vector<std::string> library_path_of(const Target& target, const Image& image) {
  return target.library_path.empty() ? folders_of_variable(image.env, "LD_LIBRARY_PATH")
                                     : project_folders(target.library_path, image);
}

std::vector<std::string> newly_cached_folders(const Target& target, const Image& image) {
  if (!target.ldconfig) return {};
  std::set<std::string_view> known(image.system.default_folders.begin(), image.system.default_folders.end());
  for (const auto& entry : image.system.cache) known.insert(folder_of(entry.second));
  auto folders = project_folders(*target.ldconfig, image);
  extend(folders, image.configured_folders);
  std::erase_if(folders, [&](const std::string& folder) { return known.contains(folder); });
  return folders;
}

System runtime_system(const Config& config, const Target& target, const Runtime& runtime) {
  System system = runtime.image ? runtime.image->system : System{.machine = target.platform, .cuda_assumed = true};
  if (runtime.image) {
    // The image's own entries come last.
    system.library_path.resize(system.library_path.size() -
                               folders_of_variable(runtime.image->env, "LD_LIBRARY_PATH").size());
    extend(system.library_path, library_path_of(target, *runtime.image));
    extend(system.configured_folders, newly_cached_folders(target, *runtime.image));
  }
  if (!target.cuda.empty()) system.cuda = target.cuda;
  system.gpus = config.gpus;
  system.catalogue = known_libraries(config);
  return system;
}

std::vector<KnownLibrary> known_libraries(const Config& config) {
  std::vector<KnownLibrary> known;
  known.reserve(config.libraries.size());
  for (const auto& [name, library] : config.libraries) known.push_back({name, library.preloads, library.sonames});
  return known;
}

Report check_runtime(const Config& config, const Target& target, const Runtime& runtime,
                     const std::vector<Package>& packages) {
  if (runtime.state == Runtime::State::none) return {};
  Report report;
  if (!runtime.known()) report.unchecked.push_back({runtime.reference, runtime.reason});
  try {
    if (runtime.image) report = check_image(config, target, runtime, packages);
  } catch (const Error& error) {
    report.unchecked.push_back({runtime.reference, error.what()});
  }
  if (runtime.known()) report.checked.insert(report.checked.begin(), runtime.evidence);
  for (auto& item : report.unchecked) item.targets = {target.name};
  for (auto& finding : report.findings) {
    finding.targets = {target.name};
    finding.location = target.image->location;
    add_once(finding.related, target.image->name);
    finding.evidence.push_back(runtime.evidence);
  }
  return report;
}

}  // namespace abibot
