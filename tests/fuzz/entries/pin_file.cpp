#include "bot/pins/formats.hpp"

namespace abibot {

/// The same bytes go to each reader, so that any file is a seed.
void pin_file_fuzz(std::string_view input) {
  static const Config kConfig = load_config(std::nullopt, {});
  for (const PinFormat format : {PinFormat::cargo_manifest, PinFormat::cargo_lock, PinFormat::context,
                                 PinFormat::pyproject, PinFormat::uv_lock, PinFormat::requirements}) {
    read_pin_file(format, "folder/file", input, kConfig);
  }
}

}  // namespace abibot
