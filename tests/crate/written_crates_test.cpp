// Crates as they are really written: features, bindgen, cxx, tables of functions and bundled libraries.

#include <array>

#include <fmt/format.h>

#include "abibot/binding.hpp"
#include "analyzers/base/text/text.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Binding held_to(const FileTree& crate, const std::string& header, const BindingSettings& settings = {}) {
  return analyze_binding(crate, {.tree = {{"include/acme/api.h", header}}}, {.paths = {"include"}}, settings);
}

/// Errors, mismatches, and then what is unchecked.
std::vector<std::string> faults_of(const Binding& binding) {
  std::vector<std::string> lines;
  for (const auto* list : {&binding.errors, &binding.mismatches}) {
    for (const BindingError& error : *list) lines.push_back(to_string(error.location) + ": " + error.message);
  }
  for (const Unchecked& item : binding.unchecked) lines.push_back("unchecked: " + item.reason);
  return lines;
}

BindingSettings with_features(std::set<std::string> features) {
  return {.features = std::move(features)};
}

TEST(Crates, RustsTypesAreHeldToCs) {
  const std::string header = R"(#include <stddef.h>
    enum acme_mode { FAST }; struct acme_job { size_t size; char name[8]; int (*call)(double); };
    int acme_a(size_t); void acme_b(size_t*); double acme_c(void); void acme_d(enum acme_mode, const void*, int*);
    extern long acme_v; int acme_f(const char*, ...);)";
  const std::string fitting = R"(pub type Size = usize; #[repr(u32)] enum Mode { Fast }
    extern "C" { fn acme_a(n: Size); fn acme_b(n: *mut u64); fn acme_c() -> ::core::ffi::c_double;
      fn acme_d(m: Mode, p: *const u32, q: *mut u8); static acme_v: isize;
      fn acme_f(f: *const c_char, a: i32) -> c_uint; }
    #[repr(C)] struct acme_job { size: Size, name: [c_char; 8usize],
      call: Option<unsafe extern "C" fn(x: f64) -> i32> })";
  EXPECT_THAT(faults_of(held_to({{"lib.rs", fitting}}, header)), IsEmpty());
  const std::vector<std::array<std::string, 3>> edits = {
      {"n: Size", "n: c_uint", "`acme_a` is declared with `c_uint` as parameter 1, but the SDK's has `size_t`"},
      {"*mut u64", "*mut u32", "`*mut u32` as parameter 1"},
      {"c_double", "c_long", "`c_long` as its result"},
      {"repr(u32)", "repr(u8)", "`Mode` as parameter 1"},
      {"isize", "i32", "`acme_v` is declared with `i32` as its type"},
      {"size: Size", "size: u32", "`acme_job` is declared with `u32` as field `size`"},
      {"8usize", "16usize", "as field `name`"},
      {"x: f64", "x: i64", "as field `call`"},
  };
  for (const auto& [from, to, fault] : edits)
    EXPECT_THAT(faults_of(held_to({{"lib.rs", replace_all(fitting, from, to)}}, header)),
                ElementsAre(HasSubstr(fault)));
}

TEST(Crates, FeaturesChooseTheDeclarations) {
  const FileTree crate = {{"Cargo.toml", "[features]\ndefault = ['old']\nold = [\n  'v1', # the first\n]\nv1 = []\n"},
                          {"lib.rs", R"(cfg_if! { if #[cfg(feature = "v1")] { extern "C" { fn acme_old(); } }
                                                  else { extern "C" { fn acme_new(); } } })"}};
  const std::string header = "void acme_new(void);";
  EXPECT_THAT(faults_of(held_to(crate, header, with_features({"default"}))),
              ElementsAre(HasSubstr("lib.rs:1: `acme_old`")));
  EXPECT_THAT(faults_of(held_to(crate, header, with_features({}))), IsEmpty());
  EXPECT_THAT(faults_of(held_to(crate, header)),
              ElementsAre(HasSubstr("unchecked: the SDK does not match `acme_old`")));
}

TEST(Crates, AStructThatIsNamedAfterAFeatureCountsOnlyWithIt) {
  const FileTree crate = {
      {"Cargo.toml", "[features]\nvulkan = []\n"},
      {"lib.rs", R"(extern "C" { fn acme_new(); } #[repr(C)] struct AcmeVulkanOptions { queue: i32 })"}};
  const std::string header = "void acme_new(void); struct AcmeVulkanOptions { int device; int queue; };";
  EXPECT_THAT(faults_of(held_to(crate, header, with_features({"vulkan"}))),
              ElementsAre(HasSubstr("lib.rs:1: `AcmeVulkanOptions`")));
  EXPECT_THAT(faults_of(held_to(crate, header, with_features({}))),
              ElementsAre(HasSubstr("unchecked: the SDK does not match `AcmeVulkanOptions`")));
}

