#include "analyzers/image/loader_cache.hpp"

#include <string_view>

namespace abibot {

void loader_cache_fuzz(std::string_view input) {
  list_loader_cache(input);
}

}  // namespace abibot
