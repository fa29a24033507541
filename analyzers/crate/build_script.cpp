#include "analyzers/crate/build_script.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <set>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/crate/script_branches.hpp"
#include "analyzers/header/conventions.hpp"

namespace abibot {
namespace {

/// How many tokens on a pattern's other parts are looked for.
constexpr std::size_t kNearTokens = 64;

struct ScriptFile {
  std::string path;
  std::vector<RustToken> tokens;
  std::vector<ScriptPlace> places;
};

/// The macro of `define("NAME", VALUE)`, where the value is a string, `Some` string, `None` or computed.
std::string defined_macro(RustTokens call) {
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

/// 3 and 16 of `0x3_10`, where each group is one number of a release. None if the literal has no groups.
std::vector<std::uint64_t> packed_release(std::string_view literal) {
  if (!literal.starts_with("0x") || !contains(literal, "_")) return {};
  std::vector<std::uint64_t> numbers;
  for (const std::string_view group : split(literal.substr(2), '_')) {
    // Groups of four digits are only there to be read more easily.
    if (group.empty() || group.size() > 2) return {};
    std::from_chars(group.data(), group.data() + group.size(), numbers.emplace_back(), 16);
  }
  return numbers;
}

/// The tokens from the first that start so, if they are near and within the statement; else none.
RustTokens find_near(RustTokens rest, std::string_view spellings) {
  for (std::size_t i = 0; i < std::min(rest.size(), kNearTokens) && !rest[i].is(";"); ++i) {
    if (starts_with(after(rest, i), spellings)) return after(rest, i);
  }
  return {};
}

/// Whether each function is called, going by the surest of the calls that lead to it from `main`.
std::map<std::string_view, Compiled> called_functions(const std::vector<ScriptFile>& files) {
  std::map<std::string_view, Compiled> called;
  std::multimap<std::string_view, std::pair<std::string_view, Compiled>> mentions;
  for (const ScriptFile& file : files) {
    for (std::size_t i = 0; i < file.tokens.size(); ++i) {
      const auto& [reached, function] = file.places[i];
      called.emplace(function, Compiled::never);
      if (file.tokens[i].kind == RustToken::Kind::word && (i == 0 || !file.tokens[i - 1].is("fn")))
        mentions.emplace(function, std::pair(file.tokens[i].text, reached));
    }
  }
  std::vector<std::pair<std::string_view, Compiled>> pending = {{"main", Compiled::always}};
  while (!pending.empty()) {
    const auto [name, how] = pending.back();
    pending.pop_back();
    const auto known = called.find(name);
    if (known == called.end() || known->second <= how) continue;
    known->second = how;
    for (auto [entry, end] = mentions.equal_range(name); entry != end; ++entry)
      pending.emplace_back(entry->second.first, std::max(how, entry->second.second));
  }
  called[""] = Compiled::always;
  return called;
}

class ScriptReader {
 public:
  ScriptReader(const std::vector<ScriptFile>& files, const BindingSettings& settings)
      : called_(called_functions(files)) {
    script_.configuration = {settings.features, settings.possible_features};
    if (settings.features && std::ranges::none_of(settings.variables, overrides_release))
      release_ = release_numbers(settings.sdk_version);
    for (const ScriptFile& file : files) {
      for (RustTokens rest = file.tokens; !rest.empty(); rest = after(rest, 1)) {
        if (rest[0].is("const") && starts_with(after(rest, 2), ": & str = \""))
          constants_.emplace(rest[1].text, std::pair(rest[6].text, Location{file.path, rest[1].line}));
        if (rest[0].is("fn") && starts_with(after(rest, 2), "( ) - > !")) failing_.insert(rest[1].text);
      }
    }
    for (const ScriptFile& file : files) {
      for (std::size_t i = 0; i < file.tokens.size(); ++i) {
        if (file.places[i].reached != Compiled::never) step(after(file.tokens, i), file.places[i], file.path);
      }
    }
  }

  BuildScript finish() && {
    // Such a script puts the names of its options together, so any of its strings may be one.
    if (computes_options_) script_.configuration.probed_options.insert(script_.strings.begin(), script_.strings.end());
    return std::move(script_);
  }

 private:
  void step(RustTokens rest, const ScriptPlace& place, const std::string& path) {
    const bool certain = place.reached == Compiled::always;
    const Compiled compiled = std::max(place.reached, called_.at(place.function));
    if (rest[0].is("if") && compiled <= Compiled::probed) read_ceiling(rest, path);
    if (rest[0].kind == RustToken::Kind::string) {
      if (compiled != Compiled::always || !read_release_feature(rest[0].text)) read_string(rest[0].text, certain);
    } else if (starts_with(rest, "file ( \"")) {
      if (!find_near(rest, ". expand (").empty() || !find_near(rest, ". try_expand (").empty())
        script_.preprocessed.emplace_back(rest[2].text);
    } else if (starts_with(rest, "std ( \"")) {
      note_standard(script_, rest[2].text);
    } else if (certain && starts_with(rest, "define ( \"")) {
      add_once(script_.defines, defined_macro(rest));
    } else if (compiled != Compiled::never && (starts_with(rest, ". header (") || starts_with(rest, ". headers ("))) {
      for (const RustToken& token : bracketed(after(rest, 2).first(std::min(rest.size() - 2, 16 * kNearTokens)))) {
        if (token.kind == RustToken::Kind::string)
          script_.headers.push_back({std::string(token.text), {path, token.line}, compiled});
      }
    } else if (certain && rest[0].is("if") && compiled <= Compiled::probed) {
      read_check(rest, place.function);
    } else if (compiled == Compiled::always && rest[0].is("match")) {
      read_known_series(rest, place.function, path);
    } else if (compiled == Compiled::always) {
      read_probe(rest, path);
    }
  }

  void read_string(std::string_view text, bool certain) {
    script_.strings.emplace_back(text);
    if (text.starts_with("-std=")) note_standard(script_, text.substr(5));
    if (certain && text.starts_with("-D") && text.size() > 2 && !contains(text, "{"))
      add_once(script_.defines, std::string(text.substr(2)));
    constexpr std::string_view kSetsOption = "rustc-cfg=";
    if (!text.starts_with("cargo:") || !contains(text, kSetsOption)) return;
    const std::string option = replace_all(text.substr(text.find(kSetsOption) + kSetsOption.size()), "\\", "");
    if (option.starts_with("feature=\"")) {
      const std::string feature = option.substr(option.find('"') + 1);
      script_.configuration.probed_features.push_back(feature.substr(0, feature.find_first_of("{\"")));
    }
    computes_options_ = computes_options_ || option.starts_with('{');
    script_.configuration.probed_options.insert(option.substr(0, option.find('=')));
  }

  /// `cargo:rustc-cfg=feature="acme-{major}-{minor}"` turns on the feature of the SDK's release.
  bool read_release_feature(std::string_view text) {
    constexpr std::string_view kSetsFeature = "rustc-cfg=feature=";
    if (release_.size() < 2 || !contains(text, kSetsFeature) || !contains(text, "{major}")) return false;
    std::string name = replace_all(text.substr(text.find(kSetsFeature) + kSetsFeature.size()), "\\\"", "");
    name =
        replace_all(replace_all(name, "{major}", std::to_string(release_[0])), "{minor}", std::to_string(release_[1]));
    if (contains(name, "{")) return false;
    script_.configuration.features->insert(name);
    return true;
  }

  /// `match found { "1.2" => …, "1.3" => …, other => panic!(…) }`, in a function that is named after the library.
  void read_known_series(RustTokens rest, std::string_view function, const std::string& path) {
    const RustTokens open = find_near(rest, "{");
    if (!starts_with(open, "{ \"")) return;
    ReleaseDemand demand{.library = std::string(function), .location = {path, rest[0].line}};
    for (const RustTokens arm : comma_separated(bracketed(open.first(std::min(open.size(), 16 * kNearTokens))))) {
      if (starts_with(arm, "\" = >") && release_numbers(arm[0].text).size() > 1) {
        demand.series.emplace_back(arm[0].text);
        continue;
      }
      if (starts_with(after(arm, 1), "= > panic") && arm[0].kind != RustToken::Kind::string && !demand.series.empty())
        script_.demands.push_back(std::move(demand));
      return;
    }
  }

  /// `if found != RELEASE { panic!(…) }`, and before it `if env::var("SKIP").is_ok() { return … }`.
  void read_check(RustTokens rest, std::string_view function) {
    const RustTokens body = find_near(rest, "{");
    if (body.empty()) return;
    const RustTokens test = rest.first(rest.size() - body.size());
    if (const RustTokens variable = find_near(test, "( \" ) . is_ok");
        !variable.empty() && starts_with(body, "{ return"))
      bypasses_[function] = variable[1].text;
    const bool fails = std::ranges::any_of(failing_, [&](auto word) { return !find_near(body, word).empty(); });
    const RustTokens compared = find_near(test, "! =");
    if (!fails || compared.size() != 3 || !find_near(test, "& &").empty()) return;
    const auto constant = constants_.find(compared[2].text);
    if (constant == constants_.end()) return;
    script_.demands.push_back({std::string(constant->first), std::string(constant->second.first), true,
                               constant->second.second, std::string(bypasses_[function])});
  }

  /// `if acme_version >= 0x4_00_00 { panic!(…) }`, or `if acme_major >= 4`.
  void read_ceiling(RustTokens rest, const std::string& path) {
    if (rest.size() < 7 || !starts_with(after(rest, 2), "> =") || !rest[5].is("{") || !failing_.contains(rest[6].text))
      return;
    ReleaseDemand demand{.library = std::string(rest[1].text), .location = {path, rest[0].line}};
    if (demand.library.ends_with("_version")) demand.too_new = packed_release(rest[4].text);
    if (const auto major = parse_unsigned(rest[4].text); major && demand.library.ends_with("_major"))
      demand.too_new = {*major};
    if (!demand.too_new.empty()) script_.demands.push_back(std::move(demand));
  }

  /// pkg-config's `atleast_version("1.2").probe("acme").unwrap()`. A script that goes on after a failure demands
  /// nothing.
  void read_probe(RustTokens rest, const std::string& path) {
    const bool exact = starts_with(rest, "exactly_version (");
    if (rest.size() < 3 || (!exact && !starts_with(rest, "atleast_version (") && !starts_with(rest, "range_version (")))
      return;
    const auto constant = constants_.find(rest[2].text);
    const RustTokens probe = find_near(rest, "probe ( \" )");
    const RustTokens then = after(probe, 4);
    if (!starts_with(then, "?") && !starts_with(then, ". unwrap (") && !starts_with(then, ". expect (")) return;
    script_.demands.push_back({std::string(probe[2].text),
                               std::string(constant != constants_.end() ? constant->second.first : rest[2].text),
                               exact,
                               {path, rest[0].line}});
  }

  const std::map<std::string_view, Compiled> called_;
  /// The strings that have a name, each with its place.
  std::map<std::string_view, std::pair<std::string_view, Location>> constants_;
  /// The words that end the script, with its own functions that do not return.
  std::set<std::string_view> failing_ = {"panic", "bail", "Err", "exit"};
  /// By function.
  std::map<std::string_view, std::string_view> bypasses_;
  /// The SDK's, if the script is sure to find that.
  std::vector<std::uint64_t> release_;
  bool computes_options_ = false;
  BuildScript script_;
};

}  // namespace

BuildScript read_build_script(const FileTree& files, const BindingSettings& settings) {
  std::vector<ScriptFile> read;
  for (const auto& [path, text] : files) {
    ScriptFile& file = read.emplace_back(ScriptFile{path, rust_tokens(text)});
    file.places = script_places(file.tokens, settings);
  }
  return ScriptReader(read, settings).finish();
}

bool overrides_release(std::string_view variable) {
  return has_word(variable, "version") && !variable.starts_with("CARGO_") && !variable.starts_with("DEP_");
}

std::set<std::string> deciding_variables(std::string_view source) {
  std::set<std::string> names;
  const std::vector<RustToken> tokens = rust_tokens(source);
  for (RustTokens rest = tokens; !rest.empty(); rest = after(rest, 1)) {
    const std::string_view text = rest[0].text;
    const bool is_name = rest[0].kind == RustToken::Kind::string &&
                         text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string_view::npos;
    if (is_name && (overrides_release(text) || starts_with(after(rest, 1), ") . is_ok"))) names.emplace(text);
  }
  return names;
}

std::vector<std::uint64_t> release_numbers(std::string_view version) {
  if (version.starts_with('v')) version.remove_prefix(1);
  std::vector<std::uint64_t> numbers;
  for (const std::string_view part : split(version.substr(0, version.find_first_not_of("0123456789.")), '.')) {
    if (const auto number = parse_unsigned(part)) numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace abibot
