#include "bot/pins/pip.hpp"

#include <algorithm>
#include <array>

#include "abibot/error.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/url.hpp"
#include "bot/version/requirement.hpp"

namespace abibot {
namespace {

/// The options of pip and uv that take a value, by their long names.
constexpr std::string_view kPipValueOptions =
    " --abi --allow-insecure-host --build-constraint --build-constraints --cache-dir --cert --client-cert --config-file"
    " --config-setting --config-settings --constraint --constraints --default-index --default-timeout --directory"
    " --editable --exclude-newer --excludes --exists-action --extra --extra-index-url --find-links --global-option"
    " --group --hash --implementation --index --index-strategy --index-url --install-option --keyring-provider"
    " --link-mode --log --no-binary --no-build-isolation-package --only-binary --override --overrides --platform"
    " --prefix --prerelease --progress-bar --project --proxy --python --python-platform --python-version"
    " --refresh-package --reinstall-package --report --requirement --requirements --resolution --retries --root"
    " --root-user-action --src --target --timeout --torch-backend --trusted-host --upgrade-package --upgrade-strategy"
    " --use-deprecated --use-feature --all-releases --only-final ";
constexpr std::string_view kRequirementsFlags = " --no-index --pre --prefer-binary --require-hashes --no-deps ";
constexpr std::array<std::pair<char, std::string_view>, 9> kPipShortOptions = {{{'r', "--requirement"},
                                                                                {'c', "--constraint"},
                                                                                {'e', "--editable"},
                                                                                {'i', "--index-url"},
                                                                                {'f', "--find-links"},
                                                                                {'t', "--target"},
                                                                                {'p', "--python"},
                                                                                {'P', "--upgrade-package"},
                                                                                {'C', "--config-settings"}}};

struct PipArguments {
  std::vector<PlacedText> requirements;
  std::vector<Include> includes;
  IndexOptions index;
  std::vector<std::string> hashes;
  bool no_deps = false;
  /// The first option that a requirements file may not hold or that lacks its value, as a cause.
  std::string fault;

  void take(std::string_view option, const PlacedText& value) {
    const bool constraint = option.starts_with("--constraint");
    if (constraint || option.starts_with("--requirement")) {
      includes.push_back({value.text, value.locate(0), constraint});
    }
    if (option == "--index-url" || option == "--default-index") index.index_url = value.text;
    if (option == "--extra-index-url" || option == "--index") add_once(index.extra_index_urls, value.text);
    if (option == "--find-links") add_once(index.find_links, value.text);
    if (option == "--hash") hashes.push_back(lower(value.text));
    index.no_index |= option == "--no-index";
    index.pre |= option == "--pre" || (option == "--prerelease" && value.text == "allow");
    no_deps |= option == "--no-deps" || option == "--no-dependencies";
  }
};

/// An option's long name, and where its value starts within the word if it is written there.
std::pair<std::string, std::size_t> pip_option(const std::string& word) {
  if (word.starts_with("--")) {
    const auto sign = word.find('=');
    return {word.substr(0, sign), sign == std::string::npos ? sign : sign + 1};
  }
  // Flags may come first, as in `-Uqr FILE`.
  for (std::size_t i = 1; i < word.size(); ++i) {
    for (const auto& [letter, name] : kPipShortOptions) {
      if (word[i] == letter) return {std::string(name), i + 1 < word.size() ? i + 1 : std::string::npos};
    }
  }
  return {word, std::string::npos};
}

PipArguments parse_pip_arguments(const std::vector<PlacedText>& words, IndexOptions index) {
  PipArguments parsed{.index = std::move(index)};
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->text.starts_with('-')) {
      parsed.requirements.push_back(*word);
      continue;
    }
    const auto [option, value_start] = pip_option(word->text);
    const auto blame = [&, name = code(shorten(option, 80))](std::string_view cause) {
      if (parsed.fault.empty()) parsed.fault = name + std::string(cause);
    };
    if (!contains(kPipValueOptions, " " + option + " ")) {
      if (!contains(kRequirementsFlags, " " + option + " ")) blame(" is no option of a requirements file");
      parsed.take(option, {});
    } else if (value_start != std::string::npos) {
      parsed.take(option, word->substr(value_start));
    } else if (std::next(word) != words.end()) {
      parsed.take(option, *++word);
    } else {
      blame(" needs a value");
    }
  }
  return parsed;
}

