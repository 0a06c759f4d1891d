// TensorFlow's ops that reshape, join, split, pad and fill.
#include <algorithm>

#include "opcost/base/limits.h"
#include "opcost/ops/families/elementwise.h"
#include "opcost/ops/families/layout.h"
#include "opcost/ops/families/movement.h"
#include "opcost/ops/families/reduction.h"
#include "opcost/ops/folding/evaluators.h"
#include "opcost/ops/tensorflow/image_layout.h"
#include "opcost/ops/tensorflow/tables.h"

namespace opcost::internal::tf {
namespace {

Shape OfSameRank(const Shape& shape) { return shape.ranked() ? UnknownOfRank(shape.rank()) : shape; }

Shape Reshape(OpCall& op) {
  const std::optional<Dims> target = op.InputInts(1);
  return target ? Reshaped(op, op.in(0), *target) : ShapeFromInput(op, 1);
}

Shape Squeeze(OpCall& op) { return Squeezed(op, op.in(0), op.attr().Ints("squeeze_dims")); }

Shape ExpandDims(OpCall& op) {
  const std::optional<int64_t> axis = op.InputInt(1);
  return axis ? Unsqueezed(op, op.in(0), {*axis}) : Shape::Unranked();
}

Shape Transpose(OpCall& op) {
  const std::optional<Dims> permutation = op.InputInts(1);
  return permutation ? Transposed(op, op.in(0), *permutation) : OfSameRank(op.in(0));
}

void CountTransposeOp(OpCall& op, Work& work) { CountTranspose(op.in(0), op.InputInts(1).value_or(Dims()), work); }

Shape Tile(OpCall& op) {
  const std::optional<Dims> repeats = op.InputInts(1);
  return repeats ? Tiled(op, op.in(0), *repeats) : OfSameRank(op.in(0));
}

Shape Join(OpCall& op, absl::Span<const Tensor> parts, int axis_input) {
  const std::optional<int64_t> axis = op.InputInt(axis_input);
  return axis ? Concatenated(op, parts, *axis) : OfSameRank(parts.front().shape);
}

Shape Concat(OpCall& op) { return Join(op, op.inputs().subspan(1), 0); }

Shape ConcatV2(OpCall& op) { return Join(op, op.inputs().first(op.input_count() - 1), op.input_count() - 1); }

Shape WithNewAxis(OpCall& op, const Shape& shape, int64_t axis, int64_t size) {
  if (!shape.ranked()) return shape;
  return WithDim(Unsqueezed(op, shape, {axis}), op.Axis(axis, shape.rank() + 1), size);
}

Shape Pack(OpCall& op) {
  for (const Tensor& part : op.inputs()) {
    if (part.shape.known() && op.in(0).known() && part.shape != op.in(0)) op.Fail("the parts differ in shape");
  }
  return WithNewAxis(op, op.in(0), op.attr().Int("axis"), op.input_count());
}

Shape OneHot(OpCall& op) { return WithNewAxis(op, op.in(0), op.attr().Int("axis", -1), SizeFromInput(op, 1)); }

int PartCount(OpCall& op, int64_t count) {
  if (count >= 1 && count <= kMaxOutputs) return static_cast<int>(count);
  op.Fail("cannot make ", count, " parts");
  return 0;
}

void UnpackShapes(OpCall& op, Tensors& outputs) {
  const AxisSet axis = ReadAxes(op, {op.attr().Int("axis")}, op.in(0));
  const int64_t size = op.failed() ? Shape::kUnknown : op.in(0).dim(static_cast<int>(op.attr().Int("axis")));
  const int parts = PartCount(op, op.Agree(op.attr().Int("num", Shape::kUnknown), size, "num and the axis's size"));
  outputs.resize(parts, {op.input(0).dtype, ReducedShape(op.in(0), axis, /*keep_dims=*/false)});
}

void SplitShapes(OpCall& op, Tensors& outputs) {
  const int parts = PartCount(op, op.attr().Int("num_split", op.wanted_outputs()));
  Shape part = OfSameRank(op.in(1));
  if (const std::optional<int64_t> axis = op.InputInt(0); axis && part.ranked()) {
    const int along = op.Axis(*axis, part.rank());
    part = WithDim(op.in(1), along, Divided(op, op.in(1).dim(along), parts));
  }
  outputs.resize(parts, {op.input(1).dtype, part});
}

// One size may be -1, and takes the rest.
void SplitVShapes(OpCall& op, Tensors& outputs) {
  const Tensor& input = op.input(0);
  const std::optional<Dims> sizes = op.InputInts(1);
  const std::optional<int64_t> axis = op.InputInt(2);
  if (!sizes || !axis || !input.shape.ranked()) {
    return outputs.resize(PartCount(op, op.attr().Int("num_split", op.in(1).dim(0))),
                          {input.dtype, OfSameRank(input.shape)});
  }
  const int along = op.Axis(*axis, input.shape.rank());
  Count stated;
  for (int64_t size : *sizes) stated += std::max<int64_t>(size, 0);
  const int64_t whole = input.shape.dim(along);
  const int64_t rest = whole < 0 ? Shape::kUnknown : whole - stated.value();
  const bool open = std::count(sizes->begin(), sizes->end(), -1) > 0;
  if (whole >= 0 && (open ? rest < 0 : rest != 0))
    op.Fail("parts of ", stated.value(), " do not make up a size of ", whole);
  for (int64_t size : *sizes) outputs.push_back({input.dtype, WithDim(input.shape, along, size < 0 ? rest : size)});
}

Shape Pad(OpCall& op) {
  const std::optional<Dims> pads = op.InputInts(1);
  if (!pads) return OfSameRank(op.in(0));
  op.RequireRank(op.in(0), static_cast<int>(pads->size() / 2), "with two paddings an axis, the input");
  Shape shape;
  for (size_t i = 0; i + 1 < pads->size(); i += 2)
    shape.Append(Padded(op, op.in(0).dim(shape.rank()), (*pads)[i], (*pads)[i + 1]));
  return shape;
}

void CountFilledPad(OpCall& op, Work& work) {
  CountPad(op, work, /*zero_border=*/!op.has_input(2) || folding::ScalarOf(op.input(2)) == 0);
}

Shape OfFirstValue(OpCall& op) { return ShapeFromInput(op, 0); }

Shape BroadcastTo(OpCall& op) {
  Shape target = ShapeFromInput(op, 1);
  Broadcast(op, op.in(0), target);
  return target;
}

Shape Range(OpCall& op) { return {RangeLength(op)}; }

// `to_space` moves blocks of channels out into the image, and else the reverse.
template <bool to_space>
Shape MoveBlocks(OpCall& op) {
  op.RequireRank(op.in(0), 4, "the image");
  const ImageLayout layout(op, 2);
  const int64_t block = op.attr().Int("block_size");
  if (block < 1) op.Fail("block_size is ", block);
  const auto grow = to_space ? Multiplied : Divided;
  const auto shrink = to_space ? Divided : Multiplied;
  Window window = {2};
  for (int i = 0; i < 2; ++i) window.axes[i].output = grow(op, op.in(0).dim(layout.spatial_axis(i)), block);
  return layout.Result(op.in(0), shrink(op, op.in(0).dim(layout.channel_axis()), Multiplied(op, block, block)), window);
}

// Blocks of each padded spatial axis move into the batch, or come back from it and are cropped.
template <bool to_batch>
Shape MoveBatchBlocks(OpCall& op) {
  const std::optional<Dims> blocks = op.InputInts(1);
  const std::optional<Dims> pads = op.InputInts(2);
  if (!blocks || !pads || !op.in(0).ranked()) return OfSameRank(op.in(0));
  Dims dims = op.in(0).dims();
  if (blocks->size() >= dims.size() || pads->size() != 2 * blocks->size())
    op.Fail("the blocks do not fit the input's rank");
  for (size_t i = 0; i < blocks->size() && !op.failed(); ++i) {
    const int64_t block = (*blocks)[i];
    const int64_t pad = op.Size(Count((*pads)[2 * i]) + (*pads)[2 * i + 1]);
    dims[0] = to_batch ? Multiplied(op, dims[0], block) : Divided(op, dims[0], block);
    dims[i + 1] = to_batch ? Divided(op, Padded(op, dims[i + 1], pad, 0), block)
                           : Padded(op, Multiplied(op, dims[i + 1], block), -pad, 0);
  }
  return dims;
}

// A narrower type gains an innermost axis, and a wider one loses it.
void BitcastShape(OpCall& op, Tensors& outputs) {
  Tensor result = {TypeAttr(op, "type", op.input(0).dtype), op.in(0)};
  const int from = BitWidth(op.input(0).dtype);
  const int to = BitWidth(result.dtype);
  if (from > to && to > 0) result.shape.Append(from / to);
  if (from < to && op.in(0).rank() > 0) result.shape = absl::MakeConstSpan(op.in(0).dims()).first(op.in(0).rank() - 1);
  outputs.push_back(result);
}

void EvaluateFill(OpCall& op, absl::Span<Tensor> out) {
  if (const std::optional<double> value = folding::ScalarOf(op.input(1))) folding::Fill(*value, out[0]);
}

void EvaluatePack(OpCall& op, absl::Span<Tensor> out) {
  folding::Concatenate(op.inputs(), op.attr().Int("axis"), out[0]);
}
void EvaluateUnpack(OpCall& op, absl::Span<Tensor> out) { folding::Split(op.input(0), op.attr().Int("axis"), out); }

void EvaluateTranspose(OpCall& op, absl::Span<Tensor> out) {
  if (const std::optional<Dims> permutation = op.InputInts(1)) folding::Transpose(op.input(0), *permutation, out[0]);
}

void EvaluateConcat(OpCall& op, absl::Span<Tensor> out) {
  if (const std::optional<int64_t> axis = op.InputInt(0)) folding::Concatenate(op.inputs().subspan(1), *axis, out[0]);
}

void EvaluateConcatV2(OpCall& op, absl::Span<Tensor> out) {
  const int parts = op.input_count() - 1;
  if (const std::optional<int64_t> axis = op.InputInt(parts))
    folding::Concatenate(op.inputs().first(parts), *axis, out[0]);
}

template <int kData, int kAxis>
void EvaluateSplit(OpCall& op, absl::Span<Tensor> out) {
  if (const std::optional<int64_t> axis = op.InputInt(kAxis)) folding::Split(op.input(kData), *axis, out);
}

void EvaluatePad(OpCall& op, absl::Span<Tensor> out) {
  const std::optional<Dims> pads = op.InputInts(1);
  const std::optional<double> filler = op.has_input(2) ? folding::ScalarOf(op.input(2)) : 0;
  if (!pads || !filler) return;
  Dims before;
  for (size_t i = 0; i < pads->size(); i += 2) before.push_back((*pads)[i]);
  folding::Pad(op.input(0), before, *filler, out[0]);
}

void EvaluateReverse(OpCall& op, absl::Span<Tensor> out) {
  const std::optional<Dims> listed = op.InputInts(1);
  if (!listed || !folding::HasValue(op.input(0))) return;
  const AxisSet axes = ReadAxes(op, *listed, op.in(0));
  const auto mirror = [&](Dims& position) {
    for (int axis = 0; axis < static_cast<int>(position.size()); ++axis) {
      if (axes[axis]) position[axis] = op.in(0).dim(axis) - 1 - position[axis];
    }
  };
  folding::Remap(op.input(0), mirror, out[0]);
}

// Only the last axis, which is where shapes put it.
void EvaluateOneHot(OpCall& op, absl::Span<Tensor> out) {
  const std::optional<Dims> indices = op.InputInts(0);
  const std::optional<double> on = folding::ScalarOf(op.input(2)), off = folding::ScalarOf(op.input(3));
  if (!indices || !on || !off || op.attr().Int("axis", -1) != -1 || !folding::IsSmall(out[0])) return;
  Values values;
  for (int64_t index : *indices) {
    for (int64_t i = 0; i < out[0].shape.dim(-1); ++i) values.push_back(i == index ? *on : *off);
  }
  folding::Store(std::move(values), out[0]);
}

constexpr OpDefinition kOps[] = {
    Row{"BitCast", 0, BitcastShape, CountView}.Takes("type"),
    Row{"Bitcast", 1, BitcastShape, CountView}.Takes("type"),
    Row{"ExpandDims", 1, Shaped<ExpandDims>, CountView}.Evaluates(folding::SameElements),
    Row{"Reshape", 1, Shaped<Reshape>, CountView}.Plays(Role::kReshape).Evaluates(folding::SameElements),
    Row{"Squeeze", 1, Shaped<Squeeze>, CountView}.Evaluates(folding::SameElements).Takes("squeeze_dims"),

    Row{"BatchToSpaceND", 3, Shaped<MoveBatchBlocks<false>>, CountCopy},
    Row{"BroadcastTo", 2, Shaped<BroadcastTo>, CountCopy}.Plays(Role::kReframe).Evaluates(folding::Repeated),
    Row{"Concat", 2, Shaped<Concat, 1>, CountCopy}.Plays(Role::kJoin).Evaluates(EvaluateConcat),
    Row{"ConcatV2", 2, Shaped<ConcatV2>, CountCopy}.Plays(Role::kJoin).Evaluates(EvaluateConcatV2),
    Row{"ConjugateTranspose", 2, Shaped<Transpose>, CountTransposeOp},
    Row{"DataFormatDimMap", 1, LikeFirstInput, CountCopy}.Takes("dst_format src_format"),
    Row{"DataFormatVecPermute", 1, LikeFirstInput, CountCopy}.Takes("dst_format src_format"),
    Row{"DeepCopy", 1, LikeFirstInput, CountCopy}.Evaluates(folding::SameElements),
    Row{"DepthToSpace", 1, Shaped<MoveBlocks<true>>, CountCopy}.Takes("block_size data_format"),
    Row{"MatrixBandPart", 1, LikeFirstInput, CountCopy},
    Row{"MirrorPad", 2, Shaped<Pad>, CountMirroredPad}.Takes("mode"),
    Row{"Pack", 1, Shaped<Pack>, CountCopy}.Evaluates(EvaluatePack).Takes("axis"),
    Row{"Pad", 2, Shaped<Pad>, CountFilledPad}.Plays(Role::kPad).Evaluates(EvaluatePad),
    Row{"PadV2", 2, Shaped<Pad>, CountFilledPad}.Plays(Role::kPad).Evaluates(EvaluatePad),
    Row{"ReverseSequence", 1, LikeFirstInput, CountCopy}.Takes("batch_dim seq_dim"),
    Row{"ReverseV2", 1, LikeFirstInput, CountCopy}.Evaluates(EvaluateReverse),
    Row{"Roll", 1, LikeFirstInput, CountCopy},
    Row{"Snapshot", 1, LikeFirstInput, CountCopy}.Has(Effect::kAliasesInput).Evaluates(folding::SameElements),
    Row{"SpaceToBatchND", 3, Shaped<MoveBatchBlocks<true>>, CountCopy},
    Row{"SpaceToDepth", 1, Shaped<MoveBlocks<false>>, CountCopy}.Takes("block_size data_format"),
    Row{"Split", 2, SplitShapes, CountCopy}.Evaluates(EvaluateSplit<1, 0>).Takes("num_split"),
    Row{"SplitV", 3, SplitVShapes, CountCopy}.Evaluates(EvaluateSplit<0, 2>).Takes("num_split"),
    Row{"Tile", 2, Shaped<Tile>, CountCopy}.Plays(Role::kReframe).Evaluates(folding::Repeated),
    Row{"Transpose", 1, Shaped<Transpose>, CountTransposeOp}.Plays(Role::kTranspose).Evaluates(EvaluateTranspose),
    Row{"Unpack", 1, UnpackShapes, CountCopy}.Evaluates(EvaluateUnpack).Takes("axis num"),

    Row{"Fill", 2, Shaped<OfFirstValue, 1>, CountFill}.Evaluates(EvaluateFill).Takes("index_type"),
    Row{"OneHot", 3, Shaped<OneHot, 2>, CountFill}.Evaluates(EvaluateOneHot).Takes("axis"),
    Row{"OnesLike", 1, LikeFirstInput, CountFillLike}.Evaluates(EvaluateAlways<1>),
    Row{"Range", 3, Shaped<Range>, CountFill}.Evaluates(folding::Range),
    Row{"ZerosLike", 1, LikeFirstInput, CountFillLike}.Evaluates(EvaluateAlways<0>),
};

}  // namespace

OpTable ArrayOps() { return kOps; }

}  // namespace opcost::internal::tf
