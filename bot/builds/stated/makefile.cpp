#include <algorithm>
#include <set>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/scope/scope.hpp"
#include "bot/builds/stated/make_variables.hpp"
#include "bot/builds/stated/readers.hpp"

namespace abibot::stated {
namespace {

constexpr int kDeepestPrerequisites = 32;

struct MakeAssignment {
  std::string name;
  std::string sign;
  PlacedText value;
};

std::optional<MakeAssignment> parse_assignment(const PlacedText& line) {
  const std::size_t first = find_outside_brackets(line.text, ":=");
  const std::size_t equals = first == std::string::npos ? first : line.text.find_first_not_of(':', first);
  if (equals == std::string::npos || line.text[equals] != '=' || first == 0) return std::nullopt;
  const std::size_t start = contains("?+!", line.text.substr(first - 1, 1)) ? first - 1 : first;
  return MakeAssignment{std::string(trim(line.text.substr(0, start))), line.text.substr(start, equals + 1 - start),
                        trimmed(line.substr(equals + 1))};
}

/// Lines, with those that end in a backslash joined to the next.
std::vector<PlacedText> logical_lines(const PlacedText& source) {
  std::vector<PlacedText> lines(1);
  for (std::size_t from = 0; from < source.text.size();) {
    const std::size_t end = std::min(source.text.find('\n', from), source.text.size());
    const bool goes_on = end > from && source.text[end - 1] == '\\';
    lines.back().append(source.substr(from, end - from - (goes_on ? 1 : 0)));
    if (goes_on)
      lines.back().append(" ", {});
    else
      lines.emplace_back();
    from = end + 1;
  }
  return lines;
}

class Makefile {
 public:
  Makefile(Machine& machine, Invocation call) : machine_(machine), call_(std::move(call)), variables_(machine, call_) {
    variables_.assign("MAKE", ":=", unplaced("make"));
    variables_.assign("CURDIR", ":=", unplaced(call_.folder));
    variables_.assign("PWD", ":=", unplaced(call_.folder));
  }

  MakeVariables& variables() { return variables_; }

  void read(const std::string& absolute) {
    const auto path = machine_.repository_path(absolute);
    if (!path || !machine_.reading().files().is_file(*path) || !read_.insert(*path).second) return;
    const Machine::Level level(machine_);
    variables_.assign("MAKEFILE_LIST", "+=", unplaced(absolute));
    const std::vector<PlacedText> lines = logical_lines(machine_.reading().files().placed(*path));
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (lines[i].text.starts_with('\t') && !current_.empty()) {
        for (MakeRule* rule : current_) {
          if (is_active()) rule->recipe.push_back(lines[i].substr(1));
        }
        continue;
      }
      const PlacedText line = trimmed(lines[i].substr(0, find_outside_brackets(lines[i].text, "#")));
      if (line.text.starts_with("define ")) {
        PlacedText body;
        for (++i; i < lines.size() && !trim(lines[i].text).starts_with("endef"); ++i) {
          if (!body.text.empty()) body.append("\n", {});
          body.append(lines[i]);
        }
        if (is_active()) variables_.assign(std::string(split_words(line.text)[1]), "=", body);
      } else if (!line.text.empty() && !read_conditional(line) && is_active()) {
        read_statement(line);
      }
    }
  }

  /// No goal stands for the first.
  void make(const std::vector<std::string>& goals) {
    for (const std::string& goal : goals.empty() ? std::vector{first_} : goals) make(goal, variables_, 0);
  }

  /// Each goal as if a person asked for it, but for those of tests and development.
  void make_each() {
    for (const auto& [name, rule] : rules_) {
      if (name.starts_with('.') || contains(name, "%") || is_auxiliary_name(name)) continue;
      made_.clear();
      make(name, variables_, 0);
    }
  }

 private:
  struct MakeRule {
    std::vector<std::string> prerequisites;
    std::vector<MakeAssignment> assignments;
    std::vector<PlacedText> recipe;
  };
  struct Branch {
    bool active = false;
    bool taken = false;
  };

