#include "bot/solve/options.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/base/text/lists.hpp"
#include "bot/compare/pairs.hpp"
#include "bot/solve/variants.hpp"

namespace abibot {
namespace {

/// The move that puts a pin which the change moves back; nothing if the base has no such pin.
std::optional<Move> reverting_move(const Situation& situation, const Pin& pin) {
  const Environment& base = *situation.base;
  const auto old = std::ranges::find_if(base.target.pins, [&](const Pin& each) {
    return each.kind == pin.kind && each.name == pin.name && each.role == pin.role;
  });
  if (old == base.target.pins.end()) return std::nullopt;
  Move move{move_kind_of(pin.kind), pin.name, old->text, targets_of(situation.error)};
  if (pin.kind == PinKind::crate) move.value = old->text.substr(old->text.starts_with('=') ? 1 : 0);
  if (pin.kind != PinKind::wheel) return move.value.empty() ? std::nullopt : std::optional(move);
  const Installed* installed = base.find(pin.name);
  if (installed == nullptr || installed->version.empty()) return std::nullopt;
  move.value = installed->version;
  move.file = installed->file;
  move.url = old->url;
  return move;
}

/// Each pin that the change moves, put back alone if the error names it, and then all of them.
void add_reverts(Options& options, const Situation& situation) {
  if (situation.base == nullptr || situation.start == nullptr) return;
  const Target& before = situation.base->target;
  const Target& after = situation.start->target;
  const Finding& error = situation.error;
  Moves all;
  for (const Pin& pin : pins_only_in(after.pins, before.pins)) {
    const auto move = reverting_move(situation, pin);
    if (!move || std::ranges::any_of(all, [&](const Move& other) { return other.excludes(*move); })) continue;
    all.push_back(*move);
    if (subject_of(pin) == error.subject || has(error.related, pin.name))
      options.list.push_back({{*move}, Preference::revert});
  }
  if (before.image && after.image && before.image->name == after.image->name &&
      before.image->text != after.image->text) {
    all.push_back({Move::Kind::image, after.image->name, before.image->text, targets_of(error)});
    options.list.push_back({{all.back()}, Preference::revert});
  }
  if (!all.empty()) options.list.push_back({all, Preference::revert});
}

}  // namespace

bool Situation::is_intended(PinKind kind, const std::string& name) const {
  if (base == nullptr || start == nullptr) return false;
  const auto named = [&](const Target& target) {
    std::vector<Pin> pins;
    std::ranges::copy_if(target.pins, std::back_inserter(pins),
                         [&](const Pin& pin) { return pin.kind == kind && pin.name == name; });
    return pins;
  };
  return !pins_only_in(named(start->target), named(base->target)).empty();
}

Options options_for(const Readers& readers, const Situation& situation) {
  const Finding& error = situation.error;
  Options options;
  if (error.rule == Rule::lock_mismatch) return options;
  if (!error.folder.empty())
    options.list.push_back({{{Move::Kind::library_path, error.library, error.folder, targets_of(error)}}});
  if (error.rule == Rule::binding_does_not_compile || error.rule == Rule::sdk_runtime_skew) {
    add_sdk_options(options, readers, situation);
  } else {
    add_variant_options(options, situation);
    add_wheel_options(options, readers, situation);
  }
  add_reverts(options, situation);
  return options;
}

}  // namespace abibot
