#include "opcost/ops/sequence_call.h"

#include "opcost/base/limits.h"

namespace opcost::internal {
namespace {

// Only along the outermost axis, where the elements' values follow one another.
std::optional<Values> JoinedValues(const Sequence& sequence, const Shape& shape) {
  if (!shape.known() || shape.elements() > kMaxConstantElements || sequence.length() > kMaxConstantElements) return {};
  Values values;
  for (const Sequence::Run& run : sequence.runs()) {
    if (!run.tensor().value) return std::nullopt;
    for (int64_t i = 0; i < run.length; ++i) {
      values.insert(values.end(), run.tensor().value->begin(), run.tensor().value->end());
    }
  }
  if (shape.elements() != static_cast<int64_t>(values.size())) return std::nullopt;
  return values;
}

}  // namespace

std::optional<int64_t> SequenceCall::Int(size_t index) const {
  if (index >= inputs.size()) return std::nullopt;
  const std::optional<Values>& value = inputs[index].tensor.value;
  if (!value || value->size() != 1) return std::nullopt;
  return ToInt(value->front());
}

Sequence SequenceCall::sequence(size_t index) {
  if (index < inputs.size() && inputs[index].sequence) return *inputs[index].sequence;
  assumptions.Add(Assumption::kUnknownShape);
  Sequence unknown({DType::kF32, Shape::Unranked()});
  unknown.Append(unknown.at(0));
  return unknown;
}

Tensor SequenceCall::Element(const Sequence& sequence, std::optional<int64_t> index) {
  if (index) return sequence.at(*index);
  if (!sequence.uniform()) assumptions.Add(Assumption::kDataDependentShape);
  const Tensor* largest = &sequence.at(0);
  for (const Sequence::Run& run : sequence.runs()) {
    if (run.tensor().shape.elements() > largest->shape.elements()) largest = &run.tensor();
  }
  return {largest->dtype, largest->shape};
}

Tensor SequenceCall::Joined(const Sequence& sequence, int64_t axis, bool new_axis) {
  const Tensor& first = sequence.at(0);
  if (!first.shape.ranked()) return {first.dtype, Shape::Unranked()};
  const int rank = first.shape.rank() + (new_axis ? 1 : 0);
  if (axis < -rank || axis >= rank || rank > kMaxRank) {
    Fail("axis ", axis, " is out of range for rank ", rank);
    return {};
  }
  if (axis < 0) axis += rank;

  Count size;
  bool known = true;
  Dims dims = first.shape.dims();
  for (const Sequence::Run& run : sequence.runs()) {
    const Shape& shape = run.tensor().shape;
    Dims others = shape.dims();
    if (!new_axis && shape.rank() == rank) others[axis] = dims[axis];
    if (shape.known() && first.shape.known() && others != dims) {
      Fail("cannot join elements of shapes ", first.shape.ToString(), " and ", shape.ToString());
    }
    known &= new_axis || shape.dim(static_cast<int>(axis)) >= 0;
    size += Count(run.length) * (new_axis ? 1 : shape.extent(static_cast<int>(axis)));
  }
  if (new_axis) dims.insert(dims.begin() + axis, 0);
  dims[axis] = known ? size.value() : Shape::kUnknown;
  return {first.dtype, dims, axis == 0 ? JoinedValues(sequence, dims) : std::nullopt};
}

}  // namespace opcost::internal
