#include "analyzers/crate/cxx_bridge.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/crate/rust_type.hpp"

namespace abibot {
namespace {

/// Marks what could not be put into C++.
constexpr std::string_view kNoType = "?";
constexpr int kBridgeDepthLimit = 32;

struct BridgeItem {
  /// `struct`, `enum`, `type` or `fn`.
  std::string_view keyword;
  std::string_view rust_name;
  std::string_view name;
  std::string_view space;
  /// What follows the name and any generics.
  RustTokens rest;
  /// It is in an `extern "Rust"` block.
  bool in_rust = false;
  int line = 0;
  /// The block's one type, which `&self` means.
  std::string_view self;

  std::string qualified() const { return fmt::format("{}{}::{}", space.empty() ? "" : "::", space, name); }
  std::string in_namespace(std::string_view text) const {
    return space.empty() ? fmt::format("{}\n", text) : fmt::format("namespace {} {{ {} }}\n", space, text);
  }
};

/// The string of `key = "…"` among the tokens, else `otherwise`.
std::string_view setting(RustTokens tokens, std::string_view key, std::string_view otherwise) {
  for (; !tokens.empty(); tokens = after(tokens, 1)) {
    if (tokens[0].is(key) && starts_with(after(tokens, 1), "= \"")) return tokens[2].text;
  }
  return otherwise;
}

class BridgeReader {
 public:
  explicit BridgeReader(const Configuration& configuration) : configuration_(configuration) {}

  /// A module's items, or an `extern` block's.
  void read(RustTokens rest, const BridgeItem& around, bool in_block) {
    std::string_view self;
    while (!rest.empty()) {
      const RustMember member = read_member(rest);
      RustTokens words = starts_with(member.type, "unsafe") ? after(member.type, 1) : member.type;
      std::size_t size = 0;
      while (size < words.size() && !words[size].is(";") && !words[size].is("{"))
        size += words[size].is("(") || words[size].is("[") ? bracketed(after(words, size)).size() + 2 : 1;
      const RustTokens end = after(words, size);
      rest = starts_with(end, "{") ? after_brackets(end) : after(end, 1);
      words = words.first(words.size() - rest.size());
      if (words.size() < 3) continue;
      BridgeItem item{words[0].text,   words[1].text,  words[1].text, around.space,
                      after(words, 2), around.in_rust, words[1].line, self};
      bool compiled = true;
      for (const RustTokens attribute : member.attributes) {
        item.space = setting(attribute, "namespace", item.space);
        item.name = setting(attribute, "cxx_name", item.name);
        if (starts_with(attribute, "cfg ("))
          compiled &= configuration_.evaluate(bracketed(after(attribute, 1))) == Compiled::always;
      }
      if (!compiled) continue;
      while (!item.rest.empty() && !has(split_words("( { ; ="), item.rest[0].text)) item.rest = after(item.rest, 1);
      if (starts_with(words, "include ! (")) {
        add_include(bracketed(after(words, 2)));
      } else if (starts_with(words, "extern \" {") && !in_block) {
        item.in_rust = words[1].text == "Rust";
        read(bracketed(after(words, 2)), item, true);
      } else if (item.keyword == "fn") {
        functions_.push_back(item);
      } else if (item.keyword == "type" || item.keyword == "struct" || item.keyword == "enum") {
        self = item.rust_name;
        // An enum that is also an `extern` type is defined in C++.
        if (const auto [known, first] = types_.try_emplace(item.rust_name, item);
            item.keyword == "type" && !item.in_rust)
          known->second = item;
      }
    }
  }

