#include "bot/sources/oci/docker_login.hpp"

#include <cstdio>
#include <filesystem>
#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/system/environment.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/oci/image_name.hpp"

namespace abibot {
namespace {

constexpr std::size_t kLongestDockerConfig = std::size_t{1} << 20;

std::filesystem::path docker_config_file() {
  if (const auto folder = environment_variable("DOCKER_CONFIG"); !folder.empty()) return folder + "/config.json";
  const auto home = environment_variable("HOME");
  return home.empty() ? "" : home + "/.docker/config.json";
}

/// The value whose key names the registry; null if none does.
nlohmann::json registry_entry(const nlohmann::json& config, const char* table, const std::string& registry) {
  const auto entries = config.value(table, nlohmann::json());
  for (const auto& entry : entries.items()) {
    if (registry_name(entry.key()) == registry) return entry.value();
  }
  return {};
}

/// A helper that is missing, or that has nothing for the registry, leaves the request anonymous.
std::optional<Login> ask_credential_helper(const std::string& helper, const std::string& registry) {
  const auto command = fmt::format("printf %s {} | timeout 30 {} get 2>/dev/null",
                                   shell_quote(registry == kDockerHub ? "https://index.docker.io/v1/" : registry),
                                   shell_quote("docker-credential-" + helper));
  const std::unique_ptr<FILE, int (*)(FILE*)> output(popen(command.c_str(), "re"), pclose);
  if (!output) return std::nullopt;
  const auto answer = nlohmann::json::parse(output.get(), nullptr, false);
  if (!answer.is_object() || answer.value("Secret", "").empty()) return std::nullopt;
  return Login{registry, answer.value("Username", ""), answer.value("Secret", "")};
}

std::optional<Login> login_of_entry(const nlohmann::json& entry, const std::string& registry) {
  if (!entry.is_object()) return std::nullopt;
  if (const auto token = entry.value("registrytoken", ""); !token.empty()) return Login{registry, "", token};
  if (const auto token = entry.value("identitytoken", ""); !token.empty()) {
    return Login{registry, std::string(kIdentityTokenUser), token};
  }
  if (const auto auth = entry.value("auth", ""); !auth.empty()) {
    const std::string pair = from_base64(trim(auth));
    const auto colon = pair.find(':');
    if (colon == std::string::npos) throw Error("no colon");
    return Login{registry, pair.substr(0, colon), std::string(trim(pair.substr(colon + 1)))};
  }
  if (entry.value("username", "").empty()) return std::nullopt;
  return Login{registry, entry.value("username", ""), entry.value("password", "")};
}

}  // namespace

std::optional<Login> docker_login(const std::string& registry) {
  const auto file = docker_config_file();
  std::error_code unreadable;
  if (!std::filesystem::exists(file, unreadable)) return std::nullopt;
  const std::string text = read_file(file, kLongestDockerConfig);
  if (trim(without_bom(text)).empty()) return std::nullopt;
  // The parser's own messages quote the text, which holds secrets.
  const auto config = nlohmann::json::parse(text, nullptr, false);
  if (!config.is_object()) throw Error(file.string() + " is not a JSON object");
  try {
    const auto own_helper = registry_entry(config, "credHelpers", registry);
    const auto helper = own_helper.is_string() ? own_helper.get<std::string>() : config.value("credsStore", "");
    const auto stored = helper.empty() ? std::nullopt : ask_credential_helper(helper, registry);
    return stored ? stored : login_of_entry(registry_entry(config, "auths", registry), registry);
  } catch (const std::exception&) {
    throw Error(fmt::format("{}: the login for {} is malformed; run `docker login` again", file.string(), registry));
  }
}

}  // namespace abibot
