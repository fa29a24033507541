#pragma once

#include <cstddef>
#include <vector>

#include "bot/builds/stated/value.hpp"

namespace abibot::stated {

/// GitHub's own limit.
inline constexpr std::size_t kMostMatrixRows = 256;

/// The rows of a matrix whose expressions are expanded, with `exclude` and `include` applied as GitHub does. No matrix
/// has one empty row, and what is unknown of a matrix is unknown in its rows. Throws a `limit` Error.
std::vector<Value> matrix_rows(const Value& matrix);

}  // namespace abibot::stated
