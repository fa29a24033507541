#pragma once

#include <string>

#include "abibot/header_model.hpp"

namespace abibot {

/// Respells names throughout the model as programs spell them. Each key is a numbered namespace, and its value the one
/// through which programs reach it: `acme::v2` and `acme` for a using-directive, `acme_2` and `acme` for an alias.
void fold_namespaces(HeaderModel& model, const ByName<std::string>& folds);

}  // namespace abibot
