#include <array>
#include <utility>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/config/data_node.hpp"
#include "bot/formats/shell_parser.hpp"

namespace abibot {
namespace {

using NodeKind = ShellNode::Kind;

std::shared_ptr<const ShellNode> shared_node(ShellNode node) {
  return std::make_shared<const ShellNode>(std::move(node));
}

}  // namespace

ShellScript parse_shell(const PlacedText& text) {
  return ShellParser(text, true).script();
}

ShellScript ShellParser::script() {
  ShellScript result{{.location = here()}};
  try {
    while (skip_lines(), !rest().empty()) {
      if (at_closer()) fail(code(next_word().empty() ? rest().substr(0, 1) : next_word()) + " closes nothing");
      result.commands.children.push_back(chain());
      if (!rest().starts_with(";;") && !take(";")) take("&");
    }
    read_documents();
  } catch (const LineError& error) {
    result.fault = {{here().file, error.line()}, error.what()};
  }
  return result;
}

std::string_view ShellParser::next_word() const {
  return rest().substr(0, rest().find_first_of(kWordEnds));
}

bool ShellParser::take_word(std::string_view keyword) {
  skip_blanks();
  const auto after = rest().substr(std::min(keyword.size(), rest().size()), 1);
  return (after.empty() || contains(kWordEnds, after)) && take(keyword);
}

void ShellParser::expect(std::string_view keyword) {
  if (!take_word(keyword)) fail(code(keyword) + " is missing");
}

void ShellParser::skip_lines() {
  while (skip_blanks(), rest().starts_with('#') || rest().starts_with('\n')) {
    skip(rest().find('\n'));
    if (take("\n")) read_documents();
  }
}

void ShellParser::read_documents() {
  for (const OpenDocument& open : std::exchange(open_documents_, {})) {
    PlacedText text;
    while (!rest().empty()) {
      if (open.strips_tabs) skip(rest().find_first_not_of('\t'));
      const auto line = rest().substr(0, rest().find('\n'));
      const bool ends = trim(line) == open.end;
      if (!ends) text.append(source_.substr(at_, line.size() + 1));
      skip(line.size() + 1);
      if (ends) break;
    }
    *open.text = open.quoted ? ShellWord{{.quoted = true, .text = text}} : ShellParser(text, true, depth_).document();
  }
}

bool ShellParser::at_closer() const {
  return rest().empty() || rest().starts_with(')') || rest().starts_with(";;") || rest().starts_with(";&") ||
         has(std::array{"then", "elif", "else", "fi", "do", "done", "esac", "}"}, next_word());
}

ShellParser::Node ShellParser::sequence() {
  ShellNode node{.location = here()};
  while (skip_lines(), !at_closer()) {
    node.children.push_back(chain());
    if (!at_closer() && !take(";")) take("&");
  }
  return shared_node(std::move(node));
}

ShellParser::Node ShellParser::chain() {
  ShellNode node{NodeKind::chain, here()};
  node.children.push_back(pipeline());
  while (skip_blanks(), take("&&") || take("||")) {
    ShellNode link{.location = here(), .on_failure = source_.text[at_ - 1] == '|'};
    skip_lines();
    link.children.push_back(pipeline());
    node.children.push_back(shared_node(std::move(link)));
  }
  return node.children.size() == 1 ? node.children[0] : shared_node(std::move(node));
}

ShellParser::Node ShellParser::pipeline() {
  const bool negated = take_word("!");
  ShellNode node{NodeKind::pipeline, here()};
  node.children.push_back(command());
  while (skip_blanks(), !rest().starts_with("||") && (take("|&") || take("|"))) {
    skip_lines();
    node.children.push_back(command());
  }
  const Location start = node.location;
  Node result = node.children.size() == 1 ? node.children[0] : shared_node(std::move(node));
  return negated ? shared_node({.kind = NodeKind::negation, .location = start, .children = {result}}) : result;
}

ShellParser::Node ShellParser::command() {
  const Level level(*this);
  skip_blanks();
  ShellNode node{.location = here()};
  if (read_compound(node)) {
    while (skip_blanks(), read_redirection(node)) {
    }
  } else if (!at_closer()) {
    read_simple(node);
  }
  return shared_node(std::move(node));
}

bool ShellParser::read_compound(ShellNode& node) {
  if (take("(")) {
    const auto expression = read_arithmetic();
    node.kind = expression ? NodeKind::sequence : NodeKind::subshell;
    node.children = {expression ? arithmetic_node(*expression) : sequence()};
    if (!expression && !take(")")) fail("a `(` is not closed");
  } else if (take_word("{")) {
    node.children = {sequence()};
    expect("}");
  } else if (take_word("if")) {
    read_conditional(node);
  } else if (take_word("case")) {
    read_selection(node);
  } else if (take_word("for")) {
    read_for(node);
  } else if (const bool until = take_word("until"); until || take_word("while")) {
    node.kind = NodeKind::while_loop;
    const Node condition = sequence();
    node.children = {until ? shared_node({.kind = NodeKind::negation, .children = {condition}}) : condition,
                     loop_body()};
  } else if (take_word("[[")) {
    read_test(node);
  } else {
    const std::size_t start = at_;
    const bool keyword = take_word("function");
    skip_blanks();
    const auto name = next_word();
    skip(name.size());
    skip_blanks();
    const bool parentheses =
        !name.empty() && !contains(name, "=") && !contains(name, "$") && take("(") && (skip_blanks(), take(")"));
    if (!keyword && !parentheses) {
      at_ = start;
      return false;
    }
    skip_lines();
    node.kind = NodeKind::function;
    node.name = name;
    node.children = {command()};
  }
  return true;
}

void ShellParser::read_conditional(ShellNode& node) {
  node.kind = NodeKind::conditional;
  do {
    node.children.push_back(sequence());
    expect("then");
    node.children.push_back(sequence());
  } while (take_word("elif"));
  if (take_word("else")) node.children.push_back(sequence());
  expect("fi");
}

void ShellParser::read_selection(ShellNode& node) {
  node.kind = NodeKind::selection;
  skip_blanks();
  node.words = {word(kWordEnds)};
  skip_lines();
  expect("in");
  while (skip_lines(), !take_word("esac")) {
    ShellNode arm{NodeKind::arm, here()};
    take("(");
    do {
      skip_blanks();
      arm.words.push_back(word(" \t\n|)"));
    } while (skip_blanks(), take("|"));
    if (!take(")")) fail("`esac` is missing");
    arm.children = {sequence()};
    if (!take(";;&") && !take(";;")) take(";&");
    node.children.push_back(shared_node(std::move(arm)));
  }
}

ShellParser::Node ShellParser::arithmetic_node(const PlacedText& expression) const {
  return shared_node(
      {.kind = NodeKind::arithmetic, .location = here(), .words = {ShellParser(expression, true, depth_).word({})}});
}

ShellParser::Node ShellParser::loop_body() {
  skip_blanks();
  take(";");
  skip_lines();
  expect("do");
  Node body = sequence();
  expect("done");
  return body;
}

void ShellParser::read_for(ShellNode& node) {
  skip_blanks();
  if (take("(")) {
    const auto header = read_arithmetic();
    const auto parts = header ? split(header->text, ';') : std::vector<std::string_view>();
    if (parts.size() != 3) fail("`for ((` needs three expressions");
    const auto part = [&](std::size_t i) {
      return arithmetic_node(header->substr(parts[i].data() - header->text.data(), parts[i].size()));
    };
    node.children = {part(0), shared_node({.kind = NodeKind::while_loop,
                                           .location = node.location,
                                           .children = {part(1), loop_body(), part(2)}})};
    return;
  }
  node.kind = NodeKind::for_loop;
  node.name = next_word();
  skip(node.name.size());
  skip_lines();
  if (take_word("in")) {
    while (skip_blanks(), !next_word().empty() && !rest().starts_with('#')) node.words.push_back(word(kWordEnds));
  } else {
    node.words = {{{.kind = ShellPart::Kind::variable, .quoted = true, .text = computed_at("@", here())}}};
  }
  node.children = {loop_body()};
}

void ShellParser::read_test(ShellNode& node) {
  node.kind = NodeKind::test;
  while (skip_lines(), !take_word("]]")) {
    if (rest().empty()) fail("`]]` is missing");
    const bool expression = !node.words.empty() && literal_text(node.words.back()) == "=~";
    if (expression || !next_word().empty()) {
      node.words.push_back(word(expression ? " \t\n" : kWordEnds));
    } else {
      copy(node.words.emplace_back(), rest().starts_with("&&") || rest().starts_with("||") ? 2 : 1, false);
    }
  }
}

void ShellParser::read_simple(ShellNode& node) {
  node.kind = NodeKind::simple;
  while (skip_blanks(), !rest().empty() && !rest().starts_with('#')) {
    const bool assigns = node.words.empty() || has(std::array{"export", "readonly", "local", "declare", "typeset"},
                                                   literal_text(node.words[0]));
    if (read_redirection(node) || (assigns && read_assignment(node))) continue;
    if (rest().starts_with('(')) fail("a `(` stands within a command");
    if (contains("\n;&|)", rest().substr(0, 1))) break;
    node.words.push_back(word(kWordEnds));
  }
}

bool ShellParser::read_assignment(ShellNode& node) {
  const std::size_t start = at_;
  ShellAssignment assignment{std::string(rest().substr(0, shell_name_length(rest())))};
  skip(assignment.name.size());
  if (const auto close = next_word().find(']'); rest().starts_with('[') && close != std::string_view::npos) {
    const PlacedText subscript = source_.substr(at_ + 1, close - 1);
    assignment.subscript = ShellParser(subscript, true, depth_).word({});
    skip(close + 1);
  }
  assignment.appends = take("+=");
  if (assignment.name.empty() || (!assignment.appends && !take("="))) {
    at_ = start;
    return false;
  }
  assignment.array = take("(");
  if (!assignment.array) assignment.values = {word(kWordEnds)};
  while (assignment.array && (skip_lines(), !take(")"))) {
    if (next_word().empty()) fail("a `(` is not closed");
    assignment.values.push_back(word(kWordEnds));
  }
  node.assignments.push_back(std::move(assignment));
  return true;
}

bool ShellParser::read_redirection(ShellNode& node) {
  const std::size_t digits = std::min(rest().find_first_not_of("0123456789"), rest().size());
  const auto signs = rest().substr(digits);
  if (signs.starts_with("<(") || signs.starts_with(">(")) return false;
  std::string_view sign;
  for (const auto* known : {"<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"}) {
    if (sign.empty() && signs.starts_with(known)) sign = known;
  }
  if (sign.empty() || (digits > 0 && sign.starts_with('&'))) return false;
  const bool reads = sign.starts_with('<');
  ShellRedirection redirection{digits > 0 ? rest().front() - '0' : reads ? 0 : 1};
  skip(digits + sign.size());
  skip_blanks();
  redirection.operation = sign == "<<-" ? "<<" : sign == "&>>" ? ">>" : sign == "&>" || sign == ">|" ? ">" : sign;
  redirection.target = std::make_shared<ShellWord>(word(kWordEnds));
  if (redirection.operation == "<<") {
    OpenDocument& open = open_documents_.emplace_back(OpenDocument{"", false, sign == "<<-", redirection.target});
    for (const ShellPart& part : std::exchange(*redirection.target, {})) {
      open.end += part.text.text;
      open.quoted = open.quoted || part.quoted;
    }
  }
  node.redirections.push_back(std::move(redirection));
  return true;
}

}  // namespace abibot
