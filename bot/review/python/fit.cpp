#include "bot/review/python/fit.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/review/python/demand.hpp"
#include "bot/review/python/obstacle.hpp"
#include "bot/review/python/resolver.hpp"
#include "bot/review/python/site.hpp"

namespace abibot {
namespace {

/// The most releases of a companion that are looked at for one release of what it goes with.
constexpr std::size_t kCompanionReleases = 40;

/// `cu130`, `rocm6.4` or `cpu` at the start of a local label; else empty.
std::string label_device(const std::string& local) {
  for (const std::string_view kind : {"cu", "rocm", "cpu", "xpu"}) {
    if (!local.starts_with(kind)) continue;
    const auto device =
        local.substr(0, local.find_first_not_of(kind == "rocm" ? "0123456789." : "0123456789", kind.size()));
    if (device != "cu") return device;
  }
  return {};
}

const Requirement* requirement_on(const std::vector<Requirement>& requirements, const std::string& name) {
  const auto found = std::ranges::find_if(requirements, [&](const Requirement& requirement) {
    return requirement.name == name && !requirement.specifier.empty();
  });
  return found != requirements.end() ? &*found : nullptr;
}

/// One release of one distribution, tried in a copy of the environment.
class Trial {
 public:
  Trial(const PythonSource& python, const Environment& environment, std::string name, const Release& release)
      : python_(python), before_(python, environment), after_(environment), name_(std::move(name)), release_(release) {}

  /// The steps go from cheap to dear: metadata, small libraries, the users' binaries, all the rest, headers.
  Fit run() {
    if (!release_.is_wheel()) return {.reason = "it has only a source archive for this target"};
    const auto package = python_.open(release_.file);
    auto libraries = libraries_of(*package);
    if (const Package* present = before_.native(name_)) libraries.merge(libraries_of(*present));
    users_ = before_.users_of(name_, libraries);
    place(name_, release_);

    const auto tied = tied_distributions();
    for (const auto& user : users_) {
      if (tied.contains(user)) continue;
      if (const auto finding = rule_out(*before_.native(user), *package))
        return {false, obstacle_clause(*finding), user};
    }
    for (const auto& other : tied) {
      if (auto blocked = move_along(other, *package)) return *std::move(blocked);
    }
    if (auto blocked = install_requirements()) return *std::move(blocked);

    auto fit = load(libraries);
    if (fit.fits != true) return fit;
    fit.companions = companions_;
    fit.users.assign(users_.begin(), users_.end());
    return fit;
  }

 private:
  std::vector<Requirement> requirements_of(const Release& release) const {
    auto requirements = parse_requirements(python_.requires_dist(release.file));
    std::erase_if(requirements, [&](const Requirement& each) { return !applies(each.marker, after_.interpreter); });
    return requirements;
  }

  void place(const std::string& name, const Release& release) {
    auto& installed = after_.distributions[name];
    const auto version = to_string(release.version);
    if (name != name_) companions_.push_back({name, installed.version, version});
    installed = {.name = name,
                 .version = version,
                 .pin = installed.pin,
                 .requirements = requirements_of(release),
                 .index = installed.index,
                 .file = release.file};
    moved_.insert(name);
  }

  /// Whether a requirement of the other distribution excludes the release.
  bool excludes_release(const Installed& other) const {
    const Requirement* requirement = requirement_on(other.requirements, name_);
    return requirement != nullptr && !meets(*after_.find(name_), requirement->specifier);
  }

  Names tied_distributions() const {
    const Library* library = python_.sources().config.library_of_wheel(name_);
    Names tied;
    for (const auto& [name, other] : after_.distributions) {
      const bool companion = library != nullptr && has(library->companions, name) && before_.native(name) != nullptr;
      if (name != name_ && (companion || excludes_release(other))) tied.insert(name);
    }
    return tied;
  }

  /// Whether a build's binaries find what they take from `provider`.
  static bool links_with(const Package& build, const Package& provider) {
    if (rule_out(build, provider)) return false;
    const auto report = check_packages({build}, {provider}, {.cuda_assumed = true}, {false, false});
    return std::ranges::none_of(report.findings, [&](const Finding& finding) {
      const bool its_fault = finding.rule != Rule::missing_library && has(finding.related, provider.name);
      return finding.severity == Severity::error && finding.subject == build.name && its_fault;
    });
  }

