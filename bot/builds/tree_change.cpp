#include "bot/builds/tree_change.hpp"

#include <algorithm>

#include "analyzers/base/text/text.hpp"
#include "bot/builds/plans.hpp"
#include "bot/formats/formats.hpp"

namespace abibot {
namespace {

bool is_on_both_sides(const TreeChange& change, std::string_view path) {
  return change.repository.object_id(change.from, std::string(path)) &&
         change.repository.object_id(change.to, std::string(path));
}

}  // namespace

bool TreeChange::touches_a_format(const Config& config) const {
  return std::ranges::any_of(
      paths, [&](const std::string& path) { return format_of(path, config) != nullptr || states_builds(path); });
}

bool TreeChange::touches(const ConsultedFiles& consulted) const {
  return std::ranges::any_of(paths, [&](const std::string& path) {
    if (consulted.read.contains(path)) return true;
    if (is_on_both_sides(*this, path)) {
      // A submodule has moved, or a file has become a link.
      const auto entries = repository.list(to, path, {}, Submodules::include);
      return entries.size() != 1 || entries[0].submodule || entries[0].link;
    }
    for (std::string_view at = path; !at.empty(); at = folder_of(at)) {
      if (consulted.probed.contains(at) || consulted.listed.contains(folder_of(at))) return true;
      if (is_on_both_sides(*this, folder_of(at))) break;
    }
    return contains(path, ".so");
  });
}

bool TreeChange::adds_or_removes_more_than_source() const {
  return std::ranges::any_of(
      paths, [&](const std::string& path) { return !is_source_file(path) && !is_on_both_sides(*this, path); });
}

}  // namespace abibot
