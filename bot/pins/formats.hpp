#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "bot/pins/reader.hpp"

namespace abibot {

enum class PinFormat : std::uint8_t {
  cargo_manifest,
  cargo_lock,
  context,
  pyproject,
  uv_lock,
  shell_script,
  dockerfile,
  requirements,
};

/// The format that a file's name shows. A file of no known name that a target's `files` name without a wildcard is a
/// requirements file.
std::optional<PinFormat> format_of(std::string_view path, const Config& config);

/// False if a change to the file cannot move a pin, whatever it holds. It looks at the name alone, and so also accepts
/// the text files that `-r` and `-c` may name.
bool may_hold_pins(std::string_view path, const Config& config);

/// Decodes and reads one file, and fills in `Pin::library`. What goes wrong becomes a problem.
FilePins read_pin_file(PinFormat format, const std::string& path, std::string_view bytes, const Config& config);

}  // namespace abibot
