#pragma once

#include "bot/environment/environment.hpp"
#include "bot/sources/oci/image_source.hpp"

namespace abibot {

/// The image of the stage that a copy comes from, read as the environment's own was. Never throws.
Runtime read_stage_image(const ImageSource& images, const Environment& environment, const StageCopy& copy);

/// Lays the libraries that the recipe copies from other images over the target's image, if that was read.
void add_copied_libraries(const ImageSource& images, Environments& environments);

}  // namespace abibot
