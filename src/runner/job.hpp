#pragma once

#include "model/result.hpp"

namespace bench::runner {

/// A case to measure, and how.
struct Job {
  /// The result that it starts from: with its work and memory need, and the status `skipped` if it
  /// is impossible.
  Result planned;
  Method method;

  [[nodiscard]] bool is_possible() const { return planned.status == Status::ok; }
};

}  // namespace bench::runner
