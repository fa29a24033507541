#include "bot/builds/stated/stated.hpp"

namespace abibot {

void stated_builds_fuzz(std::string_view input) {
  for (const char* path : {".github/workflows/a.yml", ".gitlab-ci.yml", ".buildkite/a.yml", "Makefile", "build.sh",
                           "docker-bake.hcl", "docker-bake.json", "compose.yaml"}) {
    stated_builds(Files(FileTree{{"Dockerfile", "FROM scratch\n"}, {path, std::string(input)}}));
  }
}

}  // namespace abibot
