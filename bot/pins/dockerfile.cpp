// A Dockerfile ships its last stage, built for x86-64 with the defaults of its ARGs.

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/pins/dockerfile_syntax.hpp"
#include "bot/pins/pip.hpp"
#include "bot/pins/pip_command.hpp"
#include "bot/pins/reader.hpp"
#include "bot/pins/shell_flow.hpp"

namespace abibot {
namespace {

constexpr std::size_t kMostDockerStages = 1000;
constexpr std::string_view kLibraryPathVariable = "LD_LIBRARY_PATH";

struct DockerStage {
  /// In lower case.
  std::string name;
  std::optional<Pin> image;
  ShellVariables variables;
  /// The variables that ENV sets, which an ARG cannot change.
  std::set<std::string, std::less<>> fixed;
  std::string python;
  /// The folders that were written into ld.so.conf or given to ldconfig, and how many of them it has seen.
  std::vector<std::string> loader_folders;
  std::optional<std::size_t> cached_folders;
  /// The stages whose installs end up in this one, itself included.
  std::set<std::size_t> holds;
};

/// Whether copying this path from another stage brings its installed packages along, as opposed to what it built.
bool is_python_environment(std::string_view path, const DockerStage& from) {
  const std::string folder = "/" + resolve_path({}, path).value_or("?");
  const auto active = from.variables.find("VIRTUAL_ENV");
  const auto name = base_name(folder);
  return (active != from.variables.end() && (active->second.text + "/").starts_with(folder + "/")) ||
         has(std::array{"/", "/usr", "/usr/local", "/usr/local/lib", "/install"}, folder) ||
         has(std::array{"site-packages", "dist-packages", ".local", "env"}, name) || name.starts_with("python3") ||
         contains(name, "venv") || contains(name, "conda");
}

/// Follows `echo FOLDER > /etc/ld.so.conf.d/NAME` and `ldconfig [FOLDER...]`.
void note_loader_folders(const std::vector<PlacedText>& words, bool configures_loader, DockerStage& stage) {
  const auto program = base_name(words[words.size() > 1 && words[0].text == "sudo" ? 1 : 0].text);
  const bool prints = configures_loader && (program == "echo" || program == "printf");
  if (!prints && program != "ldconfig") return;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (!prints && words[i].text.starts_with('-') && words[i].text != "-v") return;
    const std::string lines = replace_all(words[i].text, "\\n", "\n");
    for (const auto line : split_words(lines)) {
      if (line.starts_with('/') || line.starts_with('$')) stage.loader_folders.emplace_back(line);
    }
  }
  if (!prints) stage.cached_folders = stage.loader_folders.size();
}

std::vector<PlacedText> words_of_instruction(const PlacedText& arguments, const ShellVariables& variables) {
  std::vector<PlacedText> words;
  for (ShellCursor cursor(arguments, variables); cursor.skip_blanks(), !cursor.rest().empty();) {
    words.push_back(cursor.word(" \t"));
  }
  return words;
}

/// What RUN gives the shell: without its own flags, and for `["pip", "install"]` without the brackets and commas.
PlacedText script_of_run(const DockerInstruction& run) {
  const ShellVariables none;
  ShellCursor cursor(run.arguments, none);
  while (cursor.skip_blanks(), cursor.rest().starts_with("--")) cursor.word(" \t");
  const auto command = cursor.rest();
  const auto program = base_name(command.substr(0, command.find_first_of(" \t<")));
  if (!run.here_document.text.empty() && has(std::array{"", "sh", "bash"}, program)) return run.here_document;

  PlacedText script = run.arguments.substr(run.arguments.text.size() - command.size());
  const bool is_list = command.starts_with('[') && trim(command.substr(1)).starts_with('"') && contains(command, ",");
  if (!is_list || !trim(command).ends_with(']') || contains(command, "\" ] ")) return script;
  bool quoted = false;
  for (std::size_t i = 0; i < script.text.size(); ++i) {
    char& c = script.text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == '[' || c == ',' || c == ']')) c = ' ';
  }
  return script;
}

