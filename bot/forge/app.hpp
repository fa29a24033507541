#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

#include "bot/forge/account.hpp"
#include "bot/forge/api.hpp"

namespace abibot {

/// A JSON Web Token by which a GitHub App proves who it is, valid for some minutes around `now`.
/// Throws a usage Error if the key is not an RSA private key.
std::string app_jwt(const ForgeCredentials& credentials, std::int64_t now);

/// The App itself, which may ask about its installations and deliveries.
Caller app_caller(ForgeSession& session);

/// Who works on the repository: the token, or the App's installation with a token that opens this repository alone.
Caller repository_caller(ForgeSession& session, const Repository& repository, const std::stop_token& stop);

/// The user whom a plain token belongs to.
std::string token_user(ForgeSession& session, const std::stop_token& stop);

/// The permissions and events that abibot needs and the App lacks, by GitHub's names for them.
std::vector<std::string> missing_app_grants(ForgeSession& session);

/// What GitHub hands over, once, for an App that was made from a manifest.
struct RegisteredApp {
  std::int64_t id = 0;
  /// PEM.
  std::string key;
  std::string webhook_secret;
  /// The App's public page.
  std::string url;
};

/// Ends the manifest flow: the App exists only once this code has been exchanged.
RegisteredApp exchange_manifest_code(ForgeSession& session, const std::string& code);

}  // namespace abibot
