#include "bot/service/registration.hpp"

#include <array>
#include <atomic>
#include <future>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/forge/app.hpp"
#include "bot/forge/payload.hpp"
#include "bot/forge/session.hpp"
#include "bot/service/listener.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

constexpr std::string_view kAppManifest =
#include "app_manifest.inc"
    ;
constexpr std::array kCredentialFiles = {"app-id", "app.pem", "webhook-secret"};

std::string as_attribute(const std::string& text) {
  return replace_all(replace_all(text, "&", "&amp;"), "\"", "&quot;");
}

/// Starts every path, so that no other user of the machine and no web page can take part in the flow.
std::string unguessable_word() {
  std::string bytes(16, '\0');
  if (getentropy(bytes.data(), bytes.size()) != 0) throw system_error("cannot get random bytes");
  return to_hex(bytes);
}

/// GitHub hands out the key once, so a folder that cannot take it has to show before.
void prepare_folder(const std::filesystem::path& folder) {
  for (const char* name : kCredentialFiles) {
    if (std::filesystem::exists(folder / name)) {
      throw Error((folder / name).string() + " exists already, and may belong to another App", Error::Kind::usage);
    }
  }
  write_file(folder / kCredentialFiles[0], "");
  std::filesystem::remove(folder / kCredentialFiles[0]);
}

std::string manifest_form(const Registration& registration, const std::string& web_url, const std::string& return_url) {
  const std::string service = without_final_slash(registration.service_url);
  nlohmann::json manifest = nlohmann::json::parse(kAppManifest);
  manifest["url"] = service;
  manifest["hook_attributes"]["url"] = service + "/webhook";
  manifest["redirect_url"] = return_url;
  const std::string owner =
      registration.organization.empty() ? "" : "/organizations/" + percent_encode(registration.organization);
  return fmt::format(R"(<!DOCTYPE html><title>abibot</title><form method="post" action="{}">
<input type="hidden" name="manifest" value="{}"><button>Register abibot as a GitHub App</button></form>
)",
                     as_attribute(web_url + owner + "/settings/apps/new"), as_attribute(json_text(manifest)));
}

std::string code_in(const std::string& query) {
  for (const std::string_view pair : split(query, '&')) {
    if (pair.starts_with("code=")) return percent_decode(pair.substr(pair.find('=') + 1));
  }
  return {};
}

/// Returns the page on which the App is installed.
std::string store_app(const RegisteredApp& app, const std::filesystem::path& folder) {
  const std::array values = {std::to_string(app.id), app.key, app.webhook_secret};
  try {
    for (std::size_t i = 0; i < values.size(); ++i) write_file(folder / kCredentialFiles.at(i), values.at(i));
  } catch (const Error& error) {
    throw Error(fmt::format("{}; the App exists, so give it a new key and secret at {}", error.what(), app.url));
  }
  return app.url + "/installations/new";
}

}  // namespace

std::string register_app(const Registration& registration) {
  parse_url(registration.service_url);
  const ForgeAccount account(registration.forge);
  prepare_folder(registration.folder);
  const std::string start = "/" + unguessable_word();
  const std::string address = "http://" + registration.listen + start;

  std::promise<std::string> installation_page;
  std::atomic<bool> returned = false;
  const auto handle = [&](const WebRequest& request, const Respond& respond) {
    if (request.path == start) {
      return respond(
          {200, manifest_form(registration, account.session().web_url, address + "/done"), "text/html; charset=utf-8"});
    }
    const std::string code = code_in(request.query);
    if (request.path != start + "/done" || code.empty() || returned.exchange(true))
      return respond({404, "not found\n"});
    try {
      const std::string page = store_app(exchange_manifest_code(account.session(), code), registration.folder);
      respond({.status = 303, .headers = {{"Location", page}}});
      installation_page.set_value(page);
    } catch (const std::exception&) {
      respond({502, "The App was not registered; the terminal has the cause.\n"});
      installation_page.set_exception(std::current_exception());
    }
  };
  auto result = installation_page.get_future();
  const Listener listener(registration.listen, {[](const WebRequest&) { return std::nullopt; }, handle});
  registration.on_ready(address);
  return result.get();
}

}  // namespace abibot
