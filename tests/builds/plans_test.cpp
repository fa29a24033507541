#include "bot/builds/starter.hpp"
#include "bot/builds/survey.hpp"
#include "bot/recipe/recipe.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char* kServer =
    "ARG CUDA=11.8.0\nFROM nvidia/cuda:$CUDA-base AS serve\nARG TORCH=2.9.0\nRUN pip install torch==$TORCH\n"
    "FROM serve AS test\nRUN pip install pytest\n";

RepositoryPins surveyed(const FileTree& files, const std::string& configuration = "") {
  return survey_commit(Files(files), load_config(configuration, {})).pins;
}

std::vector<std::string> target_names(const FileTree& files, const std::string& configuration = "") {
  std::vector<std::string> names;
  for (const Target& target : surveyed(files, configuration).targets) names.push_back(target.name);
  return names;
}

/// Each target's name, with each of its pins as `NAME TEXT`.
std::vector<std::string> target_pins(const FileTree& files) {
  const RepositoryPins pins = surveyed(files);
  std::vector<std::string> found;
  for (const Target& target : pins.targets) {
    found.push_back(target.name + ":");
    for (const Pin& pin : target.pins)
      found.back() += " " + pin.name + (pin.role == PinRole::lock ? "@" : " ") + pin.text;
  }
  for (const Unchecked& problem : pins.problems) found.push_back(problem.what + ": " + problem.reason);
  return found;
}

std::string building(const std::vector<std::string>& options) {
  std::string script;
  for (const std::string& one : options) script += "docker buildx build --target serve " + one + " .\n";
  return script;
}

TEST(Targets, AreNamedByWhatSetsThemApart) {
  const auto names = [](const std::string& cuda, const std::string& torch) {
    return target_names(
        {{"Dockerfile", kServer},
         {"build.sh",
          building({"--build-arg CUDA=" + cuda + " --build-arg TORCH=" + torch + " --platform linux/amd64,linux/arm64",
                    "--build-arg CUDA=13.0.1", "--build-arg CUDA=13.0.1 --build-arg TORCH=2.10.0"})}});
  };
  EXPECT_THAT(names("12.8.1", "2.8.0"), ElementsAre("Dockerfile/cuda12", "Dockerfile/cuda12-aarch64",
                                                    "Dockerfile/cuda13", "Dockerfile/cuda13-torch=2.10.0"));
  EXPECT_EQ(names("12.9.1", "2.9.1"), names("12.8.1", "2.8.0"));
}

TEST(Targets, OfAFileThatNothingBuildsIncludeEachStageThatAnArgumentPicks) {
  const std::string text =
      "ARG DEVICE=cpu\nFROM a:1 AS on-tools\nFROM a:1 AS on-cpu\nFROM b:1 AS on-gpu\nFROM on-${DEVICE}\nCOPY "
      "--from=on-tools /a /a\n";
  EXPECT_THAT(target_names({{"Dockerfile", text}}), ElementsAre("Dockerfile/default", "Dockerfile/gpu"));
  EXPECT_THAT(target_names({{"Dockerfile", text}, {"build.sh", "docker build .\n"}}), ElementsAre("Dockerfile"));
  EXPECT_THAT(target_names({{"Dockerfile", "ARG BASE=a:1\nFROM b:1 AS tools\nFROM $BASE\n"}}),
              ElementsAre("Dockerfile"));
}

TEST(Targets, WithoutAnImageTakeTheNearestPythonVersionFile) {
  const FileTree files = {{".python-version", "# for pyenv\r\n3.11.9\r\n3.10\r\n"},
                          {"Dockerfile", "FROM python:3.14\nRUN pip install torch\n"},
                          {"serve/requirements.txt", "torch\n"},
                          {"train/.python-version", "cpython@3.13\n"},
                          {"train/pyproject.toml", "[project]\nname = 'a'\ndependencies = ['torch']\n"}};
  std::vector<std::string> pythons;
  for (const Target& target : surveyed(files).targets) pythons.push_back(target.python);
  EXPECT_THAT(pythons, ElementsAre("3.14", "3.11", "3.13"));
}

TEST(Targets, WithEqualRecipesAreOne) {
  EXPECT_THAT(target_names({{"Dockerfile", kServer},
                            {"build.sh", building({"", "--build-arg TORCH=2.9.0", "--build-arg JOBS=4"})}}),
              ElementsAre("Dockerfile"));
}

TEST(Targets, LeaveOutTheStagesOfTests) {
  const auto targets =
      surveyed({{"Dockerfile", kServer}, {"build.sh", building({""}) + "docker build --target test --push .\n"}})
          .targets;
  ASSERT_EQ(targets.size(), 1);
  EXPECT_EQ(targets[0].build.stage, "serve");
}

