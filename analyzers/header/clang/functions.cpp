#include <algorithm>

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <fmt/format.h>
#include <llvm/Support/xxhash.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/clang/extraction.hpp"
#include "analyzers/header/clang/names.hpp"
#include "analyzers/header/lookup.hpp"
#include "analyzers/header/scan.hpp"

namespace abibot {
namespace {

std::string qualifier_text(const clang::FunctionDecl& function) {
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  if (method == nullptr) return {};
  std::vector<std::string> words;
  if (method->isConst()) words.emplace_back("const");
  if (method->isVolatile()) words.emplace_back("volatile");
  if (method->getRefQualifier() != clang::RQ_None) {
    words.emplace_back(method->getRefQualifier() == clang::RQ_LValue ? "&" : "&&");
  }
  return join(words, " ");
}

std::string parameter_text(const clang::FunctionDecl& function, bool canonical) {
  const auto& context = function.getASTContext();
  std::vector<std::string> types;
  for (const auto* parameter : function.parameters()) {
    const auto type = canonical ? context.getCanonicalParamType(parameter->getType()) : parameter->getOriginalType();
    types.push_back(clang::QualType(type).getAsString(printing_policy(context)));
  }
  const std::string qualifiers = qualifier_text(function);
  if (function.isVariadic()) types.emplace_back("...");
  return fmt::format("({}){}{}", join(types, ", "), qualifiers.empty() ? "" : " ", qualifiers);
}

std::string declaration_text(const clang::FunctionDecl& function, const Function& described) {
  std::string text = described.is_virtual ? "virtual " : described.is_static ? "static " : "";
  if (described.is_explicit) text += "explicit ";
  if (!llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl, clang::CXXConversionDecl>(function)) {
    text += function.getDeclaredReturnType().getAsString(printing_policy(function.getASTContext()));
    if (!text.ends_with('*') && !text.ends_with('&')) text += ' ';
  }
  text += described.entity + parameter_text(function, false);
  return text + (described.is_pure ? " = 0" : described.is_deleted ? " = delete" : "");
}

bool is_imported(const clang::FunctionDecl& function, const clang::FunctionDecl& written) {
  if (function.isDeleted() || !function.isExternallyVisible()) return false;
  if (function.isPureVirtual() && !llvm::isa<clang::CXXDestructorDecl>(function)) return false;
  const clang::FunctionDecl* definition = nullptr;
  const bool defined = written.isDefined(definition);
  // Such a body only offers to inline what the library defines.
  if (defined && definition->hasAttr<clang::GNUInlineAttr>()) return definition->getStorageClass() == clang::SC_Extern;
  if (written.getMostRecentDecl()->isInlined()) return false;
  return !defined || function.getTemplateSpecializationKind() == clang::TSK_ExplicitInstantiationDeclaration;
}

bool is_noexcept(const clang::FunctionDecl& function) {
  const auto* prototype = function.getType()->getAs<clang::FunctionProtoType>();
  // What depends on a template's arguments or on a class's members is taken not to throw, and so never changes.
  return prototype != nullptr &&
         (clang::isUnresolvedExceptionSpec(prototype->getExceptionSpecType()) ||
          prototype->getExceptionSpecType() == clang::EST_Unparsed || prototype->isNothrow(true));
}

/// What the tokens of a body do with the parameter that is at `at`.
Parameter::Use use_at(const std::vector<llvm::StringRef>& words, std::size_t at) {
  const auto before = [&](std::size_t steps) { return at >= steps ? words[at - steps] : ""; };
  if (before(1) == "." || before(1) == "->") return Parameter::Use::members;
  if (at + 1 < words.size() && (words[at + 1] == "." || words[at + 1] == "->")) return Parameter::Use::members;
  std::size_t steps = 1;
  while (before(steps) == "&" || before(steps) == "(") ++steps;
  const bool cast = before(steps) == ")" || (steps > 1 && before(steps) == ">");
  return cast ? Parameter::Use::cast : Parameter::Use::whole;
}

/// Digests the initialisers and the body from the header's own text, as the parser has skipped them. Parameters count
/// by their position, as a template's do, so that renaming one changes nothing.
void read_body(const clang::FunctionDecl& definition, Function& into) {
  const auto& sources = definition.getASTContext().getSourceManager();
  const auto type = definition.getFunctionTypeLoc();
  if (!type || type.getRParenLoc().isInvalid() || definition.isDefaulted() || definition.isDeleted()) return;
  const auto [file, offset] = sources.getDecomposedSpellingLoc(type.getRParenLoc());
  const llvm::StringRef buffer = sources.getBufferData(file);
  clang::Lexer lexer(sources.getLocForStartOfFile(file), definition.getASTContext().getLangOpts(), buffer.begin(),
                     buffer.begin() + offset, buffer.end());
  std::vector<llvm::StringRef> words;
  std::set<std::string> mentions;
  int depth = 0;
  bool closed = false;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    const llvm::StringRef word(lexer.getBufferLocation() - token.getLength(), token.getLength());
    if (depth == 0 && (word == ";" || (closed && word != "," && word != "{" && word != "catch"))) break;
    depth += word == "{" ? 1 : word == "}" ? -1 : 0;
    closed = word == "}";
    if (words.empty() && word != "{" && word != ":") continue;
    words.push_back(word);
    // A parameter often has the name of the member that it initialises, so its name counts as a mention too.
    if (token.is(clang::tok::raw_identifier)) mentions.insert(word.str());
  }
  std::vector<std::string> names;
  for (const auto* parameter : definition.parameters()) names.push_back(parameter->getNameAsString());
  extend(names, template_parameters_around(definition));
  std::string text;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const auto position = static_cast<std::size_t>(std::ranges::find(names, words[at]) - names.begin());
    text += (position < names.size() ? fmt::format("${}", position) : words[at].str()) + " ";
    if (position < std::min<std::size_t>(definition.getNumParams(), into.parameters.size()))
      into.parameters[position].use = std::max(into.parameters[position].use, use_at(words, at));
  }
  into.body = llvm::xxHash64(text);
  into.mentions.assign(mentions.begin(), mentions.end());
}

