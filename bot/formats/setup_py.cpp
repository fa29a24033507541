// The literal requirements of a setup.py. Nothing is run: a list counts if it is written out, in the call of `setup`
// or in a name that is assigned once and not changed.

#include <algorithm>
#include <cctype>
#include <map>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/requirement_pin.hpp"

namespace abibot {
namespace {

constexpr int kDeepestSetupName = 8;
constexpr std::size_t kMostSetupSteps = 1'000'000;

struct SetupToken {
  /// A name, one sign, or a string without its quotes. An f-string is the sign `f`.
  std::string_view text;
  bool is_string = false;
  int line = 0;
  int column = 0;
  /// How many brackets are open.
  int depth = 0;

  bool is(std::string_view sign) const { return !is_string && text == sign; }
};

std::vector<SetupToken> setup_tokens(std::string_view source) {
  std::vector<SetupToken> tokens;
  const auto is_letter = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80;
  };
  SetupToken token{.line = 1};
  for (std::size_t at = 0, line_start = 0, end = 0; at < source.size(); at = end) {
    const std::string_view rest = source.substr(at);
    const std::size_t quote = rest.starts_with("\"\"\"") || rest.starts_with("'''") ? 3
                              : rest[0] == '"' || rest[0] == '\''                   ? 1
                                                                                    : 0;
    end = at + 1;
    if (quote > 0) {
      for (end = at + quote; end < source.size() && source.substr(end, quote) != rest.substr(0, quote);)
        end += source[end] == '\\' ? 2U : 1U;
      end = std::min(end, source.size());
    } else if (rest[0] == '#') {
      end = std::min(source.find('\n', at), source.size());
    } else if (is_letter(static_cast<unsigned char>(rest[0]))) {
      end = at + static_cast<std::size_t>(std::ranges::find_if_not(rest, is_letter) - rest.begin());
    }
    token.text = source.substr(at + quote, end - at - quote);
    token.is_string = quote > 0;
    token.column = static_cast<int>(at + quote - line_start) + 1;
    if (token.is(")") || token.is("]") || token.is("}")) --token.depth;
    const bool formatted = quote > 0 && at > 0 && source[at - 1] == 'f' && contains(token.text, "{");
    if (!formatted && (quote > 0 || !contains("# \t\r\n\\", rest.substr(0, 1)))) tokens.push_back(token);
    if (token.is("(") || token.is("[") || token.is("{")) ++token.depth;
    token.line += static_cast<int>(std::ranges::count(token.text, '\n'));
    if (contains(token.text, "\n")) line_start = source.rfind('\n', end - 1) + 1;
    end += quote;
  }
  return tokens;
}

class SetupReader {
 public:
  explicit SetupReader(const PinFile& file) : path_(file.path), tokens_(setup_tokens(file.text)) {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i].is_string) continue;
      const bool assigns = at(i + 1).is("=") && !at(i + 2).is("=");
      const bool changes = (at(i + 1).is("+") && at(i + 2).is("=")) ||
                           (at(i + 1).is(".") && !at(i + 2).is("items") && !at(i + 2).is("values"));
      if (assigns && tokens_[i].depth > 0) keywords_[tokens_[i].text] = i + 2;
      if (tokens_[i].depth == 0 && (assigns || changes))
        names_[tokens_[i].text].push_back(assigns ? i + 2 : tokens_.size());
    }
  }

  FilePins read() && {
    if (std::ranges::none_of(tokens_, [](const SetupToken& token) { return token.is("setup"); })) return {};
    PythonProject project{normalize_name(text_of("name")), text_of("python_requires")};
    if (const auto given = keywords_.find("install_requires"); given != keywords_.end()) {
      project.complete = add_list(result_.pins, given->second, 0);
      if (!project.complete) add_read_file();
    } else {
      project.complete = false;
    }
    if (const auto given = keywords_.find("extras_require"); given != keywords_.end())
      add_extras(literal_at(given->second));
    result_.project = std::move(project);
    return std::move(result_);
  }

 private:
  const SetupToken& at(std::size_t index) const {
    static const SetupToken kEnd{.depth = -1};
    return index < tokens_.size() ? tokens_[index] : kEnd;
  }

  PlacedText placed(const SetupToken& token) const { return placed_at(token.text, {path_, token.line, token.column}); }

  /// Follows a name to where it is first assigned.
  std::size_t literal_at(std::size_t index) const {
    const auto name = at(index).is_string ? names_.end() : names_.find(at(index).text);
    return name == names_.end() ? index : name->second.front();
  }

  /// The keyword's string in the call of `setup`, where other calls may have the same keyword.
  std::string text_of(std::string_view keyword) const {
    bool within = false;
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i].depth == 0 && tokens_[i].is("(")) within = at(i - 1).is("setup");
      if (!within || tokens_[i].depth != 1 || !tokens_[i].is(keyword) || !at(i + 1).is("=")) continue;
      return std::string(at(literal_at(i + 2)).is_string ? at(literal_at(i + 2)).text : "");
    }
    return {};
  }

  /// Adds the literal items of lists, and of names of lists, that are joined by `+`. Returns whether that is all.
  bool add_list(std::vector<Pin>& pins, std::size_t index, int depth) {
    bool complete = true;
    for (;; index += 2) {
      if (depth > kDeepestSetupName || ++steps_ > kMostSetupSteps) return false;
      const SetupToken& first = at(index);
      if (first.is("[") || first.is("(")) {
        if (!add_items(pins, index)) complete = false;
      } else if (const auto name = names_.find(first.text); !first.is_string && name != names_.end()) {
        if (!add_list(pins, name->second.front(), depth + 1) || name->second.size() > 1) complete = false;
      } else {
        return false;
      }
      const SetupToken& next = at(index + 1);
      if (next.is("+")) continue;
      return complete && (next.is(",") || next.depth < first.depth || (first.depth == 0 && next.line > at(index).line));
    }
  }

  /// Leaves `index` at the closing bracket.
  bool add_items(std::vector<Pin>& pins, std::size_t& index) {
    const int depth = at(index).depth + 1;
    bool complete = true;
    for (++index; at(index).depth >= depth && ++steps_ <= kMostSetupSteps; ++index) {
      const SetupToken& token = at(index);
      const bool alone = token.is_string && token.depth == depth &&
                         (at(index - 1).is(",") || at(index - 1).depth < depth) &&
                         (at(index + 1).is(",") || at(index + 1).depth < depth);
      if (!alone) {
        complete = complete && token.is(",");
        continue;
      }
      attempt(result_, {path_, token.line}, [&] {
        if (auto pin = requirement_pin(placed(token))) pins.push_back(std::move(*pin));
      });
    }
    return complete;
  }

  void add_extras(std::size_t index) {
    if (!at(index).is("{")) return;
    const int depth = at(index).depth + 1;
    for (++index; at(index).depth >= depth; ++index) {
      if (at(index).depth > depth || !at(index).is_string || !at(index + 1).is(":") || contains(at(index).text, ":"))
        continue;
      Section extra{{}, normalize_name(at(index).text)};
      add_list(extra.pins, index + 2, 0);
      result_.sections.push_back(std::move(extra));
    }
  }

  /// A computed list most often comes from the `requirements.txt` that the file names.
  void add_read_file() {
    const auto named = std::ranges::find_if(tokens_, [](const SetupToken& token) {
      return token.is_string && (token.text == "requirements.txt" || token.text == "./requirements.txt");
    });
    if (named != tokens_.end()) result_.options.push_back({"--requirement", placed(*named)});
  }

  const std::string& path_;
  std::vector<SetupToken> tokens_;
  /// Where each keyword's value starts, and each value that a name is given; a change counts as a value of nothing.
  std::map<std::string_view, std::size_t> keywords_;
  std::map<std::string_view, std::vector<std::size_t>> names_;
  std::size_t steps_ = 0;
  FilePins result_;
};

}  // namespace

FilePins read_setup_py(const PinFile& file, const Config& /*config*/) {
  return SetupReader(file).read();
}

}  // namespace abibot
