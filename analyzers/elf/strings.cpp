#include "analyzers/elf/strings.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/base/text/text.hpp"

// Strings are told by their shapes, so that the facts do not depend on the catalogue. A linker may store a string as
// the tail of a longer one, so only the end of each is sure to be marked.

namespace abibot {
namespace {

constexpr bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}
constexpr bool is_capital(char letter) {
  return letter >= 'A' && letter <= 'Z';
}
constexpr bool is_word_letter(char letter) {
  return is_digit(letter) || is_capital(letter) || (letter >= 'a' && letter <= 'z') || letter == '_';
}
constexpr bool is_dotted_letter(char letter) {
  return is_word_letter(letter) || letter == '.';
}
constexpr bool is_file_letter(char letter) {
  return is_dotted_letter(letter) || letter == '-' || letter == '+';
}

bool imports_function(const ElfFacts& facts, std::string_view name) {
  const auto hash = symbol_hash(name);
  return std::ranges::any_of(
      facts.imports, [&](const ElfSymbol& symbol) { return symbol.hash == hash && facts.name(symbol) == name; });
}

/// `.rodata`, or without section headers the segments that cannot be written.
std::vector<ByteRange> constant_data(const ElfFile& file) {
  std::vector<ByteRange> ranges;
  if (has_sections(file.header())) {
    if (const auto section = file.section(".rodata")) ranges.push_back(*section);
  } else {
    for (const auto& segment : file.segments()) {
      const ByteRange range{segment.p_offset, segment.p_filesz};
      const bool repeats = !ranges.empty() && range.offset < ranges.back().offset + ranges.back().length;
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0 && !repeats) ranges.push_back(range);
    }
  }
  std::erase_if(ranges, [&](ByteRange range) {
    return range.offset > file.size() || range.length > file.size() - range.offset || !file.keeps(range);
  });
  return ranges;
}

/// Visits the constant data in pieces that cut no string of up to kElfStringSizeLimit bytes.
void for_each_piece(const ElfFile& file, const std::function<void(std::string_view)>& visit) {
  std::string buffer;
  for (const ByteRange range : constant_data(file)) {
    const std::uint64_t end = range.offset + range.length;
    for (std::uint64_t at = range.offset; at < end;) {
      buffer.resize(std::min<std::uint64_t>(kElfStringPiece, end - at));
      if (file.copy(at, buffer) < buffer.size()) break;
      std::size_t size = buffer.size();
      if (at + size < end) {
        const std::size_t tail = size - kElfStringSizeLimit - 1;
        const auto last = std::string_view(buffer).substr(tail).rfind('\0');
        size = tail + (last == std::string_view::npos ? 0 : last + 1);
      }
      visit({buffer.data(), size});
      at += size;
    }
  }
}

/// Visits each run of letters that holds the anchor and ends a C string.
void for_each_ending(std::string_view piece, std::string_view anchor, bool (*is_letter)(char), const auto& visit) {
  for (std::size_t from = 0; from < piece.size();) {
    const void* hit = memmem(piece.data() + from, piece.size() - from, anchor.data(), anchor.size());
    if (hit == nullptr) return;
    std::size_t start = static_cast<const char*>(hit) - piece.data();
    std::size_t end = start + anchor.size();
    while (start > from && is_letter(piece[start - 1])) --start;
    while (end < piece.size() && is_letter(piece[end])) ++end;
    if (end < piece.size() && piece[end] == '\0' && end - start <= kElfStringSizeLimit)
      visit(piece.substr(start, end - start));
    from = end;
  }
}

/// Visits each C string that could be an identifier.
void for_each_word(std::string_view piece, const auto& visit) {
  for (std::size_t start = 0, end = 0; (end = piece.find('\0', start)) != std::string_view::npos; start = end + 1) {
    const auto word = piece.substr(start, end - start);
    if (word.size() > 1 && word.size() <= kElfStringSizeLimit && std::ranges::all_of(word, is_word_letter)) visit(word);
  }
}

bool is_library_file(std::string_view name) {
  const auto suffix = name.substr(name.find(".so") + 3);
  return name.starts_with("lib") && (suffix.empty() || suffix.starts_with('.')) &&
         suffix.find_first_not_of("0123456789.") == std::string_view::npos && !name.ends_with('.');
}

bool is_private_module(std::string_view name) {
  const auto last = name.substr(name.rfind('.') + 1);
  return std::ranges::count(name, '.') <= 2 && last.starts_with('_') && !last.starts_with("__") &&
         !name.starts_with('.') && std::ranges::none_of(name, is_capital);
}

