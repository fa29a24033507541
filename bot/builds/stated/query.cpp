#include "bot/builds/stated/query.hpp"

#include <algorithm>
#include <cctype>
#include <functional>

#include "abibot/error.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/stated/value.hpp"

namespace abibot::stated {
namespace {

/// This also bounds how deeply a filter is nested.
constexpr std::size_t kLongestQuery = 400;

using Values = std::vector<Value>;
/// Gives any number of results for one input.
using QueryFilter = std::function<Values(const Value&)>;

/// What cannot be known may hold, so that a row is kept.
bool query_holds(const Value& value) {
  return value && !(value.kind == Value::Kind::boolean && value.str() == "false");
}

Value query_operation(std::string_view sign, const Value& a, const Value& b) {
  if (sign == "//") return query_holds(a) ? a : b;
  if (sign == "and" || sign == "or")
    return Value::flag(sign == "and" ? query_holds(a) && query_holds(b) : query_holds(a) || query_holds(b));
  return a.has_unknown() || b.has_unknown() ? Value::unknown("condition")
                                            : Value::flag(same_value(a, b) == (sign == "=="));
}

/// Turns a filter's text into a function. Throws Error for all that it does not know.
class QueryCompiler {
 public:
  /// The functions refer to the compiler, which must outlive them.
  QueryCompiler(std::string_view text, const Value& variables) : rest_(text), variables_(variables) {}

  QueryFilter compile() {
    QueryFilter filter = pipe();
    if (!trim(rest_).empty()) refuse();
    return filter;
  }

 private:
  [[noreturn]] static void refuse() { throw Error("the filter is not understood", Error::Kind::opaque); }

  bool take(std::string_view sign) {
    rest_ = trim(rest_);
    const bool found = rest_.starts_with(sign);
    if (found) rest_.remove_prefix(sign.size());
    return found;
  }

