#pragma once

#include <string>
#include <vector>

#include "bot/solve/options.hpp"
#include "bot/sources/sdk/upstream.hpp"

// The CUDA variant of an index, such as the `cu128` of `https://download.pytorch.org/whl/cu128`.

namespace abibot {

/// Proposes, for each distribution of the error that comes from such an index, the variant of the target's CUDA, those
/// of the error's other distributions, and the one from before the change.
void add_variant_options(Options& options, const Situation& situation);

/// Rewrites the variant wherever the target's Dockerfile and the files of its wheels' pins spell it out: in addresses,
/// arguments and local labels, but not in comments or in the names of images.
std::vector<Suggestion> variant_edits(const Checkout& project, const Target& target, const std::string& from,
                                      const std::string& to);

}  // namespace abibot
