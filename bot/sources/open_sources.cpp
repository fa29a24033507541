#include "bot/sources/open_sources.hpp"

namespace abibot {

Sources open_sources(const Settings& settings, const GitRepository& repository, const std::string& commit) {
  return {settings, load_config(repository.read(commit, std::string(kRepositoryConfig)), settings.config_file)};
}

}  // namespace abibot
