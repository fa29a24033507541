#include "tests/header/changes.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> breaks_in(const std::string& before, const std::string& after, const char* language = "c++") {
  return breaks_between(model_of(before, {.language = language}), model_of(after, {.language = language}));
}

TEST(Compare, ATemplateIsSeenThroughItsInstantiationsAndTypesKeepTheirSpelling) {
  const auto list = [](const std::string& index) {
    return model_of("#include <cstddef>\ntemplate <class T> struct List { T& at(" + index +
                    " index); };\nusing Ints = List<int>; using Chars = List<char>;");
  };
  const auto changes = compare(list("unsigned int"), list("size_t")).changes;
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(line_of(changes[0]), "binary parameters-changed List<T>::at");
  EXPECT_THAT(changes[0].after, HasSubstr("size_t"));
  EXPECT_THAT(changes[0].symbols, Contains(SymbolChange{"List<int>::at", "_ZN4ListIiE2atEj", "_ZN4ListIiE2atEm"}));
  EXPECT_EQ(changes[0].symbols.size(), 2);
}

TEST(Compare, AGrownStructIsOneChangeWithWhatFollowsBeneathIt) {
  const std::string rest = "struct Outer { S s; int after; }; void f(S*); void g(Outer&); void h(int);";
  const auto changes =
      compare(model_of("struct S { int a, b; };" + rest), model_of("struct S { int a, z, b; };" + rest)).changes;
  ASSERT_EQ(changes.size(), 1);
  EXPECT_THAT(changes[0].names, Contains("Outer"));
  EXPECT_THAT(changes[0].details, Contains(HasSubstr("`b`")));
  std::vector<std::string> symbols;
  for (const Affected& affected : changes[0].affected) symbols.push_back(affected.symbol);
  EXPECT_THAT(symbols, testing::UnorderedElementsAre("_Z1fP1S", "_Z1gR5Outer"));
}

TEST(Compare, ATypeThatNoFunctionReachesBreaksNoBinary) {
  EXPECT_THAT(breaks_in("struct S { int a; }; void f();", "struct S { long z; int a; }; void f();"), IsEmpty());
}

TEST(Compare, ATypeThatOnlyTheLibraryMakesAndReadsMayGrow) {
  const auto opaque = [](const std::string& fields) {
    return "class S { S(); S(const S&); " + fields + " public: static S* make(); void use(); };";
  };
  EXPECT_THAT(breaks_in(opaque("int a;"), opaque("long z; int a;")), IsEmpty());
}

TEST(Compare, FieldsMayMoveIntoANewBase) {
  EXPECT_THAT(
      breaks_in("struct S { long a, b; }; void f(S);", "struct B { long a; }; struct S : B { long b; }; void f(S);"),
      IsEmpty());
}

TEST(Compare, TheSameBytesUnderAnotherGroupingBreakOnlySource) {
  const auto holding = [](const std::string& field) {
    return "struct Link { Link* next; Link* back; }; struct Pair { double a, b; }; struct S { " + field +
           "; }; void f(S*);";
  };
  EXPECT_THAT(breaks_in(holding("void* q[2]"), holding("Link q")), ElementsAre("source field-type-changed S::q"));
  EXPECT_THAT(breaks_in(holding("void* q[2]"), holding("Pair q")), ElementsAre("binary field-type-changed S::q"));
  EXPECT_THAT(breaks_in(holding("void* q[3]"), holding("union { Link link; void* all[3]; } u")),
              ElementsAre("source field-renamed S::q"));
}

TEST(Compare, AStructThatStatesItsExtentMayGrowAtItsEndBehindAPointer) {
  const auto grown = [](const std::string& fields, const std::string& use) {
    return breaks_in("struct S { long field_mask, a; };" + use, "struct S { long field_mask, " + fields + "; };" + use);
  };
  EXPECT_THAT(grown("a, b", "void f(S*);"), IsEmpty());
  EXPECT_THAT(grown("b, a", "void f(S*);"), ElementsAre("binary layout-changed S"));
  EXPECT_THAT(grown("a, b", "void f(S);"), ElementsAre("binary layout-changed S"));
  EXPECT_THAT(grown("a, b", "struct T { S s; int z; }; void f(T*);"), ElementsAre("binary layout-changed S"));
}

TEST(Compare, AStructThatOnlyAnAllocatorMakesMayGrowAtItsEnd) {
  const auto grown = [](const std::string& fields, const std::string& use) {
    const std::string rest = "typedef struct S S; void use(S*); " + use;
    return breaks_in("struct S { long a; };" + rest, "struct S { long " + fields + "; };" + rest, "c");
  };
  EXPECT_THAT(grown("a, b", "S* s_alloc(void);"), IsEmpty());
  EXPECT_THAT(grown("a, b", "int s_create(S** made);"), IsEmpty());
  for (const char* use :
       {"S* s_find(void);", "S* s_alloc(S* storage);", "S* s_alloc(void); void s_init(S*);",
        "S* s_alloc(void); void copy(S);", "S* s_alloc(void); struct T { S s; }; void f(struct T*);"}) {
    EXPECT_THAT(grown("a, b", use), ElementsAre("binary layout-changed S")) << use;
  }
  EXPECT_THAT(grown("b, a", "S* s_alloc(void);"), ElementsAre("binary layout-changed S"));
}

