#pragma once

#include <vector>

#include "analyzers/archive/zip_directory.hpp"

namespace abibot {

/// A member is one stream, so a large one keeps a single core busy, and what it needs is known only afterwards. This
/// picks the libraries in its folder that another core can read meanwhile, smallest first, from all of a wheel's
/// members.
std::vector<ZipMember> worth_reading_ahead(const std::vector<ZipMember>& asked, const std::vector<ZipMember>& all);

}  // namespace abibot
