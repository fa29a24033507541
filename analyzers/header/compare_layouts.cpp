#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/comparison.hpp"
#include "analyzers/header/conventions.hpp"
#include "analyzers/header/record_shape.hpp"

namespace abibot {
namespace {

std::string place_text(std::uint64_t bits) {
  return bits % 8 == 0 ? std::to_string(bits / 8) : fmt::format("{} bit {}", bits / 8, bits % 8);
}

bool overlap(const Field& a, const Field& b) {
  return a.offset < b.offset + b.width && b.offset < a.offset + a.width;
}

/// One record on both sides. Source breaks and changed field types are reported as they are met; the rest is gathered.
class LayoutDifference {
 public:
  LayoutDifference(Comparison& comparison, const Record& old, const Record& next)
      : comparison_(comparison),
        old_(old),
        next_(next),
        crossing_(comparison.exposure.crossing(old.name)),
        offered_(comparison.exposure.is_offered(old)) {}

  void report() {
    compare_bases();
    compare_fields();
    if (old_.vtables.empty() != next_.vtables.empty()) {
      own_.emplace_back(next_.vtables.empty() ? "it loses its vtable pointer" : "it gains a vtable pointer");
      displaced_ = displaced_ || next_.vtables.empty();
    }
    const std::string extent = extent_text();
    if (extent.empty() && own_.empty() && moved_.empty()) return;
    const bool sized = size_counts(comparison_, old_, next_);
    const bool binary = crossing_ != nullptr && (displaced_ || (sized && (!extent.empty() || uninitialised_)));
    if (!binary && (!offered_ || (extent.empty() && !displaced_ && !fills_padding_))) return;

    std::vector<std::string> lines = own_;
    extend(lines, moved_);
    std::string summary = extent.empty() ? lines.front() : extent;
    if (!extent.empty() && !own_.empty()) summary += ": " + own_.front();
    Change* change = binary ? outer_cause() : nullptr;
    if (change != nullptr) {
      attribute(*change, Impact::binary, old_.name);
      change->details.push_back(fmt::format("{} changes with it: {}", code(old_.name), summary));
    } else {
      change = &comparison_.add_for_type(ChangeKind::layout_changed, binary ? Impact::binary : Impact::compatible, old_,
                                         summary, counted(old_.size, "byte"), counted(next_.size, "byte"));
      if (old_.name != old_.entity) change->details.push_back(fmt::format("{}: {}", code(old_.name), summary));
      if (change->summary == summary && (lines.size() > 1 || own_.size() != lines.size()))
        extend(change->details, lines);
    }
    if (!binary && fills_padding_ && sized && !comparison_.exposure.is_extensible(old_)) {
      change->effect =
          "Nothing moves, but unless the program clears the whole object, the library reads the new field from padding "
          "that was never set.";
    }
    if (!binary) return;
    extend(change->affected, comparison_.exposure.affected(old_.name));
    comparison_.relaid[old_.name] = change;
  }

 private:
  /// The change that this one follows from, or null: that of a type which it holds, or that of a template's default
  /// argument, by which this spelling names another instantiation.
  Change* outer_cause() const {
    if (own_.empty() && cause_ != nullptr) return cause_;
    Change* cause = old_.mangled != next_.mangled ? comparison_.mangling_cause({}, {old_.name}) : nullptr;
    return cause != nullptr && cause->kind == ChangeKind::template_parameters_changed ? cause : nullptr;
  }

  std::string extent_text() const {
    if (old_.size != next_.size) return fmt::format("{} → {} bytes", old_.size, next_.size);
    if (old_.alignment != next_.alignment) return fmt::format("alignment {} → {}", old_.alignment, next_.alignment);
    if (next_.data_size > old_.data_size && !old_.is_final && old_.constructible && !old_.mangled.empty() &&
        !next_.mangled.empty()) {
      return fmt::format("it takes {} bytes, not {}, of a derived class", next_.data_size, old_.data_size);
    }
    return {};
  }

  /// Looks for the cause in what a base or field holds in place.
  void blame(const Type& type) {
    for (const auto& use : type.uses) {
      Change* const* cause = use.holding == Holding::value ? find_in(comparison_.relaid, use.name) : nullptr;
      if (cause != nullptr && cause_ == nullptr) cause_ = *cause;
    }
  }

