#include "tests/header/changes.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

struct Fixture {
  /// The only break; for a compatible kind, the only change.
  std::string expected;
  std::string before;
  std::string after;
  /// A similar edit of `before` that breaks nothing; for a compatible kind, one that changes nothing.
  std::string near_miss;
  /// Follows each of the three.
  std::string rest;
};

std::ostream& operator<<(std::ostream& out, const Fixture& fixture) {
  return out << fixture.before << " -> " << fixture.after;
}

const std::vector<Fixture> kFunctionFixtures = {
    {"compatible function-added g", "void f();", "void f(); void g();", "void f(); void f();"},
    {"binary function-removed g", "void f(); void g();", "void f();", "void g(); void f();"},
    {"source function-removed g", "inline void g() {}", "int unrelated();", "inline void g() noexcept {}"},
    {"source function-removed operator==", "struct S { friend bool operator==(S, S) { return true; } };",
     "struct S {};", "struct S {}; inline bool operator==(S, S) { return true; }"},
    {"binary function-inlined f", "int f();", "inline int f() { return 1; }", "extern int f();"},
    {"binary function-deleted f", "void f(int);", "void f(int) = delete;", "void f(int); void f(long) = delete;"},
    {"binary parameters-changed f", "void f(unsigned a);", "void f(unsigned long a);", "void f(const unsigned b);"},
    {"binary parameters-changed f", R"(extern "C" void f(int);)", R"(extern "C" void f(double);)",
     R"(typedef int I; extern "C" void f(I);)"},
    {"binary parameters-changed f", R"(extern "C" void f(void (*)(int));)", R"(extern "C" void f(void (*)(float));)",
     R"(extern "C" void f(void callback(int code));)"},
    {"binary return-type-changed f", "int f();", "double f();", "auto f() -> int;"},
    {"binary qualifiers-changed S::f", "struct S { void f(); };", "struct S { void f() const; };",
     "struct S { void f(); void f() const; };"},
    {"binary qualifiers-changed S::f", "struct S { void f() &; };", "struct S { void f() &&; };",
     "struct S { void f() & noexcept; };"},
    {"binary static-changed S::f", "struct S { void f(int); };", "struct S { static void f(int); };",
     "struct S { void f(int); static void g(int); };"},
    {"binary calling-convention-changed f", "void f(int);", "__attribute__((ms_abi)) void f(int);",
     "__attribute__((sysv_abi)) void f(int);"},
    {"binary linkage-changed f", R"(extern "C" void f();)", "void f();", R"(extern "C" { void f(); })"},
    {"binary symbol-changed f", "void f();", R"(void f() __asm__("f_v2");)", R"(void f() __asm__("_Z1fv");)"},
    {"binary visibility-changed f", "void f();", R"(__attribute__((visibility("hidden"))) void f();)",
     R"(__attribute__((visibility("default"))) void f();)"},
    {"binary made-pure S::f", "struct S { virtual ~S(); virtual void f(); };",
     "struct S { virtual ~S(); virtual void f() = 0; };", "struct S { virtual ~S(); virtual void f(void); };"},
    {"source made-explicit S::S", "struct S { S(int); };", "struct S { explicit S(int); };",
     "struct S { S(int); explicit S(char*); };"},
    {"source made-final S", "struct S { int a; };", "struct S final { int a; };", "class S { public: int a; };"},
    {"source noexcept-removed f", "void f() noexcept;", "void f();", "void f() noexcept(true);"},
    {"source access-narrowed S::f", "class S { protected: void f(); };", "class S { void f(); };",
     "class S { public: void f(); };"},
    {"source default-argument-changed f", "void f(int a = 16);", "void f(int a = 8);", "void f(int a = 0x10);"},
    {"compatible inline-body-changed f", "inline int f() { return 1; }", "inline int f() { return 2; }",
     "inline int f() {\n  return 1;  // One.\n}"},
};

