#include "bot/sources/git_mirror.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/git_server.hpp"

namespace abibot {
namespace {

namespace fs = std::filesystem;

/// A file in the mirror with the ids of the commits whose files were fetched last, the newest first. The server is told
/// of these, so that it sends only what differs from them.
constexpr std::string_view kRecentFile = "recent-commits";
constexpr std::size_t kMostRecent = 16;

/// A fetch that was killed leaves a half-written pack or index.
void clear_leftovers(const fs::path& mirror) {
  std::error_code failure;
  std::vector<fs::path> leftovers;
  for (fs::directory_iterator at(mirror / "objects/pack", failure), end; !failure && at != end; at.increment(failure)) {
    if (!at->path().filename().string().starts_with("pack-")) leftovers.push_back(at->path());
  }
  for (const auto& path : leftovers) fs::remove(path, failure);
}

std::vector<std::string> recent_commits(const fs::path& mirror, const GitRepository& repository) {
  std::vector<std::string> commits;
  if (!fs::exists(mirror / kRecentFile)) return commits;
  const std::string text = read_file(mirror / kRecentFile);
  for (const std::string_view line : split_lines(text)) {
    if (const auto commit = repository.find_commit(std::string(line))) commits.push_back(*commit);
  }
  return commits;
}

void note_recent(const fs::path& mirror, std::vector<std::string> commits, const std::vector<std::string>& earlier) {
  extend(commits, earlier);
  commits.resize(std::min(commits.size(), kMostRecent));
  write_file(mirror / kRecentFile, join(commits, "\n"));
}

/// The commits of the request that the repository lacks, each once. Whether it has their ancestors is not looked at.
std::vector<std::string> lacking(const GitRepository& repository, const PackRequest& request) {
  std::set<std::string> seen;
  std::vector<std::string> commits;
  for (const std::string& id : request.commits) {
    const auto commit = repository.find_commit(id);
    if ((!commit || (request.files && !repository.has_files(*commit))) && seen.insert(id).second) commits.push_back(id);
  }
  return commits;
}

/// Adds the merge bases of two commits. Where there are several, git first merges those, and so needs theirs too.
void add_merge_bases(std::vector<std::string>& commits, const GitRepository& repository, const std::string& one,
                     const std::string& other) {
  std::vector<std::pair<std::string, std::string>> pairs = {{one, other}};
  for (std::size_t next = 0; next < pairs.size(); ++next) {
    const auto bases = repository.merge_bases(pairs[next].first, pairs[next].second);
    extend(commits, bases);
    for (std::size_t i = 0; i < bases.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) add_once(pairs, std::pair(bases[j], bases[i]));
    }
  }
}

}  // namespace

struct GitMirror::State {
  /// Opened once, so that what it has read stays in memory. It finds the packs that arrive later by itself.
  std::optional<GitRepository> open() {
    const std::lock_guard lock(mutex);
    try {
      if (!opened && fs::exists(folder / "HEAD")) opened.emplace(folder);
    } catch (const Error&) {
      return std::nullopt;  // The next fetch makes a damaged mirror anew.
    }
    return opened;
  }

  GitRepository fetch(const PackRequest& request) {
    if (const auto held = open(); held && request.depth == 1 && lacking(*held, request).empty()) return *held;
    server.require_allowed();
    const FileLock turn(folder.string() + ".lock");
    std::string damage = fetch_lacking(request);
    if (!damage.empty()) {
      discard();
      damage = fetch_lacking(request);
    }
    if (const auto held = open(); held && damage.empty()) return *held;
    throw Error(fmt::format("cannot fetch {}: {}", server.name(), damage), Error::Kind::unavailable);
  }

  /// Says how the mirror is damaged; empty if it has all that was asked for.
  std::string fetch_lacking(PackRequest request) {
    std::optional<GitRepository> repository;
    try {
      repository = GitRepository::open_mirror(folder);
      request.held = recent_commits(folder, *repository);
    } catch (const Error& error) {
      return error.what();
    }
    if (request.depth == 1) request.commits = lacking(*repository, request);
    if (request.commits.empty()) return {};
    clear_leftovers(folder);
    if (std::string damage = server.fetch_pack(fs::canonical(folder), request); !damage.empty()) return damage;
    for (const std::string& id : lacking(*repository, request)) {
      if (repository->find_commit(id)) return "files of commit " + id + " are missing";
      // A tag may name a file or a folder.
      if (request.files) throw Error(fmt::format("{} has no commit {}", server.name(), id), Error::Kind::absent);
    }
    if (request.files) note_recent(folder, request.commits, request.held);
    return {};
  }

  void discard() {
    const std::lock_guard lock(mutex);
    opened.reset();
    std::error_code reported_by_the_fetch_that_follows;
    fs::remove_all(folder, reported_by_the_fetch_that_follows);
  }

  GitServer server;
  const fs::path folder;
  std::mutex mutex;
  std::optional<GitRepository> opened;
};

GitMirror::GitMirror(Http http, fs::path folder, const std::string& url)
    : state_(new State{{std::move(http), url}, std::move(folder)}) {}

std::vector<GitRef> GitMirror::refs(const std::vector<std::string>& prefixes) const {
  return state_->server.refs(prefixes);
}

std::optional<GitRepository> GitMirror::held() const {
  return state_->open();
}

GitRepository GitMirror::fetch_files(const std::vector<std::string>& commits) const {
  return state_->fetch({.commits = commits});
}

GitRepository GitMirror::fetch_commits(const std::vector<std::string>& commits) const {
  return state_->fetch({.commits = commits, .files = false});
}

GitRepository GitMirror::fetch_history(const std::vector<std::string>& commits) const {
  return state_->fetch({.commits = commits, .depth = PackRequest::kWholeHistory, .files = false});
}

GitRepository GitMirror::fetch_for_merges(const std::string& base, const std::vector<std::string>& heads) const {
  std::vector<std::string> commits = {base};
  extend(commits, heads);
  GitRepository repository = fetch_files(commits);
  // The search for a merge base fails when it meets a gap, so one that it finds is that of the whole history. With
  // several, a merge searches on from those, and only the whole history is sure to be enough.
  std::vector<std::string> open = heads;
  for (const std::int32_t depth : {16, 256, 4096, PackRequest::kWholeHistory}) {
    std::erase_if(open, [&](const std::string& head) { return repository.merge_bases(base, head).size() == 1; });
    if (open.empty()) break;
    std::vector<std::string> tips = open;
    add_once(tips, base);
    repository = state_->fetch({.commits = std::move(tips), .depth = depth, .files = false});
  }
  for (const std::string& head : heads) add_merge_bases(commits, repository, base, head);
  return fetch_files(commits);
}

}  // namespace abibot
