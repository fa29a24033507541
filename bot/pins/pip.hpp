#pragma once

#include <optional>
#include <vector>

#include "bot/pins/placed_text.hpp"
#include "bot/pins/reader.hpp"

namespace abibot {

/// The wheel pin for a PEP 508 requirement, or for the URL or path of a wheel. Nothing for a local project, a URL
/// that names no distribution, or an unresolved text. Throws Error if it is malformed.
///
/// In `torch==${VERSION}` the operator and the version are written apart. The pin's text is then the bare version, at
/// the place where the variable got it, so that a suggestion can edit it.
std::optional<Pin> requirement_pin(const PlacedText& requirement);

/// Adds the pins and includes of one `pip install` or `uv pip install`, given the words after `install`. Each gets the
/// command's index options, `--no-deps` and `step`. `index` is what the environment sets, such as `PIP_INDEX_URL`.
/// A word that is unresolved or no requirement is passed over.
void add_pip_install(FilePins& file, const std::vector<PlacedText>& arguments, int step, IndexOptions index = {});

/// Adds what one logical line of a requirements file says. Throws Error if it is malformed.
void add_requirements_line(FilePins& file, const PlacedText& line);

}  // namespace abibot
