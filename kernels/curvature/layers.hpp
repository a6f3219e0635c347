#pragma once

#include "kernels/curvature/passes.hpp"
#include "kernels/gemm/gemm.hpp"

namespace bench::kernels {

/// Runs a schedule for the whole batch, as matrix products and passes over whole layers. Its
/// workspace holds the schedule's signals, followed by this class's intermediate matrices.
class LayeredCurvature {
 public:
  struct Options {
    /// Whether elementwise work is fused. If not, each term is a matrix product, and each addition
    /// and gate is a pass of its own.
    bool fused;
    std::int64_t widest_walk;  ///< A wider recurrent layer is run one step at a time.
  };

  LayeredCurvature(const Schedule& schedule, Options options);

  [[nodiscard]] std::int64_t workspace_floats() const { return floats_; }
  [[nodiscard]] bool has_walks() const { return has_walks_; }

  /// Returns the matrix products that `run` needs plans for. Without a workspace their pointers are
  /// null, and only their shapes are useful.
  [[nodiscard]] std::vector<Gemm> gemms(const Curvature& product = {},
                                        float* workspace = nullptr) const;

  void run(const Curvature& product, float* workspace, const GemmPlans& plans,
           const CurvaturePasses& passes, const StageMarker& stage) const;

 private:
  struct Step {
    enum Kind { multiply, combine, walk } kind;
    Update update;  // Has a single matrix product, or else only products with a vector.
                    // A walk has both, in that order.
    std::vector<Place> addends{};
    std::size_t plan = 0;
    bool joins_next = false;  // This step and the next are both combines, and run as one pass.
  };

  // Steps that are repeated together.
  struct Group {
    Pass pass;
    std::int64_t repeats;
    std::vector<Step> steps;
  };

  struct Partials {
    Place place;
    std::int64_t count;
    std::int64_t offset;
    std::int64_t length;
    std::vector<Term> row_sum{};  // The term whose row sum fills them; empty if a step does.
  };

  class Memory;

  Place allocate(std::int64_t floats);
  Place reuse(std::size_t slot, std::int64_t floats);
  void add_combine(Update update, std::vector<Term> terms, std::vector<Place> addends);
  void add_multiply(Update update, Term term, Place c);
  void add_walk(Update update);
  void lower_fused(const Update& update);
  void lower_plainly(const Update& update);
  void lower_gradient(const Update& update);
  void join_combines();

  Options options_;
  std::vector<Group> groups_;
  std::vector<Partials> partials_;
  std::vector<std::pair<Place, std::int64_t>> temporaries_;
  std::size_t plans_ = 0;
  bool has_walks_ = false;
  std::int64_t floats_;
};

}  // namespace bench::kernels
