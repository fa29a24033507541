#include "analyzers/crate/rust_declarations.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <span>
#include <string_view>
#include <utility>

#include "analyzers/base/text/text.hpp"
#include "analyzers/crate/rust_cfg.hpp"
#include "analyzers/crate/rust_tokens.hpp"

namespace abibot {
namespace {

using RustTokens = std::span<const RustToken>;

/// The name in `#[…] pub name: Type`; empty for a piece that a comma within `<>` split off.
std::string_view declared_name(RustTokens piece) {
  while (piece.size() > 1 && (piece[0].is("#") || piece[0].is("pub"))) {
    const bool brackets = piece[1].is("[") || piece[1].is("(");
    piece = piece.subspan(std::min(brackets ? bracketed(piece.subspan(1)).size() + 3 : 1, piece.size()));
  }
  if (piece.size() < 3 || !piece[1].is(":")) return {};
  // Two colons continue a path, and three start a type with one.
  return !piece[2].is(":") || (piece.size() > 3 && piece[3].is(":")) ? piece[0].text : std::string_view();
}

std::optional<std::size_t> parameter_count(RustTokens list) {
  std::size_t count = 0;
  for (const RustTokens piece : comma_separated(list)) {
    if (piece.back().is(".")) return std::nullopt;
    if (!declared_name(piece).empty()) ++count;
  }
  return count;
}

/// Up to the first field that a `cfg` may take away.
std::vector<std::string> field_names(RustTokens body) {
  std::vector<std::string> names;
  for (const RustTokens piece : comma_separated(body)) {
    if (std::ranges::any_of(piece, [](const RustToken& token) { return token.is("cfg"); })) break;
    if (const std::string_view name = declared_name(piece); !name.empty()) names.emplace_back(name);
  }
  return names;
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
    const auto apply_file_verdicts = [&](auto& list) {
      std::erase_if(list, [&](const auto& one) { return file_verdict(one.location.file) == Compiled::never; });
      for (auto& one : list) one.conditional |= file_verdict(one.location.file) == Compiled::sometimes;
    };
    apply_file_verdicts(result_.items);
    apply_file_verdicts(result_.records);
    return std::move(result_);
  }

 private:
  struct Scope {
    Compiled compiled = Compiled::always;
    bool foreign = false;
    bool c_layout = false;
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
      if (attribute[0].is("cfg"))
        scope.compiled = std::max(scope.compiled, evaluate_cfg(bracketed(attribute.subspan(1))));
      if (attribute[0].is("repr") && attribute[2].is("C")) scope.c_layout = true;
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
    if (next_.c_layout && (rest[0].is("struct") || rest[0].is("union")) && rest[2].is("{")) {
      const RustTokens body = bracketed(rest.subspan(2));
      if (!is_placeholder(body)) {
        result_.records.push_back(
            {std::string(rest[1].text), {path_, rest[1].line}, field_names(body), compiled() == Compiled::sometimes});
      }
      next_ = {};
      return body.size() + 4;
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

  /// By the `mod` and `include!` lines that name the file or a folder above it.
  Compiled file_verdict(std::string_view path) const {
    Compiled verdict = Compiled::always;
    for (std::string_view part : split(path, '/')) {
      if (part.ends_with(".rs")) part.remove_suffix(3);
      if (const auto found = modules_.find(part); found != modules_.end()) verdict = std::max(verdict, found->second);
    }
    return verdict;
  }

  std::string path_;
  std::vector<Scope> scopes_;
  /// What the attributes and words so far say of the next item.
  Scope next_;
  std::map<std::string, Compiled, std::less<>> modules_;
  RustDeclarations result_;
};

using Signature = std::pair<std::string, std::optional<std::size_t>>;

/// Files that mostly declare the same things are alternatives, of which the build takes one. Keeps the one whose name
/// has the highest version, and makes conditional what the others do not declare alike.
void choose_among_alternatives(RustDeclarations& rust) {
  std::map<std::string, std::set<Signature>> declared;
  for (const ForeignItem& item : rust.items) declared[item.location.file].emplace(item.symbol, item.parameters);
  std::vector<std::string> files;
  files.reserve(declared.size());
  for (const auto& [path, signatures] : declared) files.push_back(path);
  std::ranges::sort(files, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) > 0; });

  std::map<Signature, std::string> first_file;
  std::set<std::string> dropped;
  std::map<std::string, std::size_t> alternatives;
  std::map<Signature, std::size_t> repeats;
  for (const std::string& path : files) {
    std::map<std::string, std::size_t> shared;
    for (const Signature& signature : declared[path]) {
      if (const auto first = first_file.find(signature); first != first_file.end()) ++shared[first->second];
    }
    const auto kept = std::ranges::find_if(shared, [&](const auto& other) {
      return other.second * 2 >= std::max(declared[other.first].size(), declared[path].size());
    });
    if (kept == shared.end()) {
      for (const Signature& signature : declared[path]) first_file.emplace(signature, path);
      continue;
    }
    dropped.insert(path);
    ++alternatives[kept->first];
    for (const Signature& signature : declared[path]) ++repeats[signature];
  }

  std::erase_if(rust.items, [&](const ForeignItem& item) { return dropped.contains(item.location.file); });
  std::erase_if(rust.records, [&](const RustRecord& record) { return dropped.contains(record.location.file); });
  for (ForeignItem& item : rust.items) {
    item.conditional |= repeats[{item.symbol, item.parameters}] < alternatives[item.location.file];
  }
  for (RustRecord& record : rust.records) record.conditional |= alternatives[record.location.file] > 0;
}

}  // namespace

RustDeclarations read_rust_declarations(const FileTree& crate, const std::vector<std::string>& paths) {
  DeclarationReader reader;
  for (const std::string& path : paths) reader.read(path, crate.at(path));
  RustDeclarations rust = std::move(reader).finish();
  choose_among_alternatives(rust);
  return rust;
}

}  // namespace abibot