  /// Takes the newest release of a tied distribution that asks for ours; of one that asks for none, the newest that
  /// links. Nothing unless that fails.
  std::optional<Fit> move_along(const std::string& other, const Package& package) {
    const Installed present = *after_.find(other);
    const Requirement* asked = requirement_on(present.requirements, name_);
    if (asked != nullptr ? !excludes_release(present) : links_with(*before_.native(other), package))
      return std::nullopt;
    const auto list = releases_of(python_, before_.environment(), other);
    auto releases = allowed_releases(list.releases, {}, present.index.pre);
    releases.resize(std::min(releases.size(), kCompanionReleases));
    for (const auto& release : releases) {
      if (!release.is_wheel()) continue;
      const auto requirements = requirements_of(release);
      const Requirement* wanted = requirement_on(requirements, name_);
      if (wanted != nullptr ? meets(*after_.find(name_), wanted->specifier)
                            : asked == nullptr && links_with(*python_.open(release.file), package)) {
        place(other, release);
        return std::nullopt;
      }
    }
    if (!list.failures.empty()) throw Error(list.failures.front().what());
    const auto tie = asked != nullptr ? "requires " + code(name_ + asked->specifier) : "does not link with it";
    return Fit{false, fmt::format("{} {}, and no other release of it goes with it", present.label(), tie), other};
  }

  /// Installs what the moved distributions require. That may move a dependency, but nothing that others hold in place.
  std::optional<Fit> install_requirements() {
    std::vector<Pin> pins;
    for (const auto& name : moved_) {
      const Installed& installed = *after_.find(name);
      const bool no_deps = installed.pin && installed.pin->name == name && installed.pin->no_deps;
      pins.push_back({.name = name, .text = installed.version, .index = installed.index, .no_deps = no_deps});
    }
    std::vector<const Pin*> together;
    together.reserve(pins.size());
    for (const auto& pin : pins) together.push_back(&pin);
    after_.replacements.clear();
    install_together(python_, after_, together);
    for (const auto& [old, by, specifier, refused] : after_.replacements) {
      const auto pins_it = [&, name = old.name](const Pin& pin) {
        return pin.kind == PinKind::wheel && pin.name == name && pin.role != PinRole::lock &&
               !meets(*after_.find(name), demand_of(pin).requirement.specifier);
      };
      const bool held = std::ranges::any_of(after_.distributions, [&, name = old.name](const auto& entry) {
        const Requirement* requirement = requirement_on(entry.second.requirements, name);
        return requirement != nullptr && !meets(*after_.find(name), requirement->specifier);
      });
      // Others are built for a library that the target has, so it is not for a user to move it.
      const bool provides = before_.native(old.name) != nullptr && old.origin != Installed::Origin::dependency &&
                            before_.providers_of(by).contains(old.name);
      if (refused || held || provides) {
        return Fit{
            false,
            fmt::format("{} requires {}, not {}", after_.find(by)->label(), code(old.name + specifier), old.label()),
            old.name};
      }
      if (std::ranges::any_of(after_.target.pins, pins_it)) {
        companions_.push_back({old.name, old.version, after_.find(old.name)->version});
      }
    }
    return std::nullopt;
  }

  Fit load(const Names& libraries) const {
    const Site site(python_, after_);
    const auto involves_it = [&](const Finding& finding) {
      if (moved_.contains(finding.subject)) return true;
      if (finding.rule == Rule::missing_library)
        return libraries.contains(finding.library) || site.owner_of(finding.library) == name_;
      return has(finding.related, name_) || (finding.rule == Rule::missing_symbol && finding.related.empty());
    };
    Report report;
    for (const Names* consumers : {&users_, &moved_}) {
      report.append(site.load(*consumers, {.all_rules = consumers == &moved_}));
      std::erase_if(report.findings, std::not_fn(involves_it));
      if (auto fit = fit_from(report); fit.fits == false) return fit;
    }
    for (const auto& user : users_) report.append(site.compare_layouts(user, name_));
    for (const auto& provider : site.providers_of(name_)) report.append(site.compare_layouts(name_, provider));
    return fit_from(report);
  }

  const PythonSource& python_;
  Site before_;
  Environment after_;
  std::string name_;
  const Release& release_;
  Names users_;
  /// The distribution and its companions.
  Names moved_;
  std::vector<Move> companions_;
};

}  // namespace

ReleaseList releases_of(const PythonSource& python, const Environment& environment, const std::string& name) {
  const Installed* installed = environment.find(name);
  auto list = python.releases(name, installed != nullptr ? installed->index : IndexOptions(), environment.interpreter);
  const auto version = installed != nullptr ? parse_python_version(installed->version) : std::nullopt;
  const auto own = version ? label_device(version->local) : "";
  const auto cuda = environment.target.cuda_major();
  std::erase_if(list.releases, [&](const Release& release) {
    const auto device = label_device(release.version.local);
    if (device.empty() || device == own) return false;
    // A build for the wrong CUDA has to give way to one with the target's label.
    const bool mends = !cuda.empty() && device.starts_with("cu" + cuda) && !own.starts_with("cu" + cuda);
    return !mends && !(own.empty() && cuda.empty());
  });
  return list;
}

Fit fit_of(const PythonSource& python, const Environment& environment, const std::string& name,
           const Release& release) {
  try {
    return Trial(python, environment, name, release).run();
  } catch (const Error& error) {
    return {.reason = error.what()};
  }
}

}  // namespace abibot
