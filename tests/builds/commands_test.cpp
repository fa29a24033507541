#include "tests/builds/stated.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr const char* kBuildScript = R"sh(#!/bin/bash
cd "$(dirname "$0")/.."
CUDA=12.9
while [ $# -gt 0 ]; do
  case $1 in --cuda) CUDA=$2; shift ;; esac
  shift
done
command=(docker build -f docker/gpu.Dockerfile)
command+=(--build-arg "CUDA=$CUDA" --build-arg STAMP="$(date +%s)" --build-arg UNSET)
"${command[@]}" .
)sh";

TEST(Script, BuildsWithItsDefaultsUnlessSomethingCallsIt) {
  EXPECT_THAT(summaries_of({{"tools/build.sh", kBuildScript}}),
              ElementsAre("docker/gpu.Dockerfile x86_64 CUDA=12.9 STAMP=?"));
  EXPECT_THAT(
      summaries_of(
          {{"tools/build.sh", kBuildScript}, {"z.sh", "for v in 13.0 13.1; do tools/build.sh --cuda $v; done\n"}}),
      ElementsAre("docker/gpu.Dockerfile x86_64 CUDA=13.0 STAMP=?", "docker/gpu.Dockerfile x86_64 CUDA=13.1 STAMP=?"));
  EXPECT_EQ(stated_in({{"tools/build.sh", kBuildScript}}).builds.at(0).args.at("CUDA").location,
            (Location{"tools/build.sh", 3, 6}));
}

TEST(Script, OfTestsOrInACommentBuildsNothing) {
  EXPECT_THAT(summaries_of({{"tests/run.sh", "docker build .\n"}, {"a.sh", "# docker build .\necho docker build .\n"}}),
              IsEmpty());
}

TEST(Script, OnlyThePushedImageIsPublished) {
  EXPECT_THAT(summaries_of({{"a.sh",
                             "podman build -t a --target one .\nsudo docker build --no-cache . -t b\n"
                             "docker tag a registry.example/a\ndocker push registry.example/a\n"}}),
              ElementsAre("Dockerfile:one x86_64 pushed", "Dockerfile x86_64"));
}

TEST(Makefile, EachGoalBuildsUnlessSomethingCallsIt) {
  const std::string makefile =
      "CUDA ?= 12.9\nimage:\n\t@docker build --build-arg CUDA=$(CUDA) .\n"
      "arm: FLAGS = --platform linux/arm64\narm:\n\tdocker build $(FLAGS) \\\n\t  .\n"
      "test-image:\n\tdocker build --target test .\n";
  EXPECT_THAT(summaries_of({{"Makefile", makefile}}), ElementsAre("Dockerfile x86_64 CUDA=12.9", "Dockerfile aarch64"));
  EXPECT_EQ(stated_in({{"Makefile", makefile}}).builds.at(0).args.at("CUDA").location, (Location{"Makefile", 1, 9}));
  EXPECT_THAT(summaries_of({{"Makefile", makefile}, {".gitlab-ci.yml", "a: {script: [make image CUDA=13.0]}\n"}}),
              ElementsAre("Dockerfile x86_64 CUDA=13.0"));
}

TEST(Makefile, ACircleOfVariablesIsAProblem) {
  EXPECT_THAT(summaries_of({{"Makefile", "A = $(B)\nB = $(A)\nimage:\n\tdocker build $(A) .\n"}}),
              ElementsAre("limit Makefile: its variables refer to each other too deeply, or in a circle"));
}

TEST(Pipeline, GitLabJobsExtendOthersAndHaveMatrices) {
  EXPECT_THAT(summaries_of({{".gitlab-ci.yml", R"(variables: {OS: noble, BASE: "cuda:$CUDA-$OS"}
.image:
  script:
  - /kaniko/executor --context $CI_PROJECT_DIR --dockerfile docker/gpu.Dockerfile --build-arg BASE=$BASE --destination a
image:
  extends: .image
  parallel: {matrix: [{CUDA: ["12.9", "13.0"]}]}
)"}}),
              ElementsAre("docker/gpu.Dockerfile x86_64 BASE=cuda:12.9-noble pushed",
                          "docker/gpu.Dockerfile x86_64 BASE=cuda:13.0-noble pushed"));
}

TEST(Pipeline, BuildkiteStepsHaveQueuesMatricesAndDoubledDollars) {
  EXPECT_THAT(summaries_of({{".buildkite/release.yaml", R"(env: {A: "1"}
steps:
- group: images
  steps:
  - agents: {queue: arm64_builders}
    matrix: [x, y]
    commands: ["B=2", "docker build --build-arg V=$A$${B}{{matrix}} ."]
)"}}),
              ElementsAre("Dockerfile aarch64 V=12x", "Dockerfile aarch64 V=12y"));
}

TEST(Bake, AFileThatNothingCallsBuildsAllButItsBases) {
  const FileTree files = {{"docker/docker-bake.hcl", R"(target "_base" { dockerfile = "docker/gpu.Dockerfile" }
target "server" {
  inherits = ["_base"]
  args = { CUDA = "13.0" }
  contexts = { toolkit = "target:_kit" }
}
target "_kit" {
  inherits = ["_base"]
  target = "kit"
}
)"}};
  EXPECT_THAT(summaries_of(files),
              ElementsAre("docker/gpu.Dockerfile x86_64 CUDA=13.0", "docker/gpu.Dockerfile:kit x86_64"));
  const auto builds = stated_in(files).builds;
  EXPECT_EQ(builds.at(0).args.at("CUDA").location, (Location{"docker/docker-bake.hcl", 4, 20}));
  EXPECT_THAT(builds.at(1).tags, ElementsAre("toolkit"));
}

TEST(Bake, BrokenDefinitionsAreProblems) {
  EXPECT_THAT(summaries_of({{"docker-bake.hcl", "target \"a\" {\n  target = \"x\n}\n"}}),
              ElementsAre("malformed docker-bake.hcl:2: it is not valid HCL: a quote is not closed"));
  EXPECT_THAT(summaries_of({{"docker-bake.hcl", "A = B\nB = A\ntarget \"a\" { target = A }\n"}}),
              ElementsAre("limit docker-bake.hcl: its definitions refer to each other too deeply, or in a circle"));
  EXPECT_THAT(summaries_of({{"docker-bake.hcl", "A = " + std::string(5000, '[')}}),
              ElementsAre("limit docker-bake.hcl: it is nested deeper than 100"));
}

TEST(Compose, AVariableWithoutAValueIsUnknown) {
  EXPECT_THAT(summaries_of(
                  {{"deploy/compose.yaml", "services:\n  a: {build: {context: .., args: [V=$V]}}\n  b: {image: b}\n"}}),
              ElementsAre("Dockerfile x86_64 V=?"));
}

}  // namespace
}  // namespace abibot
