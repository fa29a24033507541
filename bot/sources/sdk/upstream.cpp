#include "bot/sources/sdk/upstream.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/sdk/sdk_repository.hpp"
#include "bot/sources/url.hpp"
#include "bot/version/tag.hpp"

namespace abibot {
namespace {

constexpr std::string_view kVersionMark = "{version}";

std::vector<std::string> tag_patterns(const Library& library) {
  auto patterns = library.tags;
  extend(patterns, std::vector<std::string>{"{version}", "v{version}"});
  return patterns;
}

/// Git reads these as operators, with which a pin could search a whole repository.
bool is_plain_ref(std::string_view ref) {
  return !ref.empty() && ref.find_first_of("^~:@{*?[\\ ") == std::string_view::npos && !contains(ref, "..");
}

std::vector<SdkRelease> releases_among(const std::vector<GitRef>& tags, const Library& library) {
  std::vector<SdkRelease> releases;
  for (const auto& tag : tags) {
    if (auto version = version_of_tag(library, tag.name)) releases.push_back({tag.name, *version, tag.commit});
  }
  std::ranges::stable_sort(releases, std::greater(), &SdkRelease::version);
  releases.erase(std::ranges::unique(releases, {}, &SdkRelease::version).begin(), releases.end());
  return releases;
}

const std::string& address_of(const Library& library) {
  if (library.git.empty()) throw Error("the catalogue has no `git` for " + library.name, Error::Kind::opaque);
  return library.git;
}

}  // namespace

struct Upstream::State {
  const SdkRepository& repository(const std::string& address) const {
    return *repositories.get(address, [&] { return open_sdk_repository(sources, address); });
  }

  /// `refs` are spellings of one ref, the written one first.
  Checkout find(const std::string& address, const std::vector<std::string>& refs) const {
    return checkouts.get(address + "\n" + join(refs, "\n"), [&] { return look_up(address, refs); });
  }

  Checkout look_up(const std::string& address, const std::vector<std::string>& refs) const {
    const auto& ref = refs.front();
    if (!is_plain_ref(ref)) throw Error(code(ref) + " is not the name of a tag, branch or commit");
    const SdkRepository& source = repository(address);
    const auto checkout = [&](const std::string& commit, const std::string& name, bool is_branch = false) {
      return Checkout{source.with_files(commit), commit, name, is_branch};
    };
    // A tag can move, so only a commit id is answered without asking the server.
    if (const auto commit = is_commit_id(ref) ? source.held_commit(ref) : std::nullopt) return checkout(*commit, ref);
    if (const auto commit = source.tag(ref)) return checkout(*commit, ref);
    if (const auto commit = source.branch(ref)) return checkout(*commit, ref, true);
    for (const std::string& spelling : refs) {
      if (const auto commit = source.tag(spelling)) return checkout(*commit, spelling);
    }
    if (const auto commit = is_commit_id(ref) ? source.search_commit(ref) : std::nullopt) return checkout(*commit, ref);
    std::vector<std::string> tags;
    for (const auto& tag : source.tags()) tags.push_back(tag.name);
    const auto nearest = nearest_word(ref, tags);
    throw Error(fmt::format("{} has no tag, branch or commit {}{}", display_url(address), code(ref),
                            nearest ? "; the nearest tag is " + code(*nearest) : ""),
                absence_in(address, ref));
  }

  /// Offline, a mirror may be behind its repository. A short commit id may be that of a commit on no branch.
  Error::Kind absence_in(const std::string& address, const std::string& ref = {}) const {
    if (is_url(address) && sources.settings.offline) return Error::Kind::offline;
    return is_commit_id(ref) && ref.size() < 40 ? Error::Kind::opaque : Error::Kind::absent;
  }

  const Sources& sources;
  Memo<std::unique_ptr<SdkRepository>> repositories;
  Memo<Checkout> checkouts;
  Memo<std::vector<SdkRelease>> releases;
  /// By library, a repository with the commits of all its releases.
  Memo<GitRepository> release_commits;
};

Upstream::Upstream(const Sources& sources) : state_(new State{sources}) {}

const Sources& Upstream::sources() const {
  return state_->sources;
}

Checkout Upstream::at(const Library& library, const std::string& ref) const {
  std::vector<std::string> spellings = {ref};
  if (parse_python_version(ref)) {
    const auto bare = ref.starts_with('v') ? ref.substr(1) : ref;
    for (const auto& pattern : tag_patterns(library)) add_once(spellings, replace_all(pattern, kVersionMark, bare));
  }
  return state_->find(address_of(library), spellings);
}

Checkout Upstream::at_url(const std::string& url, const std::string& ref) const {
  parse_url(url);
  if (!ref.empty()) return state_->find(url, {ref});
  const SdkRepository& source = state_->repository(url);
  const auto commit = source.head();
  if (!commit) throw Error(display_url(url) + " has no default branch", state_->absence_in(url));
  return {source.with_files(*commit), *commit, "HEAD", true};
}

std::vector<SdkRelease> Upstream::releases(const Library& library) const {
  return state_->releases.get(library.name,
                              [&] { return releases_among(state_->repository(address_of(library)).tags(), library); });
}

Checkout Upstream::checkout(const Library& library, const SdkRelease& release) const {
  return {state_->repository(address_of(library)).with_files(release.commit), release.commit, release.tag};
}

std::int64_t Upstream::time_of(const Library& library, const SdkRelease& release) const {
  // Whoever asks for one date asks for many, and one request brings them all.
  const GitRepository& repository = state_->release_commits.get(library.name, [&] {
    std::vector<std::string> commits;
    for (const SdkRelease& each : releases(library)) commits.push_back(each.commit);
    return state_->repository(address_of(library)).with_commits(commits);
  });
  return repository.find_commit(release.commit) ? repository.commit_time(release.commit) : 0;
}

SdkRelease Upstream::release(const Library& library, const PythonVersion& version) const {
  const auto exact = version.without_local();
  auto original = exact;
  original.post.reset();
  const auto all = releases(library);
  for (const auto& wanted : {exact, original}) {
    if (const auto found = std::ranges::find(all, wanted, &SdkRelease::version); found != all.end()) return *found;
  }
  throw Error(fmt::format("{} has no tag for version {}", display_url(library.git), to_string(exact)),
              state_->absence_in(library.git));
}

std::optional<PythonVersion> version_of_tag(const Library& library, const std::string& tag) {
  if (is_commit_id(tag)) return std::nullopt;
  for (const auto& pattern : tag_patterns(library)) {
    const auto mark = pattern.find(kVersionMark);
    if (mark == std::string::npos) continue;
    const auto prefix = pattern.substr(0, mark);
    const auto suffix = pattern.substr(mark + kVersionMark.size());
    if (tag.size() <= prefix.size() + suffix.size() || !tag.starts_with(prefix) || !tag.ends_with(suffix)) continue;
    if (auto version = parse_python_version(tag.substr(prefix.size(), tag.size() - prefix.size() - suffix.size()))) {
      return version;
    }
  }
  return std::nullopt;
}

bool is_later_release(const Library& library, const std::string& ref, const std::string& than) {
  const auto later = version_of_tag(library, ref);
  const auto earlier = version_of_tag(library, than);
  return later && earlier && *later > *earlier;
}

}  // namespace abibot
