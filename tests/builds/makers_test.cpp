// The readers, held to the tools of those who made each format. None of these calls needs a Docker engine.

#include <random>
#include <set>

#include <nlohmann/json.hpp>

#include "analyzers/base/text/text.hpp"
#include "bot/builds/stated/expression.hpp"
#include "bot/builds/stated/expression_functions.hpp"
#include "bot/builds/stated/query.hpp"
#include "tests/builds/stated.hpp"

namespace abibot {
namespace {

using nlohmann::json;

std::string output_among(FileTree files, const std::string& command) {
  const TemporaryFolder folder;
  files["Dockerfile"] = files["docker/gpu.Dockerfile"] = "FROM scratch\n";
  write_tree(folder.path(), files);
  const std::string root = folder.path().string();
  const std::string isolated = "cd " + root + " && export HOME=$PWD DOCKER_HOST=unix://$PWD/none && ";
  return replace_all(must_run(isolated + command + " 2>/dev/null"), root, ".");
}

/// The builds of a target of `bake --print`, or of a service's `build`.
void add_printed(std::set<std::string>& found, const json& target) {
  Build build{.file = resolve_path(target.value("context", "."), target.value("dockerfile", "Dockerfile")).value_or(""),
              .stage = target.value("target", "")};
  const json args = target.value("args", json::object());
  for (const auto& [name, value] : args.items()) {
    if (!value.is_null()) build.args[name].value = value;
  }
  for (const std::string platform : target.value("platforms", json::array({"linux/amd64"}))) {
    build.platform = platform == "linux/arm64" ? "aarch64" : "x86_64";
    found.insert(summary_of(build));
  }
}

constexpr const char* kBakeHcl = R"(
variable "CUDA" { default = "12.9.1" }
variable "JOBS" { default = 4 }
variable "FAST" { default = false }
variable "EMPTY" {}
variable "STACKS" {
  default = [
    { torch = "2.9.0", python = ["3.11", "3.12"] },  # a comment
    { torch = "2.10.0", python = ["3.13"] },
  ]
}
SHORT = join("", slice(split(".", CUDA), 0, 2))
function "backend" {
  params = [device]
  result = notequal(device, "cpu") ? "cu${SHORT}" : device
}
group "default" { targets = ["all"] }
group "all" { targets = ["server", "stack"] }
/* a base */
target "base" {
  context = "docker"
  dockerfile = "gpu.Dockerfile"
  platforms = ["linux/amd64", "linux/arm64"]
  args = { A = "base", JOBS = JOBS * 2 + 1, GONE = null }
}
target "server" {
  inherits = ["base"]
  target = FAST && JOBS > 2 ? "fast" : "slow"
  args = {
    A = upper(replace(CUDA, ".", "x"))
    "B" : backend("gpu")
    C = format("%s-%d", trimprefix(CUDA, "1"), length(STACKS))
    D = EMPTY == "" ? "none" : EMPTY
    E = "$${kept} \"${lookup({ a = "1" }, "b", "2")}\""
    F = join(",", [for i, s in STACKS : "${i}=${s.torch}" if s.python[0] != "3.13"])
    G = target.base.args.A
  }
}
target "stack" {
  name = "stack-${sanitize(row.torch)}-${replace(row.python, ".", "")}-${device}"
  matrix = {
    row = flatten([for s in STACKS : [for p in s.python : { torch = s.torch, python = p }]])
    device = ["cpu", "gpu"]
  }
  args = merge({ for k, v in row : upper(k) => v }, { INDEX = backend(device), MAJOR = substr(CUDA, 0, 2) })
}
)";

constexpr const char* kBakeJson = R"({"variable": {"CUDA": {"default": "12.9.1"}},
  "group": {"default": {"targets": ["server"]}},
  "target": {"base": {"args": {"A": "1"}}, "server": {"inherits": ["base"], "args": {"B": "cuda:${CUDA}"}}}})";

