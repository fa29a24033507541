#pragma once

#include <string>
#include <string_view>

#include "bot/forge/values.hpp"
#include "bot/jobs/standalone.hpp"

// What a run tells the runner of GitHub Actions. The runner obeys commands that it finds in a step's output.

namespace abibot {

bool in_workflow();

/// The text with whatever the runner would take for a command broken up. JSON stays valid.
std::string without_workflow_commands(std::string_view text);

/// The command that shows the annotation, with its line break.
std::string annotation_command(const Annotation& annotation);

/// Adds the review to the job's summary, and sets the step's outputs `verdict` and `blocks`. Returns the commands for
/// the annotations that the forge does not show already.
std::string report_to_workflow(const StandaloneResult& result);

/// Sets the step's output `blocks` for work that is done, whatever the exit status says of what it found.
void pass_workflow_step();

}  // namespace abibot
