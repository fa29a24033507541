#pragma once

#include <array>
#include <string>
#include <string_view>

namespace abibot {

/// What build systems add to a header's name to name its template.
inline constexpr std::array<std::string_view, 4> kTemplateSuffixes = {".in", ".cmake", ".cmakein", ".meson"};

/// The header that a template would generate, if the path names one; else the path.
std::string_view generated_path(std::string_view path);

/// The header as a build with no option turned on might generate it, line for line. The values are made up, and are
/// the same for every release.
std::string generate_header(std::string_view text);

}  // namespace abibot
