#include "bot/pins/dockerfile_syntax.hpp"

#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/pins/shell_word.hpp"

namespace abibot {
namespace {

/// A template with its tags painted over, so that every other byte keeps its line and column.
struct Untemplated {
  std::string text;
  /// The offsets at which the outermost `if` and `for` blocks start and end, in turn.
  std::vector<std::size_t> block_edges;
};

/// The first word of the tag that the text starts with.
std::string_view template_statement(std::string_view tag) {
  tag.remove_prefix(std::min(tag.find_first_not_of("{%-+ \t"), tag.size()));
  return tag.substr(0, shell_name_length(tag));
}

Untemplated paint_over_template(std::string_view source) {
  Untemplated result{std::string(source)};
  std::string openers = "{%#";
  int depth = 0;
  for (auto at = source.find('{'); at != std::string_view::npos; at = source.find('{', at + 1)) {
    const char kind = at + 1 < source.size() ? source[at + 1] : ' ';
    // `${#NAME}` and `printf '{%s}'` are shell.
    if (openers.find(kind) == std::string::npos || (at > 0 && source[at - 1] == '$')) continue;
    const auto statement = template_statement(source.substr(at));
    if (kind == '%' && statement.size() < 2) continue;
    const auto close = source.find(std::string{kind == '{' ? '}' : kind, '}'}, at + 2);
    if (close == std::string_view::npos) {
      std::erase(openers, kind);
      continue;
    }
    for (auto i = at; i < close + 2; ++i) {
      if (source[i] != '\n') result.text[i] = kind == '{' ? '_' : ' ';
    }
    if (kind == '{') result.text[at] = '$';
    if (kind == '%' && (statement == "if" || statement == "for") && depth++ == 0) result.block_edges.push_back(at);
    if (kind == '%' && (statement == "endif" || statement == "endfor") && depth > 0) {
      if (--depth == 0) result.block_edges.push_back(at);
    }
    at = close + 1;
  }
  return result;
}

/// The continuation character, which a directive among the first comments can change.
char escape_directive(const std::vector<std::string_view>& lines) {
  for (const auto line : lines) {
    const std::string directive = lower(replace_all(trim(line), " ", ""));
    if (!directive.starts_with('#') || !contains(directive, "=")) break;
    if (directive == "#escape=`") return '`';
  }
  return '\\';
}

/// The words that end the instruction's here-documents.
std::vector<std::string> here_document_ends(const DockerInstruction& instruction) {
  std::vector<std::string> ends;
  if (!has(std::array{"run", "copy", "add"}, instruction.keyword)) return ends;
  if (!contains(instruction.arguments.text, "<<")) return ends;
  const ShellVariables none;
  ShellCursor cursor(instruction.arguments, none);
  while (cursor.skip_blanks(), !cursor.rest().empty()) {
    const bool opens = !cursor.take("<<<") && (cursor.take("<<-") || cursor.take("<<"));
    cursor.skip_blanks();
    const std::string word = cursor.word(" \t<>;&|").text;
    if (opens && !word.empty()) ends.push_back(word);
    if (word.empty()) cursor.skip(1);
  }
  return ends;
}

class DockerLines {
 public:
  DockerLines(const std::string& path, std::string_view text)
      : path_(path), lines_(split_lines(text)), escape_(escape_directive(lines_)) {}

  /// Moves to the next line that is neither empty nor a comment; false at the end.
  bool find_content() {
    while (next_ < lines_.size() && (trim(lines_[next_]).empty() || trim(lines_[next_]).starts_with('#'))) ++next_;
    return next_ < lines_.size();
  }

  const char* position() const { return lines_[next_].data(); }

  DockerInstruction read_instruction() {
    PlacedText joined;
    for (bool continued = true; continued && find_content(); ++next_) {
      auto line = lines_[next_].substr(0, lines_[next_].find_last_not_of(" \t\r") + 1);
      continued = line.ends_with(escape_);
      if (continued) line.remove_suffix(1);
      if (!line.empty()) joined.append(line, here());
    }
    const auto start = std::min(joined.text.find_first_not_of(" \t"), joined.text.size());
    const auto end = std::min(joined.text.find_first_of(" \t", start), joined.text.size());
    DockerInstruction instruction{lower(joined.text.substr(start, end - start)), joined.substr(end)};
    for (const auto& word : here_document_ends(instruction)) {
      auto document = read_here_document(word);
      if (instruction.here_document.text.empty()) instruction.here_document = std::move(document);
    }
    return instruction;
  }

 private:
  Location here() const { return {path_, static_cast<int>(next_ + 1), 1}; }

  PlacedText read_here_document(std::string_view end) {
    PlacedText document;
    for (; next_ < lines_.size() && trim(lines_[next_]) != end; ++next_) {
      document.append(std::string(lines_[next_]) + "\n", here());
    }
    ++next_;
    return document;
  }

  const std::string& path_;
  std::vector<std::string_view> lines_;
  char escape_;
  std::size_t next_ = 0;
};

}  // namespace

DockerSyntax parse_dockerfile(const PinFile& file) {
  const auto [text, edges] = paint_over_template(file.text);
  DockerSyntax syntax{.templated = text != file.text};
  for (DockerLines lines(file.path, text); lines.find_content();) {
    const std::size_t offset = lines.position() - text.data();
    syntax.instructions.push_back(lines.read_instruction());
    syntax.instructions.back().conditional = (std::ranges::upper_bound(edges, offset) - edges.begin()) % 2 == 1;
  }
  return syntax;
}

}  // namespace abibot
