#include "bot/sources/sdk/upstream.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/git_fetch.hpp"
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

std::optional<Checkout> find_fixed(const GitRepository& repository, const std::vector<std::string>& refs) {
  for (const auto& ref : refs) {
    if (auto commit = repository.find_commit("refs/tags/" + ref)) return Checkout{repository, *commit, ref};
  }
  const auto commit = is_commit_id(refs.front()) ? repository.find_commit(refs.front()) : std::nullopt;
  return commit ? std::optional(Checkout{repository, *commit, refs.front()}) : std::nullopt;
}

std::optional<Checkout> find_branch(const GitRepository& repository, const std::string& ref) {
  for (const char* prefix : {"refs/heads/", "refs/remotes/origin/"}) {
    if (auto commit = repository.find_commit(prefix + ref)) return Checkout{repository, *commit, ref, true};
  }
  return std::nullopt;
}

std::vector<SdkRelease> releases_in(const GitRepository& repository, const Library& library) {
  std::vector<SdkRelease> releases;
  for (const auto& tag : repository.refs("refs/tags/")) {
    if (auto version = version_of_tag(library, tag.name)) {
      releases.push_back({tag.name, *version, {repository, tag.commit, tag.name}});
    }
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
  std::filesystem::path mirror_of(const std::string& url) const { return sources.cache.folder("git/1/" + url); }

  /// As it is on the disk; nothing if it was never fetched.
  const std::optional<GitRepository>& held(const std::string& address) const {
    return held_repositories.get(address, [&]() -> std::optional<GitRepository> {
      if (!is_url(address)) return GitRepository(address);
      const auto mirror = mirror_of(address);
      try {
        if (std::filesystem::exists(mirror / "HEAD")) return GitRepository(mirror);
      } catch (const Error&) {
        return std::nullopt;  // The fetch makes a damaged mirror anew.
      }
      return std::nullopt;
    });
  }

  const GitRepository& current(const std::string& address) const {
    if ((!is_url(address) || sources.settings.offline) && held(address)) return *held(address);
    return fetched.get(address,
                       [&] { return fetch(address, {"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}); });
  }

  GitRepository fetch(const std::string& url, const std::vector<std::string>& refspecs) const {
    sources.http.require_allowed(url);
    return fetch_git(sources.http, mirror_of(url), url, refspecs);
  }

  /// `refs` are spellings of one ref, the written one first.
  Checkout find(const std::string& address, const std::vector<std::string>& refs) const {
    const auto& ref = refs.front();
    if (!is_plain_ref(ref)) throw Error(code(ref) + " is not the name of a tag, branch or commit");
    // A tag can move, so only a commit id is answered without asking the server.
    if (is_commit_id(ref) && held(address)) {
      if (auto commit = held(address)->find_commit(ref); commit && commit->starts_with(lower(ref))) {
        return {*held(address), *commit, ref};
      }
    }
    const auto& repository = current(address);
    if (auto found = find_fixed(repository, {ref})) return *found;
    if (auto found = find_branch(repository, ref)) return *found;
    if (auto found = find_fixed(repository, refs)) return *found;
    // The commit of a pull request that never merged is on no branch.
    if (is_url(address) && !sources.settings.offline && ref.size() == 40 && is_commit_id(ref)) {
      if (auto found = find_fixed(fetch(address, {"+" + ref + ":refs/pinned/" + ref}), {ref})) return *found;
    }
    std::vector<std::string> tags;
    for (const auto& tag : repository.refs("refs/tags/")) tags.push_back(tag.name);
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
  Memo<std::optional<GitRepository>> held_repositories;
  Memo<GitRepository> fetched;
  Memo<std::vector<SdkRelease>> releases;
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
  const auto repository = state_->fetch(url, {"+HEAD:refs/pinned/HEAD"});
  return {repository, repository.commit("refs/pinned/HEAD"), "HEAD", true};
}

std::vector<SdkRelease> Upstream::releases(const Library& library) const {
  return state_->releases.get(library.name, [&] { return releases_in(state_->current(address_of(library)), library); });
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
