#include "analyzers/crate/rust_cfg.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "analyzers/base/text/lists.hpp"

namespace abibot {
namespace {

constexpr int kCfgDepthLimit = 16;

Compiled evaluate_option(std::span<const RustToken> option) {
  constexpr std::array<std::string_view, 6> kNever = {"windows", "test", "doc", "docsrs", "doctest", "miri"};
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kFixed = {
      {{"target_os", "linux"}, {"target_family", "unix"}, {"target_env", "gnu"}, {"target_pointer_width", "64"}}};
  if (option.size() == 1 && option[0].is("unix")) return Compiled::always;
  if (option.size() == 1 && has(kNever, option[0].text)) return Compiled::never;
  if (option.size() != 3) return Compiled::sometimes;
  for (const auto& [key, value] : kFixed) {
    if (option[0].is(key)) return option[2].text == value ? Compiled::always : Compiled::never;
  }
  const bool other_machine = option[0].is("target_arch") && option[2].text != "x86_64" && option[2].text != "aarch64";
  return other_machine ? Compiled::never : Compiled::sometimes;
}

Compiled evaluate_predicate(std::span<const RustToken> predicate, int depth) {
  if (predicate.size() < 3 || !predicate[1].is("(")) return evaluate_option(predicate);
  if (depth == kCfgDepthLimit) return Compiled::sometimes;
  const bool any = predicate[0].is("any");
  Compiled verdict = any ? Compiled::never : Compiled::always;
  for (const auto part : comma_separated(bracketed(predicate.subspan(1)))) {
    const Compiled one = evaluate_predicate(part, depth + 1);
    verdict = any ? std::min(verdict, one) : std::max(verdict, one);
  }
  if (!predicate[0].is("not") || verdict == Compiled::sometimes) return verdict;
  return verdict == Compiled::always ? Compiled::never : Compiled::always;
}

}  // namespace

Compiled evaluate_cfg(std::span<const RustToken> predicate) {
  return evaluate_predicate(predicate, 0);
}

}  // namespace abibot
