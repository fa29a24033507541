#include "analyzers/header/header_files.hpp"
#include "tests/header/changes.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

HeaderModel model_of_tree(const FileTree& tree) {
  return read_headers({.tree = tree}, {});
}

std::vector<std::string> symbols_of(const HeaderModel& model) {
  std::vector<std::string> symbols;
  for (const Function& function : model.functions) {
    if (function.imported) symbols.push_back(function.symbols.front());
  }
  return symbols;
}

auto unread(const std::string& header, const std::string& cause) {
  return ElementsAre(AllOf(Field(&Unchecked::what, HasSubstr(header)), Field(&Unchecked::reason, HasSubstr(cause))));
}

TEST(Reading, FindsIncludeFolders) {
  const auto model = model_of_tree({{"include/acme/api.h", "#include <acme/types.h>\n#include \"id.h\"\nint f(T, Id);"},
                                    {"include/acme/types.h", "typedef int T;"},
                                    {"src/utils/id.h", "typedef long Id;"}});
  EXPECT_THAT(unread_headers(model), IsEmpty());
  EXPECT_THAT(symbols_of(model), ElementsAre("f"));
}

TEST(Reading, FillsInAGeneratedHeader) {
  const auto model = model_of_tree({{"api.h", "#include \"version.h\"\n#if MAJOR >= 0\nint f(void);\n#endif"},
                                    {"version.h.in", "#define MAJOR @PROJECT_MAJOR@\n#cmakedefine HAVE_X\n"}});
  EXPECT_THAT(unread_headers(model), IsEmpty());
  EXPECT_THAT(symbols_of(model), ElementsAre("f"));
}

TEST(Reading, ADefineFillsInAnAutoconfSetting) {
  const FileTree tree = {{"api.h", "#include \"config.h\"\nint f(acme_pid_t);"},
                         {"config.h.in", "#undef acme_pid_t\n"}};
  EXPECT_THAT(unread_headers(read_headers({.tree = tree}, {.defines = {"acme_pid_t=int"}})), IsEmpty());
}

TEST(Reading, NeedsNoCudaToolkit) {
  const auto model = model_of("#include <cuda_runtime.h>\n__host__ __device__ void f(cudaStream_t stream);");
  EXPECT_THAT(symbols_of(model), ElementsAre("_Z1fP11CUstream_st"));
}

TEST(Reading, TheCudaStandInsHaveTheToolkitsSizesInBothLanguages) {
  std::string text;
  for (const char* name : {"cuda", "cuda_runtime", "cuda_fp4", "cublas_v2", "cusparse", "curand", "cufft", "nvrtc"})
    text += std::string("#include <") + name + ".h>\n";
  text += "struct S { char c; float4 v; uint2 u; cuDoubleComplex z; libraryPropertyType p; CUuuid id; __half2 h; };";
  for (const char* language : {"c", "c++"}) {
    const auto model = model_of(text, {.language = language});
    EXPECT_THAT(unread_headers(model), IsEmpty());
    EXPECT_EQ(model.records.at("S").size, 96);
  }
}

TEST(Reading, AHeaderDoesNotMeanItselfByItsBareName) {
  EXPECT_THAT(unread_headers(model_of_tree({{"acme/cuda.h", "#pragma once\n#include <cuda.h>\nint f(CUdevice);"}})),
              IsEmpty());
}

TEST(Reading, PassesOverOtherPlatformsHeaders) {
  const auto model = model_of_tree({{"api.h", "int f(void);"},
                                    {"handles.h", "#pragma once\n#include <Windows.h>\nDWORD g(void);"},
                                    {"user.h", "#include \"handles.h\"\nDWORD h(void);"},
                                    {"simd.h", "#include <arm_neon.h>\nint8x8_t i(void);"},
                                    {"only.h", "#ifndef _WIN32\n#error no\n#endif\n"},
                                    {"broken.h", "#ifdef _MSC_VER\nint j;\n#endif\n#endif\n"},
                                    {"darwin/port.h", "mach_port_t k(void);"},
                                    {"withdrawn.h", "#error obsolete\n"}});
  EXPECT_THAT(unread_headers(model), IsEmpty());
  EXPECT_THAT(symbols_of(model), ElementsAre("f"));
}

TEST(Reading, AHeaderThatOnlyMayNeedAnotherPlatformStaysUnchecked) {
  const std::string text = "#ifndef HAVE_THREADS\n#include <windows.h>\n#endif\nint g(HANDLE);";
  EXPECT_THAT(unread_headers(model_of_tree({{"api.h", "int f(void);"}, {"lock.h", text}})),
              unread("lock.h", "windows.h"));
  EXPECT_THAT(
      unread_headers(model_of_tree({{"api.h", "#include \"windows/size.h\"\n"}, {"windows/size.h", "Size g(void);"}})),
      unread("size.h", "Size"));
}

TEST(Reading, APackagesMacroCountsIfAHeaderTestsIt) {
  const FileTree tree = {{"api.h", "#if BUILT\nint f(void);\n#endif\nint g(int other);"}};
  HeaderOptions options = {.package_defines = {"BUILT", "other=;"}};
  EXPECT_THAT(symbols_of(read_headers({.tree = tree}, options)), ElementsAre("f", "g"));
  options.defines = {"BUILT=0"};
  EXPECT_THAT(symbols_of(read_headers({.tree = tree}, options)), ElementsAre("g"));
}

