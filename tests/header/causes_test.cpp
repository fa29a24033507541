// Each case is a pair of edits of one text: the first is harmless or slight, and its near miss is not.

#include "analyzers/base/text/text.hpp"
#include "tests/header/changes.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct EditCase {
  std::string name;
  /// `[[old|new]]` marks what differs.
  std::string text;
  /// The breaks, with `; ` between them.
  std::string expected;
  std::string near_miss;
  std::string expected_of_near_miss;
};

std::ostream& operator<<(std::ostream& out, const EditCase& one) {
  return out << one.name;
}

std::string side_of(std::string text, bool old) {
  for (std::size_t open = text.find("[["); open != std::string::npos; open = text.find("[[")) {
    const std::size_t bar = text.find('|', open);
    const std::size_t close = text.find("]]", bar);
    text.replace(open, close + 2 - open,
                 old ? text.substr(open + 2, bar - open - 2) : text.substr(bar + 1, close - bar - 1));
  }
  return text;
}

HeaderChanges edited(const std::string& text) {
  return compare(model_of(side_of(text, true)), model_of(side_of(text, false)));
}

std::string breaks_of(const HeaderChanges& compared) {
  std::vector<std::string> lines;
  for (const Change& change : compared.changes) {
    if (change.impact != Impact::compatible) lines.push_back(line_of(change));
  }
  for (const Unchecked& item : compared.unchecked) lines.push_back("unchecked " + item.reason);
  return join(lines, "; ");
}

const std::vector<EditCase> kTemplateCases = {
    {"only_declared", "[[template <class T> T get(int);|]] void f();", "source function-removed get",
     "[[template <class T> T get(int); extern template int get<int>(int);|]] void f();", "binary function-removed get"},
    {"marked_for_export", "[[template <class T> void put(T) {}|]] void f();", "source function-removed put",
     "[[template <class T> __attribute__((visibility(\"default\"))) void put(T);|]] void f();",
     "binary function-removed put"},
    {"probe", "namespace detail { [[char test(int*); long test(...);|]] } void f();", "",
     "namespace detail { [[char test(int*);|]] } void f();", "binary function-removed detail::test"},
    {"renamed_parameter",
     "template <class T, int [[N|M]], int K = [[N|M]] + 1> struct A { T (&at())[ [[N|M]] ]; };"
     "template <int [[N|Size]]> struct A<char, [[N|Size]], 0> { void g() {} };"
     "template <class [[T|U]]> auto size([[T t|U u]]) -> decltype([[t|u]].size()) { return 0; }",
     "", "template <class T> auto size(T t) -> decltype(t.[[size|length]]()) { return 0; }",
     "source return-type-changed size"},
};

