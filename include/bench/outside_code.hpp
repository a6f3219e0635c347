// How a workload hands its arrays to an implementation from a user's file, as `--impl mine.cu`
// names one. Most workloads need none of this: see `Workload::prepare_outside`.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/context.hpp"
#include "bench/problem.hpp"

namespace bench {

/// An array on the device, as outside code sees it.
struct ArrayView {
  std::string name;
  DType dtype = DType::float32;
  Shape shape;
  Role role = Role::input;
  const void* data = nullptr;
  Shape strides{};      ///< In elements. Empty for row-major order.
  std::string group{};  ///< Python gets the arrays of a group as one dict, under this name.
};

using ArrayViews = std::vector<ArrayView>;

class OutsideCode {
 public:
  virtual ~OutsideCode() = default;

  /// Does the code's set-up for these arrays, which may run it, and returns its timed part.
  virtual std::function<void()> bind(const ArrayViews& arrays, const Params& params) = 0;

  /// Queues copies of the arrays that the code has returned to its outputs. The harness does this
  /// untimed, so a workload need do it only if one call reads the outputs of another.
  virtual void collect() = 0;
};

/// The problem's arrays that are on the device. Of a sliced one, it is the slice of run `index`.
ArrayViews views_of(const Problem& problem, Context& context, std::int64_t index = 0);

/// Puts each of these float32 arrays on the device as a constant, in the group "weights".
ArrayViews keep_weights(Arrays&& weights, Context& context);

/// Binds the code to the arrays of each run of the problem's cycle, and to `more`.
Kernel bind_each_run(const Problem& problem, const Params& params, Context& context,
                     OutsideCode& code, const ArrayViews& more = {});

}  // namespace bench
