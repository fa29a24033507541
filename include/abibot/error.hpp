#pragma once

#include <stdexcept>
#include <string>

namespace abibot {

/// The one error type. Its message names the file or source and the cause, and is fit to show to a user.
///
/// Within a review, whoever knows what was being checked turns an Error into an Unchecked item. One that reaches the
/// command line is printed, and its kind decides the exit status.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    input,        ///< The bytes are malformed; trying again will not help.
    absent,       ///< The source answered, and has no such thing.
    unavailable,  ///< The source failed or timed out.
    usage,        ///< A wrong call or configuration.
    refused,      ///< A login or an allowed host is missing.
    offline,      ///< It is not in the cache, and no connection may be opened.
    limit,        ///< The input is past a stated limit.
    opaque,       ///< It cannot be known without running or building something.
  };

  explicit Error(const std::string& message, Kind kind = Kind::input) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }
  /// The source gave no answer, so nothing is known of what it holds.
  bool out_of_reach() const { return kind_ == Kind::unavailable || kind_ == Kind::refused || kind_ == Kind::offline; }

 private:
  Kind kind_;
};

}  // namespace abibot
