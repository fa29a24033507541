#include "bot/service/database.hpp"

#include <limits>
#include <random>

namespace abibot {

std::int64_t new_session_number() {
  std::random_device source;
  return std::uniform_int_distribution<std::int64_t>(1, std::numeric_limits<std::int64_t>::max() - 1)(source);
}

}  // namespace abibot
