#include "analyzers/wheel/modules.hpp"

#include <algorithm>
#include <set>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/cuda.hpp"
#include "analyzers/wheel/platform.hpp"
#include "analyzers/wheel/rules.hpp"

namespace abibot {
namespace {

bool is_own(const Loaded& object, const Package& consumer) {
  return object.binary->package == &consumer && consumer.files.contains(object.binary->member);
}

/// The one CUDA major version of which a provider holds the runtime; 0 if there are none or several.
int provided_cuda(FileSpace& space, const Package& consumer) {
  std::set<int> majors;
  for (const auto& named : space.with_stem("libcudart")) {
    if (named.binary->package != &consumer) majors.insert(cuda_major_of(base_name(named.path)));
  }
  majors.erase(0);
  return majors.size() == 1 ? *majors.begin() : 0;
}

void read_cuda(FileSpace& space, const Package& consumer, Module& module) {
  module.system_cuda = cuda_major_in(space.system().cuda);
  for (const Loaded& object : module.map) {
    const int major = cuda_major_of(cuda_witness(object.facts()));
    if (major == 0) continue;
    if (!is_own(object, consumer)) {
      // A CUDA library follows whoever asked for it, and says nothing of the providers.
      if (module.system_cuda == 0 && !is_cuda_library(object.binary->soname())) module.system_cuda = major;
    } else if (module.cuda == 0) {
      module.cuda = major;
      module.cuda_file = object.binary;
    }
  }
  if (module.cuda != 0 && module.system_cuda == 0) module.system_cuda = provided_cuda(space, consumer);
  for (Loaded& object : module.map) {
    for (auto& dependency : object.dependencies) {
      if (dependency.state == Dependency::State::assumed && !cuda_ships(module.system_cuda, dependency.name)) {
        dependency.state = Dependency::State::missing;
      }
    }
  }
}

}  // namespace

bool is_loadable(const System& system, const Binary& binary) {
  const ElfFacts* facts = binary.facts();
  return facts != nullptr && facts->kind != ElfFacts::Kind::other &&
         (system.machine.empty() || facts->machine == system.machine);
}

Modules load_modules(FileSpace& space, PythonImports& imports, FaultFinder& finder, const Package& consumer) {
  auto binaries = space.binaries(consumer);
  std::erase_if(binaries, [&](const Binary* binary) { return !is_loadable(space.system(), *binary); });
  std::set<std::string_view> needed;
  for (const Binary* binary : binaries) needed.insert(binary->facts()->needed.begin(), binary->facts()->needed.end());
  // A library that others need may count on their search paths and symbols, so it is loaded through them if possible.
  std::ranges::stable_partition(binaries, [&](const Binary* binary) { return !needed.contains(binary->soname()); });
  const bool python = !consumer.version.empty() ||
                      std::ranges::any_of(binaries, [](const Binary* binary) { return is_extension_module(*binary); });

  Modules modules;
  std::set<const Binary*> reached;
  for (Binary* binary : binaries) {
    if (reached.contains(binary) && !is_extension_module(*binary)) continue;
    const bool library = binary->facts()->kind == ElfFacts::Kind::library;
    Module& module = modules.emplace_back();
    module.map = load_binary(space, *binary, library ? imports.before(consumer) : Preloaded{});
    for (const Loaded& object : module.map) reached.insert(object.binary);
    read_cuda(space, consumer, module);
    module.faults = finder.find(module.map, python && library);
    if (python && library) extend(module.faults, stack_faults(space.system(), imports, module.map));
  }
  return modules;
}

}  // namespace abibot
