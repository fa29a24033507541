#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abibot/target.hpp"

// Commands that run where a target's packages are.

namespace abibot {

/// Whether `docker build` makes the target, so that a command can use the very image that ships.
bool has_dockerfile(const Target& target);

/// The `docker build` of such a target, with its stage, platform and arguments, and the tag that it gives the image.
std::string build_command(const Target& target);
std::string built_tag(const Target& target);

/// Runs a program in an image, on the target's platform. `options` are for `docker run`.
std::string run_in(const Target& target, const std::string& image, const std::string& program,
                   const std::vector<std::string>& arguments, const std::vector<std::string>& options = {});

/// Whether it can follow Python's `import` as it is.
bool is_module_name(std::string_view name);

/// What a command prints in either case, as a Verification's `expect`.
std::string outcomes(std::string_view sound, std::string_view broken);

}  // namespace abibot
