#include "analyzers/header/conventions.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/lookup.hpp"

namespace abibot {
namespace {

bool is_allocator(const Function& function) {
  const bool in_c = function.owner.empty() && !first_symbol(function).starts_with("_Z");
  return in_c && (contains(lower(function.name), "alloc") || has_word(function.name, "new create"));
}

constexpr std::array<std::string_view, 7> kExtentFields = {"structsize", "cbsize",      "sizeofstruct", "compmask",
                                                           "validmask",  "validfields", "fieldsmask"};

/// Whether a string holds a release number, a date, a digest or an absolute path of some depth.
bool looks_stamped(std::string_view text) {
  std::string shape;
  for (const std::string_view piece : name_pieces(text)) {
    const bool has_digit = piece.find_first_of("0123456789") != std::string_view::npos;
    if (has_digit && piece.size() >= 7 && piece.find_first_not_of("0123456789abcdef") == std::string_view::npos)
      return true;
    shape += has_digit ? '0' : piece.front();
  }
  return contains(shape, "0.0.0") || contains(shape, "0-0-0") || contains(shape, "0:0:0") ||
         (contains(shape, "\"/") && std::ranges::count(shape, '/') > 3);
}

struct NumberedName {
  std::string_view stem;
  std::uint64_t number = 1;
};

NumberedName numbered(std::string_view name) {
  const std::size_t mark = name.rfind("_v");
  const auto number = mark != std::string_view::npos ? parse_unsigned(name.substr(mark + 2)) : std::nullopt;
  return number ? NumberedName{name.substr(0, mark), *number} : NumberedName{name};
}

}  // namespace

bool has_word(std::string_view name, std::string_view words) {
  std::string spaced;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const auto letter = static_cast<unsigned char>(name[i]);
    if (i > 0 && std::isupper(letter) != 0 && std::islower(static_cast<unsigned char>(name[i - 1])) != 0) spaced += ' ';
    spaced += std::isalpha(letter) != 0 ? static_cast<char>(std::tolower(letter)) : ' ';
  }
  const auto wanted = split_words(words);
  return std::ranges::any_of(split_words(spaced), [&](std::string_view word) {
    return std::ranges::any_of(wanted, [&](std::string_view one) {
      return one.ends_with('*') ? word.starts_with(one.substr(0, one.size() - 1)) : word == one;
    });
  });
}

std::string_view leading_word(std::string_view name) {
  if (name.starts_with("_Z")) {
    name.remove_prefix(std::min(name.find_first_of("123456789"), name.size()));
    const std::size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
    name = name.substr(digits, parse_unsigned(name.substr(0, digits)).value_or(0));
  }
  const auto is = [&](std::size_t at, int (*test)(int)) { return test(static_cast<unsigned char>(name[at])) != 0; };
  std::size_t size = std::min(name.find_first_not_of('_'), name.size());
  for (const std::size_t start = size; size < name.size() && is(size, std::isalnum); ++size) {
    if (size > start && is(size, std::isupper) && !is(size - 1, std::isupper)) break;
  }
  return name.substr(0, size);
}

bool is_reserved(const Field& field) {
  return has_word(field.name, "reserved rsvd rsv resv pad padding unused spare dummy filler placeholder mbz future");
}

bool is_reserved(const Enumerator& enumerator) {
  return has_word(enumerator.name, "reserved rsvd unused obsolete spare dummy placeholder");
}

bool is_sentinel(const Enum& enumeration, const Enumerator& enumerator) {
  const auto counts = [](const Enumerator& item) {
    return has_word(item.name, "last* max* count num number end size total sentinel limit nb force");
  };
  if (!counts(enumerator)) return false;
  const Enumerator* first = enumeration.enumerators.data();
  const auto repeats = [&](const Enumerator& item) {
    return std::any_of(first, &item, [&](const Enumerator& earlier) { return earlier.value == item.value; });
  };
  // The end of a range within the list is another name for the value before it.
  if (repeats(enumerator)) return true;
  // `MAX` right after `MIN` is an operation or a bound in its own right.
  if (&enumerator != first && lower((&enumerator - 1)->name) == replace_all(lower(enumerator.name), "max", "min"))
    return false;
  return std::all_of(&enumerator, first + enumeration.enumerators.size(),
                     [&](const Enumerator& item) { return counts(item) || is_reserved(item) || repeats(item); });
}

bool is_counter(std::string_view name) {
  return has_word(name, "last* count num nb");
}

bool is_stamp(std::string_view name, std::string_view before, std::string_view after) {
  if (contains(lower(name), "version") ||
      has_word(name,
               "ver vers vernum major minor micro patch patchlevel revision release subrelease build date timestamp "
               "commit sha copyright sourceid")) {
    return true;
  }
  if (!contains(before, "\"") || !contains(after, "\"")) return false;
  const bool about_build =
      has_word(name, "git hash built compiler flags cflags cxxflags ldflags configure host prefix");
  return about_build || (has_word(name, "source") && has_word(name, "id")) ||
         (looks_stamped(before) && looks_stamped(after));
}

