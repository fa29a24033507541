#pragma once

#include <cstddef>
#include <cstdint>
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
  /// Where the files of a commit are on the web, up to and including the last `/`.
  virtual std::string files_url(const std::string& commit) const = 0;

  /// The name that abibot writes under; empty if the forge does not tell, until abibot has written a comment.
  std::string own_login();
  /// Whether the user may push. Nothing if the forge does not tell.
  virtual std::optional<bool> can_write(const std::string& user);

  PullRequest pull_request(std::int64_t number);

  /// Oldest first.
  virtual std::vector<Comment> comments(std::int64_t number) = 0;
  Comment create_comment(std::int64_t number, const std::string& body);
  void edit_comment(std::int64_t id, const std::string& body);
  void delete_comment(std::int64_t id);
  void react(std::int64_t comment, Reaction reaction);

  virtual std::vector<Comment> line_comments(std::int64_t number) = 0;
  /// GitHub refuses a line outside the diff.
  virtual void create_line_comment(std::int64_t number, const std::string& commit, const LineComment& comment) = 0;

  /// As a check run where the forge and the credentials allow one, else as a commit status.
  /// Returns whether the annotations are shown.
  virtual bool publish_check(const Check& check) = 0;

  /// Open and closed, oldest first: those that `author` opened, or all if it is empty.
  virtual std::vector<Issue> issues(const std::string& author) = 0;
  Issue create_issue(const std::string& title, const std::string& body);
  void edit_issue(const Issue& issue);

 protected:
  Api& api() { return api_; }
  /// The API's path for something in the repository.
  std::string path(const std::string& rest) const { return "/repos/" + repository_.name + rest; }
  std::string web_url() const;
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
