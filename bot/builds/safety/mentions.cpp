#include "bot/builds/safety/mentions.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/scope/scope.hpp"
#include "bot/config/encoding.hpp"

namespace abibot {
namespace {

constexpr std::size_t kLongestName = 200;
constexpr std::size_t kMostWordsInName = 5;
constexpr std::string_view kValueEnds = " \t\"'`;)]\\";

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '-' || letter == '.' ||
         letter == '/';
}

void skip_any(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

std::string_view without_comment(std::string_view line) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool opens = line[at] == '#' || line.substr(at, 2) == "//";
    if (opens && (at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t')) return line.substr(0, at);
  }
  return line;
}

bool is_prose(std::string_view line) {
  skip_any(line, " \t-@&\"");
  const std::string first = lower(line.substr(0, line.find_first_of(" \t:=(")));
  if (first == "echo" || first == "printf") return line.find_first_of(">|&") == std::string_view::npos;
  constexpr auto kKeys = std::to_array<std::string_view>(
      {"description", "summary", "label", "message", "print", "help", "name", "key", "if", "uses", "runs-on"});
  return has(kKeys, first) && !contains(line, "version =") && !contains(line, "install");
}

bool holds_version(std::string_view value) {
  for (std::size_t at = 0; at + 2 < value.size(); ++at) {
    if (is_digit(value[at]) && value[at + 1] == '.' && is_digit(value[at + 2])) return true;
    if (value.substr(at, 2) == "cu" && is_digit(value[at + 2])) return true;
  }
  return false;
}

/// The value of `"1.2"`, `${NAME:-1.2}` or `{ version = "1.2" }`.
std::string_view assigned_value(std::string_view rest) {
  skip_any(rest, " \t\"'");
  if (rest.starts_with("${") && contains(rest, ":-")) {
    rest.remove_prefix(rest.find(":-") + 2);
    rest = rest.substr(0, rest.find('}'));
    skip_any(rest, "\"'");
  }
  if (rest.starts_with('{') || rest.starts_with('[')) return rest.substr(0, rest.find_last_not_of(" \t\"',") + 1);
  rest = rest.substr(0, rest.find_first_of(kValueEnds));
  return rest.substr(0, rest.size() - (rest.ends_with(',') ? 1 : 0));
}

/// A version specifier, whose clauses may have spaces between them.
std::string_view specifier(std::string_view rest) {
  std::size_t end = 0;
  while (end < rest.size() && !contains("\"'`;)]\\", rest.substr(end, 1))) {
    if (rest[end] == ' ' && !contains("<>=,", rest.substr(end - 1, 1))) break;
    ++end;
  }
  rest = trim(rest.substr(0, end));
  if (rest.starts_with("==")) skip_any(rest, "= ");
  return rest.substr(0, rest.size() - (rest.ends_with(',') ? 1 : 0));
}

class MentionFinder {
 public:
  explicit MentionFinder(const std::vector<std::string>& names) : names_(names.begin(), names.end()) {}

  std::vector<Mention> find(std::string_view text) {
    for (const std::string_view written : split_lines(text)) {
      ++line_;
      const std::string_view line = without_comment(written);
      if (trim(line).empty() || in_auxiliary_group(line) || read_lock_entry(trim(line)) || is_prose(line)) continue;
      read_line(line);
    }
    return std::move(found_);
  }

 private:
  /// Follows `[table]` headers and the keys that open a list, such as `dev = [`.
  bool in_auxiliary_group(std::string_view line) {
    const std::string_view text = trim(line);
    if (line.starts_with('[') && text.ends_with(']') && !contains(text, " ")) {
      auxiliary_table_ = is_auxiliary_name(text);
      auxiliary_key_ = false;
      locked_name_ = {};
    } else if (const auto equals = text.find("= ["); equals != std::string_view::npos && !auxiliary_key_) {
      auxiliary_key_ = is_auxiliary_name(text.substr(0, equals));
    }
    const bool within = auxiliary_table_ || auxiliary_key_;
    if (text.ends_with(']') || text.ends_with("],")) auxiliary_key_ = false;
    return within;
  }

  /// A lock file states a package's name and version on two lines.
  bool read_lock_entry(std::string_view line) {
    if (line.starts_with("[[")) in_lock_entry_ = true;
    if (!in_lock_entry_) return false;
    if (line.starts_with("name = ")) locked_name_ = assigned_value(line.substr(7));
    if (line.starts_with("version = ") && native_end(name_words(locked_name_)) > 0) {
      add(locked_name_, assigned_value(line.substr(10)));
    }
    return !locked_name_.empty();
  }

  /// How many words come up to the end of the last native name among them; 0 if there is none.
  std::size_t native_end(const std::vector<std::string>& words) const {
    for (std::size_t end = words.size(); end > 0; --end) {
      // System packages spell a library as in `libname2`.
      std::string_view bare = words[end - 1];
      bare = bare.substr(0, bare.find_last_not_of("0123456789") + 1);
      if (names_.contains(bare) || (bare.starts_with("lib") && names_.contains(bare.substr(3)))) return end;
      std::string name;
      for (std::size_t count = 1; count <= std::min(end, kMostWordsInName); ++count) {
        name.insert(0, words[end - count] + (count > 1 ? " " : ""));
        if (names_.contains(name)) return end;
      }
    }
    return 0;
  }

  void read_line(std::string_view line) {
    if (!cloned_.empty() && contains(line, "checkout ") && !contains(line, "://")) {
      std::string_view ref = line.substr(line.find("checkout ") + 9);
      if (ref = assigned_value(ref); !ref.starts_with('-')) add(cloned_, ref);
      cloned_ = {};
    }
    for (std::string_view rest = line; !rest.empty();) {
      const auto size = static_cast<std::size_t>(std::ranges::find_if_not(rest, is_name_letter) - rest.begin());
      const std::string_view name = rest.substr(0, size);
      const std::string_view before = line.substr(0, line.size() - rest.size());
      rest.remove_prefix(std::max<std::size_t>(size, 1));
      if (name.empty() || name.size() > kLongestName) continue;
      if (rest.starts_with("://")) {
        const std::string_view url = rest.substr(3, rest.find_first_of(kValueEnds) - 3);
        read_url(url, line);
        rest.remove_prefix(url.size() + 3);
      } else {
        read_name(name, rest.substr(0, kLongestName),
                  lower(before.substr(before.size() - std::min<std::size_t>(before.size(), 4))));
      }
    }
  }

  void read_url(std::string_view url, std::string_view line) {
    const std::string_view head = line.substr(0, 4 * kLongestName);
    const bool clones = contains(head, "clone ");
    if (clones) cloned_ = {};
    if (native_end(name_words(url.substr(0, kLongestName))) == 0) return;
    const std::string_view host = url.substr(0, url.find('/'));
    const std::string_view path = url.substr(host.size());
    if (holds_version(path) || contains(path, "@")) return add(host, url);
    if (!clones) return;
    cloned_ = url;
    for (const std::string_view option : {" -b ", " --branch ", " --branch=", " checkout "}) {
      const auto at = head.find(option);
      if (at != std::string_view::npos) add(url, assigned_value(head.substr(at + option.size())));
    }
  }

  void read_name(std::string_view name, std::string_view rest, std::string_view before) {
    const auto words = name_words(name);
    const std::size_t end = native_end(words);
    if (end == 0) return;
    if (name.ends_with(".whl")) return add(base_name(name).substr(0, base_name(name).find('-')), base_name(name));
    if (rest.starts_with('[') && contains(rest, "]")) rest.remove_prefix(rest.find(']') + 1);
    const bool tagged = rest.size() > 1 && rest[0] == ':' && std::isalnum(static_cast<unsigned char>(rest[1])) != 0;
    if (tagged && contains(name, "/")) {
      // A GPU vendor's registry also has folders of images for other work.
      const auto parts = split(name, '/');
      const bool by_vendor_alone =
          parts.size() > 3 && end <= name_words(name.substr(0, parts[2].data() - name.data())).size();
      if (!by_vendor_alone) add(name, assigned_value(rest.substr(1)));
      return;
    }

    constexpr auto kRefWords = std::to_array<std::string_view>(
        {"version", "versions", "ver", "ref", "tag", "branch", "commit", "sha", "hash", "rev", "revision", "release"});
    const bool names_ref = has(kRefWords, words.back()) || has(kRefWords, words[std::min(end, words.size() - 1)]);
    const bool is_package = !contains(name, "_") && !contains(name, "/") && name == lower(name) && name[0] != '-';
    const bool spaced = rest.starts_with(' ');
    if (rest.starts_with("\":") || rest.starts_with("':")) rest.remove_prefix(1);
    skip_any(rest, " \t");
    const std::string_view sign = rest.substr(0, rest.find_first_not_of("<>=!~:?"));
    if (has(std::to_array<std::string_view>({"==", "===", ">=", "<=", "~=", "!=", "<", ">"}), sign)) {
      const std::string_view value = specifier(rest);
      const auto digit = value.find_first_not_of("<>=!~ ");
      const bool numbered = digit != std::string_view::npos && is_digit(value[digit]);
      const bool is_name = !before.ends_with('$') && !contains(name, ".") && name == lower(name) && name[0] != '-';
      if (numbered && is_name) add(name, value);
    } else if (has(std::to_array<std::string_view>({"=", ":", ":=", "?="}), sign) ||
               (spaced && names_ref && (before == "set(" || before == "env "))) {
      const std::string_view value = assigned_value(rest.substr(sign.size()));
      const bool numbered = holds_version(value) || (!value.empty() && is_digit(value[0]) && name == lower(name));
      const bool is_reference = names_ref && !value.starts_with('-') && !value.starts_with('+');
      if (!contains(value, "://") &&
          (is_reference || (numbered && (end == words.size() || (is_package && holds_version(value)))))) {
        add(name, value);
      }
    }
  }

  /// A value that is only a variable, or a list of one, moves where the variable is set.
  void add(std::string_view name, std::string_view value) {
    std::string_view first = value;
    skip_any(first, "[]\"' ");
    if (first.empty() || first.starts_with('$') || first.starts_with("{{")) return;
    found_.push_back({std::string(name), shorten(value, 2 * kLongestName), line_});
  }

  std::set<std::string, std::less<>> names_;
  std::vector<Mention> found_;
  int line_ = 0;
  bool auxiliary_table_ = false;
  bool auxiliary_key_ = false;
  bool in_lock_entry_ = false;
  std::string_view locked_name_;
  /// The native repository whose `git checkout` may follow on a later line.
  std::string_view cloned_;
};

}  // namespace

std::vector<std::string> native_names(const Config& config) {
  std::set<std::string> names;
  for (const auto& [name, library] : config.libraries) {
    names.insert(join(name_words(name), " "));
    for (const auto* list : {&library.wheels, &library.crates, &library.companions, &library.backend_wheels,
                             &library.refs, &library.wheel_refs}) {
      for (const std::string& other : *list) names.insert(join(name_words(other), " "));
    }
  }
  names.erase("");
  return {names.begin(), names.end()};
}

std::vector<Mention> find_mentions(std::string_view text, const std::vector<std::string>& names) {
  return MentionFinder(names).find(text);
}

std::string answer_mentions(std::string_view request) {
  const auto [names, files] = decode<std::pair<std::vector<std::string>, std::vector<std::string>>>(request);
  std::vector<std::vector<Mention>> found;
  for (const std::string& bytes : files) {
    try {
      found.push_back(find_mentions(decode_text(bytes), names));
    } catch (const Error&) {
      // Bytes that are no text, such as an installer with an archive behind its script, have no lines.
      found.emplace_back();
    }
  }
  return encode(found);
}

}  // namespace abibot
