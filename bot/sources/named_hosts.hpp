#pragma once

#include <set>
#include <string>
#include <string_view>

#include "bot/sources/git.hpp"
#include "bot/sources/http.hpp"

namespace abibot {

/// The hosts in a text, as `Url::authority` spells them: those of URLs, the registries of image names, and the values
/// of settings that are named like a registry.
std::set<std::string> hosts_named_in(std::string_view text);

/// Says whether a commit's files name a host. It reads them only when it is asked, as far as it must, and each once.
HostTest hosts_of_commit(const GitRepository& repository, const std::string& commit);

}  // namespace abibot
