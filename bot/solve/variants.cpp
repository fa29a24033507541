#include "bot/solve/variants.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// Where `cu` and its digits stand as a word, from `start` on.
std::string_view next_variant(std::string_view text, std::size_t start = 0) {
  const auto is_word = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (auto at = text.find("cu", start); at != std::string_view::npos; at = text.find("cu", at + 1)) {
    const auto end = std::min(text.find_first_not_of("0123456789", at + 2), text.size());
    if (end - at > 4 && (at == 0 || !is_word(at - 1)) && !is_word(end)) return text.substr(at, end - at);
  }
  return {};
}

std::string variant_of(const Installed* installed) {
  if (installed == nullptr) return {};
  const IndexOptions& index = installed->index;
  const auto places = index.torch_backend + " " + index.index_url + " " + join(index.extra_index_urls, " ") + " " +
                      join(index.find_links, " ");
  return std::string(next_variant(places));
}

std::string variant_for(const std::string& cuda) {
  const auto parts = split(cuda, '.');
  return parts.size() < 2 ? "" : fmt::format("cu{}{}", parts[0], parts[1]);
}

}  // namespace

void add_variant_options(Options& options, const Situation& situation) {
  std::vector<std::string> names = {situation.error.subject};
  extend(names, situation.error.related);
  std::vector<std::string> wanted = {variant_for(situation.environment.target.cuda)};
  for (const auto& name : names) add_once(wanted, variant_of(situation.environment.find(name)));

  Names seen;
  for (const auto& name : names) {
    const std::string own = variant_of(situation.environment.find(name));
    if (own.empty() || !seen.insert(own).second) continue;
    const std::string earlier = situation.base != nullptr ? variant_of(situation.base->find(name)) : own;
    auto others = wanted;
    add_once(others, earlier);
    for (const auto& other : others) {
      if (other.empty() || other == own) continue;
      const auto preference = other == earlier ? Preference::revert
                              : own == earlier ? Preference::forward
                                               : Preference::nearest;
      options.list.push_back({{{Move::Kind::variant, own, other, targets_of(situation.error)}}, preference});
    }
  }
}

std::vector<Suggestion> variant_edits(const Checkout& project, const Target& target, const std::string& from,
                                      const std::string& to) {
  Names files = {target.build.file};
  for (const Pin& pin : target.pins) {
    if (pin.kind == PinKind::wheel && pin.role != PinRole::lock && pin.hashes.empty()) files.insert(pin.location.file);
  }
  std::vector<Suggestion> edits;
  for (const auto& file : files) {
    const std::string text = file.empty() ? "" : project.repository.read(project.commit, file).value_or("");
    int number = 0;
    for (auto line : split_lines(without_bom(text))) {
      ++number;
      line = line.substr(0, trim(line).starts_with('#') ? 0 : line.find(" #"));
      const bool names_image =
          target.image && target.image->location.file == file && target.image->location.line == number;
      if (names_image || lower(trim(line)).starts_with("from ")) continue;
      for (auto word = next_variant(line); !word.empty();) {
        const auto at = static_cast<std::size_t>(word.data() - line.data());
        if (word == from) edits.push_back({{file, number, static_cast<int>(at) + 1}, from, to});
        word = next_variant(line, at + word.size());
      }
    }
  }
  return edits;
}

}  // namespace abibot
