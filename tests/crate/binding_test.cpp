#include "abibot/binding.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

HeaderSource sdk_of(std::string_view header) {
  return {.tree = {{"include/acme.h", std::string(header)}}};
}

Binding fit_crate(const FileTree& crate, std::string_view header) {
  return analyze_binding(crate, sdk_of(header), {.paths = {"include"}});
}

std::vector<std::string> lines_of(const std::vector<BindingError>& errors) {
  std::vector<std::string> lines;
  lines.reserve(errors.size());
  for (const BindingError& error : errors) lines.push_back(to_string(error.location) + ": " + error.message);
  return lines;
}

constexpr std::string_view kCppSdk = R"(#pragma once
#define ACME_LIMIT 8
namespace acme {
struct Config { int threads = 1; long timeout = 0; };
struct Idle { int a; };
enum class Mode { fast, safe };
template <class T> struct List {
  List();
  virtual ~List() = default;
  virtual void add(const T& item);
  virtual T& at(unsigned index);
};
struct Sink { virtual ~Sink(); virtual void put(int byte); virtual void flush(); };
struct Agent {
  explicit Agent(const Config& config);
  ~Agent();
  void send(int fd);
  void send(const char* name);
  void ping() { hidden(); }
  void hidden();
  void idle(Idle* idle);
};
extern int verbosity;
Sink* sink(Mode mode);
})";

constexpr std::string_view kWrapper = R"(#include "acme.h"
extern "C" int shim_run() {
  acme::Agent agent{acme::Config()};
  agent.send(ACME_LIMIT);
  agent.ping();
  acme::List<int> list;
  acme::sink(acme::Mode::safe)->flush();
  return acme::verbosity;
})";

const Binding& wrapper_binding() {
  static const Binding binding = fit_crate({{"wrapper.cpp", std::string(kWrapper)}}, kCppSdk);
  return binding;
}

TEST(Binding, NeedsTheSymbolsThatGccLeavesUndefined) {
  const TemporaryFolder folder;
  write_tree(folder.path(), {{"acme.h", std::string(kCppSdk)}, {"wrapper.cpp", std::string(kWrapper)}});
  const std::string listing =
      must_run(fmt::format("cd {} && g++ -O0 -c wrapper.cpp && nm -uj wrapper.o | grep acme", folder.path().string()));
  const auto one_form = [](std::string_view symbol) {
    return replace_all(replace_all(symbol, "C2E", "C1E"), "D2E", "D1E");
  };
  std::set<std::string> undefined;
  std::set<std::string> found;
  for (const std::string_view symbol : split_lines(listing)) undefined.insert(one_form(symbol));
  for (const std::string& symbol : wrapper_binding().uses.symbols) found.insert(one_form(symbol));
  EXPECT_THAT(wrapper_binding().errors, IsEmpty());
  EXPECT_THAT(undefined, Contains("_ZN4acme4ListIiE2atEj")) << "the vtable refers to it, though nothing calls it";
  EXPECT_EQ(found, undefined);
}

TEST(Binding, KnowsItsLayoutsAndVtables) {
  const BindingUses& uses = wrapper_binding().uses;
  EXPECT_THAT(uses.vtables, ElementsAre("acme::List<int>", "acme::Sink"));
  EXPECT_THAT(uses.layouts, IsSupersetOf({"acme::Agent", "acme::Config"}));
  EXPECT_THAT(uses.layouts, Not(Contains("acme::Idle")));
  EXPECT_THAT(uses.entities, IsSupersetOf({"ACME_LIMIT", "acme::Mode::safe"}));
}

TEST(Binding, IsTouchedOnlyByChangesToWhatItUses) {
  struct Case {
    std::string_view from;
    std::string_view to;
    bool touched;
  };
  const std::vector<Case> cases = {
      {"send(int fd)", "send(long fd)", true},
      {"send(const char* name)", "send(const char* name, int size)", false},
      {"void hidden();", "void hidden(int depth = 0);", true},
      {"at(unsigned index)", "at(unsigned long index)", true},
      {"int threads = 1;", "long retries = 0; int threads = 1;", true},
      {"struct Idle { int a;", "struct Idle { int b; int a;", false},
      {"virtual void put(int byte);", "virtual void open(); virtual void put(int byte);", true},
      {"fast, safe", "fast, slow, safe", true},
      {"extern int verbosity", "extern long verbosity", true},
      {"void idle(Idle* idle);", "", false},
      {"extern int", "void added(); extern int", false},
  };
  const HeaderModel before = read_headers(sdk_of(kCppSdk), {});
  for (const auto& [from, to, touched] : cases) {
    const auto changes = compare(before, read_headers(sdk_of(replace_all(kCppSdk, from, to)), {})).changes;
    EXPECT_FALSE(changes.empty()) << from;
    EXPECT_EQ(std::ranges::any_of(changes, [](const Change& one) { return touches(one, wrapper_binding().uses); }),
              touched)
        << from;
  }
}

