#pragma once

#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "analyzers/wheel/check.hpp"
#include "analyzers/wheel/exports.hpp"
#include "analyzers/wheel/modules.hpp"

// Each of these adds the findings of its rules to a report.

namespace abibot {

/// `missing-library`, `missing-version` and `missing-symbol`, each fault once however many modules meet it.
void report_faults(FileSpace& space, const std::vector<const Module*>& modules, const NearestOptions& options,
                   Report& report);

/// `load-order`, between the modules and those of every other package.
void report_load_order(FileSpace& space, PythonImports& imports, const std::vector<const Module*>& modules,
                       Report& report);

/// `duplicate-library` for the paths of binaries that one of `packages` installs, and another with other contents.
void report_overwrites(FileSpace& space, const std::vector<const Package*>& packages, Report& report);

/// The faults of `executable-stack` in a map that is opened at run time, and the end of their finding.
std::vector<Fault> stack_faults(const System& system, PythonImports& imports, const LinkMap& map);
void describe_stack_fault(const System& system, const Binary& object, Finding& finding);

/// The rest take the modules of one consumer.
void report_api_mismatches(const FileSpace& space, const Package& consumer, const Modules& modules, Report& report);
void report_internals(FileSpace& space, const Package& consumer, const Modules& modules, Report& report);
void report_lost_libraries(FileSpace& space, const Package& consumer, const Modules& modules, const LostLibraries& lost,
                           Report& report);
void report_cuda_mismatch(const Package& consumer, const Modules& modules, Report& report);
void report_gpu_code(const System& system, const Package& consumer, const Modules& modules, Report& report);
void report_tag_mismatches(FileSpace& space, const Package& consumer, Report& report);
void report_duplicates(FileSpace& space, const Package& consumer, const Modules& modules, Report& report);

/// `duplicate-library` for files that answer to one soname, unless they are copies of one binary. `decided` says that
/// the loader takes the first; otherwise the order of imports decides.
void report_copies(FileSpace& space, std::string_view soname, const std::vector<FileSpace::Named>& copies, bool decided,
                   Report& report);

}  // namespace abibot
