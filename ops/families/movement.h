// Internal. The counts of ops that do next to no arithmetic.
#pragma once

#include "opcost/ops/op_definition.h"

namespace opcost::internal {

void NoOutputs(OpCall& op, Tensors& outputs);

void CountNothing(OpCall& op, Work& work);
// Hands on a buffer, a constant or a shape.
void CountView(OpCall& op, Work& work);
// These keep the default traffic.
void CountCopy(OpCall& op, Work& work);
// A copy in runs that end at the innermost axis that grows. `zero_border` is as in MovementGeometry.
void CountPad(OpCall& op, Work& work, bool zero_border);
void CountMirroredPad(OpCall& op, Work& work);
// Whether a padding crops nothing, and leaves the batch and the channels alone. The channels come first.
bool OnlyWidensImages(const OpCall& op, absl::Span<const int64_t> pads);
void CountFill(OpCall& op, Work& work);
// The same for an op whose inputs lend only their shape or their dtype, and are not read.
void CountFillLike(OpCall& op, Work& work);
// An empty permutation reverses the axes.
void CountTranspose(const Shape& shape, absl::Span<const int64_t> permutation, Work& work);

// These read only as much of the first input as they write. A gather reads its second input as well, and a slice all
// the others.
void CountGather(OpCall& op, Work& work);
void CountSlice(OpCall& op, Work& work);

// Updates `elements` of a tensor in place: reads and writes those, and reads the indices and the updates.
void CountScatter(DType dtype, Count elements, const Tensor& indices, const Tensor& updates, Work& work);

}  // namespace opcost::internal
