// What a whole graph costs.
//
//   GraphOptions options;
//   options.estimator.device = *Device::Find("h100");
//   absl::StatusOr<GraphEstimate> estimate = EstimateGraph(graph, options);
//   estimate->total.execution_time;
//   for (const NodeGroup& op : GroupNodes(*estimate, GroupBy::kOp)) ...
//
// The results are plain data that keep nothing of the graph. Every struct here may gain members.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "opcost/base/remedy.h"
#include "opcost/costs/costs.h"
#include "opcost/graph/graph.h"
#include "opcost/graph/graph_options.h"
#include "opcost/graph/phase.h"

namespace opcost {

struct NamedTensor {
  std::string name;
  DType dtype = DType::kInvalid;
  Shape shape;
};

// What nodes, groups of nodes and the total all have. The figures cover every execution.
struct GraphCosts {
  // As the graph is written: no device, fusion or folding changes them.
  int64_t macs = 0;
  int64_t flops = 0;
  int64_t bytes = 0;

  std::chrono::nanoseconds execution_time{0};
  std::chrono::nanoseconds compute_time{0};
  std::chrono::nanoseconds memory_time{0};
  std::chrono::nanoseconds overhead_time{0};
  // The 90% interval of `calibrated`. Where whole models were timed, a node has its share of the whole graph's
  // interval. Elsewhere the nodes' errors are taken as correlated.
  std::chrono::nanoseconds low_time{0};
  std::chrono::nanoseconds high_time{0};
  Bound bound = Bound::kNone;             // Of several nodes: the one that most of their time has.
  bool inaccurate = false;                // Whether there are any assumptions.
  std::chrono::nanoseconds link_time{0};  // Of collectives.
};

// What the bytes that are in use at one moment are for. Only a traced training step has gradients and optimizer state.
struct MemorySplit {
  int64_t weights = 0;
  int64_t gradients = 0;        // Of the weights.
  int64_t optimizer_state = 0;  // With the tensors that the optimizer makes during its update.
  int64_t activations = 0;      // All the rest, with the inputs and the activations' gradients.

  int64_t total() const { return weights + gradients + optimizer_state + activations; }
};

struct NodeEstimate : GraphCosts {
  struct Input {
    int node;  // In GraphEstimate::nodes.
    int output;
  };

  std::string name;  // Inside a function, "caller/node".
  std::string op;
  std::string scope;
  std::string stack_trace;
  int device = 0;                    // In GraphEstimate::devices.
  int64_t count = 0;                 // How often it runs.
  std::vector<Input> inputs;         // Without weights and the graph's inputs.
  std::vector<NamedTensor> outputs;  // Of its last execution. A sequence has the dtype kVariant.

  bool folded = false;     // It depends only on constants, and takes no time.
  bool measured = false;   // Its time is from GraphOptions::measured or op_estimator.
  std::string fused_into;  // The node that carries its kernel's time, if that is another.
  std::string pattern;     // "LayerNorm", "RMSNorm", "Gelu", "Silu" or "Attention", if it is part of one.
  // Of the kernel whose time it carries, with all that is fused into it: its point on a roofline.
  int64_t kernel_flops = 0;
  int64_t kernel_bytes = 0;
  DType kernel_dtype = DType::kInvalid;  // Of its arithmetic.
  Basis basis = Basis::kFormula;
  Assumptions assumptions;

