#include "bot/sources/sdk/sdk_facts.hpp"

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/header/system_headers.hpp"
#include "bot/sources/headers/headers.hpp"

namespace abibot {

SdkFacts::SdkFacts(const Sources& sources) : upstream_(sources), crates_(upstream_), cores_(core_count()) {}

const std::string& SdkFacts::reader_key() const {
  return keys_.get("", header_reader_key);
}

std::string SdkFacts::key_of(const Sdk& sdk) const {
  const Library& library = *sdk.library;
  return keys_.get(fmt::format("{} {} {}", library.name, sdk.checkout ? sdk.checkout->commit : sdk.key, sdk.platform),
                   [&] {
                     const std::string options = encode(header_options(library, sdk.platform));
                     if (sdk.checkout)
                       return sha256_hex(git_headers_key(sdk.checkout->repository, sdk.checkout->commit) + options);
                     return sha256_hex(sdk.key + library.name + options +
                                       encode(std::pair(library.umbrella, library.umbrella_include)));
                   });
}

const HeaderModel& SdkFacts::model(const Sdk& sdk) const {
  return models_.get(key_of(sdk), [&] {
    return upstream_.sources().cache.remember<HeaderModel>(fmt::format("sdk/{}/{}", reader_key(), key_of(sdk)), [&] {
      const SdkHeaders headers = sdk.headers();
      const Slots::Turn turn(cores_);
      return read_headers(headers.source, headers.options);
    });
  });
}

const ByName<Export>& SdkFacts::exports(const Sdk& sdk) const {
  return exports_.get(sdk.exports ? key_of(sdk) : "", [&] { return sdk.exports ? sdk.exports() : ByName<Export>(); });
}

const HeaderChanges& SdkFacts::changes(const Sdk& built, const Sdk& run) const {
  const bool is_upgrade = is_later_release(*run.library, run.version, built.version);
  return changes_.get(key_of(built) + key_of(run) + (is_upgrade ? run.library->name : ""), [&] {
    if (key_of(built) == key_of(run)) return HeaderChanges();
    parallel_for(2, [&](std::size_t side) { model(side == 0 ? built : run); });
    HeaderChanges compared = compare(model(built), model(run), {exports(built), exports(run)});
    if (is_upgrade) allow_versioned(compared, run.library->versioned);
    return compared;
  });
}

const CrateOutline& SdkFacts::outline(const Crate& crate) const {
  return outlines_.get(crate.key + (crate.checkout ? crate.checkout->commit : ""),
                       [&] { return outline_of(upstream_.sources().cache, crate); });
}

const Binding& SdkFacts::binding(const Crate& crate, const Sdk& sdk, BindingSettings settings) const {
  settings.sdk_version = sdk.version;
  const auto key = fmt::format("binding/{}.{}/{}/{}/{}", reader_key(), kBindingVersion, crate.key, key_of(sdk),
                               sha256_hex(encode(settings)));
  return bindings_.get(key, [&] {
    return upstream_.sources().cache.remember<Binding>(key, [&] {
      const auto files = crate.files();
      const SdkHeaders headers = sdk.headers();
      const Slots::Turn turn(cores_);
      return analyze_binding(files, headers.source, headers.options, settings);
    });
  });
}

}  // namespace abibot
