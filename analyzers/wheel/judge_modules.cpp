#include <algorithm>
#include <cctype>
#include <map>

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
    const auto named = [&](std::string_view name) { return word == name || word == "lib" + std::string(name); };
    return has(versioned, word) || std::ranges::any_of(space.packages(), named, &Package::name) ||
           std::ranges::any_of(space.system().catalogue, named, &KnownLibrary::name);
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
    module->excuse = fmt::format("It does no harm where {} is chosen instead.", code((*sound)->root().member));
  }
}

/// Whether something shows that the library is meant to be there.
bool is_expected(FileSpace& space, const Module& module, std::string_view soname) {
  return is_catalogued(space.system(), soname) || (module.other_cuda() && is_cuda_library(soname)) ||
         !space.with_stem(library_stem(soname)).empty();
}

/// A library that gets its symbols from another file of the package, which has to be loaded first.
void excuse_plugin(FileSpace& space, Module& module) {
  const auto siblings = space.binaries(*module.root().package);
  const auto from_sibling = [&](const Fault& fault) {
    return fault.rule == Rule::missing_symbol && fault.version.empty() &&
           std::ranges::any_of(siblings, [&](const Binary* sibling) {
             return sibling->facts() != nullptr && sibling->facts()->provides(fault.symbol);
           });
  };
  if (!is_extension_module(module.root())) {
    std::erase_if(module.faults, from_sibling);
  } else if (!module.faults.empty() && std::ranges::all_of(module.faults, from_sibling)) {
    module.excuse = "Another file of the package defines it, which is enough if that is loaded first with RTLD_GLOBAL.";
  }
}

}  // namespace

void judge_modules(FileSpace& space, PythonImports& imports, Modules& modules) {
  const auto is_extension = [](const Module& module) { return is_extension_module(module.root()); };
  const auto is_program = [](const Module& module) { return module.root().facts()->kind == ElfFacts::Kind::program; };
  for (Module& module : modules) module.family = module.root().member;
  if (modules.size() < 2) return;
  if (modules.front().root().package->version.empty() && std::ranges::none_of(modules, is_extension)) return;

  std::map<std::string, Family> families;
  std::map<std::string, Family> numbered;
  for (Module& module : modules) {
    if (!is_program(module)) excuse_plugin(space, module);
    module.family = family_name(space, module.root().member, false);
    families[module.family].push_back(&module);
    numbered[family_name(space, module.root().member, true)].push_back(&module);
  }
  for (const auto& [name, family] : families) choose_in_family(family);
  for (Module& module : modules) {
    module.passed_over = module.passed_over && !imports.always_imported(module.root());
  }

  const bool sound_extension =
      std::ranges::any_of(modules, [&](const Module& m) { return is_sound(&m) && is_extension(m); });
  const bool sound_library =
      std::ranges::any_of(modules, [&](const Module& m) { return is_sound(&m) && !is_program(m); });
  for (Module& module : modules) {
    if (is_sound(&module) || module.passed_over) continue;
    const auto& alike = numbered.at(family_name(space, module.root().member, true));
    const auto sound = std::ranges::find_if(alike, is_sound);
    const bool unexpected = lacks_library(module) && std::ranges::none_of(module.faults, [&](const Fault& fault) {
                              return fault.rule == Rule::missing_library && is_expected(space, module, fault.library);
                            });
    if (imports.always_imported(module.root())) {
      if (families.at(module.family).size() > 1) module.excuse.clear();
    } else if (!module.excuse.empty()) {
      continue;
    } else if (sound != alike.end() && (lacks_library(module) || !is_extension(module))) {
      module.excuse = fmt::format("It does no harm where {} is chosen instead.", code((*sound)->root().member));
    } else if (is_program(module) && sound_library) {
      module.excuse = "Only this program is affected, and not the package's modules.";
    } else if (unexpected && (is_extension(module) ? sound_extension : sound_library)) {
      module.optional = true;
      module.excuse = "The module looks optional: the package's other modules resolve without it.";
    }
  }
}

}  // namespace abibot
