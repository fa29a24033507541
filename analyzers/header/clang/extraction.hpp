#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>

#include <clang/AST/Mangle.h>
#include <clang/Sema/Sema.h>

#include "abibot/header_model.hpp"
#include "analyzers/header/clang/parse.hpp"

namespace abibot {

/// Copies one translation unit's declarations into a model. What the model has already, it keeps. `folds` gets
/// the arguments for `fold_namespaces`.
class Extraction {
 public:
  Extraction(clang::Sema& sema, const HeaderFiles& files, const ParseResult& parsed, HeaderModel& model,
             ByName<std::string>& folds);

  void run();

 private:
  // extraction.cpp
  void add_members(const clang::DeclContext& scope);
  void add(const clang::Decl& declaration);
  void add_template(const clang::TemplateDecl& pattern);
  void add_variable(const clang::VarDecl& variable);
  void add_alias(const clang::TypedefNameDecl& alias);
  void add_enum(const clang::EnumDecl& enumeration);
  /// Empty for the system's headers.
  const std::string& header_of(clang::SourceLocation location);
  bool is_own(const clang::Decl& declaration);
  bool first_visit(const clang::Decl& declaration);
  Declared declared(const clang::NamedDecl& declaration);
  /// The lines of a declaration that have errors.
  std::vector<unsigned> error_lines(const clang::Decl& declaration);
  bool has_error(const clang::Decl& declaration);

  // scopes.cpp
  /// Notes a using-directive, a using-declaration or a namespace alias; passes over any other declaration.
  void add_redirection(const clang::Decl& declaration);
  void fold(const clang::NamespaceDecl& space, const clang::Decl& redirection, const std::string& spelled);
  /// Adds to `HeaderModel::reveals`.
  void reveal(const clang::NamedDecl& name, clang::QualType type);
  void reveal(const clang::NamedDecl& name, const clang::NamedDecl& target);

  // types.cpp
  TypeId type_id(clang::QualType type);
  /// False if an error spoiled something that the type is made of.
  bool describe(clang::QualType type, Type& described);
  void use_tag(const clang::TagDecl& tag, Type& described);
  void use_arguments(llvm::ArrayRef<clang::TemplateArgument> arguments, Holding holding, Type& described);

  // records.cpp
  void add_record(const clang::RecordDecl& named);
  bool is_spoiled(const clang::RecordDecl& record);
  void add_fields(const clang::RecordDecl& record, const Field& around, Record& into);
  void add_class_facts(const clang::CXXRecordDecl& record, Record& into);
  std::vector<Vtable> vtables_of(const clang::CXXRecordDecl& record);

  // functions.cpp
  void add_function(const clang::FunctionDecl& any);
  bool is_library_source(const clang::FunctionDecl& definition);

  // macros.cpp
  void add_macros();

  clang::Sema& sema_;
  clang::ASTContext& context_;
  const clang::SourceManager& sources_;
  const HeaderFiles& files_;
  const ParseResult& parsed_;
  HeaderModel& model_;
  ByName<std::string>& folds_;
  const bool binary_only_;
  const clang::PrintingPolicy policy_;
  const std::unique_ptr<clang::MangleContext> mangler_;

  std::map<clang::FileID, std::string> headers_;
  std::map<std::string, std::set<unsigned>> error_lines_;
  llvm::DenseSet<const clang::Decl*> visited_;
  std::set<std::string> function_keys_;
  /// `HeaderScan::empty_macros` of the headers for which they were needed.
  ByName<std::set<std::string>> empty_macros_;
  llvm::DenseMap<clang::QualType, TypeId> type_ids_;
  llvm::DenseSet<TypeId> spoiled_types_;
  llvm::DenseMap<const clang::RecordDecl*, bool> spoiled_records_;
  /// Types that were mentioned and are yet to be added, each with the number of instantiations that led to it.
  std::deque<std::pair<const clang::TagDecl*, int>> mentioned_;
  int depth_ = 0;
};

Access access_of(clang::AccessSpecifier access);
Visibility visibility_of(const clang::NamedDecl& declaration);
/// A constant's value if Clang can tell it, else the expression's text.
std::string value_text(const clang::Expr& expression, const clang::ASTContext& context);
/// `Function::convention`.
std::string convention_text(const clang::FunctionType& type);
/// `Slot::signature`.
std::string signature_text(const clang::FunctionDecl& function);

}  // namespace abibot
