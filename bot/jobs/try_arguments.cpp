#include "bot/jobs/try_arguments.hpp"

#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

constexpr std::string_view kOperatorLetters = "=<>!~";

bool is_operator_letter(char letter) {
  return kOperatorLetters.find(letter) != std::string_view::npos;
}

[[noreturn]] void refuse_try() {
  throw Error("`try` takes one or more of `NAME==VERSION`, a range such as `NAME>=1,<2`, and `IMAGE:TAG`",
              Error::Kind::usage);
}

/// One item for each name, without spaces, and with commas between the clauses of a range.
std::vector<std::string> try_items(std::string_view arguments) {
  std::string text(arguments);
  for (const char* mark : {"`", "\"", "'"}) text = replace_all(text, mark, "");
  text = replace_all(text, ",", " ");
  std::vector<std::string> items;
  for (const std::string_view word : split_words(text)) {
    if (items.empty() || (!is_operator_letter(word.front()) && !is_operator_letter(items.back().back()))) {
      items.emplace_back();
    } else if (is_operator_letter(word.front()) && items.back().find_first_of(kOperatorLetters) != std::string::npos) {
      items.back() += ',';
    }
    items.back() += word;
  }
  return items;
}

WhatIf image_what_if(const std::string& item) {
  if (const std::size_t at = item.find('@'); at != std::string::npos) {
    const std::size_t colon = item.find(':', item.rfind('/', at) + 1);
    return {item.substr(0, std::min(at, colon)), item.substr(colon < at ? colon + 1 : at)};
  }
  // A colon before the last slash is a registry's port.
  const std::size_t colon = item.find(':', item.rfind('/') + 1);
  if (colon == std::string::npos) refuse_try();
  return {item.substr(0, colon), item.substr(colon + 1)};
}

WhatIf what_if_of(const std::string& item) {
  const std::size_t start = item.find_first_of(kOperatorLetters);
  if (start == std::string::npos) return image_what_if(item);
  const std::string specifier = item.substr(start);
  for (const std::string_view clause : split(specifier, ',')) {
    const std::size_t version = clause.find_first_not_of(kOperatorLetters);
    if (version == std::string::npos ||
        !contains(" == === != <= >= ~= < > ", " " + std::string(clause.substr(0, version)) + " ")) {
      refuse_try();
    }
  }
  const bool exact = specifier.starts_with("==") && specifier.find_first_of("=,*", 2) == std::string::npos;
  return {item.substr(0, start), exact ? specifier.substr(2) : specifier};
}

}  // namespace

std::vector<WhatIf> read_try_arguments(std::string_view arguments) {
  std::vector<WhatIf> what_ifs;
  for (const std::string& item : try_items(arguments)) {
    const WhatIf& added = what_ifs.emplace_back(what_if_of(item));
    if (added.name.empty() || added.version.empty()) refuse_try();
  }
  if (what_ifs.empty()) refuse_try();
  return what_ifs;
}

}  // namespace abibot
