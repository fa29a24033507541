#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "bot/formats/placed_text.hpp"
#include "bot/formats/reader.hpp"

namespace abibot {

/// The wheel pin for a PEP 508 requirement, a URL or a path. Its name is empty if an address does not show it. Nothing
/// for an unresolved text. Throws Error if it is malformed.
std::optional<Pin> requirement_pin(const PlacedText& requirement);

/// The value of `-e` as a requirement: there a bare name is a folder.
PlacedText as_editable(const PlacedText& value);

/// Locates a pin whose text starts at `offset`. In `torch==${VERSION}` the operator and the version are written apart.
/// The pin's text then becomes the bare version, at the place where the variable got it, so that a fix can edit it.
void place_pin(Pin& pin, const PlacedText& written, std::size_t offset);

/// Whether a requirement's URL is that of a repository, such as `git+https://…`.
bool is_repository_address(std::string_view url);
/// The last part of a repository's address, without `.git`.
std::string repository_name(std::string_view address);

/// The normalised name that a malformed requirement starts with, else its text.
std::string refused_name(std::string_view requirement);

std::string both_markers(const std::string& a, const std::string& b);

}  // namespace abibot
