#include "analyzers/header/clang/extraction.hpp"

#include <algorithm>

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

#include "analyzers/base/text/text.hpp"
#include "analyzers/header/clang/names.hpp"
#include "analyzers/header/conventions.hpp"
#include "analyzers/header/lookup.hpp"

namespace abibot {
namespace {

constexpr std::size_t kValueTextLimit = 2000;

std::string template_default(const clang::NamedDecl& parameter, const clang::PrintingPolicy& policy) {
  if (parameter.isParameterPack()) return "...";
  if (const auto* type = llvm::dyn_cast<clang::TemplateTypeParmDecl>(&parameter)) {
    if (!type->hasDefaultArgument()) return {};
    return type->getDefaultArgument().getArgument().getAsType().getCanonicalType().getAsString(policy);
  }
  if (const auto* value = llvm::dyn_cast<clang::NonTypeTemplateParmDecl>(&parameter)) {
    if (!value->hasDefaultArgument()) return {};
    return value_text(*value->getDefaultArgument().getSourceExpression(), parameter.getASTContext());
  }
  const auto& inner = llvm::cast<clang::TemplateTemplateParmDecl>(parameter);
  const auto* pattern = inner.hasDefaultArgument()
                            ? inner.getDefaultArgument().getArgument().getAsTemplate().getAsTemplateDecl()
                            : nullptr;
  return pattern != nullptr ? pattern->getNameAsString() : "";
}

bool is_member_of_instantiation(const clang::Decl& declaration) {
  const auto* owner = llvm::dyn_cast<clang::CXXRecordDecl>(declaration.getDeclContext());
  return owner != nullptr && owner->getTemplateInstantiationPattern() != nullptr;
}

bool is_defined_in_headers(const clang::VarDecl& variable) {
  if (variable.getTemplateSpecializationKind() == clang::TSK_ExplicitInstantiationDeclaration && !variable.isInline() &&
      variable.getAnyInitializer() == nullptr) {
    return false;
  }
  const auto* pattern = variable.getTemplateInstantiationPattern();
  const auto& written = pattern != nullptr ? *pattern : variable;
  return written.getDefinition() != nullptr || written.getAnyInitializer() != nullptr;
}

}  // namespace

Access access_of(clang::AccessSpecifier access) {
  return access == clang::AS_private ? Access::closed : access == clang::AS_protected ? Access::derived : Access::open;
}

Visibility visibility_of(const clang::NamedDecl& declaration) {
  const auto linkage = declaration.getLinkageAndVisibility();
  if (!linkage.isVisibilityExplicit()) return Visibility::unstated;
  return linkage.getVisibility() == clang::HiddenVisibility ? Visibility::hidden : Visibility::exported;
}

std::string value_text(const clang::Expr& expression, const clang::ASTContext& context) {
  const clang::Expr& bare = *expression.IgnoreImplicit();
  // An enumerator goes by its name, as a change of its value is reported once, with the enum.
  const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(&bare);
  if (reference != nullptr && llvm::isa<clang::EnumConstantDecl>(reference->getDecl())) {
    return reference->getDecl()->getNameAsString();
  }
  if (const auto* text = llvm::dyn_cast<clang::StringLiteral>(&bare); text == nullptr) {
    const clang::Expr& converted = expression.getType()->isScalarType() ? expression : bare;
    clang::Expr::EvalResult result;
    if (!expression.isInstantiationDependent() && !expression.containsErrors() &&
        converted.EvaluateAsRValue(result, context)) {
      return shorten(result.Val.getAsString(context, converted.getType()), kValueTextLimit);
    }
  }
  std::string text;
  llvm::raw_string_ostream out(text);
  bare.printPretty(out, nullptr, printing_policy(context));
  return shorten(text, kValueTextLimit);
}

Extraction::Extraction(clang::Sema& sema, const HeaderFiles& files, const ParseResult& parsed, HeaderModel& model,
                       ByName<std::string>& folds)
    : sema_(sema),
      context_(sema.getASTContext()),
      sources_(sema.getSourceManager()),
      files_(files),
      parsed_(parsed),
      model_(model),
      folds_(folds),
      binary_only_(files.options().binary_only),
      policy_(printing_policy(context_)),
      mangler_(context_.createMangleContext()) {
  for (const auto& error : parsed.errors) error_lines_[error.location.file].insert(error.location.line);
  for (const auto& function : model.functions) function_keys_.insert(function_key(model, function));
}

void Extraction::run() {
  add_members(*context_.getTranslationUnitDecl());
  for (; !mentioned_.empty(); mentioned_.pop_front()) {
    depth_ = mentioned_.front().second;
    add(*mentioned_.front().first);
  }
  if (!binary_only_) add_macros();
}

const std::string& Extraction::header_of(clang::SourceLocation location) {
  const auto [entry, first] = headers_.try_emplace(sources_.getFileID(sources_.getExpansionLoc(location)));
  if (first) entry->second = tree_path(sources_, location).value_or("");
  return entry->second;
}

bool Extraction::is_own(const clang::Decl& declaration) {
  if (header_of(declaration.getLocation()).empty() || declaration.isInStdNamespace()) return false;
  // A header may declare again what is the system's.
  const auto* tag = llvm::dyn_cast<clang::TagDecl>(&declaration);
  const clang::Decl* home = tag != nullptr ? tag->getDefinition() : declaration.getCanonicalDecl();
  return home == nullptr || home->isImplicit() || llvm::isa<clang::NamespaceDecl>(home) ||
         !header_of(home->getLocation()).empty();
}

bool Extraction::first_visit(const clang::Decl& declaration) {
  return visited_.insert(declaration.getCanonicalDecl()).second;
}

Declared Extraction::declared(const clang::NamedDecl& declaration) {
  Declared result{name_of(declaration), entity_of(declaration), header_of(declaration.getLocation())};
  for (std::string& name : template_parameters_around(declaration)) model_.template_parameters.insert(std::move(name));
  for (const clang::Decl* part = &declaration; part != nullptr;
       part = llvm::dyn_cast<clang::TagDecl>(part->getDeclContext())) {
    const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(part);
    const clang::Decl* holder = instance != nullptr ? instance->getSpecializedTemplate() : part->getDescribedTemplate();
    result.access = std::max(result.access, access_of((holder != nullptr ? holder : part)->getAccessUnsafe()));
  }
  return result;
}

std::vector<unsigned> Extraction::error_lines(const clang::Decl& declaration) {
  const auto lines = error_lines_.find(header_of(declaration.getLocation()));
  if (lines == error_lines_.end()) return {};
  const auto range = sources_.getExpansionRange(declaration.getSourceRange());
  const unsigned first = sources_.getExpansionLineNumber(range.getBegin());
  const unsigned last = std::max(first, sources_.getExpansionLineNumber(range.getEnd()));
  return {lines->second.lower_bound(first), lines->second.upper_bound(last)};
}

bool Extraction::has_error(const clang::Decl& declaration) {
  return declaration.isInvalidDecl() || !error_lines(declaration).empty();
}

void Extraction::add_members(const clang::DeclContext& scope) {
  // Adding a member may instantiate others, so the list is copied first.
  for (const auto* member : llvm::to_vector(scope.decls())) {
    if (!member->isImplicit()) add(*member);
  }
}

void Extraction::add(const clang::Decl& declaration) {
  using llvm::dyn_cast;
  if (!is_own(declaration)) return;
  if (const auto* space = dyn_cast<clang::NamespaceDecl>(&declaration)) {
    if (space->isStdNamespace()) return;
    if (space->isInline()) model_.inline_namespaces.try_emplace(name_of(*space), declared(*space));
    add_members(*space);
  } else if (const auto* block = dyn_cast<clang::LinkageSpecDecl>(&declaration)) {
    add_members(*block);
  } else if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) {
    add_function(*function);
  } else if (const auto* record = dyn_cast<clang::RecordDecl>(&declaration)) {
    add_record(*record);
  } else if (const auto* enumeration = dyn_cast<clang::EnumDecl>(&declaration)) {
    add_enum(*enumeration);
  } else if (const auto* variable = dyn_cast<clang::VarDecl>(&declaration)) {
    add_variable(*variable);
  } else if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(&declaration)) {
    add_alias(*alias);
  } else if (const auto* pattern = dyn_cast<clang::TemplateDecl>(&declaration)) {
    add_template(*pattern);
  } else if (const auto* befriended = dyn_cast<clang::FriendDecl>(&declaration)) {
    const auto* named = befriended->getFriendDecl();
    if (named != nullptr && named->getAsFunction() != nullptr && !named->isCXXClassMember()) add(*named);
  } else {
    add_redirection(declaration);
  }
}

