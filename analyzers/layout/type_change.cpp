#include "analyzers/layout/type_change.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/conventions.hpp"
#include "analyzers/header/lookup.hpp"
#include "analyzers/header/record_shape.hpp"

namespace abibot {
namespace {

template <class T>
const T* named(const std::vector<T>& items, const std::string& name) {
  const auto found = std::ranges::find(items, name, &T::name);
  return found == items.end() ? nullptr : &*found;
}

std::string position(std::uint64_t bits) {
  return bits % 8 == 0 ? fmt::format("byte {}", bits / 8) : fmt::format("bit {}", bits);
}

/// The record or enum of a type that is held in place and has another size or alignment on the other side.
std::string resized_part(const ModelPair& models, TypeId type) {
  for (const TypeUse& use : models.built.type(type).uses) {
    if (use.holding != Holding::value) continue;
    const auto before = models.built.records.find(use.name);
    const auto after = models.running.records.find(use.name);
    if (before != models.built.records.end() && after != models.running.records.end()) {
      const Record& a = before->second;
      const Record& b = after->second;
      if (a.size != b.size || a.alignment != b.alignment || a.data_size != b.data_size) return use.name;
    } else if (models.built.enums.contains(use.name) && models.running.enums.contains(use.name)) {
      if (models.built.enums.at(use.name).size != models.running.enums.at(use.name).size) return use.name;
    }
  }
  return {};
}

/// How a value travels in a call, as far as another type can make a difference.
std::string travel_of(const Type& type) {
  if (type.kind == Type::Kind::none) return "none";
  if (type.kind == Type::Kind::record || type.kind == Type::Kind::other) return type.name;
  return fmt::format("{}{}", type.kind == Type::Kind::floating ? "float" : "integer", type.bits);
}

/// The convention, result and parameters of a pointer to a function; empty for any other type.
std::vector<std::string> call_of(const HeaderModel& model, const Type& type) {
  const Type* function = pointee(model, type);
  if (function == nullptr || function->kind != Type::Kind::function) return {};
  std::vector<std::string> call = {function->name};
  for (const TypeId part : function->parts) call.push_back(travel_of(model.type(part)));
  return call;
}

class RecordComparison {
 public:
  RecordComparison(const ModelPair& models, const Record& before, const Record& after)
      : models_(models),
        before_(before),
        after_(after),
        old_fields_(all_fields(models.built, before)),
        new_fields_(all_fields(models.running, after)) {}

  TypeChange run() && {
    for (const Field& field : before_.fields) compare_field(field);
    for (const Field& field : after_.fields) {
      if (named(old_fields_, field.name) == nullptr && !has(renamed_, field.name)) note_new(field);
    }
    compare_bases();
    compare_vtables();
    change_.resized = before_.size != after_.size || before_.alignment != after_.alignment;
    change_.passing = before_.passing != after_.passing && !change_.resized;
    if (before_.size != after_.size) {
      change_.lines.push_back(fmt::format("its size went from {} to {} bytes", before_.size, after_.size));
    } else if (change_.resized) {
      change_.lines.push_back(fmt::format("its alignment went from {} to {}", before_.alignment, after_.alignment));
    }
    if (!edits_.empty()) change_.follows.clear();
    if (change_.passing) edits_.emplace_back("it is passed and returned by value in another way");
    extend(change_.lines, edits_);
    extend(change_.lines, moves_);
    return std::move(change_);
  }

 private:
  /// The field of that name, else a new one that takes its very place.
  const Field* successor(const Field& field) {
    if (const Field* same = named(new_fields_, field.name)) return same;
    for (const Field& other : new_fields_) {
      if (other.offset != field.offset || other.width != field.width) continue;
      if (named(old_fields_, other.name) != nullptr && !field.in_union) continue;
      renamed_.push_back(other.name);
      return &other;
    }
    return nullptr;
  }

  void note_new(const Field& field) {
    edits_.push_back(fmt::format("field {} is new at {}", code(field.name), position(field.offset)));
    const bool in_padding = std::ranges::none_of(old_fields_, [&](const Field& old) {
      return old.offset < field.offset + field.width && field.offset < old.offset + old.width;
    });
    const bool set_by_binary = field.access == Access::open || before_.has_inline_constructor;
    change_.padding_filled |= in_padding && set_by_binary && !is_reserved(field) && before_.size == after_.size;
  }

  void note_move(const Field& field) {
    change_.moved = true;
    change_.public_moved |= field.access == Access::open && !field.is_internal;
  }

