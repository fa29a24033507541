#include "analyzers/symbol/compare.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/symbol/name_path.hpp"

namespace abibot {
namespace {

constexpr int kAddedOrRemoved = 10;
constexpr int kOtherType = 14;
constexpr int kOtherScope = 40;
constexpr int kOtherInstance = 60;
/// Aligning parameter lists takes quadratic time. The language promises no more than this many.
constexpr std::size_t kMostParameters = 256;

std::string without_string_abi(std::string_view text) {
  return short_types(replace_all(replace_all(text, "__cxx11::", ""), "[abi:cxx11]", ""));
}

/// `optional<Tensor>` for `a::optional<b::Tensor>`.
std::string without_namespaces(std::string_view type) {
  std::string result;
  for (std::size_t at = 0; at < type.size(); ++at) {
    if (type.substr(at).starts_with("::")) {
      while (!result.empty() && is_name_letter(result.back())) result.pop_back();
      ++at;
    } else {
      result += type[at];
    }
  }
  return result;
}

std::string without_references(std::string_view type) {
  while (type.ends_with('&')) type.remove_suffix(1);
  return replace_all(type, " const", "");
}

struct TypeChange {
  int distance = 0;
  std::string_view kind;
};

TypeChange compare_types(std::string_view needed_type, std::string_view provided_type) {
  if (short_types(needed_type) == short_types(provided_type)) return {};
  const auto needed = without_string_abi(needed_type);
  const auto provided = without_string_abi(provided_type);
  if (needed == provided) return {1, "string-abi"};
  if (replace_all(needed, " const", "") == replace_all(provided, " const", "")) return {4, "const"};
  if (without_references(needed) == without_references(provided)) return {4, "reference"};
  const auto a = without_namespaces(without_references(needed));
  const auto b = without_namespaces(without_references(provided));
  if (a == b) return {3, "type"};
  const auto numeric = [](std::string_view type) {
    const auto words = split_words(type);
    return !words.empty() && has(split_words("char short int long bool float double"), words.back());
  };
  if (numeric(a) && numeric(b)) return {a == "bool" || b == "bool" ? 11 : 7, "type"};
  if (contains(a, b) || contains(b, a) || untagged_name(a) == untagged_name(b)) return {8, "type"};
  return {kOtherType, "type"};
}

void record(SignatureChange& change, int distance, Difference difference, std::size_t provided_parameter = 0) {
  change.distance += distance;
  change.differences.push_back(std::move(difference));
  change.provided_parameters.push_back(provided_parameter);
}

/// The cheapest edit of one list into the other. Among equals it pairs early parameters, since new ones go last.
void compare_parameters(const std::vector<std::string>& needed, const std::vector<std::string>& provided,
                        SignatureChange& change) {
  const std::size_t rows = needed.size();
  const std::size_t columns = provided.size();
  std::vector<std::vector<int>> rest(rows + 1, std::vector<int>(columns + 1));
  for (std::size_t i = rows + 1; i-- > 0;) {
    for (std::size_t j = columns + 1; j-- > 0;) {
      rest[i][j] = i == rows || j == columns
                       ? static_cast<int>(rows - i + columns - j) * kAddedOrRemoved
                       : std::min(rest[i + 1][j + 1] + compare_types(needed[i], provided[j]).distance,
                                  std::min(rest[i + 1][j], rest[i][j + 1]) + kAddedOrRemoved);
    }
  }
  for (std::size_t i = 0, j = 0; i < rows || j < columns;) {
    if (i < rows && j < columns) {
      if (const auto type = compare_types(needed[i], provided[j]); rest[i][j] == rest[i + 1][j + 1] + type.distance) {
        if (type.distance > 0) {
          record(change, type.distance, {static_cast<int>(i + 1), needed[i], provided[j], {}, std::string(type.kind)},
                 j + 1);
        }
        ++i;
        ++j;
        continue;
      }
    }
    if (j < columns && rest[i][j] == rest[i][j + 1] + kAddedOrRemoved) {
      record(change, kAddedOrRemoved, {static_cast<int>(j + 1), {}, provided[j], {}, "added"}, j + 1);
      ++j;
    } else {
      record(change, kAddedOrRemoved, {static_cast<int>(i + 1), needed[i], {}, {}, "removed"});
      ++i;
    }
  }
}

/// A symbol does not say which of its scopes are namespaces, or inline ones, so these two go by custom.
bool like_namespace(std::string_view scope) {
  const auto first = scope.find_first_not_of('_');
  return first != std::string_view::npos && std::islower(static_cast<unsigned char>(scope[first])) != 0 &&
         !contains(scope, "<");
}

bool like_inline_namespace(std::string_view scope) {
  const auto digit = scope.find_first_of("0123456789");
  if (digit == std::string_view::npos || contains(scope, "<")) return false;
  const auto word = lower(replace_all(scope.substr(0, digit), "_", ""));
  return has(split_words("v lts abi cxx ndk ver version"), word) || word.empty();
}

std::vector<std::string> scope_names(const Signature& signature) {
  std::vector<std::string> names;
  for (const auto& scope : signature.scope) {
    if (!like_inline_namespace(scope)) names.emplace_back(untagged_name(scope));
  }
  return names;
}

/// Records how the scopes differ. False if the two cannot be one entity.
bool compare_scopes(const Signature& needed, const Signature& provided, SignatureChange& change) {
  Difference difference{0, join(needed.scope, "::"), join(provided.scope, "::")};
  if (short_types(difference.needed) == short_types(difference.provided)) return true;
  const auto from = scope_names(needed);
  const auto to = scope_names(provided);
  const auto retyped = std::ranges::count_if(change.differences, [](const Difference& other) {
    return other.parameter > 0 && without_namespaces(other.needed) != without_namespaces(other.provided);
  });
  int distance = kOtherScope;
  if (without_string_abi(difference.needed) == without_string_abi(difference.provided)) {
    difference.kind = "string-abi";
    distance = 1;
  } else if (from == to && without_namespaces(difference.needed) != without_namespaces(difference.provided) &&
             contains(difference.needed, "<")) {
    if (from.front() == "std") return false;
    difference.kind = "template-argument";
    distance = kOtherInstance;
  } else if (from == to) {
    difference.kind =
        contains(difference.needed, "<") && needed.scope.size() == from.size() && provided.scope.size() == to.size()
            ? "template-argument"
            : "inline-namespace";
    distance = 5;
  } else {
    difference.kind = "namespace";
    const bool same_holder = !from.empty() && !to.empty() && from.back() == to.back();
    const bool is_type = !needed.special.empty() && !needed.function;
    const bool free = needed.qualifiers.empty() && (from.empty() || like_namespace(from.back())) &&
                      (to.empty() || like_namespace(to.back()));
    if (same_holder ? retyped > 1 : retyped > 0 || !(free || is_type)) return false;
    change.unrelated_scope = !same_holder;
    distance = same_holder ? kOtherScope : kOtherScope + 5;
  }
  record(change, distance, std::move(difference));
  return true;
}

std::optional<SignatureChange> compare_c_names(const Signature& needed, const Signature& provided) {
  const Signature& other = needed.plain ? provided : needed;
  if (!other.scope.empty() || !other.special.empty()) return std::nullopt;
  SignatureChange change;
  if (needed.plain != provided.plain) {
    if (needed.name != provided.name) return std::nullopt;
    record(change, kOtherScope, {0, needed.plain ? "C" : "C++", provided.plain ? "C" : "C++", {}, "linkage"});
  } else if (needed.name != provided.name) {
    if (name_path(needed.name).names != name_path(provided.name).names) return std::nullopt;
    record(change, kOtherInstance, {0, needed.name, provided.name, {}, "name"});
  }
  return change;
}

}  // namespace

std::optional<SignatureChange> compare_signatures(const Signature& needed, const Signature& provided) {
  if (needed.plain || provided.plain) return compare_c_names(needed, provided);
  if (needed.special != provided.special || untagged_name(needed.name) != untagged_name(provided.name) ||
      std::max(needed.parameters.size(), provided.parameters.size()) > kMostParameters) {
    return std::nullopt;
  }
  SignatureChange change;
  if (needed.function != provided.function) {
    const auto kind = [](const Signature& signature) { return signature.function ? "function" : "variable"; };
    record(change, kOtherScope, {0, kind(needed), kind(provided), {}, "kind"});
  } else {
    compare_parameters(needed.parameters, provided.parameters, change);
  }
  // A free operator is one of many, and only its operands tell which.
  const auto strangers = std::ranges::count_if(change.differences, [](const Difference& difference) {
    return compare_types(difference.needed, difference.provided).distance == kOtherType;
  });
  if (needed.name.starts_with("operator") && strangers > 0 &&
      (needed.scope.empty() || like_namespace(needed.scope.back()))) {
    return std::nullopt;
  }
  if (!compare_scopes(needed, provided, change)) return std::nullopt;
  if (const auto name = compare_types(needed.name, provided.name); name.distance > 0) {
    const bool tagged =
        needed.name.substr(0, needed.name.find("[abi:")) == provided.name.substr(0, provided.name.find("[abi:"));
    const std::string kind = name.kind == "string-abi" ? "string-abi" : tagged ? "abi-tag" : "template-argument";
    record(change, name.distance < 7 || tagged ? name.distance : kOtherInstance,
           {0, needed.name, provided.name, {}, kind});
  }
  if (needed.qualifiers != provided.qualifiers)
    record(change, 4, {0, needed.qualifiers, provided.qualifiers, {}, "qualifier"});
  if (const auto result = compare_types(needed.result, provided.result); result.distance > 0) {
    record(change, result.distance, {0, needed.result, provided.result, {}, "result"});
  }
  return change;
}

std::string describe_difference(const Difference& difference) {
  const auto shown = [](const std::string& text) { return code(shorten(short_types(text), 200)); };
  const auto& kind = difference.kind;
  const auto needed = shown(difference.needed);
  const auto provided = shown(difference.provided);
  if (difference.parameter > 0) {
    const auto which = fmt::format("parameter {}{}", difference.parameter,
                                   difference.name.empty() ? "" : " (" + code(difference.name) + ")");
    if (kind == "added") return fmt::format("{} is added, of type {}", which, provided);
    if (kind == "removed") return fmt::format("{}, of type {}, is gone", which, needed);
    return fmt::format("{} is {}, not {}", which, provided, needed);
  }
  if (kind == "namespace" || kind == "inline-namespace") {
    const auto place = [&](const std::string& scope) { return scope.empty() ? "the global namespace" : shown(scope); };
    return fmt::format("it is in {}, not {}{}", place(difference.provided), place(difference.needed),
                       kind == "namespace" ? "" : " (the inline namespace differs)");
  }
  if (kind == "qualifier") {
    if (difference.needed.empty()) return "it is now " + provided;
    return difference.provided.empty() ? "it is no longer " + needed
                                       : fmt::format("it is {}, not {}", provided, needed);
  }
  if (kind == "linkage") return fmt::format("it has {} linkage, not {}", difference.provided, difference.needed);
  if (kind == "kind") return fmt::format("it is a {}, not a {}", difference.provided, difference.needed);
  if (kind == "result") return fmt::format("it returns {}, not {}", provided, needed);
  if (kind == "version") return fmt::format("its version is {}, not {}", provided, needed);
  return fmt::format("it is {}, not {}", provided, needed);
}

}  // namespace abibot
