#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "analyzers/image/manifest.hpp"
#include "bot/sources/oci/image_name.hpp"
#include "bot/sources/oci/registry_session.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::ElementsAre;
using testing::Pair;

/// `@` stands for a digest and a size.
Manifest manifest_from(std::string_view json) {
  return parse_manifest(replace_all(json, "@", R"("size": 1, "digest": "sha256:)" + std::string(64, 'a') + "\""));
}

TEST(Manifest, AnIndexLeavesOutWhatIsNoImage) {
  const auto index = manifest_from(R"({"manifests": [
      {@, "mediaType": "application/xml"}, {@, "artifactType": "application/spdx+json"},
      {@, "mediaType": "application/vnd.oci.image.manifest.v1+json", "platform": {"os": "linux", "architecture": "arm64"}}]})");
  EXPECT_TRUE(index.is_index());
  ASSERT_EQ(index.manifests.size(), 1);
  EXPECT_EQ(index.manifests[0].platform, "linux/arm64");
}

TEST(Manifest, NamesWhatIsWrong) {
  const std::string many = join(std::vector<std::string>(kMostLayers + 1, "{@}"), ",");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"<html>", "its manifest is not a JSON object"},
      {std::string(100'000, '['), "its manifest is not a JSON object"},
      {"{}", "its manifest lists neither images nor layers"},
      {R"({"fsLayers": []})", "its manifest has the retired schema 1; push the image again"},
      {R"({"config": {"digest": "../x"}})", "its manifest names `../x`, which is no SHA-256 digest"},
      {R"({"config": {@}, "layers": [{@, "mediaType": "x.image.layer+encrypted"}]})", "its layers are encrypted"},
      {R"({"config": {@}, "layers": [{@, "mediaType": "helm"}]})",
       "it is no container image: it has a layer of type `helm`"},
      {R"({"config": {@}, "layers": [)" + many + "]}", "it has more than the limit of 1024 layers"}};
  for (const auto& item : cases) EXPECT_EQ(error_of([&] { manifest_from(item.first); }), item.second);
}

TEST(Manifest, AConfigurationGivesTheEnvironmentAndTheTime) {
  const auto config = parse_image_config(
      "\xEF\xBB\xBF"
      R"({"os": "linux", "architecture": "amd64",
      "created": "1970-01-02T01:00:00.123+01:00", "config": {"Env": ["A=1", "B=x=y", "C", 4, "A=2"]}})");
  EXPECT_EQ(config.platform, "linux/amd64");
  EXPECT_EQ(config.created, 86400);
  EXPECT_THAT(config.env, ElementsAre(Pair("A", "2"), Pair("B", "x=y")));
  EXPECT_EQ(parse_image_config(R"({"config": null, "created": "0001-01-01T00:00:00Z"})").created, 0);
}

TEST(ImageName, FillsInDockersDefaults) {
  const std::string digest = "sha256:" + std::string(64, '0');
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"ubuntu", "docker.io/library/ubuntu:latest"},
      {"team/app:v1.2-x_y", "docker.io/team/app:v1.2-x_y"},
      {"index.docker.io/ubuntu:24.04", "docker.io/library/ubuntu:24.04"},
      {"Registry.Example/a/b/c:1", "registry.example/a/b/c:1"},
      {"localhost/app", "localhost/app:latest"},
      {"host:5000/app", "host:5000/app:latest"},
      {"app:1@" + digest, "docker.io/library/app@" + digest}};
  for (const auto& [written, full] : cases) EXPECT_EQ(parse_image_name(written).full(), full);
}

TEST(ImageName, RefusesWhatDockerRefuses) {
  for (const std::string& written :
       std::vector<std::string>{"", "App", "a:", "a:-1", "a:1?x", "a/../b", "a//b", "-v", "a b", "a@sha256:1",
                                "user:pw@host/a", "h.x#/a", "a:" + std::string(129, '1'), std::string(256, 'a')}) {
    EXPECT_THAT(error_of([&] { parse_image_name(written); }), testing::StartsWith("not a valid image reference: "))
        << written;
  }
}

TEST(Challenge, PrefersBearerAndKeepsCommasInQuotes) {
  const auto challenge =
      parse_challenge(R"(Basic realm="a, Bearer", BEARER Realm = "http://t/\"x", scope="r:a:pull,push",service=s)");
  EXPECT_EQ(challenge.scheme, "bearer");
  EXPECT_THAT(challenge.parameters,
              ElementsAre(Pair("realm", "http://t/\"x"), Pair("scope", "r:a:pull,push"), Pair("service", "s")));
  EXPECT_EQ(parse_challenge(R"(Basic realm="open)").scheme, "basic");
  EXPECT_EQ(parse_challenge(" ,= ").scheme, "");
}

}  // namespace
}  // namespace abibot
