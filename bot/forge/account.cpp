#include "bot/forge/account.hpp"

#include "analyzers/base/secrets/secrets.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/forge/app.hpp"
#include "bot/forge/forge.hpp"
#include "bot/forge/payload.hpp"
#include "bot/forge/session.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

std::string full_api_url(const ForgeOptions& options) {
  if (options.api_url.empty()) {
    if (options.kind == ForgeKind::gitea) throw Error("Gitea needs --api-url", Error::Kind::usage);
    return "https://api.github.com";
  }
  try {
    parse_url(options.api_url);
  } catch (const Error& error) {
    throw Error(std::string("the forge's API address: ") + error.what(), Error::Kind::usage);
  }
  const std::string url = without_final_slash(display_url(options.api_url));
  return options.kind == ForgeKind::gitea && !url.ends_with("/api/v1") ? url + "/api/v1" : url;
}

/// Enterprise Server and Gitea have their API below the site; github.com and its regional twins have a host for it.
std::string web_url_of(const std::string& api_url) {
  for (const std::string_view suffix : {"/api/v1", "/api/v3"}) {
    if (api_url.ends_with(suffix)) return api_url.substr(0, api_url.size() - suffix.size());
  }
  return replace_all(api_url, "://api.", "://");
}

bool is_loopback(const std::string& host) {
  return host == "localhost" || host == "[::1]" || host.starts_with("127.");
}

}  // namespace

ForgeAccount::ForgeAccount(ForgeOptions options, int inherited_standing)
    : session_(std::make_shared<ForgeSession>(inherited_standing)) {
  options.api_url = full_api_url(options);
  if (options.credentials.is_app()) {
    if (options.kind != ForgeKind::github) throw Error("Gitea has no Apps: set ABIBOT_TOKEN", Error::Kind::usage);
    app_jwt(options.credentials, 0);
  }
  session_->web_url = web_url_of(options.api_url);
  if (options.kind == ForgeKind::github && !is_loopback(parse_url(options.api_url).host)) {
    session_->write_gap = std::chrono::seconds(1);
  }
  keep_secret(options.credentials.token);
  keep_secret(options.credentials.app_key);
  keep_secret(read_secret("ABIBOT_WEBHOOK_SECRET"));
  session_->options = std::move(options);
}

std::unique_ptr<Forge> ForgeAccount::open(const Repository& repository, const std::stop_token& stop) const {
  require_repository_name(repository.name);
  return options().kind == ForgeKind::github ? open_github(*this, repository, stop)
                                             : open_gitea(*this, repository, stop);
}

const ForgeOptions& ForgeAccount::options() const {
  return session_->options;
}

}  // namespace abibot
