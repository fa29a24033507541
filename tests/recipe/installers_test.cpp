#include "tests/recipe/steps.hpp"

namespace abibot {
namespace {

IndexOptions index_of(const std::string& lines, const FileTree& files = {}) {
  return pin_named(interpret_build("FROM i:1\nWORKDIR /s\nCOPY . .\n" + lines, files).target, "a").index;
}

TEST(Installers, ReadUpgradesAndRemovals) {
  expect_steps({{"RUN pip install -qU a", "upgrade a"},
                {"RUN pip install --force-reinstall a && uv pip install --reinstall b", "reinstall a; reinstall b"},
                {"RUN pip uninstall -y A_b c && uv pip uninstall d", "remove a-b c; remove d"},
                {"RUN pip list | xargs pip uninstall -y", "opaque"},
                {"RUN echo a==1 > r && uv pip sync r", "exact a==1"},
                {"RUN pip install --dry-run a", ""},
                {"RUN pip install a=1", "refused a"}});
}

TEST(Installers, KeepEnvironmentsApart) {
  const std::string made = "RUN python3 -m venv /v\n";
  expect_steps(
      {{made + "RUN /v/bin/pip install a && pip install b", "venv /v; /v: a; b"},
       {made + "RUN . /v/bin/activate && pip install a && deactivate && pip install b\nRUN pip install c",
        "venv /v; /v: a; b; c"},
       {made + "ENV PATH=/v/bin:$PATH\nRUN python -m pip install a && uv pip install --system b", "venv /v; /v: a; b"},
       {made + "ENV PATH=$PATH:/v/bin\nRUN pip install a", "venv /v; a"},
       {made + "ENV VIRTUAL_ENV=/v\nRUN uv pip install a && pip install b", "venv /v; /v: a; b"},
       {made + "RUN uv pip install --python /v/bin/python a", "venv /v; /v: a"},
       {"WORKDIR /s\nRUN uv venv -p 3.11 && cd x && uv pip install a", "venv /s/.venv 3.11; /s/.venv: a"},
       {"WORKDIR /s\nRUN printf '# not 3.9\\n3.11\\n' > .python-version && uv venv", "venv /s/.venv 3.11"},
       {"RUN uv venv /v && . /v/bin/activate && pip install a", "venv /v; a"},
       {"RUN conda create -n e python=3.10 && conda run -n e pip install a",
        "venv /opt/conda/envs/e 3.10; /opt/conda/envs/e: a"}});
  EXPECT_EQ(interpret_build("FROM i:1\n" + made + "ENV PATH=/v/bin:$PATH").target.recipe.prefix, "/v");
}

TEST(Installers, KnowTheSystemsPython) {
  for (const auto& [text, expected] :
       TextCases{{"ubuntu:22.04\nRUN apt-get install -y python3-pip", "3.10"},
                 {"ubuntu:22.04\nRUN apt-get install -y python3.11", "3.11"},
                 {"ubuntu:22.04\nRUN apt install python3.11 python3-pip && pip install a", "3.10"},
                 {"ubuntu:22.04\nRUN apt install python3.11 python3-pip && ln -sf /usr/bin/python3.11 /usr/bin/python3",
                  "3.11"},
                 {"python:3.13-bookworm\nRUN apt install python3-dev", "3.13"},
                 {"i:1\nRUN python3.9 -m pip install a", "3.9"},
                 {"i:1\nRUN pip install a", ""}}) {
    EXPECT_EQ(interpret_build("FROM " + text).target.python, expected) << text;
  }
}

TEST(Installers, TakePipsSettingsFromFilesVariablesAndFlags) {
  const std::string configured =
      "RUN pip config set global.index-url https://conf && pip config set install.extra-index-url https://x1\n";
  EXPECT_EQ(index_of(configured + "RUN pip install a --extra-index-url https://x2"),
            (IndexOptions{"https://conf", {"https://x1", "https://x2"}}));
  EXPECT_EQ(index_of(configured + "ENV PIP_INDEX_URL=https://env PIP_EXTRA_INDEX_URL=https://x3\nRUN pip install a"),
            (IndexOptions{"https://env", {"https://x3"}}));
  EXPECT_EQ(index_of(configured + "RUN pip install --isolated a"), IndexOptions());
  EXPECT_EQ(index_of("COPY p /etc/pip.conf\nRUN pip install a",
                     {{"p", "[global]\nextra-index-url =\n  https://a\n  https://b\npre = true\n"}}),
            (IndexOptions{.extra_index_urls = {"https://a", "https://b"}, .pre = true}));
  EXPECT_EQ(index_of("RUN pip install -i https://flag -r r", {{"r", "-i https://file\n--only-binary :all:\na\n"}}),
            (IndexOptions{.index_url = "https://file", .only_binary = {":all:"}}));
  EXPECT_EQ(index_of("ARG C=12.8.1\nRUN pip install a -i https://w/cu$(echo $C | cut -d. -f1,2 | tr -d .)").index_url,
            "https://w/cu128");
  EXPECT_EQ(index_of("RUN pip install a -i https://w/$(probe)").index_url, "https://w/$probe");
  EXPECT_EQ(index_of("RUN pip install a -i https://u:$TOKEN@w/simple").index_url, "https://w/simple");
  expect_steps({{"COPY c /c\nENV PIP_CONSTRAINT=/c\nRUN pip install a\nRUN uv pip install a --override /c",
                 "a b<2(constraint); a b<2(patch)"}},
               {{"c", "b<2\n"}});
}

TEST(Installers, TakeUvsSettingsInUvsOrder) {
  const FileTree files = {{"uv.toml",
                           "exclude-newer = '2025-01-02'\n[[index]]\nurl = 'https://conf'\n[[index]]\nurl = "
                           "'https://main'\ndefault = true\n"}};
  EXPECT_EQ(index_of("RUN uv pip install a --extra-index-url https://x --index own=https://i", files),
            (IndexOptions{.index_url = "https://main",
                          .extra_index_urls = {"https://i", "https://x", "https://conf"},
                          .strategy = IndexStrategy::first_index,
                          .exclude_newer = "2025-01-02"}));
  EXPECT_EQ(
      index_of("ENV UV_INDEX_STRATEGY=unsafe-best-match PIP_INDEX_URL=https://pip\nRUN uv pip install --no-config a",
               files),
      IndexOptions());
  EXPECT_EQ(index_of("RUN uv pip install a", {{"uv.toml", "[[index]]\n"}}).extra_index_urls.at(0), "$uv_toml");
  EXPECT_EQ(interpret_build("FROM i:1\nRUN UV_TORCH_BACKEND=cu128 uv pip install a").target.cuda, "12.8");
}

TEST(Installers, InheritFromAnImageThatWasRead) {
  const BaseImage image{
      {{"PIP_CONSTRAINT", "/etc/pip/constraint.txt"}, {"CUDA", "13"}},
      "3.10",
      "",
      {{"/etc/pip/constraint.txt", "b==2\n"}, {"/etc/pip.conf", "[global]\nindex-url = https://image\n"}}};
  const auto built = [&](const std::string& lines) {
    return interpret_build("FROM i:1\n" + lines, {}, {}, {{}, &image, "i:1"}).target;
  };
  const Target target = built("RUN pip install a-cu$CUDA");
  EXPECT_EQ(steps_of(target), "a-cu13 b==2(constraint)");
  EXPECT_EQ(pin_named(target, "b").index.index_url, "https://image");
  EXPECT_EQ(steps_of(built(
                "RUN /opt/x/bin/pip uninstall a; . /opt/y/bin/activate; pip uninstall b; /usr/bin/pip uninstall c")),
            "/opt/x: remove a; /opt/y: remove b; remove c");
  EXPECT_EQ(pin_named(target, "b").location, (Location{"/etc/pip/constraint.txt", 1, 0}));
  for (const std::string lines :
       {"ENV PIP_CONSTRAINT=\nRUN ", "RUN unset PIP_CONSTRAINT; ", "RUN : > /etc/pip/constraint.txt; "}) {
    EXPECT_EQ(steps_of(built(lines + "pip install a")), "a") << lines;
    EXPECT_FALSE(interpret_build("FROM i:1\n" + lines + "pip install a").target.recipe.overrides.empty()) << lines;
  }
}

const FileTree& forked_project() {
  static const FileTree kFiles = {{"pyproject.toml", R"([project]
name = "app"
dependencies = ["base"]
optional-dependencies = {cpu = ["torch==2+cpu"], gpu = ["torch==2+gpu"], all = ["app[gpu]"]}
[dependency-groups]
dev = ["lint"]
[tool.uv]
conflicts = [[{extra = "cpu"}, {extra = "gpu"}]]
)"},
                                  {"uv.lock", R"([[package]]
name = "app"
source = {editable = "."}
dependencies = [{name = "base"}]
optional-dependencies = {cpu = [{name = "torch", version = "2+cpu"}], gpu = [{name = "torch", version = "2+gpu"}]}
dev-dependencies = {dev = [{name = "lint"}]}
[[package]]
name = "base"
version = "1"
dependencies = [{name = "old", marker = "python_full_version < '3.11'"},
                {name = "nccl", marker = "extra == 'extra-3-app-gpu' and extra != 'extra-3-app-cpu'"}]
[[package]]
name = "lint"
version = "3"
[[package]]
name = "nccl"
version = "4"
[[package]]
name = "old"
version = "5"
[[package]]
name = "torch"
version = "2+cpu"
[[package]]
name = "torch"
version = "2+gpu"
)"}};
  return kFiles;
}

TEST(Installers, WalkTheLockForWhatUvSyncSelects) {
  const std::string sync = "COPY . /s\nWORKDIR /s\nENV UV_PROJECT_ENVIRONMENT=/usr\nRUN uv sync --no-install-project ";
  expect_steps({{sync, "exact locked base lint base:1(lock) lint:3(lock)"},
                {sync + "--no-dev --inexact --extra cpu", "locked base torch==2+cpu base:1(lock) torch:2+cpu(lock)"},
                {sync + "--no-default-groups --extra all",
                 "exact locked base torch==2+gpu base:1(lock) nccl:4(lock) torch:2+gpu(lock)"},
                {sync + "--only-dev", "exact locked lint lint:3(lock)"},
                {"COPY . /s\nRUN cd /s && uv sync --no-dev -p 3.10",
                 "venv /s/.venv 3.10; /s/.venv: build app; /s/.venv: exact locked base base:1(lock) old:5(lock)"},
                {"COPY . /s\nRUN cd /s && uv export --no-dev > /r && pip install -r /r", "base:1"},
                {"COPY . /s\nRUN cd /s && sed -i 's/\"base\"/\"base>1\"/' pyproject.toml && uv sync --no-dev "
                 "--no-install-project",
                 "venv /s/.venv; /s/.venv: exact base>1"},
                {"COPY . /s\nRUN pip install '/s[all]'", "build app; base torch==2+gpu"},
                {"RUN uv sync", "opaque"}},
               forked_project());
}

TEST(Installers, OnlyUvTakesAProjectsSources) {
  const FileTree files = {{"pyproject.toml", R"([project]
name = "app"
dependencies = ["a", "member"]
[tool.uv]
override-dependencies = ["b==2"]
workspace.members = ["lib/*"]
sources = {a.index = "own", member.workspace = true}
index = [{name = "own", url = "https://own", explicit = true}]
)"},
                          {"lib/m/pyproject.toml", "[project]\nname = 'member'\ndependencies = ['b==1']\n"}};
  expect_steps({{"COPY . .\nRUN uv pip install .", "build app; build member; a b==1 b==2(patch)"},
                {"COPY . .\nRUN pip install -e .", "build app; a member"}},
               files);
  EXPECT_EQ(index_of("RUN uv pip install .", files).index_url, "https://own");
}

}  // namespace
}  // namespace abibot
