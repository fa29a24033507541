#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "bot/builds/stated/machine.hpp"

namespace abibot::stated {

/// A Makefile's variables, and the expansion of `$(...)` over them.
class MakeVariables {
 public:
  /// Both must outlive it. `call` has the folder and the environment.
  MakeVariables(Machine& machine, const Invocation& call) : machine_(&machine), call_(&call) {}

  /// `sign` is `=`, `:=`, `::=`, `?=`, `+=` or `!=`.
  void assign(const std::string& name, std::string_view sign, const PlacedText& value);
  /// A value that no assignment changes, as one from the command line.
  void fix(const std::string& name, PlacedText value) { variables_[name] = {std::move(value), true, true}; }
  void mark_exported(const std::string& name) { exported_.push_back(name); }

  /// Throws a `limit` Error where variables refer to each other without end.
  PlacedText expand(const PlacedText& text);
  PlacedText value_of(const std::string& name);
  /// What a recipe's shell gets, as a map.
  Value environment();

 private:
  struct Variable {
    PlacedText value;
    bool expanded = false;
    bool fixed = false;
  };

  PlacedText reference(const PlacedText& inner);
  PlacedText function(const std::string& name, const std::vector<PlacedText>& arguments);
  PlacedText shell_output(const PlacedText& command);

  Machine* machine_;
  const Invocation* call_;
  std::map<std::string, Variable> variables_;
  std::vector<std::string> exported_;
  int depth_ = 0;
  std::size_t work_ = 0;
};

/// The first of `letters` that is outside every pair of parentheses and braces.
std::size_t find_outside_brackets(std::string_view text, std::string_view letters, std::size_t from = 0);

/// What `%` stands for if the pattern matches the word; empty for a pattern without one.
std::optional<std::string> make_stem(std::string_view pattern, std::string_view word);

}  // namespace abibot::stated
