#include "analyzers/header/record_shape.hpp"

#include <algorithm>

#include "analyzers/header/lookup.hpp"

namespace abibot {
namespace {

constexpr std::size_t kMostScalars = 1024;

bool add_scalars(const HeaderModel& model, TypeId id, std::uint64_t offset, std::vector<Scalar>& scalars) {
  const Type& type = model.type(id);
  if (type.bits == 0 || scalars.size() == kMostScalars) return false;
  if (type.kind == Type::Kind::array) {
    for (std::uint64_t at = 0; at < type.bits; at += model.type(type.parts.front()).bits) {
      if (!add_scalars(model, type.parts.front(), offset + at, scalars)) return false;
    }
    return true;
  }
  if (type.kind != Type::Kind::record) {
    scalars.push_back({offset, id});
    return true;
  }
  const Record* record = find_in(model.records, type.name);
  if (record == nullptr || record->passing == "address" || !record->bases.empty() || record->fields.empty())
    return false;
  return std::ranges::all_of(record->fields, [&](const Field& field) {
    return !field.in_union && !field.is_bit_field && add_scalars(model, field.type, offset + field.offset, scalars);
  });
}

}  // namespace

std::vector<Field> all_fields(const HeaderModel& model, const Record& record) {
  std::vector<Field> fields = record.fields;
  for (const Base& base : record.bases) {
    const Record* inner = find_in(model.records, model.type(base.type).name);
    if (inner == nullptr || base.is_virtual || base.is_empty) continue;
    for (const Field& field : all_fields(model, *inner)) fields.emplace_back(field).offset += base.offset * 8;
  }
  return fields;
}

std::optional<Base> find_base(const HeaderModel& model, const Record& record, std::string_view name) {
  std::vector<Base> queue = record.bases;
  std::set<std::string_view> seen;
  for (std::size_t i = 0; i < queue.size(); ++i) {
    const Base base = queue[i];
    const std::string& base_name = model.type(base.type).name;
    if (base_name == name) return base;
    const Record* inner = find_in(model.records, base_name);
    if (inner == nullptr || !seen.insert(base_name).second) continue;
    for (const Base& next : inner->bases) {
      queue.push_back({next.type, base.offset + next.offset, base.is_virtual || next.is_virtual, next.is_empty,
                       std::max(base.access, next.access)});
    }
  }
  return std::nullopt;
}

std::vector<const Record*> records_in_place(const HeaderModel& model, const Record& record) {
  std::vector<const Record*> parts;
  const auto add = [&](TypeId type) {
    for (const auto& use : model.type(type).uses) {
      const Record* part = use.holding == Holding::value ? find_in(model.records, use.name) : nullptr;
      if (part != nullptr && part != &record) parts.push_back(part);
    }
  };
  for (const Base& base : record.bases) add(base.type);
  for (const Field& field : record.fields) add(field.type);
  return parts;
}

std::vector<Scalar> scalars_of(const HeaderModel& model, TypeId type) {
  std::vector<Scalar> scalars;
  if (!add_scalars(model, type, 0, scalars)) scalars.clear();
  return scalars;
}

}  // namespace abibot
