#include <algorithm>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/recipe/requirements.hpp"

namespace abibot {
namespace {

std::vector<std::string> package_names(const std::vector<InstallerOption>& options, std::string_view option) {
  std::vector<std::string> names;
  for (const PlacedText& value : option_values(options, option)) {
    names.push_back(normalize_name(value.text.substr(0, value.text.find_first_of("=<>~![ "))));
  }
  return names;
}

/// One step for all that is unknown of a command. Its text has what the command's own words do not show.
Opaque joined_unknowns(const Invocation& call, const std::vector<Opaque>& unknowns) {
  Opaque step{call.text(), unknowns.front().reason};
  for (const Opaque& unknown : unknowns) {
    step.past_limit = step.past_limit || unknown.past_limit;
    if (!contains(step.text, trim(unknown.text)))
      step.text += (step.text.empty() ? "" : " ") + std::string(trim(unknown.text));
  }
  return step;
}

}  // namespace

Install install_with(const InstallerSettings& settings, const std::string& prefix) {
  const auto& options = settings.options;
  return {.installer = settings.installer,
          .prefix = prefix,
          .upgrade = has_option(options, "--upgrade"),
          .eager = option_text(options, "--upgrade-strategy") == "eager",
          .reinstall = has_option(options, "--reinstall"),
          .upgrade_packages = package_names(options, "--upgrade-package"),
          .reinstall_packages = package_names(options, "--reinstall-package"),
          .exact = has_option(options, "--exact")};
}

void add_install(const Invocation& call, Install install, Requested requested) {
  BuildStage& stage = call.stage;
  const std::string prefix = install.prefix;
  for (const Pin& pin : requested.sources) add_once(stage.pins, pin);
  if (!call.command.certain) {
    Opaque step{call.text(), "whether it runs depends on a test that cannot be decided"};
    for (Pin& pin : requested.pins) {
      // A step of its own keeps it from being held against the pins of another branch.
      pin.step = -static_cast<int>(stage.steps.size()) - 1;
      if (pin.role != PinRole::lock && !contains(step.text, pin.text)) step.text += " " + pin.name + pin.text;
      stage.pins.push_back(std::move(pin));
    }
    return call.add(std::move(step), prefix);
  }
  for (Step& step : requested.steps) {
    const auto* refused = std::get_if<RefusedLine>(&step.action);
    // The build goes on without the install.
    if (refused != nullptr && call.command.may_fail) return;
  }
  for (Step& step : requested.steps) add_step(call.session, stage, std::move(step), prefix);
  const auto asks = [](const Pin& pin) { return pin.role == PinRole::requirement || pin.role == PinRole::lock; };
  if (stage.environments.contains(prefix) && std::ranges::count(requested.pins, "pip", &Pin::name) > 0)
    stage.environments[prefix].has_pip = true;
  if (std::ranges::any_of(requested.pins, asks) || (install.exact && requested.unknown.empty())) {
    install.exact = install.exact && requested.unknown.empty();
    install.pins = std::move(requested.pins);
    call.add(std::move(install), prefix);
  }
  if (!requested.unknown.empty()) call.add(joined_unknowns(call, requested.unknown), prefix);
}

}  // namespace abibot
