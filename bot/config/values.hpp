#pragma once

#include <string>
#include <string_view>

// The single values of a configuration. Each function gives the normal form of what it is given, or throws an Error
// that completes the sentence "`KEY` ...".

namespace abibot::config_value {

/// A path within a repository, or a glob over such paths.
std::string inner_path(std::string_view text);
/// `true` or `false`, also from `yes`, `no`, `on` and `off`.
std::string boolean(std::string_view text);
std::string language(std::string_view text);
std::string standard(std::string_view text);
std::string macro(std::string_view text);
std::string host(std::string_view text);
std::string dotted_numbers(std::string_view text);
std::string python_version(std::string_view text);
std::string platform(std::string_view text);
/// `sm_90a`, also from `SM90a` and `9.0a`.
std::string gpu(std::string_view text);
std::string finding_id(std::string_view text);
std::string date(std::string_view text);
/// A cron expression, or an empty text for `off`.
std::string schedule(std::string_view text);

}  // namespace abibot::config_value
