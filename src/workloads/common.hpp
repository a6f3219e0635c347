// What the built-in workloads share.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "bench/workload.hpp"

namespace bench::workloads {

/// A workload in all three forms, for the CPU and CUDA.
inline Description complete(std::string name, std::string summary,
                            std::vector<Parameter> parameters) {
  return {std::move(name),
          std::move(summary),
          std::move(parameters),
          {Impl::reference, Impl::baseline, Impl::tuned},
          {DeviceKind::cpu, DeviceKind::cuda}};
}

/// The layers of a network, as in "784-500-10". Errors start with `source`.
Shape parse_widths(const std::string& source, const std::string& text, std::int64_t widest,
                   std::size_t most);
std::string format_widths(const Shape& widths);

Array array_of(const std::vector<float>& values);

/// Repeats the first `filled` floats of `memory`, which is on the device, until there are `floats`.
void repeat_to_fill(Context& context, float* memory, std::int64_t filled, std::int64_t floats);

}  // namespace bench::workloads
