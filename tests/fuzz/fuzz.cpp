#include <cstdint>
#include <cstdlib>
#include <map>
#include <string_view>

#include "abibot/error.hpp"

// A fuzzer is a file `entries/NAME.cpp` that defines `void NAME_fuzz(std::string_view input)`. ABIBOT_FUZZ names the
// one to run. An Error is the right answer to bad input; any other exception is a finding.

namespace abibot {

#define ABIBOT_ENTRY(name) void name##_fuzz(std::string_view input);
#include "entries.inc"
#undef ABIBOT_ENTRY

}  // namespace abibot

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto chosen = [] {
    const std::map<std::string_view, void (*)(std::string_view)> entries = {
#define ABIBOT_ENTRY(name) {#name, abibot::name##_fuzz},
#include "entries.inc"
#undef ABIBOT_ENTRY
    };
    const char* name = std::getenv("ABIBOT_FUZZ");
    return entries.at(name != nullptr ? name : "");
  }();
  try {
    chosen({reinterpret_cast<const char*>(data), size});
  } catch (const abibot::Error&) {
    return 0;
  }
  return 0;
}
