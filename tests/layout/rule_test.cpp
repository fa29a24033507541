#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "abibot/headers.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/layout/layout_findings.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Declarations in which `[[old|new]]` marks what differs. The binary imports every symbol but `unused`.
struct RuleCase {
  std::string name;
  std::string text;
  /// Each finding as `severity entity`.
  std::string expected;
};

const std::vector<RuleCase>& rule_cases() {
  static const std::string kGrows = "struct T { int a; [[|int b;]] };";
  static const std::string kMoves = "struct T { [[|int b;]] int a; };";
  static const std::vector<RuleCase> cases = {
      {"unchanged", "struct T { int a; }; void f(T*);", ""},
      {"unreached", kGrows + "void f(int); void unused(T*);", ""},
      {"by_value", kGrows + "void f(T);", "error T"},
      {"by_reference", kGrows + "void f(const T&);", "error T"},
      {"returned", kGrows + "T f();", "error T"},
      {"constructed", "class T { int a; [[|int b;]] public: T(); };", "error T"},
      {"only_called", "class T { int a; [[|int b;]] public: void f(); };", "warning T"},
      {"member", kGrows + "struct U { T t; int z; }; void f(U&&);", "error T"},
      {"base", kGrows + "struct U : T { int z; }; void f(U*);", "error T"},
      {"element", kGrows + "struct U { std::vector<T> all; }; void f(U&);", "error T"},
      {"optional", kGrows + "void f(std::optional<T>);", "error T"},
      {"pointed_to", kGrows + "struct U { T* t; }; void f(U&);", "warning T"},
      {"iterator", kGrows + "void f(std::vector<T>::iterator);", "warning T"},
      {"callback", kGrows + "void f(void (*)(const T*));", "warning T"},
      {"same_size", "struct T { [[int a; int b;|int b; int a;]] }; void f(T*);", "error T"},
      {"bit_field", "struct T { int a : [[2|3]]; int b : 2; }; void f(T*);", "error T"},
      {"passing", "struct T { int a; [[|~T();]] }; void f(T);", "error T"},
      {"passing_unseen", "struct T { int a; [[|~T();]] }; void f(T*);", ""},
      {"renamed", "struct T { int [[a|b]]; }; void f(T);", ""},
      {"into_base", "struct B { long a; }; struct T [[{ long a;|: B {]] long b; }; void f(T);", ""},
      {"out_of_base", "struct B { long a; }; struct T [[: B {|{ long a;]] long b; }; void f(T);", ""},
      {"reserved", "struct T { int a; [[int reserved[2];|int b; int reserved[1];]] }; void f(T*);", ""},
      {"padding_filled", "struct T { long a; int b; [[|int c;]] }; void f(T*);", "warning T"},
      {"callback_member", "struct T { int (*call)([[int|double]]); }; void f(T*);", "error T"},
      {"callback_longer", "struct T { int (*call)(int[[|, void*]]); }; void f(T*);", "warning T"},
      {"callback_respelled", "struct T { int (*call)([[char*|const void*]]); }; void f(T*);", ""},
      {"library_makes_it", kGrows + "T* make(); void f(T*);", "warning T"},
      {"library_stores_it", kGrows + "void make(T**); void f(T*);", "warning T"},
      {"library_makes_it_moved", kMoves + "T* make(); void f(T*);", "error T"},
      {"passed_back", kGrows + "T* f(T*);", "error T"},
      {"no_constructor", "class T { T(); [[|int b;]] int a; }; void f(T&);", "warning T"},
      {"states_size", "struct T { int struct_size; [[|int b;]] }; void f(T*);", "warning T"},
      {"states_fields", "struct T { int attr_mask; [[|int b;]] }; void f(T*);", "warning T"},
      {"states_size_moved", "struct T { int struct_size; [[|int b;]] int a; }; void f(T*);", "error T"},
      {"mask_beside_it", kGrows + "void f(T* options, int optmask);", "warning T"},
      {"other_mask", kGrows + "void f(T* options, int eventmask);", "error T"},
      {"variable", kMoves + "extern T v;", "error T"},
      {"slot_moved", "struct T { [[|virtual void g();]] virtual void f(); };", "warning T"},
      {"slot_added", "struct T { virtual void f(); [[|virtual void g();]] };", ""},
      {"instantiations", "template <class X> struct T { X a; [[|X b;]] }; void f(T<int>, T<long>);", "error T<int>"},
      {"copied_vtable", "struct T { virtual void f(); [[|virtual void g();]] };", "warning T"},
      {"renumbered", "enum T { a, [[|b,]] c }; void f(T);", "warning T"},
      {"appended", "enum T { a, [[|b,]] kCount }; void f(T);", ""},
      {"enum_widened", "enum T : [[char|int]] { a }; struct U { T t; }; void f(U*);", "error T"},
      {"now_floating", "struct T { [[int|float]] a; }; void f(T*);", "warning T"},
      {"cycle", "struct T { T* next; [[|int b;]] }; void f(T*);", "error T"},
      {"two_causes", kGrows + "enum A { a, [[|b,]] c }; void f(A, T);", "error T, warning A"},
  };
  return cases;
}

