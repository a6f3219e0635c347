#pragma once

#include <optional>

#include "api/guard_bands.hpp"
#include "bench/array.hpp"
#include "platform/cpu/comparison.hpp"
#include "platform/device.hpp"

namespace bench::platform {

class CpuDevice : public Device {
 public:
  CpuDevice(std::int64_t sweep_bytes, std::string sysfs_root);

  [[nodiscard]] bool is_host() const override { return true; }
  [[nodiscard]] void* stream() const override { return nullptr; }
  std::int64_t free_bytes() override;
  Memory allocate(std::size_t bytes) override { return allocate_host(bytes); }
  [[nodiscard]] std::size_t guard_bytes() const override { return kGuardBytes; }
  Memory allocate_pinned(std::size_t bytes) override { return allocate_host(bytes); }
  void copy(void* to, const void* from, std::size_t bytes) override;
  void fill(void* to, int byte, std::size_t bytes) override;
  void evict_cache(std::span<const std::span<std::byte>> regions) override;
  void synchronize() override {}
  Fingerprint fingerprint(std::span<const std::span<std::byte>> regions) override;
  Distance distance(const ArrayPair& pair) override { return host_distance(pair); }
  void mark(std::size_t slot) override;
  double elapsed_s(std::size_t from_slot, std::size_t to_slot) override;
  std::function<void()> record(const std::function<void()>& /*work*/) override { return {}; }
  std::optional<std::int64_t> count_launches(const std::function<void()>& /*work*/) override {
    return std::nullopt;
  }
  void set_profiling(bool on) override;
  void push_range(const std::string& /*name*/) override {}
  void pop_range() override {}

  static Memory allocate_host(std::size_t bytes);

  /// Returns how many bytes to read in order to evict a cache. `cache_bytes` is 0 if its size is
  /// unknown.
  static std::int64_t sweep_bytes(std::int64_t cache_bytes);

 private:
  std::int64_t sweep_bytes_;
  std::string sysfs_root_;
  std::optional<Array> sweep_;
  std::vector<double> marks_s_;
};

}  // namespace bench::platform