const std::vector<EditCase> kLayoutCases = {
    {"read_by_inline_code",
     "struct S { [[int z;|]] int a; }; void lib(const void*, int); inline void f(S* s) { lib(0, s->a); }",
     "source field-removed S::z",
     "struct S { [[int z;|]] int a; }; void lib(const void*, int); inline void f(S* s) { lib(s, 0); }",
     "binary layout-changed S"},
    {"cast_by_inline_code",
     "struct S { [[|int z;]] int a; }; inline int g(S*) { return 0; } void lib(long); inline void f(S* s) { lib(g(s)); "
     "}",
     "", "struct S { [[|int z;]] int a; }; void lib(long); inline void f(S* s) { lib((long)s); }",
     "binary layout-changed S"},
    {"member_handed_on",
     "struct I { [[|int z;]] int a; }; struct S { I* in; int n; }; void lib(int, ...); inline void f(S* s) { "
     "lib(s->n); }",
     "",
     "struct I { [[|int z;]] int a; }; struct S { I* in; int n; }; void lib(int, ...); inline void f(S* s) { lib(0, "
     "s->in); }",
     "binary layout-changed I"},
    {"derived_in_the_header",
     "struct B { virtual void run() = 0; }; struct D : B { void run() override {} [[|long z;]] long a; }; void f(B*);",
     "",
     "struct B { virtual void run() = 0; }; struct D : B { void run() override; [[|long z;]] long a; }; void f(B*);",
     "binary layout-changed D"},
    {"mask_within", "struct S { long flags, comp_mask [[|, b]]; }; void f(S*);", "",
     "struct S { long flags, cpu_mask [[|, b]]; }; void f(S*);", "binary layout-changed S"},
    {"mask_beside", "struct S { long a [[|, b]]; }; void f(S* options, int optmask);", "",
     "struct S { long a [[|, b]]; }; void f(S* options, int cpumask);", "binary layout-changed S"},
    {"reserved_behind", "struct I { long a [[|, b]]; }; struct S { I in; long reserved[ [[3|2]] ], z; }; void f(S*);",
     "", "struct I { long a [[|, b]]; }; struct S { I in; long reserved[3], z; }; void f(S*);",
     "binary layout-changed I"},
    {"room_in_union", "struct I { long a [[|, b]]; }; union S { I in; char pad[64]; }; void f(S*);", "",
     "struct I { long a [[|, b]]; }; union S { I in; char pad[64]; }; void f(S*); void g(I*);",
     "binary layout-changed I"},
    {"array_into_room", "struct S { int a[ [[2|3]] ], reserved[ [[4|3]] ]; }; void f(S*);", "",
     "struct S { int a[ [[2|3]] ], b[ [[4|3]] ]; }; void f(S*);", "binary layout-changed S"},
};

const std::vector<EditCase> kValueCases = {
    {"last_one", "enum E { A, [[|B,]] E_LASTONE, OLD_A = A }; void f(E);", "",
     "enum E { A, [[|B,]] E_OTHER }; void f(E);", "binary enumerator-value-changed E"},
    {"max_after_min", "enum E { SUM, [[|AVG,]] OP_MAX }; void f(E);", "",
     "enum E { SUM, OP_MIN, [[|AVG,]] OP_MAX }; void f(E);", "binary enumerator-value-changed E"},
    {"reserved_enumerator", "enum E { A, [[E_RESERVED1|B]], C[[, E_UNUSED|]] }; void f(E);", "",
     "enum E { A, [[X|B]], C }; void f(E);", "source enumerator-removed E"},
    {"scoped_enum", "enum class E { a, b [[|, c]] };", "", "enum class E { a, [[|c,]] b };",
     "source enumerator-value-changed E"},
    {"unnamed_counter", "enum { A, [[|B,]] KIND_MAX };", "", "enum { A, [[|B,]] KIND_OTHER };",
     "source constant-changed KIND_OTHER"},
    {"counting_macro", "#define NUM_KINDS [[2|3]]", "", "#define NUM_KINDS [[3|2]]", "source macro-changed NUM_KINDS"},
    {"family_end", "#define OPT_A 1\n#define OPT_B 2\n[[|#define OPT_C 3]]\n#define OPT_MAX [[2|3]]", "",
     "#define NAME_MIN 1\n#define NAME_MAX [[16|32]]", "source macro-changed NAME_MAX"},
    {"respelled",
     "enum { kFour = 4 };\n#define BIT(n) (1 << (n))\n#define A [[(long)(1<<2)|BIT(2)]]\n#define B [[4|kFour]]\n"
     "#define C [[\"ab\"|\"a\" \"b\"]]\n#define D [[0.5|5e-1]]\n#define E [[8|sizeof(long)]]\n#define F [['a'|97]]",
     "", "#define BIT(n) (1 << (n))\n#define A [[(long)(1<<2)|BIT(3)]]", "source macro-changed A"},
    {"no_expression", "#define OPEN namespace n {\n#define HALF (1\n#define TYPE [[int|long]]\n#define Z [[1|+1]]", "",
     "#define OPEN namespace n {\n#define HALF (1\n#define Z [[1|2]]", "source macro-changed Z"},
    {"stamp",
     "#define CXX_FLAGS \"[[-O2|-O3]]\"\n#define BANNER \"acme [[1.2.3|1.2.4]]\"\nconstexpr auto kId = "
     "\"[[0a1b2c3d|4e5f6a7b]]\";",
     "", "#define DEFAULT_FLAGS [[1|3]]\n#define KEY \"[[id|name]]\"",
     "source macro-changed DEFAULT_FLAGS; source macro-changed KEY"},
};

