#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "analyzers/symbol/signature.hpp"

namespace abibot {

/// How one symbol would have to change to become another.
struct SignatureChange {
  /// Lower is nearer.
  int distance = 0;
  /// An added parameter is numbered as in the provided signature, any other as in the needed one.
  std::vector<Difference> differences;
  /// For each difference, its parameter's number in the provided signature, or 0.
  std::vector<std::size_t> provided_parameters;
  /// Only the name and the parameters are alike, which means little if many scopes use that name.
  bool unrelated_scope = false;
};

/// Nothing if `provided` is not plausibly another form of the same entity.
std::optional<SignatureChange> compare_signatures(const Signature& needed, const Signature& provided);

/// A clause of report prose that says how the provided symbol differs.
std::string describe_difference(const Difference& difference);

}  // namespace abibot