  bool is_active() const { return inactive_ == 0; }

  /// Unknown values count as different from all others.
  bool holds(std::string_view word, const PlacedText& condition) {
    if (word == "ifdef" || word == "ifndef")
      return variables_.value_of(variables_.expand(condition).text).text.empty() == (word == "ifndef");
    const bool bracketed = condition.text.starts_with('(');
    const PlacedText both = bracketed ? condition.substr(1, condition.text.rfind(')') - 1) : condition;
    const std::size_t middle = std::min(find_outside_brackets(both.text, bracketed ? "," : " "), both.text.size());
    const PlacedText left = variables_.expand(trimmed(both.substr(0, middle)));
    const PlacedText right = variables_.expand(trimmed(both.substr(std::min(middle + 1, both.text.size()))));
    return (left.text == right.text) == (word == "ifeq");
  }

  bool read_conditional(PlacedText line) {
    const auto take_word = [&] {
      const std::string word = line.text.substr(0, line.text.find_first_of(" \t("));
      line = trimmed(line.substr(word.size()));
      return word;
    };
    std::string word = take_word();
    Branch branch;
    const bool closes = word == "else" || word == "endif";
    if (!closes && word != "ifeq" && word != "ifneq" && word != "ifdef" && word != "ifndef") return false;
    if (closes && !branches_.empty()) {
      branch = branches_.back();
      branches_.pop_back();
      inactive_ -= branch.active ? 0 : 1;
    }
    if (word == "endif") return true;
    if (closes) word = take_word();
    branch.active = is_active() && !branch.taken && (word.empty() || holds(word, line));
    branches_.push_back({branch.active, branch.taken || branch.active});
    inactive_ += branch.active ? 0 : 1;
    return true;
  }

  void read_statement(PlacedText line) {
    current_.clear();
    const std::string word(split_words(line.text).front());
    if (word == "export" || word == "override" || word.ends_with("include")) line = trimmed(line.substr(word.size()));
    if (const auto assignment = parse_assignment(line)) {
      const std::string name = variables_.expand(unplaced(assignment->name)).text;
      variables_.assign(name, assignment->sign, assignment->value);
      if (word == "export") variables_.mark_exported(name);
    } else if (const std::size_t colon = find_outside_brackets(line.text, ":"); colon != std::string::npos) {
      read_rule(variables_.expand(line.substr(0, colon)).text,
                line.substr(std::min(line.text.find_first_not_of(':', colon), line.text.size())));
    } else if (word == "export" || word.ends_with("include")) {
      for (const PlacedText& name : pieces_of(variables_.expand(line), " \t")) {
        if (word == "export")
          variables_.mark_exported(name.text);
        else
          read(call_.absolute(name.text));
      }
    }
  }

  void read_rule(const std::string& names, PlacedText rest) {
    rest = trimmed(rest);
    if (rest.text.starts_with("export ")) rest = rest.substr(7);
    const std::size_t semicolon = find_outside_brackets(rest.text, ";");
    const auto assignment = parse_assignment(rest.substr(0, semicolon));
    const std::string needed = assignment ? "" : variables_.expand(rest.substr(0, semicolon)).text;
    for (const std::string_view name : split_words(names)) {
      if (first_.empty() && !name.starts_with('.') && !assignment) first_ = name;
      MakeRule& rule = rules_[std::string(name)];
      if (assignment) rule.assignments.push_back(*assignment);
      for (const std::string_view one : split_words(needed)) rule.prerequisites.emplace_back(one);
      if (semicolon != std::string::npos) rule.recipe.push_back(rest.substr(semicolon + 1));
      current_.push_back(&rule);
    }
  }