TEST(Makers, BakeFilesReadAsBuildxPrintsThem) {
  if (shell("command -v docker-buildx").status != 0) GTEST_SKIP() << "docker-buildx is not installed";
  const std::string overrides = "CUDA = \"13.1.0\"\ntarget \"server\" { args = { H = CUDA } }\n";
  for (FileTree files : {FileTree{{"docker-bake.hcl", kBakeHcl}}, FileTree{{"docker-bake.json", kBakeJson}},
                         FileTree{{"docker-bake.hcl", kBakeHcl}, {"docker-bake.override.hcl", overrides}}}) {
    for (const std::string call :
         {"docker buildx bake", "CUDA=13.0.2 FAST=true JOBS=8 EMPTY=x docker buildx bake server",
          "docker buildx bake --set 's*.args.A=set' --set server.platform=linux/arm64"}) {
      std::set<std::string> expected;
      // What it prints is a definition again, in which `${` is escaped.
      const json printed = json::parse(replace_all(
          output_among(files, replace_all(call, "docker buildx", "docker-buildx") + " --print"), "$${", "${"));
      for (const json& target : printed["target"]) add_printed(expected, target);
      files["build.sh"] = call + "\n";
      EXPECT_THAT(summaries_of(files), testing::UnorderedElementsAreArray(expected)) << call;
    }
  }
}

