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
    input,        ///< The bytes are malformed or past a limit; trying again will not help.
    absent,       ///< The source answered, and has no such thing.
    unavailable,  ///< The source did not answer, refused, or may not be contacted.
    usage,        ///< A wrong call or configuration.
  };

  explicit Error(const std::string& message, Kind kind = Kind::input) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace abibot
