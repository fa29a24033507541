#include "bot/render/match.hpp"

#include <algorithm>

#include "bot/cli/command.hpp"
#include "bot/commands/match.hpp"

namespace abibot {
namespace {

Exit print_matching_releases(const Arguments& arguments) {
  const MatchReport report =
      match_consumer(arguments.sources(), arguments.value("CONSUMER"), arguments.values("--with"),
                     {arguments.value("--against"), arguments.value("--python"), arguments.has("--pre")});
  print(render_match(report, arguments.format(), arguments.render_options()));
  const auto count = [&](std::optional<bool> fits) {
    return std::ranges::count(report.releases, fits, &MatchedRelease::fits);
  };
  if (count(true) > 0) return Exit::ok;
  return count(false) > 0 && count(std::nullopt) == 0 && report.unchecked.empty() ? Exit::failed : Exit::incomplete;
}

}  // namespace

Command match_command() {
  return {.name = "match",
          .summary = "Find which releases of a distribution fit a wheel or binary",
          .options = {{.name = "CONSUMER",
                       .help = "A wheel, an ELF file, a folder, a requirement or docker://IMAGE",
                       .required = true},
                      {.name = "--against",
                       .value = "NAME",
                       .help = "The distribution to try; a specifier narrows the search",
                       .required = true},
                      {.name = "--with",
                       .value = "PROVIDER",
                       .help = "Something else that is installed beside the two",
                       .repeated = true},
                      {"--python", "VERSION", "The Python to choose wheels for (default: the consumer's)"},
                      {"--pre", "", "Also try pre-releases"}},
          .run = print_matching_releases};
}

}  // namespace abibot
