#include "opcost/graph/editing/editable_run.h"

#include <queue>
#include <set>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "opcost/base/status.h"

namespace opcost::internal {
namespace {

// Leaves room between neighbours, so that new steps seldom move the ranks of old ones.
constexpr int64_t kRankSpacing = 1 << 16;

template <typename Map, typename Changes>
void RestoreNames(Map& names, const Changes& changes) {
  for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
    if (change->second < 0) names.erase(change->first);
    if (change->second >= 0) names[change->first] = change->second;
  }
}

}  // namespace

// A placed run has been handled, but keeps no strides: only edits need them.
EditableRun::EditableRun(PlacedRun placed, const HandlingRules& rules)
    : placed_(std::move(placed)), rules_(rules), lying_(Handle(rules, placed_.run)) {
  for (size_t id = 0; id < run().steps.size(); ++id) {
    ranks_.push_back(static_cast<int64_t>(id + 1) * kRankSpacing);
    const Step& step = run().steps[id];
    if (step.removed) continue;
    const auto [entry, is_new] = steps_by_name_.try_emplace(run().NameOf(step), id);
    if (!is_new) earlier_trips_[id] = std::exchange(entry->second, id);
  }
  for (size_t id = 0; id < run().values.size(); ++id) {
    const RunValue& value = run().values[id];
    if (value.source != nullptr && IsLive(static_cast<ValueId>(id))) values_by_name_[run().NameOf(value)] = id;
  }
}

bool EditableRun::IsLive(ValueId id) const {
  const RunValue& value = run().value(id);
  if (value.producer != kNoStep) return !run().steps[value.producer].removed;
  return value.is_input || value.is_output || !value.uses.empty();
}

absl::StatusOr<std::vector<StepId>> EditableRun::StepsOf(const std::string& node) const {
  const auto found = steps_by_name_.find(node);
  if (found == steps_by_name_.end() || run().steps[found->second].removed) {
    return absl::NotFoundError(absl::StrCat("the graph has no node '", node, "'"));
  }
  std::vector<StepId> steps = {found->second};
  while (earlier_trips_.contains(steps.back())) steps.push_back(earlier_trips_.at(steps.back()));
  return steps;
}

absl::StatusOr<ValueId> EditableRun::ValueOf(const std::string& name) const {
  for (const std::string& spelling : {name, name + ":0"}) {
    const auto found = values_by_name_.find(spelling);
    if (found != values_by_name_.end() && IsLive(found->second)) return found->second;
  }
  return absl::NotFoundError(absl::StrCat("the graph has no value '", name, "'"));
}

void EditableRun::Begin() { edits_.push_back({run().steps.size(), run().values.size(), placed_.queues.all().size()}); }

void EditableRun::Revert() {
  Edit& edit = edits_.back();
  DryRun& run = placed_.run;
  for (auto& [id, step] : edit.steps) std::swap(run.steps[id], step);
  for (auto& [id, value] : edit.values) std::swap(run.values[id], value);
  for (const auto& [id, rank] : edit.ranks) ranks_[id] = rank;
  for (size_t id = edit.step_count; id < run.steps.size(); ++id) run.steps[id].removed = true;
  for (size_t id = edit.value_count; id < run.values.size(); ++id) run.values[id].uses.clear();
  if (!rules_.inlines) HandleAgain();  // The steps have their handling back, but `lying_` is still the edit's.
}

void EditableRun::Forget() {
  const Edit& edit = edits_.back();
  RestoreNames(steps_by_name_, edit.node_names);
  RestoreNames(values_by_name_, edit.value_names);
  placed_.run.steps.resize(edit.step_count);
  placed_.run.values.resize(edit.value_count);
  placed_.queues.Truncate(edit.queue_count);
  ranks_.resize(edit.step_count);
  lying_.resize(std::min(lying_.size(), edit.value_count));
  edits_.pop_back();
}

Step& EditableRun::ChangeStep(StepId id) {
  Step& step = placed_.run.steps[id];
  if (static_cast<size_t>(id) < edit().step_count) edits_.back().steps.try_emplace(id, step);
  return step;
}

