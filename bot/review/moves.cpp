#include "bot/review/moves.hpp"

#include <algorithm>
#include <map>

#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/review/python/nativeness.hpp"

namespace abibot {
namespace {

std::vector<Pin> only_in(const std::vector<Pin>& pins, const std::vector<Pin>& others) {
  std::multimap<std::string_view, const Pin*> by_name;
  for (const auto& other : others) by_name.emplace(other.name, &other);
  std::vector<Pin> only;
  for (const auto& pin : pins) {
    const auto [first, last] = by_name.equal_range(pin.name);
    if (std::none_of(first, last, [&](const auto& other) { return same_request(pin, *other.second); }))
      only.push_back(pin);
  }
  return only;
}

bool is_unreadable(const RepositoryPins& pins, const std::string& file) {
  return std::ranges::any_of(pins.problems, [&](const Unchecked& problem) {
    return problem.what == file || problem.what.starts_with(file + ":");
  });
}

TargetChange change_of(Target base, const Target& head, const RepositoryPins& head_pins) {
  base.name = head.name;
  TargetChange change{std::move(base), head};
  change.moved = only_in(head.pins, change.base.pins);
  for (const auto& gone : only_in(change.base.pins, head.pins)) {
    if (is_unreadable(head_pins, gone.location.file)) {
      change.head.pins.push_back(gone);
    } else {
      change.moved.push_back(gone);
    }
  }
  const auto image = [](const Target& target) { return target.image ? image_reference(*target.image) : ""; };
  change.image_moved =
      image(change.base) != image(head) ||
      (head.image && (change.base.library_path != head.library_path || change.base.ldconfig != head.ldconfig));
  return change;
}

/// `dropped` holds the base's targets that the head has no more.
Target predecessor(const std::vector<const Target*>& dropped, const Target& target) {
  const Target* best = nullptr;
  for (const Target* old : dropped) {
    const bool renamed = target.variant.empty()
                             ? old->variant.empty() && only_in(old->pins, target.pins).size() < old->pins.size()
                             : old->group == target.group && old->cuda.empty() == target.cuda.empty();
    if (renamed && (best == nullptr || old->cuda_major() == target.cuda_major())) best = old;
  }
  if (best != nullptr) return *best;
  Target empty = target;
  empty.image.reset();
  empty.pins.clear();
  return empty;
}

std::vector<TargetChange> pair_targets(const RepositoryPins& base, const RepositoryPins& head) {
  std::map<std::string, const Target*> before;
  for (const auto& target : base.targets) before[target.name] = &target;
  auto gone = before;
  for (const auto& target : head.targets) gone.erase(target.name);
  std::vector<const Target*> dropped;
  dropped.reserve(gone.size());
  for (const auto& [name, target] : gone) dropped.push_back(target);

  std::vector<TargetChange> changes;
  for (const auto& target : head.targets) {
    const auto same = before.find(target.name);
    changes.push_back(change_of(same != before.end() ? *same->second : predecessor(dropped, target), target, head));
  }
  return changes;
}

struct UnknownWheels {
  std::set<std::string> names;
  std::vector<std::string> targets;
};

/// A wheel that is no longer asked for can break nothing unless it is catalogued, so only the head's are looked up.
/// `unknown` is by the reason.
void keep_native(const PythonSource& python, TargetChange& change, std::map<std::string, UnknownWheels>& unknown) {
  std::vector<Nativeness> answers(change.moved.size(), {Nativeness::Answer::native});
  parallel_for(
      answers.size(),
      [&](std::size_t i) {
        const Pin& pin = change.moved[i];
        if (!pin.library.empty()) return;
        answers[i] =
            has(change.head.pins, pin) ? nativeness(python, change.head, pin) : Nativeness{Nativeness::Answer::pure};
      },
      kSourceThreads);
  std::vector<Pin> native;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const Pin& pin = change.moved[i];
    if (answers[i].answer == Nativeness::Answer::native) native.push_back(pin);
    if (answers[i].answer != Nativeness::Answer::unknown) continue;
    UnknownWheels& wheels = unknown[answers[i].reason];
    wheels.names.insert(code(pin.name + (parse_python_version(pin.text) ? "==" : "") + pin.text));
    add_once(wheels.targets, change.head.name);
  }
  change.moved = std::move(native);
}

TargetChange loose_change(const RepositoryPins& base, const RepositoryPins& head,
                          const std::vector<TargetChange>& changes) {
  std::set<std::string> covered;
  for (const auto& change : changes) {
    for (const auto& pin : change.moved) covered.insert(pin.library);
  }
  const auto loose = [&](const RepositoryPins& all) {
    std::vector<Pin> pins;
    for (const auto& pin : all.outside_targets()) {
      const bool built = pin.kind == PinKind::sdk || pin.kind == PinKind::crate;
      if (built && !covered.contains(pin.library)) pins.push_back(pin);
    }
    return pins;
  };
  TargetChange change;
  const auto before = loose(base);
  const auto after = loose(head);
  change.base.pins = only_in(before, after);
  change.head.pins = only_in(after, before);
  // A ref that is only added or removed leaves nothing to compare.
  for (const auto& pin : change.head.pins) {
    if (std::ranges::count(change.base.pins, pin.name, &Pin::name) > 0) change.moved.push_back(pin);
  }
  return change;
}

}  // namespace

bool TargetChange::only_path_changed() const {
  return moved.empty() && base.image && head.image && image_reference(*base.image) == image_reference(*head.image);
}

bool TargetChange::concerns_runtime(const Config& config) const {
  return image_moved || std::ranges::any_of(moved, [&](const Pin& pin) {
           if (pin.kind == PinKind::wheel) return true;
           const Library& library = config.libraries.at(pin.library);
           return !library.wheels.empty() || !library.sonames.empty() || !library.dlopen.empty();
         });
}

const std::string& subject_of(const Pin& pin) {
  return pin.library.empty() ? pin.name : pin.library;
}

Moves find_moves(const PythonSource& python, const RepositoryPins& base, const RepositoryPins& head) {
  Moves moves{pair_targets(base, head)};
  std::map<std::string, UnknownWheels> unknown;
  for (auto& change : moves.targets) keep_native(python, change, unknown);
  std::erase_if(moves.targets, [](const TargetChange& change) { return change.moved.empty() && !change.image_moved; });
  for (const auto& [reason, wheels] : unknown) {
    moves.unchecked.push_back(unknown_wheels({wheels.names.begin(), wheels.names.end()}, reason));
    moves.unchecked.back().targets = wheels.targets;
  }
  moves.loose = loose_change(base, head, moves.targets);
  return moves;
}

}  // namespace abibot
