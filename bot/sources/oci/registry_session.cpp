#include "bot/sources/oci/registry_session.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analyzers/base/secrets/secrets.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/oci/docker_login.hpp"
#include "bot/sources/oci/image_name.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

constexpr std::uint64_t kLongestTokenAnswer = std::uint64_t{1} << 20;

/// Public registries whose token service is on another host, each as "registry service".
constexpr std::array kKnownTokenServices = {"docker.io https://auth.docker.io:443",
                                            "registry.gitlab.com https://gitlab.com:443"};

/// Takes a token or a quoted string off the front of the text.
std::string take_challenge_value(std::string_view& text) {
  std::string value;
  const bool quoted = text.starts_with('"');
  std::size_t at = quoted ? 1 : 0;
  for (; at < text.size() && text[at] != (quoted ? '"' : ','); ++at) {
    if (quoted && text[at] == '\\' && at + 1 < text.size()) ++at;
    value += text[at];
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  return value;
}

}  // namespace

Challenge parse_challenge(std::string_view header) {
  std::vector<Challenge> challenges;
  while (header.find_first_not_of(" \t,") != std::string_view::npos) {
    header.remove_prefix(header.find_first_not_of(" \t,"));
    const std::string name = lower(header.substr(0, header.find_first_of(" \t,=")));
    header = trim(header.substr(name.size()));
    if (!header.starts_with('=')) {
      challenges.push_back({name});
      continue;
    }
    header = trim(header.substr(1));
    std::string value = take_challenge_value(header);
    if (!challenges.empty()) challenges.back().parameters[name] = std::move(value);
  }
  const auto bearer = std::ranges::find(challenges, "bearer", &Challenge::scheme);
  return bearer != challenges.end() ? *bearer : challenges.empty() ? Challenge() : challenges.front();
}

RegistrySession::RegistrySession(const Sources& sources, std::string origin, std::string repository)
    : sources_(sources),
      http_(sources.http.without_logins()),
      origin_(std::move(origin)),
      host_(registry_name(origin_)),
      repository_(std::move(repository)) {}

std::optional<Login> RegistrySession::login_for(const std::string& url) const {
  const bool secure = url.starts_with("https://");
  const std::string name = registry_name(url);
  const Login* configured = sources_.http.login_for(url);
  if (configured == nullptr && secure) configured = sources_.http.login_for("https://" + name);
  if (configured != nullptr) return *configured;
  // As for configured logins, only one that names a port goes over plain http.
  const bool has_port = name.ends_with(":" + parse_url(url).port);
  auto stored = sources_.settings.repository.empty() && (secure || has_port) ? docker_login(name) : std::nullopt;
  if (stored) keep_secret(stored->secret);
  return stored;
}

bool RegistrySession::trusts(const std::string& realm, const Login& login) const {
  const std::string service = parse_url(realm).origin();
  if (service == parse_url(origin_).origin() || has(kKnownTokenServices, host_ + " " + service)) return true;
  const auto own = login_for(realm);
  return own && own->username == login.username && own->secret == login.secret;
}

std::string RegistrySession::answer(const Challenge& challenge) const {
  auto login = login_for(origin_);
  denial_ = login ? fmt::format("{} refused the login for {}", host_, repository_)
                  : fmt::format("{} wants a login for {}, or has no such repository", host_, repository_);
  if (challenge.scheme != "bearer" || (login && login->username.empty())) return login ? login->authorization() : "";
  if (!challenge.parameters.contains("realm")) {
    throw Error(host_ + " asks for a token and does not say where to get it", Error::Kind::unavailable);
  }
  if (const auto& realm = challenge.parameters.at("realm"); login && !trusts(realm, *login)) {
    denial_ = fmt::format("{0} wants its login sent to {1}; to allow that, configure the same login for {1}", host_,
                          registry_name(display_url(realm)));
    login.reset();
  }
  return "Bearer " + fetch_token(challenge, login);
}

std::string RegistrySession::fetch_token(const Challenge& challenge, const std::optional<Login>& login) const {
  // The scope is never the challenge's, which could ask for more than this repository.
  std::string query = "scope=" + percent_encode("repository:" + repository_ + ":pull");
  if (challenge.parameters.contains("service"))
    query += "&service=" + percent_encode(challenge.parameters.at("service"));
  HttpRequest request{.url = challenge.parameters.at("realm"), .limit = kLongestTokenAnswer};
  if (login && login->username == kIdentityTokenUser) {
    request.method = "POST";
    request.headers = {"Content-Type: application/x-www-form-urlencoded"};
    request.body = query + "&client_id=abibot&grant_type=refresh_token&refresh_token=" + percent_encode(login->secret);
  } else {
    request.url += (contains(request.url, "?") ? "&" : "?") + query;
    if (login) request.authorization = login->authorization();
  }
  request.idempotent = true;
  http_.vouch_for(request.url);
  const auto response = http_.send(request);
  if (response.status == 404) throw Error(response.error().what(), Error::Kind::unavailable);
  if (!response.ok()) throw refusal(response, "token");
  const auto body = nlohmann::json::parse(response.body, nullptr, false);
  for (const char* key : {"token", "access_token"}) {
    const auto token = body.find(key);
    if (token != body.end() && token->is_string()) return *token;
  }
  throw Error(display_url(request.url) + " gave no token", Error::Kind::unavailable);
}

Error RegistrySession::refusal(const HttpResponse& response, const std::string& what) const {
  if (response.status == 404) return Error(fmt::format("{} has no {}", host_, what), Error::Kind::absent);
  if (denial_.empty() || response.error().kind() != Error::Kind::refused) return response.error();
  return Error(fmt::format("{} (HTTP {}); {}", denial_, response.status, how_to_log_in(origin_)), Error::Kind::refused);
}

HttpResponse RegistrySession::request(HttpRequest request, const std::string& what, const Attempt& attempt) const {
  std::unique_lock lock(mutex_);
  bool renewed = false;
  while (true) {
    request.authorization = authorization_;
    lock.unlock();
    auto response = attempt(http_, request);
    if (response.ok()) return response;
    lock.lock();
    // A host to which the registry redirects may not ask for its login.
    if (parse_url(response.url).origin() != parse_url(origin_).origin()) {
      throw Error(response.error().what(), Error::Kind::unavailable);
    }
    if (response.status != 401 || std::exchange(renewed, true)) throw refusal(response, what);
    if (authorization_ == request.authorization) {
      authorization_ = answer(parse_challenge(response.header("www-authenticate")));
    }
  }
}

}  // namespace abibot
