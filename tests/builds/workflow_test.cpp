#include "tests/builds/stated.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr const char* kRelease = ".github/workflows/release.yml";

std::string job_with(const std::string& matrix, const std::string& arguments) {
  return "on: push\njobs:\n  image:\n    strategy:\n      matrix: " + matrix +
         "\n    steps:\n    - uses: docker/build-push-action@v6\n      with:\n        build-args: |\n          " +
         arguments + "\n";
}

TEST(Workflow, IncludeExtendsTheRowsThatItFitsAndElseAddsOne) {
  const std::string matrix =
      "{cuda: [a, b], os: [x, y], exclude: [{cuda: b, os: y}], "
      "include: [{n: 1}, {n: 2, os: x}, {cuda: c}, {cuda: c, n: 3}]}";
  EXPECT_THAT(summaries_of({{kRelease, job_with(matrix, "V=${{ matrix.cuda }}${{ matrix.os }}${{ matrix.n }}")}}),
              UnorderedElementsAre("Dockerfile x86_64 V=ax2", "Dockerfile x86_64 V=ay1", "Dockerfile x86_64 V=bx2",
                                   "Dockerfile x86_64 V=c", "Dockerfile x86_64 V=c3"));
}

TEST(Workflow, AnArgumentIsLocatedInItsMatrixRow) {
  const auto builds =
      stated_in({{kRelease, job_with("{v: ['1.10', 2.3.0]}", "V=${{ matrix.v }}\n          W=x-${{ matrix.v }}")}})
          .builds;
  ASSERT_EQ(builds.size(), 2);
  EXPECT_EQ(builds[0].args.at("V"), (BuildArgument{"1.10", {kRelease, 5, 21}}));
  EXPECT_EQ(builds[1].args.at("V"), (BuildArgument{"2.3.0", {kRelease, 5, 28}}));
  EXPECT_EQ(builds[1].args.at("W"), (BuildArgument{"x-2.3.0", {kRelease, 11, 0}}));
}

TEST(Workflow, AMatrixPastTheLimitIsAProblem) {
  const std::string ten = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]";
  EXPECT_THAT(summaries_of({{kRelease, job_with("{a: " + ten + ", b: " + ten + ", c: " + ten + "}", "V=1")}}),
              ElementsAre("limit .github/workflows/release.yml:5: its matrix has more than 256 rows"));
}

TEST(Workflow, ASecretIsUnknownAndAVariableTakesItsDefault) {
  EXPECT_THAT(summaries_of({{kRelease, job_with("{}", "A=${{ secrets.A }}\n          B=${{ vars.B || '2.0' }}")}}),
              ElementsAre("Dockerfile x86_64 A=? B=2.0"));
}

