#include "bot/builds/stated/make_variables.hpp"

#include <algorithm>

#include "analyzers/base/text/text.hpp"

namespace abibot::stated {
namespace {

constexpr int kDeepestMakeExpansion = 64;
constexpr std::size_t kMostMakeWork = 4'000'000;

std::vector<PlacedText> make_words(const PlacedText& text) {
  return pieces_of(text, " \t\n");
}

PlacedText map_words(const PlacedText& text, const std::function<PlacedText(const PlacedText&)>& change) {
  PlacedText result;
  for (const PlacedText& word : make_words(text)) {
    const PlacedText changed = change(word);
    if (!result.text.empty() && !changed.text.empty()) result.append(" ", {});
    append_within_limit(result, changed);
  }
  return result;
}

PlacedText replace_pattern(const std::string& pattern, const std::string& replacement, const PlacedText& text) {
  return map_words(text, [&](const PlacedText& word) {
    const auto stem = make_stem(pattern, word.text);
    return stem ? unplaced(replace_all(replacement, "%", *stem)) : word;
  });
}

/// The functions whose arguments are all expanded first. Nothing for another name.
std::optional<PlacedText> text_function(std::string_view name, const std::vector<PlacedText>& given,
                                        const Invocation& call) {
  const std::string& first = given.front().text;
  const PlacedText& last = given.back();
  const std::vector<PlacedText> words = make_words(last);
  const auto word_at = [&](std::size_t index) { return index < words.size() ? words[index] : PlacedText(); };
  if (name == "strip") return map_words(last, std::identity());
  if (name == "firstword" || name == "lastword") return word_at(name == "firstword" ? 0 : words.size() - 1);
  if (name == "word") return word_at(parse_unsigned(trim(first)).value_or(0) - 1);
  if (name == "abspath" || name == "realpath")
    return map_words(last, [&](const PlacedText& path) { return unplaced(call.absolute(path.text)); });
  if (name == "notdir") return map_words(last, [](const PlacedText& path) { return unplaced(base_name(path.text)); });
  if (name == "dir") {
    return map_words(last, [](const PlacedText& path) {
      return contains(path.text, "/") ? path.substr(0, path.text.rfind('/') + 1) : unplaced("./");
    });
  }
  if (name == "addprefix" || name == "addsuffix") {
    return map_words(last, [&](const PlacedText& word) {
      PlacedText joined = name == "addprefix" ? given.front() : word;
      joined.append(name == "addprefix" ? word : given.front());
      return joined;
    });
  }
  if (name == "info" || name == "warning" || name == "error" || name == "eval") return PlacedText();
  if (is_unknown(last.text) || is_unknown(first)) return std::nullopt;
  if (name == "findstring") return contains(last.text, first) ? given.front() : PlacedText();
  if (name == "filter" || name == "filter-out") {
    return map_words(last, [&](const PlacedText& word) {
      const bool matches = std::ranges::any_of(
          split_words(first), [&](std::string_view pattern) { return make_stem(pattern, word.text).has_value(); });
      return matches == (name == "filter") ? word : PlacedText();
    });
  }
  if (given.size() != 3 || first.empty() || given[1].text.size() * last.text.size() > 64 * kLongestValue)
    return std::nullopt;
  if (name == "subst") return unplaced(replace_all(last.text, first, given[1].text));
  return name == "patsubst" ? std::optional(replace_pattern(first, given[1].text, last)) : std::nullopt;
}

}  // namespace

std::size_t find_outside_brackets(std::string_view text, std::string_view letters, std::size_t from) {
  for (int open = 0; from < text.size(); ++from) {
    if (open == 0 && letters.find(text[from]) != std::string_view::npos) return from;
    if (text[from] == '(' || text[from] == '{') ++open;
    if ((text[from] == ')' || text[from] == '}') && open > 0) --open;
  }
  return std::string_view::npos;
}

std::optional<std::string> make_stem(std::string_view pattern, std::string_view word) {
  const std::size_t mark = pattern.find('%');
  if (mark == std::string_view::npos) return pattern == word ? std::optional<std::string>("") : std::nullopt;
  if (word.size() + 1 < pattern.size() || !word.starts_with(pattern.substr(0, mark)) ||
      !word.ends_with(pattern.substr(mark + 1)))
    return std::nullopt;
  return std::string(word.substr(mark, word.size() + 1 - pattern.size()));
}

void MakeVariables::assign(const std::string& name, std::string_view sign, const PlacedText& value) {
  const auto known = variables_.find(name);
  const bool defined = known != variables_.end();
  if ((defined && known->second.fixed) || (sign == "?=" && (defined || call_->environment[name]))) return;
  if (sign == "+=" && defined) {
    const PlacedText more = known->second.expanded ? expand(value) : value;
    known->second.value.append(" ", {});
    append_within_limit(known->second.value, more);
  } else if (sign == "!=") {
    variables_[name] = {shell_output(expand(value)), true};
  } else {
    variables_[name] = sign.starts_with(':') ? Variable{expand(value), true} : Variable{value};
  }
}

PlacedText MakeVariables::value_of(const std::string& name) {
  const auto known = variables_.find(name);
  if (known == variables_.end()) return call_->environment[name].text;
  return known->second.expanded ? known->second.value : expand(PlacedText(known->second.value));
}

Value MakeVariables::environment() {
  Value all = Value::map();
  for (const auto& [name, variable] : variables_) {
    if (variable.fixed && name.size() > 1) all.set(name, Value::of(variable.value));
  }
  for (const std::string& name : exported_) all.set(name, Value::of(value_of(name)));
  return all;
}

PlacedText MakeVariables::expand(const PlacedText& text) {
  work_ += 16 + text.text.size();
  if (++depth_ > kDeepestMakeExpansion || work_ > kMostMakeWork) {
    throw Error("its variables refer to each other too deeply, or in a circle", Error::Kind::limit);
  }
  PlacedText result;
  std::size_t from = 0;
  for (std::size_t at = 0; (at = text.text.find('$', from)) != std::string::npos && at + 1 < text.text.size();) {
    result.append(text.substr(from, at - from));
    const char next = text.text[at + 1];
    from = at + 2;
    if (next == '(' || next == '{') {
      const std::size_t close = find_outside_brackets(text.text, ")}", from);
      if (close == std::string::npos) throw Error("a `$(` is not closed");
      append_within_limit(result, reference(text.substr(from, close - from)));
      from = close + 1;
    } else {
      append_within_limit(result, next == '$' ? text.substr(at + 1, 1) : value_of({next}));
    }
  }
  result.append(text.substr(from));
  work_ += result.text.size();
  --depth_;
  return result;
}

PlacedText MakeVariables::reference(const PlacedText& inner) {
  const std::size_t space = find_outside_brackets(inner.text, " \t");
  if (space == std::string::npos) {
    const std::string name = expand(inner).text;
    if (is_unknown(name)) return Value::unknown("variable").text;
    const std::size_t colon = name.find(':');
    const std::size_t equals = name.find('=', colon);
    if (equals == std::string::npos) return value_of(name);
    const std::string mark = contains(name, "%") ? "" : "%";
    return replace_pattern(mark + name.substr(colon + 1, equals - colon - 1), mark + name.substr(equals + 1),
                           value_of(name.substr(0, colon)));
  }
  const std::string name = inner.text.substr(0, space);
  if (name == "shell") return shell_output(expand(inner.substr(space + 1)));
  std::vector<PlacedText> arguments;
  for (std::size_t from = space + 1; from <= inner.text.size();) {
    const std::size_t end = std::min(find_outside_brackets(inner.text, ",", from), inner.text.size());
    arguments.push_back(inner.substr(from, end - from));
    from = end + 1;
  }
  return function(name, arguments);
}

PlacedText MakeVariables::function(const std::string& name, const std::vector<PlacedText>& arguments) {
  const auto given = [&](std::size_t index) {
    return index < arguments.size() ? expand(arguments[index]) : PlacedText();
  };
  const PlacedText first = trimmed(given(0));
  if (name == "if") return is_unknown(first.text) ? first : given(first.text.empty() ? 2 : 1);
  if (name == "or")
    return first.text.empty() && arguments.size() > 1 ? function(name, {arguments.begin() + 1, arguments.end()})
                                                      : first;
  if (name == "foreach" || name == "call") {
    const auto outer = variables_;
    work_ += outer.size();
    PlacedText result;
    if (name == "call") {
      std::vector<PlacedText> values;
      for (std::size_t i = 1; i < arguments.size(); ++i) values.push_back(given(i));
      for (std::size_t i = 0; i < values.size(); ++i) variables_[std::to_string(i + 1)] = {values[i], true};
      result = value_of(first.text);
    } else {
      result = map_words(given(1), [&](const PlacedText& word) {
        variables_[first.text] = {word, true};
        return given(2);
      });
    }
    variables_ = outer;
    return result;
  }
  std::vector<PlacedText> values = {given(0)};
  for (std::size_t i = 1; i < arguments.size(); ++i) values.push_back(given(i));
  return text_function(name, values, *call_).value_or(Value::unknown(name).text);
}

PlacedText MakeVariables::shell_output(const PlacedText& command) {
  return map_words(machine_->run(command, {}, call_->folder), std::identity());
}

}  // namespace abibot::stated
