#include "analyzers/crate/script_branches.hpp"

#include <algorithm>
#include <utility>

#include "analyzers/base/text/text.hpp"
#include "analyzers/crate/build_script.hpp"
#include "analyzers/header/conventions.hpp"

namespace abibot {
namespace {

constexpr std::string_view kFeatureVariable = "CARGO_FEATURE_";
/// A longer condition is not looked into.
constexpr std::size_t kConditionTokenLimit = 256;

Compiled decided(bool holds) {
  return holds ? Compiled::always : Compiled::never;
}

class BranchReader {
 public:
  explicit BranchReader(const BindingSettings& settings)
      : configuration_{settings.features, settings.possible_features},
        variables_(settings.variables),
        release_(release_numbers(settings.sdk_version)) {}

  ScriptPlace step(RustTokens rest) {
    const RustToken& token = rest.front();
    const ScriptPlace here = {std::max(blocks_.back().place.reached, next_.place.reached),
                              blocks_.back().place.function};
    if (token.is("{")) {
      next_.place.reached = std::max({here.reached, opposite(next_.earlier), next_.tested});
      if (next_.place.function.empty()) next_.place.function = here.function;
      blocks_.push_back(std::exchange(next_, {}));
    } else if (token.is("}") && blocks_.size() > 1) {
      next_ = {};
      if (starts_with(rest, "} else")) next_.earlier = std::min(blocks_.back().earlier, blocks_.back().tested);
      blocks_.pop_back();
    } else if (token.is(";")) {
      next_ = {};
    } else if (token.is("fn") && rest.size() > 1 && rest[1].kind == RustToken::Kind::word) {
      next_.place.function = rest[1].text;
    } else if (token.is("match")) {
      next_.tested = Compiled::probed;
    } else if (token.is("if")) {
      const RustTokens near = rest.first(std::min(rest.size(), kConditionTokenLimit));
      const auto open = std::ranges::find_if(near, [](const RustToken& one) { return one.is("{"); });
      next_.tested = evaluate({near.begin() + 1, open});
    } else if (starts_with(rest, "# [ cfg (")) {
      next_.place.reached = std::max(next_.place.reached, configuration_.evaluate(bracketed(after(rest, 3))));
    }
    return here;
  }

 private:
  struct Block {
    ScriptPlace place;
    /// In an `if` with its `else`s: whether one of the earlier branches is taken, and whether this one's test holds.
    Compiled earlier = Compiled::never;
    Compiled tested = Compiled::always;
  };

  Compiled evaluate(RustTokens condition) const {
    for (const std::string_view joint : {"| |", "& &"}) {
      for (RustTokens rest = condition; !rest.empty(); rest = rest[0].is("(") ? after_brackets(rest) : after(rest, 1)) {
        if (!starts_with(rest, joint)) continue;
        const Compiled left = evaluate(condition.first(condition.size() - rest.size()));
        const Compiled right = evaluate(after(rest, 2));
        return joint == "| |" ? std::min(left, right) : std::max(left, right);
      }
    }
    if (starts_with(condition, "!")) return opposite(evaluate(after(condition, 1)));
    if (starts_with(condition, "(") && after_brackets(condition).empty()) return evaluate(bracketed(condition));
    if (starts_with(condition, "cfg ! (")) return configuration_.evaluate(bracketed(after(condition, 2)));
    for (RustTokens rest = condition; !rest.empty(); rest = after(rest, 1)) {
      if (starts_with(rest, "\" )") && rest[0].text.starts_with(kFeatureVariable)) return feature_test(rest);
      if (configuration_.features && starts_with(rest, "var ( \" )") && overrides_release(rest[2].text)) {
        const bool set = variables_.contains(std::string(rest[2].text));
        if (starts_with(condition, "let Ok") || starts_with(after(rest, 4), ". is_ok")) return decided(set);
      }
    }
    return major_test(condition);
  }

  Compiled feature_test(RustTokens rest) const {
    if (!configuration_.features) return Compiled::sometimes;
    const std::string name = lower(rest[0].text.substr(kFeatureVariable.size()));
    const auto is_it = [&](const std::string& feature) { return replace_all(lower(feature), "-", "_") == name; };
    const bool on = std::ranges::any_of(*configuration_.features, is_it);
    if (!on && std::ranges::any_of(configuration_.possible_features, is_it)) return Compiled::sometimes;
    return decided(on != (starts_with(after(rest, 2), ". is_err") || starts_with(after(rest, 2), ". is_none")));
  }

  Compiled major_test(RustTokens test) const {
    const auto number = test.size() == 3 || test.size() == 4 ? parse_unsigned(test.back().text) : std::nullopt;
    if (!number || release_.empty() || !has_word(test[0].text, "major")) return Compiled::probed;
    const std::uint64_t major = release_.front();
    if (major == *number) return decided(test.size() == 4 && !test[1].is("!"));
    return decided(test[1].is("!") || test[1].is(major < *number ? "<" : ">"));
  }

  const Configuration configuration_;
  const std::set<std::string>& variables_;
  const std::vector<std::uint64_t> release_;
  std::vector<Block> blocks_ = {Block()};
  /// What the words so far say of the next statement or block.
  Block next_;
};

}  // namespace

std::vector<ScriptPlace> script_places(RustTokens tokens, const BindingSettings& settings) {
  BranchReader reader(settings);
  std::vector<ScriptPlace> places;
  places.reserve(tokens.size());
  for (; !tokens.empty(); tokens = after(tokens, 1)) places.push_back(reader.step(tokens));
  return places;
}

}  // namespace abibot
