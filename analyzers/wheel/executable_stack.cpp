#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/platform.hpp"
#include "analyzers/wheel/rules.hpp"

// `executable-stack`. Up to glibc 2.40, dlopen makes the stack executable for a library that asks for it. Later it
// fails, unless the stack was executable from the start.

namespace abibot {
namespace {

bool asks_for_executable_stack(const Loaded& object) {
  const ElfFacts& facts = object.facts();
  return facts.stack == ElfFacts::Stack::executable ||
         (facts.stack == ElfFacts::Stack::unstated && facts.machine == "x86_64");
}

/// The last setting counts.
bool tunables_force_it(std::string_view tunables) {
  constexpr std::string_view kName = "glibc.rtld.execstack=";
  bool forced = false;
  for (const auto setting : split(tunables, ':')) {
    if (setting.starts_with(kName)) forced = setting.substr(kName.size()) == "2";
  }
  return forced;
}

}  // namespace

std::vector<Fault> stack_faults(const System& system, PythonImports& imports, const LinkMap& map) {
  std::vector<Fault> faults;
  if (node_numbers("_" + system.glibc) < std::vector{2, 41} || tunables_force_it(system.tunables)) return faults;
  for (const Loaded& object : map) {
    if (asks_for_executable_stack(object)) faults.push_back({Rule::executable_stack, &object});
  }
  if (!faults.empty() && std::ranges::any_of(imports.interpreter(), asks_for_executable_stack)) faults.clear();
  return faults;
}

void describe_stack_fault(const System& system, const Binary& object, Finding& finding) {
  const bool stated = object.facts()->stack == ElfFacts::Stack::executable;
  finding.library = object.soname();
  finding.entity = library_stem(finding.library);
  finding.message += fmt::format(
      "an executable stack{}. From 2.41 on, glibc refuses that to a library which is opened "
      "at run time, and this system has glibc {}.",
      stated ? "" : ", since it has no `PT_GNU_STACK` header", system.glibc);
  finding.fix = fmt::format(
      "Use a build that does not ask for one, run {}, or set "
      "`GLIBC_TUNABLES=glibc.rtld.execstack=2`.",
      code("patchelf --clear-execstack " + shell_quote(object.object())));
}

}  // namespace abibot
