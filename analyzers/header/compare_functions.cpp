#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/comparison.hpp"
#include "analyzers/header/function_pairs.hpp"
#include "analyzers/header/signatures.hpp"

namespace abibot {
namespace {

class FunctionComparison {
 public:
  explicit FunctionComparison(Comparison& comparison) : comparison_(comparison) {
    for (const auto& function : comparison.after.functions) {
      overloads_[function.name].push_back(&function);
      if (function.visibility == Visibility::exported) marking_headers_.insert(function.header);
    }
  }

  void run() {
    for (const auto& [old, next] : pair_functions(comparison_)) {
      if (old == nullptr) {
        note_added(*next);
      } else if (old->is_deleted || !(old->is_virtual || comparison_.exposure.is_used(*old, old->owner))) {
        continue;
      } else if (next == nullptr) {
        note_removed(*old);
      } else if (!compare_contract(*old, *next) && comparison_.exposure.is_offered(*old)) {
        compare_source(*old, *next);
      }
    }
  }

 private:
  /// The program refers to its symbol. The vtable of a derived class names even a private virtual function.
  bool is_linked(const Function& old) const {
    if (!comparison_.linking.has_symbol(old)) return false;
    // A private copy constructor or assignment is the old way to forbid copies, and has no definition.
    if (old.access == Access::closed && !old.parameters.empty() && is_special_member(comparison_.before, old))
      return false;
    if (comparison_.exposure.is_used(old, old.owner)) return true;
    const Record* owner = find_in(comparison_.before.records, old.owner);
    return owner != nullptr && comparison_.exposure.is_offered(*owner) && owner->constructible &&
           (!owner->is_final || !owner->has_key_function);
  }

  /// Whether the new library keeps the old function for old programs, beside the one that the headers now declare.
  bool is_kept(const Function& old, const Function& next) const {
    return comparison_.linking.is_served_as_older(old.symbols) ||
           ((!next.imported || first_symbol(old) != first_symbol(next)) &&
            comparison_.linking.is_still_served(old.symbols));
  }

  /// What it comes to if the headers have nothing left of the old function.
  Impact loss_impact(const Function& old) const {
    if (is_linked(old) && !comparison_.linking.is_still_served(old.symbols)) return Impact::binary;
    return comparison_.exposure.is_offered(old) ? Impact::source : Impact::compatible;
  }

  /// Whether a call with the first `count` arguments of the old function finds a new one of its name.
  bool accepts_call(const Function& old, std::size_t count) const {
    const auto* overloads = find_in(overloads_, old.name);
    if (overloads == nullptr) return false;
    return std::ranges::any_of(*overloads, [&](const Function* next) {
      if (next->is_deleted || next->access > old.access || next->qualifiers != old.qualifiers) return false;
      if (next->parameters.size() < count) return false;
      for (std::size_t i = 0; i < count; ++i) {
        if (type_impact(comparison_, old.parameters[i].type, next->parameters[i].type, Flow::in)) return false;
      }
      return count == next->parameters.size() || !next->parameters[count].initial.empty();
    });
  }

  Change& add(ChangeKind kind, Impact impact, const Function& old, const Function& next, const std::string& summary) {
    Change& change = comparison_.add(kind, impact, old, summary, old.declaration, next.declaration);
    add_symbols(change, old.name, old.symbols, next.symbols);
    return change;
  }

  static void follow_from(Change& cause, Impact impact, const Function& old, const Function& next) {
    attribute(cause, impact, old.name);
    if (impact != Impact::binary) return;
    add_symbols(cause, old.name, old.symbols, next.symbols);
    cause.affected.push_back({old.name, first_symbol(old)});
  }

  void note_added(const Function& next) {
    if (!comparison_.is_new(next)) return;
    if (!next.is_deleted) {
      add_symbols(comparison_.add(ChangeKind::function_added, Impact::compatible, next, "added", "", next.declaration),
                  next.name, {}, next.symbols);
      return;
    }
    // Until now the compiler wrote it, unless a member made that impossible.
    const Record* owner = find_in(comparison_.before.records, next.owner);
    if (owner != nullptr && owner->constructible && is_special_member(comparison_.after, next) &&
        contains(next.declaration, "const")) {
      comparison_.add(ChangeKind::function_deleted, Impact::source, next, "was implicit, and is now deleted", "",
                      next.declaration);
    }
  }

  /// Whether calls in source still find something: an inherited or implicit member, a macro or a using-declaration.
  bool has_stand_in(const Function& old) const {
    if (declares(comparison_.after, old.name) || is_special_member(comparison_.before, old)) return true;
    if (accepts_call(old, old.parameters.size())) return true;
    if (old.role == Function::Role::constructor) return old.parameters.empty() && !overloads_.contains(old.name);
    std::vector<const Record*> queue = {find_in(comparison_.after.records, old.owner)};
    for (std::size_t i = 0; i < queue.size(); ++i) {
      if (queue[i] == nullptr) continue;
      for (const Base& base : queue[i]->bases) {
        const std::string& name = comparison_.after.type(base.type).name;
        if (overloads_.contains(fmt::format("{}::{}", name, last_name(old.name)))) return true;
        add_once(queue, find_in(comparison_.after.records, name));
      }
    }
    return false;
  }