void Extraction::add_template(const clang::TemplateDecl& pattern) {
  if (!first_visit(pattern)) return;
  if (const auto* function = llvm::dyn_cast<clang::FunctionTemplateDecl>(&pattern)) {
    for (const auto* instance : llvm::to_vector(function->specializations())) {
      if (instance->getTemplateSpecializationKind() == clang::TSK_ExplicitInstantiationDeclaration) add(*instance);
    }
  }
  if (binary_only_ || is_member_of_instantiation(pattern)) return;
  const clang::NamedDecl* body = pattern.getTemplatedDecl();
  if (llvm::isa_and_nonnull<clang::FunctionDecl, clang::RecordDecl>(body)) add(*body);
  if (llvm::isa<clang::FunctionTemplateDecl>(pattern)) return;
  if (const auto* alias = llvm::dyn_cast_or_null<clang::TypeAliasDecl>(body))
    reveal(pattern, alias->getUnderlyingType());
  Template described{declared(pattern)};
  if (pattern.isInvalidDecl()) {
    model_.spoiled.insert(described.name);
    return;
  }
  for (const auto* parameter : *llvm::cast<clang::TemplateDecl>(pattern.getMostRecentDecl())->getTemplateParameters()) {
    described.defaults.push_back(template_default(*parameter, policy_));
  }
  model_.templates.try_emplace(described.name, described);
}

