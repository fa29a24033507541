#include "analyzers/wheel/faults.hpp"

#include <algorithm>
#include <map>

#include "analyzers/symbol/name_path.hpp"
#include "analyzers/wheel/cuda.hpp"
#include "analyzers/wheel/platform.hpp"

namespace abibot {
namespace {

/// A library without any version of its own gets a warning from the loader, and passes.
bool lacks_version(const Loaded& object, const ElfVersion& node) {
  const Dependency* dependency = node.weak || node.library.empty() ? nullptr : object.dependency(node.library);
  if (dependency == nullptr || !dependency->mapped()) return false;
  const ElfFacts& library = *dependency->binary->facts();
  const auto own = [](const ElfVersion& other) { return other.library.empty() && !other.name.empty(); };
  return std::ranges::any_of(library.versions, own) && !library.defines_version(node.name);
}

/// What the libraries that are not there might have defined without a version.
struct Absent {
  bool unreadable = false;
  bool cuda = false;
  bool other = false;

  void add(const Loaded& object, bool direct) {
    for (const auto& dependency : object.dependencies) {
      unreadable = unreadable || (direct && dependency.state == Dependency::State::unreadable);
      if (dependency.mapped() || dependency.state == Dependency::State::assumed) continue;
      (is_cuda_library(dependency.name) ? cuda : other) = true;
    }
  }
};

/// Keeps the symbols that evidently belong to a mapped library. With `same_name` that library has to export the same
/// function under another signature; without, anything in the same namespace.
void keep_evident(std::vector<Fault>& faults, const LinkMap& map, bool same_name) {
  const auto key = [&](const NamePath& path) {
    std::vector<std::string_view> names;
    const bool templated = path.rest.empty() || path.rest.starts_with('I');
    if (path.names.size() < 2 || path.names.front() == "std" || (same_name && templated)) return names;
    if (!same_name) return std::vector{path.names.front()};
    names = path.names;
    names.push_back(path.rest.substr(0, 1));
    return names;
  };
  std::map<std::vector<std::string_view>, bool> exported;
  std::set<std::string_view> spaces;
  for (const auto& fault : faults) {
    if (const auto names = key(name_path(fault.symbol)); !names.empty()) {
      exported[names] = false;
      spaces.insert(names.front());
    }
  }
  NamePath path;
  for (const Loaded& library : map) {
    if (spaces.empty() || &library == faults.front().object) continue;
    for (const auto& symbol : library.facts().exports) {
      read_name_path(library.facts().name(symbol), path);
      if (path.names.empty() || !spaces.contains(path.names.front())) continue;
      if (const auto entry = exported.find(key(path)); entry != exported.end()) entry->second = true;
    }
  }
  std::erase_if(faults, [&](const Fault& fault) { return !exported[key(name_path(fault.symbol))]; });
}

}  // namespace

std::vector<const ElfSymbol*> FaultFinder::unbound(const LinkMap& map, const Loaded& object) {
  const ElfFacts& facts = object.facts();
  auto& definers = definers_[object.binary];
  definers.resize(facts.imports.size());
  std::vector<const ElfSymbol*> symbols;
  const Binary* last = nullptr;
  for (std::size_t i = 0; i < definers.size(); ++i) {
    const ElfSymbol& symbol = facts.imports.begin()[i];
    if (symbol.is(ElfSymbol::weak) || mapped_.contains(definers[i])) continue;
    const ElfVersion* node = facts.version(symbol);
    const Dependency* named = node != nullptr ? object.dependency(node->library) : nullptr;
    if (named != nullptr && !named->mapped()) continue;
    const auto name = facts.name(symbol);
    const std::string_view version = node != nullptr ? std::string_view(node->name) : "";
    const auto defines = [&](const Binary* other) {
      return other->facts()->provides(name, symbol.hash, version) &&
             !(other == object.binary && symbol.is(ElfSymbol::copied));
    };
    // Any definer will do, so the likeliest is asked first.
    const Binary* likeliest = named != nullptr && mapped_.contains(named->binary) ? named->binary : last;
    if (likeliest != nullptr && defines(likeliest)) {
      definers[i] = likeliest;
    } else if (const auto definer = std::ranges::find_if(map, defines, &Loaded::binary); definer != map.end()) {
      definers[i] = last = definer->binary;
    } else if (node == nullptr || !lacks_version(object, *node)) {
      symbols.push_back(&symbol);
    }
  }
  return symbols;
}

bool FaultFinder::comes_with_system(std::string_view symbol, bool python) {
  if (is_python_symbol(symbol)) {
    const LinkMap& interpreter = imports_.interpreter();
    return interpreter.empty() ||
           std::ranges::any_of(interpreter, [&](const Loaded& object) { return object.facts().provides(symbol); });
  }
  const auto defines = [&](std::string_view library) {
    return is_cuda_library(library) ? may_be_cuda_symbol(symbol) : system_library_defines(library, symbol);
  };
  // Every process has libc, and every interpreter libm as well.
  return defines(python ? "libm.so.6" : "libc.so.6") || std::ranges::any_of(assumed_, defines);
}

std::vector<Fault> FaultFinder::find(const LinkMap& map, bool python) {
  mapped_.clear();
  assumed_.clear();
  Absent anywhere;
  for (const Loaded& object : map) {
    mapped_.insert(object.binary);
    anywhere.add(object, false);
    for (const auto& dependency : object.dependencies) {
      if (dependency.state == Dependency::State::assumed) assumed_.insert(dependency.name);
    }
  }
  std::vector<Fault> faults;
  for (const Loaded& object : map) {
    const ElfFacts& facts = object.facts();
    for (const auto& dependency : object.dependencies) {
      if (dependency.state == Dependency::State::missing)
        faults.push_back({Rule::missing_library, &object, dependency.name});
    }
    for (const auto& node : facts.versions) {
      if (lacks_version(object, node)) faults.push_back({Rule::missing_version, &object, node.library, node.name});
    }
    Absent direct;
    direct.add(object, true);
    std::vector<Fault> unversioned;
    for (const ElfSymbol* symbol : unbound(map, object)) {
      const auto name = facts.name(*symbol);
      if (const ElfVersion* node = facts.version(*symbol)) {
        faults.push_back({Rule::missing_symbol, &object, node->library, node->name, name});
      } else if (!direct.unreadable && !(anywhere.cuda && may_be_cuda_symbol(name)) &&
                 !comes_with_system(name, python) && !(python && imports_.global_defines(name)) &&
                 !(python && !name.starts_with("_Z") && !is_python_symbol(name) && imports_.dependency_defines(name))) {
        unversioned.push_back({Rule::missing_symbol, &object, {}, {}, name});
      }
    }
    if (anywhere.other && !unversioned.empty()) keep_evident(unversioned, map, direct.other);
    faults.insert(faults.end(), unversioned.begin(), unversioned.end());
  }
  return faults;
}

}  // namespace abibot
