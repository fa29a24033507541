#include "bot/environment/stack.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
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

/// The requirements, and the lock entries of a crate that only other crates ask for.
std::vector<Pin> crate_requests(const Target& target, const Library& library) {
  std::vector<Pin> requests;
  for (const auto role : {PinRole::requirement, PinRole::lock}) {
    for (const auto& pin : target.pins) {
      if (pin.kind != PinKind::crate || pin.library != library.name || pin.role != role) continue;
      const auto asks = [&](const Pin& other) { return other.name == pin.name && other.role == PinRole::requirement; };
      if (role == PinRole::requirement || std::ranges::none_of(requests, asks)) requests.push_back(pin);
    }
  }
  return requests;
}

void add_crates(Stack& stack, const SdkFacts& facts, const Target& target, const Checkout& project) {
  for (const auto& pin : crate_requests(target, *stack.library)) {
    const auto& wanted = pin.text.empty() ? pin.revision : pin.text;
    const bool fetched =
        attempt(stack, {Subject::Kind::crate, pin.name}, "the crate " + code(trim(pin.name + " " + wanted)), [&] {
          auto crate = facts.crates().resolve(*stack.library, pin, target.pins, project);
          if (crate.outage) {
            stack.unchecked.push_back(
                unchecked_by(*crate.outage, {Subject::Kind::crate, pin.name}, "the published " + code(pin.name)));
          }
          const auto same =
              std::ranges::find(stack.crates, crate.key, [](const BuiltCrate& built) { return built.crate.key; });
          (same != stack.crates.end() ? *same : stack.crates.emplace_back(BuiltCrate{std::move(crate)}))
              .pins.push_back(pin);
        });
    if (!fetched) stack.unfetched_crates.push_back(wanted);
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
  if (!stack.sdk || (installed.origin == Installed::Origin::built && installed.version.empty())) return;
  const auto what = installed.name + (installed.version.empty() ? installed.specifier : " " + installed.version);
  attempt(stack, {Subject::Kind::header, installed.name}, "the headers of " + code(what), [&] {
    const auto version = parse_python_version(installed.version);
    const auto release =
        version ? facts.upstream().release(library, *version) : newest_allowed(facts, library, installed.specifier);
    wheel.sdk = {&library, release.checkout, stack.sdk->platform};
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
  const SdkFacts& facts = readers.sdks;
  const Target& target = environment.target;
  Stack stack{&library, target.name};
  if (const Pin* pin = sdk_pin_of(target, library)) {
    stack.sdk_pin = *pin;
    attempt(stack, {Subject::Kind::sdk, library.name}, fmt::format("the {} SDK at {}", library.name, code(pin->text)),
            [&] { stack.sdk = {&library, facts.upstream().at(library, pin->text), target.platform}; });
    add_crates(stack, facts, target, *environment.project);
  }
  if (const Installed* installed = environment.wheel_of(library)) add_wheel(stack, facts, *installed);
  return stack;
}

}  // namespace abibot
