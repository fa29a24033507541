#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/requirement_pin.hpp"
#include "bot/recipe/commands.hpp"
#include "bot/recipe/shell/tools.hpp"
#include "bot/recipe/sources.hpp"

namespace abibot {
namespace {

/// A command's words with each `--name=value` and `--name value` of the table spelled as its short option.
std::vector<PlacedText> with_short_options(std::span<const PlacedText> words,
                                           std::initializer_list<std::pair<std::string_view, char>> table) {
  std::vector<PlacedText> result;
  for (const PlacedText& word : words) {
    const auto name = std::string_view(word.text).substr(0, word.text.find('='));
    const auto* entry = std::ranges::find(table, name, [](const auto& row) { return row.first; });
    result.push_back(entry == table.end() ? word : computed_at(std::string{'-', entry->second}, word.locate(0)));
    if (entry != table.end() && name.size() < word.text.size()) result.push_back(word.substr(name.size() + 1));
  }
  return result;
}

/// Changes the address or the ref of the checkout that holds the folder.
void change_checkout(const Invocation& call, const std::string& folder,
                     const std::function<void(BuildArtifact&)>& change) {
  const BuildArtifact* checkout = call.artifact_at(folder, BuildArtifact::Kind::checkout);
  if (checkout == nullptr) return;
  const DiskFile file = call.stage.disk.find(folder);
  BuildArtifact changed = *checkout;
  change(changed);
  const std::string root =
      absolute_path("/", folder.substr(0, folder.size() - std::min(file.path.size(), folder.size())));
  add_clone(call.session, call.stage.disk, root, changed.url, changed.revision);
}

void run_git(const Invocation& call) {
  const ToolArguments general(call.command.words, "Cc", true);
  if (general.operands.empty()) return;
  const std::string folder = call.shell.absolute(general.value('C'));
  const std::string& verb = general.operands[0].text;
  // The options whose values do not matter all become `-j`.
  const ToolArguments arguments(with_short_options(general.operands, {{"--branch", 'b'},
                                                                      {"--revision", 'b'},
                                                                      {"--depth", 'j'},
                                                                      {"--jobs", 'j'},
                                                                      {"--filter", 'j'},
                                                                      {"--origin", 'j'},
                                                                      {"--config", 'j'},
                                                                      {"--reference", 'j'}}),
                                "bBjco");
  const auto& words = arguments.operands;
  const auto set_revision = [&](const PlacedText& revision) {
    change_checkout(call, folder, [&](BuildArtifact& checkout) {
      checkout.revision = revision.substr(revision.text.starts_with("tags/")     ? 5
                                          : revision.text.starts_with("origin/") ? 7
                                                                                 : 0);
    });
  };
  if (verb == "clone" && !words.empty()) {
    const std::string path = absolute_path(folder, words.size() > 1 ? words[1].text : repository_name(words[0].text));
    add_clone(call.session, call.stage.disk, path, words[0], arguments.placed('b').value_or(PlacedText()));
  } else if (verb == "init" &&
             call.stage.disk.children(absolute_path(folder, words.empty() ? "" : words[0].text)).empty()) {
    add_artifact(call.session, call.stage.disk, absolute_path(folder, words.empty() ? "" : words[0].text),
                 {BuildArtifact::Kind::checkout});
  } else if (verb == "remote" && words.size() > 2 && words[0].text == "add") {
    change_checkout(call, folder, [&](BuildArtifact& checkout) {
      checkout.url = checkout.url.text.empty() ? words[2] : checkout.url;
    });
  } else if (verb == "fetch" && words.size() > 1) {
    call.shell.state.variables["FETCH_HEAD"] = {{words.back()}};
  } else if ((verb == "checkout" || verb == "switch" || verb == "reset") && !words.empty() && words[0].text != "." &&
             !contains(call.text(), " -- ")) {
    set_revision(words[0].text == "FETCH_HEAD" ? call.shell.value("FETCH_HEAD") : words[0]);
  }
}

std::optional<ShellResult> download(const Invocation& call) {
  const bool is_curl = call.program() == "curl";
  const ToolArguments arguments(with_short_options(call.command.words, {{"--output", 'o'},
                                                                        {"--output-document", 'O'},
                                                                        {"--remote-name", 'O'},
                                                                        {"--directory-prefix", 'P'},
                                                                        {"--output-dir", 'P'}}),
                                is_curl ? "oPHuXAdmx" : "OPotTU");
  auto url =
      std::ranges::find_if(arguments.operands, [](const PlacedText& word) { return contains(word.text, "://"); });
  if (url == arguments.operands.end()) url = std::ranges::find_if(arguments.operands, is_unknown, &PlacedText::text);
  if (url == arguments.operands.end()) return ShellResult();
  note_archive(call.session, call.stage, *url);
  const std::string named = arguments.value(is_curl ? 'o' : 'O');
  if (named == "-" || (is_curl && named.empty() && !arguments.has('O'))) {
    call.session.piped_url = *url;
    return ShellResult{.output = computed_at(unknown_value(url->text), call.command.location)};
  }
  const std::string own = percent_decode(base_name(url->text.substr(0, url->text.find('?'))));
  add_artifact(call.session, call.stage.disk,
               absolute_path(call.shell.absolute(arguments.value('P')), named.empty() ? own : named), {.url = *url});
  return ShellResult();
}

void unpack(const Invocation& call) {
  const bool is_tar = call.program() == "tar";
  std::vector<PlacedText> words = with_short_options(
      call.command.words,
      {{"--directory", 'C'}, {"--file", 'f'}, {"--extract", 'x'}, {"--strip-components", 'K'}, {"--strip", 'K'}});
  if (is_tar && words.size() > 1 && !words[1].text.starts_with('-'))
    words[1] = computed_at("-" + words[1].text, call.command.location);
  const ToolArguments arguments(words, is_tar ? "fCK" : "d");
  if (is_tar ? !arguments.has('x') : arguments.operands.empty()) return;
  const std::string file = is_tar ? arguments.value('f') : arguments.operands[0].text;
  const std::string folder = call.shell.absolute(arguments.value(is_tar ? 'C' : 'd'));
  const BuildArtifact* fetched = call.artifact_at(call.shell.absolute(file), BuildArtifact::Kind::download);
  const PlacedText url = fetched != nullptr            ? fetched->url
                         : file.empty() || file == "-" ? call.session.piped_url
                                                       : PlacedText();
  // What is unpacked among the system's files is there to be loaded, not to be compiled.
  if (folder == "/opt" || (lies_in(folder, "/usr") && !contains(folder, "/src") && !folder.ends_with("/bin"))) {
    call.add(CopyFiles{.source = shown(url.text.empty() ? file : url.text), .destination = shown(folder)});
  }
  call.stage.disk.forget_absence();
  if (url.text.empty()) return;
  const BuildArtifact source = archive_source(url);
  const std::string name = repository_name(source.url.text);
  const std::string& revision = source.revision.text;
  const bool is_own_folder = !has(std::array{"/", "/usr", "/usr/local", "/opt", "/tmp"}, folder);
  if (arguments.has('K') && is_own_folder) return add_artifact(call.session, call.stage.disk, folder, source);
  // The archive's top folder is named by custom.
  for (const std::string& top :
       std::set{name + "-" + revision, name + "-" + revision.substr(revision.starts_with('v') ? 1 : 0)}) {
    add_artifact(call.session, call.stage.disk, absolute_path(folder, top), source);
  }
}

}  // namespace

std::optional<ShellResult> run_fetch_command(const Invocation& call) {
  const auto name = call.program();
  if (name == "curl" || name == "wget") return download(call);
  if (name != "git" && name != "tar" && name != "unzip") return std::nullopt;
  name == "git" ? run_git(call) : unpack(call);
  const bool asks =
      name == "git" && call.command.may_fail && !contains(call.text(), "clone") && !contains(call.text(), "checkout");
  return ShellResult{asks ? Truth::maybe : Truth::yes};
}

}  // namespace abibot
