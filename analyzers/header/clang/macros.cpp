#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>

#include "analyzers/header/clang/extraction.hpp"
#include "analyzers/header/clang/macro_probe.hpp"

namespace abibot {
namespace {

void describe_macro(clang::Preprocessor& preprocessor, const clang::MacroInfo& macro, Macro& into) {
  for (const auto& token : macro.tokens()) {
    const std::string word = preprocessor.getSpelling(token);
    const auto* identifier = token.getIdentifierInfo();
    const int position = identifier != nullptr ? macro.getParameterNum(identifier) : -1;
    into.text += (token.hasLeadingSpace() && !into.text.empty() ? " " : "") + word;
    if (word != "(" && word != ")") into.value += (position >= 0 ? fmt::format("${}", position) : word) + " ";
    if (identifier != nullptr && position < 0) into.mentions.push_back(word);
  }
  if (macro.isFunctionLike()) into.parameters = static_cast<int>(macro.getNumParams());
}

}  // namespace

void Extraction::add_macros() {
  auto& preprocessor = sema_.getPreprocessor();
  const ByName<std::string> values = probed_macros(context_);
  for (const auto& entry : preprocessor.macros()) {
    const clang::MacroInfo* macro = preprocessor.getMacroInfo(entry.first);
    if (macro == nullptr || macro->isUsedForHeaderGuard() || header_of(macro->getDefinitionLoc()).empty()) continue;
    const std::string name = entry.first->getName().str();
    Macro described{{name, name, header_of(macro->getDefinitionLoc())}};
    describe_macro(preprocessor, *macro, described);
    if (const auto value = values.find(name); value != values.end()) {
      described.value = value->second;
      described.is_constant = true;
    }
    model_.macros.try_emplace(name, described);
  }
}

}  // namespace abibot