TEST(Binding, NamesEachCompileError) {
  const Binding binding = fit_crate({{"wrapper.cpp", std::string(kWrapper)}}, replace_all(kCppSdk, "ping", "probe"));
  EXPECT_THAT(lines_of(binding.errors), ElementsAre("wrapper.cpp:5: no member named `ping` in `acme::Agent`"));
  EXPECT_EQ(binding.error_count, 1);
}

TEST(Binding, LooksIntoTheStandardLibrarysTemplates) {
  const FileTree crate = {{"wrapper.cpp",
                           "#include <memory>\n#include <acme.h>\n"
                           "void* make() { return std::make_unique<acme::Agent>(acme::Config()).release(); }"}};
  EXPECT_THAT(fit_crate(crate, kCppSdk).uses.symbols, Contains("_ZN4acme5AgentC1ERKNS_6ConfigE"));
  EXPECT_THAT(lines_of(fit_crate(crate, replace_all(kCppSdk, "& config", "& config, int rank")).errors),
              ElementsAre("wrapper.cpp:3: no matching constructor for initialization of `acme::Agent`"));
}

TEST(Binding, CountsErrorsPastTheLimitWithoutListingThem) {
  std::string source = "#include <acme.h>\n";
  for (std::size_t i = 0; i <= kBindingErrorLimit; ++i) source += fmt::format("int v{0} = ACME_GONE_{0};\n", i);
  const Binding binding = fit_crate({{"shim.c", source}}, "int acme_open(void);");
  EXPECT_EQ(binding.error_count, kBindingErrorLimit + 1);
  EXPECT_EQ(binding.errors.size(), kBindingErrorLimit);
}

TEST(Binding, TakesACallOfAnUndeclaredCFunctionForAnError) {
  const Binding binding =
      fit_crate({{"shim.c", "#include <acme.h>\nint f(void) { return acme_gone(); }"}}, "int acme_open(void);");
  EXPECT_THAT(lines_of(binding.errors), ElementsAre(HasSubstr("shim.c:2: call to undeclared function `acme_gone`")));
}

TEST(Binding, UsesTheScriptsMacrosAndStandard) {
  const FileTree crate = {{"build.rs", R"(fn main() { b.file("w.cpp").flag("-std=c++20").define("SLOTS", "2"); })"},
                          {"w.cpp", "#include <acme.h>\nconsteval int slots() { return SLOTS; }"}};
  const Binding binding = fit_crate(crate, kCppSdk);
  EXPECT_THAT(binding.sources, ElementsAre("w.cpp"));
  EXPECT_THAT(lines_of(binding.errors), IsEmpty());
}

TEST(Binding, TellsAMissingSdkHeaderFromAMissingThirdPartyOne) {
  const Binding gone = fit_crate({{"w.c", "#include <acme_extra.h>\nacme_extra_t x;"}}, "int acme_open(void);");
  EXPECT_THAT(lines_of(gone.errors), ElementsAre("w.c:1: the SDK has no header `acme_extra.h`"));
  const Binding foreign =
      fit_crate({{"w.c", "#include <acme.h>\n#include <other/log.h>\nlog_t x;"}}, "int acme_open(void);");
  EXPECT_THAT(foreign.errors, IsEmpty());
  EXPECT_THAT(foreign.unchecked, ElementsAre(Unchecked{"w.c",
                                                       "it needs `other/log.h`, which neither the crate nor the "
                                                       "SDK holds; 1 compile error may come from that",
                                                       {},
                                                       Unchecked::Kind::opaque,
                                                       {Subject::Kind::crate, "w.c"}}));
}

TEST(Binding, ReadsNoFileOfTheMachine) {
  const TemporaryFolder folder;
  write_tree(folder.path(), {{"outside.h", "#error leaked\n"}});
  const std::string source = fmt::format("#include <acme.h>\n#include \"{}/outside.h\"\n", folder.path().string());
  const Binding binding = fit_crate({{"w.c", source}}, "int acme_open(void);");
  EXPECT_THAT(binding.errors, IsEmpty());
  EXPECT_THAT(binding.unchecked.at(0).reason, HasSubstr("neither the crate nor the SDK holds"));
}

TEST(Binding, TakesAnSdkFromAFolder) {
  const TemporaryFolder folder;
  write_tree(folder.path(), sdk_of(kCppSdk).tree);
  const Binding binding = analyze_binding({{"wrapper.cpp", std::string(kWrapper)}}, {.folder = folder.path()}, {});
  EXPECT_EQ(binding.uses.symbols, wrapper_binding().uses.symbols);
}

TEST(Binding, IsUncheckedIfNothingInTheCrateMeetsTheSdk) {
  const Binding binding = fit_crate({{"src/lib.rs", "pub fn f() {}"}}, kCppSdk);
  EXPECT_THAT(binding.unchecked.at(0).reason, HasSubstr("no C or C++ source of the crate includes the SDK's headers"));
}

