#include "opcost/costs/fit/fit_record.h"

#include <cmath>

#include "absl/algorithm/container.h"
#include "google/protobuf/arena.h"
#include "opcost/base/embedded_record.h"
#include "opcost/base/status.h"
#include "opcost/costs/fit/saved_fit.h"
#include "opcost/proto/fit.pb.h"

namespace opcost::internal {

absl::Span<const EmbeddedRecord> EmbeddedFits();

namespace {

absl::Status AddGrid(const FittedGrid& fitted, CorrectionTable& table) {
  const Grid* grid = absl::c_find_if(kGrids, [&](const Grid& known) { return known.name == fitted.name(); });
  if (grid == std::end(kGrids) || fitted.cells_size() != fitted.factors_size()) {
    return BadInput("bad grid '", fitted.name(), "'");
  }
  for (int i = 0; i < fitted.cells_size(); ++i) {
    const int cell = grid->first + fitted.cells(i);
    if (cell < grid->first || cell >= grid->end) return BadInput("the grid '", fitted.name(), "' has no such cell");
    table.Add(cell, std::lround(std::log(fitted.factors(i)) * kCellScale));
  }
  return absl::OkStatus();
}

absl::Status AddCohort(const CohortFit& cohort, bool borrowed, absl::Span<const ConstantSpec> specs, Fit& fit) {
  for (const FittedConstant& constant : cohort.constants()) {
    const std::optional<int> index = FindConstant(specs, constant.name());
    if (!index) return BadInput("unknown constant '", constant.name(), "'");
    fit.constants[*index] = constant.value();
  }
  for (const FittedCorrection& part : cohort.corrections()) {
    const std::optional<KernelClass> kernel_class = FindClass(part.kernel_class());
    if (!kernel_class) return BadInput("unknown class of kernels '", part.kernel_class(), "'");
    ClassCorrection& sum = fit.corrections.classes[*kernel_class];
    for (const FittedGrid& grid : part.grids()) OPCOST_RETURN_IF_ERROR(AddGrid(grid, sum.table));
    if (borrowed) continue;
    sum.rows += part.rows();
    if (part.spread() > 0) sum.spread = part.spread();
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Fit> FitIn(const FitRecord& record, const Formulas& formulas) {
  Fit fit = {StartingValues(formulas.constants)};
  const absl::string_view runtime = RuntimeName(formulas.runtime);
  for (const Cohort& cohort : formulas.cohorts) {
    if (cohort.level == Level::kDesign) fit.of_other_designs = true;
    for (const CohortFit& fitted : record.cohorts()) {
      if (fitted.name() != cohort.name) continue;
      if (cohort.level == Level::kDesign) fit.of_other_designs = false;
      const bool of_device = cohort.level == Level::kDevice;
      const bool borrowed = of_device && (cohort.borrowed || record.runtime() != runtime);
      OPCOST_RETURN_IF_ERROR(At(cohort.name, AddCohort(fitted, borrowed, formulas.constants, fit)));
      for (const FittedGraphs& graphs : fitted.graphs()) {
        if (graphs.runtime() != runtime || cohort.borrowed) continue;
        OPCOST_ASSIGN_OR_RETURN(fit.corrections.graphs, ReadGraphs(graphs.timed(), of_device));
      }
    }
  }
  return fit;
}

absl::StatusOr<Fit> CatalogFit(absl::string_view name, const Formulas& formulas, int version) {
  google::protobuf::Arena arena;
  FitRecord& record = *google::protobuf::Arena::Create<FitRecord>(&arena);
  for (const EmbeddedRecord& embedded : EmbeddedFits()) {
    if (embedded.name != name || !record.ParseFromArray(embedded.bytes.data(), embedded.bytes.size())) continue;
    absl::StatusOr<Fit> fit = record.formulas() == version
                                  ? FitIn(record, formulas)
                                  : BadInput("it belongs to version ", record.formulas(), " of the formulas");
    if (fit.ok()) return fit;
    return At(absl::StrCat("the fit '", name, "' is out of date"), fit.status());
  }
  return BadInput("the library has no fit '", name, "'");
}

}  // namespace opcost::internal