RunValue& EditableRun::ChangeValue(ValueId id) {
  RunValue& value = placed_.run.values[id];
  if (static_cast<size_t>(id) < edit().value_count) edits_.back().values.try_emplace(id, value);
  return value;
}

// Notes the step as changed if its handling is no longer what it was.
void EditableRun::KeepHandling(StepId id, const Handling& before) {
  const auto fields = [](const Handling& one) {
    return std::tie(one.as, one.channels_last, one.copied_inputs, one.adds_bias_apart, one.writes_indices, one.run);
  };
  const Handling now = std::exchange(placed_.run.steps[id].handling, before);
  if (fields(now) != fields(before)) ChangeStep(id).handling = now;
}

std::vector<StepId> EditableRun::StepsToHandle() const {
  std::vector<StepId> steps;
  for (const auto& entry : edit().steps) steps.push_back(entry.first);
  for (size_t id = edit().step_count; id < run().steps.size(); ++id) steps.push_back(static_cast<StepId>(id));
  for (const auto& [id, other] : edit().values) {
    const RunValue& value = run().value(id);
    if (value.constant == other.constant && value.tensor.dtype == other.tensor.dtype) continue;
    steps.insert(steps.end(), value.uses.begin(), value.uses.end());
  }
  return steps;
}

void EditableRun::HandleAgain() {
  if (rules_.empty()) return;
  std::vector<Step>& steps = placed_.run.steps;
  // What a compiler inlines depends on a value's readers too, so all is decided again.
  if (rules_.inlines) {
    std::vector<Handling> before;
    before.reserve(steps.size());
    for (const Step& step : steps) before.push_back(step.handling);
    Handle(rules_, placed_.run);
    for (size_t id = 0; id < steps.size(); ++id) KeepHandling(static_cast<StepId>(id), before[id]);
    return;
  }
  if (rules_.follows_strides) lying_.resize(run().values.size());
  std::set<std::pair<int64_t, StepId>> pending;
  for (StepId id : StepsToHandle()) pending.emplace(ranks_[id], id);
  while (!pending.empty()) {
    const StepId id = pending.extract(pending.begin()).value().second;
    if (steps[id].removed) continue;
    const Handling before = steps[id].handling;
    const bool reaches_readers = HandleStep(rules_, run(), steps[id], lying_);
    KeepHandling(id, before);
    if (!reaches_readers) continue;
    for (ValueId output : steps[id].outputs) {
      for (StepId use : run().value(output).uses) pending.emplace(ranks_[use], use);
    }
  }
}

ValueId EditableRun::AddValue(RunValue value, std::string name) {
  value.source = edits_.back().own_values.emplace_back(std::make_unique<GraphValue>(GraphValue{std::move(name)})).get();
  placed_.run.values.push_back(std::move(value));
  return static_cast<ValueId>(run().values.size()) - 1;
}

StepId EditableRun::AddStep(const GraphNode& node, ValueIds inputs, int queue) {
  const auto id = static_cast<StepId>(run().steps.size());
  int64_t rank = 0;
  for (ValueId input : inputs) {
    if (input == kNoValue) continue;
    ChangeValue(input).uses.push_back(id);
    if (run().value(input).producer != kNoStep) rank = std::max(rank, ranks_[run().value(input).producer] + 1);
  }
  ranks_.push_back(rank);
  Step step = {edits_.back().own_nodes.emplace_back(std::make_unique<GraphNode>(node)).get(),
               &run().types->Find(node.op)};
  step.queue = queue;
  step.inputs = std::move(inputs);
  placed_.run.steps.push_back(std::move(step));
  return id;
}

