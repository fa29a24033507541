#include "analyzers/crate/rust_declarations.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "analyzers/base/text/text.hpp"
#include "analyzers/crate/alternative_files.hpp"

namespace abibot {
namespace {

/// Whether a struct's body is the zero-sized stand-in for a type that is only pointed to.
bool is_placeholder(RustTokens body) {
  if (!body.empty() && body.front().is("pub")) body = body.subspan(1);
  return body.empty() || (body.size() > 5 && body[2].is("[") && body[4].is(";") && body[5].is("0"));
}

bool is_c_abi(const RustToken& token) {
  return token.kind == RustToken::Kind::string &&
         (token.text == "C" || token.text == "C-unwind" || token.text == "system" || token.text == "cdecl");
}

std::size_t mixed(std::size_t digest, std::string_view text) {
  return digest * 31 + std::hash<std::string_view>()(text);
}

class DeclarationReader {
 public:
  explicit DeclarationReader(const Configuration& configuration) : configuration_(configuration) {}

  void read(const std::string& path, std::string_view source) {
    const std::vector<RustToken> tokens = rust_tokens(source);
    path_ = path;
    scopes_ = {Scope{}};
    next_ = {};
    loadable_.clear();
    for (RustTokens rest = tokens; !rest.empty();) rest = after(rest, step(rest));
  }

  RustDeclarations finish(const std::vector<std::string>& paths) && {
    const auto apply_file_verdicts = [&](auto& list) {
      for (auto& one : list) {
        const Compiled file = file_verdict(one.location.file);
        one.compiled = std::max(one.compiled, file);
        if (file == Compiled::probed) one.condition = mixed(one.condition, one.location.file);
      }
      std::erase_if(list, [](const auto& one) { return one.compiled == Compiled::never; });
    };
    apply_file_verdicts(result_.items);
    apply_file_verdicts(result_.records);
    apply_file_verdicts(result_.versions);
    apply_file_verdicts(aliases_);
    for (const ForeignItem& alias : aliases_) {
      const auto [entry, first] = result_.aliases.try_emplace(alias.name, alias.type);
      if (entry->second != alias.type) entry->second = {};
    }
    for (const std::string& path : paths) {
      if (file_verdict(path) == Compiled::never) result_.unused_files.insert(path);
    }
    return std::move(result_);
  }

 private:
  struct Scope {
    Compiled compiled = Compiled::always;
    std::size_t condition = 0;
    bool foreign = false;
    /// In an `if` with its `else`s: whether one of the earlier branches is taken, and whether this one's own test
    /// holds.
    Compiled earlier = Compiled::never;
    Compiled tested = Compiled::sometimes;
    std::string_view representation;
    std::string_view link_name;
  };

  Compiled compiled() const { return std::max(scopes_.back().compiled, next_.compiled); }
  std::size_t condition() const { return scopes_.back().condition + next_.condition; }
  Restated restated(std::string name, int line) const {
    return {std::move(name), {path_, line}, compiled(), condition()};
  }

  /// Says how many tokens it took.
  std::size_t step(RustTokens rest) {
    const RustToken& token = rest.front();
    if (token.is("{")) scopes_.push_back({compiled(), condition(), next_.foreign, next_.earlier, next_.tested});
    if (token.is("}") && scopes_.size() > 1) {
      closed_ = scopes_.back();
      scopes_.pop_back();
    }
    if (token.is("{") || token.is("}") || token.is(";") || token.is(",")) next_ = {};
    if (token.is("else")) {
      next_.earlier = std::min(closed_.earlier, closed_.tested);
      next_.compiled = opposite(next_.earlier);
      next_.condition = mixed(closed_.condition, token.text);
    }
    if (rest.size() < 3) return 1;

    if (starts_with(rest, "# [") || starts_with(rest, "# ! [")) return read_attribute(rest);
    if (token.is("extern")) next_.foreign = rest[1].is("{") || (is_c_abi(rest[1]) && rest[2].is("{"));
    if (token.is("mod") && rest[2].is(";")) note_module(next_.link_name.empty() ? rest[1].text : next_.link_name);
    if (starts_with(rest, "include ! ( \"")) note_module(rest[3].text);
    if (compiled() == Compiled::never) return 1;
    if (scopes_.back().foreign) return read_foreign(rest);
    read_loaded(rest);
    read_named(rest);
    return read_record(rest);
  }

