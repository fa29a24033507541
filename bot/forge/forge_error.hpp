#pragma once

#include <chrono>
#include <string>

#include "abibot/error.hpp"

namespace abibot {

/// A forge answered with a status that is not ok. A forge that does not answer gives a plain `unavailable` Error.
class ForgeError : public Error {
 public:
  ForgeError(const std::string& message, int status, std::chrono::seconds retry_after = {})
      : Error(message, status == 404 || status == 410 ? Kind::absent : Kind::unavailable),
        status_(status),
        retry_after_(retry_after) {}

  int status() const { return status_; }
  /// How long a rate limit lasts; zero if it is none.
  std::chrono::seconds retry_after() const { return retry_after_; }
  /// Whether the same request can succeed later, as opposed to one that the forge refuses or does not know.
  bool passing() const { return retry_after_.count() > 0 || status_ == 408 || (status_ >= 500 && status_ != 501); }

 private:
  int status_;
  std::chrono::seconds retry_after_;
};

}  // namespace abibot
