#pragma once

#include <memory>
#include <utility>

#include "analyzers/base/system/parallel.hpp"
#include "bot/environment/environment.hpp"
#include "bot/sources/oci/image_source.hpp"
#include "bot/sources/python/python_source.hpp"
#include "bot/sources/sdk/sdk_facts.hpp"

namespace abibot {

/// The sources of one command, which remember what they read for every target. `sources` must outlive them.
struct Readers {
  explicit Readers(const Sources& given) : Readers(given, open_wheel_store(given)) {}
  Readers(const Sources& given, std::shared_ptr<const WheelStore> wheels)
      : sources(given), config(given.config), python(given, std::move(wheels)), images(given), sdks(given) {}

  const Sources& sources;
  const Config& config;
  PythonSource python;
  ImageSource images;
  SdkFacts sdks;
  /// For `realise`: what a recipe installs and what its loader sees, which the variants of a matrix mostly share.
  Memo<Environments> installs;
  Memo<std::shared_ptr<const System>> systems;
};

}  // namespace abibot