const std::vector<Fixture> kValueFixtures = {
    {"compatible variable-added b", "extern int a;", "extern int a, b;", "extern int a; extern int a;"},
    {"binary variable-removed b", "extern int a, b;", "extern int a;", "extern int b, a;"},
    {"binary variable-type-changed a", "extern int a;", "extern long a;", "extern signed a;"},
    {"binary variable-type-changed a", "extern int a[4];", "extern int a[8];", "extern int a[2 * 2];"},
    {"binary thread-local-changed a", "extern int a;", "extern thread_local int a;",
     "extern int a; extern thread_local int b;"},
    {"source constant-changed k", "constexpr int k = 4;", "constexpr int k = 5;", "constexpr int k = 1 << 2;"},
    {"binary enum-size-changed E", "enum E : int { a };", "enum E : long { a };", "enum E : int { a, b };", "E f();"},
    {"source enum-made-scoped E", "enum E : int { a };", "enum class E : int { a };", "enum E : signed { a };"},
    {"compatible enumerator-added E", "enum class E { a };", "enum class E { a, b };", "enum class E { a = 0 };"},
    {"binary enumerator-removed E", "enum class E { a, b };", "enum class E { a };", "enum class E { b = 1, a = 0 };",
     "void f(E);"},
    {"binary enumerator-value-changed E", "enum E { a, b, c, E_COUNT };", "enum E { a, z, b, c, E_COUNT };",
     "enum E { a, b, c, z, E_COUNT };", "void f(E);"},
    {"binary alias-changed I", "using I = int;", "using I = long;", "typedef int I;", "void f(I); void g(I*);"},
    {"source alias-removed I", "using I = int; void f();", "void f();", "using J = int; using I = J; void f();"},
    {"binary template-parameters-changed L", "template <class T = int> struct L { T t; };",
     "template <class T = long> struct L { T t; };", "template <typename U = int> struct L { U t; };", "void f(L<>);"},
    {"binary inline-namespace-changed n::v1", "namespace n { inline namespace v1 { void f(); void g(); } }",
     "namespace n { inline namespace v2 { void f(); void g(); } }",
     "namespace n { inline namespace v1 { void g(); } inline namespace v1 { void f(); } }"},
    {"binary abi-tag-changed S", "struct S {};", R"(struct [[gnu::abi_tag("v2")]] S {};)", "struct [[nodiscard]] S {};",
     "void f(S*); void g(S&);"},
    {"compatible macro-added B", "#define A 1", "#define A 1\n#define B 2", "#define A 1\n#define B 2\n#undef B"},
    {"source macro-removed B", "#define A 1\n#define B 2", "#define A 1", "#define B 2\n#define A 1"},
    {"source macro-changed A", "#define A 16\n#define ACME_VERSION 1", "#define A 17\n#define ACME_VERSION 1",
     "#define A (0x10)\n#define ACME_VERSION 2"},
};

