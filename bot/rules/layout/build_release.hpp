#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "bot/rules/layout/layout.hpp"
#include "bot/rules/layout/linkage.hpp"
#include "bot/rules/layout/stated_build.hpp"

namespace abibot {

/// How many older releases are opened to infer the one that a consumer was built with.
inline constexpr std::size_t kInferenceLimit = 8;

/// The release of `provider` that a known statement names. Throws Error if no source offers one.
std::shared_ptr<const Package> stated_release(const PythonSource& python, const Package& provider,
                                              const StatedBuild& stated, const BuildSearch& search);

/// A release older than `provider` that defines every import, and that the consumer allows: the last one from before
/// the consumer's upload, or without dates the oldest of an unbroken run. Null if `provider` itself is the best guess.
/// Throws Error if a release cannot be read.
std::shared_ptr<const Package> inferred_release(const PythonSource& python, const Package& consumer,
                                                const Package& provider, const std::vector<Linkage>& linked,
                                                const StatedBuild& stated, const BuildSearch& search);

}  // namespace abibot
