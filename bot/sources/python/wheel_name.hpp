#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bot/version/python_version.hpp"

namespace abibot {

/// What a wheel's file name says.
struct WheelFileName {
  /// Normalised.
  std::string name;
  PythonVersion version;
  /// The build tag's leading number and the rest. A higher one wins among otherwise equal wheels.
  std::optional<std::pair<std::uint64_t, std::string>> build;
  std::vector<std::string> pythons;
  std::vector<std::string> abis;
  std::vector<std::string> platforms;
};

/// Nothing unless the text is `name-version[-build]-python-abi-platform.whl`.
std::optional<WheelFileName> parse_wheel_file_name(std::string_view filename);

/// The CPython on Linux that wheels are chosen for.
struct Interpreter {
  /// `3.12` or `3.12.4`.
  std::string python = "3.12";
  /// `x86_64` or `aarch64`.
  std::string platform = "x86_64";
  /// `2.35`; empty if it is unknown, and then every manylinux wheel can be installed.
  std::string glibc;
};

/// The place of the wheel's best tag in pip's order of preference, lower being better. Nothing if pip would refuse it.
std::optional<std::size_t> tag_rank(const WheelFileName& wheel, const Interpreter& interpreter);

}  // namespace abibot
