#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/environment/stack.hpp"
#include "bot/solve/options.hpp"

namespace abibot {
namespace {

struct NamedRelease {
  std::string label;
  PythonVersion version;
};

/// Adds options for one of a library's pins. `releases` is newest first, and `partner` is the version of the part that
/// the pin has to suit, which is therefore tried first.
void add_releases(Options& options, const Situation& situation, Move move, std::vector<NamedRelease> releases,
                  const std::optional<PythonVersion>& own, const std::optional<PythonVersion>& partner) {
  std::erase_if(releases, [&](const NamedRelease& release) {
    return release.version == own ||
           (release.version.prerelease() && release.version != partner && !(own && own->prerelease()));
  });
  const auto centre = partner ? partner : own;
  const auto middle =
      std::ranges::find_if(releases, [&](const NamedRelease& each) { return !centre || each.version <= *centre; });
  std::vector<NamedRelease> ordered = outwards_from(releases, middle, false);
  options.searched.push_back(fmt::format(
      "For the {} {}: found {}{}.", move.name, to_string(pin_kind_of(move)), counted(ordered.size(), "other release"),
      ordered.size() > kSdkOptionLimit ? fmt::format("; the nearest {} were considered", kSdkOptionLimit) : ""));
  ordered.resize(std::min(ordered.size(), kSdkOptionLimit));
  const bool intended = situation.is_intended(pin_kind_of(move), move.name);
  for (const auto& [label, version] : ordered) {
    move.value = label;
    options.list.push_back({{move}, !intended && (!own || version > *own) ? Preference::forward : Preference::nearest});
  }
}

std::vector<NamedRelease> sdk_releases(const Readers& readers, const Stack& stack) {
  // A pin that is a bare version, which the project turns into the tag, stays one.
  const auto& checkout = stack.sdk->checkout;
  const bool bare = !checkout || (stack.sdk_pin->text != checkout->ref && !stack.sdk_pin->text.starts_with('v'));
  std::vector<NamedRelease> releases;
  for (const SdkRelease& release : readers.sdks.upstream().releases(*stack.library)) {
    releases.push_back({bare ? to_string(release.version) : release.tag, release.version});
  }
  return releases;
}

std::vector<NamedRelease> crate_releases(const Readers& readers, const Library& library, const std::string& name) {
  std::vector<NamedRelease> releases;
  for (const CrateRelease& release : readers.sdks.crates().releases(library, name).releases) {
    const std::string label = to_string(release.version);
    if (const auto version = parse_python_version(label); version && !release.yanked)
      releases.push_back({label, *version});
  }
  return releases;
}

std::vector<NamedRelease> wheel_releases(const Readers& readers, const Environment& environment,
                                         const std::string& name) {
  std::vector<NamedRelease> releases;
  for (const Release& release : allowed_releases(releases_of(readers.python, environment, name).releases, {}, false)) {
    if (release.is_wheel()) releases.push_back({to_string(release.version), release.version});
  }
  return releases;
}

/// A wrapper ties its `-sys` crate to one release, so it is the wrapper that has to move.
void add_crate_options(Options& options, const Readers& readers, const Situation& situation, const Stack& stack,
                       const BuiltCrate& built) {
  const Library& library = *stack.library;
  const auto targets = targets_of(situation.error);
  const Pin* root = built.pins.empty() ? nullptr : &built.pins.front();
  const bool wrapped = root != nullptr && root->name != built.crate.name && has(library.crates, root->name);
  const Crate crate = wrapped ? readers.sdks.crates().resolve(library, *root, situation.environment.target.pins,
                                                              *situation.environment.project)
                              : built.crate;
  // Only the crates of a library with a repository share its numbers.
  add_releases(options, situation, {Move::Kind::crate, crate.name, {}, targets},
               crate_releases(readers, library, crate.name), parse_python_version(crate.label),
               library.git.empty() ? std::nullopt : parse_python_version(stack.sdk->version));

  const std::string& demanded = readers.sdks.binding(built.crate, *stack.sdk, built.settings).demanded_release;
  const auto& pin = stack.sdk_pin ? stack.sdk_pin : stack.package_pin;
  if (!pin) return;
  const bool is_wheel = pin->kind == PinKind::wheel;
  if (!demanded.empty() && (is_wheel || (stack.sdk_pin && !stack.sdk->checkout))) {
    options.list.push_back({{{move_kind_of(pin->kind), pin->name, demanded, targets}}, Preference::nearest});
  } else if (is_wheel) {
    add_releases(options, situation, {Move::Kind::wheel, pin->name, {}, targets},
                 wheel_releases(readers, situation.environment, pin->name), parse_python_version(stack.sdk->version),
                 std::nullopt);
  }
}

}  // namespace

void add_sdk_options(Options& options, const Readers& readers, const Situation& situation) {
  const Library& library = readers.config.libraries.at(situation.error.subject);
  const Stack stack = stack_of(readers, library, situation.environment);
  if (!stack.sdk) return;
  const auto targets = targets_of(situation.error);
  const auto sdk = parse_python_version(stack.sdk->version);
  const auto built =
      std::ranges::find(stack.crates, situation.error.entity, [](const BuiltCrate& each) { return each.crate.name; });
  const bool of_crate = built != stack.crates.end();
  if (!of_crate && !stack.wheel) return;
  const auto other = parse_python_version(of_crate ? built->crate.label : stack.wheel->version);
  try {
    if (of_crate) {
      add_crate_options(options, readers, situation, stack, *built);
    } else if (sdk) {
      add_releases(options, situation, {Move::Kind::wheel, stack.wheel->installed.name, {}, targets},
                   {{to_string(*sdk), *sdk}}, other, sdk);
    }
    if (stack.sdk_pin && !library.git.empty()) {
      add_releases(options, situation, {Move::Kind::sdk, library.name, {}, targets}, sdk_releases(readers, stack), sdk,
                   other ? std::optional(other->without_local()) : std::nullopt);
    }
  } catch (const Error& error) {
    options.searched.push_back(fmt::format("For {}: {}.", library.name, error.what()));
  }
  // What the change moves is the first to give way.
  std::ranges::stable_partition(options.list, [&](const Proposal& option) {
    return situation.is_intended(pin_kind_of(option.moves.front()), option.moves.front().name);
  });
}

}  // namespace abibot
