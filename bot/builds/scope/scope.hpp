#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bot/config/config.hpp"

// Which of a repository's files can describe something that ships, judged by their paths alone.

namespace abibot {

/// The runs of letters and digits, in lower case.
std::vector<std::string> name_words(std::string_view text);

/// The file belongs to docs, tests, examples, benchmarks, linters, a development container or vendored code.
bool is_auxiliary(std::string_view path);

/// The same for the name of an extra, a dependency group or a stage, such as `dev` or `unit-tests`.
bool is_auxiliary_name(std::string_view name);

/// Another file is rendered from it, as from `Dockerfile.j2`.
bool is_template(std::string_view path);

/// A key of the configuration's `targets` is this very path, which then counts though it is auxiliary.
bool is_named_in(const Config& config, std::string_view path);

/// An `ignore` rule of the configuration matches the target's name or the path, or a folder or group that holds it.
bool is_ignored(std::string_view name, const Config& config);

}  // namespace abibot
