#include "analyzers/base/text/text.hpp"
#include "tests/recipe/steps.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

std::string base_of(const Target& target) {
  return target.image                 ? image_reference(*target.image)
         : target.recipe.unknown_base ? "? " + image_reference(*target.recipe.unknown_base)
                                      : "";
}

TEST(Dockerfile, ExpandsArgsInFrom) {
  for (const auto& [text, expected] :
       TextCases{{"ARG B=img T=1\nFROM --platform=$BUILDPLATFORM ${B}:$T AS x", "img:1"},
                 {"ARG V=12.9.1\nFROM img:${V%.*}-${OS:-ubuntu}${V:+-x}", "img:12.9-ubuntu-x"},
                 {"ARG V=\"12.9\"\nARG T=cu${V/./}\nFROM img:$T-${V#*.}-$TARGETARCH", "img:cu129-9-amd64"},
                 {"FROM h.x:5000/img:1@sha256:ab", "h.x:5000/img@sha256:ab"},
                 {"ARG T\nFROM img:${T}", "? img:$T"},
                 {"ARG R\nFROM $R/img:2", "? $R/img:2"},
                 {"ARG B\nFROM $B", "? $B"},
                 {"FROM a:1\nARG T=2\nFROM img:$T", "? img:$T"},
                 {"FROM scratch", ""}}) {
    EXPECT_EQ(base_of(interpret_build(text).target), expected) << text;
  }
}

TEST(Dockerfile, HonoursTheBuildsArgumentsStagePlatformAndContext) {
  const std::string text =
      "ARG DEVICE=plain\nFROM i:1 AS plain\nFROM i:2 AS fast\nARG V=1 TARGETARCH\nCOPY r.txt /tmp/wanted\n"
      "RUN pip install a==$V $TARGETARCH $(uname -m) -r /tmp/wanted\nFROM $DEVICE AS server\nFROM scratch";
  const Location row{"ci.yml", 7, 20};
  const Target target = interpret_build(text, {{"app/r.txt", "b==2\n"}},
                                        {.context = "app",
                                         .stage = "Server",
                                         .args = {{"DEVICE", {"fast"}}, {"V", {"3", row}}},
                                         .platform = "aarch64"})
                            .target;
  EXPECT_EQ(base_of(target), "i:2");
  EXPECT_EQ(steps_of(target), "a:3 arm64 aarch64 b==2");
  EXPECT_EQ(pin_named(target, "a").location, row);
  EXPECT_EQ(interpret_build(text, {}, {.stage = "none"}).problems.at(0).cause, "it has no stage `none`");
  EXPECT_EQ(
      steps_of(
          interpret_build("FROM i:1\nARG V=1\nRUN pip install a==$V", {}, {.args = {{"V", {"x", row, true}}}}).target),
      "opaque");
}

TEST(Dockerfile, InheritsAnImageThatTheProjectBuilds) {
  const std::vector<Build> builds = {{.file = "base", .args = {{"V", {"2"}}}, .tags = {"docker.io/lab/base:v2"}}};
  const FileTree files = {{"base", "FROM i:1\nARG V\nENV W=$V\nRUN pip install a==$V"}};
  const Target target =
      interpret_build("FROM lab/base:v2\nRUN pip install b==$W c==${V:-0}", files, {}, {builds}).target;
  EXPECT_EQ(base_of(target) + " " + target.built_on + " " + steps_of(target), "i:1 lab/base:v2 a:2; b:2 c:0");
  EXPECT_EQ(base_of(interpret_build("FROM lab/base:v3", files, {}, {builds}).target), "? lab/base:v3");
}