class DockerfileReader {
 public:
  DockerfileReader(const PinFile& file, const Config& config) : config_(config), syntax_(parse_dockerfile(file)) {
    const Location start{file.path, 1, 1};
    globals_["TARGETARCH"].append("amd64", start);
    globals_["TARGETPLATFORM"].append("linux/amd64", start);
    globals_["TARGETOS"].append("linux", start);
    blank_.variables[std::string(kLibraryPathVariable)].append("$" + std::string(kLibraryPathVariable), start);
  }

  FilePins read() && {
    for (const auto& instruction : syntax_.instructions) {
      const std::string& keyword = instruction.keyword;
      if (keyword == "from") read_from(instruction.arguments);
      if (keyword == "arg") read_arg(instruction.arguments);
      if (keyword == "env") read_env(instruction.arguments);
      if (keyword == "copy") read_copy(instruction.arguments);
      if (keyword == "run") follow(script_of_run(instruction), instruction.conditional, 0);
    }
    collect();
    return std::move(result_);
  }

 private:
  /// A fragment of a template may lack its FROM.
  DockerStage& stage() {
    if (stages_.empty()) open_stage(blank_);
    return stages_.back();
  }

  void open_stage(DockerStage stage) {
    if (stages_.size() == kMostDockerStages) {
      throw Error(fmt::format("it has more than the limit of {} stages", kMostDockerStages));
    }
    stage.holds.insert(stages_.size());
    stages_.push_back(std::move(stage));
    installs_.emplace_back();
  }

  const DockerStage* find_stage(std::string_view name) const {
    const auto found = std::ranges::find(stages_.rbegin(), stages_.rend(), lower(name), &DockerStage::name);
    return found != stages_.rend() && !name.empty() ? &*found : nullptr;
  }

  void read_from(const PlacedText& arguments) {
    auto words = words_of_instruction(arguments, globals_);
    std::erase_if(words, [](const PlacedText& word) { return word.text.starts_with("--"); });
    const PlacedText base = words.empty() ? PlacedText() : words.front();
    const DockerStage* parent = find_stage(base.text);
    DockerStage next = parent != nullptr ? *parent : blank_;
    next.name = words.size() > 2 && lower(words[1].text) == "as" ? lower(words[2].text) : "";
    // In a template, a bare name is a stage of another fragment.
    const bool bare = base.text.find_first_of(":/@") == std::string::npos;
    if (parent == nullptr && !base.text.empty() && base.text != "scratch" && !(syntax_.templated && bare)) {
      next.image = image_pin(base.text, base.locate(0));
      if (next.image && !next.image->text.empty()) {
        const auto size = next.image->text.size();
        next.image->location = base.locate(base.text.size() - size);
        if (!base.unbroken(base.text.size() - size, size)) next.image->location.column = 0;
      }
    }
    open_stage(std::move(next));
  }

  void note_variable(std::string_view name, const PlacedText& value) {
    if (const auto pin = variable_pin(name, value, config_)) named_.push_back(*pin);
  }

  void read_arg(const PlacedText& arguments) {
    ShellVariables& variables = stages_.empty() ? globals_ : stage().variables;
    for (const auto& word : words_of_instruction(arguments, variables)) {
      const auto equals = word.text.find('=');
      const std::string name = word.text.substr(0, equals);
      if (!stages_.empty() && stage().fixed.contains(name)) continue;
      if (equals != std::string::npos) {
        note_variable(name, variables[name] = word.substr(equals + 1));
      } else if (globals_.contains(name)) {
        variables[name] = globals_.at(name);
      }
    }
  }

