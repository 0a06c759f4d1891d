// Ops that copy, convert, join, pad or rearrange whole tensors.
#include <algorithm>

#include "opcost/ops/aten/arguments.h"
#include "opcost/ops/aten/tables.h"
#include "opcost/ops/families/elementwise.h"
#include "opcost/ops/families/layout.h"
#include "opcost/ops/families/movement.h"

namespace opcost::internal::aten {
namespace {

// A change of dtype is arithmetic. Otherwise the strides decide how the elements move.
void CountCopyOf(OpCall& op, const Tensor& source, Work& work) {
  work.bytes_read = source.bytes();
  const bool strided = op.attr().Has(kRun);
  const int64_t run = PositiveInt(op, kRun, 1);
  if (source.dtype == op.output(0).dtype) {
    CountCopy(op, work);
    if (strided) work.geometry = MovementGeometry{Access::kTranspose, run};
    return;
  }
  work.family = Family::kElementwise;
  work.dtype = source.dtype == DType::kBool ? op.output(0).dtype : source.dtype;
  work.arithmetic.Add(work.elements);
  if (strided) work.geometry = BroadcastGeometry{run, BroadcastGeometry::Cause::kStrides};
}

void CountClone(OpCall& op, Work& work) { CountCopyOf(op, op.input(0), work); }
// What it overwrites is not read.
void CountCopyInto(OpCall& op, Work& work) { CountCopyOf(op, op.input(1), work); }

void ConvertedShape(OpCall& op, Tensors& outputs) {
  outputs.push_back({DTypeOr(op, op.input(op.has_input(1) ? 1 : 0).dtype), op.in(0)});
}

void CountConversion(OpCall& op, Work& work) {
  const bool copies = op.input(0).dtype != op.output(0).dtype || op.attr().Flag("copy");
  (copies ? CountClone : CountView)(op, work);
}

// A part of shape [0] is skipped, whatever the rank of the others.
void CatShape(OpCall& op, Tensors& outputs) {
  Tensors parts;
  for (const Tensor& input : op.inputs()) {
    if (input.shape != Shape{0}) parts.push_back({input.dtype, input.shape});
  }
  outputs.push_back({Promoted(op.inputs()), parts.empty() ? op.in(0) : Concatenated(op, parts, op.attr().Int("dim"))});
}

void StackShape(OpCall& op, Tensors& outputs) {
  const Shape one = Unsqueezed(op, op.in(0), {op.attr().Int("dim")});
  outputs.push_back({Promoted(op.inputs()), WithDim(one, DimOf(op, one), op.input_count())});
}

// Each part fills its share of every row of the whole.
void CountJoin(OpCall& op, Work& work) {
  CountCopy(op, work);
  const Shape& whole = op.out(0);
  const int64_t row = whole.elements(DimOf(op, whole), whole.rank()).value();
  work.geometry = MovementGeometry{Access::kCopy, std::max<int64_t>(row / op.input_count(), 1)};
}

// The shorter of the shape and the repeats is filled up with ones in front.
Shape Repeated(OpCall& op) {
  if (!op.in(0).ranked()) return op.in(0);
  const absl::Span<const int64_t> stated = RequiredInts(op, op.attr().Has("dims") ? "dims" : "repeats");
  Dims dims = op.in(0).dims(), repeats(stated.begin(), stated.end());
  const size_t rank = std::max(dims.size(), repeats.size());
  dims.insert(dims.begin(), rank - dims.size(), 1);
  repeats.insert(repeats.begin(), rank - repeats.size(), 1);
  return Tiled(op, dims, repeats);
}

void RepeatInterleaveShape(OpCall& op, Tensors& outputs) {
  if (!op.attr().Has("repeats")) return (op.attr().Has("output_size") ? Stated : DataDependent)(op, outputs);
  const Shape x = op.attr().Has("dim") ? op.in(0) : Reshaped(op, op.in(0), {-1});
  const int axis = DimOf(op, x);
  outputs.push_back({op.input(0).dtype, WithDim(x, axis, Multiplied(op, x.dim(axis), op.attr().Int("repeats")))});
}

// The pairs begin with the last axis.
absl::Span<const int64_t> Pads(OpCall& op) { return RequiredInts(op, op.attr().Has("padding") ? "padding" : "pad"); }

Shape Pad(OpCall& op) {
  const Shape& x = op.in(0);
  const absl::Span<const int64_t> pads = Pads(op);
  if (!x.ranked()) return x;
  Dims dims = x.dims();
  if (pads.size() % 2 != 0 || pads.size() / 2 > dims.size()) {
    op.Fail(pads.size(), " pads are not two for each of the last axes");
    return x;
  }
  for (size_t pair = 0; pair < pads.size() / 2; ++pair) {
    int64_t& size = dims[dims.size() - 1 - pair];
    size = Padded(op, size, pads[2 * pair], pads[2 * pair + 1]);
  }
  return dims;
}

void CountFilledPad(OpCall& op, Work& work) {
  const bool adds_zeros = op.attr().Text("mode", "constant") == "constant" && op.attr().Real("value") == 0;
  CountPad(op, work, adds_zeros && OnlyWidensImages(op, Pads(op)));
}

// The second input lends only its shape.
void CountPadGradient(OpCall& op, Work& work) {
  CountMirroredPad(op, work);
  work.bytes_read = op.input(0).bytes();
  work.arithmetic.Add(op.in(0).elements());
}

// The axes inside the innermost one that moves stay in one piece.
void CountAlongDims(OpCall& op, Work& work) {
  const Shape& x = op.in(0);
  int moved = op.attr().Ints("dims").empty() ? x.rank() - 1 : 0;
  for (int64_t axis : op.attr().Ints("dims")) moved = std::max(moved, AxisOf(op, axis, x));
  CountCopy(op, work);
  const int64_t run = x.elements(op.attr().Has("shifts") ? std::max(moved, 0) : moved + 1, x.rank()).value();
  work.geometry = MovementGeometry{Access::kTranspose, std::max<int64_t>(run, 1)};
}

Shape PixelShuffle(OpCall& op) {
  const Shape& x = op.in(0);
  const int64_t factor = PositiveInt(op, "upscale_factor");
  return WithLast(x, 3,
                  {Divided(op, Divided(op, x.dim(-3), factor), factor), Multiplied(op, x.dim(-2), factor),
                   Multiplied(op, x.dim(-1), factor)});
}

Shape PixelUnshuffle(OpCall& op) {
  const Shape& x = op.in(0);
  const int64_t factor = PositiveInt(op, "downscale_factor");
  return WithLast(x, 3,
                  {Multiplied(op, Multiplied(op, x.dim(-3), factor), factor), Divided(op, x.dim(-2), factor),
                   Divided(op, x.dim(-1), factor)});
}

// No two elements stay adjacent.
void CountInterleaving(OpCall& op, Work& work) { CountTranspose(op.in(0), {}, work); }

// It reads only as much as it writes.
void CountPart(OpCall& op, Work& work) {
  CountCopy(op, work);
  work.bytes_read = std::min(work.bytes_read, work.bytes_written);
}

constexpr Def Padding(absl::string_view name, CountRule count = CountMirroredPad) {
  return Def{name, 1, Shaped<Pad>, count}.Plays(Role::kPad);
}
constexpr Def StatedCopy(absl::string_view name) { return {name, 1, Stated, CountPart}; }

constexpr Row kRows[] = {
    {Def{"clone", 1, LikeFirstInput, CountClone}, kForeach | kComposite},
    {Def{"lift_fresh_copy", 1, LikeFirstInput, CountClone}},
    {Def{"_reshape_copy", 1, Shaped<Resized>, CountClone}.Takes("_ size")},
    {Def{"_to_copy", 1, ConvertedShape, CountClone}.Plays(Role::kCast).Takes("_ dtype"), kComposite},
    {Def{"copy", 2, LikeFirstInput, CountCopyInto}, kInPlace | kForeach},
    {Def{"to", 1, ConvertedShape, CountConversion}
         .Plays(Role::kCast)
         .Takes("_ device dtype non_blocking copy memory_format | _ dtype non_blocking copy memory_format | _ dtype "
                "layout device pin_memory non_blocking copy memory_format"),
     kComposite},
    {Def{"type_as", 1, ConvertedShape, CountConversion}.Plays(Role::kCast).Takes("_ _"), kComposite},

    {Def{"cat", 1, CatShape, CountJoin}.Plays(Role::kJoin).Takes("_ dim")},
    {Def{"concat", 1, CatShape, CountJoin}.Plays(Role::kJoin).Takes("_ dim"), kComposite},
    {Def{"concatenate", 1, CatShape, CountJoin}.Plays(Role::kJoin).Takes("_ dim"), kComposite},
    {Def{"stack", 1, StackShape, CountJoin}.Plays(Role::kJoin).Takes("_ dim")},
    {Def{"repeat", 1, Shaped<Repeated>, CountCopy}.Plays(Role::kReframe).Takes("_ repeats")},
    {Def{"tile", 1, Shaped<Repeated>, CountCopy}.Plays(Role::kReframe).Takes("_ dims"), kComposite},
    {Def{"repeat_interleave", 1, RepeatInterleaveShape, CountCopy}.Takes("_ output_size | _ repeats dim output_size")},

    {Padding("constant_pad_nd", CountFilledPad).Takes("_ pad value")},
    {Padding("pad", CountFilledPad).Takes("_ pad mode value"), kComposite},
    {Padding("reflection_pad1d").Takes("_ padding")},
    {Padding("reflection_pad2d").Takes("_ padding")},
    {Padding("reflection_pad3d").Takes("_ padding")},
    {Padding("replication_pad1d").Takes("_ padding")},
    {Padding("replication_pad2d").Takes("_ padding")},
    {Padding("replication_pad3d").Takes("_ padding")},
    {Def{"reflection_pad1d_backward", 2, Like<1>, CountPadGradient}.Takes("_ _ padding")},
    {Def{"reflection_pad2d_backward", 2, Like<1>, CountPadGradient}.Takes("_ _ padding")},
    {Def{"reflection_pad3d_backward", 2, Like<1>, CountPadGradient}.Takes("_ _ padding")},
    {Def{"replication_pad1d_backward", 2, Like<1>, CountPadGradient}.Takes("_ _ padding")},
    {Def{"replication_pad2d_backward", 2, Like<1>, CountPadGradient}.Takes("_ _ padding")},
    {Def{"replication_pad3d_backward", 2, Like<1>, CountPadGradient}.Takes("_ _ padding")},

    {Def{"flip", 1, LikeFirstInput, CountAlongDims}.Takes("_ dims")},
    {Def{"fliplr", 1, LikeFirstInput, CountAlongDims}, kComposite},
    {Def{"flipud", 1, LikeFirstInput, CountAlongDims}, kComposite},
    {Def{"roll", 1, LikeFirstInput, CountAlongDims}.Takes("_ shifts dims")},
    {Def{"channel_shuffle", 1, LikeFirstInput, CountCopy}.Takes("_ groups")},
    {Def{"fft_fftshift", 1, LikeFirstInput, CountCopy}.Takes("_ dim"), kComposite},
    {Def{"fft_ifftshift", 1, LikeFirstInput, CountCopy}.Takes("_ dim"), kComposite},
    {Def{"tril", 1, LikeFirstInput, CountCopy}.Takes("_ diagonal"), kInPlace},
    {Def{"triu", 1, LikeFirstInput, CountCopy}.Takes("_ diagonal"), kInPlace},
    {Def{"pixel_shuffle", 1, Shaped<PixelShuffle>, CountInterleaving}.Takes("_ upscale_factor")},
    {Def{"pixel_unshuffle", 1, Shaped<PixelUnshuffle>, CountInterleaving}.Takes("_ downscale_factor")},
    {Def{"rot90", 1, Stated, CountInterleaving}.Takes("_ k dims")},

    // A copy of the first input, with the second over a part of it.
    {Def{"as_strided_scatter", 2, LikeFirstInput, CountPart}.Takes("_ _ size stride storage_offset")},
    {Def{"diagonal_scatter", 2, LikeFirstInput, CountPart}.Takes("_ _ offset dim1 dim2")},
    {Def{"select_scatter", 2, LikeFirstInput, CountPart}.Takes("_ _ dim index")},
    {Def{"slice_scatter", 2, LikeFirstInput, CountPart}.Takes("_ _ dim start end step")},
    // Zeros, with the gradient over a part of them.
    {Def{"diagonal_backward", 1, OfInputSizes, CountCopy}.Takes("_ input_sizes offset dim1 dim2")},
    {Def{"select_backward", 1, OfInputSizes, CountCopy}.Takes("_ input_sizes dim index")},
    {Def{"slice_backward", 1, OfInputSizes, CountCopy}.Takes("_ input_sizes dim start end step")},
    {Def{"unfold_backward", 1, OfInputSizes, CountCopy}.Takes("_ input_sizes dim size step")},

    {StatedCopy("alias_copy")},
    {StatedCopy("as_strided_copy").Takes("_ size stride storage_offset")},
    {StatedCopy("block_diag")},
    {StatedCopy("cartesian_prod"), kComposite},
    {StatedCopy("column_stack"), kComposite},
    {StatedCopy("detach_copy")},
    {StatedCopy("diag").Takes("_ diagonal"), kComposite},
    {StatedCopy("diag_embed").Takes("_ offset dim1 dim2")},
    {StatedCopy("diagflat").Takes("_ offset"), kComposite},
    {StatedCopy("diagonal_copy").Takes("_ offset dim1 dim2")},
    {StatedCopy("dstack"), kComposite},
    {StatedCopy("expand_copy").Takes("_ size implicit")},
    {StatedCopy("hstack"), kComposite},
    {StatedCopy("narrow_copy").Takes("_ dim start length")},
    {StatedCopy("pad_sequence").Takes("_ batch_first padding_value padding_side"), kComposite},
    {StatedCopy("permute_copy").Takes("_ dims")},
    {StatedCopy("select_copy").Takes("_ dim index")},
    {StatedCopy("slice_copy").Takes("_ dim start end step")},
    {StatedCopy("split_copy").Takes("_ split_size dim")},
    {StatedCopy("split_with_sizes_copy").Takes("_ split_sizes dim")},
    {StatedCopy("squeeze_copy").Takes("_ dim")},
    {StatedCopy("t_copy")},
    {StatedCopy("transpose_copy").Takes("_ dim0 dim1")},
    {StatedCopy("unbind_copy").Takes("_ dim")},
    {StatedCopy("unfold_copy").Takes("_ dimension size step")},
    {StatedCopy("unsqueeze_copy").Takes("_ dim")},
    {StatedCopy("view_copy").Takes("_ size | _ dtype")},
    {StatedCopy("vstack"), kComposite},
};

}  // namespace

Rows CopyOps() { return kRows; }

}  // namespace opcost::internal::aten