/// `Pet` for the mangled `3Pet` or `N3zoo3PetE`. Empty for anything else, such as a template or a class of `std`.
std::string_view bare_class_name(std::string_view mangled) {
  const bool nested = mangled.starts_with('N') && mangled.ends_with('E');
  if (nested) mangled = mangled.substr(1, mangled.size() - 2);
  std::string_view name;
  while (!mangled.empty() && (nested || name.empty())) {
    const auto digits = std::min(mangled.find_first_not_of("0123456789"), mangled.size());
    const auto size = parse_unsigned(mangled.substr(0, digits)).value_or(0);
    if (size == 0 || size > mangled.size() - digits) return {};
    name = mangled.substr(digits, size);
    if (name.starts_with("__") || name.starts_with("_GLOBAL_")) return {};
    mangled.remove_prefix(digits + size);
  }
  return mangled.empty() ? name : std::string_view();
}

class StringCollector {
 public:
  explicit StringCollector(const ElfFile& file) : file_(file) {}

  void find_names(bool libraries, bool python) {
    for_each_piece(file_, [&](std::string_view piece) {
      if (libraries) find_libraries(piece);
      if (python) find_python_names(piece);
    });
  }

  /// A class's type information lies in the file itself, or is one of its imports.
  void find_classes(const ElfFacts& facts) {
    if (strings_.internals.empty()) return;
    const auto add_class = [&](std::string_view mangled) {
      if (mangled.size() <= kElfStringSizeLimit && !bare_class_name(mangled).empty()) add(classes_, mangled);
    };
    for (const ElfSymbol& symbol : facts.imports) {
      if (const auto name = facts.name(symbol); name.starts_with("_ZTI")) add_class(name.substr(4));
    }
    for_each_piece(file_, [&](std::string_view piece) { for_each_word(piece, add_class); });

    std::map<std::string_view, bool> spelled;
    for (const auto& mangled : classes_) spelled.emplace(bare_class_name(mangled), false);
    const auto note_word = [&](std::string_view word) {
      if (is_digit(word.front()) || (word.front() == 'N' && is_digit(word[1])) || word.starts_with("_Z")) return;
      for (std::size_t at = 0; at < word.size(); ++at) {
        const auto name = at == 0 || is_capital(word[at]) ? spelled.find(word.substr(at)) : spelled.end();
        if (name != spelled.end()) name->second = true;
      }
    };
    for_each_piece(file_, [&](std::string_view piece) { for_each_word(piece, note_word); });
    for (const auto& mangled : classes_)
      (spelled.at(bare_class_name(mangled)) ? strings_.named_classes : strings_.other_classes).push_back(mangled);
  }

  ElfStrings take() && {
    strings_.libraries.assign(libraries_.begin(), libraries_.end());
    strings_.python_names.assign(python_names_.begin(), python_names_.end());
    return std::move(strings_);
  }

 private:
  using Found = std::set<std::string, std::less<>>;

  void add(Found& found, std::string_view text) {
    if (found.contains(text)) return;
    if (found.size() < kElfStringCountLimit) {
      found.emplace(text);
    } else {
      strings_.cut = true;
    }
  }

  void find_libraries(std::string_view piece) {
    for_each_ending(piece, ".so", is_file_letter, [&](std::string_view name) {
      if (is_library_file(name)) add(libraries_, name);
    });
  }

  void find_python_names(std::string_view piece) {
    for_each_ending(piece, "._", is_dotted_letter, [&](std::string_view name) {
      if (is_private_module(name)) add(python_names_, name);
    });
    for_each_ending(piece, "_API", is_word_letter, [&](std::string_view name) {
      if (name.starts_with('_') && name.ends_with("_API")) add(python_names_, name);
    });
    for_each_ending(piece, "_internals_v", is_word_letter, [&](std::string_view name) {
      if (name.starts_with("__") && name.ends_with("__") && strings_.internals.empty()) strings_.internals = name;
    });
  }

  const ElfFile& file_;
  Found libraries_;
  Found python_names_;
  Found classes_;
  ElfStrings strings_;
};

}  // namespace

ElfStrings read_strings(const ElfFile& file, const ElfFacts& facts, OpenedNames opened) {
  const bool libraries = opened == OpenedNames::read && imports_function(facts, "dlopen");
  const bool python = imports_function(facts, "PyCapsule_GetPointer") || imports_function(facts, "PyModuleDef_Init");
  if (!libraries && !python) return {};
  StringCollector collector(file);
  collector.find_names(libraries, python);
  collector.find_classes(facts);
  return std::move(collector).take();
}

}  // namespace abibot
