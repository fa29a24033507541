#pragma once

#include <functional>
#include <string_view>

#include "abibot/binding.hpp"
#include "analyzers/crate/crate_plan.hpp"

namespace clang {
class Sema;
}  // namespace clang

namespace abibot {

/// Adds what the crate's part of a translation unit takes from the SDK's part. `is_sdk` is asked about paths of the
/// HeaderFiles; whatever else is in them is the crate's.
void collect_uses(clang::Sema& sema, const CratePlan& plan, const std::function<bool(std::string_view)>& is_sdk,
                  BindingUses& uses);

}  // namespace abibot
