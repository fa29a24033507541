#pragma once

#include <string_view>
#include <vector>

namespace abibot {

/// What stands in for a secret.
inline constexpr std::string_view kConcealed = "(secret)";

/// The parts of a text that are secrets by their shape or their place, as views into it: a URL's password, a token in
/// an index's path or in a query, a token with a well-known prefix, and the value of a setting that is named like a
/// secret. A reference to a variable is none. They come in no order, and may overlap.
std::vector<std::string_view> secrets_by_shape(std::string_view text);

/// Whether a setting or variable of this name and value holds a secret, as `HF_TOKEN=a8Kd03…` does.
bool is_secret_setting(std::string_view name, std::string_view value);

}  // namespace abibot
