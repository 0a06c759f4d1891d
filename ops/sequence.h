// Internal. What is known of an ONNX sequence, or of a TensorFlow list, array or stack.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "opcost/base/tensor.h"

namespace opcost::internal {

bool SameTensor(const Tensor& a, const Tensor& b);

class Sequence;

// A tensor, or a sequence and its Storage().
struct Operand {
  Tensor tensor;
  std::shared_ptr<const Sequence> sequence = nullptr;
};

Operand OperandOf(Sequence sequence);

// Keeps runs of equal elements, so a long list of one shape is small.
class Sequence {
 public:
  // Small, since every trip of a loop keeps its own copy of a list's runs.
  struct Run {
    // It may be a sequence itself, as in the gradient of a loop in a loop.
    std::shared_ptr<const Operand> element;
    int64_t length;

    const Tensor& tensor() const { return element->tensor; }
  };

  // `blank` stands for an element that was never written.
  explicit Sequence(const Tensor& blank, bool grows = false);

  int64_t length() const { return length_.value(); }
  const std::vector<Run>& runs() const { return runs_; }
  // Whether writing past the end makes it longer.
  bool grows() const { return grows_; }
  // Whether every element has the same dtype and shape.
  bool uniform() const;
  // The blank, for an index that is out of range.
  const Tensor& at(int64_t index) const;
  Operand last() const;

  void Append(const Tensor& element, int64_t times = 1);
  void Push(const Operand& element);
  // The elements from `begin` up to, and without, `end`.
  void AppendPart(const Sequence& other, int64_t begin, int64_t end);
  // With the same blank and no elements.
  Sequence Emptied() const { return Sequence(blank_, grows_); }

  // One vector that is as large as all the elements.
  Tensor Storage() const;

  friend Operand OperandOf(Sequence sequence);
  friend bool operator==(const Sequence& a, const Sequence& b);

 private:
  void AppendRun(Run run);

  Tensor blank_;
  bool grows_;
  int depth_ = 0;  // Of the sequences within it.
  Count length_;
  std::vector<Run> runs_;
};

}  // namespace opcost::internal
