#include "analyzers/header/record_shape.hpp"

#include <algorithm>

#include "analyzers/header/exposure.hpp"
#include "analyzers/support/text.hpp"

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

bool states_its_extent(const Record& record) {
  if (record.fields.empty() || record.fields.front().access != Access::open) return false;
  const std::string first = replace_all(lower(record.fields.front().name), "_", "");
  const std::string second = record.fields.size() > 1 ? lower(record.fields[1].name) : "";
  return first == "structsize" || first == "cbsize" || first == "sizeofstruct" || first == "compmask" ||
         first.ends_with("fieldmask") || first.ends_with("attrmask") ||
         (first == "size" && (second == "magic" || second == "version"));
}

std::vector<Scalar> scalars_of(const HeaderModel& model, TypeId type) {
  std::vector<Scalar> scalars;
  if (!add_scalars(model, type, 0, scalars)) scalars.clear();
  return scalars;
}

}  // namespace abibot
