#include "analyzers/header/conventions.hpp"

#include <algorithm>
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
  return std::ranges::any_of(split_words(spaced), [&](std::string_view word) { return has(wanted, word); });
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

bool is_sentinel(const Enum& enumeration, const Enumerator& enumerator) {
  const auto counts = [](const Enumerator& item) {
    return has_word(item.name,
                    "last max maximum count num number end size total sentinel limit lastentry maxcode nb force");
  };
  return std::all_of(&enumerator, enumeration.enumerators.data() + enumeration.enumerators.size(), counts);
}

bool states_its_extent(const Record& record) {
  if (record.fields.empty() || record.fields.front().access != Access::open) return false;
  const std::string first = replace_all(lower(record.fields.front().name), "_", "");
  const std::string second = record.fields.size() > 1 ? lower(record.fields[1].name) : "";
  return first == "structsize" || first == "cbsize" || first == "sizeofstruct" || first == "compmask" ||
         first.ends_with("fieldmask") || first.ends_with("attrmask") ||
         (first == "size" && (second == "magic" || second == "version"));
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

ByName<const Function*> superseded_functions(const HeaderModel& before, const HeaderModel& after) {
  ByName<const Function*> functions;
  for (const Function& function : after.functions) functions.emplace(function.name, &function);
  ByName<const Function*> superseded;
  for (const Function& old : before.functions) {
    const NumberedName name = numbered(old.name);
    const Macro* macro = find_in(after.macros, name.stem);
    const auto* next = macro != nullptr && !functions.contains(old.name) ? find_in(functions, macro->text) : nullptr;
    if (next == nullptr) continue;
    const NumberedName now = numbered(macro->text);
    if (now.stem == name.stem && now.number > name.number) superseded.emplace(old.name, *next);
  }
  return superseded;
}

}  // namespace abibot