  void read_env(const PlacedText& arguments) {
    const auto set = [&](const std::string& name, PlacedText value) {
      stage().fixed.insert(name);
      note_variable(name, stage().variables[name] = std::move(value));
    };
    const auto words = words_of_instruction(arguments, stage().variables);
    if (!words.empty() && !contains(words.front().text, "=")) {
      ShellCursor cursor(arguments, stage().variables);
      cursor.skip_blanks();
      cursor.word(" \t");
      cursor.skip_blanks();
      return set(words.front().text, cursor.word({}));
    }
    for (const auto& word : words) {
      const auto equals = word.text.find('=');
      if (equals != std::string::npos) set(word.text.substr(0, equals), word.substr(equals + 1));
    }
  }

  void read_copy(const PlacedText& arguments) {
    constexpr std::string_view kFrom = "--from=";
    const auto words = words_of_instruction(arguments, stage().variables);
    const DockerStage* from = nullptr;
    for (std::size_t i = 0; i + 1 < words.size(); ++i) {
      const std::string_view word = words[i].text;
      if (word.starts_with(kFrom)) {
        const auto number = parse_unsigned(word.substr(kFrom.size()));
        from = number && *number < stages_.size() ? &stages_[*number] : find_stage(word.substr(kFrom.size()));
      } else if (from != nullptr && from != &stage() && !word.starts_with("--") && is_python_environment(word, *from)) {
        stage().holds.insert(from->holds.begin(), from->holds.end());
      }
    }
  }

  void follow(const PlacedText& script, bool conditional, int depth) {
    ShellVariables& variables = stage().variables;
    const bool configures_loader = contains(script.text, "/etc/ld.so.conf");
    const auto command = [&](const std::vector<PlacedText>& words) {
      const bool nested = words.size() > 2 && has(std::array{"sh", "bash"}, base_name(words.front().text)) &&
                          words[words.size() - 2].text.starts_with('-') && words[words.size() - 2].text.ends_with('c');
      if (nested && depth == 0) follow(words.back(), conditional, depth + 1);
      note_loader_folders(words, configures_loader, stage());
      if (auto python = python_of_command(words); !python.empty()) stage().python = std::move(python);
      const auto pip = as_pip_command(words, variables);
      if (pip) add_pip_install(conditional ? conditional_ : installs_.back(), pip->arguments, ++step_, pip->index);
      return pip.has_value();
    };
    follow_shell(script, variables, {[&](auto name, const auto& value) { note_variable(name, value); }, command});
  }

  void collect() {
    const DockerStage& last = stage();
    result_.image = last.image;
    result_.python = last.python;
    if (last.fixed.contains(kLibraryPathVariable)) {
      extend(result_.library_path, split(last.variables.find(kLibraryPathVariable)->second.text, ':'));
    }
    if (last.cached_folders) result_.ldconfig.emplace(last.loader_folders).resize(*last.cached_folders);
    result_.listed = conditional_.pins;
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      if (stages_[i].image && stages_[i].image != last.image) add_once(result_.listed, *stages_[i].image);
      extend(last.holds.contains(i) ? result_.pins : result_.listed, installs_[i].pins);
      if (!last.holds.contains(i)) continue;
      extend(result_.includes, installs_[i].includes);
      extend(result_.problems, installs_[i].problems);
    }
    // A variable that an install uses is that install's pin, with its options.
    std::set<std::tuple<PinKind, std::string, int>> known;
    for (const auto* pins : {&result_.pins, &result_.listed}) {
      for (const Pin& pin : *pins) known.emplace(pin.kind, pin.name, pin.location.line);
    }
    for (const Pin& pin : named_) {
      if (known.emplace(pin.kind, pin.name, pin.location.line).second) result_.pins.push_back(pin);
    }
  }

  const Config& config_;
  DockerSyntax syntax_;
  ShellVariables globals_;
  DockerStage blank_;
  std::vector<DockerStage> stages_;
  /// What each stage installs itself, and what a template installs only in some of its renderings.
  std::vector<FilePins> installs_;
  FilePins conditional_;
  /// The pins of the variables that the catalogue names.
  std::vector<Pin> named_;
  int step_ = 0;
  FilePins result_;
};

}  // namespace

FilePins read_dockerfile(const PinFile& file, const Config& config) {
  return DockerfileReader(file, config).read();
}

}  // namespace abibot
