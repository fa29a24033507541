#pragma once

#include <string>

#include "bot/recipe/stage.hpp"

// What a stage's files were made with, for the rules on what is copied between stages.

namespace abibot {

/// Notes a command that compiles, that links without the system's C library, or that brings a Python of its own.
void note_toolchain(const Invocation& call);

/// Notes one source of a `COPY --from`, unless it holds nothing that depends on its image. `copy` has the kind, the
/// paths and the location.
void note_stage_copy(BuildStage& stage, const BuildStage& from, StageCopy copy);

}  // namespace abibot
