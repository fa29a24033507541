#include "bot/builds/stated/hcl.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/config/data_node.hpp"

namespace abibot::stated {
namespace {

constexpr int kDeepestHcl = 100;

using Kind = HclExpression::Kind;

HclExpression hcl_node(Kind kind, std::string_view name, auto... operands) {
  HclExpression node{.kind = kind, .name = std::string(name)};
  (node.operands.push_back(std::move(operands)), ...);
  return node;
}

class HclParser {
 public:
  explicit HclParser(const PlacedText& source, int depth = 0) : source_(source), text_(source.text), depth_(depth) {}

  void body(HclBlock& block, bool nested) {
    const Nesting nesting(*this);
    while (nested ? !take("}") : !rest().empty()) {
      const Location location = here();
      std::string name = identifier();
      if (take("=")) {
        const bool outer = std::exchange(lines_end_, true);
        block.attributes.push_back({std::move(name), expression()});
        lines_end_ = outer;
        continue;
      }
      HclBlock inner{.type = std::move(name), .location = location};
      while (!take("{")) inner.label = take("\"") ? text(true).operands.front().value.str() : identifier();
      body(inner, true);
      block.blocks.push_back(std::move(inner));
    }
  }

  /// Up to the closing quote, or to the end. The first operand is always a literal.
  HclExpression text(bool quoted) {
    HclExpression result = hcl_node(Kind::text, "", HclExpression{.value = Value::of("")});
    const auto add = [&](const PlacedText& piece) {
      if (result.operands.back().value.kind != Value::Kind::text) result.operands.push_back({.value = Value::of("")});
      result.operands.back().value.text.append(piece);
    };
    for (;;) {
      const std::size_t end = std::min(text_.find_first_of(quoted ? "$%\\\"\n" : "$%", at_), text_.size());
      add(source_.substr(at_, end - at_));
      at_ = end;
      const std::string_view next = text_.substr(at_);
      if (quoted && (next.empty() || next[0] == '\n')) refuse("a quote is not closed");
      if (next.empty()) return result;
      ++at_;
      if (next[0] == '"') return result;
      if (next[0] == '\\' && next.size() > 1) {
        add(unplaced(next[1] == 'n' ? "\n" : next[1] == 't' ? "\t" : next.substr(1, 1)));
        ++at_;
      } else if (next.starts_with("$${") || next.starts_with("%%{")) {
        add(source_.substr(at_, 2));
        at_ += 2;
      } else if (next.starts_with("${")) {
        at_ += next.starts_with("${~") ? 2U : 1U;
        result.operands.push_back(hcl_node(Kind::operation, "+", enclosed()));
        take("~");
        expect("}");
      } else if (next.starts_with("%{")) {
        add(Value::unknown("directive").text);
        at_ = std::min(text_.find('}', at_), text_.size() - 1) + 1;
      } else {
        add(source_.substr(at_ - 1, 1));
      }
    }
  }

 private:
  /// Bounds the depth of the tree, which is walked by recursion.
  class Nesting {
   public:
    explicit Nesting(HclParser& parser) : parser_(parser), outer_(parser.depth_) { deepen(); }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { parser_.depth_ = outer_; }
    void deepen() const {
      if (++parser_.depth_ > kDeepestHcl)
        throw Error(fmt::format("it is nested deeper than {}", kDeepestHcl), Error::Kind::limit);
    }

   private:
    HclParser& parser_;
    int outer_;
  };

  Location here() const { return text_.empty() ? Location() : source_.locate(std::min(at_, text_.size() - 1)); }
  [[noreturn]] void refuse(const std::string& cause) const {
    throw LineError(here().line, "it is not valid HCL: " + cause);
  }