  void note_removed(const Function& old) {
    if (const auto* next = find_in(comparison_.superseded, old.name)) {
      add(ChangeKind::symbol_changed, Impact::compatible, old, **next, "superseded by " + code((*next)->name)).effect =
          "The program calls the old symbol, which a library that numbers its functions keeps. Headers do not show "
          "that.";
      return;
    }
    const Impact impact = loss_impact(old);
    if (Change* cause = comparison_.removed_scope(old.name)) return follow_from(*cause, impact, old, {});
    if (impact == Impact::compatible || (impact == Impact::source && has_stand_in(old))) return;
    // Of an instantiation that the headers no longer name, they say nothing, unless they had promised it.
    const Record* owner = find_in(comparison_.before.records, old.owner);
    const bool unnamed = owner != nullptr && owner->name != owner->entity &&
                         !comparison_.after.records.contains(comparison_.successor(old.owner));
    if ((unnamed && !(owner->is_extern_template && impact == Impact::binary)) || !comparison_.is_gone(old)) return;
    if (unnamed) return follow_from(lost_instantiation(*owner), impact, old, {});
    add(ChangeKind::function_removed, impact, old, {}, "removed");
  }

  Change& lost_instantiation(const Record& owner) {
    return comparison_.add(ChangeKind::function_inlined, Impact::binary, owner,
                           code(owner.name) + " is no longer an `extern template`", "extern template " + owner.name);
  }

  bool is_renamed(const Function& old, const Function& next) const {
    // A header that is read as C on one side only has not changed its linkage by that.
    if (comparison_.before.language != comparison_.after.language &&
        first_symbol(old).starts_with("_Z") != first_symbol(next).starts_with("_Z")) {
      return false;
    }
    return first_symbol(old) != first_symbol(next);
  }

  void report_signature(const Function& old, const Function& next,
                        const std::vector<SignatureDifference>& differences) {
    const auto is_mangled = [](const SignatureDifference& item) {
      return item.kind != ChangeKind::return_type_changed;
    };
    const bool linked = is_linked(old) && !is_kept(old, next);
    const bool unresolved =
        linked && (old.symbols.empty() ? std::ranges::any_of(differences, is_mangled) : is_renamed(old, next));
    const bool crosses = linked || (old.is_virtual && comparison_.exposure.crossing(old.owner) != nullptr);
    const auto& worst = *std::ranges::max_element(differences, {}, &SignatureDifference::impact);
    const Impact impact = unresolved || (linked && !next.imported)
                              ? Impact::binary
                              : std::min(worst.impact, crosses ? Impact::binary : loss_impact(old));
    if (std::ranges::all_of(differences, &SignatureDifference::cause)) {
      for (const auto& difference : differences) follow_from(*difference.cause, impact, old, next);
      return;
    }
    if (impact != Impact::binary && !comparison_.exposure.is_offered(old)) return;
    std::vector<std::string> texts;
    texts.reserve(differences.size() + 2);
    for (const auto& difference : differences) texts.push_back(difference.text);
    if (old.is_virtual && !next.is_virtual) texts.emplace_back("no longer virtual");
    if (old.imported && !next.imported && !next.is_pure) texts.emplace_back("now inline");
    Change& change = add(differences.front().kind, impact, old, next, join(texts, "; "));
    if (unresolved) change.effect = effect_of(ChangeKind::symbol_changed, impact);
  }

  void report_renamed(const Function& old, const Function& next) {
    const SymbolChange symbol{old.name, first_symbol(old), first_symbol(next)};
    std::vector<std::string> types = {old.owner};
    for (const auto& use : comparison_.before.type(old.result).uses) types.push_back(use.name);
    for (const auto& parameter : old.parameters) {
      for (const auto& use : comparison_.before.type(parameter.type).uses) types.push_back(use.name);
    }
    const auto linked_as = [name = last_name(old.name)](std::string_view cxx, std::string_view c) {
      return cxx.starts_with("_Z") && c == name;
    };
    if (linked_as(symbol.old_symbol, symbol.new_symbol) || linked_as(symbol.new_symbol, symbol.old_symbol)) {
      add(ChangeKind::linkage_changed, Impact::binary, old, next,
          symbol.old_symbol.starts_with("_Z") ? "now has C linkage" : "now has C++ linkage");
    } else if (Change* cause = comparison_.mangling_cause(symbol, types)) {
      follow_from(*cause, Impact::binary, old, next);
    } else {
      const bool tagged = without_abi_tags(symbol.old_symbol) == without_abi_tags(symbol.new_symbol);
      add(tagged ? ChangeKind::abi_tag_changed : ChangeKind::symbol_changed, Impact::binary, old, next,
          symbol.new_symbol.empty() ? "now a template" : "symbol: " + arrow(symbol.old_symbol, symbol.new_symbol));
    }
  }

