#include "analyzers/wheel/exports.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include <fmt/format.h>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/symbol/compare.hpp"
#include "analyzers/symbol/name_path.hpp"
#include "analyzers/wheel/header_choice.hpp"

namespace abibot {
namespace {

/// Of a name that is exported more often than this, such as `call`, only those in a scope of the same name are
/// compared.
constexpr std::size_t kCommonName = 128;
constexpr std::size_t kMostCandidates = 1024;
/// Headers are searched for this many symbols.
constexpr std::size_t kMostDeclarations = 32;

struct Export {
  const Binary* library = nullptr;
  const ElfSymbol* symbol = nullptr;

  std::string_view name() const { return library->facts()->name(*symbol); }
};

template <class Name>
std::string_view name_from_end(const std::vector<Name>& names, std::size_t back) {
  return names.size() > back ? std::string_view(names[names.size() - 1 - back]) : "";
}

/// The exports that share their last name with a wanted symbol, from one pass over the libraries.
class ExportIndex {
 public:
  explicit ExportIndex(const std::vector<WantedSymbol>& wanted) {
    std::set<const std::vector<const Binary*>*> scopes;
    std::vector<const Binary*> libraries;
    for (const auto& one : wanted) {
      by_name_[name_from_end(one.names, 0)];
      if (one.names.size() > 1) namespaces_[one.names.front()];
      if (!scopes.insert(one.scope).second) continue;
      for (const Binary* library : *one.scope) add_once(libraries, library);
    }
    NamePath path;
    for (const Binary* library : libraries) {
      for (const auto& symbol : library->facts()->exports) {
        read_name_path(library->facts()->name(symbol), path);
        if (const auto entry = by_name_.find(name_from_end(path.names, 0)); entry != by_name_.end()) {
          entry->second.all.push_back({library, &symbol});
          entry->second.by_holder[name_from_end(path.names, 1)].push_back({library, &symbol});
        }
        const auto space = path.names.size() > 1 ? namespaces_.find(path.names.front()) : namespaces_.end();
        if (space != namespaces_.end()) ++space->second[library];
      }
    }
  }

  std::vector<Export> candidates(const WantedSymbol& wanted) {
    auto& named = by_name_.at(name_from_end(wanted.names, 0));
    std::vector<Export> found;
    for (const auto& one :
         named.all.size() > kCommonName ? named.by_holder[name_from_end(wanted.names, 1)] : named.all) {
      if (has(*wanted.scope, one.library)) found.push_back(one);
    }
    if (found.size() > kMostCandidates) {
      const auto shared = [&](const Export& one) {
        return std::ranges::mismatch(wanted.symbol, one.name()).in1 - wanted.symbol.begin();
      };
      std::ranges::nth_element(found, found.begin() + kMostCandidates, std::greater(), shared);
      found.resize(kMostCandidates);
    }
    return found;
  }

  const Binary* home_of(const WantedSymbol& wanted) {
    if (wanted.names.size() < 2) return nullptr;
    auto& counts = namespaces_.at(wanted.names.front());
    // A library that is named after the namespace counts for more than one that merely uses it a lot.
    const auto weight = [&](const Binary* library) {
      return std::pair(counts[library] > 0 && contains(library->soname(), wanted.names.front()), counts[library]);
    };
    const auto most = std::ranges::max_element(*wanted.scope, {}, weight);
    return most != wanted.scope->end() && counts[*most] > 0 ? *most : nullptr;
  }

 private:
  struct Named {
    std::vector<Export> all;
    std::unordered_map<std::string_view, std::vector<Export>> by_holder;
  };

