#include "bot/service/intake.hpp"

#include <future>

#include "analyzers/base/system/parallel.hpp"
#include "tests/service/stores.hpp"

namespace abibot {
namespace {

class IntakeTest : public StoreTest {
 protected:
  void submit(Intake& intake, const std::string& delivery) {
    intake.submit(push_job(delivery, "o/a#" + delivery), [this](Intake::Result result, const std::string& cause) {
      const std::lock_guard lock(mutex_);
      ++answers_[result == Intake::Result::stored ? "stored" : result == Intake::Result::repeated ? "repeated" : cause];
    });
  }

  std::unique_ptr<JobStore> store_ = open();
  std::mutex mutex_;
  std::map<std::string, std::size_t> answers_;
};

INSTANTIATE_TEST_SUITE_P(, IntakeTest, testing::Values("sqlite"), [](const auto& test) { return test.param; });

TEST_P(IntakeTest, AnswersEveryThreadBeforeItEnds) {
  {
    Intake intake(*store_);
    parallel_for(400, [&](std::size_t i) { submit(intake, std::to_string(i % 100)); }, 4);
  }
  EXPECT_THAT(answers_, testing::ElementsAre(testing::Pair("repeated", 300), testing::Pair("stored", 100)));
  EXPECT_EQ(store_->depth().waiting, 100);
}

TEST_P(IntakeTest, RefusesWhatIsPastItsLimitAndSaysWhyTheRestFailed) {
  outage() = true;
  std::promise<void> stalled;
  std::promise<void> resumed;
  {
    Intake intake(*store_);
    intake.submit({}, [&](auto, const auto&) {
      stalled.set_value();
      resumed.get_future().wait();
    });
    stalled.get_future().wait();
    for (std::size_t i = 0; i <= kIntakeLimit; ++i) submit(intake, "d");
    resumed.set_value();
  }
  EXPECT_THAT(answers_, testing::ElementsAre(testing::Pair("the database is down", kIntakeLimit),
                                             testing::Pair("too many deliveries are waiting for the job store", 1)));
}

}  // namespace
}  // namespace abibot