void Extraction::add_variable(const clang::VarDecl& variable) {
  if (llvm::isa<clang::VarTemplateSpecializationDecl>(variable) || !first_visit(variable)) return;
  const bool imported = !has_error(variable) && variable.isExternallyVisible() && !is_defined_in_headers(variable);
  if (!imported && (binary_only_ || variable.getInstantiatedFromStaticDataMember() != nullptr)) return;
  Variable described{declared(variable)};
  described.type = type_id(variable.getMostRecentDecl()->getType());
  if (has_error(variable) || spoiled_types_.contains(described.type)) {
    model_.spoiled.insert(described.name);
    return;
  }
  described.imported = imported;
  if (imported && !variable.isTemplated()) described.symbol = symbols_of(variable, *mangler_).front();
  described.visibility = visibility_of(variable);
  described.is_thread_local = variable.getTLSKind() != clang::VarDecl::TLS_None;
  const auto* initial = variable.getAnyInitializer();
  if (initial != nullptr && variable.getType().isConstant(context_) && !initial->isInstantiationDependent()) {
    described.value = value_text(*initial, context_);
  }
  model_.variables.try_emplace(described.name, described);
}

void Extraction::add_alias(const clang::TypedefNameDecl& alias) {
  if ((binary_only_ && alias.isCXXClassMember()) || is_member_of_instantiation(alias) || !first_visit(alias)) return;
  // This also brings in the instantiations that only an alias names.
  const TypeId type = type_id(alias.getUnderlyingType());
  if (binary_only_) return;
  reveal(alias, alias.getUnderlyingType());
  const Alias described{declared(alias), type};
  if (has_error(alias) || spoiled_types_.contains(type)) {
    model_.spoiled.insert(described.name);
  } else {
    model_.aliases.try_emplace(described.name, described);
  }
}

void Extraction::add_enum(const clang::EnumDecl& enumeration) {
  if (!first_visit(enumeration) || enumeration.isTemplated()) return;
  const auto& complete = enumeration.getDefinition() != nullptr ? *enumeration.getDefinition() : enumeration;
  Enum described{declared(complete)};
  if (has_error(complete) || !complete.isComplete()) {
    (has_error(complete) ? model_.spoiled : model_.other_names).insert(described.name);
    return;
  }
  const bool named = complete.hasNameForLinkage();
  for (const auto* enumerator : complete.enumerators())
    described.enumerators.push_back({enumerator->getNameAsString(), llvm::toString(enumerator->getInitVal(), 10)});
  for (std::size_t i = 0; const auto* enumerator : complete.enumerators()) {
    if (named || binary_only_ || complete.isEmbeddedInDeclarator()) break;
    const Enumerator& item = described.enumerators[i++];
    Variable constant{declared(*enumerator)};
    constant.type = type_id(context_.IntTy);
    constant.value = item.value;
    constant.is_counter = is_sentinel(described, item);
    model_.variables.try_emplace(constant.name, constant);
  }
  if (!named && !complete.isEmbeddedInDeclarator()) return;
  described.underlying = complete.getIntegerType().getCanonicalType().getAsString(policy_);
  described.size = context_.getTypeSizeInChars(complete.getIntegerType()).getQuantity();
  described.is_scoped = complete.isScoped();
  model_.enums.try_emplace(described.name, described);
}

}  // namespace abibot