/// Splits at white space outside quotes, and drops the quotes.
std::vector<PlacedText> option_words(const PlacedText& line) {
  std::vector<PlacedText> words;
  const std::string& text = line.text;
  for (auto at = text.find_first_not_of(" \t"); at != std::string::npos; at = text.find_first_not_of(" \t", at)) {
    PlacedText& word = words.emplace_back();
    while (at < text.size() && text[at] != ' ' && text[at] != '\t') {
      const bool quoted = text[at] == '"' || text[at] == '\'';
      const auto end = quoted ? text.find(text[at], at + 1) : std::min(text.find_first_of(" \t\"'", at), text.size());
      if (end == std::string::npos) throw Error("a quote is not closed");
      const std::size_t start = quoted ? at + 1 : at;
      word.append(line.substr(start, end - start));
      at = quoted ? end + 1 : end;
    }
  }
  return words;
}

/// Whether the text is a URL or path, and not a name that may have a URL after it.
bool is_bare_address(std::string_view text) {
  const auto head = trim(text.substr(0, text.find_first_of("@;[=<>")));
  const bool archive = head.ends_with(".whl") || head.ends_with(".tar.gz") || head.ends_with(".zip");
  return archive || head.starts_with('.') || head.find_first_of("/\\:") != std::string_view::npos;
}

/// The distribution that a wheel's file name or an `#egg=` names; empty if neither does.
std::string distribution_at(std::string_view address) {
  if (const auto egg = address.find("egg="); egg != std::string_view::npos && contains(address.substr(0, egg), "#")) {
    const auto name = address.substr(egg + 4);
    return normalize_name(name.substr(0, name.find_first_of("&[=")));
  }
  const auto file = base_name(address.substr(0, address.find_first_of("#?[")));
  if (!file.ends_with(".whl") || !contains(file, "-") || contains(file, "*")) return {};
  return normalize_name(file.substr(0, file.find('-')));
}

std::optional<Pin> address_pin(const PlacedText& placed) {
  const std::string_view text = placed.text;
  const auto marker = text.find(is_url(trim(text)) ? "; " : ";");
  const auto address = trim(text.substr(0, marker));
  const std::string name = distribution_at(address);
  if (name.empty() || is_unresolved(address)) return std::nullopt;
  const std::string condition(marker == std::string_view::npos ? "" : text.substr(marker));
  return Pin{.name = name,
             .location = placed.locate(static_cast<std::size_t>(address.data() - text.data())),
             .url = std::string(address),
             .marker = parse_requirement(name + condition).marker};
}

}  // namespace

std::optional<Pin> requirement_pin(const PlacedText& requirement) {
  if (is_bare_address(requirement.text)) return address_pin(requirement);
  if (is_unresolved(requirement.text)) return std::nullopt;
  Requirement parsed = parse_requirement(requirement.text);
  if (parsed.url.starts_with("file:") && !parsed.url.ends_with(".whl")) return std::nullopt;
  std::string& text = parsed.specifier;
  if (!requirement.unbroken(parsed.offset, text.size()) && text.starts_with("==") &&
      text.find_first_of("=,* ", 2) == std::string::npos) {
    text.erase(0, 2);
    parsed.offset += 2;
  }
  Pin pin{.name = parsed.name,
          .text = text,
          .location = requirement.locate(parsed.offset),
          .url = parsed.url,
          .extras = parsed.extras,
          .marker = parsed.marker};
  if (!requirement.unbroken(parsed.offset, text.size())) pin.location.column = 0;
  return pin;
}

void add_pip_install(FilePins& file, const std::vector<PlacedText>& arguments, int step, IndexOptions index) {
  PipArguments parsed = parse_pip_arguments(arguments, std::move(index));
  const auto share = [&](auto& item) {
    item.index = parsed.index;
    item.no_deps = parsed.no_deps;
    item.step = step;
  };
  for (Include& include : parsed.includes) {
    if (!include.path.empty()) share(file.includes.emplace_back(std::move(include)));
  }
  for (const PlacedText& word : parsed.requirements) {
    try {
      // A wheel at a path is one that the build has made or fetched.
      auto pin = requirement_pin(word);
      if (pin && (pin->url.empty() || is_url(pin->url) || pin->url.starts_with("git+"))) {
        share(file.pins.emplace_back(std::move(*pin)));
      }
    } catch (const Error&) {
      continue;
    }
  }
}

void add_requirements_line(FilePins& file, const PlacedText& line) {
  const std::string_view text = trim(line.text);
  const std::size_t options =
      text.starts_with('-') ? 0 : std::min({line.text.find(" --"), line.text.find("\t--"), line.text.size()});
  PipArguments parsed = parse_pip_arguments(option_words(line.substr(options)), file.index);
  if (!parsed.fault.empty()) throw Error(parsed.fault);
  if (options == 0) {
    file.index = parsed.index;
    extend(file.includes, parsed.includes);
  } else if (auto pin = requirement_pin(line.substr(0, options))) {
    std::ranges::copy_if(parsed.hashes, std::back_inserter(pin->hashes),
                         [](const std::string& hash) { return hash.starts_with("sha256:"); });
    file.pins.push_back(std::move(*pin));
  }
}

}  // namespace abibot
