#include "bot/sources/sources.hpp"

#include <algorithm>

#include "analyzers/base/secrets/secrets.hpp"
#include "analyzers/base/system/environment.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

std::filesystem::path cache_folder(const Settings& settings) {
  if (!settings.cache_dir.empty()) return std::filesystem::absolute(settings.cache_dir);
  if (const auto folder = environment_variable("XDG_CACHE_HOME"); !folder.empty()) return folder + "/abibot";
  if (const auto home = environment_variable("HOME"); !home.empty()) return home + "/.cache/abibot";
  throw Error("neither HOME nor XDG_CACHE_HOME is set; give --cache-dir", Error::Kind::usage);
}

Login login_of(const Credential& credential) {
  const bool in_file = !credential.secret_file.empty();
  const std::string secret(
      trim(in_file ? read_file(credential.secret_file) : environment_variable(credential.secret_env)));
  if (secret.empty()) {
    throw Error("the credential for " + credential.host + " has no secret: " +
                    (in_file ? credential.secret_file + " is empty" : credential.secret_env + " is not set"),
                Error::Kind::usage);
  }
  keep_secret(secret);
  return {credential.host, credential.username, secret};
}

HttpPolicy policy_of(const Settings& settings, const Config& config) {
  HttpPolicy policy{settings.offline, config.allow_hosts, {}, settings.stop, settings.progress};
  extend(policy.hosts, settings.hosts);
  if (!config.listed_hosts_only) {
    policy.admits = [consent = settings.consent](const std::string& host) { return consent && consent(host); };
  }
  const auto covers = [&](const std::string& pattern) {
    return glob_match(lower(pattern), lower(settings.repository));
  };
  for (const auto& credential : config.credentials) {
    if (!settings.offline && (settings.repository.empty() || std::ranges::any_of(credential.repositories, covers))) {
      policy.logins.push_back(login_of(credential));
    }
  }
  extend(policy.logins, settings.logins);
  return policy;
}

}  // namespace

Sources::Sources(Settings given_settings, Config given_config)
    : settings(std::move(given_settings)),
      config(std::move(given_config)),
      http(policy_of(settings, config)),
      cache(cache_folder(settings), settings.repository, config.cache_size_mb << 20) {}

}  // namespace abibot
