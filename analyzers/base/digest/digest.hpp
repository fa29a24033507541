#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace abibot {

class Sha256 {
 public:
  Sha256();
  ~Sha256();

  void update(std::string_view bytes);
  /// Lower-case hex. Ends the computation.
  std::string hex();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string sha256_hex(std::string_view bytes);
std::string hmac_sha256_hex(std::string_view key, std::string_view bytes);
std::string to_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes);
/// Throws Error if the text is not base64.
std::string from_base64(std::string_view text);

}  // namespace abibot
