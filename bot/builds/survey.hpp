#pragma once

#include <optional>
#include <string>
#include <vector>

#include "abibot/repository_pins.hpp"
#include "bot/builds/plans.hpp"

namespace abibot {

struct TaskInput;

/// All that is worked out of one commit.
struct CommitSurvey {
  RepositoryPins pins;
  TargetPlans plans;
  ConsultedFiles consulted;

  void serialize(auto& archive) {
    archive(pins.pins, pins.targets, pins.problems, pins.findings, pins.ignored, plans, consulted);
  }
};

CommitSurvey survey_commit(const Files& files, const Config& config);

/// What the parsing child is asked. It gets the bytes of file number N by asking for the offset N.
struct SurveyRequest {
  Config config;
  FileListing listing;
  /// If set, the answer is the Target of the one plan on this image, and else a CommitSurvey.
  std::optional<BaseImage> image;
  std::string reference;
  TargetPlans plans;

  void serialize(auto& archive) { archive(config, listing, image, reference, plans); }
};

/// A file as the child is sent it.
struct ServedFile {
  /// The bytes, or with `failure` why they cannot be had.
  std::string bytes;
  std::optional<Error::Kind> failure;

  void serialize(auto& archive) { archive(bytes, failure); }
};

std::string answer_survey_task(const TaskInput& input);

}  // namespace abibot
