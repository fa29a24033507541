#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/wheel/import_graph.hpp"
#include "analyzers/wheel/link_map.hpp"

namespace abibot {

/// Whether it defines the function through which Python imports it.
bool is_extension_module(const Binary& binary);
/// Whether a path is named like such a module, and not like a library.
bool is_named_as_module(std::string_view path);
/// Whether `user` requires `other`, and not only for an extra.
bool always_requires(const Package& user, const Package& other);
/// Whether the catalogue lists a soname as one of a library's own.
bool is_catalogued(const System& system, std::string_view soname);

/// What Python code loads before a module, as far as the catalogue, metadata and `__init__.py` files tell.
class PythonImports {
 public:
  explicit PythonImports(FileSpace& space);

  /// For loading a library of that package. It must not outlive this.
  Preloaded before(const Package& package);

  /// Whether a library that the catalogued ones depend on defines a symbol. Such libraries are loaded for all to use.
  bool dependency_defines(std::string_view symbol);
  /// Whether a library that the catalogue says is loaded with RTLD_GLOBAL defines it.
  bool global_defines(std::string_view symbol);
  /// The files that define the Python C API; empty if it is taken as present.
  const LinkMap& interpreter();
  /// Whether a statement at the top level of an `__init__.py` above the file names it, so that any import loads it.
  bool always_imported(const Binary& module);
  /// Whether its package's `__init__.py`, or most of the other Python files, come to import it. This reads them all.
  bool mostly_imported(const Binary& module);

  /// The packages whose `__init__.py` files were needed and could not be fetched.
  const std::vector<Unchecked>& unread() const { return unread_; }

 private:
  Dependency find_by_soname(const Package& user, std::string_view name);
  std::vector<Binary*> holders_of(const Package& user, std::string_view name);
  const LinkMap& closure(Binary& library);
  bool code_names(const Package& package, std::string_view word);
  const FileTree& init_files(const Package& package);

  FileSpace& space_;
  /// The files that importing a catalogued library loads, smallest first.
  std::vector<Binary*> preloads_;
  std::vector<Binary*> globals_;
  std::map<const Binary*, LinkMap> closures_;
  std::map<const Package*, FileTree> init_files_;
  std::map<std::pair<const Package*, std::string>, ImportGraph> import_graphs_;
  std::map<std::pair<const Package*, std::string>, Dependency> answers_;
  std::optional<LinkMap> interpreter_;
  std::vector<Unchecked> unread_;
};

}  // namespace abibot