TEST(Crates, WhatTheScriptChoosesForAnotherReleaseIsNoFault) {
  const FileTree crate = {{"build.rs", R"(fn main() { if probe() { println!("cargo:rustc-cfg={}", "recent"); } })"},
                          {"lib.rs", R"(#[cfg(not(recent))] extern "C" { fn acme_old(); }
                             #[cfg(recent)] extern "C" { fn acme_a(); fn acme_b(); fn acme_c();
                               fn acme_d(); fn acme_e(); })"}};
  const std::string header = "void acme_a(void), acme_b(void), acme_c(void), acme_d(void)";
  EXPECT_THAT(faults_of(held_to(crate, header + ", acme_e(void);")), IsEmpty());
  EXPECT_THAT(faults_of(held_to(crate, header + ";")), ElementsAre(HasSubstr("does not match `acme_e`,")));
}

TEST(Crates, ASourceThatIsOnlyPreprocessedIsNotCompiled) {
  const auto faults = [](const std::string& call) {
    return faults_of(held_to({{"build.rs", "fn main() { b.file(\"probe.c\")." + call + "; }"},
                              {"probe.c", "#include <acme/api.h>\nFOUND_IT\n"},
                              {"lib.rs", R"(extern "C" { fn acme_run(); })"}},
                             "void acme_run(void);"));
  };
  EXPECT_THAT(faults("try_expand()"), IsEmpty());
  EXPECT_THAT(faults("compile(\"p\")"), testing::Contains(HasSubstr("probe.c:")));
}