TEST(Dockerfile, TakesEnvironmentsAndWheelsFromOtherStages) {
  const std::string system = "AS Build\nRUN pip install a==1\nFROM run:2\n";
  const std::string venv =
      "AS build\nWORKDIR /srv\nRUN python3.11 -m venv .venv && .venv/bin/pip install a==1\nFROM run:2\n";
  const std::string wheels = "AS build\nCOPY . .\nRUN pip wheel -w /w a==1 && python -m build -o /p\nFROM run:2\n";
  for (const auto& [text, expected] : TextCases{
           {system + "RUN pip install b==2", "b==2"},
           {"AS a\nONBUILD COPY . /s\nFROM a\nRUN pip install -e s", "build app; c==3"},
           {system + "FROM build\nRUN pip install b==2", "a==1; b==2"},
           {system + "COPY --chown=x --from=0 /usr/local/lib/python3.12/site-packages/ /x",
            "a==1; copy /usr/local/lib/python3.12/site-packages"},
           {system + "COPY --from=build /src/out /opt/out", "copy /src/out"},
           {system + "FROM build\nCOPY --from=build /usr/local /usr/local", "a==1; copy /usr/local"},
           {venv + "COPY --from=build /srv/.venv /v", "venv /v 3.11; /v: a==1"},
           {venv + "COPY --from=build /srv /srv", "venv /srv/.venv 3.11; /srv/.venv: a==1; copy /srv"},
           {"AS b\nRUN pip install --prefix=/install a==1\nFROM run:2\nCOPY --from=b /install /usr/local", "a==1"},
           {wheels + "COPY --from=build /w /w\nRUN pip install /w/*.whl", "a==1"},
           {wheels + "COPY --from=build /w /w\nRUN pip install --no-index -f /w a", "a a==1(constraint)"},
           {wheels + "RUN --mount=from=build,src=/p,target=/m pip install /m/*.whl", "build app; c==3"},
           {wheels + "COPY --from=build /p/*.whl /tmp/\nRUN pip install \"$(ls /tmp/*.whl)[x]\"",
            "build app; c==3 d"}}) {
    const FileTree files = {
        {"pyproject.toml", "[project]\nname = 'app'\ndependencies = ['c==3']\noptional-dependencies.x = ['d']\n"}};
    EXPECT_EQ(steps_of(interpret_build("FROM devel:1 " + text, files).target), expected) << text;
  }
}

TEST(Dockerfile, ScopesVariablesAsDockerDoes) {
  EXPECT_EQ(steps_of(interpret_build("ARG V=1\nFROM i:1\nARG V\nRUN pip install a==$V").target), "a:1");
  EXPECT_EQ(steps_of(interpret_build("ARG V=1\nFROM i:1\nRUN pip install a==$V").target), "opaque");
  expect_steps({{"ENV V=1\nARG V=2\nRUN pip install a==$V", "a:1"},
                {"ENV P a==1 b==2\nRUN pip install $P", "a==1 b==2"},
                {"ENV V=1\nRUN V=2; pip install a==$V\nRUN V=3 true; pip install b==$V", "a:2; b:1"},
                {"ARG V MORE\nRUN pip install a $MORE\nRUN pip install b==$V", "a; opaque"},
                {"ARG acme_version=2.0\nRUN pip install acme==${acme_version}", "acme:2.0"},
                {"ARG acme_version=2.0", "declared acme:2.0"}});
}

TEST(Dockerfile, FindsInstallsHoweverTheyAreWritten) {
  for (const std::string run :
       {"pip3 install 'a==1'",
        "/opt/venv/bin/python3.12 -m pip --no-cache-dir install \"a==1\" > /log 2>&1",
        "--mount=type=cache,target=/c uv pip install --system --python 3.12 a==1",
        R"(["pip", "install", "a==1"])",
        "set -e; cd /x && sudo -H pip install \\\n  # why\n\n  a==1 \\  \n  && rm -rf /x",
        "bash -lc 'pip install a==1'",
        R"(["/bin/bash", "-c", "pip install a==1"])",
        "<<EOF\nset -e\npip install \\\n a==1\nEOF",
        "bash <<'EOF'\npip install a==1\nEOF",
        "cat <<EOF > /x\npip install b==2\nEOF\nRUN pip install a==1",
        "echo pip install b==2; (pip install a==1)",
        "pip install a==1 || pip install a==2",
        "su app -c 'env A=1 timeout 5 pip install a==1'",
        "echo a==1 | xargs pip install",
        R"(retry() { for i in 1 2 3; do "$@" && return 0; sleep 1; done; return 1; } && retry pip install a==1)",
        "until pip install a==1; do sleep 1; done",
        "pip install -r <(echo a==1)",
        "pip download b==2 && pip install a==1 # c==3",
        "pip install --resume-retries 5 --uploaded-prior-to P3D a==1",
        "test -f /x && pip install a==1"}) {
    expect_steps({{"RUN " + run, "a==1"}});
  }
}

