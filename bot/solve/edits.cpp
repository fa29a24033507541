#include "bot/solve/edits.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/solve/insertions.hpp"
#include "bot/solve/lock_entry.hpp"
#include "bot/solve/variants.hpp"

namespace abibot {
namespace {

std::string locking_command(const Pin& entry, const Move& move) {
  const auto name = base_name(entry.location.file);
  const std::string folder(folder_of(entry.location.file));
  if (name == "Cargo.lock") {
    const auto manifest = folder.empty() ? "" : " --manifest-path " + shell_quote(folder + "/Cargo.toml");
    return fmt::format("cargo update -p {} --precise {}{}", shell_quote(entry.name), shell_quote(move.value), manifest);
  }
  if (name == "uv.lock") {
    return fmt::format("uv lock --upgrade-package {}{}", shell_quote(entry.name + "==" + move.value),
                       folder.empty() ? "" : " --project " + shell_quote(folder));
  }
  const std::string tool = name == "poetry.lock"    ? "poetry"
                           : name == "pdm.lock"     ? "pdm"
                           : name == "Pipfile.lock" ? "pipenv"
                                                    : "";
  if (tool.empty()) return {};
  return folder.empty() ? tool + " lock" : fmt::format("(cd {} && {} lock)", shell_quote("./" + folder), tool);
}

/// The pin's new text, spelled as the old one: bare or with `==`, with or without a `v` and a local label.
std::string wheel_text(const Pin& pin, const std::string& version, bool needs_label) {
  const auto value = needs_label || contains(pin.text, "+") ? version : version.substr(0, version.find('+'));
  if (!parse_python_version(pin.text)) return "==" + value;
  return (pin.text.starts_with('v') ? "v" : "") + value;
}

class EditWriter {
 public:
  EditWriter(const Config& config, const Snapshot& snapshot) : config_(config), snapshot_(snapshot) {}

  bool write(const Move& move) {
    if (move.kind == Move::Kind::crate) return write_crate(move);
    return std::ranges::all_of(snapshot_.pins.targets, [&](const Target& target) {
      if (!has(move.targets, target.name)) return true;
      switch (move.kind) {
        case Move::Kind::wheel:
          return write_wheel(target, move);
        case Move::Kind::sdk:
          return std::ranges::all_of(target.pins, [&](const Pin& pin) {
            return pin.kind != PinKind::sdk || pin.library != move.name || replace(pin, pin.text, move.value);
          });
        case Move::Kind::image:
          return target.image && replace(*target.image, target.image->text, move.value);
        case Move::Kind::variant:
          return std::ranges::all_of(variant_edits(snapshot_.checkout, target, move.name, move.value),
                                     [&](const Suggestion& edit) { return add(edit); });
        default:
          return add(library_path_line(snapshot_.checkout, target, move.value));
      }
    });
  }

  Edits take() && { return std::move(edits_); }

 private:
  bool add(const std::optional<Suggestion>& edit) {
    if (!edit || edit->location.column == 0) return false;
    if (edit->before == edit->after || has(edits_.suggestions, *edit)) return true;
    const auto same = std::ranges::find(edits_.suggestions, edit->location, &Suggestion::location);
    if (same == edits_.suggestions.end()) {
      edits_.suggestions.push_back(*edit);
    } else if (!edit->before.empty() || !same->before.empty()) {
      return false;
    } else if (!contains(same->after, edit->after)) {
      same->after += edit->after;
    }
    return true;
  }

  bool replace(const Pin& pin, const std::string& before, const std::string& after) {
    return add(Suggestion{pin.location, before, after});
  }