  std::size_t read_attribute(RustTokens rest) {
    const bool inner = rest[1].is("!");
    const RustTokens attribute = bracketed(rest.subspan(inner ? 2 : 1));
    Scope& scope = inner ? scopes_.back() : next_;
    if (starts_with(attribute, "cfg (")) {
      scope.tested = configuration_.evaluate(bracketed(attribute.subspan(1)));
      scope.compiled = std::max(scope.compiled, scope.tested);
      for (const RustToken& token : scope.tested == Compiled::probed ? attribute : RustTokens())
        scope.condition = mixed(scope.condition, token.text);
    } else if (attribute.size() > 2) {
      if (attribute[0].is("repr") && scope.representation != "C") scope.representation = attribute[2].text;
      if (attribute[0].is("link_name") || attribute[0].is("path")) scope.link_name = attribute[2].text;
    }
    return attribute.size() + (inner ? 4 : 3);
  }

  std::size_t read_foreign(RustTokens rest) {
    const bool function = rest[0].is("fn") && rest[2].is("(");
    if (!function && !rest[0].is("static")) return 1;
    const std::size_t at = rest[1].is("mut") ? 2 : 1;
    const std::string symbol = replace_all(next_.link_name.empty() ? rest[at].text : next_.link_name, "\\u{1}", "");
    result_.items.push_back({restated(symbol, rest[at].line),
                             function ? read_signature(after(rest, 2)) : read_type(after(rest, at + 2)), function});
    return function ? bracketed(rest.subspan(2)).size() + 3 : 1;
  }

  /// bindgen's form for a library that is opened at run time: a field for each function, which `get` has to find.
  void read_loaded(RustTokens rest) {
    if (starts_with(after(rest, 1), ": unsafe extern \" fn (")) loadable_[rest[0].text] = after(rest, 6);
    if (!starts_with(rest, "get ( b \"") || !rest[3].text.ends_with("\\0")) return;
    const auto field = loadable_.find(rest[3].text.substr(0, rest[3].text.size() - 2));
    if (field != loadable_.end())
      result_.items.push_back({restated(std::string(field->first), rest[3].line), read_signature(field->second), true});
  }

  void read_named(RustTokens rest) {
    const bool constant = rest[0].is("const") && rest[2].is(":");
    if (!constant && !rest[0].is("enum") && !rest[0].is("type")) return;
    const std::string name(rest[1].text);
    result_.constants.insert(name);
    if (rest[0].is("type") && rest[2].is("=")) {
      // `type size_t = libc::size_t` says nothing new.
      RustType type = read_type(after(rest, 3));
      if (type.name != name) aliases_.push_back({restated(name, rest[1].line), std::move(type)});
    } else if (rest[0].is("enum") && !next_.representation.empty()) {
      const std::string_view held = next_.representation == "C" ? "c_int" : next_.representation;
      aliases_.push_back({restated(name, rest[1].line), {RustType::Kind::named, std::string(held)}});
    } else if (constant && (name.ends_with("API_VERSION") || name.ends_with("ABI_VERSION")) &&
               starts_with(after(rest, 4), "=") && starts_with(after(rest, 6), ";")) {
      if (const auto value = parse_unsigned(rest[5].text))
        result_.versions.push_back({restated(name, rest[1].line), *value});
    }
  }

  std::size_t read_record(RustTokens rest) {
    if (next_.representation != "C" || !(rest[0].is("struct") || rest[0].is("union")) || !rest[2].is("{")) return 1;
    const RustTokens body = bracketed(rest.subspan(2));
    RustRecord record{restated(std::string(rest[1].text), rest[1].line)};
    for (const RustTokens piece : comma_separated(rest[0].is("struct") ? body : RustTokens())) {
      const RustMember field = read_member(piece);
      Compiled present = Compiled::always;
      for (const RustTokens attribute : field.attributes) {
        if (starts_with(attribute, "cfg ("))
          present = std::max(present, configuration_.evaluate(bracketed(attribute.subspan(1))));
      }
      if (present == Compiled::never || field.name.empty()) continue;
      if (present != Compiled::always) break;
      record.fields.emplace_back(field.name);
      record.types.push_back(read_type(field.type));
    }
    if (!is_placeholder(body)) result_.records.push_back(std::move(record));
    next_ = {};
    return body.size() + 4;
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

  const Configuration& configuration_;
  std::string path_;
  std::vector<Scope> scopes_;
  /// What the attributes and words so far say of the next item, and the scope that ended last.
  Scope next_;
  Scope closed_;
  /// The current file's fields that hold a function, each with the tokens from its parameters on.
  std::map<std::string_view, RustTokens> loadable_;
  std::map<std::string, Compiled, std::less<>> modules_;
  std::vector<ForeignItem> aliases_;
  RustDeclarations result_;
};

}  // namespace

RustDeclarations read_rust_declarations(const FileTree& crate, const std::vector<std::string>& paths,
                                        const Configuration& configuration) {
  DeclarationReader reader(configuration);
  for (const std::string& path : paths) reader.read(path, crate.at(path));
  RustDeclarations rust = std::move(reader).finish(paths);
  choose_among_alternatives(rust);
  return rust;
}

}  // namespace abibot
