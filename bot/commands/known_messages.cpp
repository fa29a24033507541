#include "bot/commands/known_messages.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "analyzers/base/text/text.hpp"
#include "analyzers/symbol/name_path.hpp"
#include "analyzers/symbol/paste_repair.hpp"
#include "bot/config/symptoms.hpp"

namespace abibot {
namespace {

constexpr std::size_t kLongestWord = 200;

/// The word that each `{name}` stands for.
using Captures = std::map<std::string, std::string>;

bool is_word_letter(char letter) {
  return is_name_letter(letter) || contains("-.+", {&letter, 1});
}

/// Matches the pattern at `at`. A `{name}` takes all the letters of a word, without a full stop at its end.
std::optional<Captures> match_at(std::string_view pattern, std::string_view text, std::string_view folded,
                                 std::size_t at) {
  Captures captures;
  while (!pattern.empty()) {
    std::size_t used = 0;
    if (pattern.starts_with('{')) {
      auto word = text.substr(at, kLongestWord);
      word = word.substr(0, static_cast<std::size_t>(std::ranges::find_if_not(word, is_word_letter) - word.begin()));
      word = word.substr(0, word.find_last_not_of('.') + 1);
      if (word.empty()) return std::nullopt;
      used = pattern.find('}') + 1;
      captures[std::string(pattern.substr(0, used))] = word;
      at += word.size();
    } else {
      used = std::min(pattern.find('{'), pattern.size());
      if (folded.substr(at, used) != pattern.substr(0, used)) return std::nullopt;
      at += used;
    }
    pattern.remove_prefix(used);
  }
  return captures;
}

std::optional<Captures> find_pattern(const std::string& pattern, std::string_view text, std::string_view folded) {
  const std::size_t start = pattern.starts_with('{') ? pattern.find('}') + 1 : 0;
  const auto anchor = std::string_view(pattern).substr(start, pattern.find('{', start) - start);
  for (auto found = folded.find(anchor); found != std::string_view::npos; found = folded.find(anchor, found + 1)) {
    std::size_t at = found;
    while (start > 0 && at > 0 && found - at < kLongestWord && is_word_letter(text[at - 1])) --at;
    if (auto captures = match_at(pattern, text, folded, at)) return captures;
  }
  return std::nullopt;
}

Finding filled_in(Finding finding, const Captures& captures) {
  for (std::string* prose : {&finding.subject, &finding.headline, &finding.message, &finding.fix}) {
    for (const auto& [name, word] : captures) *prose = replace_all(*prose, name, word);
  }
  return finding;
}

}  // namespace

PastedText::PastedText(std::string_view pasted) {
  for (const char letter : clean_paste(pasted)) {
    const bool is_space = contains(" \t\n", {&letter, 1});
    if (!is_space || !text_.ends_with(' ')) text_ += is_space ? ' ' : letter;
  }
  folded_ = lower(text_);
}

std::vector<Finding> PastedText::known_failures() const {
  std::vector<Finding> findings;
  for (const auto& [texts, finding] : symptoms().messages) {
    for (const std::string& pattern : texts) {
      if (std::ranges::count(findings, finding.rule, &Finding::rule) > 0) break;
      if (const auto captures = find_pattern(lower(pattern), text_, folded_))
        findings.push_back(filled_in(finding, *captures));
    }
  }
  return findings;
}

bool PastedText::says_load_failed() const {
  return std::ranges::any_of(symptoms().load_words,
                             [&](const std::string& words) { return contains(folded_, lower(words)); });
}

bool PastedText::names(std::string_view name) const {
  for (const std::string& word : {replace_all(lower(name), "_", "-"), replace_all(lower(name), "-", "_")}) {
    for (auto at = folded_.find(word); at != std::string::npos && !word.empty(); at = folded_.find(word, at + 1)) {
      if ((at == 0 || !is_name_letter(folded_[at - 1])) && !is_name_letter(folded_[at + word.size()])) return true;
    }
  }
  return false;
}

}  // namespace abibot
