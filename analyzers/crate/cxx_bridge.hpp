#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analyzers/crate/rust_cfg.hpp"

namespace abibot {

/// C++ that stands in for what the cxx crate generates from a file's `#[cxx::bridge]` modules.
struct CxxBridge {
  /// For `NAME.rs.h`: the includes, the shared types, and the functions that Rust defines.
  std::string header;
  /// To follow the header: takes the address of each C++ function with the type that the bridge gives it, on the line
  /// on which the bridge declares it.
  std::string checks;
};

/// Nothing if the file has no bridge. What cannot be put into C++ is left out.
std::optional<CxxBridge> read_cxx_bridge(RustTokens tokens, const Configuration& configuration);

/// Stands in for `rust/cxx.h`, with declarations alone.
std::string_view cxx_runtime_header();

}  // namespace abibot
