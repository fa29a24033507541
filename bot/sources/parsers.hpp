#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "analyzers/base/sandbox/child_pool.hpp"
#include "bot/sources/url.hpp"

namespace abibot {

/// The children that parse small files, with a pool for each server. Safe for several threads. Copies share them.
class Parsers {
 public:
  /// The reference lives as long as this.
  const ChildPool& for_server_of(const std::string& url) const {
    const auto origin = parse_url(url).origin();
    const std::lock_guard lock(shared_->mutex);
    return shared_->by_origin[origin];
  }

 private:
  struct Shared {
    std::mutex mutex;
    std::map<std::string, ChildPool> by_origin;
  };

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace abibot
