#pragma once

#include "kernels/curvature/passes.hpp"
#include "kernels/gemm/gemm.hpp"

namespace bench::kernels {

/// Runs a schedule for the whole batch, as matrix products and passes over whole layers. Its
/// working memory is the schedule's signals, with its own matrices after them.
class LayeredCurvature {
 public:
  struct Options {
    /// Otherwise each term is a matrix product, and each addition and gate a pass of its own.
    bool fused;
    std::int64_t widest_walk;  ///< A wider recurrence goes step by step.
  };

  LayeredCurvature(const Schedule& schedule, Options options);

  [[nodiscard]] std::int64_t workspace_floats() const { return floats_; }

  /// The products that `run` needs plans for. Without a workspace, only their shapes are given.
  [[nodiscard]] std::vector<Gemm> gemms(const Curvature& product = {},
                                        float* workspace = nullptr) const;

  void run(const Curvature& product, float* workspace, const GemmPlans& plans,
           const CurvaturePasses& passes, const StageMarker& stage) const;

 private:
  struct Step {
    enum Kind { multiply, combine, walk } kind;
    Update update;  // Its terms are one matrix product, or else all products with a vector.
    std::vector<Place> addends{};
    std::size_t plan = 0;
    bool joins_next = false;  // Both are combines, and make one pass.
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
    std::vector<Term> row_sum{};  // What fills them, unless a step does.
  };

  class Memory;

  Place allocate(std::int64_t floats);
  Place reuse(std::size_t slot, std::int64_t floats);
  void add_combine(Update update, std::vector<Term> terms, std::vector<Place> addends);
  void add_multiply(Update update, Term term, Place c);
  void lower_fused(const Update& update);
  void lower_plainly(const Update& update);
  void lower_gradient(const Update& update);
  void join_combines();

  Options options_;
  std::vector<Group> groups_;
  std::vector<Partials> partials_;
  std::vector<std::pair<Place, std::int64_t>> temporaries_;
  std::size_t plans_ = 0;
  std::int64_t floats_;
};

}  // namespace bench::kernels
