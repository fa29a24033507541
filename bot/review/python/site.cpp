#include "bot/review/python/site.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/review/image/check.hpp"
#include "bot/review/layout/layout.hpp"

namespace abibot {
namespace {

/// A file's name need not be its soname: libacme.so.1.2 answers to libacme.so.1, and the next release to libacme.so.2.
std::string_view unversioned(std::string_view name) {
  return name.substr(0, name.find(".so"));
}

bool is_catalogued_soname(const Config& config, const std::string& distribution, const std::string& soname) {
  const Library* library = config.library_of_wheel(distribution);
  return library != nullptr && matches_any(library->sonames, soname);
}

}  // namespace

Names libraries_of(const Package& package) {
  Names libraries;
  for (const auto& [path, file] : package.files) {
    const auto name = base_name(path);
    // The copies that auditwheel puts into NAME.libs have names that no other wheel knows.
    if (name.starts_with("lib") && may_be_elf(path) && !folder_of(path).ends_with(".libs")) libraries.emplace(name);
  }
  return libraries;
}

bool needs_any(const Package& package, const Names& libraries) {
  const auto own = libraries_of(package);
  std::set<std::string_view> stems;
  for (const auto& library : libraries) stems.insert(unversioned(library));
  const auto wanted = [&](const std::string& needed) {
    return stems.contains(unversioned(needed)) && !own.contains(needed);
  };
  try {
    return std::ranges::any_of(package.read_elf(package.binaries()), [&](const ElfReading& reading) {
      return reading.facts ? std::ranges::any_of(reading.facts->needed, wanted) : !reading.problem.empty();
    });
  } catch (const Error&) {
    return true;
  }
}

Site::Site(const PythonSource& python, const Environment& environment) : python_(python), environment_(environment) {
  std::vector<const Installed*> all;
  all.reserve(environment.distributions.size());
  for (const auto& [name, distribution] : environment.distributions) all.push_back(&distribution);
  std::vector<std::shared_ptr<const Package>> packages(all.size());
  std::vector<std::string> problems(all.size());
  const auto open = [&](std::size_t i) {
    try {
      problems[i] = all[i]->problem;
      packages[i] = package_of(python, *all[i]);
    } catch (const Error& error) {
      problems[i] = error.what();
    }
  };
  parallel_for(all.size(), open, kSourceThreads);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (packages[i] && !packages[i]->binaries().empty()) native_.emplace(all[i]->name, packages[i]);
    if (!problems[i].empty()) unread_.emplace(all[i]->name, *all[i]).first->second.problem = problems[i];
  }
  for (const auto& [name, package] : native_) {
    for (const auto& library : libraries_of(*package)) holders_.emplace(unversioned(library), name);
  }
}

const Package* Site::native(const std::string& name) const {
  const auto found = native_.find(name);
  return found != native_.end() ? found->second.get() : nullptr;
}

Names Site::dependencies_of(const Names& names) const {
  Names reached;
  for (std::vector<std::string> open(names.begin(), names.end()); !open.empty();) {
    const Installed* installed = environment_.find(open.back());
    open.pop_back();
    if (installed == nullptr) continue;
    for (const auto& requirement : installed->requirements) {
      if (reached.insert(requirement.name).second) open.push_back(requirement.name);
    }
  }
  return reached;
}

Names Site::users_of(const std::string& provider, const Names& libraries) const {
  if (libraries.empty()) return {};
  const auto below = dependencies_of({provider});
  std::vector<const Package*> others;
  for (const auto& [name, package] : native_) {
    const bool beneath = below.contains(name) && !dependencies_of({name}).contains(provider);
    if (name != provider && !beneath) others.push_back(package.get());
  }
  std::vector<char> uses(others.size());
  parallel_for(others.size(), [&](std::size_t i) { uses[i] = needs_any(*others[i], libraries) ? 1 : 0; });
  Names users;
  for (std::size_t i = 0; i < others.size(); ++i) {
    if (uses[i] != 0) users.insert(others[i]->name);
  }
  return users;
}

Names Site::providers_of(const std::string& consumer) const {
  const Package* package = native(consumer);
  Names providers;
  try {
    for (const auto& reading :
         package != nullptr ? package->read_elf(package->binaries()) : std::vector<ElfReading>()) {
      for (const auto& needed : reading.facts ? reading.facts->needed : std::vector<std::string>()) {
        for (auto [at, end] = holders_.equal_range(unversioned(needed)); at != end; ++at) providers.insert(at->second);
      }
    }
  } catch (const Error&) {
    return {};  // `load` reports it.
  }
  providers.erase(consumer);
  return providers;
}

std::string Site::owner_of(const std::string& soname) const {
  for (const auto& [name, package] : native_) {
    if (is_catalogued_soname(python_.sources().config, name, soname)) return name;
  }
  const auto holder = holders_.find(unversioned(soname));
  return holder != holders_.end() ? holder->second : "";
}

std::string Site::possible_supplier(const Finding& finding, const std::vector<Finding>& all) const {
  const bool no_library = finding.rule == Rule::missing_library && owner_of(finding.library).empty();
  if (!no_library && !(finding.rule == Rule::missing_symbol && finding.related.empty())) return {};
  const Config& config = python_.sources().config;
  const auto required = dependencies_of({finding.subject});
  for (const auto& [name, distribution] : unread_) {
    const bool unlisted_pin = config.library_of_wheel(name) == nullptr && distribution.required_by.empty();
    const bool likely =
        required.contains(name) || (no_library && unlisted_pin) || is_catalogued_soname(config, name, finding.library);
    if (likely && native(name) == nullptr) return code(distribution.label());
  }
  const bool for_other_cuda = std::ranges::any_of(
      all, [&](const Finding& other) { return other.rule == Rule::cuda_mismatch && other.subject == finding.subject; });
  const bool image_unread = environment_.target.image && !environment_.runtime.image;
  return no_library && image_unread && !for_other_cuda ? "the image" : "";
}

Report Site::load(const Names& consumers, const CheckOptions& options) const {
  const auto folder = environment_.runtime.image ? environment_.runtime.image->site_folder() : Package().root;
  std::vector<Package> loaded;
  std::vector<Package> providers;
  for (const auto& [name, package] : native_) {
    auto& placed = (consumers.contains(name) ? loaded : providers).emplace_back(*package);
    if (!environment_.find(name)->preinstalled) placed.root = folder;
  }
  if (loaded.empty()) return {};
  const auto system = runtime_system(python_.sources().config, environment_.target, environment_.runtime);
  auto report = check_packages(loaded, providers, system, options);
  for (const auto findings = std::exchange(report.findings, {}); const auto& finding : findings) {
    const auto supplier = possible_supplier(finding, findings);
    if (supplier.empty()) {
      report.findings.push_back(finding);
      continue;
    }
    const auto what = finding.rule == Rule::missing_library ? code(finding.library) : "some symbols";
    add_once(report.unchecked, Unchecked{fmt::format("{} for {}", what, finding.subject),
                                         fmt::format("{} may supply that, and was not read", supplier)});
  }
  return report;
}

Report Site::compare_layouts(const std::string& consumer, const std::string& provider) const {
  if (native(consumer) == nullptr || native(provider) == nullptr) return {};
  const Library* library = python_.sources().config.library_of_wheel(provider);
  const auto& file = environment_.find(consumer)->file;
  return check_layout(python_, *native(consumer), *native(provider),
                      {.index = environment_.find(provider)->index,
                       .interpreter = environment_.interpreter,
                       .infer = library != nullptr && !library->umbrella.empty(),
                       .uploaded = file ? file->uploaded : ""});
}

}  // namespace abibot