bool is_internal_name(std::string_view name) {
  if (name.starts_with('_')) return true;
  const auto words = split(name, '_');
  if (name != lower(name))
    return words.size() > 2 && has_word(words[1], "internal detail private") && !has_word(name, "err*");
  return contains(name, "__") || has_word(words.back(), "detail details internal internals impl priv private") ||
         has_word(words.front(), "detail internal");
}

bool is_probe(const Function& function) {
  return function.imported && function.parameters.empty() && function.convention.ends_with("...") &&
         (function.symbols.empty() || function.symbols.front().starts_with("_Z"));
}

bool states_its_extent(const Record& record) {
  const auto plain = [&](std::size_t i) {
    return i < record.fields.size() && record.fields[i].access == Access::open ? plain_name(record.fields[i].name) : "";
  };
  for (std::size_t i = 0; i < record.fields.size(); ++i) {
    const std::string name = plain(i);
    if (has(kExtentFields, name) || name.ends_with("fieldmask") || name.ends_with("attrmask")) return true;
  }
  return plain(0) == "size" && (plain(1) == "magic" || plain(1) == "version");
}

std::string plain_name(std::string_view name) {
  return replace_all(lower(name), "_", "");
}

bool names_size_or_version(std::string_view plain) {
  constexpr std::array<std::string_view, 7> kNames = {"structsize", "cbsize",     "sizeofstruct", "structversion",
                                                      "version",    "abiversion", "apiversion"};
  return has(kNames, plain);
}

std::set<std::string> described_structs(const HeaderModel& model, const Function& function) {
  std::set<std::string> types;
  for (std::size_t i = 1; i < function.parameters.size(); ++i) {
    const Parameter& pointer = function.parameters[i - 1];
    const Type* target = pointee(model, model.type(pointer.type));
    if (target == nullptr) continue;
    const std::string name = plain_name(function.parameters[i].name);
    const bool masks =
        name.ends_with("mask") && name.size() > 6 && plain_name(pointer.name).starts_with(name.substr(0, 3));
    if (masks || names_size_or_version(name)) types.insert(target->name);
  }
  return types;
}

FieldMark field_mark(std::string_view comment) {
  const std::string text = lower(comment);
  if (contains(text, "< public >")) return FieldMark::open;
  const bool ends_public_part =
      contains(text, "fields below") &&
      (has_word(text, "internal private") || (contains(text, "public") && has_word(text, "no not")));
  return ends_public_part || contains(text, "< private >") ? FieldMark::internal : FieldMark::none;
}

std::set<std::string> handed_out(const HeaderModel& model, const Function& function) {
  std::set<std::string> types;
  std::set<std::string> taken = {function.owner};
  for (const Parameter& parameter : function.parameters) {
    const Type* target = pointee(model, model.type(parameter.type));
    if (target == nullptr) continue;
    if (const Type* stored = pointee(model, *target)) types.insert(stored->name);
    taken.insert(target->name);
  }
  const Type& result = model.type(function.result);
  const Type* returned = result.kind == Type::Kind::pointer ? pointee(model, result) : nullptr;
  if (returned != nullptr && !taken.contains(returned->name)) types.insert(returned->name);
  return types;
}

std::set<std::string> library_made_structs(const HeaderModel& model) {
  std::set<std::string> made;
  std::set<std::string> handles;
  std::set<std::string> written;
  std::set<std::string> initialised;
  for (const Function& function : model.functions) {
    const std::set<std::string> given = handed_out(model, function);
    handles.insert(given.begin(), given.end());
    if (is_allocator(function)) made.insert(given.begin(), given.end());
    for (const Parameter& parameter : function.parameters) {
      const Type* target = pointee(model, model.type(parameter.type));
      if (target == nullptr || target->is_const) continue;
      written.insert(target->name);
      if (&parameter == function.parameters.data() && has_word(function.name, "init initialize initialise"))
        initialised.insert(target->name);
    }
  }
  for (const auto& [name, record] : model.records) {
    const bool has_internals = std::ranges::any_of(record.fields, &Field::is_internal);
    if (has_internals && (handles.contains(name) || !written.contains(name))) made.insert(name);
  }
  std::erase_if(made, [&](const std::string& name) { return initialised.contains(name); });
  return made;
}

bool is_superseded(const HeaderModel& model, std::string_view name) {
  const NumberedName was = numbered(name);
  const Macro* macro = find_in(model.macros, was.stem);
  const NumberedName now = macro != nullptr ? numbered(macro->text) : was;
  return now.stem == was.stem && now.number > was.number;
}

ByName<const Function*> superseded_functions(const HeaderModel& before, const HeaderModel& after) {
  ByName<const Function*> functions;
  for (const Function& function : after.functions) functions.emplace(function.name, &function);
  ByName<const Function*> superseded;
  for (const Function& old : before.functions) {
    if (functions.contains(old.name) || !is_superseded(after, old.name)) continue;
    if (const auto* next = find_in(functions, find_in(after.macros, numbered(old.name).stem)->text))
      superseded.emplace(old.name, *next);
  }
  return superseded;
}

}  // namespace abibot
