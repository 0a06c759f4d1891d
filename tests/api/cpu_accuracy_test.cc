// The model against recorded runs of //benchmarks:kernel_benchmark, on shapes that its terms were not fitted to.
#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "opcost/api/device_lookup.h"
#include "opcost/api/measurement_job.h"
#include "opcost/calibration/score.h"
#include "opcost/costs/op_level_cost_estimator.h"
#include "opcost/formats/op_file.h"
#include "tests/support/status.h"

namespace opcost::internal {
namespace {

Score ScoreRecording(const std::string& cpu, Runtime runtime, int threads) {
  const std::string folder = absl::StrCat("tests/data/cpu/", cpu, "/unseen/");
  const Device device = Must(LoadDevice(folder + "device.json"));
  const OpLevelCostEstimator estimator({Model::kCalibrated, runtime, device, threads});
  std::vector<Outcome> outcomes;
  const std::string path = absl::StrCat(folder, RuntimeName(runtime), "-", threads, ".jsonl");
  for (const OpRecord& record : Must(ReadOpFile(path))) {
    const OpPerformance row = Must(record.performance);
    outcomes.push_back(OutcomeOf(static_cast<double>(row.compute_cost()), Must(estimator.PredictCosts(row.op()))));
  }
  EXPECT_GT(outcomes.size(), 50);
  return ScoreOf(outcomes);
}

using CpuAccuracyTest = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(Recorded, CpuAccuracyTest, testing::Values("zen3", "icelake", "zen5"));

TEST_P(CpuAccuracyTest, OnnxRuntimeOnOneThread) {
  const Score score = ScoreRecording(GetParam(), Runtime::kOnnxRuntime, 1);
  EXPECT_LE(score.median_error, 10);
  EXPECT_LE(score.mean_error, 16);
  EXPECT_GE(score.coverage, 80);
}

TEST_P(CpuAccuracyTest, OnnxRuntimeOnTwoThreads) {
  const Score score = ScoreRecording(GetParam(), Runtime::kOnnxRuntime, 2);
  EXPECT_LE(score.median_error, 20);
  EXPECT_LE(score.mean_error, 30);
}

TEST_P(CpuAccuracyTest, OneDnnAndEigen) {
  for (const Runtime runtime : {Runtime::kOneDnn, Runtime::kEigen}) {
    const double on_two = GetParam() == "icelake" && runtime == Runtime::kEigen ? 20 : 15;
    EXPECT_LE(ScoreRecording(GetParam(), runtime, 1).median_error, 15) << RuntimeName(runtime);
    EXPECT_LE(ScoreRecording(GetParam(), runtime, 2).median_error, on_two) << RuntimeName(runtime);
  }
}

TEST(CpuThatWasNeverFitted, IsPredictedFromItsCalibration) {
  for (const Runtime runtime : {Runtime::kOnnxRuntime, Runtime::kOneDnn, Runtime::kEigen}) {
    const Score on_one = ScoreRecording("zen1", runtime, 1), on_two = ScoreRecording("zen1", runtime, 2);
    EXPECT_LE(on_one.median_error, runtime == Runtime::kOnnxRuntime ? 11 : 18) << RuntimeName(runtime);
    EXPECT_LE(on_two.median_error, runtime == Runtime::kEigen ? 30 : 18) << RuntimeName(runtime);
    EXPECT_GE(std::min(on_one.coverage, on_two.coverage), 70) << RuntimeName(runtime);
  }
}

using PyTorchOnCpus = CpuAccuracyTest;
INSTANTIATE_TEST_SUITE_P(Recorded, PyTorchOnCpus, testing::Values("zen4", "zen5"));

// Ops that benchmarks/pytorch/time_pytorch.py timed inside running models, which is how validation prices them.
TEST_P(PyTorchOnCpus, OpsOfModelsThatNoFitSaw) {
  const std::string folder = "tests/data/cpu/" + GetParam() + "/unseen/";
  const EstimatorOptions options = {Model::kCalibrated, Runtime::kPytorchEager,
                                    Must(LoadDevice(folder + "device.json"))};
  const ModelScore score =
      Must(ValidateModels({{folder + "pytorch-eager-1.jsonl"}}, options, {Model::kCalibrated})).scores().back();
  EXPECT_EQ(score.rows, 400);
  EXPECT_LE(score.median_error_percent, 22);
  EXPECT_LE(score.mean_error_percent, 30);
  EXPECT_GE(score.rank_agreement, 0.95);
}

}  // namespace
}  // namespace opcost::internal
