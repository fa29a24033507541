#include "bot/pins/pip_command.hpp"

#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

constexpr std::array kPipLaunchers = {"uv",      "sudo",  "env",   "time",       "exec", "command",
                                      "timeout", "conda", "mamba", "micromamba", "retry"};

/// `stem`, `stem3` or `stem3.12`, in any folder.
bool is_versioned_program(std::string_view word, std::string_view stem) {
  const auto name = base_name(word);
  return name.starts_with(stem) && name.find_first_not_of("0123456789.", stem.size()) == std::string_view::npos;
}

/// `3.12` from `python3.12` or `3.12.4`.
std::string python_minor_in(std::string_view word) {
  const auto name = base_name(word);
  const auto parts = split(name.substr(std::min(name.find('3'), name.size())), '.');
  return parts.size() > 1 && parts[0] == "3" && parse_unsigned(parts[1]) ? "3." + std::string(parts[1]) : "";
}

IndexOptions index_of_environment(const ShellVariables& variables, const std::string& prefix) {
  const auto values = [&](const std::string& name) {
    std::vector<std::string> words;
    const auto variable = variables.find(prefix + name);
    if (variable != variables.end()) extend(words, split_words(variable->second.text));
    std::erase_if(words, is_unresolved);
    return words;
  };
  IndexOptions index{.extra_index_urls = values("EXTRA_INDEX_URL"), .find_links = values("FIND_LINKS")};
  for (const auto* name : {"INDEX_URL", "DEFAULT_INDEX"}) {
    if (const auto urls = values(name); !urls.empty()) index.index_url = urls.front();
  }
  // uv takes `name=url` too.
  for (const auto& url : values("INDEX")) {
    index.extra_index_urls.push_back(url.find('=') < url.find(':') ? url.substr(url.find('=') + 1) : url);
  }
  for (const auto& value : values("NO_INDEX")) index.no_index = has(std::array{"1", "true", "yes", "on"}, lower(value));
  return index;
}

}  // namespace

std::optional<PipCommand> as_pip_command(const std::vector<PlacedText>& words, const ShellVariables& variables) {
  const auto pip = std::ranges::find_if(
      words, [](const PlacedText& word) { return is_versioned_program(word.text, "pip") || word.text == "-mpip"; });
  if (pip == words.end()) return std::nullopt;
  const std::string& first = words.front().text;
  if (pip != words.begin() && !is_versioned_program(first, "python") && !is_unresolved(first) &&
      !has(kPipLaunchers, base_name(first))) {
    return std::nullopt;
  }
  const auto verb = std::find_if(pip, words.end(), [](const PlacedText& word) {
    return has(std::array{"install", "sync", "uninstall", "download", "wheel", "show", "config", "compile"}, word.text);
  });
  if (verb == words.end() || (verb->text != "install" && verb->text != "sync")) return std::nullopt;

  const bool uv = std::any_of(words.begin(), pip, [](const PlacedText& word) { return base_name(word.text) == "uv"; });
  PipCommand command{.index = index_of_environment(variables, uv ? "UV_" : "PIP_")};
  const auto add_option = [&](std::string_view option) {
    command.arguments.emplace_back().append(option, verb->locate(0));
  };
  if (verb->text == "sync") add_option("--no-deps");
  for (auto word = verb + 1; word != words.end(); ++word) {
    if (verb->text == "sync" && word->text.ends_with(".txt") && (word - 1)->text != "-c") add_option("-r");
    command.arguments.push_back(*word);
  }
  return command;
}

std::string python_of_command(const std::vector<PlacedText>& words) {
  const auto has_word = [&](std::string_view word) {
    return std::ranges::find(words, word, &PlacedText::text) != words.end();
  };
  const std::string& first = words.front().text;
  if (is_versioned_program(first, "pip")) return python_minor_in(first);
  if (!has_word("pip") && !has_word("venv")) return {};
  if (is_versioned_program(first, "python")) return python_minor_in(first);
  for (std::size_t i = 1; base_name(first) == "uv" && i < words.size(); ++i) {
    const bool names_python = words[i - 1].text == "--python" || words[i - 1].text == "-p";
    if (names_python || words[i].text.starts_with("--python=")) return python_minor_in(words[i].text);
  }
  return {};
}

}  // namespace abibot
