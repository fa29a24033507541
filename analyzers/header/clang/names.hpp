#pragma once

#include <string>
#include <vector>

namespace clang {
class ASTContext;
class MangleContext;
class NamedDecl;
struct PrintingPolicy;
}  // namespace clang

namespace abibot {

/// How the model prints types.
clang::PrintingPolicy printing_policy(const clang::ASTContext& context);

/// `Declared::name` and `Declared::entity` of a declaration.
std::string name_of(const clang::NamedDecl& declaration);
std::string entity_of(const clang::NamedDecl& declaration);

/// The names of the parameters of the templates that a declaration is or lies in, the innermost first.
std::vector<std::string> template_parameters_around(const clang::NamedDecl& declaration);

/// `Function::symbols` of a function, or the one symbol of a variable. Empty if it depends on a template parameter.
std::vector<std::string> symbols_of(const clang::NamedDecl& declaration, clang::MangleContext& mangler);

}  // namespace abibot
