#include "bot/solve/updates/releases.hpp"

#include <algorithm>
#include <ctime>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/formats/device.hpp"
#include "bot/solve/options.hpp"
#include "bot/version/tag.hpp"

namespace abibot {
namespace {

/// The day that an ISO 8601 text starts with, in seconds since 1970; 0 if there is none.
std::int64_t time_of_day(const std::string& text) {
  std::tm parts{};
  return strptime(text.c_str(), "%Y-%m-%d", &parts) == nullptr ? 0 : timegm(&parts);
}

std::int64_t time_of(const Checkout& checkout) {
  return checkout.repository.commit_time(checkout.commit);
}

/// 0 if the library has no such tag within reach.
std::int64_t time_of_tag(const Readers& readers, const Library& library, const std::optional<PythonVersion>& version) {
  try {
    const Upstream& upstream = readers.sdks.upstream();
    return version ? upstream.time_of(library, upstream.release(library, *version)) : 0;
  } catch (const Error&) {
    return 0;
  }
}

/// Pre-releases count only for a pin that is one. A commit or branch has no version, so its date decides.
void keep_newer(Track& track, std::vector<Candidate> releases) {
  const Candidate& current = track.current;
  std::erase_if(releases, [&](const Candidate& release) {
    if (!release.version) return true;
    if (release.version->prerelease() && !(current.version && current.version->prerelease())) return true;
    return current.version ? release.version->without_local() <= current.version->without_local()
                           : release.time <= current.time;
  });
  track.newer = std::move(releases);
}

std::vector<Candidate> tagged_releases(const Readers& readers, const Library& library) {
  std::vector<Candidate> releases;
  for (const SdkRelease& release : readers.sdks.upstream().releases(library)) {
    releases.push_back({{release.tag, readers.sdks.upstream().time_of(library, release)}, release.version});
  }
  return releases;
}

/// A variant stays on its CUDA major, also where that is the version of its image.
std::string cuda_major_named(const std::string& reference) {
  const auto device = find_device(reference, "cuda");
  return device ? device->version.substr(0, device->version.find('.')) : "";
}

void note_floating(Survey& survey, const Track& track, const std::string& what) {
  survey.notices.push_back({StaleNotice::Kind::floating, track.pin.location,
                            what + ", so what gets built can change without a pull request."});
}

void note_yanked(Survey& survey, const Track& track, const std::string& reason) {
  survey.notices.push_back({StaleNotice::Kind::yanked, track.pin.location,
                            fmt::format("{} is yanked{}.", code(track.pin.name + " " + track.current.label),
                                        reason.empty() ? "" : ": " + shorten(reason, 200))});
}

void note_stand_in(Survey& survey, const std::string& what, const Error& cause) {
  survey.unchecked.push_back(
      {what, std::string(cause.what()) + "; the git tags stand in", {}, unchecked_kind(cause.kind())});
}

void list_wheel_address(Track& track, Survey& survey) {
  const std::string_view address = track.pin.url;
  const auto path = base_name(address.substr(0, address.find('#')));
  const auto ref = !track.pin.revision.empty() ? track.pin.revision
                   : contains(path, "@")       ? std::string(path.substr(path.rfind('@') + 1))
                                               : "";
  track.current.label = ref.empty() ? "HEAD" : shorten(ref, 12);
  track.unlisted = "it is built from git";
  if (!is_commit_id(ref) && !parse_version_tag(ref)) {
    note_floating(survey, track, fmt::format("{} follows {} in git", code(track.pin.name), code(track.current.label)));
  }
}

}  // namespace

void list_sdk(const Readers& readers, Track& track, Survey& survey) {
  const std::string& ref = track.pin.text;
  track.current.label = short_ref(ref);
  if (track.library->git.empty()) {
    track.unlisted = "the catalogue names no repository that lists its releases";
    return;
  }
  const Checkout checkout = readers.sdks.upstream().at(*track.library, ref);
  track.current.time = time_of(checkout);
  if (checkout.is_branch) {
    note_floating(survey, track, fmt::format("The {} SDK follows the branch {}", track.pin.name, code(ref)));
  } else {
    track.current.version = version_of_tag(*track.library, checkout.ref);
  }
  auto releases = tagged_releases(readers, *track.library);
  // A pin that is a bare version, which the project turns into the tag, stays one.
  if (track.current.version && ref != checkout.ref && !ref.starts_with('v')) {
    for (Candidate& release : releases) release.label = to_string(*release.version);
  }
  keep_newer(track, std::move(releases));
}

void list_crate(const Readers& readers, const Checkout& project, const std::vector<Pin>& pins, Track& track,
                Survey& survey) {
  const Library& library = *track.library;
  track.current.label = track.pin.text + track.pin.revision;
  const Crate crate = readers.sdks.crates().resolve(library, track.pin, pins, project);
  track.current.label = crate.label;
  if (crate.checkout && crate.checkout->commit == project.commit) {
    track.unlisted = "it is part of this repository";
    return;
  }
  if (crate.checkout) track.current.time = time_of(*crate.checkout);
  if (crate.checkout && crate.checkout->is_branch) {
    note_floating(survey, track, fmt::format("{} follows the branch {}", code(crate.name), code(crate.label)));
  }
  const CrateReleases& list = readers.sdks.crates().releases(library, crate.name);
  if (!list.stand_in.empty())
    note_stand_in(survey, "the releases of " + code(crate.name), Error(list.stand_in, Error::Kind::opaque));
  std::vector<Candidate> releases;
  for (const CrateRelease& release : list.releases) {
    const std::string label = to_string(release.version);
    Candidate candidate{{label, time_of_day(release.published)}, parse_python_version(label)};
    if (candidate.time == 0) candidate.time = time_of_tag(readers, library, candidate.version);
    if (release.version == crate.version) track.current = candidate;
    if (release.version == crate.version && release.yanked) note_yanked(survey, track, "");
    if (!release.yanked) releases.push_back(std::move(candidate));
  }
  keep_newer(track, std::move(releases));
}

void list_wheel(const Readers& readers, Track& track, Survey& survey) {
  if (track.pin.url.starts_with("git+")) return list_wheel_address(track, survey);
  const Environment& environment = *track.users.front();
  const Installed* installed = environment.find(track.pin.name);
  const Specifier asked = parse_specifier(installed != nullptr ? installed->specifier : track.pin.text);
  Candidate& current = track.current;
  const bool resolved = installed != nullptr && !installed->version.empty();
  current.label = resolved ? installed->version : asked.exact().value_or(track.pin.text);
  if (resolved || asked.exact()) current.version = parse_python_version(current.label);

  const ReleaseList list = releases_of(readers.python, environment, track.pin.name);
  const std::string failure = list.failures.empty() ? "" : list.failures.front().what();
  std::vector<Candidate> releases;
  for (const Release& release : list.releases) {
    const Candidate candidate{{to_string(release.version), time_of_day(release.file.uploaded)}, release.version};
    if (release.version == current.version) current.time = candidate.time;
    if (release.version == current.version && release.file.yanked) note_yanked(survey, track, *release.file.yanked);
    if (!release.file.yanked) releases.push_back(candidate);
  }
  const std::string what = "the releases of " + code(track.pin.name);
  if (list.releases.empty() && track.library != nullptr && !track.library->git.empty()) {
    releases = tagged_releases(readers, *track.library);
    for (Candidate& release : releases) release.label = to_string(*release.version);
    note_stand_in(survey, what, Error(failure.empty() ? "no index has it" : failure, list.failure_kind()));
    current.time = time_of_tag(readers, *track.library, current.version);
  } else if (list.releases.empty()) {
    throw Error(failure.empty() ? "no index has it" : failure, list.failure_kind());
  } else if (!failure.empty()) {
    survey.unchecked.push_back({"some of " + what, failure, {}, unchecked_kind(list.failure_kind())});
  }
  if (!current.version) {
    const auto meant = std::ranges::find_if(releases, [&](const Candidate& release) {
      return !release.version->prerelease() && asked.allows(*release.version);
    });
    if (meant == releases.end()) throw Error("no release meets " + code(current.label), Error::Kind::absent);
    current = *meant;
  }
  keep_newer(track, std::move(releases));
}

void list_image(const Readers& readers, Track& track, Survey& survey) {
  Pin image = track.pin;
  const bool by_digest = image.text.starts_with("sha256:");
  track.current.label = image.text.empty() ? "latest" : by_digest ? image.text.substr(0, 19) : image.text;
  const auto tag = parse_version_tag(image.text);
  if (!tag) {
    const bool fixed = by_digest || std::ranges::any_of(split(image.text, '-'), is_commit_id);
    track.unlisted = by_digest ? "a digest names no release" : "its tag names no release";
    if (!fixed)
      note_floating(survey, track, fmt::format("The image {} has a tag that moves", code(image_reference(image))));
    return;
  }
  for (const VersionTag& newer : newer_tags(image.text, readers.images.tags(image.name))) {
    if (cuda_major_named(image.name + ":" + newer.text) != cuda_major_named(image_reference(image))) continue;
    track.newer.insert(track.newer.begin(), {{newer.text}, newer.version});
  }
  const auto add_date = [&](Candidate& release) {
    image.text = release.label;
    try {
      release.time = readers.images.created(image_reference(image), track.users.front()->target.platform);
    } catch (const Error& error) {
      survey.unchecked.push_back(
          unchecked_by(error, {Subject::Kind::image, image.name}, "the date of " + code(image_reference(image))));
    }
  };
  add_date(track.current);
  if (!track.newer.empty()) add_date(track.newer.front());
}

}  // namespace abibot
