#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "bot/forge/account.hpp"

// GitHub's manifest flow: the user's browser posts the App's settings to GitHub, which sends it back with a code for
// the App's credentials.

namespace abibot {

struct Registration {
  /// Where GitHub will reach the service, without `/webhook`.
  std::string service_url;
  /// Empty for the user's own account.
  std::string organization;
  /// `HOST:PORT`, which the browser must reach.
  std::string listen;
  /// Gets the files `app-id`, `app.pem` and `webhook-secret`.
  std::filesystem::path folder;
  ForgeOptions forge;
  /// Told the address to open in a browser.
  std::function<void(const std::string& url)> on_ready;
};

/// Waits until the App is registered and its credentials are written. Returns the page on which it is installed.
std::string register_app(const Registration& registration);

}  // namespace abibot
