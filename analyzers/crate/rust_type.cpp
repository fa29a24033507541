#include "analyzers/crate/rust_type.hpp"

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

constexpr int kTypeDepthLimit = 16;

RustType take_type(RustTokens& rest, int depth);

bool take(RustTokens& rest, std::string_view spellings) {
  if (!starts_with(rest, spellings)) return false;
  rest = after(rest, split_words(spellings).size());
  return true;
}

RustType take_signature(RustTokens& rest, int depth) {
  if (!starts_with(rest, "(")) return {};
  const RustTokens list = bracketed(rest);
  rest = after_brackets(rest);
  RustType function{.kind = RustType::Kind::function};
  function.parts.push_back(take(rest, "- >") ? take_type(rest, depth + 1) : RustType{RustType::Kind::unit});
  int angles = 0;
  for (const RustTokens piece : comma_separated(list)) {
    // A comma within `<>` starts no parameter.
    const bool continues = angles > 0;
    for (std::size_t i = 0; i < piece.size(); ++i)
      angles += piece[i].is("<") ? 1 : piece[i].is(">") && (i == 0 || !piece[i - 1].is("-")) ? -1 : 0;
    RustTokens type = read_member(piece).type;
    function.is_variadic = function.is_variadic || piece.back().is(".");
    if (!continues && !piece.back().is(".")) function.parts.push_back(take_type(type, depth + 1));
  }
  return function;
}

RustType take_path(RustTokens& rest, int depth) {
  RustType type;
  take(rest, ": :");
  do {
    if (rest.empty() || rest[0].kind != RustToken::Kind::word) return {};
    type = {RustType::Kind::named, rest[0].is("self") ? "Self" : std::string(rest[0].text)};
    rest = after(rest, 1);
  } while (take(rest, ": :"));
  if (starts_with(rest, "!")) return {};
  if (!take(rest, "<")) return type;
  while (!rest.empty() && !take(rest, ">")) {
    if (take(rest, ",")) continue;
    type.parts.push_back(take_type(rest, depth + 1));
    if (type.parts.back().kind == RustType::Kind::unknown) return {};
  }
  return type;
}

RustType take_type(RustTokens& rest, int depth) {
  using Kind = RustType::Kind;
  if (depth >= kTypeDepthLimit) return {};
  if (take(rest, "( )") || take(rest, "!")) return {Kind::unit};
  if (starts_with(rest, "*") || starts_with(rest, "&")) {
    RustType type{rest[0].is("*") ? Kind::pointer : Kind::reference};
    rest = after(rest, 1);
    type.is_mutable = !take(rest, "const") && take(rest, "mut");
    type.parts.push_back(take_type(rest, depth + 1));
    return type;
  }
  if (starts_with(rest, "[")) {
    RustTokens inside = bracketed(rest);
    rest = after_brackets(rest);
    RustType type{.parts = {take_type(inside, depth + 1)}};
    type.kind = inside.empty() ? Kind::slice : Kind::array;
    if (inside.size() == 2) type.name = inside[1].text;
    return type;
  }
  take(rest, "unsafe");
  if (take(rest, "extern")) take(rest, "\"");
  return take(rest, "fn") ? take_signature(rest, depth) : take_path(rest, depth);
}

}  // namespace

RustType read_type(RustTokens tokens) {
  return take_type(tokens, 0);
}

RustType read_signature(RustTokens tokens) {
  return take_signature(tokens, 0);
}

RustMember read_member(RustTokens piece) {
  RustMember member;
  for (; starts_with(piece, "# ["); piece = after_brackets(after(piece, 1)))
    member.attributes.push_back(bracketed(after(piece, 1)));
  if (take(piece, "pub") && starts_with(piece, "(")) piece = after_brackets(piece);
  // Two colons continue a path, and three start a type with one.
  const RustTokens rest = after(piece, 1);
  const bool named = starts_with(rest, ":") && (!starts_with(rest, ": :") || starts_with(rest, ": : :"));
  if (named) member.name = piece[0].text;
  member.type = named ? after(piece, 2) : piece;
  return member;
}

std::string to_string(const RustType& type) {
  std::vector<std::string> parts;
  parts.reserve(type.parts.size());
  for (const RustType& part : type.parts) parts.push_back(to_string(part));
  switch (type.kind) {
    case RustType::Kind::unit:
      return "()";
    case RustType::Kind::named:
      return parts.empty() ? type.name : fmt::format("{}<{}>", type.name, join(parts, ", "));
    case RustType::Kind::pointer:
      return (type.is_mutable ? "*mut " : "*const ") + parts.at(0);
    case RustType::Kind::reference:
      return (type.is_mutable ? "&mut " : "&") + parts.at(0);
    case RustType::Kind::array:
      return fmt::format("[{}; {}]", parts.at(0), type.name.empty() ? "_" : type.name);
    case RustType::Kind::slice:
      return fmt::format("[{}]", parts.at(0));
    case RustType::Kind::function:
      return fmt::format("fn({}){}", join({parts.begin() + 1, parts.end()}, ", "),
                         parts[0] == "()" ? "" : " -> " + parts[0]);
    default:
      return "_";
  }
}

}  // namespace abibot
