#include "opcost/costs/correction/table.h"

#include <limits>

#include "google/protobuf/io/coded_stream.h"
#include "opcost/base/status.h"

namespace opcost::internal {
namespace {

constexpr int kLargestCell = std::numeric_limits<int16_t>::max();

void AppendVarint(uint32_t value, std::string& bytes) {
  uint8_t buffer[sizeof(value) + 1];
  bytes.append(buffer, google::protobuf::io::CodedOutputStream::WriteVarint32ToArray(value, buffer));
}

}  // namespace

CorrectionTable::Reading CorrectionTable::Read(const Position& at) const {
  if (empty()) return {};
  int sum = 0, in_shape_grid = 0, visited = 0;
  ForEachCell(at, [&](int cell, int weight) {
    constexpr int kLastOfShapeGrid = 4;
    sum += cells_[cell] * weight;
    if (visited > 0 && visited <= kLastOfShapeGrid) in_shape_grid |= cells_[cell];
    ++visited;
  });
  return {sum * (1.0 / (kWholeWeight * kCellScale)), in_shape_grid != 0};
}

void CorrectionTable::Add(int cell, int value) {
  if (value == 0) return;
  if (empty()) cells_.resize(kCellCount);
  cells_[cell] = static_cast<int16_t>(std::clamp(cells_[cell] + value, -kLargestCell, kLargestCell));
}

void CorrectionTable::Add(const CorrectionTable& other) {
  for (size_t cell = 0; cell < other.cells_.size(); ++cell) Add(cell, other.cells_[cell]);
}

std::string CorrectionTable::Encode() const {
  std::string bytes;
  uint32_t skipped = 0;
  for (int value : cells_) {
    if (value == 0) {
      ++skipped;
      continue;
    }
    AppendVarint(skipped, bytes);
    AppendVarint(value > 0 ? 2 * value : -2 * value - 1, bytes);
    skipped = 0;
  }
  return bytes;
}

absl::Status CorrectionTable::AddEncoded(absl::string_view bytes) {
  constexpr size_t kMostBytesPerCell = 5;
  if (bytes.size() > kMostBytesPerCell * kCellCount) return BadInput("its table is too long");
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  for (int64_t cell = 0; input.CurrentPosition() < static_cast<int>(bytes.size()); ++cell) {
    uint32_t skipped = 0, zigzag = 0;
    if (!input.ReadVarint32(&skipped) || !input.ReadVarint32(&zigzag)) return BadInput("its table is cut short");
    cell += skipped;
    if (cell >= kCellCount || zigzag > 2 * kLargestCell) return BadInput("its table has a cell out of range");
    const int half = static_cast<int>(zigzag / 2);
    Add(cell, zigzag % 2 == 0 ? half : -half - 1);
  }
  return absl::OkStatus();
}

}  // namespace opcost::internal
