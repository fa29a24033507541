#include "bot/formats/installer_options.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// The options of pip and uv that take a value.
constexpr std::string_view kValueOptions =
    " --abi --all-releases --allow-insecure-host --build-constraint --build-constraints --build-option --cache-dir"
    " --cert --client-cert --color --config-file --config-setting --config-settings --config-settings-package"
    " --constraint --default-timeout --dest --directory --editable --env-file --exclude-newer --exclude-newer-package"
    " --excludes --exists-action --extra --extra-index-url --find-links --fork-strategy --format --global-option"
    " --group --hash --implementation --index --index-strategy --index-url --install-dir --install-option"
    " --keyring-provider --link-mode --log --no-binary --no-binary-package --no-build-isolation-package"
    " --no-build-package --no-emit-package --no-extra --no-group --no-install-package --no-sources-package"
    " --only-binary --only-final --only-group --out-dir --outdir --output-file --override --package --platform"
    " --prefix --prerelease --preview-features --progress-bar --project --project-environment --prompt --proxy --python"
    " --python-platform --python-preference --python-version --refresh-package --reinstall-package --report"
    " --requirement --requirements-from-script --resolution --resume-retries --retries --root --root-user-action --src"
    " --target --timeout --torch-backend --trusted-host --upgrade-package --upgrade-strategy --use-deprecated"
    " --use-feature --wheel-dir --with --with-requirements ";
constexpr std::string_view kListOptions =
    " --constraint --extra-index-url --find-links --index --no-binary --only-binary --override --requirement ";
constexpr std::string_view kRequirementsFlags = " --no-index --pre --prefer-binary --require-hashes --no-deps ";

constexpr std::array<std::pair<std::string_view, std::string_view>, 13> kOptionSpellings = {
    {{"--constraints", "--constraint"},
     {"--overrides", "--override"},
     {"--requirements", "--requirement"},
     {"--default-index", "--index-url"},
     {"--pypi-url", "--index-url"},
     // pip takes any unambiguous start of an option, and this is the one that people write.
     {"--extra-index", "--extra-index-url"},
     {"--uploaded-prior-to", "--exclude-newer"},
     {"--no-dependencies", "--no-deps"},
     {"--force-reinstall", "--reinstall"},
     {"--force", "--reinstall"},
     {"--ignore-installed", "--reinstall"},
     {"--system-python", "--system"},
     {"--no-dep", "--no-deps"}}};
constexpr std::array<std::pair<char, std::string_view>, 15> kShortOptions = {{{'r', "--requirement"},
                                                                              {'c', "--constraint"},
                                                                              {'e', "--editable"},
                                                                              {'i', "--index-url"},
                                                                              {'f', "--find-links"},
                                                                              {'t', "--target"},
                                                                              {'p', "--python"},
                                                                              {'P', "--upgrade-package"},
                                                                              {'C', "--config-settings"},
                                                                              {'w', "--wheel-dir"},
                                                                              {'d', "--dest"},
                                                                              {'o', "--output-file"},
                                                                              {'b', "--build-constraint"},
                                                                              {'U', "--upgrade"},
                                                                              {'I', "--reinstall"}}};

bool is_listed(std::string_view list, const std::string& name) {
  return contains(list, " " + name + " ");
}

std::string usual_spelling(std::string_view name) {
  const auto* found = std::ranges::find(kOptionSpellings, name, [](const auto& entry) { return entry.first; });
  return std::string(found == kOptionSpellings.end() ? name : found->second);
}

/// The options that one word names, as `-Uqr` does two, and where the last one's value starts if it is in the word.
std::pair<std::vector<std::string>, std::size_t> options_in_word(const std::string& word) {
  if (word.starts_with("--")) {
    const auto sign = word.find('=');
    return {{usual_spelling(word.substr(0, sign))}, sign == std::string::npos ? sign : sign + 1};
  }
  std::vector<std::string> names;
  for (std::size_t i = 1; i < word.size(); ++i) {
    const auto* found = std::ranges::find(kShortOptions, word[i], [](const auto& entry) { return entry.first; });
    if (found == kShortOptions.end()) continue;
    if (!is_listed(kValueOptions, names.emplace_back(found->second))) continue;
    return {names, i + 1 == word.size() ? std::string::npos : word[i + 1] == '=' ? i + 2 : i + 1};
  }
  if (names.empty()) names.push_back(word);
  return {names, std::string::npos};
}

}  // namespace