  std::string name() {
    const bool quoted = rest_.starts_with('"');
    const auto end =
        quoted ? std::find(rest_.begin() + 1, rest_.end(), '"')
               : std::ranges::find_if(rest_, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
    if (quoted && end == rest_.end()) refuse();
    std::string text(rest_.begin() + (quoted ? 1 : 0), end);
    rest_.remove_prefix(text.size() + (quoted ? 2 : 0));
    if (contains(text, "\\")) refuse();
    return text;
  }

  QueryFilter closed(std::string_view sign) {
    QueryFilter inner = pipe();
    if (!take(sign)) refuse();
    return inner;
  }

  void spend(const Values& values) {
    for (const Value& value : values) work_ += weight_of(value);
    if (work_ > kLongestValue) refuse();
  }

  QueryFilter then(QueryFilter first, QueryFilter second) {
    return [this, first = std::move(first), second = std::move(second)](const Value& input) {
      Values results;
      for (const Value& value : first(input)) {
        const Values more = second(value);
        spend(more);
        extend(results, more);
      }
      return results;
    };
  }

  QueryFilter pipe() {
    QueryFilter filter = operation(0);
    while (take("|")) filter = then(filter, operation(0));
    return filter;
  }

  QueryFilter operation(std::size_t level) {
    const auto signs = split_words(level == 0 ? "//" : level == 1 ? "or" : level == 2 ? "and" : "== !=");
    const auto operand = [&] { return level == 3 ? path() : operation(level + 1); };
    for (QueryFilter left = operand();;) {
      const auto sign = std::ranges::find_if(signs, [&](std::string_view one) { return take(one); });
      if (sign == signs.end()) return left;
      left = [left, right = operand(), sign = *sign](const Value& input) {
        const Values a = left(input);
        const Values b = right(input);
        if (a.size() != 1 || b.size() != 1) refuse();
        return Values{query_operation(sign, a[0], b[0])};
      };
    }
  }

  static QueryFilter member(const Value& key) {
    if (key.has_unknown()) refuse();
    return [key](const Value& input) {
      const auto index = parse_unsigned(key.str());
      return Values{input.is_list() && index && *index < input.items.size() ? input.items[*index] : input[key.str()]};
    };
  }

  static Values each_item(const Value& input) { return input.items; }

  QueryFilter path() {
    QueryFilter filter = trim(rest_).starts_with('.') ? [](const Value& input) { return Values{input}; } : term();
    for (rest_ = trim(rest_); rest_.starts_with('.') || rest_.starts_with('[');) {
      if (take("[]")) {
        filter = then(filter, each_item);
      } else if (take("[")) {
        const Values key = closed("]")({});
        if (key.size() != 1) refuse();
        filter = then(filter, member(key[0]));
      } else if (take(".")) {
        if (const std::string key = name(); !key.empty()) filter = then(filter, member(Value::of(key)));
      }
    }
    return filter;
  }

  static QueryFilter collected(const QueryFilter& inner) {
    return [inner](const Value& input) { return Values{Value::list(inner(input))}; };
  }

  QueryFilter object() {
    std::vector<std::pair<std::string, QueryFilter>> entries;
    for (; !take("}"); take(",")) {
      std::string key = name();
      if (key.empty()) refuse();
      entries.emplace_back(key, take(":") ? path() : member(Value::of(key)));
    }
    return [entries](const Value& input) {
      Value result = Value::map();
      for (const auto& [key, filter] : entries) {
        Values values = filter(input);
        if (values.size() != 1) refuse();
        result.set(key, std::move(values[0]));
      }
      return Values{result};
    };
  }

  QueryFilter term() {
    if (take("(")) return closed(")");
    if (take("[")) return collected(closed("]"));
    if (take("{")) return object();
    if (take("map(")) return collected(then(each_item, closed(")")));
    if (take("tojson")) return [](const Value& input) { return Values{Value::of(to_json(input))}; };
    if (take("not"))
      return [](const Value& input) { return Values{input.has_unknown() ? input : Value::flag(!query_holds(input))}; };
    if (take("select(")) {
      return [test = closed(")")](const Value& input) {
        return std::ranges::any_of(test(input), query_holds) ? Values{input} : Values();
      };
    }
    const bool is_variable = take("$");
    const bool quoted = rest_.starts_with('"');
    const std::string word = name();
    const Value value = is_variable ? variables_[word] : quoted ? Value::of(word) : parse_document(unplaced(word));
    if (!quoted && word != "null" && (!value || (!is_variable && value.kind == Value::Kind::text))) refuse();
    return [value](const Value&) { return Values{value}; };
  }

  std::string_view rest_;
  const Value& variables_;
  std::size_t work_ = 0;
};

}  // namespace

std::optional<ShellResult> run_query(const Disk& disk, const std::string& folder, const ShellCommand& command) {
  bool raw = base_name(command.words[0].text) == "yq";
  std::vector<std::string> operands;
  Value variables;
  for (std::size_t i = 1; i < command.words.size(); ++i) {
    const std::string& word = command.words[i].text;
    if (word == "--arg" && i + 2 < command.words.size()) {
      variables.set(command.words[i + 1].text, Value::of(command.words[i + 2].text));
      i += 2;
    } else if (word == "-o" || word == "-I") {
      ++i;
    } else if (word == "--raw-output" ||
               (word.starts_with('-') && word.find_first_not_of("-rceM") == std::string::npos)) {
      raw = raw || contains(word, "r");
    } else if (!word.starts_with('-')) {
      if (word != "e" && word != "eval") operands.push_back(word);
    } else if (word != "--compact-output" && !word.starts_with("-o") && !word.starts_with("-I")) {
      return std::nullopt;
    }
  }
  if (operands.empty() || (operands.size() == 1 && !command.input)) operands.insert(operands.begin(), ".");
  const auto source = operands.size() > 1 ? disk.read(absolute_path(folder, operands[1])) : command.input;
  if (!source || is_unknown(source->text) || is_unknown(operands[0]) || operands[0].size() > kLongestQuery)
    return std::nullopt;
  try {
    QueryCompiler compiler(operands[0], variables);
    PlacedText output;
    for (const Value& result : compiler.compile()(parse_document(*source))) {
      append_within_limit(output, raw && result.kind == Value::Kind::text ? result.text : to_json(result));
      output.append("\n", {});
    }
    return ShellResult{.output = std::move(output)};
  } catch (const Error&) {
    // What the tool prints is then unknown, as for any other program.
    return std::nullopt;
  }
}

}  // namespace abibot::stated
