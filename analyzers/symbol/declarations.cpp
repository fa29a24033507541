#include "analyzers/symbol/declarations.hpp"

#include <algorithm>
#include <span>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/symbol/name_path.hpp"

namespace abibot {
namespace {

using Tokens = std::span<const std::string_view>;

/// Where the comment, directive or literal at `at` ends; `at` if none starts there.
std::size_t skip_unread(std::string_view text, std::size_t at) {
  const auto rest = text.substr(at);
  if (rest.starts_with("/*")) return std::min(text.find("*/", at + 2), text.size()) + 2;
  const bool line = rest.starts_with("//") || rest.starts_with('#');
  const bool quoted = rest.starts_with('"') || (rest.starts_with('\'') && (at == 0 || !is_name_letter(text[at - 1])));
  if (!line && !quoted) return at;
  std::size_t end = at + 1;
  while (end < text.size() && text[end] != '\n' && (line || text[end] != text[at])) {
    end += text[end] != '\\' ? 1 : text.substr(end + 1).starts_with("\r\n") ? 3 : 2;
  }
  return end + 1;
}

std::vector<std::string_view> header_tokens(std::string_view text) {
  std::vector<std::string_view> tokens;
  for (std::size_t at = 0; at < text.size();) {
    std::size_t end = skip_unread(text, at);
    if (end == at) {
      while (end < text.size() && is_name_letter(text[end])) ++end;
      if (end == at) end += text.substr(at).starts_with("::") ? 2 : 1;
      if (static_cast<signed char>(text[at]) > ' ') tokens.push_back(text.substr(at, end - at));
    }
    at = end;
  }
  return tokens;
}

/// The parameters that start after the `(` at `at`, without default values. Moves `at` to the closing bracket.
std::vector<Tokens> declared_parameters(Tokens tokens, std::size_t& at) {
  std::vector<Tokens> parameters;
  int round = 0;
  int angle = 0;
  std::size_t start = ++at;
  std::size_t equals = 0;
  for (; at < tokens.size() && tokens[at] != ";"; ++at) {
    const auto token = tokens[at];
    if (round == 0 && (token == ")" || (token == "," && angle <= 0))) {
      const auto parameter = tokens.subspan(start, (equals > 0 ? equals : at) - start);
      if (!parameter.empty() && !(parameter.size() == 1 && parameter[0] == "void")) parameters.push_back(parameter);
      if (token == ")") break;
      start = at + 1;
      equals = 0;
      angle = 0;
    }
    round += token == "(" || token == "{" ? 1 : token == ")" || token == "}" ? -1 : 0;
    angle += token == "<" ? 1 : token == ">" ? -1 : 0;
    if (token == "=" && equals == 0) equals = at;
  }
  return parameters;
}

std::string_view declared_name(Tokens parameter) {
  static const auto qualifiers = split_words("const volatile struct class enum typename");
  static const auto types = split_words("int long short char unsigned signed double float bool void const volatile");
  int angle = 0;
  for (std::size_t i = 0; i < parameter.size(); ++i) {
    angle += parameter[i] == "<" ? 1 : parameter[i] == ">" ? -1 : 0;
    const bool pointer = parameter[i] == ")" && i >= 2 && (parameter[i - 2] == "*" || parameter[i - 2] == "&");
    const bool array = parameter[i] == "[" && i >= 2 && is_name_letter(parameter[i - 1][0]);
    if (angle == 0 && (pointer || array)) return parameter[i - 1];
  }
  const auto last = parameter.back();
  const auto type = parameter.first(parameter.size() - 1);
  const bool typed = std::ranges::any_of(type, [](std::string_view word) { return !has(qualifiers, word); });
  return typed && type.back() != "::" && is_name_letter(last[0]) && !has(types, last) ? last : "";
}

/// How well a declaration's spelling agrees with the demangled types. An alias agrees with nothing.
int agreement(const std::vector<Tokens>& declared, const std::vector<std::string>& types) {
  int score = 0;
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const auto type = short_types(types[i]);
    const auto words = header_tokens(type);
    const auto name = declared_name(declared[i]);
    for (const auto token : declared[i]) {
      if (token.data() != name.data() && token != "::") score += has(words, token) ? 2 : -1;
    }
    for (const std::string_view sign : {"*", "&"}) score -= has(declared[i], sign) != has(words, sign) ? 3 : 0;
  }
  return score;
}

/// A pair of braces, by the words before it.
struct Braces {
  enum class Kind { body, name_space, record, linkage } kind = Kind::body;
  Tokens head;
};

Braces braces_after(Tokens head) {
  if (has(head, "namespace")) return {Braces::Kind::name_space, head};
  if (!head.empty() && head.back() == "extern") return {Braces::Kind::linkage, head};
  // The last keyword, since `template <class T>` may come first.
  for (std::size_t i = head.size(); i-- > 0;) {
    if (head[i] == ")" && (i + 1 == head.size() || head[i + 1] == "const" || head[i + 1] == "noexcept")) break;
    if (head[i] != "class" && head[i] != "struct" && head[i] != "union") continue;
    return {Braces::Kind::record, Tokens(head.begin() + static_cast<std::ptrdiff_t>(i),
                                         std::find(head.begin() + static_cast<std::ptrdiff_t>(i), head.end(), ":"))};
  }
  return {};
}

/// 2 directly in the function's own scope, 1 where a macro may have opened that scope, else 0.
int scope_agreement(const std::vector<Braces>& open, const Signature& function) {
  const auto inner =
      std::find_if(open.rbegin(), open.rend(), [](const Braces& b) { return b.kind != Braces::Kind::linkage; });
  if (inner == open.rend()) return function.scope.empty() ? 2 : 1;
  if (inner->kind == Braces::Kind::body || function.scope.empty()) return 0;
  return has(inner->head, untagged_name(function.scope.back())) ? 2 : 0;
}

class DeclarationSearch {
 public:
  explicit DeclarationSearch(const Signature& function)
      : function_(function), name_(header_tokens(untagged_name(function.name))) {}

