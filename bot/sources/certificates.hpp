#pragma once

#include <string>

namespace abibot {

/// Where the certificate authorities that this machine trusts are kept, in OpenSSL's two forms.
struct Certificates {
  /// Empty if the machine has none.
  std::string file;
  std::string folder;
};

/// libcurl knows only the places of the distribution that built it, and the archive and the wheel run on others.
Certificates host_certificates();

}  // namespace abibot
