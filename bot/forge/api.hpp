#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <stop_token>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "bot/forge/forge_error.hpp"
#include "bot/sources/http.hpp"

namespace abibot {

struct ForgeSession;

/// The most pages that are read of one list.
inline constexpr std::size_t kPageLimit = 200;

/// Whom requests are made as.
struct Caller {
  /// Callers of one name share a rate limit.
  std::string name;
  /// The bearer token, or empty. `renew` is set after the forge refused the last one.
  std::function<std::string(bool renew)> token;
};

/// JSON requests to a forge's REST API, within its rate limits. A path starts with `/`.
///
/// A status that is not ok throws ForgeError. Short rate limits are waited out. A write is never sent again unless the
/// forge said that it turned it away, since one that got no answer may have been stored.
class Api {
 public:
  Api(ForgeSession& session, Caller caller, const std::stop_token& stop);

  nlohmann::json get(const std::string& path);
  /// A null body is left out.
  nlohmann::json send(const std::string& method, const std::string& path, const nlohmann::json& body);
  /// The `data` of a query to GitHub's GraphQL API. Throws a `refused` Error if the answer lists errors.
  nlohmann::json graphql(const std::string& query, const nlohmann::json& variables);
  /// Visits the items on every page of a list, until `visit` returns false. `key` names the list if a page is an
  /// object.
  void each(const std::string& path, const std::function<bool(const nlohmann::json&)>& visit,
            const std::string& key = {});

  std::string token() const { return caller_.token(false); }
  const std::stop_token& stop() const { return http_.policy().stop; }

 private:
  HttpResponse exchange(const std::string& method, const std::string& url, const std::string& body);
  void await_turn(const std::string& method);

  ForgeSession& session_;
  Caller caller_;
  Http http_;
  /// Has no stop token: a write that was cut off could be stored after the writes of the next job.
  Http writer_;
};

/// Runs a call that the work can do without. False if it fails for good, as when the forge refuses it or does not have
/// it. A failure that can pass is thrown on, so that the work is tried again.
bool optional_call(const std::function<void()>& call);

}  // namespace abibot
