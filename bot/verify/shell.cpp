#include "bot/verify/shell.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/image/manifest.hpp"

namespace abibot {
namespace {

void add_platform(std::vector<std::string>& words, const Target& target) {
  if (target.platform != "x86_64") words.insert(words.end(), {"--platform", oci_platform(target.platform)});
}

/// A pull request writes the word, and must not be able to make it an option.
void add_operand(std::vector<std::string>& words, const std::string& operand) {
  if (operand.starts_with('-')) words.emplace_back("--");
  words.push_back(operand);
}

}  // namespace

bool has_dockerfile(const Target& target) {
  const std::string name = lower(base_name(target.build.file));
  return contains(name, "dockerfile") || contains(name, "containerfile") || !target.build.location.file.empty();
}

std::string built_tag(const Target& target) {
  return "abibot-verify:" + sha256_hex(target.name).substr(0, 8);
}

std::string build_command(const Target& target) {
  const Build& build = target.build;
  std::vector<std::string> words = {"docker", "build", "--file=" + build.file, "--tag", built_tag(target)};
  if (!build.stage.empty()) words.push_back("--target=" + build.stage);
  add_platform(words, target);
  // Without a value, Docker takes an argument from the caller's environment.
  for (const auto& [name, argument] : build.args) {
    words.push_back("--build-arg=" + name + (argument.unknown ? "" : "=" + argument.value));
  }
  add_operand(words, build.context.empty() ? "." : build.context);
  return shell_join(words);
}

std::string run_in(const Target& target, const std::string& image, const std::string& program,
                   const std::vector<std::string>& arguments, const std::vector<std::string>& options) {
  std::vector<std::string> words = {"docker", "run", "--rm"};
  add_platform(words, target);
  extend(words, options);
  words.insert(words.end(), {"--entrypoint", program});
  add_operand(words, image);
  extend(words, arguments);
  return shell_join(words);
}

bool is_module_name(std::string_view name) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  return std::ranges::all_of(split(name, '.'), [&](std::string_view part) {
    return !part.empty() && part.find_first_not_of(kLetters) == std::string_view::npos;
  });
}

std::string outcomes(std::string_view sound, std::string_view broken) {
  return fmt::format("if sound, {}; if broken, {}", sound, broken);
}

}  // namespace abibot
