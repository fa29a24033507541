#include "bot/environment/stack.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/config/packaged.hpp"
#include "bot/environment/install.hpp"
#include "bot/sources/url.hpp"
#include "bot/version/specifier.hpp"

namespace abibot {
namespace {

bool attempt(Stack& stack, Subject subject, const std::string& what, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    stack.unchecked.push_back(unchecked_by(error, std::move(subject), what));
    return false;
  }
}

Sdk pinned_sdk(const Readers& readers, const Library& library, const Pin& pin, const std::string& platform) {
  if (is_archive_url(pin.url)) {
    return *readers.sdks.packaged(library.name + platform + pin.url, [&] {
      return sdk_in_archive(readers.sources, library, pin.url, pin.text, platform);
    });
  }
  const Upstream& upstream = readers.sdks.upstream();
  return sdk_at(
      library,
      library.git.empty() && !pin.url.empty() ? upstream.at_url(pin.url, pin.text) : upstream.at(library, pin.text),
      platform);
}

/// Looks for headers where the crates are compiled: in a wheel, which the build scripts ask first, and then in an
/// image.
class PackagedSdkSearch {
 public:
  PackagedSdkSearch(const Readers& readers, const Environment& environment, Stack& stack)
      : readers_(readers), environment_(environment), library_(*stack.library), stack_(stack) {}

  /// Throws Error if a package that may hold them cannot be read.
  void run() {
    const Target& target = environment_.target;
    const auto& runs = target.cargo.runs;
    if (std::ranges::any_of(runs, [&](const CargoRun& each) { return in_wheels_of(each); }) ||
        std::ranges::any_of(runs, [&](const CargoRun& each) { return each.image && in_image(*each.image); }) ||
        in_wheel(environment_.wheel_of(library_)))
      return;
    if (target.image) in_image(*target.image);
  }

 private:
  bool take(const std::string& key, const std::optional<Pin>& pin, const std::function<std::optional<Sdk>()>& find) {
    stack_.sdk = readers_.sdks.packaged(library_.name + platform() + key, find);
    if (stack_.sdk) stack_.package_pin = pin;
    return stack_.sdk.has_value();
  }

  const std::string& platform() const { return environment_.target.platform; }

  bool in_package(const Package* package, const std::optional<Pin>& pin) {
    return package != nullptr && take(package->key, pin, [&] { return sdk_in_wheel(library_, *package, platform()); });
  }

  bool in_wheel(const Installed* wheel) {
    if (wheel == nullptr) return false;
    const auto package = package_of(readers_.python, *wheel);
    if (!package && wheel->problem)
      throw Error(code(wheel->label()) + ": " + wheel->problem->what(), wheel->problem->kind());
    return in_package(package.get(), wheel->pin);
  }

  bool in_wheels_of(const CargoRun& run) {
    Install install;
    std::ranges::copy_if(run.wheels, std::back_inserter(install.pins),
                         [&](const Pin& pin) { return pin.library == library_.name; });
    if (install.pins.empty()) return false;
    for (Pin& pin : install.pins) pin.no_deps = true;
    Environment stage{
        .target = environment_.target, .system = environment_.system, .interpreter = environment_.interpreter};
    run_install(readers_.python, stage, install, install.pins.front().location);
    return in_wheel(stage.wheel_of(library_));
  }

  bool in_image(const Pin& pin) {
    const std::string reference = image_reference(pin);
    std::shared_ptr<const Image> image;
    try {
      image = readers_.images.read(reference, platform());
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", code(reference), error.what()), error.kind());
    }
    // What the target's own image has installed is in the environment, as the recipe leaves it.
    const auto has_wheel = [&](const std::string& wheel) { return in_package(image->find(wheel), pin); };
    if (pin != environment_.target.image && std::ranges::any_of(library_.wheels, has_wheel)) return true;
    return take(reference, pin, [&] { return sdk_in_image(library_, *image, reference, platform()); });
  }

