#include <cstdlib>

#include "bot/forge/event.hpp"

namespace abibot {

void webhook_fuzz(std::string_view input) {
  for (const char* name : {"pull_request", "issue_comment", "merge_group", "check_run", "check_suite"}) {
    const auto event = parse_delivery(name, input);
    if (event && read_event(store_event(*event)) != *event) std::abort();
  }
}

}  // namespace abibot