TEST(Reading, AHeaderThatNeedsItsUmbrellaIsReadThroughIt) {
  const auto model = model_of_tree({{"a_part.h", "#ifndef INSIDE\n#error include z_all.h\n#endif\nint f(T);"},
                                    {"z_all.h", "#define INSIDE\ntypedef int T;\n#include \"a_part.h\"\n"}});
  EXPECT_THAT(unread_headers(model), IsEmpty());
  EXPECT_THAT(symbols_of(model), ElementsAre("f"));
}

TEST(Reading, AHeaderThatAnotherIncludesWithinANamespaceIsReadBeforeIt) {
  const auto model = model_of_tree({{"a.h", "namespace n {\n#include \"b.h\"\n}\n"},
                                    {"b.h", "#pragma once\n#include <cstddef>\nnamespace n { void f(); }\n"}});
  EXPECT_THAT(symbols_of(model), ElementsAre("_ZN1n1fEv"));
}

TEST(Reading, CAndCxxMayBeMixed) {
  const auto model = model_of_tree({{"old.h", "int f(int class, int new);"}, {"new.hpp", "namespace n { void g(); }"}});
  EXPECT_THAT(unread_headers(model), IsEmpty());
  EXPECT_THAT(symbols_of(model), UnorderedElementsAre("f", "_ZN1n1gEv"));
}

TEST(Reading, ABrokenHeaderCostsOnlyItselfAndRemovesNothing) {
  const auto before = model_of_tree({{"a.hpp", "namespace n { void hidden(int); }"}, {"b.hpp", "void f(); void g();"}});
  const auto after = model_of_tree({{"a.hpp", "namespace n { void hidden(int;"}, {"b.hpp", "void f();"}});
  EXPECT_THAT(unread_headers(after), unread("a.hpp", "expected"));
  EXPECT_THAT(breaks_between(before, after), ElementsAre("binary function-removed g"));
  EXPECT_THAT(compare(before, after).unchecked, testing::Not(IsEmpty()));
}

TEST(Reading, WhatAMissingIncludeSpoilsIsUncheckedNotRemoved) {
  const auto after = model_of("#include <third/party.h>\nvoid f(third::Handle);\nvoid g();");
  EXPECT_THAT(unread_headers(after), unread("api.h", "third/party.h"));
  EXPECT_THAT(breaks_between(model_of("void f(int); void g();"), after), IsEmpty());
}

TEST(Reading, AMissingIncludeThatSpoilsNothingIsToldApart) {
  const auto idle = model_of("#include <third/party.h>\nvoid f(int);");
  const auto needed = model_of("#include <third/party.h>\nvoid f(third::Handle);");
  EXPECT_THAT(compare(idle, idle).parsed_anyway, ElementsAre("api.h"));
  EXPECT_THAT(compare(idle, needed).parsed_anyway, IsEmpty());
}

TEST(Reading, NoFileOutsideTheTreeIsIncluded) {
  const TemporaryFolder folder;
  write_tree(folder.path(), {{"outside.h", "void leaked();"}});
  std::filesystem::create_directory(folder.path() / "sdk");
  std::filesystem::create_symlink("../outside.h", folder.path() / "sdk/link.inc");
  const std::string outside = folder.path() / "outside.h";
  for (const std::string& path :
       {outside, "/usr/include/../.." + outside, std::string("../outside.h"), std::string("link.inc")}) {
    write_tree(folder.path(), {{"sdk/api.hpp", "#include \"" + path + "\"\nvoid f();\n"}});
    EXPECT_THAT(symbols_of(read_headers({.folder = folder.path() / "sdk"}, {})), ElementsAre("_Z1fv")) << path;
  }
}

TEST(Reading, ADebugPragmaDoesNotEndClang) {
  EXPECT_THAT(symbols_of(model_of("#pragma clang __debug crash\nvoid f();")), ElementsAre("_Z1fv"));
}

TEST(Reading, AHeaderThatCrashesClangCostsOnlyItself) {
  const auto model =
      model_of_tree({{"a.hpp", "int a = " + std::string(2'000'000, '!') + "1;"}, {"b.hpp", "void f();"}});
  EXPECT_THAT(unread_headers(model), unread("a.hpp", ""));
  EXPECT_THAT(symbols_of(model), ElementsAre("_Z1fv"));
}

TEST(Reading, AHeaderPastTheSizeLimitIsUncheckedForThat) {
  const TemporaryFolder folder;
  write_tree(folder.path(), {{"long.h", ""}, {"api.h", "#include <third/party.h>\n"}});
  std::filesystem::resize_file(folder.path() / "long.h", kHeaderSizeLimit + 1);
  const auto items = unread_headers(read_headers({.folder = folder.path()}, {}));
  ASSERT_EQ(items.size(), 2);
  EXPECT_EQ(items[0].kind, Unchecked::Kind::opaque);
  EXPECT_EQ(items[1].kind, Unchecked::Kind::limit);
  EXPECT_EQ(items[1].subject, (Subject{Subject::Kind::header, "long.h"}));
}

TEST(Reading, NoHeaderIsAnError) {
  EXPECT_THAT(error_of([] { model_of_tree({{"README", ""}}); }), HasSubstr("header"));
}

}  // namespace
}  // namespace abibot