void describe_method(const clang::CXXMethodDecl& method, Function& into) {
  into.owner = name_of(*method.getParent());
  into.role = llvm::isa<clang::CXXConstructorDecl>(method)  ? Function::Role::constructor
              : llvm::isa<clang::CXXDestructorDecl>(method) ? Function::Role::destructor
                                                            : Function::Role::plain;
  into.qualifiers = qualifier_text(method);
  into.is_static = method.isStatic();
  into.is_virtual = method.isVirtual();
  into.is_pure = method.isPureVirtual();
  into.is_final = method.hasAttr<clang::FinalAttr>();
  into.is_explicit = clang::ExplicitSpecifier::getFromDecl(&method).isExplicit();
}

}  // namespace

std::string signature_text(const clang::FunctionDecl& function) {
  return parameter_text(function, true);
}

/// Whether a definition is the library's source, which ships for those who build without the library. It lies apart
/// from the declaration, and is not inline, or is so only by a macro that may be empty as well.
bool Extraction::is_library_source(const clang::FunctionDecl& definition) {
  const clang::FunctionDecl& first = *definition.getFirstDecl();
  if (definition.isTemplated() || definition.isTemplateInstantiation() || !definition.isExternallyVisible() ||
      first.isInlined() || header_of(first.getLocation()) == header_of(definition.getLocation())) {
    return false;
  }
  if (!definition.isInlined()) return true;
  const clang::SourceLocation start = definition.getBeginLoc();
  if (!start.isMacroID()) return false;
  const std::string& home = header_of(sources_.getSpellingLoc(start));
  if (home.empty()) return false;
  const auto [entry, unknown] = empty_macros_.try_emplace(home);
  if (unknown) entry->second = scan_header(*files_.read(home)).empty_macros;
  return entry->second.contains(clang::Lexer::getImmediateMacroName(start, sources_, context_.getLangOpts()).str());
}

void Extraction::add_function(const clang::FunctionDecl& any) {
  if (llvm::isa<clang::CXXDeductionGuideDecl>(any) || !first_visit(any)) return;
  const clang::FunctionDecl& latest = *any.getMostRecentDecl();
  const clang::FunctionDecl* pattern = latest.getTemplateInstantiationPattern();
  const clang::FunctionDecl& written = pattern != nullptr ? *pattern : latest;
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(any.getCanonicalDecl());
  if (has_error(any) || latest.isInvalidDecl()) {
    model_.spoiled.insert(name_of(any));
    return;
  }
  const clang::FunctionDecl* definition = written.getDefinition();
  const bool in_library = pattern == nullptr && definition != nullptr && is_library_source(*definition);
  const bool imported = in_library || is_imported(latest, written);
  if (binary_only_ && (any.isTemplated() || (!imported && (method == nullptr || !method->isVirtual())))) return;
  // The member template of a class template stands for those of all its instantiations.
  if (const auto* own = any.getDescribedFunctionTemplate(); own && own->getInstantiatedFromMemberTemplate()) return;

  Function described{declared(any)};
  described.imported = imported;
  described.symbols = symbols_of(latest, *mangler_);
  described.visibility = visibility_of(latest);
  described.is_deleted = latest.isDeleted();
  described.is_noexcept = is_noexcept(latest);
  described.convention = convention_text(*latest.getType()->castAs<clang::FunctionType>());
  if (method != nullptr) describe_method(*method, described);
  described.declaration = declaration_text(pattern != nullptr ? *pattern->getFirstDecl() : any, described);
  described.result = type_id(any.getReturnType().getLocalUnqualifiedType());
  bool spoiled = spoiled_types_.contains(described.result);
  for (unsigned i = 0; i < latest.getNumParams(); ++i) {
    const auto& parameter = *(i < any.getNumParams() ? any : latest).getParamDecl(i);
    const auto& last = *latest.getParamDecl(i);
    auto& added = described.parameters.emplace_back();
    added.name = parameter.getNameAsString();
    if (any.isTemplated()) model_.template_parameters.insert(added.name);
    added.type = type_id(parameter.getType().getUnqualifiedType());
    spoiled = spoiled || spoiled_types_.contains(added.type);
    if (!binary_only_ && last.hasDefaultArg() && !last.hasUnparsedDefaultArg()) {
      const auto* initial =
          last.hasUninstantiatedDefaultArg() ? last.getUninstantiatedDefaultArg() : last.getDefaultArg();
      added.initial = value_text(*initial, context_);
    }
  }
  if (definition != nullptr && !in_library && !binary_only_) read_body(*definition, described);
  if (spoiled) {
    model_.spoiled.insert(described.name);
  } else if (function_keys_.insert(function_key(model_, described)).second) {
    model_.functions.push_back(std::move(described));
  }
}

}  // namespace abibot
