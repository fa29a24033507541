#include "analyzers/base/secrets/secrets.hpp"

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/system/environment.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/forge/account.hpp"
#include "bot/forge/session.hpp"

namespace abibot {
namespace {

constexpr std::uint64_t kSecretFileLimit = 1 << 16;

}  // namespace

std::string read_secret(const std::string& name) {
  std::string value(trim(environment_variable(name)));
  const std::string file = environment_variable(name + "_FILE");
  if (!value.empty() || file.empty()) return value;
  // The error leaves the variable's value out: a secret is easily put where its file's name belongs.
  try {
    return std::string(trim(without_bom(read_file(file, kSecretFileLimit))));
  } catch (const Error& error) {
    throw Error(name + "_FILE: " + replace_all(error.what(), file, "the file"), Error::Kind::usage);
  }
}

ForgeCredentials read_forge_credentials() {
  ForgeCredentials credentials{.app_id = read_secret("ABIBOT_APP_ID"), .app_key = read_secret("ABIBOT_APP_KEY")};
  if (credentials.app_id.empty() != credentials.app_key.empty()) {
    throw Error("a GitHub App needs both ABIBOT_APP_ID and ABIBOT_APP_KEY_FILE", Error::Kind::usage);
  }
  if (credentials.is_app()) return credentials;
  credentials.token = read_secret("ABIBOT_TOKEN");
  if (credentials.token.empty()) credentials.token = read_secret("GITHUB_TOKEN");
  credentials.login = trim(environment_variable("ABIBOT_LOGIN"));
  if (credentials.token.find_first_of("\r\n") != std::string::npos) {
    throw Error("the forge's token has more than one line", Error::Kind::usage);
  }
  return credentials;
}

std::string ForgeSession::conceal(std::string text) const {
  const std::lock_guard lock(mutex);
  for (const auto& [scope, token] : tokens) text = without_secret(text, token);
  return abibot::conceal(text);
}

std::string ForgeAccount::conceal(std::string text) const {
  return session_->conceal(std::move(text));
}

std::string ForgeAccount::seal(std::string_view text) const {
  const std::string& key = options().credentials.token;
  return key.empty() ? "" : hmac_sha256_hex(key, text);
}

}  // namespace abibot
