#include "analyzers/header/clang/binding_uses.hpp"

#include <memory>
#include <vector>

#include <clang/AST/ASTContext.h>
#include <clang/AST/CXXInheritance.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/Mangle.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/DenseSet.h>

#include "analyzers/header/clang/names.hpp"
#include "analyzers/header/clang/parse.hpp"

namespace abibot {
namespace {

/// Follows the crate's code into every body that the compiler would emit with it, as an unoptimised build does.
class UseCollector {
 public:
  UseCollector(clang::Sema& sema, const std::function<bool(std::string_view)>& is_sdk, BindingUses& uses)
      : sema_(sema), is_sdk_(is_sdk), uses_(uses), mangler_(sema.Context.createMangleContext()) {}

  void run(const CratePlan& plan) {
    add_roots(*sema_.Context.getTranslationUnitDecl(), plan);
    while (!pending_.empty()) {
      const clang::Stmt* statement = pending_.back();
      pending_.pop_back();
      if (const auto* expression = llvm::dyn_cast<clang::Expr>(statement)) visit_expression(*expression);
      visit_declarations(*statement);
      for (const clang::Stmt* child : statement->children()) follow(child);
    }
    for (const std::string& word : plan.native_words) {
      const clang::MacroInfo* macro = sema_.PP.getMacroInfo(sema_.PP.getIdentifierInfo(word));
      if (macro != nullptr && in_sdk(macro->getDefinitionLoc())) uses_.entities.insert(word);
    }
  }

 private:
  bool in_sdk(clang::SourceLocation location) const {
    const auto path = tree_path(sema_.SourceMgr, location);
    return path && is_sdk_(*path);
  }

  /// An SDK's declaration that the crate repeats is still the SDK's.
  bool in_sdk(const clang::Decl& declaration) const {
    return llvm::any_of(declaration.redecls(), [&](const clang::Decl* one) { return in_sdk(one->getLocation()); });
  }

  void follow(const clang::Stmt* statement) {
    if (statement != nullptr && followed_.insert(statement).second) pending_.push_back(statement);
  }

