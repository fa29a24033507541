#pragma once

#include <vector>

#include "bot/environment/environment.hpp"
#include "bot/environment/readers.hpp"

namespace abibot {

/// How a change bears on the crates of one library, from least to most.
enum class CrateMove {
  none,
  /// They are checked, and only a finding that comes or goes is reported. A refresh of the lock file is such a change.
  routine,
  moved,
};

/// Whether two targets build their crates alike, the catalogued pins and the target's own image aside.
bool same_cargo_use(const Target& a, const Target& b);

/// `moved_pins` are those that only one side has.
CrateMove crate_move(const Library& library, const Target& base, const Target& head,
                     const std::vector<Pin>& moved_pins);

/// Whether another image, or another wheel in a stage that compiles, may give the crates another SDK.
bool moves_packaged_sdk(const Readers& readers, const Library& library, const Environment& base,
                        const Environment& head);

}  // namespace abibot
