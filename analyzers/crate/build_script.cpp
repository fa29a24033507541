#include "analyzers/crate/build_script.hpp"

#include <span>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/crate/rust_tokens.hpp"

namespace abibot {
namespace {

/// Whether the tokens start with `method("…"`.
bool calls_with_string(std::span<const RustToken> tokens, std::string_view method) {
  return tokens.size() > 2 && tokens[0].is(method) && tokens[1].is("(") && tokens[2].kind == RustToken::Kind::string;
}

/// The macro of `define("NAME", VALUE)`, where the value is a string, `Some` string, `None` or computed.
std::string defined_macro(std::span<const RustToken> call) {
  std::string name(call[2].text);
  const std::size_t value = call.size() > 6 && call[4].is("Some") ? 6 : 4;
  if (value >= call.size() || call[value].kind != RustToken::Kind::string) return name;
  return name + "=" + replace_all(call[value].text, "\\\"", "\"");
}

void note_standard(BuildScript& script, std::string_view standard) {
  if (contains(standard, "{")) return;
  std::string& slot = contains(standard, "++") ? script.cpp_standard : script.c_standard;
  if (slot.empty()) slot = standard;
}

}  // namespace

BuildScript read_build_script(std::string_view source) {
  const std::vector<RustToken> tokens = rust_tokens(source);
  BuildScript script;
  std::vector<bool> in_branch = {false};
  bool branching = false;
  for (std::span<const RustToken> rest = tokens; !rest.empty(); rest = rest.subspan(1)) {
    const RustToken& token = rest.front();
    const bool certain = !branching && !in_branch.back();
    if (token.kind == RustToken::Kind::string) {
      script.strings.emplace_back(token.text);
      if (token.text.starts_with("-std=")) note_standard(script, token.text.substr(5));
      if (certain && token.text.starts_with("-D") && token.text.size() > 2 && !contains(token.text, "{")) {
        add_once(script.defines, std::string(token.text.substr(2)));
      }
    } else if (token.is("if") || token.is("else") || token.is("match") || token.is("cfg")) {
      branching = true;
    } else if (token.is("{")) {
      in_branch.push_back(!certain);
      branching = false;
    } else if (token.is("}") || token.is(";")) {
      if (token.is("}") && in_branch.size() > 1) in_branch.pop_back();
      branching = false;
    } else if (calls_with_string(rest, "std")) {
      note_standard(script, rest[2].text);
    } else if (certain && calls_with_string(rest, "define")) {
      add_once(script.defines, defined_macro(rest));
    }
  }
  return script;
}

}  // namespace abibot