// Raises the rank of `id`, and of what follows it, as far as needed. Reaching `producer` again shows a cycle.
absl::Status EditableRun::RankAbove(StepId id, StepId producer) {
  using Entry = std::pair<int64_t, StepId>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> raised;
  const auto raise = [&](StepId step, StepId before) {
    if (ranks_[step] > ranks_[before]) return;
    if (static_cast<size_t>(step) < edit().step_count) edits_.back().ranks.try_emplace(step, ranks_[step]);
    raised.emplace(std::exchange(ranks_[step], ranks_[before] + 1), step);
  };
  for (raise(id, producer); !raised.empty();) {
    const StepId step = raised.top().second;
    raised.pop();
    if (step == producer) {
      return BadInput("node '", run().NameOf(run().steps[id]), "' would be in a cycle: its new input depends on it");
    }
    for (ValueId output : run().steps[step].outputs) {
      for (StepId use : run().value(output).uses) raise(use, step);
    }
  }
  return absl::OkStatus();
}

absl::Status EditableRun::Redirect(ValueId from, ValueId to) {
  if (from == to) return absl::OkStatus();
  RunValue &old = ChangeValue(from), &replacement = ChangeValue(to);
  replacement.is_output |= std::exchange(old.is_output, false);
  for (StepId use : std::exchange(old.uses, {})) {
    if (static_cast<size_t>(use) >= edit().step_count) {
      old.uses.push_back(use);
      continue;
    }
    *absl::c_find(ChangeStep(use).inputs, from) = to;
    replacement.uses.push_back(use);
    if (replacement.producer != kNoStep) OPCOST_RETURN_IF_ERROR(RankAbove(use, replacement.producer));
  }
  return absl::OkStatus();
}

void EditableRun::NameValue(const std::string& name, ValueId id) {
  edits_.back().value_names.emplace_back(name,
                                         std::exchange(values_by_name_.try_emplace(name, kNoValue).first->second, id));
}

void EditableRun::HandOverName(ValueId from, ValueId to) {
  if (run().value(from).source == nullptr) return;
  NameValue(run().NameOf(run().value(from)), to);
  // A value that the graph had before keeps its own name too.
  if (static_cast<size_t>(to) < edit().value_count || run().value(to).source == nullptr) return;
  const auto is_own = [&](const std::unique_ptr<GraphValue>& own) { return own.get() == run().value(to).source; };
  if (absl::c_none_of(edit().own_values, is_own)) return;
  RunValue &old = ChangeValue(from), &replacement = ChangeValue(to);
  std::swap(old.source, replacement.source);
  std::swap(old.path, replacement.path);
}

void EditableRun::Prune(StepId id) {
  std::vector<StepId> pending = {id};
  while (!pending.empty()) {
    const StepId next = pending.back();
    pending.pop_back();
    if (next == kNoStep || run().steps[next].removed || run().IsNeeded(run().steps[next])) continue;
    ChangeStep(next).removed = true;
    for (ValueId input : run().steps[next].inputs) {
      if (input == kNoValue) continue;
      RunValue& value = ChangeValue(input);
      value.uses.erase(absl::c_find(value.uses, next));
      pending.push_back(value.producer);
    }
  }
}

void EditableRun::EnterNames() {
  Edit& edit = edits_.back();
  for (size_t id = edit.step_count; id < run().steps.size(); ++id) {
    if (run().steps[id].removed) continue;
    std::string& name = edit.own_nodes[id - edit.step_count]->name;
    while (StepsOf(name).ok()) absl::StrAppend(&name, "#", id);
    edit.node_names.emplace_back(name, std::exchange(steps_by_name_.try_emplace(name, kNoStep).first->second, id));
  }
  // A value that was replaced, but is still read, has the name that its replacement was made with.
  absl::flat_hash_map<const GraphValue*, ValueId> holders;
  for (const auto& entry : edit.values) holders[run().value(entry.first).source] = entry.first;
  for (size_t id = edit.value_count; id < run().values.size(); ++id) holders[run().values[id].source] = id;
  for (const std::unique_ptr<GraphValue>& own : edit.own_values) {
    const ValueId id = holders.at(own.get());
    if (!IsLive(id)) continue;
    while (ValueOf(own->name).value_or(id) != id) absl::StrAppend(&own->name, "#", id);
    NameValue(own->name, id);
  }
}

}  // namespace opcost::internal
