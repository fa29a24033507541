#include "analyzers/header/clang/names.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>
#include <clang/AST/VTableBuilder.h>

#include "analyzers/base/text/text.hpp"
#include "analyzers/header/lookup.hpp"

namespace abibot {
namespace {

std::string argument_list(const clang::TemplateArgumentList& arguments, const clang::TemplateDecl& pattern) {
  std::string text;
  llvm::raw_string_ostream out(text);
  clang::printTemplateArgumentList(out, arguments.asArray(), printing_policy(pattern.getASTContext()),
                                   pattern.getTemplateParameters());
  return text;
}

std::string parameter_list(const clang::TemplateParameterList& parameters) {
  std::vector<std::string> names;
  for (const auto* parameter : parameters) {
    names.push_back(parameter->getNameAsString() + (parameter->isParameterPack() ? "..." : ""));
  }
  return "<" + join(names, ", ") + ">";
}

/// Writes `$0` for the first of the names, and so on. A word behind `::` is a member's name.
std::string by_position(std::string text, const std::vector<std::string>& names) {
  if (names.empty()) return text;
  std::string numbered;
  for (const std::string_view piece : name_pieces(text)) {
    const auto name = numbered.ends_with("::") ? names.end() : std::ranges::find(names, piece);
    numbered += name != names.end() ? "$" + std::to_string(name - names.begin()) : std::string(piece);
  }
  return numbered;
}

std::string tag_name(const clang::TagDecl& tag, bool as_entity) {
  if (const auto* alias = tag.getTypedefNameForAnonDecl()) return alias->getNameAsString();
  if (tag.getIdentifier() == nullptr) {
    const auto* user = llvm::dyn_cast_or_null<clang::NamedDecl>(tag.getNextDeclInContext());
    return user != nullptr ? "(type of " + user->getNameAsString() + ")" : "(unnamed)";
  }
  std::string name = tag.getNameAsString();
  if (const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&tag)) {
    const auto& pattern = *instance->getSpecializedTemplate()->getCanonicalDecl();
    const bool generic =
        llvm::isa<clang::ClassTemplatePartialSpecializationDecl>(instance) || !instance->isExplicitSpecialization();
    if (as_entity && generic) return name + parameter_list(*pattern.getTemplateParameters());
    return name + by_position(argument_list(instance->getTemplateArgs(), pattern), template_parameters_around(tag));
  }
  // A template's parameters are no part of its name, as renaming them changes nothing.
  const auto* pattern = llvm::cast_or_null<clang::TemplateDecl>(tag.getDescribedTemplate());
  if (pattern == nullptr) return name;
  const auto& first = *llvm::cast<clang::TemplateDecl>(pattern->getCanonicalDecl());
  return name + (as_entity ? parameter_list(*first.getTemplateParameters()) : "<>");
}

std::string own_name(const clang::NamedDecl& declaration, bool as_entity) {
  if (const auto* tag = llvm::dyn_cast<clang::TagDecl>(&declaration)) return tag_name(*tag, as_entity);
  if (llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(declaration)) {
    return (llvm::isa<clang::CXXDestructorDecl>(declaration) ? "~" : "") +
           llvm::cast<clang::CXXMethodDecl>(declaration).getParent()->getNameAsString();
  }
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
  if (function != nullptr && !as_entity && function->getPrimaryTemplate() != nullptr) {
    return function->getNameAsString() +
           argument_list(*function->getTemplateSpecializationArgs(), *function->getPrimaryTemplate());
  }
  return declaration.getNameAsString();
}

bool adds_to_names(const clang::DeclContext& scope) {
  if (const auto* space = llvm::dyn_cast<clang::NamespaceDecl>(&scope)) {
    return !space->isInline() && !space->isAnonymousNamespace();
  }
  if (const auto* record = llvm::dyn_cast<clang::RecordDecl>(&scope)) return !record->isAnonymousStructOrUnion();
  const auto* enumeration = llvm::dyn_cast<clang::EnumDecl>(&scope);
  return enumeration != nullptr ? enumeration->isScoped() : llvm::isa<clang::FunctionDecl>(scope);
}

std::string qualified_name(const clang::NamedDecl& declaration, bool as_entity) {
  std::string name = own_name(declaration, as_entity);
  // In C every named type and every enumerator is at file scope.
  const bool at_file_scope =
      !declaration.getASTContext().getLangOpts().CPlusPlus && llvm::isa<clang::EnumConstantDecl>(declaration);
  for (const auto* scope = declaration.getDeclContext(); scope != nullptr && !at_file_scope;
       scope = scope->getParent()) {
    if (adds_to_names(*scope)) name.insert(0, own_name(*llvm::cast<clang::NamedDecl>(scope), as_entity) + "::");
  }
  return name;
}

std::vector<clang::GlobalDecl> forms_of(const clang::NamedDecl& declaration) {
  if (const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&declaration)) {
    return {{constructor, clang::Ctor_Complete}, {constructor, clang::Ctor_Base}};
  }
  if (const auto* destructor = llvm::dyn_cast<clang::CXXDestructorDecl>(&declaration)) {
    std::vector<clang::GlobalDecl> forms = {{destructor, clang::Dtor_Complete}, {destructor, clang::Dtor_Base}};
    if (destructor->isVirtual()) forms.emplace_back(destructor, clang::Dtor_Deleting);
    return forms;
  }
  if (llvm::isa<clang::CXXDeductionGuideDecl>(declaration)) return {};
  if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) return {function};
  if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) return {variable};
  return {};
}

