#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "bot/forge/values.hpp"

namespace abibot {

class Forge;
struct ForgeSession;

enum class ForgeKind { github, gitea };

/// A token, a GitHub App, or nothing, which is enough to read a public repository.
struct ForgeCredentials {
  std::string token;
  std::string app_id;
  /// PEM.
  std::string app_key;
  /// Whom the token writes as, for a forge that does not tell. May be empty.
  std::string login;

  bool is_app() const { return !app_id.empty(); }
  bool empty() const { return token.empty() && app_id.empty(); }
  void serialize(auto& archive) { archive(token, app_id, app_key, login); }
};

/// The environment variable `name`, else the content of the file that `name_FILE` names, without surrounding white
/// space; empty if neither is set. Throws a usage Error if the file cannot be read.
std::string read_secret(const std::string& name);

/// `ABIBOT_APP_ID` with `ABIBOT_APP_KEY`, else `ABIBOT_TOKEN`, else `GITHUB_TOKEN`, each by `read_secret`.
/// `ABIBOT_LOGIN` goes with a token. Throws a usage Error if an App is given by half.
ForgeCredentials read_forge_credentials();

struct ForgeOptions {
  ForgeKind kind = ForgeKind::github;
  /// Empty means github.com. Gitea's may leave out `/api/v1`.
  std::string api_url;
  ForgeCredentials credentials;
  bool offline = false;
  /// A rate limit that ends within this time is waited out. A longer one throws.
  std::chrono::seconds longest_wait{5};

  void serialize(auto& archive) { archive(kind, api_url, credentials, offline, longest_wait); }
};

/// abibot's standing with one forge: its tokens and its rate limits. Copies share them, and threads may share a copy.
class ForgeAccount {
 public:
  /// Makes no request. Throws a usage Error if the address or the App's key is malformed.
  /// `inherited_standing` is the descriptor of another process's SharedStanding.
  explicit ForgeAccount(ForgeOptions options, int inherited_standing = -1);

  /// For one thread. Once `stop` is requested, its calls throw; a write that is under way runs to its answer.
  std::unique_ptr<Forge> open(const Repository& repository, const std::stop_token& stop = {}) const;

  /// The repositories that the App is installed on, archived ones aside. Empty with a token.
  std::vector<Repository> installed_repositories(const std::stop_token& stop = {}) const;

  /// Asks GitHub to send again what it failed to deliver to the App, and returns how many deliveries that is. Call it
  /// once the receiver listens. With a token it does nothing.
  std::size_t request_missed_deliveries(const std::stop_token& stop = {}) const;

  /// As `abibot::conceal`, and without the App's tokens, which are too short-lived to keep. For all that is logged or
  /// posted.
  std::string conceal(std::string text) const;
  /// A digest of the text that only a holder of the token can make. Empty without a token.
  std::string seal(std::string_view text) const;

  /// With `api_url` in full.
  const ForgeOptions& options() const;
  ForgeSession& session() const { return *session_; }

 private:
  std::shared_ptr<ForgeSession> session_;
};

}  // namespace abibot
