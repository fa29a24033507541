#include "analyzers/header/clang/macro_probe.hpp"

#include <algorithm>
#include <vector>

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "analyzers/header/clang/parse.hpp"

namespace abibot {
namespace {

constexpr std::string_view kProbePrefix = "__abibot_value_";
/// How many tokens of a macro, and of the macros in it, are looked at.
constexpr int kProbeTokenLimit = 2048;

/// False for a macro that could leave the parser within a declaration, or that is too long to tell.
bool may_be_expression(clang::Preprocessor& preprocessor, const clang::MacroInfo& macro, int& budget) {
  namespace tok = clang::tok;
  int depth = 0;
  for (const clang::Token& token : macro.tokens()) {
    depth += token.isOneOf(tok::l_paren, tok::l_square) ? 1 : token.isOneOf(tok::r_paren, tok::r_square) ? -1 : 0;
    if (--budget < 0 || depth < 0 || token.isOneOf(tok::l_brace, tok::r_brace, tok::semi, tok::kw___attribute))
      return false;
    const auto* word = token.getIdentifierInfo();
    if (word == nullptr || macro.getParameterNum(word) >= 0) continue;
    const clang::MacroInfo* inner = preprocessor.getMacroInfo(word);
    if (word->isStr("_Pragma")) return false;
    if (inner != nullptr && inner != &macro && !may_be_expression(preprocessor, *inner, budget)) return false;
  }
  return depth == 0;
}

std::string probe_text(clang::Preprocessor& preprocessor) {
  std::vector<std::string> names;
  for (const auto& entry : preprocessor.macros()) {
    const clang::MacroInfo* macro = preprocessor.getMacroInfo(entry.first);
    int budget = kProbeTokenLimit;
    if (macro != nullptr && macro->isObjectLike() && !macro->tokens_empty() &&
        tree_path(preprocessor.getSourceManager(), macro->getDefinitionLoc()) &&
        may_be_expression(preprocessor, *macro, budget)) {
      names.push_back(entry.first->getName().str());
    }
  }
  std::ranges::sort(names);
  std::string text;
  for (const std::string& name : names) text += fmt::format("static __auto_type {0}{1} = ({1});\n", kProbePrefix, name);
  // The parser reads ahead, and has to be past the last variable when errors are turned on again.
  return fmt::format("{};;\n{}", text, kProbePragma);
}

/// The first pragma in the main file starts the probe, and the one that ends the probe's text ends it.
class ProbeHandler : public clang::PragmaHandler {
 public:
  ProbeHandler() : PragmaHandler("abibot_probe") {}

  void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer introducer,
                    clang::Token& /*name*/) override {
    auto& sources = preprocessor.getSourceManager();
    if (sources.getFileID(introducer.Loc) == probe_) preprocessor.getDiagnostics().setSuppressAllDiagnostics(false);
    if (!sources.isWrittenInMainFile(introducer.Loc)) return;
    preprocessor.DiscardUntilEndOfDirective();
    preprocessor.getDiagnostics().setSuppressAllDiagnostics(true);
    probe_ = sources.createFileID(llvm::MemoryBuffer::getMemBufferCopy(probe_text(preprocessor), "<probe>"),
                                  clang::SrcMgr::C_User, 0, 0, introducer.Loc);
    preprocessor.EnterSourceFile(probe_, nullptr, introducer.Loc);
  }

 private:
  clang::FileID probe_;
};

/// Empty if it is no constant, or is the address of something.
std::string constant_text(const clang::Expr& expression, const clang::ASTContext& context) {
  if (expression.isInstantiationDependent() || expression.containsErrors()) return {};
  std::string text;
  llvm::raw_string_ostream out(text);
  clang::Expr::EvalResult result;
  if (const auto* literal = llvm::dyn_cast<clang::StringLiteral>(expression.IgnoreParenCasts())) {
    literal->outputString(out);
  } else if (!expression.getType()->isScalarType() || !expression.EvaluateAsRValue(result, context)) {
    return {};
  } else if (result.Val.isInt()) {
    out << llvm::toString(result.Val.getInt(), 10);
  } else if (result.Val.isFloat()) {
    llvm::SmallString<32> digits;
    result.Val.getFloat().toString(digits);
    out << digits;
  } else if (result.Val.isLValue() && !result.Val.getLValueBase()) {
    out << result.Val.getLValueOffset().getQuantity();
  }
  return text;
}

}  // namespace

void add_macro_probe(clang::Preprocessor& preprocessor) {
  // The preprocessor owns its handlers.
  preprocessor.AddPragmaHandler(std::make_unique<ProbeHandler>().release());
}

ByName<std::string> probed_macros(const clang::ASTContext& context) {
  ByName<std::string> values;
  for (const auto* declaration : context.getTranslationUnitDecl()->decls()) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (variable == nullptr || variable->isInvalidDecl() || !variable->hasInit()) continue;
    if (variable->getIdentifier() == nullptr || !variable->getName().starts_with(kProbePrefix)) continue;
    std::string value = constant_text(*variable->getInit(), context);
    if (!value.empty()) values.emplace(variable->getName().drop_front(kProbePrefix.size()), std::move(value));
  }
  return values;
}

}  // namespace abibot
