#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "bot/forge/account.hpp"
#include "bot/forge/api.hpp"
#include "bot/forge/values.hpp"

namespace abibot {

/// GitHub's limit on a comment or an issue. It counts characters, so as many bytes always fit.
inline constexpr std::size_t kBodyLimit = 65536;

enum class Reaction { seen, done, refused };

/// One repository on a forge. What GitHub and Gitea do alike is done here, and the rest in a subclass for each.
/// Calls throw as Api does, and conceal secrets in what they write.
class Forge {
 public:
  Forge(const ForgeAccount& account, const Repository& repository, const std::stop_token& stop);
  virtual ~Forge() = default;

  const ForgeAccount& account() const { return account_; }
  const Repository& repository() const { return repository_; }
  /// Brings `repository` up to date, and returns whether the credentials may push, if the forge says.
  std::optional<bool> refresh_repository();
  /// A file on the default branch.
  std::optional<std::string> read_file(const std::string& file);

  /// Always on the forge's own host, whatever a payload says.
  std::string clone_url() const;
  /// What git logs in with at the forge; its secret is empty if there are no credentials.
  Login git_login();
  /// The same token for the API's own host, which release pages are read from.
  Login api_login();
  /// Where the files of a commit are on the web, up to and including the last `/`.
  virtual std::string files_url(const std::string& commit) const = 0;

  /// The name that abibot writes under; empty if the forge does not tell, until abibot has written a comment.
  std::string own_login();
  /// Whether the user may push. Nothing if the forge does not tell.
  virtual std::optional<bool> can_write(const std::string& user);

  PullRequest pull_request(std::int64_t number);
  std::vector<PullRequest> open_pull_requests(const std::string& base_branch);

  Branch branch(const std::string& name);
  std::string commit_message(const std::string& commit);
  /// Returns the new commit. The forge refuses it if the branch has gone another way.
  virtual std::string push_commit(const NewCommit& commit) = 0;

  /// Oldest first.
  virtual std::vector<Comment> comments(std::int64_t number) = 0;
  Comment create_comment(std::int64_t number, const std::string& body);
  void edit_comment(std::int64_t id, const std::string& body);
  void delete_comment(std::int64_t id);
  void react(std::int64_t comment, Reaction reaction);

  virtual std::vector<Comment> line_comments(std::int64_t number) = 0;
  /// Posts all as one review, or none: GitHub refuses a line outside the diff.
  void create_line_comments(std::int64_t number, const std::string& commit, const std::string& summary,
                            const std::vector<LineComment>& comments);
  virtual void edit_line_comment(std::int64_t id, const std::string& body) = 0;
  /// Marks the threads that these line comments start as resolved, where the forge's API can.
  virtual void resolve_threads(std::int64_t number, const std::vector<std::int64_t>& comments) = 0;

  /// As a check run where the forge and the credentials allow one, else as a commit status.
  /// Returns whether the annotations are shown.
  virtual bool publish_check(const Check& check) = 0;

  /// Visits the open or the closed issues that abibot may have opened, newest first, until `visit` returns false.
  /// Only the newest `most` entries of the forge's list are looked at.
  void each_own_issue(bool open, std::size_t most, const std::function<bool(const Issue&)>& visit);
  Issue create_issue(const std::string& title, const std::string& body);
  void edit_issue(const Issue& issue);

 protected:
  virtual std::string pull_url(std::int64_t number) const = 0;
  /// The query for the open pull requests into a branch, and for the issues that abibot may have opened.
  virtual std::string pulls_query(const std::string& base_branch) const = 0;
  virtual std::string own_issues_query() = 0;
  /// The name of a line comment's field for its line.
  virtual const char* line_field() const = 0;

  Api& api() { return api_; }
  /// The API's path for something in the repository.
  std::string path(const std::string& rest) const { return "/repos/" + repository_.name + rest; }
  std::string web_url() const;
  /// Empty if the check has no comment.
  std::string comment_url(const Check& check) const;
  void publish_status(const Check& check);
  /// Fit to be stored: without secrets, and within kBodyLimit.
  std::string fit(const std::string& body) const;

 private:
  ForgeAccount account_;
  Repository repository_;
  Api api_;
};

std::unique_ptr<Forge> open_github(const ForgeAccount& account, const Repository& repository,
                                   const std::stop_token& stop);
std::unique_ptr<Forge> open_gitea(const ForgeAccount& account, const Repository& repository,
                                  const std::stop_token& stop);

}  // namespace abibot
