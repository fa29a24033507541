#pragma once

#include <string>
#include <vector>

#include "bot/environment/stack.hpp"

// The words that the SDK rules share.

namespace abibot {

/// A crate as its first pin asks for it, as code: `acme-sys =2.0.0`.
std::string crate_title(const BuiltCrate& built);

/// The entity as code, and what differs.
std::string change_title(const Change& change);

/// Items that an analyzer left unchecked in a crate or an SDK, which `whole` names in prose.
std::vector<Unchecked> unchecked_in(const Subject& subject, const std::string& whole, std::vector<Unchecked> items);

/// What a comparison of the stack's SDK could not read. A header that parses without a third party's include is only
/// noted, or every review of that SDK would be incomplete.
Report header_gaps(const HeaderChanges& changes, const Stack& stack);

}  // namespace abibot
