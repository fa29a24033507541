#pragma once

#include "abibot/report.hpp"
#include "bot/environment/environment.hpp"
#include "bot/environment/readers.hpp"

namespace abibot {

/// `gpu-code-dropped` and `newer-driver`: what the moved distributions ask more of a machine than their earlier
/// releases did. What cannot be read is passed over, since `check` lists it.
Report check_gpu_change(const Readers& readers, const Environment& base, const Environment& head, const Names& moved);

}  // namespace abibot