  std::unordered_map<std::string_view, Named> by_name_;
  std::unordered_map<std::string_view, std::unordered_map<const Binary*, std::size_t>> namespaces_;
};

std::vector<SymbolAnswer> ask_nearest(const SymbolQuestions& asked, bool sandboxed) {
  if (sandboxed) return find_nearest(asked);
  auto answers = decode<std::vector<SymbolAnswer>>(run_task({.name = "nearest_symbols", .request = encode(asked)}));
  answers.resize(asked.questions.size());
  return answers;
}

/// The wanted name itself, under a version other than the wanted one.
void note_other_version(const WantedSymbol& wanted, const Export& found, NearestExport& nearest) {
  const ElfFacts& facts = *found.library->facts();
  if (!nearest.answer.differences.empty() || facts.provides(found.name(), found.symbol->hash, wanted.version)) return;
  const ElfVersion* node = facts.version(*found.symbol);
  nearest.answer.differences = {{0, wanted.version, node != nullptr ? node->name : "", {}, "version"}};
}

/// For a class's missing type information, the library that has its vtable; else null.
const Binary* holder_of_bare_vtable(const WantedSymbol& wanted, const NearestExport& nearest) {
  if (!nearest.answer.text.starts_with("typeinfo for ") ||
      (!nearest.symbol.empty() && nearest.answer.differences.empty()))
    return nullptr;
  std::string name;
  for (const auto& part : wanted.names) name += std::to_string(part.size()) + part;
  if (wanted.names.size() > 1) name = "N" + name + "E";
  const std::string vtable = "_ZTV" + (wanted.demangled ? name : wanted.symbol.substr(4));
  const auto holder =
      std::ranges::find_if(*wanted.scope, [&](const Binary* library) { return library->facts()->provides(vtable); });
  return holder == wanted.scope->end() ? nullptr : *holder;
}

std::string string_abi_remark(const std::vector<Difference>& differences) {
  const auto found = std::ranges::find(differences, "string-abi", &Difference::kind);
  if (found == differences.end()) return {};
  const bool needs_new = contains(found->needed, "cxx11");
  return fmt::format(
      " The two differ in the C++11 string ABI: the library is built with `_GLIBCXX_USE_CXX11_ABI={}`, and its user "
      "with {}.",
      needs_new ? 0 : 1, needs_new ? "`1`" : "`0`");
}

}  // namespace

WantedSymbol wanted_symbol(std::string_view symbol, std::string_view version, const std::vector<const Binary*>& scope) {
  const auto path = name_path(symbol);
  return {std::string(symbol), false, {path.names.begin(), path.names.end()}, std::string(version), &scope};
}

std::vector<NearestExport> nearest_exports(const std::vector<WantedSymbol>& wanted, const NearestOptions& options) {
  std::vector<NearestExport> nearest(wanted.size());
  if (wanted.empty() || !options.demangle) return nearest;
  ExportIndex index(wanted);
  HeaderChoice headers;
  SymbolQuestions asked;
  std::vector<Export> offered;
  std::map<const ElfSymbol*, std::size_t> numbers;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    auto& question = asked.questions.emplace_back(SymbolQuestion{wanted[i].symbol, wanted[i].demangled});
    for (const auto& candidate : index.candidates(wanted[i])) {
      const auto [entry, first] = numbers.try_emplace(candidate.symbol, offered.size());
      if (first) {
        offered.push_back(candidate);
        asked.provided.emplace_back(candidate.name());
      }
      question.candidates.push_back(entry->second);
    }
    nearest[i].library = index.home_of(wanted[i]);
    const Binary* home = nearest[i].library != nullptr || question.candidates.empty()
                             ? nearest[i].library
                             : offered[question.candidates.front()].library;
    if (options.headers && home != nullptr && i < kMostDeclarations)
      question.headers = headers.choose(*home->package, wanted[i].names);
  }
  asked.headers = headers.read();
  for (auto& question : asked.questions) {
    std::erase_if(question.headers, [&](const std::string& path) { return !asked.headers.contains(path); });
  }
  try {
    auto answers = ask_nearest(asked, options.sandboxed);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      nearest[i].answer = std::move(answers[i]);
      if (nearest[i].answer.nearest.value_or(offered.size()) >= offered.size()) continue;
      const Export& found = offered[*nearest[i].answer.nearest];
      nearest[i].symbol = found.name();
      nearest[i].library = found.library;
      note_other_version(wanted[i], found, nearest[i]);
    }
  } catch (const Error& error) {
    for (auto& one : nearest) one.problem = error.what();
  }
  return nearest;
}

std::string shown_symbol(const WantedSymbol& wanted, const NearestExport& nearest) {
  constexpr std::size_t kLongestSignature = 160;
  const SymbolAnswer& answer = nearest.answer;
  const bool unwieldy = answer.text.size() > kLongestSignature && answer.text.starts_with(answer.entity + "(");
  const std::string text = answer.text.empty() ? wanted.symbol : unwieldy ? answer.entity + "(…)" : answer.text;
  return code(shorten(text, 300) + (wanted.version.empty() ? "" : "@" + wanted.version));
}

std::string describe_nearest(const WantedSymbol& wanted, const NearestExport& nearest, Finding& finding) {
  const SymbolAnswer& answer = nearest.answer;
  finding.symbol = wanted.symbol;
  finding.version = wanted.version;
  finding.entity = answer.entity;
  finding.provided = nearest.symbol;
  finding.differences = answer.differences;
  if (nearest.library != nullptr && (finding.library.empty() || !nearest.symbol.empty()))
    finding.library = nearest.library->soname();
  if (!nearest.problem.empty()) return "No search was made for a similar symbol: " + nearest.problem + ".";
  if (answer.text.empty())
    return "The name is malformed or past a limit of the demangler, so no similar one was looked for.";
  if (const Binary* library = holder_of_bare_vtable(wanted, nearest)) {
    finding.library = library->soname();
    return fmt::format("{} has the class's vtable without its type information, so it is built without RTTI.",
                       library->shown());
  }
  if (!answer.header.empty()) finding.evidence.push_back("The declaration is in " + code(answer.header) + ".");

  if (nearest.symbol.empty()) {
    if (nearest.library == nullptr) return "No library defines it or anything near it.";
    const auto library = nearest.library->shown();
    if (answer.defined_in_header)
      return fmt::format("It is now inline in {}, and {} no longer exports it.", code(answer.header), library);
    return fmt::format("Nothing near it is exported: {} {}.", library,
                       answer.header.empty() ? "no longer exports it, or does not have it yet"
                                             : "does not export it, though its headers declare it");
  }
  if (answer.differences.empty()) return nearest.library->shown() + " defines it.";
  std::vector<std::string> clauses;
  clauses.reserve(answer.differences.size());
  for (const auto& difference : answer.differences) clauses.push_back(describe_difference(difference));
  if (answer.nearest_text != answer.text)
    finding.details.push_back("Provided: " + code(shorten(answer.nearest_text, 1000)));
  return fmt::format("In {}, {}.{}", nearest.library->shown(), prose_list(clauses),
                     string_abi_remark(answer.differences));
}

}  // namespace abibot
