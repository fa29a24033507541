#include <algorithm>

#include "analyzers/header/comparison.hpp"
#include "analyzers/header/record_shape.hpp"

namespace abibot {
namespace {

/// Nothing, which orders before every impact, means that there is no difference.
using TypeImpact = std::optional<Impact>;

bool is_whole_number(const Type& type) {
  return type.kind == Type::Kind::integer || type.kind == Type::Kind::enumeration;
}

bool is_address(const Type& type) {
  return type.kind == Type::Kind::pointer || type.kind == Type::Kind::reference;
}

bool is_aggregate(const Type& type) {
  return type.kind == Type::Kind::array || type.kind == Type::Kind::record;
}

struct TypeMatcher {
  const Comparison& comparison;
  /// The pairs of records that have been met. One that is met again adds nothing, which also ends cycles.
  std::set<std::pair<const Record*, const Record*>> met;
  std::set<std::pair<TypeId, TypeId>> regrouped;

  TypeImpact match(TypeId old_id, TypeId new_id, Flow flow) {
    const Type& a = comparison.before.type(old_id);
    const Type& b = comparison.after.type(new_id);
    if (a.is_atomic != b.is_atomic) return Impact::binary;
    if (is_address(a) && is_address(b)) {
      return std::max(match_pointees(a.parts.front(), b.parts.front(), flow),
                      a.kind != b.kind ? TypeImpact(Impact::source) : std::nullopt);
    }
    if (a.kind != b.kind) {
      if (is_aggregate(a) && is_aggregate(b)) return a.bits == b.bits ? match_scalars(old_id, new_id) : Impact::binary;
      const bool in_one_register = (is_whole_number(a) || is_address(a)) && (is_whole_number(b) || is_address(b));
      if (!in_one_register || a.bits != b.bits) return Impact::binary;
      return is_whole_number(a) && b.kind == Type::Kind::integer && flow == Flow::in ? Impact::compatible
                                                                                     : Impact::source;
    }
    switch (a.kind) {
      case Type::Kind::array:
        return match_arrays(a, b, flow);
      case Type::Kind::function:
        return match_functions(a, b);
      case Type::Kind::record:
      case Type::Kind::enumeration:
        return match_tags(a, b);
      default:
        if (unqualified(a) == unqualified(b)) return std::nullopt;
        if (a.kind == Type::Kind::other && comparison.reads_alike(unqualified(a), unqualified(b))) return std::nullopt;
        if (a.kind == Type::Kind::other || a.bits != b.bits) return Impact::binary;
        if (a.kind == Type::Kind::floating) return a.bits > 64 ? Impact::binary : Impact::compatible;
        // The library counts on a `bool` being 0 or 1.
        if (unqualified(b) == "bool" && flow != Flow::out) return Impact::binary;
        return a.is_signed == b.is_signed ? Impact::compatible : Impact::source;
    }
  }

  static std::string_view unqualified(const Type& type) {
    std::string_view name = type.canonical;
    for (const std::string_view word : {"const ", "volatile "}) {
      if (name.starts_with(word)) name.remove_prefix(word.size());
    }
    return name;
  }

  TypeImpact match_pointees(TypeId old_id, TypeId new_id, Flow flow) {
    const Type& a = comparison.before.type(old_id);
    const Type& b = comparison.after.type(new_id);
    TypeImpact constness;
    if (a.is_const != b.is_const) {
      constness = flow == (b.is_const ? Flow::in : Flow::out) ? Impact::compatible : Impact::source;
    }
    const TypeImpact pointee = match(old_id, new_id, Flow::both);
    if (pointee != Impact::binary) return std::max(pointee, constness);
    if ((flow == Flow::in ? b : a).kind == Type::Kind::none && flow != Flow::both) {
      return std::max(TypeImpact(Impact::compatible), constness);
    }
    const auto is_opaque = [](const Type& type) {
      return type.kind == Type::Kind::none || (type.kind == Type::Kind::record && type.bits == 0);
    };
    if (is_opaque(a) || b.kind == Type::Kind::none) return Impact::source;
    // A pointer to a class is also one to the base that it starts with.
    const Record* derived =
        find_in(comparison.after.records, flow == Flow::out ? b.name : comparison.successor(a.name));
    if (derived != nullptr && flow != Flow::both) {
      const auto base =
          find_base(comparison.after, *derived, flow == Flow::out ? comparison.successor(a.name) : b.name);
      if (base && base->offset == 0 && !base->is_virtual) return std::max(TypeImpact(Impact::compatible), constness);
    }
    return Impact::binary;
  }

  TypeImpact match_arrays(const Type& a, const Type& b, Flow flow) {
    const auto length = [](const HeaderModel& model, const Type& array) {
      return array.bits / std::max<std::uint64_t>(model.type(array.parts.front()).bits, 1);
    };
    if (a.bits != 0 && b.bits != 0 && length(comparison.before, a) != length(comparison.after, b))
      return Impact::binary;
    return match(a.parts.front(), b.parts.front(), flow);
  }

  /// An array and a struct that hold the same things in the same places differ only in source.
  Impact match_scalars(TypeId old_id, TypeId new_id) {
    if (!regrouped.emplace(old_id, new_id).second) return Impact::source;
    const auto first = scalars_of(comparison.before, old_id);
    const auto alike = [&](const Scalar& x, const Scalar& y) {
      return x.offset == y.offset && match(x.type, y.type, Flow::both) != Impact::binary;
    };
    const bool same = !first.empty() && std::ranges::equal(first, scalars_of(comparison.after, new_id), alike);
    return same ? Impact::source : Impact::binary;
  }

  TypeImpact match_functions(const Type& a, const Type& b) {
    if (a.name != b.name || a.parts.size() != b.parts.size()) return Impact::binary;
    TypeImpact worst;
    for (std::size_t i = 0; i < a.parts.size(); ++i) worst = std::max(worst, match(a.parts[i], b.parts[i], Flow::both));
    return worst;
  }

  TypeImpact match_tags(const Type& a, const Type& b) {
    if (comparison.successor(a.name) == b.name || a.name == b.name) return std::nullopt;
    if (a.bits != b.bits) return Impact::binary;
    if (a.kind == Type::Kind::enumeration) return Impact::source;
    const Record* first = find_in(comparison.before.records, a.name);
    const Record* second = find_in(comparison.after.records, b.name);
    if (first == nullptr || second == nullptr) return Impact::binary;
    if (!met.emplace(first, second).second) return Impact::source;
    const bool alike =
        first->passing == second->passing && first->vtables.empty() && second->vtables.empty() &&
        std::ranges::equal(first->bases, second->bases,
                           [&](const Base& x, const Base& y) {
                             return x.offset == y.offset && match(x.type, y.type, Flow::both) != Impact::binary;
                           }) &&
        std::ranges::equal(first->fields, second->fields, [&](const Field& x, const Field& y) {
          return x.offset == y.offset && x.width == y.width && match(x.type, y.type, Flow::both) != Impact::binary;
        });
    return alike ? Impact::source : Impact::binary;
  }
};

}  // namespace

std::optional<Impact> type_impact(const Comparison& comparison, TypeId old_type, TypeId new_type, Flow flow) {
  return TypeMatcher{comparison}.match(old_type, new_type, flow);
}

}  // namespace abibot
