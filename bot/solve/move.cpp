#include "bot/solve/move.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {

bool Move::excludes(const Move& other) const {
  return kind == other.kind && name == other.name &&
         std::ranges::find_first_of(targets, other.targets) != targets.end();
}

PinKind pin_kind_of(const Move& move) {
  return std::array{PinKind::sdk, PinKind::crate, PinKind::wheel, PinKind::image}.at(
      static_cast<std::size_t>(move.kind));
}

Move::Kind move_kind_of(PinKind kind) {
  return std::array{Move::Kind::sdk, Move::Kind::crate, Move::Kind::wheel, Move::Kind::image}.at(
      static_cast<std::size_t>(kind));
}

std::string title_of(const Move& move) {
  switch (move.kind) {
    case Move::Kind::sdk:
      return fmt::format("the {} SDK {}", move.name, code(move.value));
    case Move::Kind::crate:
      return code(move.name + " =" + move.value);
    case Move::Kind::wheel:
      return code(move.name + "==" + move.value);
    case Move::Kind::image:
      return "the image " + code(image_reference({.name = move.name, .text = move.value}));
    case Move::Kind::variant:
      return fmt::format("the {} index in place of {}", code(move.value), code(move.name));
    default:
      return code(move.value);
  }
}

std::string instructions_for(const Moves& moves) {
  std::vector<std::string> pinned;
  std::vector<std::string> used;
  std::vector<std::string> folders;
  for (const Move& move : moves) {
    const bool is_pinned = move.kind == Move::Kind::wheel || move.kind == Move::Kind::crate;
    add_once(is_pinned ? pinned : move.kind == Move::Kind::library_path ? folders : used, title_of(move));
  }
  std::vector<std::string> clauses;
  if (!pinned.empty()) clauses.push_back("pin " + prose_list(pinned));
  if (!used.empty()) clauses.push_back("use " + prose_list(used));
  if (!folders.empty()) clauses.push_back(fmt::format("add {} to `LD_LIBRARY_PATH`", prose_list(folders)));
  return capitalized(join(clauses, ", and ")) + ".";
}

std::vector<std::string> targets_of(const Finding& finding) {
  return finding.targets.empty() ? std::vector<std::string>{""} : finding.targets;
}

const Environment* environment_with(const std::map<std::string, Environments>& all, const std::string& target,
                                    const std::string& distribution) {
  const auto found = all.find(target);
  if (found == all.end() || found->second.empty()) return nullptr;
  const auto holder =
      std::ranges::find_if(found->second, [&](const Environment& each) { return each.find(distribution) != nullptr; });
  return holder != found->second.end() ? &*holder : &found->second.front();
}

}  // namespace abibot
