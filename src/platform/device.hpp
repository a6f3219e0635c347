#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/machine.hpp"
#include "platform/comparison.hpp"

namespace bench::platform {

/// Memory that is freed with its last owner.
using Memory = std::shared_ptr<void>;

/// A CPU or a GPU, seen as a queue of work that runs in order. On the CPU, work runs immediately.
class Device {
 public:
  virtual ~Device() = default;

  /// Whether kernels can use host pointers, so that inputs need no copy.
  [[nodiscard]] virtual bool is_host() const = 0;
  [[nodiscard]] virtual void* stream() const = 0;

  [[nodiscard]] virtual std::int64_t free_bytes() = 0;

  /// The memory lies between two bands of `guard_bytes` each, which are filled with `kGuardByte`.
  virtual Memory allocate(std::size_t bytes) = 0;
  [[nodiscard]] virtual std::size_t guard_bytes() const = 0;

  /// Host memory that the device can copy to and from at full speed.
  virtual Memory allocate_pinned(std::size_t bytes) = 0;

  // These two queue their work, and may return before it is done.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void fill(void* to, int byte, std::size_t bytes) = 0;

  /// Evicts all of `regions` from the device's caches.
  virtual void evict_cache(std::span<const std::span<std::byte>> regions) = 0;

  /// Waits for all the work on the device, in any stream, and throws if any of it went wrong.
  virtual void synchronize() = 0;

  // These examine the device's memory as the queued work leaves it, and wait for the answer.
  virtual Fingerprint fingerprint(std::span<const std::span<std::byte>> regions) = 0;
  virtual Distance distance(const ArrayPair& pair) = 0;

  /// `mark` queues a timestamp from the device's clock, which is stored in `slot`. `elapsed_s`
  /// returns the time between two timestamps that have both been taken.
  virtual void mark(std::size_t slot) = 0;
  virtual double elapsed_s(std::size_t from_slot, std::size_t to_slot) = 0;

  /// Records what `work` queues, without running it, and returns a function that replays all of it
  /// in one launch (a CUDA graph). The function is empty if the work cannot be recorded, or if the
  /// device does not support recording.
  virtual std::function<void()> record(const std::function<void()>& work) = 0;

  /// Counts the kernels and fills that `work` queues, without running them. Returns nothing if the
  /// work cannot be recorded.
  virtual std::optional<std::int64_t> count_launches(const std::function<void()>& work) = 0;

  // For an attached profiler. These do nothing without one.
  virtual void set_profiling(bool on) = 0;
  virtual void push_range(const std::string& name) = 0;
  virtual void pop_range() = 0;
};

std::unique_ptr<Device> open_device(const DeviceInfo& info, const std::string& sysfs_root);

/// Returns the size of the buffer that `evict_cache` allocates on this device.
std::int64_t eviction_bytes(const DeviceInfo& info);

/// Seconds on the host's steady clock.
double now_s();

}  // namespace bench::platform
