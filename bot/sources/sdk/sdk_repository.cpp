#include "bot/sources/sdk/sdk_repository.hpp"

#include <algorithm>

#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/git_mirror.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

constexpr std::string_view kTagPrefix = "refs/tags/";
constexpr std::string_view kBranchPrefix = "refs/heads/";

std::optional<std::string> commit_starting_with(const GitRepository& repository, const std::string& id) {
  // Git would also take a ref of that name.
  auto commit = repository.find_commit(id);
  return commit && commit->starts_with(lower(id)) ? commit : std::nullopt;
}

class LocalSdkRepository : public SdkRepository {
 public:
  explicit LocalSdkRepository(const std::string& path) : repository_(path) {}

  std::vector<GitRef> tags() const override { return repository_.refs(std::string(kTagPrefix)); }
  std::optional<std::string> tag(const std::string& name) const override {
    return repository_.find_commit(std::string(kTagPrefix) + name);
  }
  std::optional<std::string> branch(const std::string& name) const override {
    const auto own = repository_.find_commit(std::string(kBranchPrefix) + name);
    return own ? own : repository_.find_commit("refs/remotes/origin/" + name);
  }
  std::optional<std::string> head() const override { return repository_.find_commit("HEAD"); }
  std::optional<std::string> held_commit(const std::string& id) const override {
    return commit_starting_with(repository_, id);
  }
  std::optional<std::string> search_commit(const std::string& id) const override { return repository_.find_commit(id); }
  GitRepository with_files(const std::string& /*commit*/) const override { return repository_; }
  GitRepository with_commits(const std::vector<std::string>& /*commits*/) const override { return repository_; }

 private:
  GitRepository repository_;
};

class RemoteSdkRepository : public SdkRepository {
 public:
  RemoteSdkRepository(const Sources& sources, const std::string& url)
      : sources_(sources), url_(url), mirror_(sources.http, sources.cache.folder("git/2/" + url), url) {}

  std::vector<GitRef> tags() const override {
    std::vector<GitRef> tags;
    for (const GitRef& ref : refs()) {
      if (ref.name.starts_with(kTagPrefix)) tags.push_back({ref.name.substr(kTagPrefix.size()), ref.commit});
    }
    return tags;
  }
  std::optional<std::string> tag(const std::string& name) const override {
    return find(std::string(kTagPrefix) + name);
  }
  std::optional<std::string> branch(const std::string& name) const override {
    return find(std::string(kBranchPrefix) + name);
  }
  std::optional<std::string> head() const override { return find("HEAD"); }

  std::optional<std::string> held_commit(const std::string& id) const override {
    const auto held = mirror_.held();
    return held ? commit_starting_with(*held, id) : std::nullopt;
  }

  std::optional<std::string> search_commit(const std::string& id) const override {
    if (sources_.settings.offline) return std::nullopt;
    // A server takes only whole ids, so a short one is looked for in the history of its branches and tags.
    if (id.size() < 40) return history().find_commit(id);
    try {
      return mirror_.fetch_files({lower(id)}).find_commit(id);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::absent) throw;
      return std::nullopt;
    }
  }

  GitRepository with_files(const std::string& commit) const override {
    return fetched_.get(commit, [&] { return of_listed([&] { return mirror_.fetch_files({commit}); }); });
  }
  GitRepository with_commits(const std::vector<std::string>& commits) const override {
    return of_listed([&] { return mirror_.fetch_commits(commits); });
  }

 private:
  /// Offline, they are those of the last listing.
  const std::vector<GitRef>& refs() const {
    return refs_.get("", [&] {
      const std::string key = "git-refs/1/" + url_;
      const auto stored = sources_.cache.get(key);
      if (stored && sources_.settings.offline) return decode<std::vector<GitRef>>(*stored);
      auto listed = mirror_.refs({"HEAD", std::string(kBranchPrefix), std::string(kTagPrefix)});
      if (const std::string bytes = encode(listed); bytes != stored) sources_.cache.put(key, bytes);
      return listed;
    });
  }

  std::optional<std::string> find(const std::string& name) const {
    const auto found = std::ranges::find(refs(), name, &GitRef::name);
    return found == refs().end() ? std::nullopt : std::optional(found->commit);
  }

  const GitRepository& history() const {
    return fetched_.get("history", [&] {
      std::vector<std::string> tips;
      for (const GitRef& ref : refs()) tips.push_back(ref.commit);
      return of_listed([&] { return mirror_.fetch_history(tips); });
    });
  }

  /// A commit that was listed and then is not sent has lost its ref since, which does not show that a pin is wrong.
  static GitRepository of_listed(const std::function<GitRepository()>& fetch) {
    try {
      return fetch();
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::absent) throw;
      throw Error(error.what(), Error::Kind::unavailable);
    }
  }

  const Sources& sources_;
  std::string url_;
  GitMirror mirror_;
  Memo<std::vector<GitRef>> refs_;
  Memo<GitRepository> fetched_;
};

}  // namespace

std::unique_ptr<SdkRepository> open_sdk_repository(const Sources& sources, const std::string& address) {
  if (is_url(address)) return std::make_unique<RemoteSdkRepository>(sources, address);
  return std::make_unique<LocalSdkRepository>(address);
}

}  // namespace abibot
