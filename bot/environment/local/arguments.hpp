#pragma once

#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "bot/environment/environment.hpp"
#include "bot/environment/readers.hpp"

// A CONSUMER or PROVIDER of the command line is a wheel, an ELF file, a folder, a requirement, a wheel's URL or
// `docker://IMAGE`.

namespace abibot {

/// A consumer and its providers as one environment. Its interpreter is the image's, else the one that the consumer is
/// built for.
struct GivenEnvironment {
  Environment environment;
  /// The keys of one package, or for an image or a site-packages folder of each distribution.
  Names consumers;
  /// What could not be opened, as unchecked items, and which file each requirement and image stood for.
  Report report;
  /// The consumer and every provider could be opened.
  bool complete = true;
};

/// `consumer` may be empty. A virtual or conda environment that is given alone comes with this machine's loader path.
/// Throws a usage Error for a path that does not exist, a malformed requirement or a second image.
GivenEnvironment open_arguments(const Readers& readers, const std::string& consumer,
                                const std::vector<std::string>& providers,
                                const std::vector<std::string>& built_with = {});

}  // namespace abibot
