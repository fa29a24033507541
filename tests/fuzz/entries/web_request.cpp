#include <algorithm>

#include "bot/service/delivery.hpp"

namespace abibot {

/// The first line is the event's name.
void web_request_fuzz(std::string_view input) {
  const auto name = input.substr(0, input.find('\n'));
  const WebRequest request{.headers = {{"x-github-event", std::string(name)}, {"x-gitea-signature", std::string(name)}},
                           .body = std::string(input.substr(std::min(name.size() + 1, input.size())))};
  signature_problem(request, "secret");
  job_of_delivery(request);
}

}  // namespace abibot