  void compare_bases() {
    for (std::size_t i = 0; i < old_.bases.size(); ++i) {
      const Base& base = old_.bases[i];
      const Type& type = comparison_.before.type(base.type);
      const std::string label = "base " + code(type.name);
      const auto now = find_base(comparison_.after, next_, comparison_.successor(type.name));
      blame(type);
      if (offered_ && base.access == Access::open && (!now || now->access != Access::open)) {
        lost_bases_.push_back(label + (now ? " is no longer public" : " is removed"));
      }
      if (!now) {
        if (!base.is_empty || base.is_virtual) own_.push_back(label + " is removed");
        const bool replaced = i < next_.bases.size() && next_.bases[i].offset == base.offset &&
                              type_impact(comparison_, base.type, next_.bases[i].type, Flow::both) != Impact::binary;
        displaced_ = displaced_ || (!base.is_empty && base.access != Access::closed && !replaced);
      } else if (now->is_virtual != base.is_virtual) {
        own_.push_back(label + (now->is_virtual ? " becomes virtual" : " is no longer virtual"));
        displaced_ = true;
      } else if (now->offset != base.offset && !base.is_empty) {
        const bool in_order = i < next_.bases.size() && next_.bases[i].type == now->type;
        (in_order ? moved_ : own_)
            .push_back(fmt::format("{} moves from offset {} to {}", label, base.offset, now->offset));
        displaced_ = displaced_ || !base.is_virtual || old_.constructible;
      }
    }
    for (const Base& base : next_.bases) {
      const std::string& name = comparison_.after.type(base.type).name;
      const auto same = [&](const Base& other) {
        return comparison_.successor(comparison_.before.type(other.type).name) == name;
      };
      if ((!base.is_empty || base.is_virtual) && std::ranges::none_of(old_.bases, same))
        own_.push_back("base " + code(name) + " is added");
    }
    if (!lost_bases_.empty() && !(displaced_ && crossing_ != nullptr)) {
      comparison_.add_for_type(ChangeKind::base_removed, Impact::source, old_, prose_list(lost_bases_), "", "");
    }
  }

  void compare_fields() {
    const std::vector<Field> fields = all_fields(comparison_.after, next_);
    const std::vector<Field> old_fields = all_fields(comparison_.before, old_);
    ByName<const Field*> by_name;
    for (const Field& field : fields) by_name.emplace(field.name, &field);
    std::set<std::string_view> old_names;
    for (const Field& field : old_fields) old_names.insert(field.name);
    std::multimap<std::uint64_t, const Field*> fresh;
    for (const Field& field : next_.fields) {
      if (!old_names.contains(field.name)) fresh.emplace(field.offset, &field);
    }

    const Field* previous = nullptr;
    for (const Field& field : old_.fields) {
      if (is_reserved(field)) {
        reserved_.push_back(&field);
      } else if (const auto* same = find_in(by_name, field.name)) {
        if (previous > *same && field.offset != (*same)->offset && !reordered_) {
          own_.emplace_back("its fields are reordered");
          reordered_ = true;
        }
        previous = *same;
        compare_field(field, **same);
      } else {
        compare_lost_field(field, fresh);
      }
    }
    for (const auto& [offset, field] : fresh) {
      const bool had_room = std::ranges::any_of(reserved_, [&](const Field* room) { return overlap(*room, *field); });
      const bool within = old_.size == next_.size || offset + field->width <= old_.size * 8;
      if (within && (is_reserved(*field) || field->in_union)) continue;
      if (had_room && old_.size == next_.size) continue;
      own_.push_back(fmt::format("{} is added at offset {}", code(field->name), place_text(offset)));
      fills_padding_ = fills_padding_ || (within && is_nameable(*field));
      uninitialised_ = uninitialised_ || (old_.has_inline_constructor && next_.has_inline_constructor);
    }
  }

  Declared member(const Field& field) const {
    return {old_.name + "::" + field.name, old_.entity + "::" + field.name, old_.header,
            std::max(old_.access, field.access)};
  }

  /// Whether an array gets further elements where a reserved field was.
  bool grows_into_room(const Field& field, const Field& now) const {
    const Type& was = comparison_.before.type(field.type);
    const Type& is = comparison_.after.type(now.type);
    if (was.kind != Type::Kind::array || is.kind != Type::Kind::array || now.width <= field.width) return false;
    const Field* room = &field != &old_.fields.back() ? &field + 1 : nullptr;
    return room != nullptr && is_reserved(*room) && field.offset == now.offset &&
           now.offset + now.width <= room->offset + room->width &&
           !type_impact(comparison_, was.parts.front(), is.parts.front(), Flow::both);
  }

