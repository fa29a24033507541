#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/header_changes.hpp"
#include "analyzers/header/linking.hpp"
#include "analyzers/header/lookup.hpp"

namespace abibot {

/// How a record or enum crosses between a program and the library.
struct Crossing {
  /// The program may make one or lay several out, as opposed to only being handed pointers by the library.
  bool is_made = false;
  /// It lies in place within something that crosses, so its size counts even if the program cannot construct it.
  bool is_embedded = false;
  /// It is a parameter or a result.
  bool is_passed = false;
};

/// What a program that is compiled against a model can come to depend on. The model must outlive it.
class Exposure {
 public:
  /// No type crosses through a `superseded` function or an older symbol version, as the library keeps the old types
  /// with it.
  Exposure(const HeaderModel& model, const Linking& linking, const ByName<const Function*>& superseded);

  /// A program may name it.
  bool is_offered(const Declared& declared) const;
  /// A program may name it, or inline code does so for the program. `owner` is its class, if any.
  bool is_used(const Declared& declared, const std::string& owner) const;
  /// Code in the program reads or writes the field.
  bool is_touched(const Record& record, const Field& field) const;
  /// Null if no function or variable of the library reaches the type.
  const Crossing* crossing(const std::string& type) const;
  /// The functions and variables that reach the type, the nearest first.
  std::vector<Affected> affected(const std::string& type) const;
  /// The struct tells which of its fields the program knows, or a parameter beside it does.
  bool is_extensible(const Record& record) const;
  /// The crossing records that hold or point to the type; null unless it crosses through those alone.
  const std::set<std::string>* only_holders(const std::string& type) const;

 private:
  bool is_public(const Declared& declared) const;
  bool is_mentioned(std::string_view identifier, const std::string& owner) const;
  void add_function(const Function& function);
  void add_forwarded(const Function& function, bool untyped);
  void add_inline_functions(const std::vector<const Function*>& linked, const std::vector<const Function*>& inlined);
  void add_root(const Affected& root, const Type& type, bool from_program, bool in_call);
  void reach(const std::string& type, Crossing how);
  void follow(const Record& record);

  const HeaderModel& model_;
  const std::set<std::string> library_made_;
  /// For each identifier in inline code and macros, the classes that the code belongs to; empty for none.
  ByName<std::set<std::string>> mentions_;
  std::set<std::string> described_;
  ByName<Crossing> crossings_;
  ByName<std::vector<Affected>> roots_;
  ByName<std::set<std::string>> holders_;
  /// By class, the inline virtual functions. They count once an object of the class crosses.
  ByName<std::vector<const Function*>> inline_virtuals_;
  std::vector<std::string> pending_;
};

}  // namespace abibot