std::string side_of(std::string text, bool old) {
  for (auto start = text.find("[["); start != std::string::npos; start = text.find("[[")) {
    const auto bar = text.find('|', start);
    const auto end = text.find("]]", bar);
    text.replace(start, end + 2 - start,
                 old ? text.substr(start + 2, bar - start - 2) : text.substr(bar + 1, end - bar - 1));
  }
  return text;
}

HeaderModel model_of(const std::string& text, bool old) {
  return read_headers({.tree = {{"api.hpp", side_of(text, old)}}}, {.binary_only = true});
}

/// All cases in one header, each in a namespace of its name.
const HeaderModel& rule_model(bool old) {
  static const auto models = [] {
    std::string text = "#include <optional>\n#include <vector>\n";
    for (const RuleCase& one : rule_cases()) text += fmt::format("namespace {}_ {{ {} }}\n", one.name, one.text);
    return std::pair(model_of(text, true), model_of(text, false));
  }();
  return old ? models.first : models.second;
}

LayoutCase binary_of(const std::string& name) {
  LayoutCase binary = {.object = "lib/ext.so", .built_with = "acme 1", .runs_on = "acme 2"};
  for (const Function& function : rule_model(true).functions) {
    if (function.name.starts_with(name + "_::") && !function.name.ends_with("::unused")) {
      binary.imports.push_back(function.symbols.front());
    }
  }
  for (const auto& [key, variable] : rule_model(true).variables) {
    if (key.starts_with(name + "_::")) binary.imports.push_back(variable.symbol);
  }
  if (name == "copied_vtable") binary.copied = {binary.imports.emplace_back("_ZTVN14copied_vtable_1TE")};
  if (name == "no_constructor")
    std::erase_if(binary.imports, [](const auto& symbol) { return contains(symbol, "C1E"); });
  return binary;
}

Report check(const LayoutCase& binary) {
  return find_layout_mismatches(binary, {rule_model(true), rule_model(false)});
}

std::string verdicts(const Report& report) {
  std::vector<std::string> lines;
  lines.reserve(report.findings.size());
  for (const Finding& finding : report.findings) {
    lines.push_back(
        fmt::format("{} {}", to_string(finding.severity), finding.entity.substr(finding.entity.rfind(':') + 1)));
  }
  return join(lines, ", ");
}

TEST(LayoutRule, TellsErrorsFromWarningsAndSilence) {
  for (const RuleCase& one : rule_cases()) {
    const LayoutCase binary = binary_of(one.name);
    const Report report = check(binary);
    EXPECT_EQ(verdicts(report), one.expected) << one.name;
    EXPECT_THAT(report.unchecked, IsEmpty()) << one.name;
    EXPECT_THAT(find_layout_mismatches(binary, {rule_model(true), rule_model(true)}).findings, IsEmpty()) << one.name;
  }
}

TEST(LayoutRule, GivesOneCauseWithItsChain) {
  const Finding finding = check(binary_of("member")).findings.at(0);
  EXPECT_EQ(finding.message,
            "`member_::T` changed between acme 1, which `ext.so` was built with, and acme 2: its size went from 4 to 8 "
            "bytes; field `b` is new at byte 4. No symbol shows it. The two sides read and write it differently, so it "
            "crashes or corrupts memory at run time.");
  EXPECT_THAT(finding.details,
              ElementsAre("Reached by `member_::f` → parameter 1 → `member_::U` → field `t` → `member_::T`",
                          "It changes `member_::U` too"));
}

TEST(LayoutRule, OnlyWarnsIfTheBuildIsAGuess) {
  LayoutCase binary = binary_of("by_value");
  binary.known = false;
  EXPECT_EQ(verdicts(check(binary)), "warning T");
}

TEST(LayoutRule, WarnsOfANewSlotIfTheBinaryDerivesFromTheClass) {
  LayoutCase binary = binary_of("slot_added");
  binary.imports.emplace_back("_ZTIN11slot_added_1TE");
  EXPECT_EQ(verdicts(check(binary)), "warning T");
}

TEST(LayoutRule, CountsTheImportsThatMatchNoDeclaration) {
  LayoutCase binary = binary_of("unchanged");
  binary.imports.emplace_back("internal");
  EXPECT_THAT(check(binary).checked, Contains(HasSubstr("1 of its 2 imports matched no declaration")));
  binary.imports = {"internal"};
  EXPECT_EQ(check(binary).unchecked.at(0).reason, "the headers of acme 1 declare none of its 1 import");
}

TEST(LayoutRule, LeavesATypeUncheckedThatCannotBeParsed) {
  const std::string text = "struct T {\n[[int|unknown_t]] a;\n};\nvoid f(T*);";
  const Report report = find_layout_mismatches({"ext.so", {"_Z1fP1T"}}, {model_of(text, true), model_of(text, false)});
  EXPECT_THAT(report.findings, IsEmpty());
  EXPECT_EQ(report.unchecked.at(0).what, "the layout of `T`");
}

}  // namespace
}  // namespace abibot
