#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/error.hpp"

namespace abibot {

/// What an unchecked item is about. The name holds no release, line or target.
struct Subject {
  enum class Kind { other, file, step, image, distribution, library, layout, sdk, crate, header };

  Kind kind = Kind::other;
  std::string name;

  auto operator<=>(const Subject&) const = default;
  void serialize(auto& archive) { archive(kind, name); }
};

/// Something that bears on the answer and could not be fetched or understood.
struct Unchecked {
  enum class Kind {
    opaque,       ///< It cannot be known from what was given.
    malformed,    ///< Its bytes are broken.
    limit,        ///< It is past one of abibot's limits.
    offline,      ///< It is not in the cache, and no connection may be opened.
    refused,      ///< A login or an allowed host is missing.
    unavailable,  ///< A source failed or timed out. Only this kind is worth another try.
  };

  /// Both are report prose.
  std::string what;
  std::string reason;
  /// Empty if it concerns the whole report.
  std::vector<std::string> targets;
  Kind kind = Kind::opaque;
  Subject subject;
  /// The reason, if it is waived.
  std::optional<std::string> waived;

  bool out_of_reach() const { return kind == Kind::unavailable || kind == Kind::refused || kind == Kind::offline; }
  bool operator==(const Unchecked&) const = default;
  void serialize(auto& archive) { archive(what, reason, targets, kind, subject, waived); }
};

Unchecked::Kind unchecked_kind(Error::Kind cause);

/// The item for something whose reading ended in `error`.
Unchecked unchecked_by(const Error& error, Subject subject, std::string what);

/// Eight hex digits from the kind and the subject; from `what` if the subject has no name.
std::string unchecked_id(const Unchecked& item);

std::string_view to_string(Unchecked::Kind kind);

}  // namespace abibot
