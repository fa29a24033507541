#include "analyzers/header/all_fields.hpp"

#include "analyzers/header/exposure.hpp"

namespace abibot {

std::vector<Field> all_fields(const HeaderModel& model, const Record& record) {
  std::vector<Field> fields = record.fields;
  for (const Base& base : record.bases) {
    const Record* inner = find_in(model.records, model.type(base.type).name);
    if (inner == nullptr || base.is_virtual || base.is_empty) continue;
    for (const Field& field : all_fields(model, *inner)) fields.emplace_back(field).offset += base.offset * 8;
  }
  return fields;
}

}  // namespace abibot
