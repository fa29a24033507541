#include "analyzers/header/clang/parse.hpp"

#include <exception>

#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>
#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/clang/file_system.hpp"
#include "analyzers/header/clang/macro_probe.hpp"
#include "analyzers/header/cuda_stand_ins.hpp"

namespace abibot {
namespace {

constexpr std::string_view kEnteredMacro = "__abibot_entered_";
constexpr std::string_view kEndMark = "__abibot_end_";
constexpr unsigned kLinesPerFile = 4;

/// After each file comes a declaration, which is at file scope only if the file closed all that it opened.
std::string main_text(const ParseRequest& request) {
  std::string text;
  for (std::size_t i = 0; i < request.files.size(); ++i) {
    const std::string& path = request.files[i];
    const bool nameable = path.find_first_of("\"\r\n") == std::string::npos;
    text += fmt::format(
        "#ifndef {}{}\n{}\n#endif\ntypedef int {}{};\n", kEnteredMacro, i,
        nameable ? fmt::format("#include \"{}{}\"", kTreeMount, path) : "#error its name has a quote or a line break",
        kEndMark, i);
  }
  if (request.probe_macros) text += kProbePragma;
  return text;
}

std::vector<std::string> compiler_arguments(const HeaderOptions& options, const ParseRequest& request,
                                            const SystemHeaders& system) {
  const bool cxx = contains(request.standard, "++");
  std::vector<std::string> words = {"-triple", system.triple, "-std=" + request.standard, "-x", cxx ? "c++" : "c"};
  // GCC builds most libraries. It accepts what these warnings refuse, and mangles as Clang 17 did.
  extend(words, split_words("-fgnuc-version=4.2.1 -fclang-abi-compat=17 -fno-spell-checking -w "
                            "-Wno-c++11-narrowing -Wno-register -Wno-dynamic-exception-spec "
                            "-Wno-enum-constexpr-conversion -Wno-reserved-user-defined-literal -Wno-int-conversion "
                            "-Wno-incompatible-function-pointer-types -nostdsysteminc -nobuiltininc -pthread "
                            "-D_GNU_SOURCE"));
  if (cxx) extend(words, split_words("-fexceptions -fcxx-exceptions"));
  if (options.platform == "aarch64") extend(words, split_words("-fno-signed-char -target-feature +neon"));
  const auto add = [&](std::string_view flag, const std::vector<std::string>& values, std::string_view prefix = {}) {
    for (const auto& value : values) extend(words, std::array{std::string(flag), std::string(prefix) + value});
  };
  add("-D", request.defines);
  add("-D", options.defines);
  add("-I", options.include, kTreeMount);
  add("-I", {std::string(kFirstMount)});
  add("-isystem", options.system_include);
  if (cxx) add("-isystem", system.cxx);
  add("-isystem", system.c);
  add("-idirafter", {std::string(kLastMount)});
  // For includes that climb with `..`, which no search by name can find.
  add("-idirafter", options.paths, kTreeMount);
  add("-include", request.prelude);
  return words;
}

/// What the callbacks below share.
struct ParseState {
  const ParseRequest& request;
  const std::function<void(clang::Sema&, const ParseResult&)>& visit;
  clang::CompilerInstance& compiler;
  ParseResult result;
  std::exception_ptr failure;

  /// The places in the HeaderFiles along the includes that lead to a location, the innermost first.
  std::vector<Location> trail(clang::SourceLocation location) const {
    std::vector<Location> places;
    if (!compiler.hasSourceManager()) return places;
    const auto& sources = compiler.getSourceManager();
    while (location.isValid()) {
      location = sources.getExpansionLoc(location);
      const unsigned line = sources.getExpansionLineNumber(location);
      if (auto path = tree_path(sources, location)) {
        places.push_back(
            {std::move(*path), static_cast<int>(line), static_cast<int>(sources.getExpansionColumnNumber(location))});
      } else if (places.empty() && sources.isWrittenInMainFile(location) && !request.files.empty()) {
        places.push_back({request.files[std::min<std::size_t>((line - 1) / kLinesPerFile, request.files.size() - 1)]});
      }
      location = sources.getIncludeLoc(sources.getFileID(location));
    }
    return places;
  }

