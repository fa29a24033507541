#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "abibot/unchecked.hpp"

// What a set of C or C++ headers declares, as plain values. Nothing of the system's headers is in it.
//
// A `name` is qualified, with template arguments and without inline namespaces: `acme::List<int>::at`. An `entity` is
// the same with the template's own parameters, `acme::List<T>::at`, and so is shared by all instantiations.

namespace abibot {

/// How a record or enum is held, from the closest to the loosest. Along a chain the loosest link counts.
enum class Holding {
  value,     ///< In place: directly, in an array, or in `std::optional`, `pair`, `tuple`, `array` or `variant`.
  element,   ///< As an element of a standard container.
  callback,  ///< Passed by value to or from a function that is pointed to.
  pointer,   ///< Through a pointer, reference, smart pointer, iterator or any other standard template.
};

struct TypeUse {
  /// A key of `HeaderModel::records` or `enums`, unless the type is incomplete.
  std::string name;
  Holding holding = Holding::value;

  bool operator==(const TypeUse&) const = default;
  void serialize(auto& archive) { archive(name, holding); }
};

/// An index into `HeaderModel::types`.
using TypeId = std::uint32_t;

struct Type {
  enum class Kind { other, none, integer, floating, pointer, reference, array, function, record, enumeration };

  Kind kind = Kind::other;
  /// As the header writes it (`size_t`), and with every alias resolved (`unsigned long`).
  std::string spelled;
  std::string canonical;
  /// Of a record or enum, its name; of a function type, its calling convention, with `...` if it is variadic.
  std::string name;
  /// 0 if the type is incomplete or depends on a template parameter.
  std::uint64_t bits = 0;
  bool is_signed = false;
  bool is_const = false;
  bool is_atomic = false;
  /// What is pointed to, an array's element, or a function type's result and then its parameters.
  std::vector<TypeId> parts;
  /// The headers' own records and enums that it mentions, through the standard library's templates too.
  std::vector<TypeUse> uses;
  /// The headers' own aliases that it is spelled with.
  std::vector<std::string> aliases;

  void serialize(auto& archive) {
    archive(kind, spelled, canonical, name, bits, is_signed, is_const, is_atomic, parts, uses, aliases);
  }
};

enum class Access { open, derived, closed };
enum class Visibility { unstated, exported, hidden };

/// What every declaration has.
struct Declared {
  std::string name;
  std::string entity;
  /// A key of `HeaderModel::headers`.
  std::string header;
  /// The stricter of its own access and that of the classes around it.
  Access access = Access::open;

  void serialize(auto& archive) { archive(name, entity, header, access); }
};

struct Parameter {
  /// The most that a body in the headers does with it.
  enum class Use { members, whole, cast };

  std::string name;
  TypeId type = 0;
  /// The default argument's value if it is a number, else its text.
  std::string initial;
  Use use = Use::members;

  void serialize(auto& archive) { archive(name, type, initial, use); }
};

struct Function : Declared {
  enum class Role { plain, constructor, destructor };

  /// Mangled names: the usual one first, then a constructor's or destructor's other forms and any thunks. Empty for a
  /// template or a member of one, as opposed to an instantiation.
  std::vector<std::string> symbols;
  /// As the header declares it, without parameter names; of an instantiation, as the template does.
  std::string declaration;
  /// The record that it is a member of. Unless it is static, that is the type of `this`.
  std::string owner;
  Role role = Role::plain;
  TypeId result = 0;
  std::vector<Parameter> parameters;
  /// What follows the parameters and is mangled, such as `const &`.
  std::string qualifiers;
  /// The calling convention, with `...` if it is variadic.
  std::string convention;
  Visibility visibility = Visibility::unstated;
  /// A program takes it from the library, as the headers do not define it inline.
  bool imported = false;
  bool is_static = false;
  bool is_virtual = false;
  bool is_pure = false;
  bool is_final = false;
  bool is_explicit = false;
  bool is_deleted = false;
  bool is_noexcept = false;
  /// A digest of the body in the headers, 0 if there is none, and the identifiers in it.
  std::uint64_t body = 0;
  std::vector<std::string> mentions;

  void serialize(auto& archive) {
    Declared::serialize(archive);
    archive(symbols, declaration, owner, role, result, parameters, qualifiers, convention, visibility, imported,
            is_static, is_virtual, is_pure, is_final, is_explicit, is_deleted, is_noexcept, body, mentions);
  }
};

/// A variable, a constant, or an enumerator of an enum without a name.
struct Variable : Declared {
  std::string symbol;
  TypeId type = 0;
  /// Empty unless it is a constant whose value the headers give.
  std::string value;
  Visibility visibility = Visibility::unstated;
  bool imported = false;
  bool is_thread_local = false;
  /// An enumerator that only counts the others.
  bool is_counter = false;

  void serialize(auto& archive) {
    Declared::serialize(archive);
    archive(symbol, type, value, visibility, imported, is_thread_local, is_counter);
  }
};

/// The members of an anonymous struct or union count as fields of the record around it.
struct Field {
  std::string name;
  TypeId type = 0;
  /// Both in bits.
  std::uint64_t offset = 0;
  std::uint64_t width = 0;
  bool is_bit_field = false;
  bool in_union = false;
  Access access = Access::open;
  /// It follows a comment which says that such fields are not for programs.
  bool is_internal = false;

  void serialize(auto& archive) { archive(name, type, offset, width, is_bit_field, in_union, access, is_internal); }
};

struct Base {
  TypeId type = 0;
  /// In bytes.
  std::uint64_t offset = 0;
  bool is_virtual = false;
  bool is_empty = false;
  Access access = Access::open;

