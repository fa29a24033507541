#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "abibot/header_model.hpp"

namespace abibot {

/// A record's own fields and then those of its non-virtual bases, each with its offset in the record. A field that
/// moves into a base and keeps its place is still found among them.
std::vector<Field> all_fields(const HeaderModel& model, const Record& record);

/// A direct or indirect base, with its offset in `record`.
std::optional<Base> find_base(const HeaderModel& model, const Record& record, std::string_view name);

/// The records that its bases and fields hold by value.
std::vector<const Record*> records_in_place(const HeaderModel& model, const Record& record);

/// A number or an address within a value, with its offset in bits.
struct Scalar {
  std::uint64_t offset = 0;
  TypeId type = 0;
};

/// What arrays and plain structs consist of, however they are nested. Empty if the type holds anything else, such as a
/// union, a bit-field or a vtable pointer, or is very large.
std::vector<Scalar> scalars_of(const HeaderModel& model, TypeId type);

}  // namespace abibot
