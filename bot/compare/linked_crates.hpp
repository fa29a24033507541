#pragma once

#include <optional>
#include <vector>

#include "bot/compare/snapshot.hpp"

namespace abibot {

/// The sources with a catalogue that also lists each uncatalogued crate of the snapshots whose `links` names a library
/// that a target provides: as a ref, a clone or an archive, or as a catalogued wheel. Nothing if there is none, and
/// else the snapshots have to be taken anew. A crate whose manifest is out of reach counts if it is named after the
/// library.
std::optional<Sources> with_linked_crates(const Sources& sources, const std::vector<const Snapshot*>& snapshots);

/// Whether a change moves such a crate, or anything that could be its library.
bool may_move_linked_crates(const Snapshot& base, const Snapshot& head, const Config& config);

}  // namespace abibot