  void serialize(auto& archive) { archive(type, offset, is_virtual, is_empty, access); }
};

struct Slot {
  /// The method's own name; a destructor's two slots are `~complete` and `~deleting`.
  std::string method;
  /// Canonical parameter types and qualifiers: `(unsigned int) const`.
  std::string signature;
  /// The final overrider's mangled name.
  std::string symbol;

  void serialize(auto& archive) { archive(method, signature, symbol); }
};

struct Vtable {
  /// The base that a secondary table serves; empty for the primary table.
  std::string base;
  /// The function pointers, from the address point on.
  std::vector<Slot> slots;

  void serialize(auto& archive) { archive(base, slots); }
};

/// A complete struct, class or union, or an instantiation that the headers name.
struct Record : Declared {
  /// The type's mangling, which follows `_ZTV` in its vtable's symbol. Empty in C and for a type without a name.
  std::string mangled;
  /// In bytes. A derived class puts its own members at `data_size`.
  std::uint64_t size = 0;
  std::uint64_t alignment = 0;
  std::uint64_t data_size = 0;
  /// Direct bases, in the order of their declaration.
  std::vector<Base> bases;
  std::vector<Field> fields;
  std::vector<Vtable> vtables;
  /// The virtual functions that override nothing, as method and signature, in the order of their declaration.
  std::vector<std::string> new_virtuals;
  /// How it is passed by value: `address` if it is not trivial for calls, `memory`, or its kinds of register.
  std::string passing;
  std::string abi_tags;
  bool is_final = false;
  /// A program can make one of its own, or derive from it.
  bool constructible = true;
  /// Code that is compiled into the program gives its fields their first values.
  bool has_inline_constructor = false;
  /// Such code copies or destroys its fields one by one.
  bool has_inline_copy = false;
  /// The library alone emits its vtable.
  bool has_key_function = false;
  /// Named in an `extern template` declaration.
  bool is_extern_template = false;

  void serialize(auto& archive) {
    Declared::serialize(archive);
    archive(mangled, size, alignment, data_size, bases, fields, vtables, new_virtuals, passing, abi_tags, is_final,
            constructible, has_inline_constructor, has_inline_copy, has_key_function, is_extern_template);
  }
};

struct Enumerator {
  std::string name;
  /// In decimal.
  std::string value;

  bool operator==(const Enumerator&) const = default;
  void serialize(auto& archive) { archive(name, value); }
};

struct Enum : Declared {
  std::string underlying;
  std::uint64_t size = 0;
  bool is_scoped = false;
  std::vector<Enumerator> enumerators;

  void serialize(auto& archive) {
    Declared::serialize(archive);
    archive(underlying, size, is_scoped, enumerators);
  }
};

struct Alias : Declared {
  TypeId type = 0;

  void serialize(auto& archive) {
    Declared::serialize(archive);
    archive(type);
  }
};

/// A class, alias or variable template.
struct Template : Declared {
  /// One for each parameter: its default argument, `...` for a pack, else empty.
  std::vector<std::string> defaults;

  void serialize(auto& archive) {
    Declared::serialize(archive);
    archive(defaults);
  }
};

struct Macro : Declared {
  /// -1 if it takes no arguments.
  int parameters = -1;
  std::string text;
  /// What counts for equality: the number or string that it stands for, else its tokens with the parameters numbered.
  std::string value;
  /// It stands for a number or a string.
  bool is_constant = false;
  std::vector<std::string> mentions;

  void serialize(auto& archive) {
    Declared::serialize(archive);
    archive(parameters, text, value, is_constant, mentions);
  }
};

struct HeaderFile {
  /// As opposed to a file that public headers merely include.
  bool is_public = false;
  /// The first error that it causes; empty if there is none. Declarations with errors are left out of the model.
  std::string error;
  /// What it includes, itself or through files that are not public, and could not be found.
  std::vector<std::string> missing;
  /// With an error or a missing include: every identifier in it.
  std::set<std::string> words;
  /// The error cost all of it, and what only it includes.
  bool is_lost = false;
  /// Of the error or the missing include.
  Unchecked::Kind cause = Unchecked::Kind::opaque;

  void serialize(auto& archive) { archive(is_public, error, missing, words, is_lost, cause); }
};

template <class T>
using ByName = std::map<std::string, T, std::less<>>;

struct HeaderModel {
  /// `c`, or `c++` if any header was read as C++.
  std::string language;
  ByName<HeaderFile> headers;
  std::vector<Type> types;
  std::vector<Function> functions;
  ByName<Variable> variables;
  ByName<Record> records;
  ByName<Enum> enums;
  ByName<Alias> aliases;
  ByName<Template> templates;
  ByName<Macro> macros;
  /// Each with its own name last: `acme::v2`. A numbered namespace behind `using namespace` or an alias counts too.
  ByName<Declared> inline_namespaces;
  /// Names that are declared and no more: incomplete types, and what `using` brings in.
  std::set<std::string> other_names;
  /// The names of declarations that an error spoiled.
  std::set<std::string> spoiled;
  /// For a using-declaration, an alias or a class, the names that it stands for or derives from, without arguments.
  ByName<std::set<std::string>> reveals;
  /// The names of all parameters of templates, and of the parameters of function templates.
  std::set<std::string> template_parameters;

  const Type& type(TypeId id) const { return types.at(id); }

  void serialize(auto& archive) {
    archive(language, headers, types, functions, variables, records, enums, aliases, templates, macros,
            inline_namespaces, other_names, spoiled, reveals, template_parameters);
  }
};

}  // namespace abibot
