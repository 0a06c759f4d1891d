#include "opcost/ops/sequence.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "opcost/base/limits.h"

namespace opcost::internal {

bool SameTensor(const Tensor& a, const Tensor& b) {
  return a.dtype == b.dtype && a.shape == b.shape && a.value == b.value;
}

Sequence::Sequence(const Tensor& blank, bool grows) : blank_(blank), grows_(grows) {}

namespace {

// Comparing and freeing recurse. A sequence that would lie deeper is kept as its storage alone.
constexpr int kMaxDepth = 4;

bool SameElements(const Operand& a, const Operand& b) {
  return SameTensor(a.tensor, b.tensor) &&
         (a.sequence == b.sequence || (a.sequence && b.sequence && *a.sequence == *b.sequence));
}

std::shared_ptr<const Operand> Kept(Operand element) {
  if (element.tensor.shape.elements() > kShortConstantElements) {
    element.tensor = {element.tensor.dtype, element.tensor.shape};
  }
  return std::make_shared<const Operand>(std::move(element));
}

}  // namespace

bool Sequence::uniform() const {
  return absl::c_all_of(runs_, [&](const Run& run) {
    return run.tensor().dtype == runs_[0].tensor().dtype && run.tensor().shape == runs_[0].tensor().shape;
  });
}

const Tensor& Sequence::at(int64_t index) const {
  if (index < 0) return blank_;
  for (const Run& run : runs_) {
    if (index < run.length) return run.tensor();
    index -= run.length;
  }
  return blank_;
}

void Sequence::AppendRun(Run run) {
  run.length = std::min(run.length, std::numeric_limits<int64_t>::max() - length());
  if (run.length <= 0) return;
  length_ += run.length;
  if (run.element->sequence) depth_ = std::max(depth_, run.element->sequence->depth_ + 1);
  if (!runs_.empty() && SameElements(*runs_.back().element, *run.element)) {
    runs_.back().length += run.length;
  } else {
    runs_.push_back(std::move(run));
  }
}

void Sequence::Append(const Tensor& element, int64_t times) { AppendRun({Kept({element}), times}); }

void Sequence::Push(const Operand& element) {
  const bool nests = element.sequence && element.sequence->depth_ < kMaxDepth;
  AppendRun({Kept(nests ? element : Operand{element.tensor}), 1});
}

Operand Sequence::last() const { return runs_.empty() ? Operand{blank_} : *runs_.back().element; }

void Sequence::AppendPart(const Sequence& other, int64_t begin, int64_t end) {
  int64_t start = 0;
  for (const Run& run : other.runs_) {
    const int64_t from = std::max(begin, start), to = std::min(end, start + run.length);
    if (from < to) AppendRun({run.element, to - from});
    start += run.length;
  }
}

Tensor Sequence::Storage() const {
  Count elements;
  for (const Run& run : runs_) elements += run.tensor().shape.elements() * run.length;
  const DType dtype = at(0).dtype;
  return {dtype == DType::kInvalid ? DType::kVariant : dtype, {elements.value()}};
}

bool operator==(const Sequence& a, const Sequence& b) {
  return absl::c_equal(a.runs_, b.runs_, [](const Sequence::Run& x, const Sequence::Run& y) {
    return x.length == y.length && SameElements(*x.element, *y.element);
  });
}

Operand OperandOf(Sequence sequence) {
  sequence.runs_.shrink_to_fit();
  Tensor storage = sequence.Storage();
  return {std::move(storage), std::make_shared<const Sequence>(std::move(sequence))};
}

}  // namespace opcost::internal
