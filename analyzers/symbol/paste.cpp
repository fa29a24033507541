#include "analyzers/symbol/paste.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "analyzers/base/text/text.hpp"
#include "analyzers/symbol/name_path.hpp"
#include "analyzers/symbol/paste_repair.hpp"
#include "analyzers/symbol/signature.hpp"

// Messages are found by their fixed words, not by their lines, so that prefixes and wrappers need no rules.

namespace abibot {
namespace {

constexpr std::string_view kPasteSpace = " \t\n";
constexpr std::string_view kWordEnds = " \t\n'\"`,;()[]<>*";
constexpr std::size_t kContextLength = 1024;
/// The most times that one shape's fixed words are followed up.
constexpr std::size_t kMostOccurrences = 20000;

/// The text on either side of a message's fixed words.
struct Around {
  std::string_view before;
  std::string_view after;

  std::string_view line_before() const { return before.substr(before.rfind('\n') + 1); }
  std::string_view line_after() const { return after.substr(0, after.find('\n')); }
};

std::string_view skip_any(std::string_view text, std::string_view letters) {
  return text.substr(std::min(text.find_first_not_of(letters), text.size()));
}

std::string_view first_word(std::string_view text) {
  text = skip_any(text, " \t\n:'\"`(*");
  const auto word = text.substr(0, text.find_first_of(kWordEnds));
  return word.substr(0, word.find_last_not_of(":.") + 1);
}

std::string_view last_word(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\n:,'\"`*") + 1);
  const auto word = text.substr(text.find_last_of(kWordEnds) + 1);
  return word.substr(word.rfind(':') + 1);
}

/// The word after `label` in the next few lines.
std::string_view word_after(std::string_view text, std::string_view label, std::size_t within = 400) {
  const auto at = text.substr(0, within).find(label);
  return at == std::string_view::npos ? "" : first_word(text.substr(at + label.size()));
}

std::string file_before(std::string_view text) {
  const auto word = last_word(text);
  return std::string(contains(word, "/") || contains(word, ".so") || word.ends_with(".o") ? word : "");
}

std::string_view name_at(std::string_view text) {
  return text.substr(0, static_cast<std::size_t>(std::ranges::find_if_not(text, is_name_letter) - text.begin()));
}

/// Where the name starts after a line break, past whatever a logger put in front of it.
std::string_view name_on_next_line(std::string_view text) {
  text = skip_any(text, kPasteSpace);
  const auto words = split_words(text.substr(0, text.find('\n')));
  if (words.empty()) return {};
  auto word = std::ranges::find_if(words, [](std::string_view other) { return looks_mangled(name_at(other)); });
  if (word == words.end())
    word = std::ranges::find_if(words, [](std::string_view other) { return other.ends_with(','); });
  return text.substr(static_cast<std::size_t>((word == words.end() ? words.back() : *word).data() - text.data()));
}

/// What may continue a name that ends its line: lines that hold one word, or the rest of the message.
std::vector<std::string_view> wrapped_pieces(std::string_view after) {
  std::vector<std::string_view> pieces;
  while (pieces.size() < 16 && skip_any(after, " \t").starts_with('\n')) {
    after = skip_any(after, " \t\n>");
    const auto piece = name_at(after);
    after.remove_prefix(piece.size());
    const auto next = skip_any(after, " \t");
    if (piece.empty() || !(next.empty() || contains("\n,'\"", next.substr(0, 1)))) break;
    pieces.push_back(piece);
  }
  return pieces;
}

void read_demangled(std::string_view line, PastedError& error) {
  for (const std::string_view end : {"'", "\"", "`", " >>> ", " [--", "\t", "  ", "@", ", version "}) {
    line = line.substr(0, line.find(end));
  }
  error.symbol = trim(line);
  error.demangled = true;
  const auto signature = parse_signature(error.symbol);
  auto parts = signature.scope;
  parts.push_back(signature.name);
  for (const auto& part : parts) {
    const std::string name(untagged_name(part));
    const bool constructor =
        signature.function && &part == &parts.back() && !error.names.empty() && name == error.names.back();
    if (constructor || name.starts_with('~') || (name.starts_with("operator") && name_at(name) == "operator")) break;
    error.names.push_back(name);
    if (contains(part, "<")) break;
  }
}

/// Reads the symbol at the start of `text`, with its version, and returns what follows it.
std::string_view read_symbol(std::string_view text, PastedError& error) {
  text = skip_any(text, " \t:");
  text = skip_any(text.starts_with('\n') ? name_on_next_line(text) : text, "`'\"*");
  const auto word = name_at(text);
  auto rest = text.substr(word.size());
  const bool phrase = rest.starts_with(" for ") || rest.starts_with(" name for ") || word == "operator";
  if (looks_mangled(word)) {
    mend_mangled_name(word, wrapped_pieces(rest), error);
  } else if (const auto line = text.substr(0, std::min(text.find('\n'), text.find_first_of("'\"")));
             rest.starts_with("::") || rest.starts_with('(') || rest.starts_with('<') || rest.starts_with("[abi:") ||
             phrase ||
             (error.linking && !rest.starts_with('\n') && contains(line, "(") && line.find("  ") > line.find('('))) {
    read_demangled(line, error);
    rest = text.substr(error.symbol.size());
  } else {
    error.symbol = word;
  }
  if (!error.demangled) {
    for (const auto name : name_path(error.symbol).names) error.names.emplace_back(name);
  }
  const auto next = skip_any(rest, " \t\n,");
  if (rest.starts_with('@')) error.version = first_word(skip_any(rest, "@"));
  if (next.starts_with("version ")) error.version = first_word(next.substr(8));
  return rest;
}

/// glibc's dlopen and program start, `ldd -r`, and lld.
PastedError undefined_symbol(const Around& text) {
  PastedError error{.linking =
                        trim(text.line_before()).ends_with("error:") && !contains(text.line_before(), "lookup error")};
  if (!skip_any(text.after, " \t\n").starts_with(':')) return {};
  const auto rest = read_symbol(skip_any(text.after, " \t\n"), error);
  error.object = error.linking ? std::string(word_after(rest, ">>> referenced by")) : file_before(text.before);
  const auto line = trim(rest.substr(0, rest.find('\n')));
  if (!error.linking && line.ends_with(')') && contains(line, "(") && !trim(text.line_before()).ends_with(':')) {
    error.object = first_word(line.substr(line.rfind('(')));
  }
  return error;
}

/// GNU ld, gold, lld on a shared input, and nvlink.
PastedError undefined_reference(const Around& text) {
  PastedError error{.linking = true};
  auto after = skip_any(text.after, "s :");
  if (after.starts_with("to")) after = skip_any(after.substr(2), " ");
  if (after.starts_with("symbol ")) after.remove_prefix(7);
  const auto rest = read_symbol(after, error);
  auto place = trim(text.line_before());
  place = place.substr(0, place.find(":("));
  error.object = rest.starts_with("' in '") ? std::string(word_after(rest, " in ")) : file_before(place);
  return error;
}

/// glibc: `OBJECT: symbol NAME, version NODE not defined in file LIBRARY with link time reference`.
PastedError symbol_not_defined(const Around& text) {
  const auto at = text.before.rfind("symbol ");
  if (at == std::string_view::npos) return {};
  PastedError error{.object = file_before(text.before.substr(0, at)), .library = std::string(first_word(text.after))};
  read_symbol(text.before.substr(at + 7), error);
  return error;
}

/// glibc: ``LIBRARY: version `NODE' not found (required by OBJECT)``.
PastedError version_not_found(const Around& text) {
  const auto node = last_word(text.before);
  auto head = text.before.substr(0, static_cast<std::size_t>(node.data() - text.before.data()));
  head = head.substr(0, head.find_last_not_of(" \n`'\"") + 1);
  if (!head.ends_with("version") || head.ends_with("weak version")) return {};
  head.remove_suffix(7);
  const auto library = file_before(head);
  if (library.empty() && (!contains(node, "_") || lower(node) == node)) return {};
  return {.kind = PastedError::Kind::version,
          .object = std::string(word_after(text.after, "required by", 200)),
          .library = std::string(base_name(library)),
          .version = std::string(node)};
}

PastedError missing_library(std::string_view library, std::string_view object, bool linking = false) {
  return {PastedError::Kind::library, linking, std::string(object), std::string(base_name(library))};
}

PastedError cannot_open(const Around& text) {
  const auto at = text.line_before().find("error while loading");
  return missing_library(last_word(text.before),
                         at == std::string_view::npos ? "" : last_word(text.line_before().substr(0, at)));
}

/// GNU ld: `LIBRARY, needed by OBJECT, not found`.
PastedError needed_by(const Around& text) {
  if (!contains(text.line_after(), "not found")) return {};
  return missing_library(last_word(text.before), first_word(text.after), true);
}

/// `ldd`: `LIBRARY => not found`.
PastedError not_listed(const Around& text) {
  return missing_library(last_word(text.before), {});
}

PastedError no_link_library(const Around& text) {
  const auto name = std::string(first_word(text.after));
  if (name.empty()) return {};
  return missing_library(text.after.starts_with(':') ? name : "lib" + name + ".so", {}, true);
}

PastedError musl_library(const Around& text) {
  return missing_library(first_word(text.after), word_after(text.line_after(), "needed by"));
}

/// musl: `Error relocating OBJECT: NAME: symbol not found`.
PastedError musl_symbol(const Around& text) {
  const auto end = text.line_after().find(": symbol not found");
  if (end == std::string_view::npos) return {};
  PastedError error{.object = std::string(first_word(text.after))};
  read_symbol(last_word(text.after.substr(0, end)), error);
  return error;
}

/// Android: `cannot locate symbol "NAME" referenced by "OBJECT"`.
PastedError android_symbol(const Around& text) {
  PastedError error;
  error.object = word_after(read_symbol(text.after, error), "referenced by");
  return error;
}

/// Mach-O puts an underscore before every name.
std::string_view without_mach_underscore(std::string_view text) {
  text = skip_any(text, " \t\n:'\"`(");
  return text.substr(text.starts_with('_') ? 1 : 0);
}

/// macOS: `dlopen(OBJECT, 0x0002): Symbol not found: _NAME`, with `Expected in: LIBRARY` or `in flat namespace`.
PastedError dyld_symbol(const Around& text) {
  constexpr std::string_view kFlat = " in flat namespace";
  const auto after = text.after.substr(text.after.starts_with(kFlat) ? kFlat.size() : 0);
  if (!skip_any(after, " \t\n:'\"`(").starts_with('_')) return {};
  const auto file_after = [&](std::string_view label) {
    const auto at = after.substr(0, kContextLength).find(label);
    if (at == std::string_view::npos) return std::string_view();
    const auto line = trim(after.substr(at + label.size()));
    return first_word(line.starts_with('<') ? line.substr(line.find('>') + 1) : line);
  };
  PastedError error{.object = std::string(word_after(text.line_before(), "dlopen(", kContextLength))};
  if (error.object.empty()) error.object = file_after("Referenced from:");
  if (const auto library = file_after("Expected in:"); contains(library, "/")) error.library = base_name(library);
  read_symbol(without_mach_underscore(after), error);
  return error;
}

/// Apple's linker: `"NAME", referenced from:`.
PastedError apple_reference(const Around& text) {
  const auto start = text.line_before().find('"');
  if (start == std::string_view::npos) return {};
  PastedError error{.linking = true, .object = std::string(word_after(text.after, " in "))};
  read_symbol(without_mach_underscore(text.line_before().substr(start)), error);
  return error;
}

struct Shape {
  /// In lower case. A space stands for any white space, since a terminal may wrap there.
  std::string_view words;
  PastedError (*read)(const Around&);
};

constexpr std::array<Shape, 14> kShapes = {{
    {"undefined symbol", undefined_symbol},
    {"undefined reference", undefined_reference},
    {"not defined in file", symbol_not_defined},
    {"not found", version_not_found},
    {"cannot open shared object", cannot_open},
    {", needed by", needed_by},
    {"=> not found", not_listed},
    {"cannot find -l", no_link_library},
    {"unable to find library -l", no_link_library},
    {"error loading shared library", musl_library},
    {"error relocating", musl_symbol},
    {"cannot locate symbol", android_symbol},
    {"symbol not found", dyld_symbol},
    {"\", referenced from:", apple_reference},
}};

/// How long the match of `words` at the start of `text` is; 0 if there is none.
std::size_t match_words(std::string_view text, const std::vector<std::string_view>& words) {
  auto rest = text;
  for (const auto word : words) {
    rest = skip_any(rest, kPasteSpace);
    if (!rest.starts_with(word)) return 0;
    rest.remove_prefix(word.size());
  }
  return text.size() - rest.size();
}

}  // namespace

std::vector<PastedError> read_paste(std::string_view pasted) {
  const std::string cleaned = clean_paste(pasted);
  const std::string_view text = cleaned;
  const std::string folded = lower(text);
  std::map<std::size_t, PastedError> found;
  for (const auto& shape : kShapes) {
    const auto words = split_words(shape.words);
    std::size_t count = 0;
    for (auto at = folded.find(words[0]); at != std::string::npos && count < kMostOccurrences;
         at = folded.find(words[0], at + 1)) {
      const auto length = match_words(std::string_view(folded).substr(at, kContextLength), words);
      if (length == 0) continue;
      ++count;
      const auto start = at - std::min(at, kContextLength);
      auto error = shape.read({text.substr(start, at - start), text.substr(at + length, 2 * kMangledLengthLimit)});
      if (!(error.kind == PastedError::Kind::symbol ? error.symbol : error.library + error.version).empty()) {
        found.emplace(at, std::move(error));
      }
    }
  }
  // Parallel processes repeat a message, and damage some of the repeats.
  std::vector<PastedError> errors;
  std::set<std::string> seen;
  std::set<std::string> whole;
  for (const auto& [at, error] : found) {
    if (!error.cut) whole.insert(error.symbol);
  }
  for (auto& [at, error] : found) {
    const auto longer = whole.upper_bound(error.symbol);
    if (error.cut && longer != whole.end() && longer->starts_with(error.symbol)) continue;
    if (seen.insert(join({error.symbol, error.library, error.version}, "\n")).second)
      errors.push_back(std::move(error));
    if (errors.size() > kPastedErrorLimit) break;
  }
  return errors;
}

}  // namespace abibot
