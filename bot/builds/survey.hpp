#pragma once

#include <optional>
#include <string>
#include <vector>

#include "abibot/repository_pins.hpp"
#include "bot/builds/plans.hpp"
#include "bot/builds/stated/stated.hpp"

namespace abibot {

struct TaskInput;

/// Reading CI is most of a survey's cost, and few changes touch what it rests on, so it is kept from commit to commit.
struct KnownBuilds {
  StatedBuilds stated;
  ConsultedFiles consulted;

  void serialize(auto& archive) { archive(stated, consulted); }
};

/// All that is worked out of one commit.
struct CommitSurvey {
  RepositoryPins pins;
  TargetPlans plans;
  ConsultedFiles consulted;
  KnownBuilds builds;

  void serialize(auto& archive) {
    archive(pins.pins, pins.targets, pins.problems, pins.findings, pins.ignored, pins.linking_crates, plans, consulted,
            builds);
  }
};

CommitSurvey survey_commit(const Files& files, const Config& config, const std::optional<KnownBuilds>& known = {});

/// What the parsing child is asked. It gets the bytes of file number N by asking for the offset N.
struct SurveyRequest {
  Config config;
  FileListing listing;
  /// If set, the answer is the Target of the one plan on this image, and else a CommitSurvey.
  std::optional<BaseImage> image;
  std::string reference;
  TargetPlans plans;
  std::optional<KnownBuilds> builds;

  void serialize(auto& archive) { archive(config, listing, image, reference, plans, builds); }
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
