#include "analyzers/symbol/signature.hpp"

#include <array>

#include "analyzers/base/text/text.hpp"
#include "analyzers/symbol/name_path.hpp"

namespace abibot {
namespace {

bool operator_at(std::string_view text, std::size_t at) {
  return text.substr(at).starts_with("operator") && (at == 0 || !is_name_letter(text[at - 1])) &&
         (at + 8 == text.size() || !is_name_letter(text[at + 8]));
}

/// Splits outside brackets. An operator's name, whose brackets do not pair, stays whole in the last piece.
std::vector<std::string_view> split_outermost(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (depth == 0 && operator_at(text, at)) break;
    if (contains("<([{", text.substr(at, 1))) ++depth;
    if (contains(">)]}", text.substr(at, 1))) --depth;
    if (depth == 0 && at >= start && text.substr(at).starts_with(separator)) {
      pieces.push_back(trim(text.substr(start, at - start)));
      start = at + separator.size();
    }
  }
  pieces.push_back(trim(text.substr(start)));
  return pieces;
}

/// The bracket that opens the one at `close`.
std::size_t opening_bracket(std::string_view text, std::size_t close) {
  int depth = 0;
  for (std::size_t at = close + 1; at-- > 0;) {
    if (text[at] == ')') ++depth;
    if (text[at] == '(' && --depth == 0) return at;
  }
  return std::string_view::npos;
}

}  // namespace

std::string Signature::entity() const {
  std::string qualified = special;
  for (const auto& part : scope) qualified += part + "::";
  return qualified + name;
}

std::string Signature::text() const {
  if (!function) return entity();
  return entity() + "(" + join(parameters, ", ") + ")" + (qualifiers.empty() ? "" : " " + qualifiers);
}

void set_qualified_name(Signature& signature, std::string_view qualified) {
  const auto parts = split_outermost(qualified, "::");
  signature.scope.assign(parts.begin(), parts.end() - 1);
  signature.name = parts.back();
}

Signature parse_signature(std::string_view text) {
  // GNU's demangler keeps closing angle brackets apart. One pass joins every other pair.
  const std::string joined = replace_all(replace_all(trim(text), "> >", ">>"), "> >", ">>");
  std::string_view rest = joined;
  Signature signature;
  for (const std::string_view special :
       {"vtable for ", "typeinfo name for ", "typeinfo for ", "VTT for ", "guard variable for ",
        "non-virtual thunk to ", "virtual thunk to ", "TLS init function for ", "TLS wrapper function for "}) {
    if (!rest.starts_with(special)) continue;
    signature.special = special;
    rest.remove_prefix(special.size());
  }
  const auto close = rest.rfind(')');
  const auto open = close == std::string_view::npos ? close : opening_bracket(rest, close);
  if (open != std::string_view::npos && rest.find_first_of(":>", close) == std::string_view::npos) {
    signature.function = true;
    signature.qualifiers = trim(rest.substr(close + 1));
    const auto list = trim(rest.substr(open + 1, close - open - 1));
    if (!list.empty() && list != "void") {
      for (const auto parameter : split_outermost(list, ",")) signature.parameters.emplace_back(parameter);
    }
    rest = rest.substr(0, open);
    const auto name = split_outermost(rest, " ").back();
    signature.result = trim(rest.substr(0, static_cast<std::size_t>(name.data() - rest.data())));
    rest = name;
  }
  set_qualified_name(signature, rest);
  signature.plain = !signature.function && signature.scope.empty() && signature.special.empty();
  return signature;
}

std::string_view untagged_name(std::string_view name) {
  if (!operator_at(name, 0)) return name.substr(0, name.find_first_of("<["));
  name = name.substr(0, name.find("[abi:"));
  // Template arguments follow the operator's own sign.
  const std::size_t sign = name.starts_with("operator<<") ? 10 : 9;
  return name.ends_with('>') && name.size() > sign + 2 ? trim(name.substr(0, name.find('<', sign))) : name;
}

std::string short_types(std::string_view text) {
  constexpr std::array<std::array<std::string_view, 2>, 6> kShort = {{
      {"basic_string<char, std::char_traits<char>, std::allocator<char>>", "string"},
      {"basic_string<wchar_t, std::char_traits<wchar_t>, std::allocator<wchar_t>>", "wstring"},
      {"basic_string_view<char, std::char_traits<char>>", "string_view"},
      {"basic_ostream<char, std::char_traits<char>>", "ostream"},
      {"basic_istream<char, std::char_traits<char>>", "istream"},
      {"basic_iostream<char, std::char_traits<char>>", "iostream"},
  }};
  std::string result(text);
  if (!contains(text, "basic_")) return result;
  for (const auto& [full, brief] : kShort) result = replace_all(result, full, brief);
  return result;
}

}  // namespace abibot
