#include "bot/forge/address.hpp"

#include <algorithm>
#include <vector>

#include "abibot/error.hpp"
#include "analyzers/base/system/environment.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

/// `page` is a repository's address on the web. Gitea can live below a path.
ForgeAddress repository_address(std::string_view page, ForgeKind kind) {
  const std::string site(folder_of(folder_of(page)));
  ForgeAddress address{.options = {.kind = kind}, .repository = {.name = std::string(page.substr(site.size() + 1))}};
  const std::string host = parse_url(site).host;
  if (site == environment_variable("GITHUB_SERVER_URL") && !environment_variable("GITHUB_API_URL").empty()) {
    address.options.api_url = environment_variable("GITHUB_API_URL");
  } else if (kind == ForgeKind::gitea) {
    address.options.api_url = site + "/api/v1";
  } else if (host == "github.com" || host == "www.github.com") {
    address.options.api_url = "https://api.github.com";
  } else {
    address.options.api_url = host.ends_with(".ghe.com") ? "https://api." + host : site + "/api/v3";
  }
  return address;
}

/// `https:`, the empty piece, the host, the owner and the name.
constexpr std::size_t kPiecesOfRepositoryUrl = 5;

}  // namespace

ForgeAddress pull_request_address(const std::string& url) {
  const std::string page = display_url(trim(url));
  const std::vector<std::string_view> pieces = split(page, '/');
  for (std::size_t index = kPiecesOfRepositoryUrl; is_url(page) && index + 1 < pieces.size(); ++index) {
    const std::uint64_t number = parse_unsigned(pieces[index + 1]).value_or(0);
    if ((pieces[index] != "pull" && pieces[index] != "pulls") || number == 0) continue;
    const auto length = static_cast<std::size_t>(pieces[index].data() - page.data()) - 1;
    ForgeAddress address =
        repository_address(page.substr(0, length), pieces[index] == "pull" ? ForgeKind::github : ForgeKind::gitea);
    address.pull = static_cast<std::int64_t>(number);
    return address;
  }
  throw Error(code(page) + " is not the address of a pull request, such as https://github.com/OWNER/NAME/pull/12",
              Error::Kind::usage);
}

ForgeAddress remote_address(const std::string& remote) {
  std::string page = remote;
  if (remote.starts_with("ssh://")) {
    const std::string rest = display_url(remote).substr(6);
    page = "https://" + rest.substr(0, rest.find_first_of(":/")) + rest.substr(std::min(rest.find('/'), rest.size()));
  } else if (!is_url(remote) && contains(remote, ":")) {
    page = "https://" + replace_all(remote, ":", "/");
  }
  page = without_final_slash(display_url(page));
  if (page.ends_with(".git")) page.resize(page.size() - 4);
  if (!page.starts_with("http") || split(page, '/').size() < kPiecesOfRepositoryUrl) {
    throw Error("the remote " + code(display_url(remote)) + " is not a repository on a forge", Error::Kind::usage);
  }
  const std::string host = parse_url(page).host;
  const bool github = contains(host, "github") || host.ends_with(".ghe.com");
  return repository_address(page, github ? ForgeKind::github : ForgeKind::gitea);
}

ForgeAddress workflow_address() {
  const std::string api_url = environment_variable("GITHUB_API_URL");
  const bool gitea = environment_variable("GITEA_ACTIONS") == "true" || api_url.ends_with("/api/v1");
  ForgeAddress address{.options = {.kind = gitea ? ForgeKind::gitea : ForgeKind::github, .api_url = api_url},
                       .repository = {.name = environment_variable("GITHUB_REPOSITORY")}};
  const std::string ref = environment_variable("GITHUB_REF");
  if (ref.starts_with("refs/pull/"))
    address.pull = static_cast<std::int64_t>(parse_unsigned(split(ref, '/')[2]).value_or(0));
  return address;
}

}  // namespace abibot
