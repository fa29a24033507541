#include "bot/jobs/job.hpp"

#include "bot/sources/open_sources.hpp"
#include "bot/sources/url.hpp"

namespace abibot {

Job open_job(const ForgeAccount& account, Settings settings, const Repository& repository) {
  Job job{.forge = account.open(repository, settings.stop), .settings = std::move(settings)};
  const Url url = parse_url(job.forge->clone_url());
  job.settings.hosts.push_back(url.host + ":" + url.port);
  return job;
}

Sources job_sources(const Job& job, const GitRepository& repository, const std::string& commit,
                    const HostTest& consent) {
  Settings settings = job.settings;
  // Where the settings have one, it is the user's own call, and covers every host.
  if (!settings.consent) settings.consent = consent;
  const ForgeCredentials& credentials = job.forge->account().options().credentials;
  const bool lends_token = credentials.is_app() || (settings.repository.empty() && !credentials.empty());
  if (lends_token) {
    const Login own = job.forge->git_login();
    settings.logins.push_back(own);
    if (const Login api = job.forge->api_login(); api.host != own.host) settings.logins.push_back(api);
  }
  return open_sources(settings, repository, commit);
}

Config default_branch_config(const Job& job) {
  return load_config(job.forge->read_file(std::string(kRepositoryConfig)), job.settings.config_file);
}

}  // namespace abibot
