#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/report.hpp"
#include "bot/config/config.hpp"
#include "bot/forge/values.hpp"

namespace abibot {

inline constexpr std::size_t kAnnotationLimit = 150;

/// The item that keeps the check from passing because its source failed; null if there is none, if `fail_on` is
/// `never`, or if an error fails the check anyway.
const Unchecked* awaited_item(const Report& report, FailOn fail_on);

/// The state once nothing is tried again. A report that neither is ok nor blocks is neutral.
Check::State check_state(const Report& report, FailOn fail_on);

/// One for each line and headline among the findings that count, the gravest first.
std::vector<Annotation> annotations_of(const Report& report);

/// Report prose as one line for a place that shows no Markdown.
std::string without_code_marks(std::string_view prose);

}  // namespace abibot