  void compare_field(const Field& field, const Field& now) {
    const Type& old_type = comparison_.before.type(field.type);
    const Type& new_type = comparison_.after.type(now.type);
    const bool touched = comparison_.exposure.is_touched(old_, field);
    const bool nameable = offered_ && is_nameable(field);
    auto impact = type_impact(comparison_, field.type, now.type, Flow::both);
    Change* alias = impact ? comparison_.alias_cause(old_type, new_type) : nullptr;
    blame(old_type);
    if (cause_ == nullptr) cause_ = alias;
    if (field.offset != now.offset) {
      moved_.push_back(fmt::format("{} moves from offset {} to {}", code(field.name), place_text(field.offset),
                                   place_text(now.offset)));
      displaced_ = displaced_ || touched;
    }
    if (nameable && now.access > field.access) {
      comparison_.add(ChangeKind::access_narrowed, Impact::source, member(field), "its access is narrower");
    }
    if (grows_into_room(field, now)) return;
    if (field.width != now.width && (impact || field.is_bit_field || now.is_bit_field)) {
      const std::string text = impact ? arrow(old_type, new_type) : fmt::format("{} → {} bits", field.width, now.width);
      (alias != nullptr ? moved_ : own_).push_back(fmt::format("{}: {}", code(field.name), text));
      displaced_ = displaced_ || (touched && field.width != 0 && now.width != 0);
      return;
    }
    if (new_type.is_const && !old_type.is_const) impact = std::max(impact, std::optional(Impact::source));
    if (!impact) return;
    const bool binary = impact == Impact::binary && touched && crossing_ != nullptr;
    if (!binary && !nameable) return;
    const Impact judged = binary ? Impact::binary : std::min(*impact, Impact::source);
    Change& change = alias != nullptr
                         ? *alias
                         : comparison_.add_for_type(ChangeKind::field_type_changed, judged, member(field),
                                                    arrow(old_type, new_type), old_type.spelled, new_type.spelled);
    attribute(change, judged, member(field).name);
    if (binary) {
      attribute(change, judged, old_.name);
      extend(change.affected, comparison_.exposure.affected(old_.name));
    }
  }

  /// Whether a field of the new record is the old one, or a struct or union that starts with it.
  bool stands_for(const Field& field, const Field& now) const {
    if (field.width == now.width && type_impact(comparison_, field.type, now.type, Flow::both) != Impact::binary)
      return true;
    const Record* inner = find_in(comparison_.after.records, comparison_.after.type(now.type).name);
    return inner != nullptr && std::ranges::any_of(inner->fields, [&](const Field& part) {
             return part.offset == 0 && (part.name == field.name || part.in_union) && stands_for(field, part);
           });
  }

  void compare_lost_field(const Field& field, std::multimap<std::uint64_t, const Field*>& fresh) {
    const bool nameable = offered_ && is_nameable(field) && !comparison_.after.macros.contains(field.name);
    bool retired = field.in_union;
    for (auto [entry, end] = fresh.equal_range(field.offset); entry != end; ++entry) {
      const Field& now = *entry->second;
      retired = retired || is_reserved(now);
      if (is_reserved(now) || !stands_for(field, now)) continue;
      if (nameable) {
        comparison_.add(ChangeKind::field_renamed, Impact::source, member(field), "renamed to " + code(now.name),
                        field.name, now.name);
      }
      fresh.erase(entry);
      return;
    }
    if (!retired && field.width != 0) own_.push_back(code(field.name) + " is removed");
    const bool misread = !retired && field.width != 0 && comparison_.exposure.is_touched(old_, field);
    displaced_ = displaced_ || misread;
    if (nameable && !(misread && crossing_ != nullptr)) {
      comparison_.add(ChangeKind::field_removed, Impact::source, member(field), "removed", field.name);
    }
  }

  Comparison& comparison_;
  const Record& old_;
  const Record& next_;
  const Crossing* crossing_;
  const bool offered_;
  /// What changed in the record's own declaration, and what merely followed.
  std::vector<std::string> own_;
  std::vector<std::string> moved_;
  std::vector<std::string> lost_bases_;
  std::vector<const Field*> reserved_;
  Change* cause_ = nullptr;
  bool reordered_ = false;
  /// Something that the program's code touches is no longer where it was.
  bool displaced_ = false;
  /// The constructor that the program has does not know a new field.
  bool uninitialised_ = false;
  /// A new field that programs may name lies within the old size.
  bool fills_padding_ = false;
};

/// A record is compared after those that it holds, as their change may be the cause of its own.
void compare_layout(Comparison& comparison, const Record& old, std::set<const Record*>& done) {
  if (!done.insert(&old).second) return;
  for (const Record* part : records_in_place(comparison.before, old)) compare_layout(comparison, *part, done);
  if (const Record* next = comparison.new_record(old)) {
    LayoutDifference(comparison, old, *next).report();
  } else if (comparison.exposure.crossing(old.name) != nullptr && comparison.after.spoiled.contains(old.name)) {
    comparison.hidden.insert(old.entity);
  }
}

}  // namespace

void compare_layouts(Comparison& comparison) {
  std::set<const Record*> done;
  for (const auto& [name, record] : comparison.before.records) compare_layout(comparison, record, done);
}

}  // namespace abibot
