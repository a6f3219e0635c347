#include "platform/cpu/device.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <thread>

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif

#include "bench/errors.hpp"
#include "platform/cpu/host.hpp"
#include "platform/cpu/spinning.hpp"

namespace bench::platform {
namespace {

constexpr std::size_t kLineBytes = 64;
constexpr std::int64_t kUsualSweepBytes = 64 << 20;

#ifdef __x86_64__
// Reading a large buffer (the sweep) does not reliably evict a server's caches, which resist
// streaming reads and can be larger than the benchmark's data. Flushing that data's own cache lines
// is exact, so the sweep has to evict only the libraries' private buffers.
constexpr bool kCanFlush = true;

bool has_clflushopt() {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx & bit_CLFLUSHOPT) != 0;
}

__attribute__((target("clflushopt"))) void flush(std::span<std::byte> region) {
  static const bool unordered = has_clflushopt();
  for (std::size_t at = 0; at < region.size(); at += kLineBytes) {
    unordered ? _mm_clflushopt(&region[at]) : _mm_clflush(&region[at]);
  }
  _mm_mfence();
}
#else
constexpr bool kCanFlush = false;
void flush(std::span<std::byte> /*region*/) {}
#endif

}  // namespace

CpuDevice::CpuDevice(std::int64_t sweep_bytes, std::string sysfs_root)
    : sweep_bytes_(sweep_bytes), sysfs_root_(std::move(sysfs_root)) {}

std::int64_t CpuDevice::free_bytes() { return free_host_bytes(sysfs_root_); }

Memory CpuDevice::allocate_host(std::size_t bytes) {
  auto array = std::make_shared<Array>(DType::boolean, Shape{static_cast<std::int64_t>(bytes)});
  return {array, array->bytes().data()};
}

std::int64_t CpuDevice::sweep_bytes(std::int64_t cache_bytes) {
  if (cache_bytes == 0) return kUsualSweepBytes;
  return kCanFlush ? std::min(2 * cache_bytes, kUsualSweepBytes) : 2 * cache_bytes;
}

void CpuDevice::copy(void* to, const void* from, std::size_t bytes) {
  if (to != from) std::memcpy(to, from, bytes);
}

void CpuDevice::fill(void* to, int byte, std::size_t bytes) { std::memset(to, byte, bytes); }

void CpuDevice::evict_cache(std::span<const std::span<std::byte>> regions) {
  if (!sweep_) {
    sweep_.emplace(DType::boolean, Shape{sweep_bytes_});
    std::memset(sweep_->bytes().data(), 1, sweep_->bytes().size());
  }
  // The sweep only reads, which leaves clean cache lines, so the timed run does not pay for writing
  // them back. Every thread reads a part, so that each core's private caches are cleared too.
  const volatile std::uint8_t* sweep = sweep_->data<std::uint8_t>();
  const std::size_t lines = sweep_->bytes().size() / kLineBytes;
#pragma omp parallel for if (may_wake_openmp())
  for (std::size_t line = 0; line < lines; ++line) static_cast<void>(sweep[line * kLineBytes] + 0);
  for (const std::span<std::byte> region : regions) flush(region);
}

Fingerprint CpuDevice::fingerprint(std::span<const std::span<std::byte>> regions) {
  Fingerprint total = 0;
  for (const std::span<std::byte> region : regions) total = 31 * total + host_fingerprint(region);
  return total;
}

void CpuDevice::mark(std::size_t slot) {
  marks_s_.resize(std::max(marks_s_.size(), slot + 1));
  marks_s_[slot] = now_s();
}

double CpuDevice::elapsed_s(std::size_t from_slot, std::size_t to_slot) {
  return marks_s_.at(to_slot) - marks_s_.at(from_slot);
}

// Turns recording on or off in `perf record --delay=-1 --control fifo:PATH`, where the environment
// variable BENCH_PERF_CONTROL gives PATH.
void CpuDevice::set_profiling(bool on) {
  const char* path = std::getenv("BENCH_PERF_CONTROL");
  if (path == nullptr) return;
  const std::string_view command = on ? "enable\n" : "disable\n";
  const int fifo = open(path, O_WRONLY | O_NONBLOCK | O_APPEND | O_CLOEXEC);
  const bool sent = fifo >= 0 && write(fifo, command.data(), command.size()) > 0;
  if (fifo >= 0) close(fifo);
  if (!sent) throw InputError(std::string("BENCH_PERF_CONTROL: perf is not reading ") + path);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));  // perf acts on it asynchronously.
}

}  // namespace bench::platform
