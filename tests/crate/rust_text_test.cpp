#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "analyzers/crate/build_script.hpp"
#include "analyzers/crate/crate_plan.hpp"
#include "analyzers/crate/rust_declarations.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// `symbol/parameters`, with `?` behind what is conditional.
std::string declared(const FileTree& crate) {
  std::vector<std::string> paths;
  for (const auto& [path, text] : crate) paths.push_back(path);
  std::vector<std::string> items;
  for (const ForeignItem& item : read_rust_declarations(crate, paths).items) {
    items.push_back(item.name + (item.parameters() ? fmt::format("/{}", item.parameters().value_or(0)) : "") +
                    (item.compiled != Compiled::always ? "?" : ""));
  }
  return join(items, " ");
}

TEST(RustDeclarations, FindsWhatExternBlocksDeclare) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"(extern "C" { pub fn a(); fn b(x: i32, y: *mut u8,) -> i32; })", "a/0 b/2"},
      {R"(unsafe extern "C" { pub safe fn a(_: i32); pub static mut v: i32; static W: u8; })", "a/1 v W"},
      {R"(extern { fn a(format: *const u8, ...); })", "a"},
      {R"(extern "C" { fn a(f: Option<unsafe extern "C" fn(x: i32, y: i32)>, m: Map<K, V>); })", "a/2"},
      {R"(extern "C" { fn a(x: ::std::os::raw::c_int, y: Pair<a::B, c::D>); })", "a/2"},
      {R"(extern "C" { #[link_name = "\u{1}_Z1av"] fn a(); fn b(); })", "_Z1av/0 b/0"},
      {R"(extern "C" { fn r#match(r#type: i32); })", "match/1"},
      {R"(extern "C" fn defined(x: i32) { fn inner() {} } extern "Rust" { fn a(); } extern crate b;)", ""},
      {R"-(/* /* */ extern "C" { fn a(); } */ const S: &str = r#"extern "C" { fn b(); }"#;)-", ""},
      {R"(fn f<'a>(x: &'a u8) -> char { let _ = '\''; '"' } extern "C" { fn a(); })", "a/0"},
      {R"(#[cfg(windows)] extern "C" { fn a(); } #[cfg(unix)] extern "C" { fn b(); })", "b/0"},
      {R"(#[cfg(test)] mod tests { extern "C" { fn a(); } })", ""},
      {R"(extern "C" { #[cfg(feature = "new")] fn a(); fn b(); })", "a/0? b/0"},
      {R"(extern "C" { fn a(x: *mut ::std::ffi::c_void, y: *mut *mut ::a::B, z: *mut c::D); })", "a/3"},
      {R"(extern "C" { #[cfg(any(doc, target_os = "windows"))] fn a(); #[cfg(all(unix, not(test)))] fn b(); })", "b/0"},
      {R"(extern "C" { #[cfg(any(windows, not(feature = "x")))] fn a(); #[cfg(any())] fn b(); })", "a/0?"},
      {R"(extern "C" { fn a(x: i32)", "a/1"},
  };
  for (const auto& [source, expected] : cases) EXPECT_EQ(declared({{"src/lib.rs", source}}), expected) << source;
}

TEST(RustDeclarations, ReadsAFileAsEditorsSaveIt) {
  const FileTree crate = {{"a.rs", "\xEF\xBB\xBF// größe\r\nextern\t\"C\"\r\n{\r\n  fn  a ( x : i32 ) ;\r\n}"}};
  EXPECT_EQ(declared(crate), "a/1");
  EXPECT_EQ(read_rust_declarations(crate, {"a.rs"}).items.at(0).location.line, 4);
}

TEST(RustDeclarations, TakesAFilesConditionFromItsModLine) {
  EXPECT_EQ(declared({{"src/lib.rs", R"(#[cfg(feature = "x")] mod extra; #[cfg(windows)] mod win; mod base;)"},
                      {"src/base.rs", R"(extern "C" { fn a(); })"},
                      {"src/extra/mod.rs", R"(extern "C" { fn b(); })"},
                      {"src/win.rs", R"(extern "C" { fn c(); })"}}),
            "a/0 b/0?");
}

TEST(RustDeclarations, TakesTheNewestOfSeveralGeneratedFiles) {
  EXPECT_EQ(declared({{"generated/v1.9.rs", R"(extern "C" { fn a(); fn b(); fn old(); })"},
                      {"generated/v1.10.rs", R"(extern "C" { fn a(); fn b(); fn c(); })"}}),
            "a/0 b/0 c/0?");
}