const std::vector<Fixture> kRecordFixtures = {
    {"compatible type-added T", "struct S {};", "struct S {}; struct T {};", "class S {};"},
    {"source type-removed T", "struct S {}; struct T {};", "struct S {};", "struct T {}; struct S {};"},
    {"binary layout-changed S", "struct S { int a, b; };", "struct S { int a, z, b; };", "struct S { int a; int b; };",
     "struct Outer { S s; int after; }; void f(S*); void g(Outer&);"},
    {"binary layout-changed S", "struct S { int a; int reserved[3]; };", "struct S { int a, b; int reserved[3]; };",
     "struct S { int a, b; int reserved[2]; };", "void f(S*);"},
    {"binary layout-changed S", "struct S { char a; int b; };", "struct [[gnu::packed]] S { char a; int b; };",
     "struct alignas(4) S { char a; int b; };", "void f(S*);"},
    {"binary layout-changed S", "struct S { long a, b; };", "struct alignas(16) S { long a, b; };",
     "struct alignas(8) S { long a, b; };", "void f(S*);"},
    {"binary layout-changed S", "struct S { unsigned a : 3, b : 5; };", "struct S { unsigned a : 4, b : 4; };",
     "struct S { unsigned a : 3; unsigned b : 5; };", "void f(S*);"},
    {"binary layout-changed U", "union U { int a; };", "union U { int a; double b; };", "union U { int a; short b; };",
     "void f(U*);"},
    {"binary layout-changed S", "struct S { int n; char d[]; };", "struct S { int n, m; char d[]; };",
     "struct S { int n; char d[0]; };", "void f(S*);"},
    {"binary layout-changed D", "struct A { int a; }; struct B { int b; }; struct E {}; struct D : A, B {};",
     "struct A { int a; }; struct B { int b; }; struct E {}; struct D : B, A {};",
     "struct A { int a; }; struct B { int b; }; struct E {}; struct D : A, B, E {};", "void f(D*);"},
    {"binary layout-changed D", "struct A { int a; }; struct D : A {};",
     "struct A { int a; }; struct D : virtual A {};", "struct A { int a; }; class D : public A {};", "void f(D*);"},
    {"binary layout-changed B", "struct B { B(); long a; char b; };", "struct B { B(); long a; char b, c; };",
     "struct B { B(); long a; char b; static char c; };", "struct D : B { char d; }; void f(D*);"},
    {"binary passing-changed S", "struct S { int a; };", "struct S { int a; ~S(); };",
     "struct S { int a; ~S() = default; };", "void f(S);"},
    {"binary vtable-changed S", "struct S { virtual void a(); virtual void b(); };",
     "struct S { virtual void b(); virtual void a(); };",
     "struct S { void c(); virtual void a(); virtual void b(); };"},
    {"binary vtable-changed D", "struct B { virtual void a(); }; struct D : B { virtual void b(); };",
     "struct B { virtual void a(); }; struct D : B { virtual void z(); virtual void b(); };",
     "struct B { virtual void a(); }; struct D : B { void a() override; virtual void b(); };"},
    {"source base-removed D", "struct E {}; struct D : E { int a; };", "struct E {}; struct D { int a; };",
     "struct E {}; struct F {}; struct D : F, E { int a; };", "void f(D*);"},
    {"source field-renamed S::a", "class S { public: int a; private: int p; };",
     "class S { public: int b; private: int p; };", "class S { public: int a; private: int q; };", "void f(S*);"},
    {"source field-removed U::b", "union U { long a; int b; };", "union U { long a; };", "union U { int b; long a; };",
     "void f(U*);"},
    {"binary field-type-changed S::a", "struct S { int a; };", "struct S { float a; };",
     "using I = int; struct S { I a; };", "void f(S*);"},
    {"binary field-type-changed S::call", "struct S { int (*call)(int); };", "struct S { int (*call)(double); };",
     "struct S { int (*call)(int code); };", "void f(S*);"},
};

class Kind : public testing::TestWithParam<Fixture> {};

TEST_P(Kind, IsFoundAloneAndItsNearMissIsSilent) {
  const Fixture& fixture = GetParam();
  const auto before = model_of(fixture.before + "\n" + fixture.rest);
  const auto after = model_of(fixture.after + "\n" + fixture.rest);
  const auto near_miss = model_of(fixture.near_miss + "\n" + fixture.rest);
  const auto reported = fixture.expected.starts_with("compatible") ? changes_between : breaks_between;

  EXPECT_THAT(reported(before, after), testing::ElementsAre(fixture.expected));
  EXPECT_THAT(reported(before, near_miss), testing::IsEmpty());
  for (const HeaderModel* model : {&before, &after, &near_miss}) {
    EXPECT_THAT(unread_headers(*model), testing::IsEmpty());
    EXPECT_THAT(changes_between(*model, *model), testing::IsEmpty());
  }
  for (const Change& change : compare(before, after).changes) EXPECT_THAT(change.effect, testing::EndsWith("."));
}

INSTANTIATE_TEST_SUITE_P(Functions, Kind, testing::ValuesIn(kFunctionFixtures));
INSTANTIATE_TEST_SUITE_P(Values, Kind, testing::ValuesIn(kValueFixtures));
INSTANTIATE_TEST_SUITE_P(Records, Kind, testing::ValuesIn(kRecordFixtures));

TEST(Kinds, EachHasAFixture) {
  std::string all;
  for (const auto* fixtures : {&kFunctionFixtures, &kValueFixtures, &kRecordFixtures}) {
    for (const Fixture& fixture : *fixtures) all += fixture.expected + "\n";
  }
  for (int kind = 0; kind <= static_cast<int>(ChangeKind::macro_changed); ++kind) {
    EXPECT_THAT(all, testing::HasSubstr(" " + std::string(to_string(static_cast<ChangeKind>(kind))) + " "));
  }
}

}  // namespace
}  // namespace abibot