const std::vector<EditCase> kNameCases = {
    {"internal",
     "namespace n::detail { [[struct S {};|]] }\n[[#define _HELP 1|]]\n[[#define N_INTERNAL_JOIN(a) a|]]\nvoid f();",
     "", "namespace n { [[struct S {};|]] }\n[[#define N_INTERNAL_ERROR 1|]]\nvoid f();",
     "source macro-removed N_INTERNAL_ERROR; source type-removed n::S"},
    {"internal_tag", "struct _S { int [[a|b]]; };", "", "typedef struct _S { int [[a|b]]; } S;",
     "source field-renamed _S::a"},
    {"internal_base", "namespace detail { template <class T> struct B { [[void g() {}|]] }; }", "",
     "namespace detail { template <class T> struct B { [[void g() {}|]] }; } template <class T> struct D : "
     "detail::B<T> {};",
     "source function-removed detail::B<T>::g"},
    {"internal_moved", "namespace detail::[[a|b]] { struct S {}; } using detail::[[a|b]]::S;", "",
     "[[namespace detail { struct S {}; } using detail::S;|]] void f();", "source type-removed detail::S"},
    {"default_to_overload", "void f(int a, int b [[= 0|]]); [[|void f(int a);]]", "",
     "void f(int a, int b [[= 0|]]); [[|void f(char* a);]]", "source default-argument-changed f"},
    {"overload_to_default", "inline void f(int, int [[|= 0]]) {} [[inline void f(int) {}|]]", "",
     "void f(int, int [[|= 0]]); [[void f(int);|]]", "binary function-removed f"},
    {"using_directive",
     "namespace n { namespace [[v1|v2]] { struct S { virtual ~S(); }; void f(S*); } using namespace [[v1|v2]]; }",
     "binary inline-namespace-changed n::v1", "namespace n { namespace [[v1|v2]] { void f(); void g(); } }",
     "binary function-removed n::v1::f; binary function-removed n::v1::g"},
    {"namespace_alias", "namespace n_[[1|2]] { void f(); void g(); } namespace n = n_[[1|2]];",
     "binary inline-namespace-changed n_1", "namespace n_1 { void f(); [[void g();|]] } namespace n = n_1;",
     "binary function-removed n::g"},
};

class Edit : public testing::TestWithParam<EditCase> {};

TEST_P(Edit, IsToldFromItsNearMiss) {
  EXPECT_EQ(breaks_of(edited(GetParam().text)), GetParam().expected);
  EXPECT_EQ(breaks_of(edited(GetParam().near_miss)), GetParam().expected_of_near_miss);
}

INSTANTIATE_TEST_SUITE_P(Templates, Edit, testing::ValuesIn(kTemplateCases));
INSTANTIATE_TEST_SUITE_P(Layouts, Edit, testing::ValuesIn(kLayoutCases));
INSTANTIATE_TEST_SUITE_P(Values, Edit, testing::ValuesIn(kValueCases));
INSTANTIATE_TEST_SUITE_P(Names, Edit, testing::ValuesIn(kNameCases));

TEST(Edits, AFieldInPaddingIsListedAndOneInReservedRoomIsNot) {
  const auto changes = edited("struct S { int a; [[|char z;]] void* p; }; void f(S*);").changes;
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(line_of(changes[0]), "compatible layout-changed S");
  EXPECT_THAT(changes[0].effect, HasSubstr("padding"));
  EXPECT_THAT(edited("struct S { int a, [[reserved|z]]; void* p; }; void f(S*);").changes, IsEmpty());
}