  template <class Problem>
  static Problem placed(Problem problem, const std::vector<Location>& places) {
    if (!places.empty()) problem.location = places.front();
    for (std::size_t i = 1; i < places.size(); ++i) problem.includers.push_back(places[i].file);
    return problem;
  }
};

class ErrorCollector : public clang::DiagnosticConsumer {
 public:
  explicit ErrorCollector(ParseState& state) : state_(state) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level < clang::DiagnosticsEngine::Error || state_.result.errors.size() >= kParseErrorLimit) return;
    clang::SourceLocation location = diagnostic.getLocation();
    if (location.isValid() && state_.compiler.hasSema()) {
      for (const auto& context : llvm::reverse(state_.compiler.getSema().CodeSynthesisContexts)) {
        if (tree_path(diagnostic.getSourceManager(), location)) break;
        if (context.PointOfInstantiation.isValid()) location = context.PointOfInstantiation;
      }
    }
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    const std::string message = shorten(replace_all(text.str(), kTreeMount, ""), 400);
    state_.result.errors.push_back(ParseState::placed(ParseError{.message = message}, state_.trail(location)));
  }

 private:
  ParseState& state_;
};

class IncludeWatcher : public clang::PPCallbacks {
 public:
  explicit IncludeWatcher(ParseState& state) : state_(state) {
    for (std::size_t i = 0; i < state.request.files.size(); ++i) numbers_.emplace(state.request.files[i], i);
  }

  void FileChanged(clang::SourceLocation location, FileChangeReason reason, clang::SrcMgr::CharacteristicKind /*kind*/,
                   clang::FileID /*previous*/) override {
    const auto& sources = state_.compiler.getSourceManager();
    const auto path = tree_path(sources, location);
    if (!path) {
      const llvm::StringRef name = sources.getFilename(location);
      state_.result.has_stand_ins |=
          name.starts_with(kLastMount) && sources.getBufferData(sources.getFileID(location)).starts_with("#ifndef");
      return;
    }
    if (state_.request.on_file) state_.request.on_file(*path);
    if (reason != EnterFile || !entered_.insert(*path).second) return;
    state_.result.entered.push_back(*path);
    if (const auto places = state_.trail(location); places.size() > 1) state_.result.includers[*path] = places[1].file;
    if (const auto number = numbers_.find(*path); number != numbers_.end()) {
      auto& preprocessor = state_.compiler.getPreprocessor();
      const auto start = preprocessor.getSourceManager().getLocForStartOfFile(preprocessor.getPredefinesFileID());
      preprocessor.appendDefMacroDirective(
          preprocessor.getIdentifierInfo(fmt::format("{}{}", kEnteredMacro, number->second)),
          preprocessor.AllocateMacroInfo(start));
    }
  }

  bool FileNotFound(llvm::StringRef name) override {
    const auto* lexer = static_cast<clang::Lexer*>(state_.compiler.getPreprocessor().getCurrentFileLexer());
    if (lexer != nullptr && state_.result.missing.size() < kParseErrorLimit) {
      // The lexer has just passed the end of the directive.
      const auto location = lexer->getSourceLocation(lexer->getBufferLocation() - 1);
      state_.result.missing.push_back(ParseState::placed(MissingInclude{.name = name.str()}, state_.trail(location)));
    }
    return true;
  }

 private:
  ParseState& state_;
  std::map<std::string, std::size_t> numbers_;
  std::set<std::string> entered_;
};

class UnitConsumer : public clang::SemaConsumer {
 public:
  explicit UnitConsumer(ParseState& state) : state_(state) {}

