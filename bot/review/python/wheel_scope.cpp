#include <algorithm>

#include "bot/review/python/check_wheels.hpp"
#include "bot/review/python/site.hpp"

namespace abibot {
namespace {

bool same_files(const Installed& a, const Installed& b) {
  const auto identity = [](const Installed& each) {
    return each.file ? each.file->address : each.preinstalled ? each.preinstalled->key : "";
  };
  return a.label() == b.label() && identity(a) == identity(b) && a.problem == b.problem;
}

bool same_ground(const Environment& a, const Environment& b) {
  const auto ground = [](const Environment& each) {
    return std::tie(each.runtime.reference, each.target.cuda, each.target.library_path, each.target.ldconfig,
                    each.interpreter.python, each.interpreter.platform);
  };
  return ground(a) == ground(b);
}

}  // namespace

WheelScope wheel_scope(const PythonSource& python, const Environment& base, const Environment& head,
                       const std::set<std::string>& pinned) {
  WheelScope scope{pinned, pinned};
  const bool everything = !same_ground(base, head);
  for (const auto& [side, other] : {std::pair(&base, &head), std::pair(&head, &base)}) {
    for (const auto& [name, distribution] : side->distributions) {
      const Installed* counterpart = other->find(name);
      if (everything || counterpart == nullptr || !same_files(distribution, *counterpart)) scope.moved.insert(name);
    }
  }
  scope.affected = scope.moved;
  if (everything) return scope;

  const Site before(python, base);
  const Site after(python, head);
  for (const auto& name : scope.moved) {
    Names libraries;
    for (const Site* site : {&before, &after}) {
      if (const Package* package = site->native(name)) libraries.merge(libraries_of(*package));
    }
    scope.open_ended = scope.open_ended || !libraries.empty() || after.unread().contains(name);
    scope.affected.merge(after.users_of(name, libraries));
  }
  return scope;
}

}  // namespace abibot
