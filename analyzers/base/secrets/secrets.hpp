#pragma once

#include <string>
#include <string_view>

// All that abibot prints, logs or posts passes through `conceal`. The known secrets belong to the process, as its
// environment and its output streams do. Every function is safe for several threads.

namespace abibot {

/// From now on `conceal` removes this value, or each line of it. One that is shorter than 8 bytes is a placeholder, and
/// removing it would garble ordinary words. Only the operator's values may be kept: a pull request that could add one
/// could blank out any word of the service's comments.
void keep_secret(std::string_view value);
/// Keeps what has the shape of a secret in an operator's text, such as the password in a URL.
void keep_secrets_in(std::string_view text);
/// Keeps the variables that are named like secrets, and the passwords of proxies.
void keep_secrets_of_environment();

/// The text with `(secret)` for each known secret, be it plain or escaped for a URL, Markdown or HTML, and for all that
/// has the shape of one. Concealing twice changes nothing more.
std::string conceal(std::string_view text);
/// As `conceal`, but a JSON document stays one: each of its strings is concealed by itself.
std::string conceal_output(std::string_view text);
/// Removes one secret that is too short-lived to keep.
std::string without_secret(std::string_view text, std::string_view secret);

}  // namespace abibot
