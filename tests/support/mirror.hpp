// Lets one faulty kernel, written as host code, serve for the CPU and the GPU.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <span>

#include "bench/context.hpp"
#include "platform/cuda/cuda.hpp"
#include "support/cuda_tools.hpp"

namespace bench::testing {

/// Copies after the work on `stream` or, if that is null, at once on the CPU.
inline void queue_copy(float* to, const float* from, std::int64_t count, void* stream) {
  if constexpr (platform::kHasCuda) {
    if (stream != nullptr) return cuda::queue_copy(to, from, count * sizeof(float), stream);
  }
  std::copy_n(from, count, to);
}

/// Some of a device's memory, which host code can change as a step of a kernel.
class Mirror {
 public:
  using Edit = std::function<void(std::span<float>)>;

  Mirror(const Context& context, const float* values, std::int64_t count)
      : values_(const_cast<float*>(values), count), stream_(context.stream()) {
    if constexpr (platform::kHasCuda) {
      if (stream_ != nullptr) on_host_ = cuda::allocate_pinned(values_.size_bytes());
    }
  }

  /// On a GPU this is queued, and can be recorded in a graph.
  void edit(const Edit& change) const {
    if constexpr (platform::kHasCuda) {
      if (stream_ != nullptr) {
        const std::span copy(static_cast<float*>(on_host_.get()), values_.size());
        queue_copy(copy.data(), values_.data(), std::ssize(copy), stream_);
        cuda::queue_call(&queued_->emplace_back([=] { change(copy); }), stream_);
        return queue_copy(values_.data(), copy.data(), std::ssize(copy), stream_);
      }
    }
    change(values_);
  }

 private:
  using Calls = std::deque<std::function<void()>>;

  std::span<float> values_;
  void* stream_;
  std::shared_ptr<Calls> queued_ = std::make_shared<Calls>();
  std::shared_ptr<void> on_host_;
};

}  // namespace bench::testing
