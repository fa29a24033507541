#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace abibot {

/// The `user:password@` of a URL. The views point into the URL.
struct UrlLogin {
  std::size_t offset = 0;
  /// All of it, with its `@`.
  std::string_view text;
  std::string_view user;
  std::string_view password;
};

/// Finds the login as a person meant it, not as a parser would: the password may hold `/`, `?`, `#` or `@`, and the URL
/// may be cut off before its host. A port, a git ref and an image's digest are no login. The URL ends at white space.
std::optional<UrlLogin> find_url_login(std::string_view url);

/// Whether the text starts with what can only be a host: a domain name, an address, a name with a port, or a variable.
bool starts_with_host(std::string_view text);

}  // namespace abibot
