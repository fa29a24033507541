#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>

#include "abibot/file_tree.hpp"

namespace abibot {

/// Writes shell scripts whose every value can be known. They show their values by calling `pip`.
class ScriptGenerator {
 public:
  enum class Output : std::uint8_t { any_words, package_names };

  ScriptGenerator(unsigned seed, Output output) : random_(seed), output_(output) {}

  /// What the scripts read, source and run.
  FileTree files();
  std::string script();
  std::string plain_value();

 private:
  /// One of the patterns, with each `%x` replaced by what the letter stands for.
  std::string pick(std::initializer_list<const char*> patterns);
  std::string part(char kind);
  std::string statement();

  std::mt19937 random_;
  Output output_;
  int depth_ = 0;
  /// inner.sh must not run itself.
  bool may_run_scripts_ = false;
};

}  // namespace abibot
