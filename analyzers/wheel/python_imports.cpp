#include "analyzers/wheel/python_imports.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/symbol/name_path.hpp"
#include "analyzers/wheel/cuda.hpp"
#include "analyzers/wheel/platform.hpp"

namespace abibot {
namespace {

/// A provider's file whose name gives no hint of its soname is read only if it is this small.
constexpr std::uint64_t kUnhintedFileSize = 4 << 20;

/// The imports of a package with more Python source than this are not followed.
constexpr std::size_t kFollowedFileLimit = 2000;
constexpr std::uint64_t kFollowedSizeLimit = 32 << 20;

bool names_package(const std::string& requirement, const Package& package) {
  return normalize_name(requirement.substr(0, requirement.find_first_of(" ([<>=!~;@"))) == package.name;
}

bool requires_package(const Package& user, const Package& other) {
  return std::ranges::any_of(user.requires_dist, [&](const std::string& line) { return names_package(line, other); });
}

/// The Python files below one of the package's top folders, without its tests; none if they pass the limits.
std::vector<std::string> python_files_in(const Package& package, const std::string& top) {
  std::vector<std::string> paths;
  std::uint64_t size = 0;
  const auto add = [&](std::string path, std::uint64_t bytes) {
    if (!path.ends_with(".py") || !lies_in(path, top) || contains(path, "/tests/")) return;
    paths.push_back(std::move(path));
    size += bytes;
  };
  if (package.on_disk) {
    namespace fs = std::filesystem;
    std::error_code failure;
    std::error_code gone;
    for (fs::recursive_directory_iterator at(fs::path(package.root) / top, failure), end;
         !failure && at != end && paths.size() <= kFollowedFileLimit; at.increment(failure)) {
      if (at->is_regular_file(gone)) add(at->path().lexically_relative(package.root), at->file_size(gone));
    }
  } else {
    for (const auto& [path, file] : package.files) add(path, file.size);
  }
  if (paths.size() > kFollowedFileLimit || size > kFollowedSizeLimit) paths.clear();
  return paths;
}

bool has_word(std::string_view text, std::string_view word) {
  for (auto at = text.find(word); at != std::string_view::npos && !word.empty(); at = text.find(word, at + 1)) {
    const auto end = at + word.size();
    if ((at == 0 || !is_name_letter(text[at - 1])) && (end == text.size() || !is_name_letter(text[end]))) return true;
  }
  return false;
}

}  // namespace

bool is_extension_module(const Binary& binary) {
  const auto name = base_name(binary.path);
  return binary.facts() != nullptr && binary.facts()->provides("PyInit_" + std::string(name.substr(0, name.find('.'))));
}

bool is_named_as_module(std::string_view path) {
  const auto name = base_name(path);
  return name.ends_with(".so") && (!name.starts_with("lib") || contains(name, ".cpython-") || contains(name, ".abi3."));
}

bool always_requires(const Package& user, const Package& other) {
  return std::ranges::any_of(user.requires_dist, [&](const std::string& line) {
    return names_package(line, other) && !contains(line.substr(std::min(line.find(';'), line.size())), "extra");
  });
}

bool is_catalogued(const System& system, std::string_view soname) {
  return std::ranges::any_of(system.catalogue, [&](const KnownLibrary& library) {
    return (!library.optional && matches_any(library.sonames, soname)) || matches_any(library.preloads, soname);
  });
}

PythonImports::PythonImports(FileSpace& space) : space_(space) {
  for (const auto& library : space.system().catalogue) {
    for (const Package* package : space.packages()) {
      if (library.preloads.empty() && library.globals.empty()) break;
      if (package->name != library.name && !has(library.wheels, package->name)) continue;
      for (Binary* binary : space.binaries(*package)) {
        if (matches_any(library.preloads, base_name(binary->path))) preloads_.push_back(binary);
        if (matches_any(library.globals, base_name(binary->path))) globals_.push_back(binary);
      }
    }
  }
  std::ranges::stable_sort(preloads_, {}, &Binary::size);
}

Preloaded PythonImports::before(const Package& package) {
  const auto certain = [this, &package](std::string_view name) -> Binary* {
    const auto found = std::ranges::find(preloads_, name, [](const Binary* binary) { return base_name(binary->path); });
    if (found == preloads_.end()) return nullptr;
    // A package that brings its own copy does not count on the import.
    const auto copies = space_.with_stem(library_stem(name));
    const bool own = std::ranges::any_of(
        copies, [&](const auto& copy) { return copy.binary->package == &package && base_name(copy.path) == name; });
    return own ? nullptr : *found;
  };
  const auto possible = [this, &package](std::string_view name) {
    const auto [answer, first] = answers_.try_emplace({&package, std::string(name)});
    if (first) answer->second = find_by_soname(package, name);
    return Dependency{name, answer->second.state, answer->second.binary};
  };
  return {certain, possible};
}

/// The files of packages that would answer to `name` once they are loaded, the user's own first.
std::vector<Binary*> PythonImports::holders_of(const Package& user, std::string_view name) {
  std::vector<Binary*> files = space_.binaries(user);
  for (const auto& named : space_.with_stem(library_stem(name))) {
    const Package& holder = *named.binary->package;
    const bool like = base_name(named.path).starts_with(name) || name.starts_with(base_name(named.path));
    if (like && &holder != &space_.system().tree && holder.files.contains(named.binary->member))
      files.push_back(named.binary);
  }
  const auto keep_answering = [&] {
    space_.read(files);
    std::erase_if(files, [&](const Binary* file) { return file->soname() != name; });
  };
  keep_answering();
  if (!files.empty() || is_cuda_library(name) || is_catalogued(space_.system(), name)) return files;
  for (const Package* package : space_.packages()) {
    if (space_.packages().size() > 2 && !requires_package(user, *package)) continue;
    for (Binary* binary : space_.binaries(*package)) {
      if (binary->size <= kUnhintedFileSize) files.push_back(binary);
    }
  }
  keep_answering();
  return files;
}

Dependency PythonImports::find_by_soname(const Package& user, std::string_view name) {
  using State = Dependency::State;
  const auto holders = holders_of(user, name);
  if (!holders.empty() && holders.front()->package == &user) return {name, State::preloaded, holders.front()};

  const auto copies = space_.with_stem(library_stem(name));
  if (std::ranges::any_of(copies, [&](const auto& copy) { return base_name(copy.path) == name; })) {
    for (Binary* library : preloads_) {
      for (const Loaded& object : closure(*library)) {
        const Dependency* dependency = object.dependency(name);
        if (dependency != nullptr && dependency->mapped()) return {name, State::preloaded, dependency->binary};
      }
    }
  }
  if (holders.empty()) return {name};

  const auto required =
      std::ranges::find_if(holders, [&](const Binary* file) { return requires_package(user, *file->package); });
  Binary* holder = required != holders.end() ? *required : holders.front();
  if (code_names(user, library_stem(name))) return {name, State::preloaded, holder};
  if (is_cuda_library(name)) {
    // NVIDIA's wheels hold no code that loads their libraries, so importing them is not enough.
    const bool named = !preloads_.empty() && code_names(*preloads_.front()->package, library_stem(name));
    return required != holders.end() || named ? Dependency{name, State::doubtful, holder} : Dependency{name};
  }
  const bool imported = required != holders.end() || space_.system().tree.files.empty() ||
                        is_catalogued(space_.system(), name) ||
                        code_names(user, holder->member.substr(0, holder->member.find('/')));
  return {name, imported ? State::preloaded : State::doubtful, holder};
}

const LinkMap& PythonImports::closure(Binary& library) {
  const auto [entry, first] = closures_.try_emplace(&library);
  if (first && space_.facts(library) != nullptr) entry->second = load_binary(space_, library);
  return entry->second;
}

bool PythonImports::dependency_defines(std::string_view symbol) {
  return std::ranges::any_of(preloads_, [&](Binary* library) {
    return std::ranges::any_of(closure(*library), [&](const Loaded& object) {
      return !has(preloads_, object.binary) && object.facts().provides(symbol);
    });
  });
}

bool PythonImports::global_defines(std::string_view symbol) {
  return std::ranges::any_of(globals_, [&](Binary* library) {
    return space_.facts(*library) != nullptr && library->facts()->provides(symbol);
  });
}

const LinkMap& PythonImports::interpreter() {
  if (interpreter_) return *interpreter_;
  interpreter_.emplace();
  auto paths = space_.system().library_path;
  paths.push_back(space_.system().interpreter);
  for (const auto& path : paths) {
    Binary* program = path.empty() ? nullptr : space_.find(path);
    if (program == nullptr) continue;
    const LinkMap& map = closure(*program);
    if (std::ranges::any_of(map, [](const Loaded& object) { return object.facts().provides("Py_Initialize"); })) {
      return *interpreter_ = map;
    }
  }
  return *interpreter_;
}

/// Those in the folders above the package's binaries.
const FileTree& PythonImports::init_files(const Package& package) {
  const auto [entry, first] = init_files_.try_emplace(&package);
  if (!first || !package.read_files) return entry->second;
  std::set<std::string> paths;
  for (const auto& binary : package.binaries()) {
    for (auto folder = folder_of(binary); !folder.empty(); folder = folder_of(folder))
      paths.insert(std::string(folder) + "/__init__.py");
  }
  if (package.on_disk) paths.insert("__init__.py");
  try {
    entry->second = package.read_files({paths.begin(), paths.end()});
  } catch (const Error& error) {
    unread_.push_back(unchecked_by(error, {Subject::Kind::distribution, package.name},
                                   "the `__init__.py` files of " + code(package.label())));
  }
  return entry->second;
}

bool PythonImports::code_names(const Package& package, std::string_view word) {
  return std::ranges::any_of(init_files(package), [&](const auto& file) { return has_word(file.second, word); });
}

bool PythonImports::mostly_imported(const Binary& module) {
  const Package& package = *module.package;
  const auto slash = module.member.find('/');
  if (slash == std::string::npos || slash == 0 || !package.read_files || !is_extension_module(module)) return false;
  const auto [entry, first] = import_graphs_.try_emplace({&package, module.member.substr(0, slash)});
  try {
    if (first) entry->second = ImportGraph(package.read_files(python_files_in(package, entry->first.second)));
  } catch (const Error& error) {
    unread_.push_back(unchecked_by(error, {Subject::Kind::distribution, package.name},
                                   "the Python files of " + code(package.label())));
  }
  return entry->second.is_imported_by_most(python_module_of(module.member));
}

bool PythonImports::always_imported(const Binary& module) {
  const auto file = base_name(module.member);
  const auto name = file.substr(0, file.find('.'));
  // That of a subpackage runs only if the subpackage is imported.
  const auto& files = init_files(*module.package);
  auto top = files.find("__init__.py");
  if (top == files.end()) top = files.find(module.member.substr(0, module.member.find('/')) + "/__init__.py");
  return top != files.end() && std::ranges::any_of(split_lines(without_bom(top->second)), [&](std::string_view line) {
           line = line.substr(0, line.find('#'));
           const bool loads = line.starts_with("import ") || line.starts_with("from ") || contains(line, ".so");
           return loads && is_name_letter(line.front()) && has_word(line, name);
         });
}

}  // namespace abibot
