#include "bot/sources/sdk/crate_archive.hpp"

namespace abibot {

void crate_archive_fuzz(std::string_view input) {
  unpack_crate(input);
}

}  // namespace abibot
