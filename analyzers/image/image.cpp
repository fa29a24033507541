#include "analyzers/image/image.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"

namespace abibot {

const Package* Image::find(const std::string& name) const {
  const auto found = std::ranges::lower_bound(packages, name, {}, &Package::name);
  return found != packages.end() && found->name == name ? &*found : nullptr;
}

std::string Image::site_folder(const std::string& version) const {
  std::map<std::string, int> counts;
  for (const auto& package : packages) {
    if (version == python && !package.root.starts_with("/usr/lib/python3/")) ++counts[package.root];
  }
  const auto most = std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; });
  if (most != counts.end()) return most->first;
  if (version == python && python_home != "/usr" && !python_home.empty()) {
    return fmt::format("{}/lib/python{}/site-packages", python_home, version);
  }
  const auto release = settings.find("/etc/os-release");
  const bool debian =
      release == settings.end() || contains(release->second, "debian") || contains(release->second, "ubuntu");
  return fmt::format(
      fmt::runtime(debian ? "/usr/local/lib/python{}/dist-packages" : "/usr/local/lib64/python{}/site-packages"),
      version);
}

std::string describe_image(const std::string& reference, const Image& image) {
  std::vector<std::string> facts;
  if (!image.python.empty()) facts.push_back("Python " + image.python);
  if (!image.cuda.empty()) facts.push_back("CUDA " + image.cuda);
  if (!image.glibc.empty()) facts.push_back("glibc " + image.glibc);
  if (!image.libstdcxx.empty()) facts.push_back("libstdc++ up to " + code(image.libstdcxx));
  facts.push_back(counted(image.packages.size(), "Python distribution"));
  return fmt::format(
      "Read {}{}{}: {}.", code(reference), reference.ends_with(image.digest) ? "" : " at " + code(image.digest),
      image.offline ? " from the cache, without asking whether the tag has moved" : "", prose_list(facts));
}

}  // namespace abibot