TEST(Dockerfile, TakesTheBranchThatTheValuesChoose) {
  const std::string start = "ARG CUDA=13.0\nRUN ";
  expect_steps(
      {{start +
            R"(if [ "${CUDA%%.*}" -lt 13 ]; then pip install a; elif test $CUDA = 13.0; then pip install b; else pip install c; fi)",
        "b"},
       {start + "case $CUDA in 12.*) P=a ;; 13.*|14.*) P=b ;; *) exit 1 ;; esac && pip install $P", "b"},
       {start + "case $CUDA in 12.*) P=a ;; *) exit 1 ;; esac && pip install $P", "opaque"},
       {start + R"([ -z "$CUDA" ] && pip install a || pip install b)", "b"},
       {start + "if ! [[ $CUDA == 13* ]]; then pip install a; fi; pip install b", "b"},
       {start + "if [ -f /x ]; then pip install a; else pip install b; fi", "opaque; opaque"},
       {start + "V=1; if [ -f /x ]; then V=2; fi; pip install a==$V", "opaque"},
       {start + "if probe; then V=2; else exit 1; fi; pip install a==$V", "a:2"}});
}

TEST(Dockerfile, FollowsFilesThroughCopiesAndEdits) {
  const FileTree files = {
      {"req/gpu.txt", "-r base.txt\na==1\n"},
      {"req/base.txt", "b[cu13]==2\n"},
      {"req/bad.txt", "a=1\n-r gone.txt\n"},
      {"tools/run.sh", ". \"$(dirname \"$0\")/versions\"\nfor p in \"$@\"; do pip install $p==$V; done\n"},
      {"tools/versions", "V=5\n"}};
  expect_steps(
      {{"COPY req /r\nRUN pip install -r /r/gpu.txt", "a==1 b==2"},
       {"WORKDIR /app\nCOPY req/base.txt wanted\nRUN mv wanted /w && pip install -r /w", "b==2"},
       {"RUN --mount=type=bind,source=req/base.txt,target=/b pip install -r /b\nRUN pip install -r /b", "b==2; opaque"},
       {"COPY req/ ./r/\nRUN sed -i '/^a/d; s/base/base/' r/gpu.txt && pip install -r r/gpu.txt", "b==2"},
       {"COPY req /r\nRUN grep -v '^-r' /r/gpu.txt | xargs pip install", "a==1"},
       {"COPY <<EOF /r.txt\na==1\nEOF\nRUN pip install -r /r.txt", "a==1"},
       {"COPY tools /t\nRUN /t/run.sh x y", "x:5; y:5"},
       {"COPY req /r\nRUN pip install -r /r/none.txt", "refused /r/none.txt"},
       {"COPY req /r\nRUN make && pip install -r /r/none.txt", "opaque"},
       {"COPY req /r\nRUN pip install -r /r/none.txt || true", ""},
       {"COPY req /r\nRUN pip install -r /r/bad.txt", "refused a; refused gone.txt"},
       {"RUN pip install -r /app/req/gpu.txt", "a==1 b==2; opaque"},
       {"RUN pip install -r other.txt", "opaque"}},
      files);
  const Target target = interpret_build(
                            "FROM i:1\nCOPY . /s\nRUN cd /s && sed -i 's/.cu13.//' req/base.txt && pip install -r "
                            "req/base.txt && sh tools/run.sh x",
                            files)
                            .target;
  EXPECT_EQ(pin_named(target, "b").location, (Location{"req/base.txt", 1, 8}));
  EXPECT_EQ(pin_named(target, "x").location, (Location{"tools/versions", 1, 3}));
}

