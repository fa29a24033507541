#pragma once

#include <string>
#include <string_view>

namespace abibot {

/// Text that stands in for a header of the CUDA toolkit; empty for any other name. It has the types that other
/// libraries put in their interfaces, with the toolkit's sizes and mangled names, and no function.
std::string cuda_stand_in(std::string_view name);

/// Macros that make CUDA's qualifiers mean what they mean to a host compiler.
std::string_view cuda_qualifiers();

}  // namespace abibot
