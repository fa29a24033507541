#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace abibot {

/// Whether an IPv4 or IPv6 address, the latter without brackets, belongs to the public internet. Loopback, private,
/// link-local, multicast and reserved ones do not, in whatever form of IPv6 they are wrapped. Nor does any other text.
bool is_public_address(const std::string& address);

/// Whether a host name can only mean something within a network: it has one label, or a suffix such as `.internal`.
bool is_private_name(std::string_view name);

/// The public addresses of a URL's host, spelled as in a URL, best first. None if it has only others or is unknown.
/// Throws an `unavailable` Error if the name servers fail.
std::vector<std::string> public_addresses(const std::string& host);

}  // namespace abibot