  /// The crate's own declarations, and the SDK's C functions that its Rust code calls through generated bindings.
  void add_roots(const clang::DeclContext& context, const CratePlan& plan) {
    for (const clang::Decl* declaration : context.decls()) {
      const auto path = tree_path(sema_.SourceMgr, declaration->getLocation());
      if (!path || declaration->isInvalidDecl() || declaration->isTemplated()) continue;
      if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
        add_roots(*llvm::cast<clang::DeclContext>(declaration), plan);
      } else if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
        const bool called = function->isExternC() && plan.rust_words.contains(function->getNameAsString());
        if (is_sdk_(*path) ? called : function->doesThisDeclarationHaveABody()) use_function(function);
      } else if (is_sdk_(*path)) {
        continue;
      } else if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration)) {
        define_variable(*variable);
      } else if (const auto* record = llvm::dyn_cast<clang::RecordDecl>(declaration)) {
        use_layout(record);
        add_roots(*record, plan);
      } else if (const auto* enumeration = llvm::dyn_cast<clang::EnumDecl>(declaration)) {
        for (const auto* enumerator : enumeration->enumerators()) follow(enumerator->getInitExpr());
      }
    }
  }

  /// Says whether the declaration is the SDK's.
  bool use_name(const clang::NamedDecl* declaration) {
    if (declaration == nullptr || declaration->isInvalidDecl() || !in_sdk(*declaration)) return false;
    if (named_.insert(declaration).second) uses_.entities.insert({name_of(*declaration), entity_of(*declaration)});
    return true;
  }

  /// A type that is held by value, or with `held` off one that is only named.
  void use_type(clang::QualType type, bool held = true) {
    if (type.isNull() || type->isDependentType()) return;
    for (const auto* alias = type->getAs<clang::TypedefType>(); alias != nullptr;
         alias = alias->desugar()->getAs<clang::TypedefType>()) {
      use_name(alias->getDecl());
    }
    if (const clang::ArrayType* array = type->getAsArrayTypeUnsafe()) return use_type(array->getElementType(), held);
    if (type->isPointerType() || type->isReferenceType()) return use_type(type->getPointeeType(), false);
    use_name(type->getAsTagDecl());
    if (held) use_layout(type->getAsRecordDecl());
  }

  void use_layout(const clang::RecordDecl* record) {
    record = record == nullptr ? nullptr : record->getDefinition();
    if (record == nullptr || record->isInvalidDecl() || !laid_out_.insert(record).second) return;
    if (use_name(record)) uses_.layouts.insert(name_of(*record));
    for (const clang::FieldDecl* field : record->fields()) use_type(field->getType());
    if (const auto* derived = llvm::dyn_cast<clang::CXXRecordDecl>(record)) {
      for (const clang::CXXBaseSpecifier& base : derived->bases()) use_type(base.getType());
    }
  }

  void use_vtable(const clang::CXXRecordDecl* record) {
    if (use_name(record)) uses_.vtables.insert(name_of(*record));
  }

  /// A constructor or destructor that is compiled into the binding stores the vtable's address. Without a key function
  /// in the library the vtable is compiled in too, and refers to every virtual function.
  void emit_vtable(const clang::CXXRecordDecl& record) {
    if (!record.isDynamicClass() || record.isInvalidDecl() || !emitted_.insert(&record).second) return;
    const clang::CXXMethodDecl* key = sema_.Context.getCurrentKeyFunction(&record);
    const bool external = record.getTemplateSpecializationKind() == clang::TSK_ExplicitInstantiationDeclaration;
    if (external || (key != nullptr && !key->hasBody())) {
      if (!in_sdk(record)) return;
      std::string symbol;
      llvm::raw_string_ostream stream(symbol);
      mangler_->mangleCXXVTable(&record, stream);
      uses_.symbols.insert(symbol);
      return;
    }
    use_vtable(&record);
    record.forallBases([&](const clang::CXXRecordDecl* base) {
      if (base->isDynamicClass()) use_vtable(base);
      return true;
    });
    clang::CXXFinalOverriderMap overriders;
    record.getFinalOverriders(overriders);
    for (const auto& method : overriders) {
      for (const auto& subobject : method.second) {
        for (const clang::UniqueVirtualMethod& overrider : subobject.second) {
          if (!overrider.Method->isPureVirtual()) use_function(overrider.Method);
        }
      }
    }
  }

  void use_signature(const clang::FunctionDecl& function, std::set<std::string>& symbols) {
    if (!use_name(&function)) return;
    for (std::string& symbol : symbols_of(function, *mangler_)) symbols.insert(std::move(symbol));
    use_type(function.getReturnType());
    for (const clang::ParmVarDecl* parameter : function.parameters()) use_type(parameter->getType());
  }

  void use_function(const clang::FunctionDecl* function) {
    if (function == nullptr || function->isInvalidDecl() || function->isTemplated() || function->isTrivial()) return;
    if (!called_.insert(function->getCanonicalDecl()).second) return;
    const clang::FunctionDecl* definition = function;
    const bool defined = function->isDefined(definition);
    use_signature(*function, defined ? uses_.unlinked : uses_.symbols);
    if (!defined) return;
    follow(definition->getBody());
    if (const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(definition)) {
      for (const clang::CXXCtorInitializer* initializer : constructor->inits()) follow(initializer->getInit());
      emit_vtable(*constructor->getParent());
    } else if (const auto* destructor = llvm::dyn_cast<clang::CXXDestructorDecl>(definition)) {
      const clang::CXXRecordDecl& owner = *destructor->getParent();
      for (const clang::FieldDecl* field : owner.fields()) destroy(field->getType());
      for (const clang::CXXBaseSpecifier& base : owner.bases()) destroy(base.getType());
      emit_vtable(owner);
    }
  }

  void call_virtual(const clang::CXXMethodDecl& method) {
    use_vtable(method.getParent());
    use_signature(method, uses_.unlinked);
  }

  static const clang::CXXDestructorDecl* destructor_of(clang::QualType type) {
    const clang::CXXRecordDecl* record =
        type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    return record != nullptr && record->hasDefinition() ? record->getDestructor() : nullptr;
  }

  void destroy(clang::QualType type) { use_function(destructor_of(type)); }

  void define_variable(const clang::VarDecl& variable) {
    const bool defined = variable.isThisDeclarationADefinition() != clang::VarDecl::DeclarationOnly;
    use_type(variable.getType(), defined);
    if (defined) destroy(variable.getType());
    follow(variable.getInit());
  }

  void use_declaration(const clang::ValueDecl* declaration) {
    if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
      use_function(function);
    } else if (llvm::isa<clang::FieldDecl, clang::IndirectFieldDecl>(declaration)) {
      use_name(declaration);
      use_layout(llvm::cast<clang::RecordDecl>(declaration->getDeclContext()));
    } else if (llvm::isa<clang::EnumConstantDecl>(declaration)) {
      use_name(declaration);
      use_name(llvm::cast<clang::EnumDecl>(declaration->getDeclContext()));
    } else if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration)) {
      if (variable->isLocalVarDeclOrParm() || !use_name(variable)) return;
      follow(variable->getAnyInitializer());
      if (variable->getAnyInitializer() != nullptr || variable->hasDefinition() != clang::VarDecl::DeclarationOnly)
        return;
      for (std::string& symbol : symbols_of(*variable, *mangler_)) uses_.symbols.insert(std::move(symbol));
    }
  }

  /// Calls the method on the object, through the vtable unless the object's class is known.
  void call_method(const clang::CXXMethodDecl& method, const clang::Expr& object) {
    const clang::CXXMethodDecl* direct = method.isVirtual() ? method.getDevirtualizedMethod(&object, false) : &method;
    if (direct != nullptr) return use_function(direct);
    call_virtual(method);
  }

  void visit_expression(const clang::Expr& expression) {
    if (expression.containsErrors() || expression.isInstantiationDependent()) return;
    if (expression.isPRValue()) use_type(expression.getType());
    if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(&expression)) {
      use_declaration(reference->getDecl());
    } else if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(&expression)) {
      const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(member->getMemberDecl());
      if (method != nullptr && !member->hasQualifier()) return call_method(*method, *member->getBase());
      use_declaration(member->getMemberDecl());
    } else if (const auto* call = llvm::dyn_cast<clang::CXXOperatorCallExpr>(&expression)) {
      const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(call->getDirectCallee());
      if (method == nullptr) return;
      followed_.insert(call->getCallee());
      call_method(*method, *call->getArg(0));
    } else if (const auto* operand = llvm::dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&expression)) {
      use_type(operand->getTypeOfArgument());
    } else if (const auto* offset = llvm::dyn_cast<clang::OffsetOfExpr>(&expression)) {
      use_type(offset->getTypeSourceInfo()->getType());
    } else if (llvm::isa<clang::ArraySubscriptExpr>(&expression)) {
      use_type(expression.getType());
    } else if (const auto* argument = llvm::dyn_cast<clang::CXXDefaultArgExpr>(&expression)) {
      follow(argument->getExpr());
    } else if (const auto* initializer = llvm::dyn_cast<clang::CXXDefaultInitExpr>(&expression)) {
      follow(initializer->getExpr());
    } else {
      visit_lifetime(expression);
    }
  }

  void visit_lifetime(const clang::Expr& expression) {
    if (const auto* construction = llvm::dyn_cast<clang::CXXConstructExpr>(&expression)) {
      use_function(construction->getConstructor());
    } else if (const auto* inherited = llvm::dyn_cast<clang::CXXInheritedCtorInitExpr>(&expression)) {
      use_function(inherited->getConstructor());
    } else if (const auto* temporary = llvm::dyn_cast<clang::CXXBindTemporaryExpr>(&expression)) {
      use_function(temporary->getTemporary()->getDestructor());
    } else if (const auto* creation = llvm::dyn_cast<clang::CXXNewExpr>(&expression)) {
      use_type(creation->getAllocatedType());
      use_function(creation->getOperatorNew());
    } else if (const auto* deletion = llvm::dyn_cast<clang::CXXDeleteExpr>(&expression)) {
      const clang::CXXDestructorDecl* destructor = destructor_of(deletion->getDestroyedType());
      if (destructor != nullptr && destructor->isVirtual()) return call_virtual(*destructor);
      use_function(destructor);
      use_function(deletion->getOperatorDelete());
    }
  }

  void visit_declarations(const clang::Stmt& statement) {
    if (const auto* handler = llvm::dyn_cast<clang::CXXCatchStmt>(&statement)) use_type(handler->getCaughtType());
    const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&statement);
    if (declarations == nullptr) return;
    for (const clang::Decl* declaration : declarations->decls()) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
      if (variable != nullptr && !variable->isInvalidDecl()) define_variable(*variable);
    }
  }

  clang::Sema& sema_;
  const std::function<bool(std::string_view)>& is_sdk_;
  BindingUses& uses_;
  std::unique_ptr<clang::MangleContext> mangler_;
  std::vector<const clang::Stmt*> pending_;
  llvm::DenseSet<const clang::Stmt*> followed_;
  llvm::DenseSet<const clang::Decl*> named_;
  llvm::DenseSet<const clang::Decl*> called_;
  llvm::DenseSet<const clang::Decl*> laid_out_;
  llvm::DenseSet<const clang::Decl*> emitted_;
};

}  // namespace

void collect_uses(clang::Sema& sema, const CratePlan& plan, const std::function<bool(std::string_view)>& is_sdk,
                  BindingUses& uses) {
  UseCollector(sema, is_sdk, uses).run(plan);
}

}  // namespace abibot