  void make(const std::string& goal, MakeVariables variables, int depth) {
    if (depth > kDeepestPrerequisites) throw Error("its prerequisites are nested too deeply", Error::Kind::limit);
    if (!made_.insert(goal).second) return;
    const auto named = rules_.find(goal);
    std::vector<const MakeRule*> rules;
    if (named != rules_.end()) rules.push_back(&named->second);
    std::string stem;
    for (auto rule = rules_.begin(); rule != rules_.end() && (rules.empty() || rules.back()->recipe.empty()); ++rule) {
      const auto matched =
          contains(rule->first, "%") && rule->first != "%" ? make_stem(rule->first, goal) : std::nullopt;
      if (matched) rules.push_back(&rule->second);
      stem = matched.value_or(stem);
    }
    for (const MakeRule* rule : rules) {
      for (const MakeAssignment& assignment : rule->assignments)
        variables.assign(assignment.name, assignment.sign, assignment.value);
    }
    for (const MakeRule* rule : rules) {
      for (const std::string& needed : rule->prerequisites) make(replace_all(needed, "%", stem), variables, depth + 1);
    }
    variables.fix("@", unplaced(goal));
    variables.fix("*", unplaced(stem));
    for (const MakeRule* rule : rules) {
      for (const PlacedText& written : rule->recipe) {
        for (const PlacedText& line : pieces_of(variables.expand(written), "\n")) run_line(line, variables);
      }
    }
  }

  void run_line(const PlacedText& line, MakeVariables& variables) {
    const PlacedText command = line.substr(std::min(line.text.find_first_not_of("@-+ \t"), line.text.size()));
    if (!machine_.reading().may_build(command.text) && !contains(command.text, " push") &&
        !contains(command.text, " tag "))
      return;
    Value environment = call_.environment;
    environment.merge(variables.environment());
    machine_.run(command, environment, call_.folder);
  }

  Machine& machine_;
  Invocation call_;
  MakeVariables variables_;
  std::map<std::string, MakeRule> rules_;
  std::string first_;
  std::set<std::string> read_;
  std::set<std::string> made_;
  /// The rules that a line with a tab adds to.
  std::vector<MakeRule*> current_;
  std::vector<Branch> branches_;
  int inactive_ = 0;
};

}  // namespace

bool is_makefile(std::string_view path) {
  const std::string name = lower(base_name(path));
  return name == "makefile" || name == "gnumakefile" || name.ends_with(".mk") || name.ends_with(".makefile") ||
         name == "makefile.docker";
}

void read_makefile(Reading& reading, const std::string& path) {
  if (!reading.file_may_build(path)) return;
  Machine machine(reading, {});
  Makefile makefile(machine, {folder_on_machine(path)});
  makefile.read(std::string(kWorkspace) + "/" + path);
  makefile.make_each();
  machine.finish(path);
}

void run_make(Machine& machine, const Invocation& call, const std::vector<PlacedText>& arguments) {
  const Machine::Level level(machine);
  Invocation own = call;
  std::string file;
  std::vector<std::string> goals;
  std::vector<MakeAssignment> given;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i].text;
    if (word.starts_with("-C") || word.starts_with("-f")) {
      const std::string value = word.size() > 2 || i + 1 == arguments.size() ? word.substr(2) : arguments[++i].text;
      if (word[1] == 'C')
        own.folder = own.absolute(value);
      else
        file = value;
    } else if (auto assignment = word.starts_with('-') ? std::nullopt : parse_assignment(arguments[i])) {
      given.push_back(std::move(*assignment));
    } else if (!word.starts_with('-') && !parse_unsigned(word)) {
      goals.push_back(word);
    }
  }
  for (const char* name : {"GNUmakefile", "makefile", "Makefile"}) {
    if (file.empty() && machine.repository_path(own.absolute(name))) file = name;
  }
  const auto path = machine.repository_path(own.absolute(file));
  if (!path || !machine.reading().file_may_build(*path)) return;
  Makefile makefile(machine, own);
  for (const MakeAssignment& assignment : given) makefile.variables().fix(assignment.name, assignment.value);
  makefile.read(own.absolute(file));
  makefile.make(goals);
}

}  // namespace abibot::stated