TEST(Targets, LeaveOutTemplatesAndExamplesUnlessCiPublishesThem) {
  FileTree files = {{"Dockerfile.j2", kServer},
                    {"examples/Dockerfile", kServer},
                    {"docs/requirements.txt", "torch\n"},
                    {"requirements-dev.txt", "torch\n"},
                    {"tests/broken/pyproject.toml", "[project\n"}};
  EXPECT_THAT(target_pins(files), IsEmpty());
  EXPECT_THAT(target_names(files, "targets: {examples/Dockerfile: {}}"), ElementsAre("examples/Dockerfile"));
  files["release.sh"] = "docker build --push examples\n";
  EXPECT_THAT(target_names(files), ElementsAre("examples/Dockerfile"));
}

TEST(Targets, InheritFromTheImageThatTheRepositoryBuilds) {
  const auto targets = surveyed({{"Dockerfile", kServer},
                                 {"app/Dockerfile", "FROM acme/base:main-2.8\nRUN pip install kernels==1\n"},
                                 {".github/workflows/a.yml", R"(on: {push: {branches: [main]}}
jobs:
  base:
    steps:
    - {id: meta, uses: docker/metadata-action@v5, with: {images: acme/base}}
    - uses: docker/build-push-action@v6
      with: {target: serve, build-args: TORCH=2.8.0, tags: "acme/base:${{ steps.meta.outputs.version }}-2.8"}
)"}})
                           .targets;
  ASSERT_EQ(targets.size(), 2);
  EXPECT_EQ(targets[1].built_on, "acme/base:main-2.8");
  EXPECT_EQ(targets[1].pins.at(0).location, (Location{".github/workflows/a.yml", 7, 47}));
}

TEST(Targets, HaveAnEarlierReleaseOfTheirOwnImageAsTheirBase) {
  const auto targets = surveyed({{"Dockerfile", kServer},
                                 {"a.sh", building({"--push -t acme/base:v$(cat VERSION)"})},
                                 {"app/Dockerfile", "FROM acme/base:v1.2\n"}})
                           .targets;
  EXPECT_EQ(image_reference(targets.at(1).image.value_or(Pin())), "acme/base:v1.2");
}

TEST(Targets, OfTheConfigurationReplaceThoseOfTheirFile) {
  const FileTree files = {{"Dockerfile", kServer}, {"build.sh", building({""})}};
  EXPECT_THAT(target_names(files,
                           "targets: {server: {dockerfile: Dockerfile, stage: serve, args: {CUDA: [12.9.1, 13.0.1]}, "
                           "platform: [x86_64, arm64]}}"),
              ElementsAre("server/cuda12", "server/cuda12-aarch64", "server/cuda13", "server/cuda13-aarch64"));
  EXPECT_EQ(surveyed(files, "targets:\n  a: {dockerfile: gone}").problems.at(0).reason,
            "the Dockerfile `gone` is no file of the repository");
  EXPECT_THAT(
      target_names({{"requirements.txt", "torch\n"}}, "targets: {requirements.txt: {platform: [x86_64, aarch64]}}"),
      ElementsAre("requirements.txt", "requirements.txt/aarch64"));
}

TEST(Targets, ThatAreIgnoredLeaveNothingBehind) {
  const FileTree files = {{"Dockerfile", kServer},
                          {"build.sh", building({"", "--build-arg CUDA=13.0.1"})},
                          {"old/requirements.txt", "nixl==1\n=\n"}};
  const RepositoryPins pins = surveyed(files, "targets: {old: {ignore: true}, '*/cuda11': {ignore: true}}");
  ASSERT_EQ(pins.targets.size(), 1);
  EXPECT_EQ(pins.targets[0].name, "Dockerfile/cuda13");
  EXPECT_THAT(pins.problems, IsEmpty());
  for (const Pin& pin : pins.outside_targets()) EXPECT_NE(pin.name, "nixl");
}

TEST(Projects, PoetryHasItsRangesExtrasSourcesAndLock) {
  FileTree files = {{"pyproject.toml", R"([tool.poetry]
name = "server"
[tool.poetry.dependencies]
python = "^3.11"
a = "^0.2.3"
b = "~1.4"
c = {version = ">= 1, < 3", optional = true}
torch = {version = "2.9.0", source = "gpu"}
[tool.poetry.extras]
more = ["c"]
[tool.poetry.group.test.dependencies]
pytest = "*"
[[tool.poetry.source]]
name = "gpu"
url = "https://wheels.example/cu128"
priority = "explicit"
)"}};
  EXPECT_THAT(target_pins(files), ElementsAre("pyproject.toml: a >=0.2.3,<0.3 b >=1.4,<1.5 torch 2.9.0 c >=1,<3"));
  const Pin torch = surveyed(files).targets.at(0).pins.at(2);
  EXPECT_EQ(torch.location, (Location{"pyproject.toml", 8, 21}));
  EXPECT_EQ(torch.index.index_url, "https://wheels.example/cu128");
  files["poetry.lock"] =
      "[[package]]\nname = \"a\"\nversion = \"0.2.5\"\ngroups = [\"main\"]\n[[package]]\nname = \"pytest\"\nversion = "
      "\"8\"\ngroups = [\"test\"]\n";
  EXPECT_THAT(target_pins(files), ElementsAre(testing::AllOf(HasSubstr("a@0.2.5"), Not(HasSubstr("pytest")))));
}

TEST(Projects, EachFlatLockHoldsItsProject) {
  const std::string project = "[project]\nname = \"server\"\ndependencies = [\"a>=1\"]\n";
  EXPECT_THAT(target_pins({{"pyproject.toml", project},
                           {"pdm.lock", "[[package]]\nname = \"a\"\nversion = \"1.2\"\ngroups = [\"default\"]\n"}}),
              ElementsAre("pyproject.toml: a >=1 a@1.2"));
  EXPECT_THAT(
      target_pins({{"pyproject.toml", project}, {"pylock.toml", "[[packages]]\nname = \"a\"\nversion = \"1.3\"\n"}}),
      ElementsAre("pyproject.toml: a >=1 a@1.3"));
  EXPECT_THAT(target_pins({{"Pipfile", "[packages]\na = \"*\"\n[dev-packages]\nb = \"*\"\n"},
                           {"Pipfile.lock",
                            R"({"default": {"a": {"version": "==1.4"}}, "develop": {"b": {"version": "==1"}}})"}}),
              ElementsAre("Pipfile: a  a@1.4"));
}

TEST(Projects, SetuptoolsFilesGiveTheirLiteralRequirements) {
  EXPECT_THAT(target_pins({{"setup.cfg",
                            "[metadata]\nname = server\n[options]\ninstall_requires =\n    a==1  # why\n    "
                            "b>=2\n[options.extras_require]\nfast = c==3\n"}}),
              ElementsAre("setup.cfg: a ==1 b >=2 c ==3"));
  const FileTree files = {
      {"setup.py",
       "'''setup(install_requires=['no'])'''\nBASE = [\n  'a==1',  # 'nor'\n]\n"
       "setup(name='server', install_requires=BASE + [\"b>=2\"], extras_require={'fast': ['c==3'], 'test': ['d']})\n"}};
  EXPECT_THAT(target_pins(files), ElementsAre("setup.py: a ==1 b >=2 c ==3"));
  EXPECT_EQ(surveyed(files).targets.at(0).pins.at(0).location, (Location{"setup.py", 3, 5}));
}

TEST(Projects, ASetupPyThatComputesRequirementsIsOpaque) {
  const auto has_opaque_step = [](const std::string& text) {
    const auto steps = surveyed({{"setup.py", text}}).targets.at(0).recipe.steps;
    return std::ranges::any_of(steps, [](const Step& step) { return std::holds_alternative<Opaque>(step.action); });
  };
  EXPECT_FALSE(has_opaque_step("A = ['a==1']\nsetup(install_requires=A)\n"));
  EXPECT_TRUE(has_opaque_step("A = ['a==1']\nif gpu:\n  A.append('b')\nsetup(install_requires=A)\n"));
  EXPECT_TRUE(has_opaque_step("setup(install_requires=['a==1', f'b=={V}'])\n"));
  EXPECT_TRUE(has_opaque_step("setup(install_requires=['a==1'] + more())\n"));
}

TEST(Projects, CondaAndPixiFilesHaveAPipPartAndSystemPackages) {
  const FileTree files = {
      {"env/environment-aarch64.yml",
       "dependencies:\n- python=3.11.*\n- nvidia::cuda-version=12.9\n- pip:\n  - a==1\n  - -r more.txt\n"},
      {"env/more.txt", "b==2\n"},
      {"pixi.toml",
       "[dependencies]\npython = \"3.13.*\"\n[pypi-dependencies]\na = \"==1\"\n[feature.gpu.pypi-dependencies]\nb = "
       "\">=2\"\n[environments]\ngpu = [\"gpu\"]\n"}};
  EXPECT_THAT(target_pins(files), ElementsAre("env/environment-aarch64.yml: a ==1 b ==2", "pixi.toml: a ==1",
                                              "pixi.toml[gpu]: a ==1 b >=2"));
  const Target target = surveyed(files).targets.at(0);
  EXPECT_EQ(std::tie(target.cuda, target.python, target.platform), std::tuple("12.9", "3.11", "aarch64"));
  EXPECT_THAT(std::get<AddSystemPackages>(target.recipe.steps.at(1).action).names, ElementsAre("cuda-version=12.9"));
  EXPECT_EQ(target.pins.at(0).location, (Location{"env/environment-aarch64.yml", 5, 6}));
}

TEST(Projects, ACargoProjectIsATargetOfCratesThatNoOtherTargetBuilds) {
  const std::string manifest = "[package]\nname = \"a\"\n[dependencies]\nnixl-sys = \"=1.0.0\"\n";
  EXPECT_THAT(target_pins({{"Cargo.toml", manifest}}), ElementsAre("Cargo.toml: nixl-sys =1.0.0"));
  EXPECT_THAT(target_names({{"Cargo.toml", manifest}, {"context.yaml", "app: {nixl_ref: v1.0.0}\n"}}),
              ElementsAre("app"));
}

TEST(Starter, DoesNotSayThatAnImageShipsWhatIsInstalledOnIt) {
  EXPECT_THAT(starting_config(surveyed({{"Dockerfile", kServer}}), {}), Not(HasSubstr("ships")));
}

}  // namespace
}  // namespace abibot
