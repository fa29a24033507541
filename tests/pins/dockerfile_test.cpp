#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/pins/formats.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;
using TextCases = std::vector<std::pair<std::string, std::string>>;

FilePins read_build_file(std::string_view text, PinFormat format = PinFormat::dockerfile) {
  Config config;
  config.libraries["acme"] = {.name = "acme", .refs = {"acme_ref"}, .wheels = {"acme"}, .wheel_refs = {"acme_version"}};
  return read_pin_file(format, "file", text, config);
}

/// Such as `image:1 a==1 b:2`, where `b:2` is a bare version or a ref.
std::string shipped_by(const FilePins& file) {
  std::vector<std::string> words;
  if (file.image) words.push_back(image_reference(*file.image));
  for (const Pin& pin : file.pins) {
    words.push_back(pin.name + (pin.text.find_first_of("=<>~") == 0 || pin.text.empty() ? "" : ":") + pin.text);
  }
  for (const auto& problem : file.problems) words.push_back(problem.cause);
  return join(words, " ");
}

void expect_shipped(const TextCases& cases, PinFormat format = PinFormat::dockerfile) {
  for (const auto& [text, expected] : cases) EXPECT_EQ(shipped_by(read_build_file(text, format)), expected) << text;
}

TEST(Dockerfile, ExpandsArgsInFrom) {
  expect_shipped({{"ARG B=img T=1\nFROM --platform=$BUILDPLATFORM ${B}:$T AS x", "img:1"},
                  {"ARG V=12.9.1\nFROM img:${V%.*}-${OS:-ubuntu}${V:+-x}", "img:12.9-ubuntu-x"},
                  {"ARG V=\"12.9\"\nARG T=cu${V/./}\nFROM img:$T-${V#*.}-$TARGETARCH", "img:cu129-9-amd64"},
                  {"FROM h.x:5000/img:1@sha256:ab", "h.x:5000/img@sha256:ab"},
                  {"ARG T\nFROM img:${T}", ""},
                  {"FROM a:1\nARG T=2\nFROM img:$T", ""},
                  {"FROM scratch", ""}});
}

TEST(Dockerfile, ShipsItsLastStage) {
  const std::string build = "FROM devel:1 AS Build\nRUN pip install a==1\n";
  expect_shipped(
      {{build + "FROM run:2\nRUN pip install b==2", "run:2 b==2"},
       {build + "FROM build\nRUN pip install b==2", "devel:1 a==1 b==2"},
       {build + "FROM run:2\nCOPY --from=build /opt/venv /opt/venv", "run:2 a==1"},
       {build + "FROM run:2\nCOPY --chown=x --from=0 /usr/local/lib/python3.12/site-packages/ /x", "run:2 a==1"},
       {build + "FROM run:2\nCOPY --from=build /src/dist /wheels", "run:2"}});
  EXPECT_EQ(read_build_file(build + "FROM run:2").listed.size(), 2);
}

TEST(Dockerfile, ScopesVariablesAsDockerDoes) {
  expect_shipped({{"ARG V=1\nFROM i:1\nARG V\nRUN pip install a==$V", "i:1 a:1"},
                  {"ARG V=1\nFROM i:1\nRUN pip install a==$V", "i:1"},
                  {"FROM i:1\nENV V=1\nARG V=2\nRUN pip install a==$V", "i:1 a:1"},
                  {"FROM i:1\nENV P a==1 b==2\nRUN pip install $P", "i:1 a==1 b==2"},
                  {"FROM i:1\nENV V=1\nRUN V=2; pip install a==$V\nRUN V=3 true; pip install b==$V", "i:1 a:2 b:1"},
                  {"ARG ACME_REF=v1.2\nFROM i:1\nARG ACME_REF\nENV ACME_REF=$ACME_REF", "i:1 acme:v1.2"},
                  {"FROM i:1\nARG acme_version=2.0\nRUN pip install acme==${acme_version}", "i:1 acme:2.0"}});
}