  void read(const std::string& header, std::string_view text) {
    if (name_.empty() || !contains(text, name_.back())) return;
    const auto all = header_tokens(text);
    const Tokens tokens = all;
    std::vector<Braces> open;
    for (std::size_t at = 0, statement = 0; at < tokens.size(); ++at) {
      if (tokens[at] == "(" && at >= name_.size() &&
          std::ranges::equal(tokens.subspan(at - name_.size(), name_.size()), name_)) {
        const auto before = at > name_.size() ? tokens[at - name_.size() - 1] : ";";
        const int scope =
            has(std::vector{"::", ".", "=", "(", ",", "~"}, before) ? 0 : scope_agreement(open, function_);
        if (scope > 0) consider(header, tokens, at, scope);
        if (at >= tokens.size()) break;
      }
      if (tokens[at] == "{") open.push_back(braces_after(tokens.subspan(statement, at - statement)));
      if (tokens[at] == "}" && !open.empty()) open.pop_back();
      if (tokens[at] == "{" || tokens[at] == "}" || tokens[at] == ";") statement = at + 1;
    }
  }

  const std::optional<HeaderDeclaration>& best() const { return best_; }

 private:
  void consider(const std::string& header, Tokens tokens, std::size_t& at, int scope) {
    const auto parameters = declared_parameters(tokens, at);
    if (!function_.plain && parameters.size() != function_.parameters.size()) return;
    const int score = 1000 * scope + (function_.plain ? 0 : agreement(parameters, function_.parameters));
    HeaderDeclaration found{header};
    for (const auto parameter : parameters) found.parameter_names.emplace_back(declared_name(parameter));
    const auto after = tokens.subspan(at, std::min<std::size_t>(tokens.size() - at, 256));
    const auto end = std::ranges::find_if(after, [](std::string_view token) { return token == ";" || token == "{"; });
    found.defined = end != after.end() && *end == "{";
    if (!best_ || score > score_) {
      best_ = std::move(found);
      score_ = score;
    } else if (score == score_ && !function_.plain) {
      for (std::size_t i = 0; i < parameters.size(); ++i) {
        const auto& name = found.parameter_names[i];
        if (!name.empty() && best_->parameter_names[i] != name) best_->parameter_names[i].clear();
      }
    }
  }

  const Signature& function_;
  std::vector<std::string_view> name_;
  std::optional<HeaderDeclaration> best_;
  int score_ = 0;
};

}  // namespace

std::optional<HeaderDeclaration> find_declaration(const Signature& function, const FileTree& headers,
                                                  const std::vector<std::string>& paths) {
  if (!function.function && !function.plain) return std::nullopt;
  DeclarationSearch search(function);
  for (const auto& path : paths) search.read(path, headers.at(path));
  return search.best();
}

}  // namespace abibot
