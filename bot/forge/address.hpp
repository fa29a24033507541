#pragma once

#include <cstdint>
#include <string>

#include "bot/forge/account.hpp"

// Which forge and repository a command is about. The results have no credentials yet.

namespace abibot {

struct ForgeAddress {
  ForgeOptions options;
  Repository repository;
  /// 0 if the address is a repository's.
  std::int64_t pull = 0;
};

/// From the address of a pull request's page. Throws a usage Error if it is none.
ForgeAddress pull_request_address(const std::string& url);

/// From a git remote, over HTTP or SSH. A host is taken for GitHub's if its name says so, else for Gitea.
ForgeAddress remote_address(const std::string& remote);

/// From the variables that GitHub Actions and Gitea Actions set. The repository's name is empty elsewhere.
ForgeAddress workflow_address();

}  // namespace abibot
