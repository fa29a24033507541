#include <cctype>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/config/data_node.hpp"
#include "bot/formats/shell_parser.hpp"

namespace abibot {
namespace {

void add_text(ShellWord& word, PlacedText text, bool quoted) {
  if (!word.empty() && word.back().kind == ShellPart::Kind::text && word.back().quoted == quoted)
    return word.back().text.append(text);
  word.push_back({.quoted = quoted});
  word.back().text = std::move(text);
}

/// The length of a name, a number or a special parameter.
std::size_t parameter_length(std::string_view text) {
  const std::size_t name = shell_name_length(text);
  return name == 0 && !text.empty() && contains("@*#?$!-", text.substr(0, 1)) ? 1 : name;
}

}  // namespace

std::size_t shell_name_length(std::string_view text) {
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return std::ranges::find_if_not(text, in_name) - text.begin();
}

std::string_view literal_text(const ShellWord& word) {
  const bool plain = word.size() == 1 && word[0].kind == ShellPart::Kind::text && !word[0].quoted;
  return plain ? std::string_view(word[0].text.text) : std::string_view();
}

std::vector<ShellWord> parse_docker_words(const PlacedText& text, bool whole) {
  std::vector<ShellWord> words;
  for (ShellParser parser(text, false); parser.skip_blanks(), !parser.rest().empty();) {
    words.push_back(parser.word(whole ? "" : " \t"));
  }
  return words;
}

ShellWord parse_docker_text(const PlacedText& text) {
  return ShellParser(text, false).document();
}

ShellParser::Level::Level(ShellParser& parser) : depth_(parser.depth_) {
  if (depth_ == kDeepestShellNesting) {
    throw Error(fmt::format("its commands are nested deeper than the limit of {}", kDeepestShellNesting),
                Error::Kind::limit);
  }
  ++depth_;
}

void ShellParser::fail(const std::string& cause) const {
  throw LineError(here().line, cause);
}

bool ShellParser::take(std::string_view text) {
  const bool next = rest().starts_with(text);
  if (next) skip(text.size());
  return next;
}

void ShellParser::skip_blanks() {
  while (take(" ") || take("\t") || take("\\\n")) {
  }
}

void ShellParser::copy(ShellWord& word, std::size_t count, bool quoted) {
  add_text(word, source_.substr(at_, count), quoted);
  skip(count);
}

ShellWord ShellParser::word(std::string_view ends) {
  const Level level(*this);
  const std::string special = std::string(ends) + "'\"\\$`";
  ShellWord word;
  if (commands_ && ends == kWordEnds && (take("<(") || take(">("))) {
    return {{.kind = ShellPart::Kind::process, .text = computed_at("", here()), .script = read_substitution()}};
  }
  while (!rest().empty() && ends.find(rest().front()) == std::string_view::npos) {
    if (take("'")) {
      if (!contains(rest(), "'")) fail("a quote is not closed");
      copy(word, rest().find('\''), true);
      skip(1);
    } else if (commands_ && take("$'")) {
      read_c_string(word);
    } else if (take("\"")) {
      read_quoted(word, '"');
    } else if (take("\\")) {
      read_escape(word, {});
    } else if (rest().front() == '$' || rest().front() == '`') {
      read_expansion(word, false);
    } else {
      copy(word, rest().find_first_of(special), false);
    }
  }
  return word;
}

ShellWord ShellParser::document() {
  ShellWord word;
  read_quoted(word, '\0');
  return word;
}

void ShellParser::read_escape(ShellWord& word, std::string_view escapable) {
  if (take("\n") || rest().empty()) return;
  if (!escapable.empty() && !contains(escapable, rest().substr(0, 1))) add_text(word, source_.substr(at_ - 1, 1), true);
  copy(word, 1, true);
}

void ShellParser::read_quoted(ShellWord& word, char end) {
  const std::string_view special = end == '"' ? "\"\\$`" : "\\$`";
  if (rest().starts_with(end)) copy(word, 0, true);
  while (!rest().empty() && (end == '\0' || rest().front() != end)) {
    if (take("\\")) {
      read_escape(word, special);
    } else if (rest().front() == '$' || rest().front() == '`') {
      read_expansion(word, true);
    } else {
      copy(word, rest().find_first_of(special), true);
    }
  }
  if (end == '"' && !take("\"")) fail("a quote is not closed");
}

void ShellParser::read_c_string(ShellWord& word) {
  copy(word, 0, true);
  while (!take("'")) {
    if (rest().empty()) fail("a quote is not closed");
    if (take("\\n") || take("\\t")) {
      add_text(word, computed_at(source_.text[at_ - 1] == 'n' ? "\n" : "\t", here()), true);
    } else if (take("\\")) {
      read_escape(word, "'\"\\");
    } else {
      copy(word, rest().find_first_of("'\\"), true);
    }
  }
}

void ShellParser::read_expansion(ShellWord& word, bool quoted) {
  const Location start = here();
  ShellPart part{.kind = ShellPart::Kind::variable};
  const std::size_t before = at_;
  if (commands_ && take("`")) {
    part = read_backquotes();
  } else if (commands_ && take("$(")) {
    const auto expression = read_arithmetic();
    part.kind = expression ? ShellPart::Kind::arithmetic : ShellPart::Kind::command;
    if (expression) part.operands = {ShellParser(*expression, true, depth_).word({})};
    if (!expression) part.script = read_substitution();
  } else if (take("${")) {
    part = read_braces();
  } else if (const std::size_t size = rest().front() == '$' ? parameter_length(rest().substr(1)) : 0; size > 0) {
    const bool positional = std::isdigit(static_cast<unsigned char>(rest()[1])) != 0;
    part.text = source_.substr(at_ + 1, positional ? 1 : size);
    skip(1 + part.text.text.size());
  }
  if (at_ == before) return copy(word, 1, quoted);
  if (part.text.pieces.empty()) part.text = computed_at("", start);
  part.quoted = quoted;
  word.push_back(std::move(part));
}

ShellPart ShellParser::read_braces() {
  ShellPart part{.kind = ShellPart::Kind::variable};
  if (rest().size() > 1 && rest()[1] != '}') part.operation = take("#") ? "length" : take("!") ? "indirect" : "";
  part.text = source_.substr(at_, parameter_length(rest()));
  skip(part.text.text.size());
  if (take("[")) {
    part.subscript = word("]}");
    take("]");
    if (part.operation == "indirect") part.operation = "keys";
  }
  std::string_view sign;
  for (const auto* known : {":-", ":=", ":+", ":?", "-", "=",  "+", "?",  "##", "#", "%%",
                            "%",  "//", "/#", "/%", "/", "^^", "^", ",,", ",",  ":", "@"}) {
    if (sign.empty() && take(known)) sign = known;
  }
  // An indirect variable with a default is rare enough to count as one that is not understood.
  if (!sign.empty()) part.operation += sign;
  if (sign.starts_with('/') || sign == ":") {
    part.operands.push_back(word(sign == ":" ? ":}" : "/}"));
    if (take(sign.substr(0, 1))) part.operands.push_back(word("}"));
  } else {
    part.operands.push_back(word("}"));
    if (sign.empty() && !part.operands[0].empty()) part.operation = "@";
  }
  if (!take("}")) fail("a `${` is not closed");
  return part;
}

ShellPart ShellParser::read_backquotes() {
  const Level level(*this);
  PlacedText inner;
  while (!take("`")) {
    if (rest().empty()) fail("a backquote is not closed");
    if (rest().starts_with("\\`") || rest().starts_with("\\$") || rest().starts_with("\\\\")) skip(1);
    const std::size_t size = std::min(rest().find_first_of("`\\", 1), rest().size());
    inner.append(source_.substr(at_, size));
    skip(size);
  }
  ShellScript parsed = ShellParser(inner, true, depth_).script();
  return {.kind = ShellPart::Kind::command, .script = std::make_shared<ShellNode>(std::move(parsed.commands))};
}

std::optional<PlacedText> ShellParser::read_arithmetic() {
  constexpr std::size_t kLongestExpression = 4096;
  const auto text = rest().substr(0, kLongestExpression);
  if (!text.starts_with('(')) return std::nullopt;
  int open = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    open += text[i] == '(' ? 1 : text[i] == ')' ? -1 : 0;
    if (open > 0) continue;
    if (!text.substr(i).starts_with("))")) break;
    PlacedText expression = source_.substr(at_ + 1, i - 1);
    skip(i + 2);
    return expression;
  }
  return std::nullopt;
}

ShellParser::Node ShellParser::read_substitution() {
  Node commands = sequence();
  if (!take(")")) fail("a `$(` is not closed");
  return commands;
}

}  // namespace abibot
