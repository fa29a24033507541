#pragma once

#include <string>
#include <vector>

#include "bot/builds/stated/stated.hpp"
#include "tests/support/testing.hpp"

namespace abibot {

/// `FILE[:STAGE] PLATFORM [NAME=VALUE…] [pushed]`, with `?` for an unknown value.
inline std::string summary_of(const Build& build) {
  std::string text = build.file + (build.stage.empty() ? "" : ":" + build.stage) + " " + build.platform;
  for (const auto& [name, argument] : build.args) text += " " + name + "=" + (argument.unknown ? "?" : argument.value);
  return text + (build.published ? " pushed" : "");
}

/// The files also get a `Dockerfile` and a `docker/gpu.Dockerfile`.
inline StatedBuilds stated_in(FileTree files) {
  files["Dockerfile"] = files["docker/gpu.Dockerfile"] = "FROM scratch\n";
  return stated_builds(Files(files));
}

/// The builds, and then the problems.
inline std::vector<std::string> summaries_of(const FileTree& files) {
  const StatedBuilds stated = stated_in(files);
  std::vector<std::string> found;
  found.reserve(stated.builds.size() + stated.problems.size());
  for (const Build& build : stated.builds) found.push_back(summary_of(build));
  for (const Problem& problem : stated.problems) {
    found.push_back(std::string(to_string(problem.kind)) + " " + to_string(problem.location) + ": " + problem.cause);
  }
  return found;
}

}  // namespace abibot
