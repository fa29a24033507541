#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abibot/report.hpp"
#include "bot/sources/git.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

/// `abibot explain`: a pasted loader or linker error, with what the providers hold. Throws a usage Error as
/// `open_arguments` does.
Report explain_with(const Sources& sources, std::string_view pasted, const std::vector<std::string>& providers);

/// The same with what the targets install at `commit`.
Report explain_in_repository(const Sources& sources, const GitRepository& repository, const std::string& commit,
                             const std::string& pasted);

}  // namespace abibot
