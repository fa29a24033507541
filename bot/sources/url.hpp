#pragma once

#include <string>
#include <string_view>

#include "analyzers/base/text/text.hpp"

namespace abibot {

/// The parts of an http or https URL.
struct Url {
  std::string scheme;
  /// In lower case.
  std::string host;
  /// The scheme's default if the URL names none.
  std::string port;
  std::string path;

  std::string origin() const { return scheme + "://" + host + ":" + port; }
  /// The host, with the port unless that is a default one.
  std::string authority() const { return port == "443" || port == "80" ? host : host + ":" + port; }
};

/// Whether the text starts with a scheme, as a local path does not.
bool is_url(std::string_view text);
/// Whether it is a URL whose path ends as the name of a tar or zip archive does.
bool is_archive_url(std::string_view text);

/// Throws Error unless it is a well-formed http or https URL.
Url parse_url(const std::string& url);
/// `reference` as a browser would follow it from `base`.
std::string resolve_url(const std::string& base, const std::string& reference);
std::string without_final_slash(std::string_view url);
/// Without user, password, query and fragment, any of which can hold a secret. For messages and logs. It need not be
/// well-formed.
std::string display_url(std::string_view url);

/// `pattern` is `host` for the default ports, `host:port`, `*.suffix` or `*`.
bool host_matches(std::string_view pattern, const Url& url);

}  // namespace abibot