TEST(Crates, AFunctionThatIsLookedUpByNameHasToExist) {
  const FileTree crate = {{"lib.rs", R"(pub struct Lib { pub acme_run: unsafe extern "C" fn(n: i32) }
    fn load() { let acme_run = library.get(b"acme_run\0").map(|s| *s).expect("absent"); })"}};
  EXPECT_THAT(faults_of(held_to(crate, "void acme_run(int);")), IsEmpty());
  EXPECT_THAT(faults_of(held_to(crate, "void acme_go(int);")), ElementsAre(HasSubstr("has no such function")));
  EXPECT_THAT(faults_of(held_to(crate, "void acme_run(long);")), ElementsAre(HasSubstr("`i32` as parameter 1")));
  EXPECT_THAT(faults_of(held_to(crate, "void acme_run_v2(long);\n#define acme_run acme_run_v2")), IsEmpty());
}

TEST(Crates, ATableMayBeShorterThanTheSdksButNotLonger) {
  const FileTree crate = {{"lib.rs", R"(pub const ACME_API_VERSION: u32 = 2; extern "C" { fn acme_api(); }
    #[repr(C)] struct Api { open: extern "C" fn(), #[cfg(feature = "two")] close: extern "C" fn() })"}};
  const auto faults = [&](const std::string& entries, int version, const BindingSettings& settings) {
    return faults_of(held_to(
        crate,
        fmt::format("#define ACME_API_VERSION {}\nstruct Api {{ void {}; }}; void acme_api(void);", version, entries),
        settings));
  };
  EXPECT_THAT(faults("(*open)(void), (*close)(void), (*more)(void)", 3, with_features({"two"})), IsEmpty());
  EXPECT_THAT(faults("(*open)(void)", 2, with_features({})), IsEmpty());
  EXPECT_THAT(faults("(*start)(void)", 1, with_features({"two"})),
              ElementsAre("lib.rs:1: the crate asks for `ACME_API_VERSION` 2, but the SDK's is 1",
                          "lib.rs:2: `Api` is declared with 2 entries, but the SDK's has 1 and lacks `close`"));
}

TEST(Crates, AHeaderForBindgenHasToExistIfItsBranchIsTaken) {
  const FileTree crate = {{"build.rs", R"(fn main() { b = b.header(find(&paths, "acme/api.h"));
      if env::var("CARGO_FEATURE_FAST_FFT").is_ok() { b = b.header(format!("{}/acme/fft.h", root)); }
      if major < 5 { old(b); } else if exists("acme/gpu.h") { b = b.header("acme/gpu.h"); } }
    fn old(b: Builder) { b.header("acme/old.h"); })"},
                          {"lib.rs", "fn f() { acme_run() }"}};
  const auto held = [&](const BindingSettings& settings) { return held_to(crate, "int acme_run(void);", settings); };
  const Binding fitting = held({std::set<std::string>(), "5.1"});
  EXPECT_THAT(faults_of(fitting), IsEmpty());
  EXPECT_THAT(fitting.uses.symbols, ElementsAre("acme_run"));
  EXPECT_THAT(faults_of(held({std::set<std::string>{"fast-fft"}, "4.0"})),
              ElementsAre(HasSubstr("build.rs:2: the SDK has no header `acme/fft.h`"), HasSubstr("build.rs:4: ")));
  EXPECT_THAT(faults_of(held({})), ElementsAre(HasSubstr("unchecked: the SDK has no header `acme/fft.h`")));
}

TEST(Crates, TheScriptMayDemandARelease) {
  const auto faults = [](const std::string& script, const BindingSettings& settings) {
    return faults_of(held_to({{"build.rs", script}, {"lib.rs", R"(extern "C" { fn acme_run(); })"}},
                             "void acme_run(void);", settings));
  };
  const std::string exact = R"(const ACME_VERSION: &str = "2.8.0"; fn main() { check(); }
    fn check() { if env::var("SKIP").is_ok() { return; } if found != ACME_VERSION { panic!("no"); } })";
  EXPECT_THAT(faults(exact, {.sdk_version = "2.8.0+cu128"}), IsEmpty());
  EXPECT_THAT(
      faults(exact, {.sdk_version = "2.9.1"}),
      ElementsAre("build.rs:1: the build script demands release 2.8.0 and refuses 2.9.1, unless `SKIP` is set"));
  EXPECT_THAT(faults(exact, {.sdk_version = "2.9.1", .variables = {"SKIP"}}), IsEmpty());
  EXPECT_THAT(faults(replace_all(exact, "ACME", "OTHER"), {.sdk_version = "2.9.1"}), IsEmpty());
  EXPECT_THAT(faults(replace_all(exact, "panic", "println"), {.sdk_version = "2.9.1"}), IsEmpty());
  const std::string least = R"(fn main() { Config::new().atleast_version("1.10").probe("libacme").unwrap(); })";
  EXPECT_THAT(faults(least, {.sdk_version = "1.10.0"}), IsEmpty());
  EXPECT_THAT(faults(least, {.sdk_version = "1.9"}), ElementsAre(HasSubstr("1.10 or later")));
  EXPECT_THAT(faults(replace_all(least, "unwrap", "ok"), {.sdk_version = "1.9"}), IsEmpty());
}

TEST(Crates, TheScriptMayRefuseNewReleases) {
  const auto faults = [](const std::string& check, const std::string& release) {
    const std::string script =
        "fn main() { if other.is_some() {} else { if " + check + " } } fn refuse() -> ! { todo!() }";
    return faults_of(held_to({{"build.rs", script}, {"lib.rs", R"(extern "C" { fn acme_run(); })"}},
                             "void acme_run(void);", {.sdk_version = release}));
  };
  const std::string packed = "acme_version >= 0x4_0a_00_0 { refuse() }";
  EXPECT_THAT(faults(packed, "4.9.3"), IsEmpty());
  EXPECT_THAT(faults(packed, "4.10"),
              ElementsAre("build.rs:1: the build script demands a release before 4.10 and refuses 4.10"));
  EXPECT_THAT(faults("acme_major >= 4 { panic!() }", "5.0"), ElementsAre(HasSubstr("before 4 and")));
  for (const char* harmless : {"acme_version >= 0x4_00 { note() }", "other_version >= 0x4_00 { refuse() }",
                               "acme_version >= 0x0004_0000 { refuse() }"})
    EXPECT_THAT(faults(harmless, "5.0"), IsEmpty()) << harmless;
}

TEST(Crates, TheScriptMayKnowOnlySomeReleasesAndChooseAFeatureByThem) {
  const FileTree crate = {{"build.rs", R"(fn main() {
      let (major, minor) = if let Ok(given) = env::var("ACME_VERSION") { parse(given) } else { acme_found() };
      println!("cargo:rustc-cfg=feature=\"acme-{major}-{minor}\""); }
    fn acme_found() -> (u8, u8) { match ask() { "1.10" => (1, 10), "1.9" => (1, 9), v => panic!("{v}?"), } })"},
                          {"lib.rs", R"(extern "C" { fn acme_run(); #[cfg(feature = "acme-1-10")] fn acme_new(); })"}};
  const auto faults = [&](const std::string& release, const std::set<std::string>& variables = {}) {
    return faults_of(held_to(crate, "void acme_run(void);", {std::set<std::string>(), release, variables}));
  };
  EXPECT_THAT(faults("1.9.2"), IsEmpty());
  EXPECT_THAT(faults("1.10"), ElementsAre(HasSubstr("`acme_new` is declared, but")));
  EXPECT_THAT(faults("2.0"),
              ElementsAre("build.rs:4: the build script knows 2 releases from 1.9 to 1.10, and refuses 2.0"));
  EXPECT_THAT(faults("2.0", {"ACME_VERSION"}), IsEmpty());
}

