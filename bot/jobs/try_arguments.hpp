#pragma once

#include <string_view>
#include <vector>

#include "bot/commands/review.hpp"

namespace abibot {

/// Reads `name==1.2`, `name>=1,<2`, `image:tag` and `image@digest`, apart by spaces or commas. An exact version or a
/// tag is given bare, a digest with its `@`, and a range as a specifier. Throws a usage Error for anything else.
std::vector<WhatIf> read_try_arguments(std::string_view arguments);

}  // namespace abibot
