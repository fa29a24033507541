// Names that stand for something in another scope.

#include <clang/AST/DeclTemplate.h>

#include "analyzers/header/clang/extraction.hpp"
#include "analyzers/header/clang/names.hpp"
#include "analyzers/header/lookup.hpp"

namespace abibot {

void Extraction::add_redirection(const clang::Decl& declaration) {
  if (const auto* directive = llvm::dyn_cast<clang::UsingDirectiveDecl>(&declaration)) {
    const auto& space = *directive->getNominatedNamespace();
    fold(space, declaration, std::string(scope_of(name_of(space))));
  } else if (const auto* alias = llvm::dyn_cast<clang::NamespaceAliasDecl>(&declaration)) {
    const auto& space = *alias->getNamespace();
    if (space.getName().starts_with(alias->getName())) fold(space, declaration, name_of(*alias));
  } else if (const auto* brought = llvm::dyn_cast<clang::UsingDecl>(&declaration); brought && !binary_only_) {
    model_.other_names.insert(name_of(*brought));
    for (const auto* shadow : brought->shadows()) reveal(*brought, *shadow->getTargetDecl());
  }
}

void Extraction::fold(const clang::NamespaceDecl& space, const clang::Decl& redirection, const std::string& spelled) {
  const bool numbered = space.getName().find_first_of("0123456789") != llvm::StringRef::npos;
  const bool beside = space.getParent()->getRedeclContext()->Equals(redirection.getDeclContext()->getRedeclContext());
  if (!numbered || !beside || space.isInline() || !is_own(space)) return;
  folds_.try_emplace(name_of(space), spelled);
  model_.inline_namespaces.try_emplace(name_of(space), declared(space));
}

void Extraction::reveal(const clang::NamedDecl& name, clang::QualType type) {
  while (!type->getPointeeType().isNull()) type = type->getPointeeType();
  const auto* instance = type->getAs<clang::TemplateSpecializationType>();
  if (const auto* pattern = instance != nullptr ? instance->getTemplateName().getAsTemplateDecl() : nullptr)
    reveal(name, *pattern);
  if (const auto* tag = type->getAsTagDecl()) reveal(name, *tag);
}

void Extraction::reveal(const clang::NamedDecl& name, const clang::NamedDecl& target) {
  if (!binary_only_ && is_own(target)) model_.reveals[bare_name(name_of(name))].insert(bare_name(name_of(target)));
}

}  // namespace abibot