InstallerArguments parse_installer_arguments(std::span<const PlacedText> words, bool until_operand) {
  InstallerArguments parsed;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (word->text == "--") continue;
    if (!word->text.starts_with('-') || (until_operand && !parsed.operands.empty())) {
      parsed.operands.push_back(*word);
      continue;
    }
    const auto [names, value_start] = options_in_word(word->text);
    for (const std::string& name : names) {
      const auto blame = [&](std::string_view cause) {
        if (parsed.fault.empty()) parsed.fault = code(shorten(name, 80)) + std::string(cause);
      };
      if (!is_listed(kValueOptions, name)) {
        if (!is_listed(kRequirementsFlags, name)) blame(" is no option of a requirements file");
        parsed.options.push_back({name});
      } else if (value_start != std::string::npos) {
        parsed.options.push_back({name, word->substr(value_start)});
      } else if (std::next(word) != words.end()) {
        parsed.options.push_back({name, *++word});
      } else {
        blame(" needs a value");
      }
    }
  }
  return parsed;
}

std::vector<InstallerOption> options_of_setting(std::string_view key, const PlacedText& value,
                                                InstallerOption::Origin origin) {
  const std::string name = usual_spelling("--" + replace_all(lower(key), "_", "-"));
  const auto text = trim(value.text);
  std::vector<InstallerOption> options;
  if (is_listed(kListOptions, name)) {
    for (const auto word : split_words(text)) options.push_back({name, value.part(word), origin});
  } else if (is_listed(kValueOptions, name)) {
    if (!text.empty()) options.push_back({name, value.part(text), origin});
  } else {
    const bool on = has(std::array{"1", "true", "yes", "on"}, lower(text));
    if (on) options.push_back({name, {}, origin});
  }
  return options;
}

std::vector<InstallerOption> read_pip_conf(const PlacedText& text) {
  std::map<std::string, std::map<std::string, PlacedText>> sections;
  std::string section;
  PlacedText* value = nullptr;
  for (const auto line : split_lines(text.text)) {
    const auto content = trim(line);
    if (content.empty() || content.starts_with('#') || content.starts_with(';')) continue;
    const auto sign = content.find_first_of("=:");
    if (content.starts_with('[')) {
      section = content;
      value = nullptr;
    } else if (value != nullptr && content.data() != line.data() &&
               (sign == std::string_view::npos || content[sign] == ':')) {
      value->append(text.part(line));
    } else if (sign != std::string_view::npos) {
      value = &sections[section][replace_all(lower(trim(content.substr(0, sign))), "_", "-")];
      *value = text.part(content.substr(sign + 1));
    }
  }
  auto& settings = sections["[install]"];
  settings.merge(sections["[global]"]);
  std::vector<InstallerOption> options;
  for (const auto& [key, written] : settings) {
    extend(options, options_of_setting(key, written, InstallerOption::Origin::configuration));
  }
  return options;
}

std::vector<PlacedText> option_values(const std::vector<InstallerOption>& options, std::string_view name) {
  std::vector<PlacedText> values;
  for (const InstallerOption& option : options) {
    if (option.name == name) values.push_back(option.value);
  }
  return values;
}

bool has_option(const std::vector<InstallerOption>& options, std::string_view name) {
  return std::ranges::find(options, name, &InstallerOption::name) != options.end();
}

std::string option_text(const std::vector<InstallerOption>& options, std::string_view name) {
  const auto found = std::ranges::find(options.rbegin(), options.rend(), name, &InstallerOption::name);
  return found == options.rend() ? "" : found->value.text;
}

}  // namespace abibot