TEST(Crates, KernelsAreUnchecked) {
  EXPECT_THAT(faults_of(held_to({{"build.rs", R"(fn main() { nvcc("add.cu"); })"},
                                 {"add.cu", "#include <acme/api.h>\nvoid run() { add<<<1, 1>>>(); }"}},
                                "")),
              ElementsAre("unchecked: the SDK is included by 1 CUDA source, which only nvcc compiles"));
}

TEST(Crates, ACxxBridgeIsCompiled) {
  const FileTree crate = {
      {"build.rs", R"(fn main() { cxx_build::bridge("src/lib.rs").file("src/glue.cpp").compile("glue"); })"},
      {"src/lib.rs", R"(#[cxx::bridge(namespace = "glue")] mod ffi {
        struct Job<'a> { part: Part, names: Vec<&'a str>, mode: Mode }
        struct Part { size: usize } enum Mode { Fast = -1 }
        extern "Rust" { type Sink; fn put(self: &mut Sink, text: String) -> Result<()>; }
        unsafe extern "C++" { include!("acme-sys/glue.h"); fn go(job: &Job, sink: &mut Sink) -> i32; }
        #[namespace = "acme"] unsafe extern "C++" { type Engine;
          fn stop(self: Pin<&mut Engine>, codes: i64); } })"},
      {"glue.h",
       "#pragma once\n#include <acme/api.h>\nnamespace glue { struct Job; struct Sink; int go(const Job&, Sink&); }\n"},
      {"src/glue.cpp",
       "#include \"acme-sys/src/lib.rs.h\"\nint glue::go(const Job& job, Sink& sink) {\n"
       "  sink.put(std::string(job.names[0]));\n  return acme::Engine().run(job.part.size);\n}\n"}};
  const std::string header = "#pragma once\nnamespace acme { struct Engine { int run(long); void stop(long); }; }";
  const Binding binding = held_to(crate, header);
  EXPECT_THAT(faults_of(binding), IsEmpty());
  EXPECT_THAT(binding.uses.symbols, ElementsAre("_ZN4acme6Engine3runEl", "_ZN4acme6Engine4stopEl"));
  EXPECT_THAT(faults_of(held_to(crate, replace_all(header, "run", "start"))),
              ElementsAre(HasSubstr("src/glue.cpp:4: no member named `run`")));
  EXPECT_THAT(faults_of(held_to(crate, replace_all(header, "stop(long", "stop(int"))),
              ElementsAre(HasSubstr("src/lib.rs:7: ")));
}

TEST(Crates, OfABundledLibraryOnlyTheBindingsUseCounts) {
  const std::string header = "int acme_order(int left, int right); int acme_idle(void);";
  FileTree crate = {{"acme/include/acme/api.h", header},
                    {"acme/tree/lock/api.h", "int tree_order(int left, int right);"},
                    {"lib.rs", R"(extern "C" { fn acme_order(left: i32, right: i32) -> i32; })"}};
  for (int i = 0; i < 11; ++i)
    crate[fmt::format("acme/tree/s{}.c", i)] = "#include <acme/api.h>\nint acme_order(void) { oops }";
  const Binding binding = held_to(crate, replace_all(header, "idle", "wait"));
  EXPECT_TRUE(binding.bundles_library);
  EXPECT_THAT(faults_of(binding), IsEmpty());
  EXPECT_THAT(binding.vendored, IsEmpty());
  EXPECT_THAT(held_to(crate, replace_all(header, "int left", "long left")).vendored,
              ElementsAre(testing::Field(&VendoredChange::entity, "acme_order")));

  // What bindgen declares is there for the crates above this one to call.
  crate["build.rs"] = R"(fn main() { bindgen::builder().header(folder() + "/acme/api.h").generate(); })";
  EXPECT_THAT(held_to(crate, header).vendored, IsEmpty());
  EXPECT_THAT(held_to(crate, replace_all(header, "idle", "wait")).vendored,
              ElementsAre(testing::Field(&VendoredChange::entity, "acme_idle")));
}

}  // namespace
}  // namespace abibot
