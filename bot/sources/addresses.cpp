#include "bot/sources/addresses.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netdb.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// An IPv6 address, or an IPv4 address in the first four.
using AddressBytes = std::array<std::uint8_t, 16>;

struct Network {
  AddressBytes start;
  int bits = 0;

  bool holds(const AddressBytes& address) const {
    for (int bit = 0; bit < bits; ++bit) {
      if (((address[bit / 8] ^ start[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
    }
    return true;
  }
};

constexpr std::array kSpecialIpv4 = {
    Network{{0}, 8},                  // This machine
    Network{{10}, 8},                 // Private
    Network{{100, 64}, 10},           // Carriers' and clouds' own
    Network{{127}, 8},                // Loopback
    Network{{168, 63, 129, 16}, 32},  // Azure's services for the machine that asks
    Network{{169, 254}, 16},          // Link-local
    Network{{172, 16}, 12},           // Private
    Network{{192, 0, 0}, 24},         // Protocols' own
    Network{{192, 0, 2}, 24},         // Documentation
    Network{{192, 168}, 16},          // Private
    Network{{198, 18}, 15},           // Benchmarks
    Network{{198, 51, 100}, 24},      // Documentation
    Network{{203, 0, 113}, 24},       // Documentation
    Network{{224}, 3},                // Multicast and reserved
};

constexpr Network kGlobalIpv6{{0x20}, 3};
constexpr std::array kSpecialIpv6 = {
    Network{{0x20, 0x01}, 23},              // Protocols' own, such as Teredo
    Network{{0x20, 0x01, 0x0d, 0xb8}, 32},  // Documentation
    Network{{0x3f, 0xff}, 20},              // Documentation
};

/// The IPv6 networks that stand for an IPv4 address, which follows the prefix: mapped, NAT64 and 6to4.
constexpr std::array kWrappedIpv4 = {Network{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}, 96},
                                     Network{{0, 0x64, 0xff, 0x9b}, 96}, Network{{0x20, 0x02}, 16}};

constexpr std::array kPrivateSuffixes = {".localhost", ".local", ".localdomain", ".internal", ".arpa",    ".lan",
                                         ".home",      ".corp",  ".svc",         ".test",     ".invalid", ".example"};

bool lies_in_any(const auto& networks, const AddressBytes& address) {
  return std::ranges::any_of(networks, [&](const Network& network) { return network.holds(address); });
}

}  // namespace

bool is_public_address(const std::string& address) {
  AddressBytes bytes{};
  if (inet_pton(AF_INET, address.c_str(), bytes.data()) == 1) return !lies_in_any(kSpecialIpv4, bytes);
  if (inet_pton(AF_INET6, address.c_str(), bytes.data()) != 1) return false;
  for (const Network& wrapper : kWrappedIpv4) {
    if (!wrapper.holds(bytes)) continue;
    AddressBytes inner{};
    std::copy_n(&bytes[wrapper.bits / 8], 4, inner.begin());
    return !lies_in_any(kSpecialIpv4, inner);
  }
  return kGlobalIpv6.holds(bytes) && !lies_in_any(kSpecialIpv6, bytes);
}

bool is_private_name(std::string_view name) {
  if (name.ends_with('.')) name.remove_suffix(1);
  return !contains(name, ".") ||
         std::ranges::any_of(kPrivateSuffixes, [&](const char* suffix) { return name.ends_with(suffix); });
}

std::vector<std::string> public_addresses(const std::string& host) {
  const bool ipv6 = host.starts_with('[');
  if (!ipv6 && is_private_name(host)) return {};
  const addrinfo hints{.ai_flags = ipv6 ? AI_NUMERICHOST : 0, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int failure = getaddrinfo((ipv6 ? host.substr(1, host.size() - 2) : host).c_str(), nullptr, &hints, &first);
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);
  if (failure != 0 && failure != EAI_NONAME && failure != EAI_NODATA) {
    throw Error(fmt::format("cannot look up {}: {}", host, lower(gai_strerror(failure))), Error::Kind::unavailable);
  }
  std::vector<std::string> addresses;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    getnameinfo(entry->ai_addr, entry->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    const std::string address = text.data();
    if (is_public_address(address)) add_once(addresses, entry->ai_family == AF_INET6 ? "[" + address + "]" : address);
  }
  return addresses;
}

}  // namespace abibot
