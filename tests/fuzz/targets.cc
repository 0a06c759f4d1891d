#include "tests/fuzz/targets.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "opcost/api/device_lookup.h"
#include "opcost/api/graph_job.h"
#include "opcost/api/llm_job.h"
#include "opcost/api/op_job.h"
#include "opcost/api/profile_job.h"
#include "opcost/calibration/graph_measurement.h"
#include "opcost/calibration/measurement.h"
#include "opcost/formats/device_file.h"
#include "opcost/formats/graph_timings.h"
#include "opcost/formats/op_words.h"
#include "opcost/formats/profile_file.h"
#include "opcost/formats/proto_file.h"
#include "opcost/formats/pytorch/recorded_step.h"
#include "opcost/formats/system_file.h"
#include "opcost/graph/estimated_cost_graph.h"
#include "opcost/ops/counting.h"
#include "opcost/ops/dialects.h"
#include "opcost/ops/folding/elements.h"
#include "opcost/ops/op_info.h"
#include "opcost/profile/cost_model.h"
#include "opcost/profile/profile_messages.h"
#include "opcost/proto/cost_graph.pb.h"
#include "opcost/proto/op_log.pb.h"
#include "opcost/report/device_report.h"
#include "opcost/report/graph_report.h"
#include "opcost/report/llm_report.h"
#include "opcost/report/profile_report.h"
#include "tests/support/sized_ops.h"

