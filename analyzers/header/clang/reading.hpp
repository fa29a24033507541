#pragma once

#include <functional>
#include <string>

#include "analyzers/header/header_files.hpp"

namespace abibot {

/// Reads all headers of one language as one translation unit, and then gives each that failed another chance in other
/// company or another dialect. `on_file` is told the file that Clang is reading, or nothing once it reads none.
HeaderModel read_model(const HeaderFiles& files, const std::function<void(const std::string&)>& on_file);

}  // namespace abibot
