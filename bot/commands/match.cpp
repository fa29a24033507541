#include "bot/commands/match.hpp"

#include <string>
#include <vector>

#include "bot/environment/local/arguments.hpp"

namespace abibot {

MatchReport match_consumer(const Sources& sources, const std::string& consumer,
                           const std::vector<std::string>& providers, const ReleaseChoice& choice) {
  if (consumer.empty()) throw Error("the consumer's name is empty", Error::Kind::usage);
  const Readers readers(sources);
  const GivenEnvironment given = open_arguments(readers, consumer, providers);
  if (!given.complete) {
    return {.summary = "No release was tried, since not everything could be read.",
            .unchecked = given.report.unchecked};
  }
  return enumerate_releases(readers, given.environment, given.consumers, choice);
}

}  // namespace abibot