  bool shouldSkipFunctionBody(clang::Decl* function) override {
    return state_.request.skip_bodies ||
           (!function->isTemplated() && !tree_path(state_.compiler.getSourceManager(), function->getLocation()));
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    std::size_t closed = 0;
    for (const auto* declaration : context.getTranslationUnitDecl()->decls()) {
      const auto* mark = llvm::dyn_cast<clang::TypedefDecl>(declaration);
      if (mark != nullptr && mark->getName().starts_with(kEndMark) &&
          mark->getName().drop_front(kEndMark.size()) == std::to_string(closed)) {
        ++closed;
      }
    }
    if (closed < state_.request.files.size()) state_.result.derailed = state_.request.files[closed];
    const std::size_t own_errors = state_.result.errors.size();
    // Clang is built without exceptions, so none may pass through its frames.
    try {
      state_.visit(state_.compiler.getSema(), state_.result);
    } catch (...) {
      state_.failure = std::current_exception();
    }
    state_.result.errors.resize(own_errors);
  }

 private:
  ParseState& state_;
};

class ParseAction : public clang::ASTFrontendAction {
 public:
  explicit ParseAction(ParseState& state) : state_(state) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    auto& preprocessor = compiler.getPreprocessor();
    preprocessor.setPredefines(std::string(cuda_qualifiers()) + preprocessor.getPredefines());
    if (state_.request.probe_macros) add_macro_probe(preprocessor);
    preprocessor.addPPCallbacks(std::make_unique<IncludeWatcher>(state_));
    return std::make_unique<UnitConsumer>(state_);
  }

 private:
  ParseState& state_;
};

/// `#pragma clang module build` would start a second compiler, which writes files.
struct Compiler : clang::CompilerInstance {
  void createModuleFromSource(clang::SourceLocation /*location*/, llvm::StringRef /*name*/,
                              llvm::StringRef /*source*/) override {}
};

}  // namespace

std::optional<std::string> tree_path(const clang::SourceManager& sources, clang::SourceLocation location) {
  if (location.isInvalid()) return std::nullopt;
  const auto file = sources.getFileEntryRefForID(sources.getFileID(sources.getExpansionLoc(location)));
  if (!file || !file->getName().starts_with("/abibot/")) return std::nullopt;
  const std::string name = "/" + resolve_path("", file->getName()).value_or("");
  return name.starts_with(kTreeMount) ? std::optional(name.substr(kTreeMount.size())) : std::nullopt;
}

ParseResult parse(const HeaderFiles& files, const ParseRequest& request,
                  const std::function<void(clang::Sema&, const ParseResult&)>& visit) {
  const SystemHeaders system = system_headers(files.options().platform);
  const std::string text = main_text(request);
  Compiler compiler;
  ParseState state{request, visit, compiler};
  ErrorCollector collector(state);
  compiler.createDiagnostics(&collector, false);

  const auto arguments = compiler_arguments(files.options(), request, system);
  std::vector<const char*> words;
  words.reserve(arguments.size());
  for (const auto& argument : arguments) words.push_back(argument.c_str());
  if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), words, compiler.getDiagnostics())) {
    throw Error(fmt::format("Clang does not know the standard {}", request.standard), Error::Kind::usage);
  }
  compiler.createDiagnostics(&collector, false);
  compiler.getDiagnostics().setFatalsAsError(true);
  compiler.getDiagnosticOpts().ShowCarets = false;
  compiler.getPreprocessorOpts().DisablePragmaDebugCrash = true;
  auto& frontend = compiler.getFrontendOpts();
  frontend.SkipFunctionBodies = true;
  frontend.Inputs = {{llvm::MemoryBufferRef(text, "/abibot/main"), frontend.DashX}};
  compiler.createFileManager(confined_file_system(files, system));

  ParseAction action(state);
  compiler.ExecuteAction(action);
  if (state.failure) std::rethrow_exception(state.failure);
  return std::move(state.result);
}

}  // namespace abibot
