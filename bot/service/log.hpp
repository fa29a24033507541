#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace spdlog {
class logger;
}

namespace abibot {

/// Writes one JSON object a line to standard error. Safe for several threads.
class Log {
 public:
  enum class Level { info, warning, error };
  using Fields = std::vector<std::pair<std::string, std::variant<std::string, std::int64_t>>>;

  /// Every text passes through `conceal`, which takes the secrets out.
  explicit Log(std::function<std::string(std::string)> conceal);

  /// Empty texts are left out.
  void write(Level level, std::string_view message, const Fields& fields = {}) const;

 private:
  std::function<std::string(std::string)> conceal_;
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace abibot