  std::chrono::nanoseconds start_time{0};  // Of its first execution.
  bool on_critical_path = false;
  int64_t live_bytes = 0;      // The most that is in use on its device while it runs, weights included.
  bool aliases_input = false;  // Its first output shares the memory of its first input.
  bool gives_output = false;   // An output of it leaves the graph.
  Phase phase = Phase::kNone;
  MemorySplit live = {};  // Of `live_bytes`.
};

struct GraphTotal : GraphCosts {
  // On one device execution_time is the sum over the nodes. On several it is the end of the schedule, and the other
  // times are still sums.
  int64_t parameters = 0;  // The elements of the weights that are used, each once. Packed ones count in full.
                           // Scalars, indices and a quantizer's scales are left out.
                           // Of a traced module: those of its parameters.
  int64_t weight_bytes = 0;
  int64_t peak_memory_bytes = 0;                  // Of the device that needs the most.
  int64_t kernels = 0;                            // How many are launched.
  std::chrono::nanoseconds extrapolated_time{0};  // The part that no measurement of this device and runtime backs.
  bool faster_with_tf32 = false;
  MemorySplit at_peak = {};  // Of `peak_memory_bytes`.
  // The timings of whole models under this runtime that back the interval: on the options' device, or else on others.
  int timed_graphs = 0, related_graphs = 0;
  std::chrono::nanoseconds host_wait_time{0};  // The part in which a device waits for the host to issue kernels.
  // Attention that is taken to run as separate kernels, since the file does not show that it was one call.
  int64_t unfused_attentions = 0;
  int64_t kernel_bytes = 0;  // The traffic that is left after fusion and folding.
  // An assumption can move the time a lot, and only upwards or only downwards. The interval allows for that.
  bool at_least = false, at_most = false;
};

struct PhaseEstimate : GraphCosts {
  Phase phase = Phase::kNone;
  MemorySplit at_peak = {};  // When the most is in use during this phase.
};

struct DeviceUse {
  std::string name;  // "h100-sxm", "h100-sxm:1"
  Device device;
  Runtime runtime = Runtime::kDefault;
  std::chrono::nanoseconds busy_time{0};
  int64_t weight_bytes = 0;
  int64_t peak_memory_bytes = 0;
  std::string peak_node = {};
  int64_t capacity_bytes = 0;  // 0 if the device does not state it.

  bool fits() const { return capacity_bytes == 0 || peak_memory_bytes <= capacity_bytes; }
};

struct Transfer {
  std::string value;
  int from = 0, to = 0;  // In GraphEstimate::devices.
  int64_t bytes = 0;
  std::chrono::nanoseconds start_time{0};
  std::chrono::nanoseconds time{0};
  double gb_per_sec = 0;  // Of its link. 0 where the two share their memory.
};

struct GraphAssumption {
  Assumption code = Assumption::kUnknownOp;
  std::string text;
  std::string remedy;                 // `remedies` as the command's flags, or "".
  std::vector<std::string> nodes;     // Those that rest on it directly. None if it is about an input or a device.
  std::vector<Remedy> remedies = {};  // The options that would settle it.
};

struct LargestBatch {
  std::string dimension;  // The inputs' leading symbol.
  int64_t size = 0;       // 0 if not even one fits.
  std::string use = {};   // "inference" or "training", where the graph says which it is.
};

struct GraphEstimate {
  // What was asked.
  std::string format;
  std::string outputs_source;  // "the signature serving_default"
  std::vector<NamedTensor> inputs;
  std::vector<NamedTensor> outputs;
  std::map<std::string, int64_t> dims;
  Model model = Model::kCalibrated;
  int threads = 0;
  bool tf32 = false;  // Whether TF32 was asked for, or is the runtime's default for most of the f32 MACs.
  std::optional<DType> dtype, weight_dtype;
  double link_gb_per_sec = 0;  // As it was given, or else that of the kind of link which carries the most bytes.

  GraphTotal total;
  std::vector<NodeEstimate> nodes;  // In the order of the schedule.
  std::vector<DeviceUse> devices;   // The options' device comes first.
  std::vector<Transfer> transfers;
  // None if the inputs have no symbolic batch, the model works for no other, or a capacity is not known.
  std::optional<LargestBatch> largest_batch;
  std::vector<GraphAssumption> assumptions;
  std::vector<PhaseEstimate> phases = {};  // Only of a traced training step.
  bool from_pytorch = false;
  std::optional<DType> autocast = std::nullopt;
  std::optional<Layout> layout = std::nullopt;
  // On options that change nothing or cut off nodes. NoteFor() words one for another face.
  std::vector<std::string> notes = {};

  // Between a scope and one inside it. PyTorch's scopes are the names of its modules.
  char scope_separator() const { return from_pytorch ? '.' : '/'; }
};

// An error names the node and the value at fault. Safe to call from several threads at once.
absl::StatusOr<GraphEstimate> EstimateGraph(const Graph& graph, const GraphOptions& options);

// May gain members.
enum class GroupBy { kNode, kOp, kScope };

struct NodeGroup : GraphCosts {
  std::string name;
  int64_t nodes = 0;
  int depth = 0;  // Of a scope, from 0.
};

// Nodes and ops come slowest first, and the nodes of a pattern count under its name. Scopes come as a tree, each before
// those inside it and with their costs included; nodes in no scope are under "".
std::vector<NodeGroup> GroupNodes(const GraphEstimate& estimate, GroupBy by);

}  // namespace opcost