namespace opcost::fuzz {
namespace {

using namespace internal;

void Require(bool holds, const char* what) {
  if (holds) return;
  std::cerr << "unsound: " << what << "\n";
  std::abort();
}

template <typename AnyCosts>
void RequireSound(const AnyCosts& costs) {
  Require(std::min({costs.macs, costs.flops, costs.bytes}) >= 0, "a negative count");
  Require(std::min({costs.compute_time, costs.memory_time, costs.overhead_time, costs.low_time}).count() >= 0,
          "a negative time");
  Require(costs.low_time <= costs.execution_time && costs.execution_time <= costs.high_time,
          "a time outside its interval");
}

void RequirePlainText(absl::string_view report) { Require(!absl::StrContains(report, '\x1b'), "an escape code"); }

void RequireReadable(const CostGraphDef& cost_graph) {
  Require(CostGraphDef().ParseFromString(cost_graph.SerializeAsString()), "a cost graph that cannot be read back");
}

// Trying every setting on every input would be slow, so an input's length picks one.
template <typename List>
auto Pick(const List& choices, absl::string_view bytes) {
  return choices[bytes.size() % std::size(choices)];
}

constexpr Format kFormats[] = {Format::kTable, Format::kJson, Format::kCsv};

const std::vector<BoundEstimator>& Estimators() {
  static const auto* const estimators = [] {
    const auto on = [](Model model, Runtime runtime, const char* device) {
      return *BoundEstimator::Create({model, runtime, *Device::Find(device)});
    };
    return new std::vector<BoundEstimator>{
        on(Model::kClassic, Runtime::kDefault, "t4"),          on(Model::kPeak, Runtime::kDefault, "mi300x"),
        on(Model::kCalibrated, Runtime::kCudaGraph, "h100"),   on(Model::kCalibrated, Runtime::kPytorchEager, "t4"),
        on(Model::kCalibrated, Runtime::kOnnxRuntime, "epyc"), on(Model::kCalibrated, Runtime::kOneDnn, "xeon"),
        on(Model::kCalibrated, Runtime::kEigen, "graviton4")};
  }();
  return *estimators;
}

bool Estimate(const absl::StatusOr<Graph>& graph, absl::string_view bytes) {
  if (!graph.ok()) return false;
  GraphOptions options;
  options.estimator = Pick(Estimators(), bytes).options();
  options.find_largest_batch = bytes.size() % 11 == 0;
  if (bytes.size() % 5 == 0) options.dtype = DType::kF16;
  if (bytes.size() % 17 == 0) options.estimator.runtime = *ParseRuntime("pytorch-eager");
  if (bytes.size() % 17 == 1) options.estimator.runtime = *ParseRuntime("torch-compile");
  if (bytes.size() % 19 == 0) options.autocast = DType::kBF16;
  if (bytes.size() % 23 == 0) options.weight_dtype = DType::kI4;
  const absl::StatusOr<GraphEstimate> estimate = EstimateGraph(*graph, options);
  if (!estimate.ok()) return false;
  for (const NodeEstimate& node : estimate->nodes) RequireSound(node);
  RequireSound(estimate->total);
  Require(estimate->total.peak_memory_bytes >= 0 && estimate->total.parameters >= 0, "negative memory");

  const Format format = bytes.size() % 13 == 0 ? Format::kHtml : Pick(kFormats, bytes);
  constexpr std::optional<GroupBy> kGroups[] = {std::nullopt, GroupBy::kNode, GroupBy::kOp, GroupBy::kScope};
  RequirePlainText(GraphReport({&*estimate, 1}, {format, Pick(kGroups, bytes)}));
  CostGraphDef cost_graph;
  AddToCostGraph(*estimate, cost_graph);
  RequireReadable(cost_graph);
  return true;
}

bool ModelFile(absl::string_view bytes) { return Estimate(ParseGraph(bytes), bytes); }

bool RecordedStep(absl::string_view bytes) { return Estimate(ParseRecordedStep(bytes), bytes); }

absl::StatusOr<Graph> SmallModel() {
  static const auto* const model = new absl::StatusOr<Graph>(ParseGraph(R"(
      node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
             attr { key: "shape" value { shape { dim { size: -1 name: "batch" } dim { size: 8 } } } } }
      node { name: "y" op: "MatMul" input: "x" input: "x" attr { key: "transpose_b" value { b: true } } })"));
  Require(model->ok(), "the small model cannot be read");
  return *model;
}

// Every path stands for the small model, so that no file is opened.
bool GraphTimings(absl::string_view bytes) {
  if (!LooksLikeGraphTimings(bytes)) return false;
  bool any = false;
  for (TimedGraphRecord& record : ParseGraphTimings(bytes, "", [](const std::string&) { return SmallModel(); })) {
    if (!record.timed.ok()) continue;
    TimedGraph& timed = *record.timed;
    timed.options.estimator = Pick(Estimators(), bytes).options();
    any |= ToGraphMeasurement(timed.graph, timed.options, timed.model, timed.ns).ok();
  }
  return any;
}

bool Config(absl::string_view bytes) {
  const absl::StatusOr<Decoder> decoder = ParseDecoder(bytes);
  if (!decoder.ok()) return false;
  constexpr int64_t kSizes[] = {1, 2, 4};
  ServingOptions options = {Pick(Estimators(), bytes).options()};
  options.tp = options.batch = Pick(kSizes, bytes);
  options.load = bytes.size() % 2 == 0 ? Load::kStatic : Load::kConcurrent;
  const absl::StatusOr<ServingEstimate> run = EstimateServing(*decoder, options);
  if (!run.ok()) return false;
  Require(run->low_time <= run->execution_time && run->execution_time <= run->high_time, "a time outside its interval");
  Require(std::min({run->active_parameters, run->memory.total(), run->per_token_time.count()}) >= 0,
          "a negative total");
  RequirePlainText(LlmReport({&*run, 1}, {Pick(kFormats, bytes)}));
  return true;
}

bool Show(const Profile& profile, absl::string_view bytes) {
  constexpr ProfileGrouping kGroups[] = {ProfileGrouping::kOp, ProfileGrouping::kNode, ProfileGrouping::kScope,
                                         ProfileGrouping::kDevice, ProfileGrouping::kCode};
  ProfileViewOptions options;
  options.by = Pick(kGroups, bytes);
  options.estimator = Pick(Estimators(), bytes);
  const absl::StatusOr<ProfileView> view = ViewProfile(profile, options);
  if (!view.ok()) return false;
  Require(view->total.exec_time.count() >= 0 && view->total.requested_bytes >= 0, "a negative total");
  RequirePlainText(ProfileReport(profile, *view, {Pick(kFormats, bytes)}));
  if (options.by == ProfileGrouping::kNode) RequirePlainText(ProfileReport(profile, *view, {Format::kHtml, {"run"}}));
  RequirePlainText(ProfileTimeline(profile, 0));
  RequireReadable(CostGraphOf(profile));
  MeasurementsOf(profile);
  CostModel times;
  RecordProfile(profile, times);
  return true;
}

// The same bytes are also tried as an op log, for a run that has one node.
bool ProfileFile(absl::string_view bytes) {
  LooksLikeProfile(bytes);
  absl::StatusOr<Profile> profile = ParseProfile(bytes);
  OpLogProto log;
  if (!profile.ok()) {
    if (!ParseMessage(bytes, log, UnknownFields::kSkip).ok()) return false;
    profile =
        ParseProfile(R"(dev_stats { device: "/cpu:0" node_stats { node_name: "MatMul" all_end_rel_micros: 1 } })");
  }
  Require(CompleteProfile("", *profile).ok(), "a profile that cannot be completed");
  AddOpLog(log, *profile);
  return Show(*profile, bytes);
}

bool OpFile(absl::string_view bytes) {
  const absl::StatusOr<std::vector<OpRecord>> records = ParseOps(bytes);
  if (!records.ok()) return false;
  NoteOnOtherKeys(*records);
  EstimatorOptions options = Pick(Estimators(), bytes).options();
  for (const OpRecord& record : *records) {
    if (record.performance.ok()) ToMeasurement(*record.performance, *options.device, {}).IgnoreError();
  }
  const auto has_device = [](const OpRecord& one) {
    return one.performance.ok() && one.performance->op().has_device();
  };
  if (std::all_of(records->begin(), records->end(), has_device)) options = {options.model};
  const absl::StatusOr<OpRun> run = EstimateOps(*records, options, /*explain=*/bytes.size() % 2 == 0);
  if (!run.ok()) return false;
  for (const OpAnswer& answer : run->answers) {
    if (answer.costs.ok()) RequireSound(*answer.costs);
  }
  RequirePlainText(OpReport({&*run, 1}, Pick(kFormats, bytes)));
  return true;
}

void PriceLadders(const EstimatorOptions& options, absl::string_view bytes) {
  constexpr DType kDTypes[] = {DType::kF32, DType::kF16, DType::kI8, DType::kF64, DType::kBF16};
  const absl::StatusOr<BoundEstimator> estimator = BoundEstimator::Create(options);
  if (!estimator.ok()) return;
  for (const sized::Ladder& ladder : sized::Ladders()) {
    const absl::StatusOr<Costs> costs = estimator->PredictCosts(ladder.op(Pick(kDTypes, bytes), 8));
    if (costs.ok()) RequireSound(*costs);
  }
}

bool DeviceFile(absl::string_view bytes) {
  const absl::StatusOr<DeviceSpec> spec = ParseDeviceJson(bytes);
  if (!spec.ok()) return false;
  const absl::StatusOr<Device> device = Device::FromSpec(*spec);
  if (!device.ok()) return false;
  Require(ParseDeviceJson(DeviceJson(*spec)).ok(), "a device that cannot be read back");
  RequirePlainText(RenderDevice(*device, Format::kTable));
  DeviceWarning(*device);
  GraphOptions options;
  options.estimator = {Model::kCalibrated, Runtime::kDefault, *device};
  if (!spec->calibrations().empty()) {
    options.estimator.runtime = ParseRuntime(Pick(spec->calibrations(), bytes).runtime()).value_or(Runtime::kDefault);
    const absl::StatusOr<GraphEstimate> estimate = EstimateGraph(*SmallModel(), options);
    if (estimate.ok()) RequireSound(estimate->total);
  }
  for (Model model : {Model::kClassic, Model::kPeak, Model::kCalibrated}) {
    options.estimator.model = model;
    PriceLadders(options.estimator, bytes);
  }
  return true;
}

bool SystemFile(absl::string_view bytes) {
  const absl::StatusOr<System> system = ParseSystemJson(bytes);
  if (!system.ok()) return false;
  EstimatorOptions options = Pick(Estimators(), bytes).options();
  options.system = *system;
  const absl::StatusOr<BoundEstimator> estimator = BoundEstimator::Create(options);
  if (!estimator.ok()) return false;
  for (const char* kind :
       {"collective::AllReduce", "collective::AllGather", "collective::AllToAll", "collective::Send"}) {
    for (const int64_t group : {2, 8, 64}) {
      const Op op = {OpKind::Find(kind), {{DType::kBF16, {64, 4096}}}, Attributes().SetInt("group_size", group)};
      if (const absl::StatusOr<Costs> costs = estimator->PredictCosts(op); costs.ok()) RequireSound(*costs);
    }
  }
  return true;
}

void Evaluate(OpView op) {
  Tensors outputs;
  Assumptions assumptions;
  op.outputs = {};
  const Evaluator evaluate = op.kind.known() ? op.kind.definition()->evaluate : nullptr;
  if (evaluate == nullptr || !InferShapes(op, outputs, assumptions).ok()) return;
  if (std::none_of(outputs.begin(), outputs.end(), folding::IsSmall)) return;
  OpCall call(op);
  evaluate(call, absl::MakeSpan(outputs));
  for (const Tensor& output : outputs) {
    Require(!output.value || output.shape.elements() == static_cast<int64_t>(output.value->size()),
            "a value that does not fill its shape");
  }
}

// Words as on the command line: the op, then its inputs, ">OUTPUT" and "NAME=VALUE".
bool Counters(absl::string_view bytes) {
  const std::vector<std::string> words = absl::StrSplit(bytes, ' ');
  std::vector<std::string> inputs, attributes;
  Tensors outputs;
  for (const std::string& word : absl::MakeConstSpan(words).subspan(1)) {
    if (absl::StartsWith(word, ">")) {
      outputs.push_back(ParseTensor(word.substr(1)).value_or(Tensor{DType::kF32, Shape::Unranked()}));
    } else if (ParseTensor(word).ok()) {
      inputs.push_back(word);
    } else if (word.find('=') != std::string::npos) {
      attributes.push_back(word);
    }
  }
  const absl::StatusOr<OpInfo> info = ParseTypedOp(words[0], inputs, attributes);
  if (!info.ok()) return false;
  CheckSpelling(*info).IgnoreError();
  Op op = OpFromProto(*info, OpKind::Find(words[0]));
  op.outputs = outputs;
  if (op.kind.known()) Evaluate(ViewOf(op));
  for (const BoundEstimator& estimator : Estimators()) {
    const absl::StatusOr<Costs> costs = estimator.PredictCosts(op);
    if (!costs.ok()) return false;
    RequireSound(*costs);
  }
  return Pick(Estimators(), bytes).Explain(op, {/*constant_inputs=*/0b10}).ok();
}

}  // namespace

absl::Span<const Target> Targets() {
  // Two targets that share a function differ in their seeds.
  static constexpr Target kTargets[] = {{"onnx", ModelFile},
                                        {"tensorflow", ModelFile},
                                        {"pt2", ModelFile},
                                        {"run_metadata", ProfileFile},
                                        {"trace", ProfileFile},
                                        {"op_file", OpFile},
                                        {"device", DeviceFile},
                                        {"system", SystemFile},
                                        {"counters", Counters},
                                        {"config", Config},
                                        {"csv", OpFile},
                                        {"graph_timings", GraphTimings},
                                        {"recorded_step", RecordedStep}};
  return kTargets;
}

}  // namespace opcost::fuzz
