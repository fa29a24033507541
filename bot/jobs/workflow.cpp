#include "bot/jobs/workflow.hpp"

#include <array>
#include <fstream>

#include <fmt/format.h>

#include "analyzers/base/secrets/secrets.hpp"
#include "analyzers/base/system/environment.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/jobs/check.hpp"

namespace abibot {
namespace {

std::string command_data(std::string_view text) {
  return replace_all(replace_all(replace_all(replace_all(text, "%", "%25"), "\r", "%0D"), "\n", "%0A"), "##[", "## [");
}

std::string command_property(std::string_view text) {
  return replace_all(replace_all(command_data(text), ":", "%3A"), ",", "%2C");
}

void append_to_runner_file(const char* variable, std::string_view text) {
  const std::string path = environment_variable(variable);
  if (path.empty()) return;
  std::ofstream file(path, std::ios::app | std::ios::binary);
  if (!(file << conceal(text) << std::flush)) throw system_error(fmt::format("cannot write {} ({})", path, variable));
}

}  // namespace

bool in_workflow() {
  return environment_variable("GITHUB_ACTIONS") == "true" || !environment_variable("GITHUB_STEP_SUMMARY").empty();
}

// A command is `::` at the start of a line, after any white space, or the older `##[` anywhere in it. A line ends at a
// carriage return too, and white space includes Unicode's.
std::string without_workflow_commands(std::string_view text) {
  std::string safe;
  bool line_start = true;
  for (const char byte : replace_all(text, "##[", "## [")) {
    if (line_start && byte == ':') safe += '.';
    safe += byte;
    const auto value = static_cast<unsigned char>(byte);
    line_start = byte == '\n' || byte == '\r' || (line_start && (value <= ' ' || value >= 0x80));
  }
  return safe;
}

std::string annotation_command(const Annotation& annotation) {
  constexpr std::array<std::string_view, 3> kCommands = {"notice", "warning", "error"};
  const std::string line = annotation.location.line > 0 ? fmt::format(",line={}", annotation.location.line) : "";
  return fmt::format("::{} file={}{},title={}::{}\n", kCommands.at(static_cast<std::size_t>(annotation.severity)),
                     command_property(annotation.location.file), line, command_property(annotation.title),
                     command_data(annotation.message));
}

std::string report_to_workflow(const StandaloneResult& result) {
  if (!result.review) return {};
  const Analysis& analysis = result.review->analysis;
  const Verdict outcome = verdict(analysis.report);
  append_to_runner_file("GITHUB_STEP_SUMMARY", result.summary + "\n");
  append_to_runner_file("GITHUB_OUTPUT",
                        fmt::format("verdict={}\nblocks={}\n", to_string(outcome),
                                    check_state(analysis.report, analysis.fail_on) == Check::State::failed));
  std::string commands;
  if (result.review->annotated) return commands;
  for (const Annotation& annotation : annotations_of(analysis.report)) commands += annotation_command(annotation);
  return commands;
}

void pass_workflow_step() {
  append_to_runner_file("GITHUB_OUTPUT", "blocks=false\n");
}

}  // namespace abibot
