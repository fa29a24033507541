#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/file_tree.hpp"

namespace abibot {

bool is_cpp_source(std::string_view path);
/// A C or C++ source file, as opposed to a header.
bool is_native_source(std::string_view path);

/// A crate's C and C++ files, and which includes which, going by names alone. The crate must outlive it.
class NativeFiles {
 public:
  explicit NativeFiles(const FileTree& crate);

  /// Each file with the names that it includes.
  const std::map<std::string_view, std::vector<std::string>>& includes() const { return includes_; }
  /// The files that `name` may mean from some folder of the crate. A computed start, as in `{root}/name`, is ignored.
  std::vector<std::string_view> named(std::string_view name) const;
  /// The files with all that they include, and the files with all that include them.
  std::set<std::string_view> with_included(std::vector<std::string_view> files) const;
  std::set<std::string_view> with_includers(std::vector<std::string_view> files) const;

 private:
  using Edges = std::multimap<std::string_view, std::string_view>;

  std::map<std::string_view, std::vector<std::string>> includes_;
  Edges by_base_name_;
  Edges included_;
  Edges includers_;
};

}  // namespace abibot
