#include "analyzers/crate/rust_cfg.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "analyzers/base/text/lists.hpp"

namespace abibot {
namespace {

constexpr int kCfgDepthLimit = 16;

Compiled evaluate_option(const Configuration& configuration, RustTokens option) {
  constexpr std::array<std::string_view, 6> kNever = {"windows", "test", "doc", "docsrs", "doctest", "miri"};
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kFixed = {
      {{"target_os", "linux"}, {"target_family", "unix"}, {"target_env", "gnu"}, {"target_pointer_width", "64"}}};
  if (option.size() == 1 && option[0].is("unix")) return Compiled::always;
  if (option.size() == 1 && has(kNever, option[0].text)) return Compiled::never;
  if (starts_with(option, "feature = \"")) return configuration.feature(option[2].text);
  if (!option.empty() && configuration.probed_options.contains(option[0].text)) return Compiled::probed;
  if (option.size() != 3) return Compiled::sometimes;
  for (const auto& [key, value] : kFixed) {
    if (option[0].is(key)) return option[2].text == value ? Compiled::always : Compiled::never;
  }
  const bool other_machine = option[0].is("target_arch") && option[2].text != "x86_64" && option[2].text != "aarch64";
  return other_machine ? Compiled::never : Compiled::sometimes;
}

}  // namespace

Compiled opposite(Compiled compiled) {
  return compiled == Compiled::always ? Compiled::never : compiled == Compiled::never ? Compiled::always : compiled;
}

Compiled Configuration::feature(std::string_view name) const {
  if (!features) return Compiled::sometimes;
  if (features->contains(std::string(name))) return Compiled::always;
  if (possible_features.contains(std::string(name))) return Compiled::sometimes;
  const bool probed = std::ranges::any_of(probed_features, [&](const auto& start) { return name.starts_with(start); });
  return probed ? Compiled::probed : Compiled::never;
}

Compiled Configuration::evaluate(RustTokens predicate, int depth) const {
  if (predicate.size() < 3 || !predicate[1].is("(")) return evaluate_option(*this, predicate);
  if (depth == kCfgDepthLimit) return Compiled::sometimes;
  const bool any = predicate[0].is("any");
  Compiled verdict = any ? Compiled::never : Compiled::always;
  for (const auto part : comma_separated(bracketed(predicate.subspan(1)))) {
    const Compiled one = evaluate(part, depth + 1);
    verdict = any ? std::min(verdict, one) : std::max(verdict, one);
  }
  return predicate[0].is("not") ? opposite(verdict) : verdict;
}

}  // namespace abibot
