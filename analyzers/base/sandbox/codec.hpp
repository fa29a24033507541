#pragma once

#include <istream>
#include <sstream>
#include <string>
#include <string_view>

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include "abibot/error.hpp"

// The byte form of values that cross to a child process or enter the cache. A struct takes part through
// `void serialize(auto& archive)`. The form is not stable between releases: what users store does not use it.

namespace abibot {

template <class T>
std::string encode(const T& value) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(value);
  return std::move(stream).str();
}

template <class T>
T decode(std::string_view bytes) {
  struct View : std::streambuf {
    View(char* begin, std::size_t size) { setg(begin, begin, begin + size); }
  } view(const_cast<char*>(bytes.data()), bytes.size());
  std::istream stream(&view);
  T value{};
  try {
    cereal::BinaryInputArchive{stream}(value);
  } catch (const std::exception& error) {
    throw Error(std::string("damaged internal data: ") + error.what());
  }
  if (view.in_avail() > 0) throw Error("damaged internal data: bytes are left over");
  return value;
}

}  // namespace abibot
