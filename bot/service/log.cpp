#include "bot/service/log.hpp"

#include <nlohmann/json.hpp>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

constexpr std::size_t kLogFieldLimit = 2000;

}  // namespace

Log::Log(std::function<std::string(std::string)> conceal)
    : conceal_(std::move(conceal)),
      logger_(std::make_shared<spdlog::logger>("abibot", std::make_shared<spdlog::sinks::stderr_sink_mt>())) {
  logger_->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)", spdlog::pattern_time_type::utc);
}

void Log::write(Level level, std::string_view message, const Fields& fields) const {
  nlohmann::ordered_json line = {{"message", message}};
  for (const auto& [name, value] : fields) {
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr) {
      line[name] = std::get<std::int64_t>(value);
    } else if (!text->empty()) {
      line[name] = shorten(conceal_(*text), kLogFieldLimit);
    }
  }
  const auto object = line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  const auto severity = level == Level::info      ? spdlog::level::info
                        : level == Level::warning ? spdlog::level::warn
                                                  : spdlog::level::err;
  // The pattern has opened the object.
  logger_->log(severity, spdlog::string_view_t(object.data() + 1, object.size() - 1));
}

}  // namespace abibot