  /// Skips white space and comments, but no line break where one ends the expression.
  std::string_view rest() {
    for (;;) {
      at_ = std::min(text_.find_first_not_of(lines_end_ ? " \t\r" : " \t\r\n", at_), text_.size());
      const std::string_view next = text_.substr(at_);
      if (next.starts_with('#') || next.starts_with("//")) {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (next.starts_with("/*")) {
        at_ = std::min(text_.find("*/", at_ + 2), text_.size() - 2) + 2;
      } else {
        return next;
      }
    }
  }

  bool take(std::string_view sign) {
    const std::string_view next = rest();
    const bool longer = std::isalpha(static_cast<unsigned char>(sign[0])) != 0 && name_length(next) != sign.size();
    if (!next.starts_with(sign) || longer) return false;
    at_ += sign.size();
    return true;
  }

  void expect(std::string_view sign) {
    if (!take(sign)) refuse(code(sign) + " is missing");
  }

  static std::size_t name_length(std::string_view text) {
    const auto end = std::ranges::find_if(
        text, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_' && letter != '-'; });
    return static_cast<std::size_t>(end - text.begin());
  }

  std::string identifier() {
    const std::string_view name = rest().substr(0, name_length(rest()));
    if (name.empty()) refuse("a name or value is missing");
    at_ += name.size();
    return std::string(name);
  }

  /// Within brackets a line break ends nothing.
  HclExpression enclosed() {
    const bool outer = std::exchange(lines_end_, false);
    HclExpression inner = expression();
    rest();
    lines_end_ = outer;
    return inner;
  }

  HclExpression expression() {
    const Nesting nesting(*this);
    HclExpression condition = operation(0);
    if (!take("?")) return condition;
    HclExpression first = expression();
    expect(":");
    return hcl_node(Kind::choice, "", std::move(condition), std::move(first), expression());
  }

  HclExpression operation(std::size_t level) {
    constexpr std::array<std::string_view, 6> kLevels = {"||", "&&", "== !=", "<= >= < >", "+ -", "* / %"};
    if (level == kLevels.size()) return unary();
    HclExpression left = operation(level + 1);
    const auto signs = split_words(kLevels[level]);
    for (std::optional<Nesting> nesting;;) {
      const auto sign = std::ranges::find_if(signs, [&](std::string_view one) { return take(one); });
      if (sign == signs.end()) return left;
      if (nesting)
        nesting->deepen();
      else
        nesting.emplace(*this);
      left = hcl_node(Kind::operation, *sign, std::move(left), operation(level + 1));
    }
  }

  HclExpression unary() {
    const Nesting nesting(*this);
    if (take("!")) return hcl_node(Kind::operation, "!", unary());
    if (take("-")) return hcl_node(Kind::operation, "-", HclExpression{.value = Value::number(0)}, unary());
    for (HclExpression value = primary();; nesting.deepen()) {
      if (take("[")) {
        value = hcl_node(Kind::member, "", std::move(value),
                         take("*") ? HclExpression{.value = Value::unknown("splat")} : enclosed());
        expect("]");
      } else if (!rest().starts_with("...") && take(".")) {
        value = hcl_node(Kind::member, "", std::move(value),
                         HclExpression{.value = take("*") ? Value::unknown("splat") : Value::of(identifier())});
      } else {
        return value;
      }
    }
  }

  HclExpression primary() {
    if (take("\"")) return text(true);
    if (take("<<")) return here_document();
    if (take("[")) return collection(hcl_node(Kind::list, ""), "]");
    if (take("{")) return collection(hcl_node(Kind::object, ""), "}");
    if (take("(")) {
      HclExpression inner = enclosed();
      expect(")");
      return hcl_node(Kind::operation, "+", std::move(inner));
    }
    const std::size_t digits = std::min(rest().find_first_not_of("0123456789."), rest().size());
    if (const auto number = parse_number(rest().substr(0, digits))) {
      Value value = Value::number(*number);
      if (rest().starts_with(value.str())) value.text = source_.substr(at_, value.str().size());
      at_ += digits;
      return {.value = std::move(value)};
    }
    const std::string name = identifier();
    if (name == "true" || name == "false" || name == "null")
      return {.value = name == "null" ? Value() : Value::flag(name == "true")};
    return take("(") ? collection(hcl_node(Kind::call, name), ")") : hcl_node(Kind::variable, name);
  }

  HclExpression collection(HclExpression node, std::string_view close) {
    const bool outer = std::exchange(lines_end_, false);
    if (node.kind != Kind::call && take("for")) {
      node = loop(node.kind == Kind::object);
      expect(close);
    }
    while (node.kind != Kind::loop && !take(close)) {
      lines_end_ = node.kind == Kind::object;
      HclExpression& item = node.operands.emplace_back(expression());
      if (node.kind == Kind::object) {
        if (item.kind == Kind::variable) item = {.value = Value::of(item.name)};
        if (!take(":")) expect("=");
        node.operands.push_back(expression());
      }
      lines_end_ = false;
      node.spread = take("...");
      take(",");
    }
    lines_end_ = outer;
    return node;
  }

  HclExpression loop(bool makes_object) {
    HclExpression node = hcl_node(Kind::loop, identifier());
    if (take(",")) node.key_name = std::exchange(node.name, identifier());
    expect("in");
    node.operands.push_back(expression());
    expect(":");
    HclExpression key;
    if (makes_object) {
      key = expression();
      expect("=>");
    }
    HclExpression value = expression();
    node.operands.push_back(take("if") ? expression() : HclExpression{.value = Value::flag(true)});
    node.operands.push_back(std::move(value));
    if (makes_object) node.operands.push_back(std::move(key));
    return node;
  }

  HclExpression here_document() {
    take("-");
    const std::string mark = identifier();
    const std::size_t start = std::min(text_.find('\n', at_), text_.size() - 1) + 1;
    for (at_ = start; at_ < text_.size();) {
      const std::size_t end = std::min(text_.find('\n', at_), text_.size());
      const std::size_t line = std::exchange(at_, end);
      if (trim(text_.substr(line, end - line)) == mark)
        return HclParser(source_.substr(start, line - start), depth_).text(false);
      at_ = std::min(end + 1, text_.size());
    }
    refuse(code(mark) + " is missing");
  }

  const PlacedText& source_;
  std::string_view text_;
  std::size_t at_ = 0;
  int depth_ = 0;
  bool lines_end_ = false;
};

}  // namespace

const HclExpression* HclBlock::find(std::string_view name) const {
  const auto found = std::ranges::find(attributes, name, &HclAttribute::name);
  return found == attributes.end() ? nullptr : &found->value;
}

HclBlock parse_hcl(const PlacedText& source) {
  HclBlock file;
  HclParser(source).body(file, false);
  return file;
}

HclExpression parse_hcl_template(const PlacedText& source) {
  return HclParser(source).text(false);
}

}  // namespace abibot::stated
