#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/header/clang/extraction.hpp"
#include "analyzers/header/constant.hpp"

namespace abibot {
namespace {

/// How many tokens and macros one expansion may visit.
constexpr int kExpansionLimit = 512;

/// Appends the macro's tokens, with the macros among them that take no arguments expanded.
void expand_macro(clang::Preprocessor& preprocessor, const clang::MacroInfo& macro, int& budget,
                  std::vector<std::string>& tokens) {
  for (const auto& token : macro.tokens()) {
    const auto* inner =
        token.getIdentifierInfo() != nullptr ? preprocessor.getMacroInfo(token.getIdentifierInfo()) : nullptr;
    if (--budget > 0 && inner != nullptr && inner != &macro && inner->isObjectLike() && !inner->isBuiltinMacro()) {
      expand_macro(preprocessor, *inner, budget, tokens);
    } else {
      tokens.push_back(preprocessor.getSpelling(token));
    }
  }
}

void describe_macro(clang::Preprocessor& preprocessor, const clang::MacroInfo& macro, Macro& into) {
  for (const auto& token : macro.tokens()) {
    const std::string word = preprocessor.getSpelling(token);
    const auto* identifier = token.getIdentifierInfo();
    const int position = identifier != nullptr ? macro.getParameterNum(identifier) : -1;
    into.text += (token.hasLeadingSpace() && !into.text.empty() ? " " : "") + word;
    if (word != "(" && word != ")") into.value += (position >= 0 ? fmt::format("${}", position) : word) + " ";
    if (identifier != nullptr && position < 0) into.mentions.push_back(word);
  }
  if (macro.isFunctionLike()) {
    into.parameters = static_cast<int>(macro.getNumParams());
    return;
  }
  std::vector<std::string> tokens;
  int budget = kExpansionLimit;
  expand_macro(preprocessor, macro, budget, tokens);
  if (const auto number = evaluate_constant(tokens)) into.value = std::to_string(*number);
  const bool starts_with_keyword =
      !tokens.empty() && preprocessor.getIdentifierInfo(tokens[0])->isKeyword(preprocessor.getLangOpts());
  into.is_constant = !tokens.empty() && !starts_with_keyword && tokens[0] != "[" && tokens[0] != "}" &&
                     !has(tokens, "_Pragma") && !has(tokens, "__attribute__");
}

}  // namespace

void Extraction::add_macros() {
  auto& preprocessor = sema_.getPreprocessor();
  for (const auto& entry : preprocessor.macros()) {
    const clang::MacroInfo* macro = preprocessor.getMacroInfo(entry.first);
    if (macro == nullptr || macro->isUsedForHeaderGuard() || header_of(macro->getDefinitionLoc()).empty()) continue;
    const std::string name = entry.first->getName().str();
    Macro described{{name, name, header_of(macro->getDefinitionLoc())}};
    describe_macro(preprocessor, *macro, described);
    model_.macros.try_emplace(name, described);
  }
}

}  // namespace abibot
