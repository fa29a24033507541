#pragma once

#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "analyzers/wheel/exports.hpp"
#include "analyzers/wheel/modules.hpp"

// Each of these adds the findings of its rules to a report.

namespace abibot {

/// `missing-library`, `missing-version` and `missing-symbol`, each fault once however many modules meet it.
void report_faults(FileSpace& space, const std::vector<const Module*>& modules, const NearestOptions& options,
                   Report& report);

/// The rest take the modules of one consumer.
void report_cuda_mismatch(const Package& consumer, const Modules& modules, Report& report);
void report_gpu_code(const System& system, const Package& consumer, const Modules& modules, Report& report);
void report_tag_mismatches(FileSpace& space, const Package& consumer, Report& report);
void report_duplicates(FileSpace& space, const Package& consumer, const Modules& modules, Report& report);

/// `duplicate-library` for files that answer to one soname, unless they are copies of one binary. `decided` says that
/// the loader takes the first; otherwise the order of imports decides.
void report_copies(FileSpace& space, std::string_view soname, const std::vector<FileSpace::Named>& copies, bool decided,
                   Report& report);

}  // namespace abibot