  CxxBridge write() && {
    std::string checks;
    std::string declarations;
    int line = 1;
    for (const BridgeItem& function : functions_) {
      const std::string text = function_text(function);
      if (contains(text, kNoType)) continue;
      if (function.in_rust) {
        declarations += function.in_namespace(text);
        continue;
      }
      for (; line < function.line; ++line) checks += '\n';
      checks += fmt::format("void __abibot_bridge_{}() {{ {} }}", checks.size(), text);
    }
    for (const auto& [name, type] : types_) {
      if (type.keyword == "struct" || type.in_rust) header_ += type.in_namespace(fmt::format("struct {};", type.name));
    }
    for (const auto& [name, type] : types_) {
      if (type.keyword == "enum") define_enum(type);
    }
    for (const auto& [name, type] : types_) define_struct(type, 0);
    return {header_ + declarations, checks + "\n"};
  }

 private:
  void add_include(RustTokens inside) {
    std::string name;
    for (const RustToken& token : inside) name += token.text;
    header_ += name.starts_with('<') ? fmt::format("#include {}\n", name) : fmt::format("#include \"{}\"\n", name);
  }

  std::string named_text(const RustType& type) const {
    static const std::map<std::string_view, std::string_view> kNames = {{"bool", "bool"},
                                                                        {"c_char", "char"},
                                                                        {"String", "::rust::String"},
                                                                        {"CxxString", "::std::string"},
                                                                        {"Vec", "::rust::Vec"},
                                                                        {"Box", "::rust::Box"},
                                                                        {"CxxVector", "::std::vector"},
                                                                        {"UniquePtr", "::std::unique_ptr"},
                                                                        {"SharedPtr", "::std::shared_ptr"},
                                                                        {"WeakPtr", "::std::weak_ptr"}};
    if (const auto own = types_.find(type.name); own != types_.end()) return own->second.qualified();
    if ((type.name == "Pin" || type.name == "Result") && !type.parts.empty()) return type_text(type.parts[0]);
    if (has(split_words("u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64"), type.name)) return "::rust::" + type.name;
    const auto known = kNames.find(type.name);
    if (known == kNames.end()) return std::string(kNoType);
    return type.parts.empty() ? std::string(known->second)
                              : fmt::format("{}<{}>", known->second, type_text(type.parts[0]));
  }

  std::string parameter_text(const RustType& function, std::size_t first) const {
    std::vector<std::string> parameters;
    for (std::size_t i = first; i < function.parts.size(); ++i) parameters.push_back(type_text(function.parts[i]));
    return join(parameters, ", ");
  }

  std::string type_text(const RustType& type) const {
    using Kind = RustType::Kind;
    if (type.kind == Kind::unit) return "void";
    if (type.kind == Kind::named) return named_text(type);
    if (type.kind == Kind::array && !type.name.empty())
      return fmt::format("::std::array<{}, {}>", type_text(type.parts[0]), type.name);
    if (type.kind == Kind::function)
      return fmt::format("::rust::Fn<{}({})>", type_text(type.parts[0]), parameter_text(type, 1));
    if (type.kind != Kind::pointer && type.kind != Kind::reference) return std::string(kNoType);
    const RustType& target = type.parts[0];
    const std::string_view constness = type.is_mutable ? "" : " const";
    if (target.name == "str") return "::rust::Str";
    if (target.kind == Kind::slice) return fmt::format("::rust::Slice<{}{}>", type_text(target.parts[0]), constness);
    return fmt::format("{}{}{}", type_text(target), constness, type.kind == Kind::pointer ? "*" : "&");
  }