  void compare_field(const Field& field) {
    const Field* now = successor(field);
    if (is_reserved(field)) return;
    if (now == nullptr) {
      note_move(field);
      edits_.push_back(fmt::format("field {} is gone", code(field.name)));
      return;
    }
    const Type& was = models_.built.type(field.type);
    const Type& is = models_.running.type(now->type);
    const std::string part = resized_part(models_, field.type);
    if (!part.empty() && was.canonical == is.canonical) {
      if (change_.follows.empty()) change_.follows = part;
    } else if (field.width != now->width) {
      // An array at the end may grow without moving anything.
      if (was.kind != Type::Kind::array || now->width < field.width) note_move(field);
      edits_.push_back(
          fmt::format("field {} went from {} to {}", code(field.name), width_of(field, was), width_of(*now, is)));
    } else if ((was.kind == Type::Kind::floating) != (is.kind == Type::Kind::floating)) {
      change_.reinterpreted = true;
      edits_.push_back(
          fmt::format("field {} went from {} to {}", code(field.name), code(was.spelled), code(is.spelled)));
    } else {
      compare_callback(field, was, is);
    }
    if (field.offset == now->offset) return;
    note_move(field);
    moves_.push_back(
        fmt::format("field {} moved from {} to {}", code(field.name), position(field.offset), position(now->offset)));
  }

  void compare_callback(const Field& field, const Type& was, const Type& is) {
    const auto old_call = call_of(models_.built, was);
    const auto new_call = call_of(models_.running, is);
    const bool wrapped = was.name.starts_with("std::function<") && is.name.starts_with("std::function<");
    if (wrapped ? was.name == is.name : old_call.empty() || new_call.empty() || old_call == new_call) return;
    change_.callback_changed = true;
    // A callee ignores further arguments, so those do harm only if the binary is the caller.
    change_.arguments_moved |= !wrapped && std::ranges::mismatch(old_call, new_call).in1 != old_call.end();
    edits_.push_back(
        fmt::format("field {} went from {} to {}", code(field.name), code(was.canonical), code(is.canonical)));
  }

  static std::string width_of(const Field& field, const Type& type) {
    const std::string width = field.is_bit_field ? counted(field.width, "bit") : counted(field.width / 8, "byte");
    return fmt::format("{} ({})", code(type.spelled), width);
  }

  void compare_bases() {
    for (const Base& base : before_.bases) {
      const std::string& name = models_.built.type(base.type).canonical;
      if (change_.follows.empty() && edits_.empty()) change_.follows = resized_part(models_, base.type);
      const auto now = std::ranges::find_if(
          after_.bases, [&](const Base& other) { return models_.running.type(other.type).canonical == name; });
      if (base.is_empty || now == after_.bases.end() || now->offset == base.offset) continue;
      change_.moved = true;
      moves_.push_back(fmt::format("base {} moved from byte {} to byte {}", code(name), base.offset, now->offset));
    }
  }

  /// A change in a slot that a base brings is reported for that base.
  void compare_vtables() {
    if (before_.vtables.empty() || after_.vtables.empty() || before_.new_virtuals == after_.new_virtuals) return;
    const std::vector<Slot>& was = before_.vtables.front().slots;
    const std::vector<Slot>& is = after_.vtables.front().slots;
    for (std::size_t i = 0; i < was.size() && !change_.slots_moved; ++i) {
      if (i < is.size() && was[i].method == is[i].method && was[i].signature == is[i].signature) continue;
      change_.slots_moved = true;
      edits_.push_back(fmt::format("vtable slot {} was {} and is {}", i, code(was[i].method + was[i].signature),
                                   i < is.size() ? code(is[i].method + is[i].signature) : "gone"));
    }
    change_.slots_added = is.size() > was.size();
    if (change_.slots_added)
      edits_.push_back(fmt::format("its vtable grew from {} to {} slots", was.size(), is.size()));
  }

  const ModelPair& models_;
  const Record& before_;
  const Record& after_;
  const std::vector<Field> old_fields_;
  const std::vector<Field> new_fields_;
  TypeChange change_;
  std::vector<std::string> edits_;
  std::vector<std::string> moves_;
  std::vector<std::string> renamed_;
};

TypeChange enum_change(const Enum& before, const Enum& after) {
  TypeChange change;
  if (before.size != after.size) {
    change.resized = true;
    change.lines.push_back(fmt::format("its size went from {} to {} bytes", before.size, after.size));
  }
  for (const Enumerator& was : before.enumerators) {
    const Enumerator* is = named(after.enumerators, was.name);
    if (is == nullptr || is->value == was.value || is_reserved(was) ||
        (is_sentinel(before, was) && is_sentinel(after, *is)))
      continue;
    change.reinterpreted = true;
    change.lines.push_back(fmt::format("{} went from {} to {}", code(was.name), was.value, is->value));
  }
  return change;
}

}  // namespace

std::optional<TypeChange> type_change(const ModelPair& models, const std::string& name) {
  TypeChange change;
  if (models.built.records.contains(name) && models.running.records.contains(name)) {
    change = RecordComparison(models, models.built.records.at(name), models.running.records.at(name)).run();
  } else if (models.built.enums.contains(name) && models.running.enums.contains(name)) {
    change = enum_change(models.built.enums.at(name), models.running.enums.at(name));
  }
  const bool differs = change.resized || change.moved || change.passing || change.slots_moved || change.slots_added ||
                       change.reinterpreted || change.padding_filled || change.callback_changed;
  return differs ? std::optional(std::move(change)) : std::nullopt;
}

}  // namespace abibot
