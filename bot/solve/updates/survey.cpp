#include "bot/solve/updates/survey.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/system/fetch_queue.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/solve/updates/releases.hpp"
#include "bot/version/marker.hpp"

namespace abibot {
namespace {

/// Gathers the pins that have to move as one.
class TrackFinder {
 public:
  explicit TrackFinder(const Config& config) : config_(config) {}

  /// `user` is null for the pins of no target.
  void add_built(const std::vector<Pin>& pins, const Environment* user) {
    for (const Pin& pin : pins) {
      if (pin.kind == PinKind::sdk && !pin.library.empty()) add(to_string(pin.location), pin, user);
      if (pin.kind != PinKind::crate || pin.role != PinRole::requirement) continue;
      Track& track = add(pin.text + pin.url + pin.revision + pin.path, pin, user);
      for (const Pin& entry : pins) {
        if (entry.kind == pin.kind && entry.name == pin.name && entry.role != PinRole::requirement) {
          add_once(track.locations, entry.location);
        }
      }
    }
  }

  void add_target(const Environment& user) {
    const Target& target = user.target;
    if (target.image) add(target.image->text, *target.image, &user);
    add_built(target.pins, &user);
    const MarkerEnvironment markers{target.python.empty() ? MarkerEnvironment().python : target.python,
                                    target.platform};
    std::map<std::string_view, std::vector<const Pin*>> wheels;
    for (const Pin& pin : target.pins) {
      if (pin.kind == PinKind::wheel && marker_holds(pin.marker, markers)) wheels[pin.name].push_back(&pin);
    }
    for (auto& [name, pins] : wheels) add_wheel(pins, user);
  }

  std::vector<Track> take() {
    std::vector<Track> tracks;
    tracks.reserve(tracks_.size());
    for (auto& [key, track] : tracks_) {
      std::ranges::stable_partition(track.locations,
                                    [](const Location& place) { return !place.file.ends_with(".lock"); });
      tracks.push_back(std::move(track));
    }
    return tracks;
  }

 private:
  Track& add(const std::string& identity, const Pin& pin, const Environment* user) {
    // A library's wheels for several CUDA majors come from one line.
    const std::string& name = pin.kind == PinKind::wheel && !pin.library.empty() ? pin.library : pin.name;
    const Library* library = pin.library.empty() ? nullptr : &config_.libraries.at(pin.library);
    Track& track = tracks_.try_emplace({pin.kind, name, identity}, Track{pin, library}).first->second;
    add_once(track.locations, pin.location);
    if (user != nullptr && (track.users.empty() || track.users.back() != user)) track.users.push_back(user);
    return track;
  }

  /// A package that nothing holds back, or that only a lock file knows, is not the repository's to update.
  void add_wheel(std::vector<const Pin*>& pins, const Environment& user) {
    const auto holds_back = [](const Pin* pin) {
      return !pin->url.empty() || pin->text.find_first_of("<~") != std::string::npos || pin->text.starts_with("==") ||
             parse_python_version(pin->text);
    };
    const auto is_lock = [](const Pin* pin) { return pin->role == PinRole::lock; };
    if (pins.front()->library.empty() && std::ranges::all_of(pins, is_lock)) return;
    const bool overridden = std::ranges::count(pins, PinRole::patch, &Pin::role) > 0;
    std::erase_if(
        pins, [&](const Pin* pin) { return !holds_back(pin) || (overridden && pin->role == PinRole::requirement); });
    std::ranges::stable_partition(pins, std::not_fn(is_lock));
    if (pins.empty()) return;
    const Pin& first = *pins.front();
    const Installed* installed = user.find(first.name);
    if (installed == nullptr && first.role != PinRole::requirement) return;
    Track& track =
        add(to_string(first.location) + " " + (installed != nullptr ? installed->version : ""), first, &user);
    for (const Pin* pin : pins) add_once(track.locations, pin->location);
  }

  const Config& config_;
  std::map<std::tuple<PinKind, std::string, std::string>, Track> tracks_;
};

/// A pure package counts if it decides the version of a native one, as a meta package does.
bool holds_back_native_code(const PythonSource& python, const Environment& user, const std::string& name) {
  const Installed* installed = user.find(name);
  if (installed == nullptr) return false;
  return is_native(python, *installed) == true ||
         std::ranges::any_of(installed->requirements, [&](const Requirement& each) {
           const Installed* required = user.find(each.name);
           return required != nullptr && parse_specifier(each.specifier).exact() &&
                  is_native(python, *required) == true;
         });
}

/// Drops the pure wheels, and those that could not be read, which the check of their target lists.
void keep_native_tracks(const PythonSource& python, Survey& survey) {
  std::erase_if(survey.tracks, [&](const Track& track) {
    return track.pin.kind == PinKind::wheel && track.library == nullptr &&
           !holds_back_native_code(python, *track.users.front(), track.pin.name);
  });
}

}  // namespace

Survey survey_pins(const Readers& readers, const Checkout& project, const RepositoryPins& pins,
                   const std::vector<const Environment*>& environments) {
  TrackFinder finder(readers.config);
  for (const Environment* environment : environments) finder.add_target(*environment);
  finder.add_built(pins.outside_targets(), nullptr);
  Survey survey{finder.take()};
  keep_native_tracks(readers.python, survey);

  std::vector<Survey> parts(survey.tracks.size());
  const auto list = [&](std::size_t i) {
    Track& track = survey.tracks[i];
    try {
      if (track.pin.kind == PinKind::sdk) list_sdk(readers, track, parts[i]);
      if (track.pin.kind == PinKind::crate) list_crate(readers, project, pins.pins, track, parts[i]);
      if (track.pin.kind == PinKind::wheel) list_wheel(readers, track, parts[i]);
      if (track.pin.kind == PinKind::image) list_image(readers, track, parts[i]);
    } catch (const Error& error) {
      track.unlisted = error.what();
      parts[i].unchecked.push_back(
          unchecked_by(error, {Subject::Kind::other, track.pin.name}, "the releases of " + code(track.pin.name)));
    }
  };
  parallel_fetch(parts.size(), list);
  for (const Survey& part : parts) {
    extend(survey.notices, part.notices);
    extend(survey.unchecked, part.unchecked);
  }
  return survey;
}

}  // namespace abibot
