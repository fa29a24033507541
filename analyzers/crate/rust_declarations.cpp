#include "analyzers/crate/rust_declarations.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <string_view>

#include "analyzers/crate/rust_tokens.hpp"
#include "analyzers/support/text.hpp"

namespace abibot {
namespace {

using RustTokens = std::span<const RustToken>;

/// Whether code is compiled for Linux. Within one scope the greatest counts.
enum class Compiled { always, sometimes, never };

/// The tokens inside the bracket that `tokens` starts with.
RustTokens bracketed(RustTokens tokens) {
  std::size_t depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].is("(") || tokens[i].is("[") || tokens[i].is("{")) ++depth;
    if ((tokens[i].is(")") || tokens[i].is("]") || tokens[i].is("}")) && --depth == 0) return tokens.subspan(1, i - 1);
  }
  return tokens.subspan(1);
}

Compiled cfg_verdict(RustTokens attribute) {
  std::string text;
  for (const RustToken& token : attribute) text += token.text;
  static const std::set<std::string> kAlways = {"cfg(unix)", "cfg(target_os=linux)", "cfg(target_family=unix)",
                                                "cfg(not(windows))", "cfg(not(target_os=windows))", "cfg(not(test))"};
  if (kAlways.contains(text)) return Compiled::always;
  const bool never = text == "cfg(test)" || text == "cfg(windows)" || text.starts_with("cfg(target_os=");
  return never ? Compiled::never : Compiled::sometimes;
}

std::optional<std::size_t> parameter_count(RustTokens list) {
  std::size_t count = 0;
  int depth = 0;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i].is("(") || list[i].is("[")) ++depth;
    if (list[i].is(")") || list[i].is("]")) --depth;
    if (depth != 0) continue;
    if (list[i].is(".")) return std::nullopt;
    // Each parameter is `name: type`, and the name follows a comma. A comma within `<>` is followed by no such pair.
    const bool starts = i == 0 || list[i - 1].is(",") || list[i - 1].is("]") || list[i - 1].is("mut");
    if (starts && i + 2 < list.size() && list[i + 1].is(":") && !list[i + 2].is(":")) ++count;
    // A type may itself start with `::`.
    if (starts && i + 3 < list.size() && list[i + 1].is(":") && list[i + 2].is(":") && list[i + 3].is(":")) ++count;
  }
  return count;
}

/// Whether a struct's body is the zero-sized stand-in for a type that is only pointed to.
bool is_placeholder(RustTokens body) {
  if (!body.empty() && body.front().is("pub")) body = body.subspan(1);
  return body.empty() || (body.size() > 5 && body[2].is("[") && body[4].is(";") && body[5].is("0"));
}

class DeclarationReader {
 public:
  void read(const std::string& path, std::string_view source) {
    const std::vector<RustToken> tokens = rust_tokens(source);
    path_ = path;
    scopes_ = {Scope{}};
    next_ = {};
    for (RustTokens rest = tokens; !rest.empty();) rest = rest.subspan(std::min(step(rest), rest.size()));
  }

  RustDeclarations finish() && {
    std::erase_if(result_.items, [&](const ForeignItem& item) { return file_verdict(item) == Compiled::never; });
    for (ForeignItem& item : result_.items) item.conditional |= file_verdict(item) == Compiled::sometimes;
    mark_alternatives();
    return std::move(result_);
  }

 private:
  struct Scope {
    Compiled compiled = Compiled::always;
    bool foreign = false;
    std::string_view link_name;
  };

  Compiled compiled() const { return std::max(scopes_.back().compiled, next_.compiled); }

  /// Says how many tokens it took.
  std::size_t step(RustTokens rest) {
    const RustToken& token = rest.front();
    if (token.is("{")) scopes_.push_back({compiled(), next_.foreign});
    if (token.is("}") && scopes_.size() > 1) scopes_.pop_back();
    if (token.is("{") || token.is("}") || token.is(";") || token.is(",")) next_ = {};
    if (token.is("else")) next_.compiled = Compiled::sometimes;
    if (rest.size() < 3) return 1;

    if (token.is("#") && (rest[1].is("[") || (rest[1].is("!") && rest[2].is("[")))) return read_attribute(rest);
    if (token.is("extern")) next_.foreign = rest[1].is("{") || (is_c_abi(rest[1]) && rest[2].is("{"));
    if (token.is("mod") && rest[2].is(";")) note_module(next_.link_name.empty() ? rest[1].text : next_.link_name);
    if (token.is("include") && rest.size() > 3 && rest[3].kind == RustToken::Kind::string) note_module(rest[3].text);
    if (compiled() == Compiled::never) return 1;
    return scopes_.back().foreign ? read_foreign(rest) : read_restated(rest);
  }

