#include "bot/formats/dockerfile_syntax.hpp"

#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/shell_syntax.hpp"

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
    // So is a Go template, as in `--format '{{.Id}}'`.
    if ((kind == '%' && statement.size() < 2) || (kind == '{' && statement.empty())) continue;
    const auto close = source.find(std::string{kind == '{' ? '}' : kind, '}'}, at + 2);
    if (close == std::string_view::npos) {
      std::erase(openers, kind);
      continue;
    }
    for (auto i = at; i < close + 2; ++i) {
      if (source[i] != '\n') result.text[i] = kind == '{' ? '_' : ' ';
    }
    if (kind == '{') {
      result.text[at] = kUnknownMark;
      result.text[close + 1] = kMarkEnd;
    }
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

/// The instruction's here-documents, still without their text.
std::vector<DockerHereDocument> opened_here_documents(const DockerInstruction& instruction) {
  std::vector<DockerHereDocument> documents;
  if (!has(std::array{"run", "copy", "add"}, instruction.keyword)) return documents;
  const std::string_view text = instruction.arguments.text;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && quote != '\'') {
      ++at;
    } else if (text[at] == quote || (quote == 0 && (text[at] == '"' || text[at] == '\''))) {
      quote = quote == 0 ? text[at] : '\0';
    } else if (quote == 0 && text.substr(at).starts_with("<<<")) {
      at += 2;
    } else if (quote == 0 && text.substr(at).starts_with("<<")) {
      const std::size_t start = std::min(text.find_first_not_of("- \t", at + 2), text.size());
      std::string word(text.substr(start, text.find_first_of(" \t<>;&|)", start) - start));
      at = start + word.size() - 1;
      const bool quoted = std::erase_if(word, [](char c) { return c == '"' || c == '\'' || c == '\\'; }) > 0;
      // `$(( 1 << 2 ))` is a shift.
      if (shell_name_length(word) > 0 && !parse_unsigned(word)) documents.push_back({word, quoted});
    }
  }
  return documents;
}

DockerInstruction split_keyword(const PlacedText& line) {
  const auto start = std::min(line.text.find_first_not_of(" \t"), line.text.size());
  const auto end = std::min(line.text.find_first_of(" \t", start), line.text.size());
  return {lower(line.text.substr(start, end - start)), line.substr(end)};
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
    DockerInstruction instruction = split_keyword(joined);
    if (instruction.keyword == "onbuild") (instruction = split_keyword(instruction.arguments)).deferred = true;
    instruction.here_documents = opened_here_documents(instruction);
    for (auto& document : instruction.here_documents) document.text = read_here_document(document.name);
    return instruction;
  }

 private:
  Location here() const { return {path_, static_cast<int>(next_ + 1), 1}; }

  PlacedText read_here_document(std::string_view end) {
    PlacedText document;
    for (; next_ < lines_.size() && trim(lines_[next_]) != end; ++next_) {
      document.append(std::string(lines_[next_]) + "\n", here());
    }
    next_ = std::min(next_ + 1, lines_.size());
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