TEST(Dockerfile, FindsInstallsHoweverTheyAreWritten) {
  for (const std::string run :
       {"pip3 install 'a==1'", "/opt/venv/bin/python3.12 -m pip --no-cache-dir install -U \"a==1\" > /log 2>&1",
        "--mount=type=cache,target=/c uv pip install --system --python 3.12 a==1", "[\"pip\", \"install\", \"a==1\"]",
        "set -e; cd /x && sudo -H pip install \\\n  # why\n\n  a==1 \\  \n  && rm -rf /x",
        "bash -lc 'pip install a==1'", "[\"/bin/bash\", \"-c\", \"pip install a==1\"]",
        "<<EOF\nset -e\npip install \\\n a==1\nEOF", "cat <<EOF > /x\npip install b==2\nEOF\nRUN pip install a==1",
        "echo pip install b==2; (pip install a==1 . ./x.whl)", "pip install a==1 || pip install a==2",
        "pip download b==2 && pip install a==1 b==$(cat v) # c==3"}) {
    expect_shipped({{"FROM i:1\nRUN " + run, "i:1 a==1"}});
  }
}

TEST(Dockerfile, TakesTheBranchThatTheDefaultsChoose) {
  const std::string start = "FROM i:1\nARG CUDA=13.0\nRUN ";
  expect_shipped(
      {{start +
            R"(if [ "${CUDA%%.*}" = 12 ]; then pip install a; elif test $CUDA = 13.0; then pip install b; else pip install c; fi)",
        "i:1 b"},
       {start + "case $CUDA in 12.*) P=a ;; 13.*|14.*) P=b ;; *) exit 1 ;; esac && pip install $P", "i:1 b"},
       {start + R"([ -z "$CUDA" ] && pip install a || pip install b)", "i:1 b"},
       {start + "if ! [[ $CUDA == 13* ]]; then pip install a; fi; pip install b", "i:1 b"},
       {start + "if [ -f /x ]; then pip install a; else pip install b; fi", "i:1 a b"}});
}

TEST(Dockerfile, KeepsTheOrderAndOptionsOfInstalls) {
  const auto file = read_build_file(
      "FROM i:1\nENV PIP_INDEX_URL=https://env/simple\nRUN python3.11 -m pip install a b && \\\n"
      "  uv pip install --no-deps --index-url https://own/simple c -r /tmp/requirements.txt\n");
  ASSERT_EQ(file.pins.size(), 3);
  EXPECT_EQ(file.pins[0].step, file.pins[1].step);
  EXPECT_LT(file.pins[1].step, file.pins[2].step);
  EXPECT_EQ(file.pins[0].index.index_url, "https://env/simple");
  EXPECT_EQ(file.pins[2].index.index_url, "https://own/simple");
  EXPECT_FALSE(file.pins[0].no_deps);
  EXPECT_TRUE(file.pins[2].no_deps);
  EXPECT_EQ(file.includes.at(0).path, "/tmp/requirements.txt");
  EXPECT_EQ(file.python, "3.11");
}

TEST(Dockerfile, PlacesAPinWhereItsVersionIsWritten) {
  const auto file =
      read_build_file("ARG TAG=1.0\nFROM img:${TAG}\nARG V=\"2\"\nRUN pip install \\\n  a==$V b==3\nENV ACME_REF=v$V");
  EXPECT_EQ(file.image->location, (Location{"file", 1, 9}));
  EXPECT_EQ(file.pins.at(0).location, (Location{"file", 3, 8}));
  EXPECT_EQ(file.pins.at(1).location, (Location{"file", 5, 10}));
  EXPECT_EQ(file.pins.at(2).location, (Location{"file", 6, 0}));
}