TEST(Compare, WhatAnAllocatedStructPointsToIsTheLibrarysUnlessItHoldsCallbacks) {
  const auto grown = [](const std::string& field) {
    const std::string rest =
        "}; struct Info { struct Part* part; }; struct Info* info_new(void); void f(struct Info*);";
    return breaks_in("struct Part {" + field + rest, "struct Part {" + field + "long more;" + rest, "c");
  };
  EXPECT_THAT(grown("long a;"), IsEmpty());
  EXPECT_THAT(grown("void (*call)(void);"), ElementsAre("binary layout-changed Part"));
}

TEST(Compare, FieldsThatACommentCallsInternalMayChange) {
  const auto cut = [](const std::string& comment, const std::string& use) {
    const std::string start = "struct S { long a; /* " + comment + " */ long ";
    return breaks_in(start + "b, c; };" + use, start + "c; };" + use, "c");
  };
  const std::string handed = "struct S* find(void); void use(struct S*);";
  EXPECT_THAT(cut("< private >", handed), IsEmpty());
  EXPECT_THAT(cut("The fields below are not public.", handed), IsEmpty());
  EXPECT_THAT(cut("The fields below are public.", handed), ElementsAre("binary layout-changed S"));
  EXPECT_THAT(cut("< private > */ long z; /*< public >", handed), ElementsAre("binary layout-changed S"));
  EXPECT_THAT(cut("< private >", "void fill(struct S*);"), ElementsAre("binary layout-changed S"));
}

TEST(Compare, AFunctionThatAMacroLeadsToANumberedOneKeepsItsOldTypes) {
  const auto first = model_of("struct Info { long a; }; int get(struct Info*);", {.language = "c"});
  const auto leading_to = [](const std::string& name) {
    return model_of("struct Info { long z, a; }; int " + name + "(struct Info*);\n#define get " + name,
                    {.language = "c"});
  };
  EXPECT_THAT(breaks_between(first, leading_to("get_v2")), IsEmpty());
  EXPECT_THAT(changes_between(first, leading_to("get_v2")), Contains("compatible symbol-changed get"));
  EXPECT_THAT(changes_between(leading_to("get_v2"), leading_to("get_v3")),
              Contains("compatible symbol-changed get_v2"));
  EXPECT_THAT(breaks_between(leading_to("get_v3"), leading_to("get_v2")), Contains("binary function-removed get_v3"));
  EXPECT_THAT(breaks_between(first, leading_to("fetch")), Contains("binary function-removed get"));
}

TEST(Compare, ACopyConstructorThatBecomesImplicitIsNoFormOfANewConstructor) {
  EXPECT_THAT(breaks_in("struct S { S(int); S(const S&) = default; };", "struct S { S(int); S() = default; };"),
              IsEmpty());
}

TEST(Compare, APrivateCopyConstructorHasNoSymbolToLose) {
  EXPECT_THAT(breaks_in("class S { S(const S&); public: S(); static S* make() { return new S; } };",
                        "class S { public: S(); static S* make() { return new S; } };"),
              IsEmpty());
}

TEST(Compare, SystemHeadersDoNotCount) {
  EXPECT_THAT(changes_between(model_of("#include <stdio.h>\nvoid f();"), model_of("void f();")), IsEmpty());
}

TEST(Compare, AnAdditionIsARemovalInTheOtherDirection) {
  EXPECT_THAT(breaks_in("void f();", "void f(); void g();"), IsEmpty());
  EXPECT_THAT(breaks_in("void f(); void g();", "void f();"), ElementsAre("binary function-removed g"));
}

TEST(Compare, ASecondaryVtableCounts) {
  const std::string first = "struct A { virtual void a(); };";
  const std::string derived = "struct D : A, B { void c() override; };";
  EXPECT_THAT(breaks_in(first + "struct B { virtual void b(); virtual void c(); };" + derived,
                        first + "struct B { virtual void c(); virtual void b(); };" + derived),
              ElementsAre("binary vtable-changed B"));
}

TEST(Compare, ACovariantResultThatNeedsAdjustingTakesANewSlot) {
  const std::string bases = "struct X { virtual ~X(); }; struct B { virtual B* copy(); };";
  EXPECT_THAT(breaks_in(bases + "struct R : X, B {}; struct D : B { B* copy() override; virtual void last(); };",
                        bases + "struct R : X, B {}; struct D : B { R* copy() override; virtual void last(); };"),
              Contains("binary vtable-changed D"));
}

TEST(Compare, CHasNoManglingToCatchAChangedParameter) {
  EXPECT_THAT(breaks_in("int f(int a);", "int f(int a, int b);", "c"), ElementsAre("binary parameters-changed f"));
  EXPECT_THAT(breaks_in("int f(char* a);", "int f(const char* restrict b);", "c"), IsEmpty());
}

TEST(Compare, AnAtomicFieldIsAnotherType) {
  EXPECT_THAT(
      breaks_in("struct S { int a; }; void f(struct S*);", "struct S { _Atomic int a; }; void f(struct S*);", "c"),
      ElementsAre(HasSubstr("field-type-changed S::a")));
}

TEST(Compare, ThePlatformDecidesALayout) {
  const auto on = [](const char* platform) {
    const HeaderOptions options{.language = "c", .platform = platform};
    const std::string rest = "\nvoid f(struct S*);";
    return breaks_between(model_of("struct S { int a; };" + rest, options),
                          model_of("struct S {\n#ifdef __aarch64__\nlong z;\n#endif\nint a; };" + rest, options));
  };
  EXPECT_THAT(on("x86_64"), IsEmpty());
  EXPECT_THAT(on("aarch64"), ElementsAre("binary layout-changed S"));
}

}  // namespace
}  // namespace abibot
