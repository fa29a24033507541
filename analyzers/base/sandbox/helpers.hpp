#pragma once

#include <filesystem>
#include <string>

namespace abibot {

/// The path of a program that is installed with abibot. What else an installation brings lies in the same folder.
/// Throws if there is no such program.
std::filesystem::path helper_program(const std::string& name);

}  // namespace abibot
