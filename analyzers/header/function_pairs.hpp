#pragma once

#include <vector>

#include "analyzers/header/comparison.hpp"

namespace abibot {

/// One function on both sides. A side that lacks it is null.
struct FunctionPair {
  const Function* old = nullptr;
  const Function* next = nullptr;
};

/// Pairs functions by symbol, and the rest by name, the most alike overloads first. Those of the old model come first
/// and keep their order.
std::vector<FunctionPair> pair_functions(const Comparison& comparison);

/// A destructor, or a constructor or assignment that copies or moves, which a class has without declaring it.
bool is_special_member(const HeaderModel& model, const Function& function);

}  // namespace abibot
