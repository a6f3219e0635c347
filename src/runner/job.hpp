#pragma once

#include "json/fields.hpp"
#include "model/result.hpp"

namespace bench::runner {

/// A case to measure, and how.
struct Job {
  /// The result that it starts from: with its work and memory need, and the status `skipped` if it
  /// is impossible.
  Result planned;
  Method method;

  [[nodiscard]] bool is_possible() const { return planned.status == Status::ok; }

  void list_fields(auto& field) {
    field("case", planned.spec);
    field("flops", planned.work.flops, kSigned);
    field("bytes", planned.work.bytes, kSigned);
    field("input_arrays", planned.input_arrays);
    field("memory_bytes", planned.memory.device_bytes);
    field("host_memory_bytes", planned.memory.host_bytes);
    field("method", method);
  }
};

}  // namespace bench::runner