TEST(Dockerfile, IsOpaqueOnlyWhereSomethingMayBeInstalled) {
  expect_steps({{"RUN useradd app && make && python -c 'import a' && nvidia-smi | grep x; . /etc/profile", ""},
                {"RUN curl -sSf https://sh.rustup.rs | sh -s -- -y && cargo install x", ""},
                {"RUN curl https://files.example/get.sh | bash", "opaque"},
                {"RUN wget https://files.example/sdk.run && ./sdk.run --silent", "opaque"},
                {"RUN make install", "opaque"},
                {"COPY . .\nRUN make all", ""},
                {"COPY . .\nRUN make deps", "opaque"},
                {"RUN conda install -y numpy", "opaque"},
                {"RUN pip install a $(cat /unknown)", "a; opaque"},
                {"RUN pip install /v/k-1-py3-none-any.whl", "opaque"},
                {"RUN pip install 'a", "opaque"},
                {"RUN apt-get -o X=1 install -y libgomp1 b=2", "system libgomp1 b=2"}},
               {{"Makefile", "deps:\n\tpip install a\nall:\n\tcc a.c\n"}});
}

TEST(Dockerfile, PinsWhatItClonesAndCompiles) {
  const auto built = [](const std::string& lines) {
    return interpret_build("FROM i:1\nARG ANY=v2\nRUN " + lines).target;
  };
  const Target cloned = built(
      "git clone --depth 1 https://mirror.example/Lab/acme-sdk.git s && cd s && git checkout $ANY && cmake -B b && "
      "make -C b install");
  EXPECT_EQ(steps_of(cloned), "build https://mirror.example/Lab/acme-sdk.git@v2");
  EXPECT_EQ(pin_named(cloned, "acme").library, "acme");
  EXPECT_EQ(pin_named(cloned, "acme").location, (Location{"Dockerfile", 2, 9}));
  const Target archive =
      built("curl -L https://git.example/o/Deep/archive/$ANY.tar.gz | tar xz && pip install ./Deep-2");
  EXPECT_EQ(steps_of(archive), "build deep@v2");
  EXPECT_EQ(pin_named(archive, "deep").text, "v2");
  EXPECT_THAT(built("git clone -b $ANY https://git.example/o/themes").pins, IsEmpty());
  const Target required = built("pip install a git+https://git.example/o/k.git@$ANY");
  EXPECT_EQ(steps_of(required), "build k@v2; a");
  EXPECT_EQ(pin_named(required, "k").location, (Location{"Dockerfile", 2, 9}));
  expect_steps({{"RUN git clone https://git.example/o/app && pip install ./app", "build app; c==3"},
                {"RUN git clone -b v1 https://git.example/o/app && pip install ./app", "build app@v1"}},
               {{"pyproject.toml", "[project]\nname = 'app'\ndependencies = ['c==3']\n"}});
}

TEST(Dockerfile, PlacesAPinWhereItsVersionIsWritten) {
  const Target target =
      interpret_build(
          "ARG TAG=1.0\nFROM img:${TAG}\nARG V=\"2\"\nRUN pip install \\\n  a==$V b==3 'c>='$V\nENV ACME_REF=v$V")
          .target;
  EXPECT_EQ(target.image->location, (Location{"Dockerfile", 1, 9}));
  EXPECT_EQ(pin_named(target, "a").location, (Location{"Dockerfile", 3, 8}));
  EXPECT_EQ(pin_named(target, "b").location, (Location{"Dockerfile", 5, 10}));
  EXPECT_EQ(pin_named(target, "c").location, (Location{"Dockerfile", 3, 0}));
  EXPECT_EQ(pin_named(target, "acme").location, (Location{"Dockerfile", 6, 0}));
}

TEST(Dockerfile, FollowsTheLoadersPath) {
  const auto built = [](const std::string& lines) { return interpret_build("FROM i:1\n" + lines).target; };
  const Target target = built(
      "ENV LD_LIBRARY_PATH=/a${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\nENV "
      "LD_LIBRARY_PATH=${LD_LIBRARY_PATH}:${HOME}/b\n");
  EXPECT_THAT(target.library_path, ElementsAre("/a", "$LD_LIBRARY_PATH", "$HOME/b"));
  EXPECT_EQ(target.ldconfig, std::nullopt);
  EXPECT_THAT(built("RUN echo /x; ldconfig").ldconfig, Optional(IsEmpty()));
  EXPECT_EQ(built("RUN ldconfig -p | grep x").ldconfig, std::nullopt);
  EXPECT_THAT(
      built("RUN printf '/a\\n/b' > /etc/ld.so.conf.d/x.conf\nRUN /sbin/ldconfig /c\nRUN echo /late >> /etc/ld.so.conf")
          .ldconfig,
      Optional(ElementsAre("/a", "/b", "/c")));
}