constexpr std::string_view kCSdk = R"(struct acme_options { int flags; };
struct acme_stats { int calls; };
int acme_open(struct acme_options* options);
int acme_read(int handle, char* bytes, int size);
int acme_count(struct acme_stats* stats);
static inline int acme_ok(int status) { return status == 0; }
)";

TEST(Binding, HoldsPregeneratedDeclarationsToTheSdk) {
  const FileTree crate = {{"shim.c", "int acme_shim(void) { return 0; }"}, {"src/bindings.rs", R"(extern "C" {
    pub fn acme_open(options: *mut acme_options) -> c_int;
    pub fn acme_read(handle: c_int, bytes: *mut c_char) -> c_int;
    pub fn acme_close(handle: c_int);
    pub fn acme_ok(status: c_int) -> c_int;
    pub fn acme_shim() -> c_int;
    pub fn malloc(size: usize) -> *mut c_void;
    #[cfg(feature = "v2")] pub fn acme_later();
  }
  #[repr(C)] pub struct acme_options { pub flags: c_int })"}};
  const Binding binding = fit_crate(crate, kCSdk);
  EXPECT_THAT(
      lines_of(binding.mismatches),
      ElementsAre("src/bindings.rs:3: `acme_read` is declared with 2 parameters, but the SDK's takes 3",
                  "src/bindings.rs:4: `acme_close` is declared, but the SDK has no such function",
                  "src/bindings.rs:5: `acme_ok` is defined in the SDK's headers, so the library need not export it"));
  EXPECT_THAT(binding.unchecked.at(0).reason, HasSubstr("`acme_later`, which only some configurations"));
  EXPECT_THAT(binding.uses.symbols, Contains("acme_open"));
  EXPECT_THAT(binding.uses.layouts, ElementsAre("acme_options"));
}

TEST(Binding, HoldsRestatedStructsToTheOrderOfTheSdksFields) {
  const FileTree crate = {{"lib.rs", R"(extern "C" { fn acme_open(); }
    #[repr(C)] struct inserted { a: i32, b: i32 }
    #[repr(C)] struct removed { a: i32, b: i32, c: i32 }
    #[repr(C)] struct aliased { kind: i32, a: i32, b: i32 }
    #[repr(C)] struct appended { a: i32 }
    #[repr(C)] struct in_padding { a: i32, b: i64 }
    #[repr(C)] struct merged { a: i32, blob: [u8; 8], b: i32 }
    #[repr(C)] struct spare { a: i32, reserved: [i32; 2], b: i32 }
    #[repr(C)] struct bits { _bitfield_1: u32, b: i32 })"}};
  const Binding binding = fit_crate(crate, R"(void acme_open(void);
    struct inserted { int a, x, b; }; struct removed { int a, c; }; typedef struct tag { int type, b, a; } aliased;
    struct appended { int a, b; }; struct in_padding { int a, x; long b; }; struct merged { int a, x, y, b; };
    struct spare { int a, x, reserved[1], b; }; struct bits { int x : 1, y : 1, b; };)");
  EXPECT_THAT(lines_of(binding.mismatches),
              ElementsAre("lib.rs:2: `inserted` is declared with `b` as field 2, but the SDK's has `x` there",
                          "lib.rs:3: `removed` is declared with `b` as field 2, but the SDK's has `c` there",
                          "lib.rs:4: `aliased` is declared with `a` as field 2, but the SDK's has `b` there"));
}

TEST(Binding, DoesNotCallAFunctionMissingThatAParseErrorMayHide) {
  const Binding binding = fit_crate({{"src/lib.rs", R"(extern "C" { fn acme_close(h: u8); })"}},
                                    std::string(kCSdk) + "#include <other/types.h>\nvoid acme_close(other_t handle);");
  EXPECT_THAT(binding.mismatches, IsEmpty());
  EXPECT_THAT(binding.unchecked.at(0).reason, HasSubstr("`acme_close` may be in a header"));
}

TEST(Binding, ComparesVendoredHeadersWithTheSdks) {
  const FileTree crate = {
      {"vendor/acme.h", std::string(kCSdk)},
      {"shim.c", "#include \"acme.h\"\nint f(void) { struct acme_options o = {0}; return acme_open(&o); }"}};
  EXPECT_THAT(fit_crate(crate, std::string(kCSdk) + "int acme_new(void);").vendored, IsEmpty());
  const Binding binding = fit_crate(
      crate, replace_all(replace_all(kCSdk, "{ int flags", "{ long id; int flags"), "int calls", "long calls"));
  std::vector<std::string> changes;
  changes.reserve(binding.vendored.size());
  for (const VendoredChange& one : binding.vendored)
    changes.push_back(fmt::format("{} {} {}", one.header, one.entity, one.used));
  EXPECT_THAT(changes, ElementsAre("vendor/acme.h acme_options true", "vendor/acme.h acme_stats false"));
}

}  // namespace
}  // namespace abibot
