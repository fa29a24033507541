#pragma once

#include <string>
#include <vector>

#include "abibot/package.hpp"
#include "abibot/report.hpp"
#include "analyzers/wheel/system.hpp"
#include "bot/sources/oci/image_source.hpp"
#include "bot/sources/python/python_source.hpp"

// A CONSUMER or PROVIDER of the command line is a wheel, an ELF file, a folder, a requirement, a wheel's URL or
// `docker://IMAGE`.

namespace abibot {

/// A consumer and its providers, opened. The sources must outlive it.
struct Inspection {
  /// One package, or for an image or a site-packages folder one for each distribution.
  std::vector<Package> consumers;
  std::vector<Package> providers;
  System system;
  /// What requirements are resolved for: the image's Python, else the one that the consumer is built for.
  Interpreter interpreter;
  /// What could not be opened, as unchecked items, and which file each requirement and image stood for.
  Report report;

  bool complete() const { return report.unchecked.empty(); }
};

/// `consumer` may be empty. Throws a usage Error for a path that does not exist, a malformed requirement or a second
/// image. Any other failure is in the report.
Inspection open_inspection(const PythonSource& python, const ImageSource& images, const std::string& consumer,
                           const std::vector<std::string>& providers);

/// The same for more providers, apart from those that it has: for what the consumer was built with.
Inspection open_alongside(const PythonSource& python, const ImageSource& images, const Inspection& inspection,
                          const std::vector<std::string>& providers);

}  // namespace abibot
