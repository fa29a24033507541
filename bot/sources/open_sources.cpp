#include "bot/sources/open_sources.hpp"

#include "bot/sources/named_hosts.hpp"

namespace abibot {

Sources open_sources(const Settings& settings, const GitRepository& repository, const std::string& commit) {
  Settings widened = settings;
  widened.consent = [given = settings.consent, named = hosts_of_commit(repository, commit)](const std::string& host) {
    return (given && given(host)) || named(host);
  };
  return {widened, load_config(repository.read(commit, std::string(kRepositoryConfig)), settings.config_file)};
}

}  // namespace abibot