  bool relock(const Pin& entry, const Move& move) {
    if (entry.text == move.value) return true;
    if (!snapshot_.base.empty()) {
      const std::string& file = entry.location.file;
      const auto text_at = [&](const std::string& commit) {
        return snapshot_.checkout.repository.read(commit, file).value_or("");
      };
      const auto edit = restored_lock_entry(file, text_at(snapshot_.base), text_at(snapshot_.checkout.commit),
                                            entry.name, move.value);
      if (edit) return add(edit);
    }
    const std::string command = locking_command(entry, move);
    if (command.empty()) return false;
    if (has(edits_.commands, command) && std::ranges::count(edits_.relocked, entry.name, &WhatIf::name) > 0)
      return true;
    add_once(edits_.commands, command);
    edits_.relocked.push_back({entry.name, move.value, entry.kind, entry.location.file});
    return true;
  }

  /// A crate that links a library can be in a build only once, so all of its pins move.
  bool write_crate(const Move& move) {
    return std::ranges::all_of(snapshot_.pins.pins, [&](const Pin& pin) {
      if (pin.kind != PinKind::crate || pin.name != move.name) return true;
      if (pin.role == PinRole::lock) return relock(pin, move);
      return pin.url.empty() && pin.path.empty() && !pin.text.empty() && replace(pin, pin.text, "=" + move.value);
    });
  }

  /// The pins of the distribution. Without any, those of its twin for the target's CUDA, as one error may span
  /// variants, or those of the meta package that leads to it.
  std::vector<const Pin*> wheel_pins(const Target& target, const std::string& name) const {
    const Library* library = config_.library_of_wheel(name);
    std::vector<std::string> names = {name};
    if (library != nullptr) {
      const std::string twin = name.substr(0, name.rfind("-cu")) + "-cu" + target.cuda_major();
      if (contains(name, "-cu") && has(library->wheels, twin)) names.push_back(twin);
      names.push_back(library->wheels.front());
    }
    std::vector<const Pin*> pins;
    for (const auto& wanted : names) {
      for (const Pin& pin : target.pins) {
        const bool held =
            applies(pin.marker, {target.python.empty() ? Interpreter().python : target.python, target.platform});
        if (pin.kind == PinKind::wheel && pin.name == wanted && held) pins.push_back(&pin);
      }
      if (!pins.empty()) break;
    }
    return pins;
  }

  bool write_wheel(const Target& target, const Move& move) {
    const Installed wanted{.name = move.name, .version = move.value};
    const auto pins = wheel_pins(target, move.name);
    // Only the last install that names the distribution decides its version.
    int last_step = 0;
    for (const Pin* pin : pins)
      last_step = pin->role == PinRole::requirement ? std::max(last_step, pin->step) : last_step;

    const Pin* loose = nullptr;
    bool exact = false;
    for (const Pin* pin : pins) {
      if (pin->role == PinRole::lock) {
        if (!relock(*pin, move)) return false;
        exact = exact || base_name(pin->location.file) == "uv.lock";
      } else if (!pin->url.empty()) {
        if (move.url.empty() || !replace(*pin, pin->url, move.url)) return false;
        exact = true;
      } else if (!meets(wanted, parse_python_version(pin->text) ? "==" + pin->text : pin->text)) {
        if (!pin->hashes.empty() || !replace(*pin, pin->text, wheel_text(*pin, move.value, false))) return false;
        exact = exact || pin->step >= last_step;
      } else if (pin->role == PinRole::requirement && pin->step >= last_step) {
        loose = pin;
      }
    }
    if (exact) return true;
    if (loose != nullptr)
      return loose->hashes.empty() && replace(*loose, loose->text, wheel_text(*loose, move.value, true));
    return add(new_requirement(snapshot_.checkout, target, move.anchor, move.name + "==" + move.value));
  }

  const Config& config_;
  const Snapshot& snapshot_;
  Edits edits_;
};

}  // namespace

std::optional<Edits> edits_for(const Config& config, const Snapshot& snapshot, const Moves& moves) {
  EditWriter writer(config, snapshot);
  if (!std::ranges::all_of(moves, [&](const Move& move) { return writer.write(move); })) return std::nullopt;
  return std::move(writer).take();
}

}  // namespace abibot
