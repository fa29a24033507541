#include "bot/builds/scope/scope.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

constexpr auto kAuxiliaryWords = std::to_array<std::string_view>(
    {"doc",          "docs",     "documentation", "test",      "tests",   "testing",    "testdata",     "unittest",
     "unittests",    "pytest",   "e2e",           "fixtures",  "example", "examples",   "samples",      "demo",
     "demos",        "tutorial", "tutorials",     "notebooks", "bench",   "benches",    "benchmark",    "benchmarks",
     "benchmarking", "lint",     "linter",        "linters",   "linting", "lintrunner", "devcontainer", "readthedocs"});
constexpr auto kVendoredFolders =
    std::to_array<std::string_view>({"third party", "thirdparty", "3rdparty", "3rd party", "vendor", "vendored",
                                     "submodules", "node modules", "site packages"});
/// These also name release channels and tools, so they count only in the name of a list of packages or of an image.
constexpr auto kDevelopmentWords =
    std::to_array<std::string_view>({"dev", "develop", "development", "typing", "style"});

bool any_among(const std::vector<std::string>& words, const auto& known) {
  return std::ranges::any_of(words, [&](const std::string& word) { return has(known, word); });
}

}  // namespace

std::vector<std::string> name_words(std::string_view text) {
  std::string spaced = lower(text);
  std::ranges::replace_if(spaced, [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; }, ' ');
  const auto words = split_words(spaced);
  return {words.begin(), words.end()};
}

bool is_auxiliary_name(std::string_view name) {
  const auto words = name_words(name);
  return any_among(words, kAuxiliaryWords) || any_among(words, kDevelopmentWords);
}

bool is_auxiliary(std::string_view path) {
  for (const std::string_view part : split(path, '/')) {
    const auto words = name_words(part);
    if (any_among(words, kAuxiliaryWords) || has(kVendoredFolders, join(words, " "))) return true;
  }
  constexpr auto kLists = std::to_array<std::string_view>(
      {"requirements", "constraints", "dockerfile", "containerfile", "compose", "environment", "environments"});
  const auto words = name_words(base_name(path));
  const bool lists = any_among(words, kLists) || any_among(name_words(base_name(folder_of(path))), kLists);
  return lists && any_among(words, kDevelopmentWords);
}

bool is_template(std::string_view path) {
  constexpr auto kMarks =
      std::to_array<std::string_view>({"j2", "jinja", "jinja2", "template", "tmpl", "tpl", "mustache", "erb", "m4"});
  const auto words = name_words(base_name(path));
  const bool configured = words.size() > 1 && words.back() == "in" && has(words, "dockerfile");
  return any_among(words, kMarks) || configured || contains(path, "{{");
}

bool is_named_in(const Config& config, std::string_view path) {
  return std::ranges::count(config.targets, path, &TargetRule::pattern) > 0;
}

bool is_ignored(std::string_view name, const Config& config) {
  return std::ranges::any_of(config.targets, [&](const TargetRule& rule) {
    return rule.ignore && (glob_match(rule.pattern, name) || lies_in(name, rule.pattern));
  });
}

}  // namespace abibot
