#pragma once

#include <set>
#include <string>
#include <string_view>

#include "abibot/header_model.hpp"

// What headers say through names and comments, by the customs of C libraries and not by the language.

namespace abibot {

/// Whether one of the words of a name such as `kMaxSize` or `MAX_SIZE2` is among the lower-case `words`.
bool has_word(std::string_view name, std::string_view words);

/// The word that a library's names start with: `acme` of `acme_open`, `acmeOpen`, `acme.h` and `_ZN4acme4openEv`.
std::string_view leading_word(std::string_view name);

/// Whether a field only keeps room for later ones.
bool is_reserved(const Field& field);

/// Whether one of the enum's enumerators only counts the others, and so moves whenever one is added. One that forces
/// the enum's size, or another such count, may follow it.
bool is_sentinel(const Enum& enumeration, const Enumerator& enumerator);

/// Whether a struct starts with its own size or with a mask of its valid fields, as those do that are meant to grow.
bool states_its_extent(const Record& record);

/// Whether a comment in a struct says that the fields after it are not for programs, or that they are again.
enum class FieldMark { none, internal, open };
FieldMark field_mark(std::string_view comment);

/// The types of which a function hands out objects: it returns a pointer to one or stores one through a parameter. A
/// function that also takes the type may just pass it back, and does not count for its result.
std::set<std::string> handed_out(const HeaderModel& model, const Function& function);

/// The structs that programs are meant to get from a C library, and never to make. Such a struct has an allocator
/// (`acme_frame_alloc`), or has internal fields and is not filled in for the caller; and it has no `…_init` function.
std::set<std::string> library_made_structs(const HeaderModel& model);

/// The old functions whose name, less any `_vN`, is now a macro for a higher-numbered function (`acme_open_v2`), each
/// with that function. A library numbers its functions so that it can keep the earlier ones.
ByName<const Function*> superseded_functions(const HeaderModel& before, const HeaderModel& after);

}  // namespace abibot