  static bool is_c_abi(const RustToken& token) {
    return token.kind == RustToken::Kind::string &&
           (token.text == "C" || token.text == "C-unwind" || token.text == "system" || token.text == "cdecl");
  }

  std::size_t read_attribute(RustTokens rest) {
    const bool inner = rest[1].is("!");
    const RustTokens attribute = bracketed(rest.subspan(inner ? 2 : 1));
    Scope& scope = inner ? scopes_.back() : next_;
    if (attribute.size() > 2) {
      if (attribute[0].is("cfg")) scope.compiled = std::max(scope.compiled, cfg_verdict(attribute));
      if (attribute[0].is("link_name") || attribute[0].is("path")) scope.link_name = attribute[2].text;
    }
    return attribute.size() + (inner ? 4 : 3);
  }

  std::size_t read_foreign(RustTokens rest) {
    const bool function = rest[0].is("fn") && rest[2].is("(");
    if (!function && !rest[0].is("static")) return 1;
    const RustToken& name = rest[rest[1].is("mut") ? 2 : 1];
    const RustTokens list = function ? bracketed(rest.subspan(2)) : RustTokens();
    result_.items.push_back({replace_all(next_.link_name.empty() ? name.text : next_.link_name, "\\u{1}", ""),
                             {path_, name.line},
                             function ? parameter_count(list) : std::nullopt,
                             compiled() == Compiled::sometimes});
    return list.size() + 3;
  }

  std::size_t read_restated(RustTokens rest) {
    if ((rest[0].is("struct") || rest[0].is("union")) && rest[2].is("{")) {
      const RustTokens start = rest.subspan(2, std::min<std::size_t>(rest.size() - 2, 10));
      if (!is_placeholder(bracketed(start))) result_.records.emplace(rest[1].text);
    }
    if ((rest[0].is("const") && rest[2].is(":")) || rest[0].is("enum") || rest[0].is("type")) {
      result_.constants.emplace(rest[1].text);
    }
    return 1;
  }

  void note_module(std::string_view name) {
    name = base_name(name);
    if (name.ends_with(".rs")) name.remove_suffix(3);
    const auto [entry, first] = modules_.try_emplace(std::string(name), compiled());
    entry->second = std::min(entry->second, compiled());
  }

  /// By the `mod` and `include!` lines that name its file or a folder above it.
  Compiled file_verdict(const ForeignItem& item) const {
    Compiled verdict = Compiled::always;
    for (std::string_view part : split(item.location.file, '/')) {
      if (part.ends_with(".rs")) part.remove_suffix(3);
      if (const auto found = modules_.find(part); found != modules_.end()) verdict = std::max(verdict, found->second);
    }
    return verdict;
  }

  /// Files that mostly declare the same things are alternatives, of which the build takes one. What they do not all
  /// declare alike is conditional.
  void mark_alternatives() {
    std::map<std::string, std::vector<const ForeignItem*>> by_symbol;
    std::map<std::string, std::size_t> sizes;
    for (const ForeignItem& item : result_.items) {
      by_symbol[item.symbol].push_back(&item);
      ++sizes[item.location.file];
    }
    std::map<std::string, std::map<std::string, std::size_t>> shared;
    for (const ForeignItem& item : result_.items) {
      for (const ForeignItem* twin : by_symbol[item.symbol]) ++shared[item.location.file][twin->location.file];
    }
    for (ForeignItem& item : result_.items) {
      for (const auto& other : shared[item.location.file]) {
        if (other.second * 2 < std::max(sizes[other.first], sizes[item.location.file])) continue;
        item.conditional |= std::ranges::none_of(by_symbol[item.symbol], [&](const ForeignItem* twin) {
          return twin->location.file == other.first && twin->parameters == item.parameters;
        });
      }
    }
  }

  std::string path_;
  std::vector<Scope> scopes_;
  /// What the attributes and words so far say of the next item.
  Scope next_;
  std::map<std::string, Compiled, std::less<>> modules_;
  RustDeclarations result_;
};

}  // namespace

RustDeclarations read_rust_declarations(const FileTree& crate, const std::vector<std::string>& paths) {
  DeclarationReader reader;
  for (const std::string& path : paths) reader.read(path, crate.at(path));
  return std::move(reader).finish();
}

}  // namespace abibot