  /// Drops each `B<length><tag>` that follows a name.
  static std::string without_abi_tags(std::string_view symbol) {
    std::string rest;
    while (!symbol.empty()) {
      const std::size_t start = symbol.starts_with('B') ? 1 : 0;
      const std::size_t digits = std::min(symbol.find_first_not_of("0123456789", start), symbol.size());
      const auto length = parse_unsigned(symbol.substr(start, digits - start));
      const auto piece = symbol.substr(0, length ? digits + std::min<std::size_t>(*length, symbol.size()) : 1);
      if (start == 0 || !length) rest += piece;
      symbol.remove_prefix(piece.size());
    }
    return rest;
  }

  /// Reports what concerns calling it, and says whether there was anything.
  bool compare_contract(const Function& old, const Function& next) {
    const bool linked = is_linked(old) && !is_kept(old, next);
    // Visibility only hints at what the exports tell.
    const bool in_doubt = linked && !comparison_.linking.is_still_served(old.symbols);
    if (next.is_deleted) {
      if (loss_impact(old) != Impact::compatible)
        add(ChangeKind::function_deleted, loss_impact(old), old, next, "now deleted");
    } else if (const auto differences = signature_differences(comparison_, old, next); !differences.empty()) {
      report_signature(old, next, differences);
    } else if (next.is_pure && !old.is_pure) {
      add(ChangeKind::made_pure, linked && !next.imported ? Impact::binary : Impact::source, old, next,
          "now pure virtual");
    } else if (linked && !next.imported) {
      const Record* owner = find_in(comparison_.before.records, old.owner);
      const Record* new_owner = find_in(comparison_.after.records, next.owner);
      if (owner != nullptr && new_owner != nullptr && owner->is_extern_template && !new_owner->is_extern_template) {
        follow_from(lost_instantiation(*owner), Impact::binary, old, next);
      } else {
        add(ChangeKind::function_inlined, Impact::binary, old, next, "now defined in the header");
      }
    } else if (linked && is_renamed(old, next)) {
      report_renamed(old, next);
    } else if (in_doubt && next.visibility == Visibility::hidden) {
      add(ChangeKind::visibility_changed, Impact::binary, old, next, "now hidden");
    } else if (in_doubt && old.visibility == Visibility::exported && next.visibility == Visibility::unstated &&
               marking_headers_.contains(next.header)) {
      add(ChangeKind::visibility_changed, Impact::binary, old, next,
          "no longer marked as exported, as its neighbours are");
    } else if (linked && comparison_.linking.is_dropped(next, old.symbols)) {
      add(ChangeKind::function_removed, Impact::binary, old, {},
          "still declared, but the library no longer exports it");
    } else {
      return false;
    }
    return true;
  }

  void compare_source(const Function& old, const Function& next) {
    const auto note = [&](ChangeKind kind, const std::string& summary) {
      add(kind, Impact::source, old, next, summary);
    };
    const bool with_owner =
        comparison_.by_key.contains({ChangeKind::access_narrowed, std::string(scope_of(old.entity)), "\n"});
    if (next.access > old.access && !with_owner) {
      note(ChangeKind::access_narrowed, next.access == Access::closed ? "now private" : "now protected");
    }
    if (next.is_explicit && !old.is_explicit) note(ChangeKind::made_explicit, "now `explicit`");
    if (next.is_final && !old.is_final && old.is_virtual) note(ChangeKind::made_final, "now `final`");
    if (old.is_noexcept && !next.is_noexcept) note(ChangeKind::noexcept_removed, "no longer `noexcept`");
    std::vector<std::string> defaults;
    for (std::size_t i = 0; i < old.parameters.size(); ++i) {
      const std::string& was = old.parameters[i].initial;
      const std::string& now = next.parameters[i].initial;
      if (was.empty() || comparison_.reads_alike(was, now) || (now.empty() && accepts_call(old, i))) continue;
      defaults.push_back(now.empty() ? fmt::format("parameter {} loses its default {}", i + 1, code(was))
                                     : fmt::format("default of parameter {}: {}", i + 1, arrow(was, now)));
    }
    // An instantiation's defaults are its template's.
    if (!defaults.empty() && (old.symbols.empty() || old.name == old.entity))
      note(ChangeKind::default_argument_changed, join(defaults, "; "));
    if (old.body != 0 && next.body != 0 && old.body != next.body) {
      add(ChangeKind::inline_body_changed, Impact::compatible, old, next, "its inline body changed");
    }
  }

  Comparison& comparison_;
  /// The new functions, by name.
  ByName<std::vector<const Function*>> overloads_;
  /// The new headers that mark functions as exported, which tells that the others are not.
  std::set<std::string> marking_headers_;
};

}  // namespace

void compare_functions(Comparison& comparison) {
  FunctionComparison(comparison).run();
}

}  // namespace abibot
