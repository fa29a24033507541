#pragma once

#include <string>

#include "bot/builds/stated/machine.hpp"

// The steps of a GitHub Actions job.

namespace abibot::stated {

/// Follows the steps of a job or a composite action, and keeps `env` and `steps` of the contexts up to date.
/// `owner` is the job or the action, and `folder` its default `working-directory`. Steps that cannot bear on a build or
/// an output are left out.
void run_steps(Machine& machine, const Value& owner, Value& contexts, const std::string& folder);

/// Whether one of the steps, or of those of the local actions that they use, may build.
bool steps_may_build(Reading& reading, const Value& steps);

/// One of the published actions that check out, name or build images, with its inputs expanded. Returns its outputs,
/// which are unknown for any other action.
Value run_published_action(Machine& machine, const std::string& action, const Value& inputs, const Invocation& call);

}  // namespace abibot::stated
