#include "analyzers/wheel/explain.hpp"

#include <unistd.h>

#include "analyzers/base/system/files.hpp"
#include "bot/cli/command.hpp"
#include "bot/commands/explain.hpp"

namespace abibot {
namespace {

/// Stops just past the limit, which `explain_paste` then refuses. Standard input may be a socket, which has no path.
std::string read_pasted_text(const std::string& file) {
  if (file != "-") return read_file(file, kPasteLimit);
  std::string text;
  std::string piece(1 << 16, '\0');
  while (text.size() <= kPasteLimit) {
    const auto size = TEMP_FAILURE_RETRY(read(STDIN_FILENO, piece.data(), piece.size()));
    if (size < 0) throw system_error("cannot read standard input");
    if (size == 0) break;
    text.append(piece, 0, static_cast<std::size_t>(size));
  }
  return text;
}

}  // namespace

Command explain_command() {
  return {.name = "explain",
          .summary = "Explain a pasted loader or linker error",
          .options = {{.name = "FILE", .help = "The text with the error; - or nothing reads standard input"},
                      {.name = "--with",
                       .value = "PROVIDER",
                       .help = "What is installed: a wheel, an ELF file, a folder, a requirement or docker://IMAGE",
                       .repeated = true}},
          .run = [](const Arguments& arguments) {
            const auto pasted = read_pasted_text(arguments.value("FILE", "-"));
            return print_report(arguments, explain_with(arguments.sources(), pasted, arguments.values("--with")));
          }};
}

}  // namespace abibot
