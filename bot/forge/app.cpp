#include "bot/forge/app.hpp"

#include <array>
#include <ctime>
#include <map>
#include <memory>
#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/forge/event.hpp"
#include "bot/forge/payload.hpp"
#include "bot/forge/session.hpp"

namespace abibot {
namespace {

using nlohmann::json;

/// A token is renewed this many seconds before it expires, so that it outlasts a git fetch.
constexpr std::int64_t kRenewalMargin = 600;
/// GitHub sends a delivery again only within this many seconds.
constexpr std::int64_t kRedeliveryWindow = 3 * 24 * 3600;
/// The most deliveries that are looked at, newest first.
constexpr std::size_t kDeliveryLimit = 10000;

std::string base64_url(std::string_view bytes) {
  return replace_all(replace_all(replace_all(to_base64(bytes), "+", "-"), "/", "_"), "=", "");
}

std::string sign_rs256(const std::string& pem, const std::string& text) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> source(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())),
                                                         BIO_free);
  const auto no_password = [](char*, int, int, void*) { return 0; };
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(source.get(), nullptr, no_password, nullptr), EVP_PKEY_free);
  if (!key || EVP_PKEY_get_base_id(key.get()) != EVP_PKEY_RSA) {
    throw Error("the App's key is not an RSA private key in PEM form without a password", Error::Kind::usage);
  }
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string signature(static_cast<std::size_t>(EVP_PKEY_get_size(key.get())), '\0');
  std::size_t size = signature.size();
  if (EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     reinterpret_cast<const unsigned char*>(text.data()), text.size()) != 1) {
    throw Error("OpenSSL cannot sign with the App's key", Error::Kind::usage);
  }
  signature.resize(size);
  return signature;
}

/// With an empty `repository`, the token opens all of the installation's.
std::string installation_token(ForgeSession& session, std::int64_t installation, const std::string& repository,
                               bool renew, const std::stop_token& stop) {
  const std::string scope = fmt::format("{}/{}", installation, repository);
  const std::int64_t now = std::time(nullptr);
  ForgeStanding::InstallationToken issued = session.standing.read().tokens[scope];
  if (renew || issued.expires <= now + kRenewalMargin) {
    json request = json::object();
    if (!repository.empty()) request["repositories"] = json::array({base_name(repository)});
    const json answer = Api(session, app_caller(session), stop)
                            .send("POST", fmt::format("/app/installations/{}/access_tokens", installation), request);
    issued = {text_field(answer, "token"), time_field(answer, "expires_at")};
    if (issued.token.empty()) throw Error("GitHub's answer holds no installation token", Error::Kind::unavailable);
    session.standing.update([&](ForgeStanding& standing) {
      std::erase_if(standing.tokens, [&](const auto& entry) { return entry.second.expires < now; });
      standing.tokens[scope] = issued;
    });
  }
  const std::lock_guard lock(session.mutex);
  return session.tokens[scope] = issued.token;
}

std::int64_t installation_of(ForgeSession& session, const Repository& repository, bool renew,
                             const std::stop_token& stop) {
  if (repository.installation != 0) return repository.installation;
  std::int64_t installation = renew ? 0 : session.standing.read().installations[repository.name];
  if (installation != 0) return installation;
  installation =
      number_field(Api(session, app_caller(session), stop).get("/repos/" + repository.name + "/installation"), "id");
  session.standing.update([&](ForgeStanding& standing) { standing.installations[repository.name] = installation; });
  return installation;
}

}  // namespace

std::string app_jwt(const ForgeCredentials& credentials, std::int64_t now) {
  // GitHub allows ten minutes, by its own clock. A minute at each end makes up for ours.
  const json claims = {{"iat", now - 60}, {"exp", now + 540}, {"iss", credentials.app_id}};
  const std::string text = base64_url(R"({"alg":"RS256","typ":"JWT"})") + "." + base64_url(json_text(claims));
  return text + "." + base64_url(sign_rs256(credentials.app_key, text));
}

Caller app_caller(ForgeSession& session) {
  return {"app", [&session](bool) { return app_jwt(session.options.credentials, std::time(nullptr)); }};
}

