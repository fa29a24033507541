#include "analyzers/symbol/nearest.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analyzers/base/text/text.hpp"
#include "analyzers/symbol/compare.hpp"
#include "analyzers/symbol/declarations.hpp"
#include "analyzers/symbol/signature.hpp"

namespace abibot {
namespace {

/// A name that more scopes than this use, such as `call` or `create`, does not show that an entity moved.
constexpr std::size_t kMostScopesOfAMovedName = 2;

using Signatures = std::map<std::size_t, std::optional<Signature>>;

struct NearSymbol {
  std::size_t index = 0;
  const Signature* signature = nullptr;
  SignatureChange change;
};

std::optional<NearSymbol> nearest_candidate(const SymbolQuestion& question, const Signature& needed,
                                            const SymbolQuestions& asked, Signatures& signatures) {
  std::vector<NearSymbol> near;
  std::set<std::vector<std::string>> scopes;
  for (const auto index : question.candidates) {
    const auto [entry, first] = signatures.try_emplace(index);
    if (first) entry->second = demangle(asked.provided.at(index));
    if (!entry->second) continue;
    if (untagged_name(entry->second->name) == untagged_name(needed.name)) scopes.insert(entry->second->scope);
    if (auto change = compare_signatures(needed, *entry->second))
      near.push_back({index, &*entry->second, std::move(*change)});
  }
  if (scopes.size() > kMostScopesOfAMovedName) {
    std::erase_if(near, [](const NearSymbol& symbol) { return symbol.change.unrelated_scope; });
  }
  // A constructor has several symbols that read alike. The one of the same kind shares the longest start.
  const auto rank = [&](const NearSymbol& symbol) {
    const auto& name = asked.provided[symbol.index];
    return std::tuple(symbol.change.distance, name.begin() - std::ranges::mismatch(name, question.symbol).in1,
                      std::string_view(name));
  };
  if (near.empty()) return std::nullopt;
  return *std::ranges::min_element(near, {}, rank);
}

SymbolAnswer answer_question(const SymbolQuestion& question, const SymbolQuestions& asked, Signatures& signatures) {
  const auto needed = question.demangled ? parse_signature(question.symbol) : demangle(question.symbol);
  if (!needed) return {};
  SymbolAnswer answer{short_types(replace_all(needed->entity(), "[abi:cxx11]", "")), short_types(needed->text())};
  const auto near = nearest_candidate(question, *needed, asked, signatures);
  const auto declaration = find_declaration(near ? *near->signature : *needed, asked.headers, question.headers);
  if (declaration) {
    answer.header = declaration->header;
    answer.defined_in_header = declaration->defined;
  }
  if (!near) return answer;
  answer.nearest = near->index;
  answer.nearest_text = short_types(near->signature->text());
  answer.differences = near->change.differences;
  for (std::size_t i = 0; declaration && i < answer.differences.size(); ++i) {
    const auto parameter = near->change.provided_parameters[i];
    if (parameter > 0) answer.differences[i].name = declaration->parameter_names.at(parameter - 1);
  }
  return answer;
}

}  // namespace

std::vector<SymbolAnswer> find_nearest(const SymbolQuestions& asked) {
  Signatures signatures;
  std::vector<SymbolAnswer> answers;
  answers.reserve(asked.questions.size());
  for (const auto& question : asked.questions) answers.push_back(answer_question(question, asked, signatures));
  return answers;
}

}  // namespace abibot
