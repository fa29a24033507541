#pragma once

#include <string>
#include <vector>

#include "analyzers/header/comparison.hpp"

namespace abibot {

/// One way in which a signature differs.
struct SignatureDifference {
  ChangeKind kind = ChangeKind::parameters_changed;
  /// If the call links.
  Impact impact = Impact::compatible;
  std::string text;
  Change* cause = nullptr;
};

/// Parameters, calling convention, qualifiers and result, in that order.
std::vector<SignatureDifference> signature_differences(const Comparison& comparison, const Function& old,
                                                       const Function& next);

}  // namespace abibot