TEST(RustDeclarations, TellsARestatedStructFromAnOpaqueOne) {
  const FileTree crate = {{"a.rs", R"(
    #[repr(C)] #[derive(Debug)] pub struct open { #[doc = "x"] pub(crate) x: M<K, V>, y: ::a::B, #[cfg(x)] z: u8 }
    #[repr(C)] pub struct shut { _unused: [u8; 0] }
    pub struct native { x: i32 })"}};
  const std::vector<RustRecord> records = read_rust_declarations(crate, {"a.rs"}).records;
  ASSERT_EQ(records.size(), 1);
  EXPECT_THAT(records.front().fields, ElementsAre("x", "y"));
}

TEST(BuildScript, GivesTheFlagsThatAlwaysApply) {
  const BuildScript script = read_build_script({{"build.rs", R"(fn main() {
    let mut build = cc::Build::new();
    build.std("c11").flag("-std=c++20").flag("-DFLAG=2").define("BARE", None).define("TEXT", Some("\"x\""));
    if cfg!(feature = "stub") { build.define("STUB", None); } else { build.flag("-DREAL"); }
    build.define("LAST", "1"); // .define("COMMENT", None)
  })"}});
  EXPECT_THAT(script.defines, ElementsAre("FLAG=2", "BARE", "TEXT=\"x\"", "LAST=1"));
  EXPECT_EQ(script.c_standard, "c11");
  EXPECT_EQ(script.cpp_standard, "c++20");
}

TEST(BuildScript, DependsOnlyOnTheVariablesThatDecideABranchOrTheRelease) {
  EXPECT_THAT(deciding_variables(R"(fn main() {
    let root = env::var("ACME_PREFIX").unwrap_or_default();
    if env::var("ACME_SKIP_CHECK")
        .is_ok() { return; }
    if let Ok(release) = env::var("ACME_VERSION") { println!("the version is {release}"); }
  })"),
              ElementsAre("ACME_SKIP_CHECK", "ACME_VERSION"));
}

std::vector<std::string> planned_sources(const CratePlan& plan) {
  std::vector<std::string> sources;
  sources.reserve(plan.sources.size());
  for (const CrateUnit& source : plan.sources) sources.push_back(source.path + " " + source.standard);
  return sources;
}

CratePlan plan_for(const FileTree& crate) {
  return plan_crate(crate, {.tree = {{"include/acme.h", "int acme_open(int flags);"}}}, {.language = "c"});
}

TEST(CratePlan, CompilesWhatTheScriptNamesAndWhatReachesTheSdk) {
  FileTree crate = {{"glue/inner.h", "#include <acme.h>"},    {"glue/named.c", "#include \"inner.h\""},
                    {"glue/other.cc", "#include <acme.h>"},   {"stubs.c", "#include <stdio.h>"},
                    {"tests/probe.c", "#include <acme.h>\n"}, {"bindgen.h", "#include <acme.h>"}};
  EXPECT_THAT(planned_sources(plan_for(crate)), ElementsAre("glue/named.c gnu17", "glue/other.cc gnu++17"));
  crate["build.rs"] = R"(fn main() { b.file(format!("{root}/glue/named.c")).file("stubs.c").flag("-Iglue");
                                     g.header("bindgen.h").header("glue/inner.h"); })";
  const CratePlan plan = plan_for(crate);
  EXPECT_THAT(planned_sources(plan), ElementsAre("glue/named.c gnu17", "bindgen.h gnu17"));
  EXPECT_THAT(plan.include, ElementsAre("glue"));
}

TEST(CratePlan, TellsACopyOfAHeaderFromANamesake) {
  EXPECT_THAT(plan_for({{"vendor/acme.h", "int acme_open(long flags);"}}).vendored, ElementsAre("vendor/acme.h"));
  EXPECT_THAT(plan_for({{"acme.h", "#include <acme/acme.h>\nint acme_open(int flags);"}}).vendored, IsEmpty());
  EXPECT_THAT(plan_for({{"acme.h", "void shim_start(char letter);"}}).vendored, IsEmpty());
}

TEST(CratePlan, SaysThatSourcesPastTheLimitAreLeftOut) {
  FileTree crate;
  for (std::size_t i = 0; i < kCrateSourceLimit; ++i) crate[fmt::format("s{}.c", i)] = "#include <acme.h>\n";
  EXPECT_THAT(plan_for(crate).unchecked, IsEmpty());
  crate["one_more.c"] = "#include <acme.h>\n";
  const CratePlan plan = plan_for(crate);
  EXPECT_EQ(plan.sources.size(), kCrateSourceLimit);
  EXPECT_EQ(plan.unchecked.at(0).reason, "only the first 200 of its 201 C and C++ sources were compiled");
  EXPECT_EQ(plan.unchecked.at(0).kind, Unchecked::Kind::limit);
}

}  // namespace
}  // namespace abibot