TEST(Makers, ComposeFilesReadAsComposePrintsThem) {
  if (shell("command -v docker-compose").status != 0) GTEST_SKIP() << "docker-compose is not installed";
  FileTree files = {
      {".env", "# versions\nCUDA=12.9 # old\nexport OS=\"noble\"\nBOTH=${CUDA}-${OS}\nRAW='$CUDA'\nNONE=\n"},
      {"docker/common.yaml",
       "services:\n  base: {build: {context: ., dockerfile: gpu.Dockerfile, args: {A: base, B: base}}}\n"},
      {"compose.override.yaml", "services:\n  short: {build: {target: late, args: {Z: 3.10}}}\n"},
      {"compose.yaml", R"(name: app
x-shared: &shared {context: ., platforms: [linux/arm64]}
services:
  short: {build: .}
  listed:
    build:
      <<: *shared
      args: ["A=${BOTH}", OS, ABSENT, "B=${NONE:-${CUDA}}", "C=${NONE-unused}", "D=${OS:+set}$CUDA", "E=${OTHER:-1.0}"]
  derived:
    extends: {file: docker/common.yaml, service: base}
    build: {args: {B: own, OS: null}}
)"}};
  for (const std::string variables : {"", "CUDA=13.0 OTHER=2.0 "}) {
    std::set<std::string> expected;
    const json printed = json::parse(output_among(files, variables + "docker-compose config --format json"));
    for (const json& service : printed["services"]) add_printed(expected, service["build"]);
    files["build.sh"] = variables + "docker compose build\n";
    EXPECT_THAT(summaries_of(files), testing::UnorderedElementsAreArray(expected)) << variables;
  }
}

TEST(Makers, MakefilesBuildWhatMakePrints) {
  FileTree files = {{"versions.mk", "CUDA ?= 12.9.1\nPYTHONS := 3.11 3.12\n"}, {"Makefile", R"(include versions.mk
MAJOR = $(firstword $(subst ., ,$(CUDA)))
ARGS := --build-arg EARLY=$(LATE)
LATE = late
ifeq ($(MAJOR),13)
  ARGS += --target new
else ifdef OLD
  ARGS += --target old
endif
define build
	docker build $(ARGS) --build-arg PY=$(1) --build-arg N=$(shell echo $(CUDA) | tr -d .) .
endef
all: image-a $(PYTHONS:%=python-%)
image-a: ARGS += -f docker/gpu.Dockerfile
image-a:
	docker build $(ARGS) $(foreach v,A B,--build-arg $(v)=$(if $(filter 12,$(MAJOR)),$@,$(LATE))) \
	  $(addprefix --build-arg=,C=1) .
python-%:
	$(call build,$*)
)"}};
  for (const std::string arguments : {"", "CUDA=13.0.2", "python-3.13 OLD=1"}) {
    const auto expected =
        summaries_of({{"build.sh", output_among(files, "make -n --no-print-directory " + arguments)}});
    ASSERT_FALSE(expected.empty());
    files["build.sh"] = "make " + arguments + "\n";
    EXPECT_THAT(summaries_of(files), testing::UnorderedElementsAreArray(expected)) << arguments;
  }
}

TEST(Makers, QueriesPrintWhatJqDoes) {
  const FileTree files = {
      {"a.json", R"({"rows": [{"v": "12.9", "on": "main", "n": 1}, {"v": "13.0", "on": "always", "a-b": [true]}]})"}};
  const Files repository(files);
  Disk disk(repository);
  disk.mount("/source", "");
  for (const std::string filter :
       {".", ".rows[1].v", ".rows[].v", "[.rows[] | select(.n == 1) | .v]",
        ".rows | map(. | select((.on==$ref) or (.on==\"never\")))", "{include: [.rows[] | {v, \"m\": (.n // 0)}]}",
        ".rows[1][\"a-b\"] | tojson", ".rows[] | .n != null and .v == \"12.9\" | not"}) {
    ShellCommand command;
    std::vector<std::string> words = {"jq", "-cr", "--arg", "ref", "main", filter, "a.json"};
    std::ranges::transform(words, std::back_inserter(command.words), stated::unplaced);
    const auto result = stated::run_query(disk, "/source", command).value_or(ShellResult());
    EXPECT_EQ(trim(result.output.value_or(PlacedText()).text), trim(output_among(files, shell_join(words)))) << filter;
  }
}

std::string random_expression(std::mt19937& random, int depth) {
  const auto one_of = [&](std::initializer_list<const char*> words) {
    return std::string(words.begin()[random() % words.size()]);
  };
  const auto inner = [&] { return random_expression(random, depth - 1); };
  switch (depth == 0 ? 0 : random() % 6) {
    case 0:
      return one_of({"matrix.cuda",
                     "MATRIX.Name",
                     "matrix['name']",
                     "matrix.absent",
                     "matrix.rows[1].v",
                     "matrix.on",
                     "matrix.none.x",
                     "join(matrix.rows.*.v, '+')",
                     "contains(matrix.rows.*.v, 'B')",
                     "''",
                     "'it''s'",
                     "'GPU'",
                     "'12.9'",
                     "0",
                     "13.10",
                     "-1",
                     "0x10",
                     "true",
                     "false",
                     "null",
                     "fromJSON('[1, \"a\"]')[1]"});
    case 1:
      return "!(" + inner() + ")";
    case 2:
      return one_of({"contains", "startsWith", "endsWith"}) + "(" + inner() + ", " + inner() + ")";
    case 3: {
      const std::string first = inner();
      return "format('{1}{{-}}{0}', " + first + ", " + inner() + ")";
    }
    default: {
      const std::string left = inner();
      const std::string sign = one_of({" && ", " || ", " && ", " || ", " == ", " != ", " < ", " >= "});
      return left + sign + inner();
    }
  }
}

TEST(Makers, ExpressionsGiveWhatGitHubsLibraryDoes) {
  if (shell("test -d \"$ABIBOT_NODE_MODULES/@actions/expressions\"").status != 0)
    GTEST_SKIP() << "@actions/expressions is not installed";
  const std::string contexts =
      R"({"matrix": {"cuda": 12.9, "name": "gpu", "on": true, "rows": [{"v": "a"}, {"v": "b"}]}})";
  std::mt19937 random(14);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the cases must be the same in every run.
  json expressions = json::array();
  for (int i = 0; i < 1500; ++i) expressions.push_back(random_expression(random, i % 4));
  const json expected =
      json::parse(output_among({{"contexts.json", contexts}, {"expressions.json", expressions.dump()}},
                               "node " + project_file("tests/builds/expressions.mjs").string()));
  const stated::Value values = stated::parse_document(stated::unplaced(contexts));
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    const std::string text = expressions[i];
    ASSERT_EQ(stated::printed(stated::evaluate_expression(stated::unplaced(text), values)).text,
              expected.at(i).get<std::string>())
        << text;
  }
}

}  // namespace
}  // namespace abibot
