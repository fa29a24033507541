#include "bot/sources/certificates.hpp"

#include <unistd.h>

#include "analyzers/base/system/environment.hpp"

namespace abibot {
namespace {

std::string distribution_certificate_file() {
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Arch
                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora, RHEL, Amazon Linux
                           "/etc/pki/tls/certs/ca-bundle.crt",                   // Azure Linux
                           "/etc/ssl/ca-bundle.pem",                             // SUSE
                           "/etc/ssl/cert.pem"}) {
    if (access(file, R_OK) == 0) return file;
  }
  return {};
}

}  // namespace

Certificates host_certificates() {
  Certificates found{environment_variable("SSL_CERT_FILE"), environment_variable("SSL_CERT_DIR")};
  if (found.file.empty()) found.file = distribution_certificate_file();
  if (found.folder.empty()) found.folder = "/etc/ssl/certs";
  return found;
}

}  // namespace abibot
