#pragma once

#include "bot/config/config.hpp"

namespace abibot {

/// Whether a wheel or an image may be the library's SDK. The headers of any other are known only in its repository.
inline bool is_packaged(const Library& library) {
  return library.git.empty() || !library.umbrella.empty();
}

}  // namespace abibot