void add_thunks(clang::GlobalDecl form, clang::MangleContext& mangler, std::vector<std::string>& symbols) {
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(form.getDecl());
  if (method == nullptr || method->size_overridden_methods() == 0 || method->getParent()->isInvalidDecl()) return;
  const auto* destructor = llvm::dyn_cast<clang::CXXDestructorDecl>(method);
  if (destructor != nullptr && form.getDtorType() == clang::Dtor_Base) return;
  const auto* thunks = method->getASTContext().getVTableContext()->getThunkInfo(form);
  if (thunks == nullptr) return;
  for (const auto& thunk : *thunks) {
    llvm::raw_string_ostream out(symbols.emplace_back());
    if (destructor != nullptr) {
      mangler.mangleCXXDtorThunk(destructor, form.getDtorType(), thunk, true, out);
    } else {
      mangler.mangleThunk(method, thunk, true, out);
    }
  }
}

}  // namespace

clang::PrintingPolicy printing_policy(const clang::ASTContext& context) {
  clang::PrintingPolicy policy(context.getLangOpts());
  policy.SuppressTagKeyword = true;
  policy.SuppressUnwrittenScope = true;
  policy.AnonymousTagLocations = false;
  policy.Bool = true;
  return policy;
}

std::string name_of(const clang::NamedDecl& declaration) {
  return qualified_name(declaration, false);
}

std::string entity_of(const clang::NamedDecl& declaration) {
  return qualified_name(declaration, true);
}

std::vector<std::string> template_parameters_around(const clang::NamedDecl& declaration) {
  std::vector<std::string> names;
  for (const clang::Decl* part = &declaration; part != nullptr;
       part = llvm::dyn_cast<clang::TagDecl>(part->getDeclContext())) {
    const auto* pattern = llvm::dyn_cast<clang::TemplateDecl>(part);
    const auto* list = pattern != nullptr ? pattern->getTemplateParameters() : part->getDescribedTemplateParams();
    if (list == nullptr) continue;
    for (const auto* parameter : *list) names.push_back(parameter->getNameAsString());
  }
  return names;
}

std::vector<std::string> symbols_of(const clang::NamedDecl& declaration, clang::MangleContext& mangler) {
  std::vector<std::string> symbols;
  if (declaration.isTemplated() || declaration.isInvalidDecl()) return symbols;
  const auto forms = forms_of(declaration);
  for (const auto form : forms) {
    std::string& symbol = symbols.emplace_back();
    if (mangler.shouldMangleDeclName(&declaration)) {
      llvm::raw_string_ostream out(symbol);
      mangler.mangleName(form, out);
    } else {
      symbol = declaration.getNameAsString();
    }
    // Clang's mark on a name that `asm` gave.
    if (symbol.starts_with('\1')) symbol.erase(0, 1);
  }
  for (const auto form : forms) add_thunks(form, mangler, symbols);
  return symbols;
}

}  // namespace abibot