  const Readers& readers_;
  const Environment& environment_;
  const Library& library_;
  Stack& stack_;
};

void add_crates(Stack& stack, const Readers& readers, const Environment& environment) {
  const Library& library = *stack.library;
  Names without_sdk;
  if (stack.sdk_pin || is_packaged(library)) {
    auto [crates, unfetched, unchecked] = built_crates(readers.sdks, library, environment);
    stack.crates = std::move(crates);
    stack.unfetched_crates = std::move(unfetched);
    extend(stack.unchecked, unchecked);
    for (const BuiltCrate& built : stack.crates) {
      if (!built.brings_library) without_sdk.insert(built.crate.name);
    }
  } else {
    for (const Pin& pin : stack.crate_pins) without_sdk.insert(pin.name);
  }
  if (stack.sdk_pin || without_sdk.empty()) return;
  const bool searched = attempt(stack, {Subject::Kind::sdk, library.name}, fmt::format("the {} SDK", library.name),
                                [&] { PackagedSdkSearch(readers, environment, stack).run(); });
  if (!searched || stack.sdk) return;
  for (const std::string& name : without_sdk) {
    stack.unchecked.push_back(
        {.what = "the crate " + code(name),
         .reason = environment.target.image
                       ? "the target pins no SDK for it, and no wheel or image of its build holds the headers"
                       : "no target pins the SDK that it is built against",
         .subject = {Subject::Kind::crate, name}});
  }
}

SdkRelease newest_allowed(const SdkFacts& facts, const Library& library, const std::string& text) {
  const auto specifier = parse_specifier(text);
  if (const auto exact = parse_python_version(specifier.exact().value_or("")))
    return facts.upstream().release(library, *exact);
  const auto releases = facts.upstream().releases(library);
  for (const bool take_prerelease : {specifier.names_prerelease(), true}) {
    for (const auto& release : releases) {
      if ((take_prerelease || !release.version.prerelease()) && specifier.allows(release.version)) return release;
    }
  }
  throw Error("no index answered, and no git tag meets it", Error::Kind::absent);
}

void add_wheel(Stack& stack, const SdkFacts& facts, const Installed& installed) {
  const Library& library = *stack.library;
  auto& wheel = stack.wheel.emplace(RunWheel{installed, installed.version, installed.evidence});
  // A wheel that the recipe compiles is built against what is there.
  if (!stack.sdk || !stack.sdk_pin || library.git.empty() ||
      (installed.origin == Installed::Origin::built && installed.version.empty()))
    return;
  const auto what = installed.name + (installed.version.empty() ? installed.specifier : " " + installed.version);
  attempt(stack, {Subject::Kind::header, installed.name}, "the headers of " + code(what), [&] {
    const auto version = parse_python_version(installed.version);
    const auto release =
        version ? facts.upstream().release(library, *version) : newest_allowed(facts, library, installed.specifier);
    wheel.sdk = sdk_at(library, facts.upstream().checkout(library, release), stack.sdk->platform);
    if (version) return;
    wheel.version = to_string(release.version);
    wheel.evidence =
        fmt::format("{}{} means {}: no index answered, so the library's git tags stand in for its releases.",
                    code(what), installed.pin ? " at " + code(to_string(installed.pin->location)) : "", wheel.version);
  });
}

}  // namespace

const Pin* sdk_pin_of(const Target& target, const Library& library) {
  const auto found = std::ranges::find_if(
      target.pins, [&](const Pin& pin) { return pin.kind == PinKind::sdk && pin.library == library.name; });
  return found != target.pins.end() ? &*found : nullptr;
}

Stack stack_of(const Readers& readers, const Library& library, const Environment& environment) {
  const Target& target = environment.target;
  Stack stack{&library, target.name};
  if (const Pin* pin = sdk_pin_of(target, library)) {
    stack.sdk_pin = *pin;
    attempt(stack, {Subject::Kind::sdk, library.name}, fmt::format("the {} SDK at {}", library.name, code(pin->text)),
            [&] { stack.sdk = pinned_sdk(readers, library, *pin, target.platform); });
  }
  std::ranges::copy_if(target.pins, std::back_inserter(stack.crate_pins),
                       [&](const Pin& pin) { return pin.kind == PinKind::crate && pin.library == library.name; });
  if (!stack.crate_pins.empty()) add_crates(stack, readers, environment);
  if (const Installed* installed = environment.wheel_of(library)) add_wheel(stack, readers.sdks, *installed);
  return stack;
}

}  // namespace abibot
