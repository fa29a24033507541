#include "bot/jobs/slash_command.hpp"

#include "bot/jobs/record.hpp"

namespace abibot {

void slash_command_fuzz(std::string_view input) {
  read_slash_commands(input);
  read_record("<!-- abibot:record " + std::string(input));
}

}  // namespace abibot
