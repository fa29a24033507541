#pragma once

#include <optional>
#include <string>

#include "bot/sources/http.hpp"

namespace abibot {

/// The user name of a Login whose secret is an OAuth refresh token, as Docker's credential helpers write it.
inline constexpr std::string_view kIdentityTokenUser = "<token>";

/// What `docker login` stored for a registry: in config.json under DOCKER_CONFIG or ~/.docker, or with the credential
/// helper that the file names. Throws Error if the file is malformed.
std::optional<Login> docker_login(const std::string& registry);

}  // namespace abibot
