#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "abibot/location.hpp"
#include "bot/compare/compare.hpp"
#include "bot/sources/python/release.hpp"

namespace abibot {

/// One change that a plan can make.
struct Move {
  enum class Kind { sdk, crate, wheel, image, library_path, variant };

  Kind kind = Kind::wheel;
  /// A library, crate, distribution or image; for `library_path`, the library that is to be found; for
  /// `variant`, the index's present one.
  std::string name;
  /// A ref, version, tag or variant, or the folder to add.
  std::string value;
  /// An environment outside a repository has the empty name.
  std::vector<std::string> targets;
  /// Of a wheel: its file, if an index lists one; the URL to pin in place of a version; and, if no pin names it, the
  /// pin that leads to it.
  std::optional<ReleaseFile> file;
  std::string url;
  Location anchor;

  bool moves_a_pin() const { return kind <= Kind::image; }
  /// Two moves that share a kind, a name and a target cannot both be made.
  bool excludes(const Move& other) const;
};

using Moves = std::vector<Move>;

/// Makes the moves on a copy and has the result checked. Nothing if they cannot be made. Two threads may call it at
/// once.
using Judge = std::function<std::optional<Judgement>(const Moves&)>;

/// The pins that a move other than `library_path` changes.
PinKind pin_kind_of(const Move& move);
Move::Kind move_kind_of(PinKind kind);

/// Report prose: "`acme==1.1`", "the acme SDK `v2.0`".
std::string title_of(const Move& move);
/// Report prose in the imperative: "Pin `acme==1.1` and `kernels==0.3`."
std::string instructions_for(const Moves& moves);

/// The finding's targets, or the empty name if it has none.
std::vector<std::string> targets_of(const Finding& finding);

/// The target's environment that holds the distribution, else the one that it runs; null for a target that is not
/// there.
const Environment* environment_with(const std::map<std::string, Environments>& all, const std::string& target,
                                    const std::string& distribution);

}  // namespace abibot