  /// For a function of Rust its declaration, and for one of C++ the statement that checks it. A method is also noted
  /// for its class.
  std::string function_text(const BridgeItem& function) {
    const RustType signature = read_signature(function.rest);
    if (signature.kind != RustType::Kind::function) return std::string(kNoType);
    const auto pieces = comma_separated(bracketed(function.rest));
    const bool method = !pieces.empty() && signature.parts.size() > 1 &&
                        std::ranges::any_of(pieces[0], [](const RustToken& token) { return token.is("self"); });
    const std::string result = type_text(signature.parts[0]);
    const std::string parameters = parameter_text(signature, method ? 2 : 1);
    if (!method) {
      return function.in_rust ? fmt::format("{} {}({});", result, function.name, parameters)
                              : fmt::format("{} (*f)({}) = {};", result, parameters, function.qualified());
    }
    const RustType* receiver = &signature.parts[1];
    bool is_mutable = false;
    for (; !receiver->parts.empty(); receiver = receiver->parts.data()) is_mutable |= receiver->is_mutable;
    const auto owner = types_.find(receiver->name == "Self" ? function.self : receiver->name);
    if (owner == types_.end() || contains(result + parameters, kNoType)) return std::string(kNoType);
    const std::string_view constness = is_mutable ? "" : " const";
    methods_[owner->first] += fmt::format("{} {}({}){}; ", result, function.name, parameters, constness);
    if (function.in_rust) return {};
    return fmt::format("{0} ({1}::*f)({2}){3} = &{1}::{4};", result, owner->second.qualified(), parameters, constness,
                       function.name);
  }

  void define_enum(const BridgeItem& type) {
    std::string body;
    for (const RustTokens piece : comma_separated(starts_with(type.rest, "{") ? bracketed(type.rest) : RustTokens())) {
      for (const RustToken& token : read_member(piece).type) body += token.text;
      body += ", ";
    }
    header_ += type.in_namespace(fmt::format("enum class {} : long long {{ {} }};", type.name, body));
  }

  /// After the structs that it holds.
  void define_struct(const BridgeItem& type, int depth) {
    if ((type.keyword != "struct" && !type.in_rust) || depth == kBridgeDepthLimit ||
        !defined_.insert(type.rust_name).second)
      return;
    std::string body;
    for (const RustTokens piece : comma_separated(starts_with(type.rest, "{") ? bracketed(type.rest) : RustTokens())) {
      const RustMember field = read_member(piece);
      const RustType held = read_type(field.type);
      if (field.name.empty()) continue;
      const auto inner = types_.find(held.kind == RustType::Kind::array ? held.parts[0].name : held.name);
      if (inner != types_.end()) define_struct(inner->second, depth + 1);
      std::string_view name = field.name;
      for (const RustTokens attribute : field.attributes) name = setting(attribute, "cxx_name", name);
      body += fmt::format("{} {}; ", type_text(held), name);
    }
    // Any of them may derive the comparisons, and two bridges may name one type of Rust.
    header_ +=
        fmt::format("#ifndef __abibot_{0}\n#define __abibot_{0}\n{1}#endif\n", replace_all(type.qualified(), ":", "_"),
                    type.in_namespace(fmt::format("struct {0} {{ {1}{2}bool operator==(const {0}&) const; bool "
                                                  "operator!=(const {0}&) const; bool operator<(const {0}&) const; }};",
                                                  type.name, body, methods_[type.rust_name])));
  }

  const Configuration& configuration_;
  /// Both by the name in Rust.
  std::map<std::string_view, BridgeItem> types_;
  std::map<std::string_view, std::string> methods_;
  std::vector<BridgeItem> functions_;
  std::set<std::string_view> defined_;
  std::string header_ = "#pragma once\n#include \"rust/cxx.h\"\n";
};

}  // namespace

std::optional<CxxBridge> read_cxx_bridge(RustTokens tokens, const Configuration& configuration) {
  std::optional<BridgeReader> reader;
  for (; !tokens.empty(); tokens = after(tokens, 1)) {
    if (!starts_with(tokens, "# [ cxx : : bridge")) continue;
    const std::string_view space = setting(bracketed(after(tokens, 1)), "namespace", "");
    while (!tokens.empty() && !tokens[0].is("{")) tokens = after(tokens, 1);
    if (tokens.empty()) break;
    if (!reader) reader.emplace(configuration);
    reader->read(bracketed(tokens), {.space = space}, false);
    tokens = after(tokens, bracketed(tokens).size());
  }
  return reader ? std::optional(std::move(*reader).write()) : std::nullopt;
}

}  // namespace abibot
