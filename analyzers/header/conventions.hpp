#pragma once

#include <set>
#include <string>
#include <string_view>

#include "abibot/header_model.hpp"

// What headers say through names and comments, by the customs of C libraries and not by the language.

namespace abibot {

/// Whether one of the words of a name such as `kMaxSize` or `MAX_SIZE2` is among the lower-case `words`. One that
/// ends in `*` is the start of a word.
bool has_word(std::string_view name, std::string_view words);

/// The word that a library's names start with: `acme` of `acme_open`, `acmeOpen`, `acme.h` and `_ZN4acme4openEv`.
std::string_view leading_word(std::string_view name);

/// Whether a field only keeps room for later ones.
bool is_reserved(const Field& field);

/// Whether an enumerator only holds a number's place.
bool is_reserved(const Enumerator& enumerator);

/// Whether one of the enum's enumerators only counts the others, and so moves whenever one is added. One that forces
/// the enum's size, another such count, or other names for earlier values may follow it.
bool is_sentinel(const Enum& enumeration, const Enumerator& enumerator);

/// Whether a macro or constant is named as a count of things, and so is meant to rise.
bool is_counter(std::string_view name);

/// Whether a constant tells which release or build this is, going by its name and its two values.
bool is_stamp(std::string_view name, std::string_view before, std::string_view after);

/// Whether an unqualified name is marked as not for programs: `_helper`, `detail`, `acme__run`, `ACME_INTERNAL_JOIN`.
bool is_internal_name(std::string_view name);

/// Whether it is the `f(...)` that catches the rest among overloads which are only there for `decltype` or `sizeof`.
bool is_probe(const Function& function);

/// Whether a struct holds its own size or a mask of its valid fields, as those do that are meant to grow.
bool states_its_extent(const Record& record);

/// In lower case and without underscores, and whether such a name is that of a struct's size or version.
std::string plain_name(std::string_view name);
bool names_size_or_version(std::string_view plain);

/// The structs for which the parameter after a pointer does the same, as `optmask` does for `options`.
std::set<std::string> described_structs(const HeaderModel& model, const Function& function);

/// Whether a comment in a struct says that the fields after it are not for programs, or that they are again.
enum class FieldMark { none, internal, open };
FieldMark field_mark(std::string_view comment);

/// The types of which a function hands out objects: it returns a pointer to one or stores one through a parameter. A
/// function that also takes the type may just pass it back, and does not count for its result.
std::set<std::string> handed_out(const HeaderModel& model, const Function& function);

/// The structs that programs are meant to get from a C library, and never to make. Such a struct has an allocator
/// (`acme_frame_alloc`), or has internal fields and is not filled in for the caller; and it has no `…_init` function.
std::set<std::string> library_made_structs(const HeaderModel& model);

/// Whether the name, less any `_vN`, is a macro for a higher-numbered function.
bool is_superseded(const HeaderModel& model, std::string_view name);

/// The old functions whose name, less any `_vN`, is now a macro for a higher-numbered function (`acme_open_v2`), each
/// with that function. A library numbers its functions so that it can keep the earlier ones.
ByName<const Function*> superseded_functions(const HeaderModel& before, const HeaderModel& after);

}  // namespace abibot