TEST(Dockerfile, FollowsTheLoadersPath) {
  const auto file = read_build_file(
      "FROM i:1\nENV LD_LIBRARY_PATH=/a:$LD_LIBRARY_PATH\nENV LD_LIBRARY_PATH=${LD_LIBRARY_PATH}:${HOME}/b\n");
  EXPECT_THAT(file.library_path, ElementsAre("/a", "$LD_LIBRARY_PATH", "$HOME/b"));
  EXPECT_EQ(file.ldconfig, std::nullopt);
  EXPECT_THAT(read_build_file("RUN echo /x; ldconfig").ldconfig, Optional(IsEmpty()));
  EXPECT_EQ(read_build_file("RUN ldconfig -p | grep x").ldconfig, std::nullopt);
  EXPECT_THAT(
      read_build_file(
          "RUN printf '/a\\n/b' > /etc/ld.so.conf.d/x.conf\nRUN /sbin/ldconfig /c\nRUN echo /late >> /etc/ld.so.conf")
          .ldconfig,
      Optional(ElementsAre("/a", "/b", "/c")));
}

TEST(Dockerfile, ReadsEverySpellingAsTheCleanOne) {
  expect_shipped({{"\xEF\xBB\xBF"
                   "FROM i:1\r\nRUN pip install \\\r\n  a==1\r\n",
                   "i:1 a==1"},
                  {"# caf\xC3\xA9\n  from\ti:1   as  x \nrun   pip  install\ta==1", "i:1 a==1"},
                  {"# escape=`\nFROM i:1\nRUN pip install `\n a==1", "i:1 a==1"}});
}

TEST(Dockerfile, ATemplateGivesWhatCanBeRead) {
  const auto file = read_build_file(
      "{# FROM no:1\n#}\nARG ACME_REF={{ context.ref }}\nFROM {{ image }}:{{ tag }} AS base\nFROM runtime\n"
      "RUN pip install a==1 b=={{ v }}\n{% if cuda %}\nRUN pip install c==3\n{%- endif %}\n{% include \"x\" %}\n");
  EXPECT_EQ(shipped_by(file), "a==1");
  EXPECT_EQ(file.pins.at(0).location.line, 6);
  EXPECT_EQ(file.listed.at(0).name, "c");
}

TEST(Dockerfile, KeepsToItsLimits) {
  const auto repeated = [](const std::string& text, std::size_t count) { return join(std::vector(count, text), ""); };
  EXPECT_THAT(shipped_by(read_build_file(repeated("FROM a\n", 1001))), HasSubstr("more than the limit of 1000 stages"));
  EXPECT_THAT(shipped_by(read_build_file("RUN " + repeated("${A:-", 65))), HasSubstr("deeper than the limit of 64"));
  EXPECT_THAT(shipped_by(read_build_file("ARG A=" + std::string(4096, 'a') + "\n" + repeated("ARG A=$A$A\n", 30))),
              HasSubstr("line 9 expands to more than the limit of 1048576 bytes"));
}

TEST(ShellScript, PinsTheVariablesThatTheCatalogueNames) {
  expect_shipped({{"ACME_REF=v1 # why", "acme:v1"},
                  {"\xEF\xBB\xBF#!/bin/sh\r\n  export Acme_Ref=\"v1\"\r\n", "acme:v1"},
                  {"ACME_REF=\"${ACME_REF:-v1}\"", "acme:v1"},
                  {": \"${ACME_REF:=v1}\"", "acme:v1"},
                  {"V=1\nf() {\n  local ACME_REF=v$V\n}", "acme:v1"},
                  {"ACME_REF=v1\nwhile getopts r: o; do case $o in r) ACME_REF=$OPTARG ;; esac; done", "acme:v1"},
                  {"W=acme==2.0\nACME_VERSION=${W#*==}", "acme:2.0"},
                  {"# ACME_REF=v1\necho \"it's ACME_REF=v2\"\ncat <<-'E'\nACME_REF=v3\n\tE\nX=$((1 << 2))\nACME_REF=v4",
                   "acme:v4"},
                  {"ACME_REF=$(git describe)\nMY_ACME_REF=v1\nACME_VERSION=nightly\npip install acme==1", ""}},
                 PinFormat::shell_script);
  EXPECT_EQ(read_build_file("\n ACME_REF='v1'", PinFormat::shell_script).pins.at(0).location,
            (Location{"file", 2, 12}));
}

}  // namespace
}  // namespace abibot
