#pragma once

#include "bot/environment/environment.hpp"
#include "bot/environment/readers.hpp"

namespace abibot {

/// Follows the target's recipe on top of what its image holds, as the installers would. Never throws for a source that
/// is out of reach or broken.
Environments realise(const Readers& readers, const Target& target, const Runtime& runtime);

/// The target with nothing installed, for work to which only its SDKs and crates matter.
Environment bare_environment(const Readers& readers, const Target& target);

}  // namespace abibot
