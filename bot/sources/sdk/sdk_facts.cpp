#include "bot/sources/sdk/sdk_facts.hpp"

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/header/system_headers.hpp"
#include "bot/sources/headers/headers.hpp"
#include "bot/version/tag.hpp"

namespace abibot {
namespace {

HeaderOptions options_of(const Sdk& sdk) {
  return header_options(*sdk.library, sdk.platform);
}

}  // namespace

std::string Sdk::label() const {
  return short_ref(checkout.ref);
}

SdkFacts::SdkFacts(const Sources& sources) : upstream_(sources), crates_(upstream_), cores_(core_count()) {}

std::string SdkFacts::key_of(const Sdk& sdk) const {
  return keys_.get(sdk.library->name + " " + sdk.checkout.commit + " " + sdk.platform, [&] {
    return sha256_hex(git_headers_key(sdk.checkout.repository, sdk.checkout.commit) + encode(options_of(sdk)));
  });
}

const HeaderModel& SdkFacts::model(const Sdk& sdk) const {
  return models_.get(key_of(sdk), [&] {
    const Slots::Turn turn(cores_);
    return cached_headers(upstream_.sources().cache, sdk.checkout.repository, sdk.checkout.commit, options_of(sdk));
  });
}

const HeaderChanges& SdkFacts::changes(const Sdk& built, const Sdk& run) const {
  const bool is_upgrade = is_later_release(*run.library, run.checkout.ref, built.checkout.ref);
  return changes_.get(key_of(built) + key_of(run) + (is_upgrade ? run.library->name : ""), [&] {
    if (key_of(built) == key_of(run)) return HeaderChanges();
    parallel_for(2, [&](std::size_t side) { model(side == 0 ? built : run); });
    HeaderChanges compared = compare(model(built), model(run));
    if (is_upgrade) allow_versioned(compared, run.library->versioned);
    return compared;
  });
}

const Binding& SdkFacts::binding(const Crate& crate, const Sdk& sdk) const {
  const auto key = fmt::format("binding/{}.{}/{}/{}", header_reader_key(), kBindingVersion, crate.key, key_of(sdk));
  return bindings_.get(key, [&] {
    return upstream_.sources().cache.remember<Binding>(key, [&] {
      const auto files = crate.files();
      const auto options = options_of(sdk);
      const Slots::Turn turn(cores_);
      return analyze_binding(files, git_headers(sdk.checkout.repository, sdk.checkout.commit, options.paths), options);
    });
  });
}

}  // namespace abibot
