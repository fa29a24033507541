#include <algorithm>
#include <cctype>
#include <map>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/cuda.hpp"
#include "analyzers/wheel/modules.hpp"
#include "analyzers/wheel/platform.hpp"

// Only a package's Python code knows which of its binaries it loads. These rules go by the customs of file names.

namespace abibot {
namespace {

using Family = std::vector<Module*>;

/// A path's runs of letters and its runs of digits, in lower case.
std::vector<std::string> path_words(std::string_view path) {
  const auto kind = [](char letter) {
    const auto byte = static_cast<unsigned char>(letter);
    return std::isdigit(byte) != 0 ? 1 : std::isalpha(byte) != 0 ? 2 : 0;
  };
  std::vector<std::string> words;
  int last = 0;
  for (const char letter : lower(path)) {
    if (kind(letter) != 0 && kind(letter) != last) words.emplace_back();
    if (kind(letter) != 0) words.back() += letter;
    last = kind(letter);
  }
  return words;
}

bool is_number(std::string_view word) {
  return std::isdigit(static_cast<unsigned char>(word.front())) != 0;
}

/// The path without what tells one build from another: a device, an instruction set, a numbered folder, or the version
/// of Python or of another package. With `any_number`, without every number.
std::string family_name(const FileSpace& space, std::string_view path, bool any_number) {
  static const auto devices = split_words("cpu gpu cuda cu rocm hip xpu sm avx sse noavx nocublaslt");
  static const auto versioned = split_words("v py cp cpython pt abi cxx");
  const auto is_versioned = [&](const std::string& word) {
    return has(versioned, word) || space.knows_name(word) ||
           (word.starts_with("lib") && space.knows_name(word.substr(3)));
  };
  std::string name;
  for (const bool folder : {true, false}) {
    bool variant = false;
    for (const auto& word : path_words(folder ? folder_of(path) : base_name(path))) {
      if (!is_number(word)) variant = has(devices, word) || is_versioned(word);
      const bool dropped = is_number(word) ? variant || any_number || folder : has(devices, word);
      if (!dropped) name += word + " ";
    }
    name += "/";
  }
  return name;
}

bool lacks_library(const Module& module) {
  return std::ranges::any_of(module.faults, [](const Fault& fault) { return fault.rule == Rule::missing_library; });
}

bool is_sound(const Module* module) {
  return module->faults.empty();
}

/// `126` for CUDA 12.6: by the wheel that holds its runtime, else by the label of a package that loads libraries for
/// others, else by the system. Empty if no minor version is known.
std::string cuda_digits(FileSpace& space, int major) {
  const auto digits_of = [&](std::string_view version) {
    const auto parts = split(version, '.');
    return parts.size() > 1 && cuda_major_in(version) == major ? std::string(parts[0]) + std::string(parts[1]) : "";
  };
  for (const auto& runtime : space.with_stem("libcudart")) {
    const Package& holder = *runtime.binary->package;
    if (contains(holder.name, "cuda-runtime") && !digits_of(holder.version).empty()) return digits_of(holder.version);
  }
  for (const KnownLibrary& library : space.system().catalogue) {
    const auto package = std::ranges::find(space.packages(), library.name, &Package::name);
    if (library.preloads.empty() || package == space.packages().end()) continue;
    const auto words = path_words((*package)->version);
    if (const auto label = std::ranges::find(words, "cu"); words.end() - label > 1) return label[1];
  }
  return digits_of(space.system().cuda);
}

/// Where the names hold CUDA's minor version, the package opens the file for the version at hand, and no other.
bool select_by_cuda_version(FileSpace& space, const Family& family) {
  bool any = false;
  for (Module* module : family) {
    if (family.size() < 2 || module->cuda == 0 || module->other_cuda()) continue;
    const auto words = path_words(module->root().member);
    const auto digits = cuda_digits(space, module->cuda);
    module->selected = std::ranges::adjacent_find(words, [&](const std::string& word, const std::string& next) {
                         return (word == "cuda" || word == "cu") && next == digits;
                       }) != words.end();
    any = any || module->selected;
  }
  for (Module* module : any ? family : Family()) module->passed_over = !module->selected;
  return any;
}

/// The builds for the system's CUDA version if there are any, else those that load, else all.
void choose_in_family(const Family& family) {
  const auto same_cuda = [](const Module* module) { return module->cuda != 0 && module->cuda == module->system_cuda; };
  const bool by_cuda = std::ranges::any_of(family, same_cuda);
  Family contenders;
  for (Module* module : family) {
    module->passed_over = by_cuda && module->cuda != 0 && !same_cuda(module);
    if (!by_cuda || same_cuda(module)) contenders.push_back(module);
  }
  const auto sound = std::ranges::find_if(contenders, is_sound);
  if (sound == contenders.end()) return;
  for (Module* module : family) {
    if (is_sound(module) || module->passed_over) continue;
    // Which GPU or processor there will be is not known, so a broken build for one of them still matters.
    const auto words = path_words(module->root().member);
    const bool by_device = (module->cuda == 0) != ((*sound)->cuda == 0) || has(words, "sm") || has(words, "avx");
    module->passed_over = lacks_library(*module) ? !module->other_cuda() || (*sound)->cuda != 0 : !by_device;
    module->mitigation = fmt::format("It does no harm where {} is chosen instead.", code((*sound)->root().member));
  }
}

/// Whether something shows that the library is meant to be there.
bool is_expected(FileSpace& space, const Module& module, std::string_view soname) {
  return is_catalogued(space.system(), soname) || (module.other_cuda() && is_cuda_library(soname)) ||
         !space.with_stem(library_stem(soname)).empty();
}

/// Of the symbols without a version that the modules miss, those that some file of their package defines.
std::unordered_set<std::string_view> defined_by_siblings(FileSpace& space, const Modules& modules) {
  std::unordered_set<std::string_view> missing;
  for (const Module& module : modules) {
    for (const Fault& fault : module.faults) {
      if (fault.rule == Rule::missing_symbol && fault.version.empty()) missing.insert(fault.symbol);
    }
  }
  std::unordered_set<std::string_view> defined;
  for (const Binary* sibling : space.binaries(*modules.front().root().package)) {
    const ElfFacts* facts = sibling->facts();
    if (facts == nullptr) continue;
    const auto take = [&](std::string_view name) {
      if (missing.contains(name) && facts->provides(name)) defined.insert(name);
    };
    // The shorter list is the one to walk.
    if (std::cmp_less(missing.size(), facts->exports.size())) {
      std::ranges::for_each(missing, take);
    } else {
      for (const ElfSymbol& symbol : facts->exports) take(facts->name(symbol));
    }
  }
  return defined;
}

/// A library that gets its symbols from another file of the package, which has to be loaded first.
void mitigate_plugin(const std::unordered_set<std::string_view>& of_siblings, Module& module) {
  const auto from_sibling = [&](const Fault& fault) {
    return fault.version.empty() && of_siblings.contains(fault.symbol);
  };
  if (!is_extension_module(module.root())) {
    std::erase_if(module.faults, from_sibling);
  } else if (!module.faults.empty() && std::ranges::all_of(module.faults, from_sibling)) {
    module.mitigation =
        "Another file of the package defines it, which is enough if that is loaded first with RTLD_GLOBAL.";
  }
}

/// In a package without Python modules: a file that a sound library opens if the system has what it needs, such as
/// `libacme_rdma.so` or `acme_transport_mpi.so` beside `libacme.so`.
bool is_vendor_plug_in(const System& system, const Module& module, const Modules& modules) {
  const auto is_extra = [&](const Fault& fault) {
    return fault.rule == Rule::missing_library && !is_system_library(fault.library) &&
           !is_cuda_library(fault.library) && !is_catalogued(system, fault.library);
  };
  const auto name = base_name(module.root().member);
  const auto is_its_host = [&](const Module& other) {
    const auto host = library_stem(base_name(other.root().member));
    return is_sound(&other) && host.starts_with("lib") &&
           (!name.starts_with("lib") || name.starts_with(std::string(host) + "_") ||
            contains(module.root().member, "plugin"));
  };
  return module.root().facts()->kind == ElfFacts::Kind::library && std::ranges::all_of(module.faults, is_extra) &&
         std::ranges::any_of(modules, is_its_host);
}

/// A file with a RUNPATH does not search the interpreter's folders, but takes what an earlier import has loaded there.
void mitigate_by_earlier_import(FileSpace& space, Module& module) {
  const Binary* copy = nullptr;
  const auto is_served = [&](const Fault& fault) {
    return !fault.library.empty() &&
           std::ranges::any_of(space.system().inherited_folders, [&](const std::string& folder) {
             Binary* other = space.find(folder + "/" + std::string(fault.library));
             if (other == nullptr || space.facts(*other) == nullptr) return false;
             copy = other;
             return fault.symbol.empty()
                        ? fault.version.empty() || other->facts()->defines_version(fault.version)
                        : other->facts()->provides(fault.symbol, symbol_hash(fault.symbol), fault.version);
           });
  };
  if (std::ranges::all_of(module.faults, is_served) && copy != nullptr && module.mitigation.empty())
    module.mitigation = fmt::format("It does no harm where an earlier import has loaded {}.", code(copy->path));
}

void judge_among_siblings(FileSpace& space, PythonImports& imports, Modules& modules) {
  const auto is_extension = [](const Module& module) { return is_extension_module(module.root()); };
  const auto is_program = [](const Module& module) { return module.root().facts()->kind == ElfFacts::Kind::program; };
  if (modules.size() < 2) return;
  const bool has_extension = std::ranges::any_of(modules, is_extension);
  if (modules.front().root().package->version.empty() && !has_extension) return;
  const auto of_siblings = defined_by_siblings(space, modules);

  std::map<std::string, Family> families;
  std::map<std::string, const Module*> sound_by_number;
  for (Module& module : modules) {
    if (!is_program(module)) mitigate_plugin(of_siblings, module);
    module.family = family_name(space, module.root().member, false);
    families[module.family].push_back(&module);
    if (is_sound(&module)) sound_by_number.emplace(family_name(space, module.root().member, true), &module);
  }
  for (auto& [name, family] : families) {
    Family contenders = family;
    if (select_by_cuda_version(space, family))
      std::erase_if(contenders, [](const Module* one) { return !one->selected; });
    choose_in_family(contenders);
  }
  for (Module& module : modules) {
    module.passed_over = module.passed_over && !imports.always_imported(module.root());
  }

  const bool sound_extension =
      std::ranges::any_of(modules, [&](const Module& m) { return is_sound(&m) && is_extension(m); });
  const bool sound_library =
      std::ranges::any_of(modules, [&](const Module& m) { return is_sound(&m) && !is_program(m); });
  for (Module& module : modules) {
    if (is_sound(&module) || module.passed_over) continue;
    const auto sound = sound_by_number.find(family_name(space, module.root().member, true));
    const bool unexpected = lacks_library(module) && std::ranges::none_of(module.faults, [&](const Fault& fault) {
                              return fault.rule == Rule::missing_library && is_expected(space, module, fault.library);
                            });
    if (imports.always_imported(module.root())) {
      if (families.at(module.family).size() > 1) module.mitigation.clear();
    } else if (!module.mitigation.empty()) {
      continue;
    } else if (!has_extension && is_vendor_plug_in(space.system(), module, modules)) {
      module.passed_over = module.optional = true;
    } else if (sound != sound_by_number.end() && !module.selected && (lacks_library(module) || !is_extension(module))) {
      module.mitigation =
          fmt::format("It does no harm where {} is chosen instead.", code(sound->second->root().member));
    } else if (is_program(module) && sound_library) {
      module.mitigation = "Only this program is affected, and not the package's modules.";
    } else if (unexpected && (is_extension(module) ? sound_extension : sound_library) && !module.selected &&
               !imports.mostly_imported(module.root())) {
      module.optional = true;
      module.mitigation = "The module looks optional: the package's other modules resolve without it.";
    }
  }
}

}  // namespace

void judge_modules(FileSpace& space, PythonImports& imports, Modules& modules) {
  for (Module& module : modules) module.family = module.root().member;
  judge_among_siblings(space, imports, modules);
  for (Module& module : modules) mitigate_by_earlier_import(space, module);
}

}  // namespace abibot
