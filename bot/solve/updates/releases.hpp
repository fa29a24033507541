#pragma once

#include "bot/solve/updates/survey.hpp"

// Each function fills in the current and the newer releases of the track's pin, and adds to the survey what is yanked,
// floats or rests on a stand-in. Each throws Error if its source does not answer.

namespace abibot {

void list_sdk(const Readers& readers, Track& track, Survey& survey);
/// `pins` holds the crate's patches and lock entries.
void list_crate(const Readers& readers, const Checkout& project, const std::vector<Pin>& pins, Track& track,
                Survey& survey);
void list_wheel(const Readers& readers, Track& track, Survey& survey);
void list_image(const Readers& readers, Track& track, Survey& survey);

}  // namespace abibot
