#pragma once

#include <string>
#include <utility>
#include <vector>

#include "bot/recipe/recipe.hpp"
#include "tests/support/testing.hpp"

namespace abibot {

using TextCases = std::vector<std::pair<std::string, std::string>>;

/// Has `acme` in its catalogue.
const Config& acme_config();

/// The build of a Dockerfile among other files.
Interpretation interpret_build(const std::string& dockerfile, FileTree files = {}, Build build = {},
                               const Surroundings& surroundings = {});

/// Such as `a==1 b:2; venv /v; /v: c; opaque`, where `b:2` is a bare version.
std::string steps_of(const Target& target);

/// Holds the lines after `FROM i:1` to their steps.
void expect_steps(const TextCases& cases, const FileTree& files = {});

/// The pin of that name among the target's.
Pin pin_named(const Target& target, const std::string& name);

}  // namespace abibot
