#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "abibot/target.hpp"

namespace abibot {

/// What a name such as `cuda12.9`, `cu130`, `rocm7.0` or `cpu` stands for.
struct Device {
  std::string kind;
  /// Numbers with dots, or empty.
  std::string version;
};

/// The name may go on after a `-` or `_`, as in `cuda13.0-arm64`. Nothing if it starts with no device.
std::optional<Device> parse_device(std::string_view name);

/// Whether `general` describes `particular`, as CUDA 13 does CUDA 13.0.
bool describes(const Device& general, const Device& particular);

/// The first device that a word of the text names. Words are set off by anything but letters and digits.
std::optional<Device> find_device(std::string_view text, std::string_view kind = {});

/// The CUDA version that the target's image, else its torch backend or index URLs, else its local version labels name.
std::string guess_cuda(const Target& target);

}  // namespace abibot