TEST(Workflow, AMatrixIsReadFromAJsonFileByAnEarlierJob) {
  for (const std::string command : {"jq -c .images ci/all.json", "cat ci/all.json | jq -c '{cuda: .images.cuda}'"}) {
    const FileTree files = {{"ci/all.json", "{\n\t\"images\": {\"cuda\": [\"12.9\", \"13.0\"]}\n}\n"},
                            {kRelease, R"(on: push
jobs:
  plan:
    outputs: {rows: "${{ steps.read.outputs.rows }}"}
    steps:
    - id: read
      run: |
        echo "rows=$()" + command + R"x()" >> "$GITHUB_OUTPUT"
  image:
    needs: plan
    strategy: {matrix: "${{ fromJSON(needs.plan.outputs.rows) }}"}
    steps:
    - run: docker build --build-arg CUDA=${{ matrix.cuda }} .
)x"}};
    EXPECT_THAT(summaries_of(files), ElementsAre("Dockerfile x86_64 CUDA=12.9", "Dockerfile x86_64 CUDA=13.0"));
    EXPECT_EQ(stated_in(files).builds.at(1).args.at("CUDA").location, (Location{"ci/all.json", 2, 31}));
  }
}

TEST(Workflow, AnOutputInTheOlderFormCounts) {
  EXPECT_THAT(summaries_of({{kRelease, R"(on: push
jobs:
  image:
    steps:
    - {id: a, run: "echo ::set-output name=v::1.2"}
    - run: docker build --build-arg V=${{ steps.a.outputs.v }} .
)"}}),
              ElementsAre("Dockerfile x86_64 V=1.2"));
}

TEST(Workflow, InputsReachAReusableWorkflowItsEnvironmentAndACompositeAction) {
  EXPECT_THAT(
      summaries_of({{kRelease, R"(on: {push: {branches: [trunk]}}
jobs:
  all:
    strategy: {matrix: {device: [gpu, cpu]}}
    uses: ./.github/workflows/one.yml
    with: {device: "${{ matrix.device }}"}
)"},
                    {".github/workflows/one.yml", R"(on:
  workflow_call:
    inputs: {device: {type: string}, stage: {type: string, default: serve}}
jobs:
  one:
    runs-on: ubuntu-24.04-arm
    steps:
    - run: |
        case ${{ inputs.device }} in gpu) file=docker/gpu.Dockerfile ;; *) file=Dockerfile ;; esac
        echo "FILE=$file" >> $GITHUB_ENV
    - uses: ./.github/actions/build
      with: {file: "${{ env.FILE }}", stage: "${{ inputs.stage }}"}
    - if: inputs.device == 'gpu'
      run: docker push app
)"},
                    {".github/actions/build/action.yml", R"(inputs: {file: {}, stage: {}}
runs:
  using: composite
  steps:
  - shell: bash
    run: docker build -t app -f ${{ inputs.file }} --target ${{ inputs.stage }} --build-arg B=$GITHUB_REF_NAME .
)"}}),
      UnorderedElementsAre("docker/gpu.Dockerfile:serve aarch64 B=trunk pushed", "Dockerfile:serve aarch64 B=trunk"));
}

TEST(Workflow, EachChoiceOfADispatchIsABuild) {
  EXPECT_THAT(summaries_of({{kRelease, R"(on:
  workflow_dispatch:
    inputs: {cuda: {type: choice, options: ["12.9", "13.0"], default: "13.0"}}
jobs:
  image:
    steps:
    - uses: actions/checkout@v4
      with: {path: source}
    - run: docker buildx build --push --platform linux/arm64,linux/s390x --build-arg=C=${{ inputs.cuda }} source
)"}}),
              UnorderedElementsAre("Dockerfile aarch64 C=12.9 pushed", "Dockerfile aarch64 C=13.0 pushed"));
}

TEST(Workflow, ADisabledJobAndAnotherProjectsDockerfileAreNoBuilds) {
  EXPECT_THAT(summaries_of({{kRelease, R"(on: push
jobs:
  old: {if: false, steps: [{run: docker build .}]}
  other: {steps: [{run: "git clone https://git.example/x && cd x && docker build ."}]}
)"}}),
              IsEmpty());
}

TEST(Workflow, AWorkflowThatCallsItselfAndAMalformedOneAreProblems) {
  EXPECT_THAT(
      summaries_of(
          {{kRelease,
            "on: push\njobs:\n  a: {uses: ./.github/workflows/release.yml}\n  b: {steps: [{run: docker build .}]}\n"}}),
      ElementsAre("Dockerfile x86_64", testing::EndsWith("call each other too deeply, or in a circle")));
  EXPECT_THAT(summaries_of({{kRelease, "jobs:\n  a: [docker build\n"}}),
              ElementsAre(testing::StartsWith("malformed .github/")));
}

TEST(Workflow, TheBakeActionPassesItsEnvironmentAndOverrides) {
  EXPECT_THAT(
      summaries_of({{"docker-bake.hcl",
                     "variable \"V\" { default = \"1\" }\ntarget \"a\" { args = { V = V } }\ntarget \"b\" {}\n"},
                    {kRelease, R"(on: push
jobs:
  image:
    steps:
    - uses: docker/bake-action@v6
      env: {V: "2"}
      with: {targets: a, push: true, set: "*.platform=linux/arm64"}
)"}}),
      ElementsAre("Dockerfile aarch64 V=2 pushed"));
}

}  // namespace
}  // namespace abibot
