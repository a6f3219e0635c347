#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>

#include <cstdlib>
#include <type_traits>

#include "api/guard_bands.hpp"
#include "platform/cuda/cache_flush.hpp"
#include "platform/cuda/check.hpp"
#include "platform/cuda/comparison.hpp"
#include "platform/cuda/cuda.hpp"
#include "platform/cuda/graph.hpp"
#include "platform/cuda/persisting_lines.hpp"

namespace bench::platform {
namespace {

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

// compute-sanitizer sets this variable in the programs that it starts. It catches reads as well as
// writes outside an array, and guard bands would hide those from it.
bool is_under_sanitizer() { return std::getenv("NV_SANITIZER_INJECTION_PORT_BASE") != nullptr; }

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(const DeviceInfo& info)
      : sweep_bytes_(static_cast<std::size_t>(eviction_bytes(info))) {
    // The stream is a blocking one, so that work queued on the default stream by mistake is timed
    // too.
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreate(&stream), "cudaStreamCreate");
    stream_ = {stream, cudaStreamDestroy};
    totals_ = allocate(sizeof(Distance));
  }

  [[nodiscard]] bool is_host() const override { return false; }
  [[nodiscard]] void* stream() const override { return stream_.get(); }

  std::int64_t free_bytes() override { return free_cuda_bytes(); }

  Memory allocate(std::size_t bytes) override {
    // Twice a band's length keeps the alignment of 512 bytes that cudaMalloc gives in practice.
    const std::size_t lead = 2 * guard_bytes_;
    void* block = nullptr;
    check_cuda(cudaMalloc(&block, lead + bytes + guard_bytes_), "cudaMalloc");
    const Memory owner(block, cudaFree);
    std::byte* data = static_cast<std::byte*>(block) + lead;
    for (std::byte* band : {data - guard_bytes_, data + bytes})
      fill(band, static_cast<int>(kGuardByte), guard_bytes_);
    return {owner, data};
  }

  [[nodiscard]] std::size_t guard_bytes() const override { return guard_bytes_; }

  Memory allocate_pinned(std::size_t bytes) override {
    void* data = nullptr;
    check_cuda(cudaMallocHost(&data, bytes), "cudaMallocHost");
    return {data, cudaFreeHost};
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes == 0) return;
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.get()),
               "cudaMemcpyAsync");
  }

  void fill(void* to, int byte, std::size_t bytes) override {
    if (bytes == 0) return;
    check_cuda(cudaMemsetAsync(to, byte, bytes, stream_.get()), "cudaMemsetAsync");
  }

  void evict_cache(std::span<const std::span<std::byte>> /*regions*/) override {
    if (!sweep_) {
      sweep_ = allocate(sweep_bytes_);
      fill(sweep_.get(), 0, sweep_bytes_);
    }
    persisting_lines_.release();
    queue_cache_flush(sweep_.get(), sweep_bytes_, stream_.get());
  }

  void synchronize() override {
    check_cuda(cudaGetLastError(), "a kernel launch");
    check_cuda(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  }

  Fingerprint fingerprint(std::span<const std::span<std::byte>> regions) override {
    return add_up<Fingerprint>([&](Fingerprint* total) {
      for (std::size_t i = 0; i < regions.size(); ++i)
        queue_fingerprint(regions[i].data(), regions[i].size(), i, total, stream_.get());
    });
  }

  Distance distance(const ArrayPair& pair) override {
    return add_up<Distance>([&](Distance* total) { queue_distance(pair, total, stream_.get()); });
  }

  void mark(std::size_t slot) override {
    // Create spare events now, so that later calls, which may be inside a timed region, do not have
    // to create any.
    while (events_.size() <= slot + kSpareEvents) {
      cudaEvent_t event = nullptr;
      check_cuda(cudaEventCreate(&event), "cudaEventCreate");
      events_.emplace_back(event, cudaEventDestroy);
    }
    // During graph capture an event must be recorded as external. Only then does it become a node
    // of the graph, with a time that can be read.
    const unsigned flags = recording_ ? cudaEventRecordExternal : cudaEventRecordDefault;
    check_cuda(cudaEventRecordWithFlags(events_[slot].get(), stream_.get(), flags),
               "cudaEventRecord");
  }

  double elapsed_s(std::size_t from_slot, std::size_t to_slot) override {
    float ms = 0;
    check_cuda(cudaEventElapsedTime(&ms, events_.at(from_slot).get(), events_.at(to_slot).get()),
               "cudaEventElapsedTime");
    return static_cast<double>(ms) * 1e-3;
  }

  // CUDA graph capture removes the gaps between launches. Other harnesses do that by blocking the
  // stream with a spinning kernel while they queue the work, which deadlocks as soon as a launch
  // waits for the GPU. During capture, nothing runs or waits.
  std::function<void()> record(const std::function<void()>& work) override {
    recording_ = true;
    std::function<void()> replay = record_graph(stream_.get(), work);
    recording_ = false;
    if (!replay) return {};
    return [replay = std::move(replay), kept = stream_] { replay(); };
  }

  std::optional<std::int64_t> count_launches(const std::function<void()>& work) override {
    return count_graph_launches(stream_.get(), work);
  }

  void set_profiling(bool on) override {
    check_cuda(on ? cudaProfilerStart() : cudaProfilerStop(), "the profiler switch");
  }
  void push_range(const std::string& name) override { nvtxRangePushA(name.c_str()); }
  void pop_range() override { nvtxRangePop(); }

 private:
  static constexpr std::size_t kSpareEvents = 8;

  // Returns what the kernels that `queue` launches add to a total that starts from zero.
  template <class Total>
  Total add_up(const std::function<void(Total*)>& queue) {
    static_assert(sizeof(Total) <= sizeof(Distance));
    fill(totals_.get(), 0, sizeof(Total));
    queue(static_cast<Total*>(totals_.get()));
    Total total{};
    copy(&total, totals_.get(), sizeof(Total));
    synchronize();
    return total;
  }

  std::size_t guard_bytes_ = is_under_sanitizer() ? 0 : kGuardBytes;
  PersistingLines persisting_lines_;
  Owned<cudaStream_t> stream_;
  Memory totals_;
  std::vector<Owned<cudaEvent_t>> events_;
  std::size_t sweep_bytes_;
  Memory sweep_;
  bool recording_ = false;
};

}  // namespace

std::unique_ptr<Device> open_cuda_device(const DeviceInfo& info) {
  check_cuda(cudaSetDevice(info.ordinal), "cudaSetDevice");
  return std::make_unique<CudaDevice>(info);
}

}  // namespace bench::platform
