#include "opcost/ops/families/movement.h"

#include <algorithm>

namespace opcost::internal {
namespace {

void Moves(Access access, Count run, Work& work, bool shuffles = false) {
  work.family = Family::kMovement;
  work.geometry = MovementGeometry{access, std::max<int64_t>(run.value(), 1), shuffles};
}

// The innermost axes that two shapes share.
Count CommonTail(const Shape& a, const Shape& b) {
  Count run = 1;
  for (int axis = 1; axis <= std::min(a.rank(), b.rank()) && a.dim(-axis) == b.dim(-axis); ++axis)
    run *= a.extent(-axis);
  return run;
}

// Whether the axes are in order once one of them is left out.
bool MovesOneAxis(absl::Span<const int64_t> permutation) {
  const auto fall = std::is_sorted_until(permutation.begin(), permutation.end());
  if (fall == permutation.end()) return true;
  const bool without_earlier = fall - permutation.begin() < 2 || fall[-2] < fall[0];
  const bool without_later = fall + 1 == permutation.end() || fall[-1] < fall[1];
  return std::is_sorted(fall, permutation.end()) && (without_earlier || without_later);
}

// Each part takes its share of every row of the whole. `elements` becomes the mean part's.
void CountSplit(const OpCall& op, Work& work) {
  Shape whole;
  for (const Tensor& input : op.inputs()) {
    if (input.shape.elements() > whole.elements()) whole = input.shape;
  }
  Count total;
  for (const Tensor& part : op.outputs()) total += part.shape.elements();
  int axis = 0;
  while (axis < whole.rank() - 1 && whole.dim(axis) == op.out(0).dim(axis)) ++axis;
  work.elements = total.value() / static_cast<int64_t>(op.outputs().size());
  Moves(Access::kCopy, work.elements.value() / std::max<int64_t>(whole.elements(0, axis).value(), 1), work);
}

void CountSelection(OpCall& op, absl::Span<const Tensor> selectors, Work& work) {
  work.ResetTraffic();
  work.Reads(op.output(0));
  work.Writes(op.output(0));
  for (const Tensor& selector : selectors) work.Reads(selector);
  work.dtype = op.output(0).dtype;
  work.arithmetic.Add(work.elements);
}

}  // namespace

void NoOutputs(OpCall&, Tensors&) {}

void CountNothing(OpCall&, Work& work) {
  work.family = Family::kNothing;
  work.ResetTraffic();
}

void CountView(OpCall& op, Work& work) {
  work.family = Family::kView;
  work.ResetTraffic();
  for (const Tensor& output : op.outputs()) work.Uses(output.shape);
}

void CountCopy(OpCall& op, Work& work) {
  if (!op.outputs().empty()) work.dtype = op.output(0).dtype;
  if (op.outputs().size() > 1) return CountSplit(op, work);
  Moves(Access::kCopy, work.elements, work);
}

void CountPad(OpCall& op, Work& work, bool zero_border) {
  work.dtype = op.output(0).dtype;
  const Shape &in = op.in(0), &out = op.out(0);
  int padded = in.rank() - 1;
  while (padded > 0 && in.rank() == out.rank() && in.dim(padded) == out.dim(padded)) --padded;
  Moves(Access::kCopy, padded > 0 ? in.elements(padded, in.rank()) : work.elements, work);
  std::get<MovementGeometry>(work.geometry).zero_border = zero_border;
}

void CountMirroredPad(OpCall& op, Work& work) { CountPad(op, work, /*zero_border=*/false); }

bool OnlyWidensImages(const OpCall& op, absl::Span<const int64_t> pads) {
  const bool crops = std::any_of(pads.begin(), pads.end(), [](int64_t pad) { return pad < 0; });
  return !crops && op.in(0).dim(0) == op.out(0).dim(0) && op.in(0).dim(1) == op.out(0).dim(1);
}

void CountFill(OpCall& op, Work& work) {
  work.dtype = op.output(0).dtype;
  Moves(Access::kFill, work.elements, work);
}

void CountFillLike(OpCall& op, Work& work) {
  CountFill(op, work);
  work.bytes_read = 0;
}

void CountTranspose(const Shape& shape, absl::Span<const int64_t> permutation, Work& work) {
  // The axes that keep their place at the inner end are copied in one piece.
  int moved = shape.rank();
  bool shuffles = shape.rank() > 2;
  if (permutation.size() == shape.dims().size()) {
    while (moved > 0 && permutation[moved - 1] == moved - 1) --moved;
    shuffles = !MovesOneAxis(permutation);
  }
  Moves(Access::kTranspose, shape.elements(moved, shape.rank()), work, shuffles);
}

void CountGather(OpCall& op, Work& work) {
  CountSelection(op, op.inputs().subspan(1, 1), work);
  const Count lookups = std::max(op.in(1).elements(), Count(1));
  Moves(Access::kGather, std::min(CommonTail(op.in(0), op.out(0)), Count(work.elements.value() / lookups.value())),
        work);
}

void CountSlice(OpCall& op, Work& work) {
  CountSelection(op, op.inputs().subspan(1), work);
  Moves(Access::kCopy, std::max(CommonTail(op.in(0), op.out(0)), Count(op.out(0).extent(-1))), work);
}

void CountScatter(DType dtype, Count elements, const Tensor& indices, const Tensor& updates, Work& work) {
  work.dtype = dtype;
  work.elements = elements;
  work.arithmetic.Add(elements);
  work.bytes_read = SizeOf(dtype, elements) + indices.bytes() + updates.bytes();
  work.bytes_written = SizeOf(dtype, elements);
  Moves(Access::kScatter, elements.value() / std::max<int64_t>(indices.shape.elements().value(), 1), work);
}

}  // namespace opcost::internal
