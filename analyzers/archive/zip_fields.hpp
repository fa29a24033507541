#pragma once

#include <cstdint>
#include <string_view>

#include "abibot/error.hpp"

namespace abibot {

/// Reads the little-endian fields of zip records in turn, and throws at the end of the bytes.
class ZipFields {
 public:
  explicit ZipFields(std::string_view bytes) : rest_(bytes) {}

  std::size_t left() const { return rest_.size(); }

  std::string_view bytes(std::size_t count) {
    if (count > rest_.size()) throw Error("the zip archive is corrupt: a record ends early");
    const auto taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint64_t number(std::size_t width) {
    const auto taken = bytes(width);
    std::uint64_t value = 0;
    while (width-- > 0) value = value << 8 | static_cast<unsigned char>(taken[width]);
    return value;
  }

 private:
  std::string_view rest_;
};

}  // namespace abibot