TEST(Dockerfile, ReadsEverySpellingAsTheCleanOne) {
  for (const auto* text : {"\xEF\xBB\xBF"
                           "FROM i:1\r\nRUN pip install \\\r\n  a==1\r\n",
                           "# caf\xC3\xA9\n  from\ti:1   as  x \nrun   pip  install\ta==1",
                           "# escape=`\nFROM i:1\nRUN pip install `\n a==1"}) {
    const Target target = interpret_build(text).target;
    EXPECT_EQ(base_of(target) + " " + steps_of(target), "i:1 a==1") << text;
  }
}

TEST(Dockerfile, ATemplateGivesWhatCanBeRead) {
  const Target target =
      interpret_build(
          "{# FROM no:1\n#}\nARG ACME_REF={{ context.ref }}\nFROM {{ image }}:{{ tag }} AS base\nFROM runtime\n"
          "RUN pip install a==1 b=={{ v }}\n{% if cuda %}\nRUN pip install c==3\n{%- endif %}\n{% include \"x\" %}\n")
          .target;
  EXPECT_EQ(base_of(target) + steps_of(target), "a==1; opaque");
  EXPECT_EQ(pin_named(target, "a").location.line, 6);
}

TEST(Dockerfile, KeepsToItsLimits) {
  const auto repeated = [](const std::string& text, std::size_t count) { return join(std::vector(count, text), ""); };
  for (const auto& [text, reason] : TextCases{
           {repeated("FROM a\n", 1001), "limit of 1000 stages"},
           {"RUN " + repeated("${A:-", 65), "deeper than the limit of 64"},
           {"ARG A=" + std::string(4096, 'a') + "\n" + repeated("ARG A=$A$A\n", 30),
            "line 9 expands to more than the limit of 1048576 bytes"},
           {"RUN while true; do :; done", "limit of 1000 turns"},
           {"RUN f() { " + repeated("( ", 30) + "f" + repeated(" )", 30) + "; }; f", "deeper than the limit of 400"},
           {"RUN f() { f; }; f", "deeper than the limit of 32"},
           {"RUN for a in {1..999}; do for b in {1..999}; do :; done; done", "limit of 100000 commands"}}) {
    const auto step = std::get<Opaque>(interpret_build(text).target.recipe.steps.at(0).action);
    EXPECT_THAT(step.reason, HasSubstr(reason));
    EXPECT_TRUE(step.past_limit);
  }
}

TEST(ShellScript, PinsTheVariablesThatTheCatalogueNames) {
  for (const auto& [text, expected] : TextCases{
           {"ACME_REF=v1 # why", "v1"},
           {"\xEF\xBB\xBF#!/bin/sh\r\n  export Acme_Ref=\"v1\"\r\n", "v1"},
           {"ACME_REF=\"${ACME_REF:-v1}\"", "v1"},
           {": \"${ACME_REF:=v1}\"", "v1"},
           {"V=1\nf() {\n  local ACME_REF=v$V\n}", "v1"},
           {"ACME_REF=v1\nwhile getopts r: o; do case $o in r) ACME_REF=$OPTARG ;; esac; done", "v1"},
           {"W=acme==2.0\nACME_VERSION=${W#*==}", "2.0"},
           {"# ACME_REF=v1\necho \"it's ACME_REF=v2\"\ncat <<-'E'\nACME_REF=v3\n\tE\nX=$((1 << 2))\nACME_REF=v4", "v4"},
           {"ACME_REF=$(git describe)\nMY_ACME_REF=v1\nACME_VERSION=nightly\npip install acme==1", ""}}) {
    const Files files(FileTree{{"a.sh", text}});
    ParsedFiles parsed(files, acme_config());
    std::string found;
    for (const Pin& pin : pins_in_script("a.sh", parsed)) found += pin.text;
    EXPECT_EQ(found, expected) << text;
  }
}

}  // namespace
}  // namespace abibot
