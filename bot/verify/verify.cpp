#include "bot/verify/verify.hpp"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/environment/stack.hpp"
#include "bot/verify/image_commands.hpp"
#include "bot/verify/shell.hpp"
#include "bot/verify/wheel_commands.hpp"

namespace abibot {
namespace {

/// The libraries that move. A new image may also bring any version of those that the target builds against or asks for.
std::vector<MovedLibrary> libraries_to_probe(const Readers& readers, const Environment& environment,
                                             const Scope& scope) {
  const auto sdk_ref = [&](const Library& library) {
    const Pin* pin = sdk_pin_of(environment.target, library);
    return pin != nullptr ? pin->text : "";
  };
  std::vector<MovedLibrary> probed;
  for (const Library* library : scope.libraries) {
    const Stack stack = stack_of(readers, *library, environment);
    probed.push_back({library->name, stack.wheel ? stack.wheel->version : "", sdk_ref(*library)});
  }
  for (const Pin& pin : environment.target.pins) {
    if (!scope.whole || pin.library.empty() || std::ranges::count(probed, pin.library, &MovedLibrary::name) > 0)
      continue;
    const Library& library = readers.config.libraries.at(pin.library);
    const Installed* wheel = environment.wheel_of(library);
    if (!library.wheels.empty())
      probed.push_back({library.name, wheel != nullptr ? wheel->version : "", sdk_ref(library)});
  }
  return probed;
}

/// The outermost folder whose lock file has the crate, else that of the manifest that asks for it.
std::string workspace_of(const Target& target, const Finding& finding) {
  const Pin* outermost = nullptr;
  const auto rank = [](const Pin& pin) { return std::pair(pin.role != PinRole::lock, pin.location.file.size()); };
  for (const Pin& pin : target.pins) {
    if (pin.kind != PinKind::crate || pin.name != finding.entity) continue;
    if (outermost == nullptr || rank(pin) < rank(*outermost)) outermost = &pin;
  }
  return outermost != nullptr ? std::string(folder_of(outermost->location.file)) : "";
}

Verification binding_command(const Config& config, const Target& target, const Finding& finding) {
  const std::string& own = config.libraries.at(finding.subject).build_check;
  auto build = own.empty() ? "cargo clean -p " + shell_quote(finding.entity) + " && cargo build --locked" : own;
  if (const auto folder = workspace_of(target, finding); !folder.empty())
    build = "(cd " + shell_quote("./" + folder) + " && " + build + ")";
  const auto where = has_dockerfile(target) ? "" : "with the target's SDK installed: ";
  return {target.name, has_dockerfile(target) ? build_command(target) : build,
          where + outcomes("it builds", "a compile or link error in " + code(finding.entity))};
}

}  // namespace

std::vector<Verification> verification_commands(const Readers& readers, const Environment& environment,
                                                const Scope& scope, const std::vector<Finding>& findings) {
  const Target& target = environment.target;
  std::vector<Finding> standing;
  std::ranges::copy_if(findings, std::back_inserter(standing),
                       [](const Finding& each) { return each.status != Status::fixed; });

  std::vector<Verification> commands;
  for (const Finding& finding : standing) {
    if (finding.rule == Rule::binding_does_not_compile)
      add_once(commands, binding_command(readers.config, target, finding));
    if (finding.rule == Rule::unresolvable && has_dockerfile(target)) {
      return {{target.name, build_command(target),
               outcomes("it builds", "it stops at " + code(to_string(finding.location)))}};
    }
  }
  if (!scope.affected.empty()) {
    extend(commands, wheel_commands(readers.config, PackageSet(readers.python, environment), scope, standing));
  }
  if (scope.image) {
    extend(commands, runtime_commands(readers.config, target, environment.runtime,
                                      libraries_to_probe(readers, environment, scope)));
  }
  return commands;
}

}  // namespace abibot