Caller repository_caller(ForgeSession& session, const Repository& repository, const std::stop_token& stop) {
  if (!session.options.credentials.is_app()) {
    return {"token", [&session](bool) { return session.options.credentials.token; }};
  }
  // An App has one installation, and so one rate limit, for each owner.
  return {"owner " + lower(folder_of(repository.name)), [&session, repository, stop](bool renew) {
            const std::int64_t installation = installation_of(session, repository, renew, stop);
            return installation_token(session, installation, repository.name, renew, stop);
          }};
}

std::string token_user(ForgeSession& session, const std::stop_token& stop) {
  return text_field(Api(session, repository_caller(session, {}, stop), stop).get("/user"), "login");
}

std::vector<std::string> missing_app_grants(ForgeSession& session) {
  const json app = Api(session, app_caller(session), {}).get("/app");
  std::vector<std::string> missing;
  constexpr std::array<std::pair<const char*, std::string_view>, 4> kPermissions = {
      {{"checks", "write"}, {"contents", "read"}, {"issues", "write"}, {"pull_requests", "write"}}};
  for (const auto& [name, level] : kPermissions) {
    const std::string held = text_field(field(app, "permissions"), name);
    if (held != level && held != "write") missing.push_back(fmt::format("the permission `{}: {}`", name, level));
  }
  for (const char* event : {"issue_comment", "pull_request", "push"}) {
    if (!has(field(app, "events"), json(event))) missing.push_back("the event " + code(event));
  }
  return missing;
}

RegisteredApp exchange_manifest_code(ForgeSession& session, const std::string& code) {
  const json app = Api(session, repository_caller(session, {}, {}), {})
                       .send("POST", "/app-manifests/" + percent_encode(code) + "/conversions", nullptr);
  if (text_field(app, "pem").empty()) throw Error("GitHub's answer holds no key for the App", Error::Kind::unavailable);
  return {number_field(app, "id"), text_field(app, "pem"), text_field(app, "webhook_secret"),
          text_field(app, "html_url")};
}

std::vector<Repository> ForgeAccount::installed_repositories(const std::stop_token& stop) const {
  std::vector<Repository> repositories;
  if (!options().credentials.is_app()) return repositories;
  Api(*session_, app_caller(*session_), stop).each("/app/installations?per_page=100", [&](const json& installation) {
    if (!field(installation, "suspended_at").is_null()) return true;
    const std::int64_t id = number_field(installation, "id");
    const Caller caller{"owner " + lower(text_field(installation, "account.login")),
                        [&](bool renew) { return installation_token(*session_, id, {}, renew, stop); }};
    const auto add = [&](const json& repository) {
      if (!flag_field(repository, "archived")) repositories.emplace_back(read_repository(repository)).installation = id;
      return true;
    };
    // One owner's refusal, such as by a list of allowed addresses, must not hide the other owners' repositories.
    optional_call(
        [&] { Api(*session_, caller, stop).each("/installation/repositories?per_page=100", add, "repositories"); });
    return true;
  });
  return repositories;
}

std::size_t ForgeAccount::request_missed_deliveries(const std::stop_token& stop) const {
  if (!options().credentials.is_app()) return 0;
  Api api(*session_, app_caller(*session_), stop);
  const std::int64_t oldest = std::time(nullptr) - kRedeliveryWindow;
  // The attempts at one delivery share a guid, and are listed newest first.
  std::vector<std::pair<std::string, std::int64_t>> attempts;
  std::map<std::string, bool> settled;
  api.each("/app/hook/deliveries?per_page=100", [&](const json& attempt) {
    if (time_field(attempt, "delivered_at") < oldest) return false;
    const std::string guid = text_field(attempt, "guid");
    const bool arrived = number_field(attempt, "status_code") / 100 == 2;
    settled[guid] |= arrived || !is_subscribed(text_field(attempt, "event"));
    attempts.emplace_back(guid, number_field(attempt, "id"));
    return attempts.size() < kDeliveryLimit;
  });
  std::size_t count = 0;
  for (const auto& [delivery, attempt] : std::views::reverse(attempts)) {
    if (std::exchange(settled[delivery], true)) continue;
    const std::string path = fmt::format("/app/hook/deliveries/{}/attempts", attempt);
    if (optional_call([&] { api.send("POST", path, nullptr); })) ++count;
  }
  return count;
}

}  // namespace abibot