TEST(Edits, ADefinitionThatShipsBesideTheHeaderIsStillTheLibrarys) {
  const auto breaks = [](const std::string& macro) {
    const auto side = [&](const std::string& qualifier) {
      return read_headers(
          {.tree = {{"log.h", "#pragma once\n" + macro + "\nstruct Log { void fail() " + qualifier + "; };\n"},
                    {"log-inl.h", "#include \"log.h\"\nMARK void Log::fail() " + qualifier + " {}\n"}}},
          {.language = "c++"});
    };
    return breaks_between(side(""), side("const"));
  };
  EXPECT_THAT(breaks("#define MARK"), ElementsAre("binary qualifiers-changed Log::fail"));
  EXPECT_THAT(breaks("#ifdef BUILT\n#define MARK\n#else\n#define MARK inline\n#endif"),
              ElementsAre("binary qualifiers-changed Log::fail"));
  EXPECT_THAT(breaks("#define MARK inline"), IsEmpty());
}

std::string breaks_with(const std::string& text, const ByName<Export>& before, const ByName<Export>& after) {
  const std::string common = "extern \"C\" { int acme_base(); " + text + " }";
  Exports exports{before, after};
  exports.before["acme_base"] = exports.after["acme_base"] = {};
  return breaks_of(compare(model_of(side_of(common, true)), model_of(side_of(common, false)), exports));
}

TEST(Exports, DecideWhetherARemovalBreaksABinary) {
  const ByName<Export> defined = {{"acme_x", {}}};
  for (const auto& [text, kind] :
       {std::pair("[[int acme_x();|]]", "function"), {"[[extern int acme_x;|]]", "variable"}}) {
    const std::string change = std::string(kind) + "-removed acme_x";
    EXPECT_EQ(breaks_with(text, defined, {}), "binary " + change);
    EXPECT_EQ(breaks_with(text, {}, {}), "source " + change);
    EXPECT_EQ(breaks_with(text, defined, defined), "source " + change);
    EXPECT_EQ(breaks_with(side_of(text, true), defined, {}), "binary " + change);
    EXPECT_EQ(breaks_with(side_of(text, true), defined, defined), "");
  }
}

TEST(Exports, AnOlderSymbolVersionKeepsItsOldTypes) {
  const std::string text = "struct S { [[|long z;]] long a; }; int acme_x(S*);";
  EXPECT_EQ(breaks_with(text, {{"acme_x", {"V1"}}}, {{"acme_x", {"V2", {"V1"}}}}), "");
  EXPECT_EQ(breaks_with(text, {{"acme_x", {"V1"}}}, {{"acme_x", {"V1"}}}), "binary layout-changed S");
}

TEST(Exports, ShowTheInstantiationsOfADeclaredTemplate) {
  const std::string text = "extern \"C++\" { [[template <class T> T get(int);|]] }";
  EXPECT_EQ(breaks_with(text, {{"_Z3getIiET_i", {}}}, {}), "binary function-removed get");
  EXPECT_EQ(breaks_with(text, {{"_Z3putIiET_i", {}}}, {}), "source function-removed get");
}

TEST(Exports, SayNothingOfHeadersWhoseLibraryIsElsewhere) {
  const auto side = [](const std::string& text) {
    return read_headers({.tree = {{"acme.h", "int acme_base(void);"}, {"gpu/acme.h", text}}}, {});
  };
  const ByName<Export> exports = {{"acme_base", {}}};
  EXPECT_EQ(breaks_of(compare(side("int acme_gpu(void);"), side(""), {exports, exports})),
            "binary function-removed acme_gpu");
}

}  // namespace
}  // namespace abibot
