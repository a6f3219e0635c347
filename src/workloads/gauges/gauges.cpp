#include "workloads/gauges/gauges.hpp"

#include <algorithm>

#include "kernels/gauges/gauges.hpp"
#include "kernels/gemm/cpu.hpp"
#include "workloads/gauges/loads.hpp"

namespace bench::workloads {
namespace {

constexpr std::int64_t kMebibyte = 1 << 20;
constexpr std::int64_t kChunkBytes = kernels::kChunkFloats * sizeof(float);
constexpr std::int64_t kQueuedLaunches = 256;
constexpr StoppingRule kBriefly{.warmup_runs = {}, .reps = {}, .max_time_s = 0.3};

// Far more than the cache holds. A CPU may have a last level for every few of its cores.
std::int64_t chunks_beyond_cache(const DeviceInfo& device) {
  const std::int64_t bytes =
      device.kind == DeviceKind::cuda
          ? 16 * device.cache_bytes
          : std::max(4 * device.cache_bytes, 16 * kMebibyte * device.usable_threads);
  const std::int64_t wanted = std::clamp(bytes, 64 * kMebibyte, 2048 * kMebibyte);
  return (device.memory_bytes > 0 ? std::min(wanted, device.memory_bytes / 8) : wanted) /
         kChunkBytes;
}

class GaugeList {
 public:
  GaugeList(const DeviceInfo& device, std::optional<int> threads)
      : device_(device), threads_(threads) {}

  Gauge& stream(const char* title, const char* operation, std::int64_t chunks, Ceiling ceiling) {
    return add<StreamLoad>(title, {{"chunks", chunks}, {"operation", operation}}, ceiling);
  }

  void chains(std::int64_t parts, std::int64_t steps) {
    add<ChainLoad>("fp32", {{"parts", parts}, {"steps", steps}}, Ceiling::fp32);
  }

  void product(const char* precision, std::int64_t size, std::int64_t depth, Ceiling ceiling) {
    add<ProductLoad>(precision, {{"size", size}, {"depth", depth}, {"precision", precision}},
                     ceiling);
  }

  void launches(const char* title, std::int64_t count, Clock clock, Ceiling ceiling) {
    add<LaunchLoad>(title, {{"count", count}}, ceiling).spec.settings.clock = clock;
  }

  // A time limit would leave the stages few samples, and the link is often shared.
  void transfer(const char* title, Transfer kind, std::int64_t reps, Ceiling upload,
                Ceiling download) {
    Gauge& gauge = stream(title, "copy", 64 * kMebibyte / kChunkBytes, upload);
    gauge.ceilings.push_back(download);
    gauge.spec.settings.transfer = kind;
    gauge.stopping = {.warmup_runs = 2, .reps = reps};
  }

  std::vector<Gauge> gauges;

 private:
  template <class Load>
  Gauge& add(const char* title, const Params::Entries& params, Ceiling ceiling) {
    const auto load = std::make_shared<Load>();
    CaseSpec spec{load->describe().name, Impl::tuned, {}, device_, {}};
    for (const auto& [name, value] : params) spec.params.set(name, value);
    spec.settings.threads = threads_;
    spec.settings.clock = device_.kind == DeviceKind::cpu ? Clock::host : Clock::device;
    return gauges.emplace_back(Gauge{title, load, spec, kBriefly, {ceiling}});
  }

  const DeviceInfo& device_;
  std::optional<int> threads_;
};

double best_stage_rate(const Result& result, const std::string& stage) {
  const Stages& stages = result.timings->stages;
  const auto found = std::ranges::find(stages, stage, &Stages::value_type::first);
  return static_cast<double>(result.spec.params.integer("chunks") * kChunkBytes) /
         found->second.min;
}

}  // namespace

std::vector<Gauge> gauges_for(const DeviceInfo& device, std::optional<int> threads) {
  GaugeList list(device, threads);
  list.stream("read", "read", chunks_beyond_cache(device), Ceiling::read);
  list.stream("copy", "copy", chunks_beyond_cache(device), Ceiling::copy);
  if (device.kind == DeviceKind::cpu) {
    const std::int64_t team = threads.value_or(device.usable_threads);
    list.chains(32 * team, 1 << 11);
    const std::int64_t size = team > 4 ? 4096 : 2048;
    if (kernels::cpu::has_bf16()) list.product("bf16", size, size, Ceiling::bf16);
    if (team > 1) list.launches("launch", team, Clock::host, Ceiling::launch);
    return list.gauges;
  }
  list.chains(8 * std::int64_t{device.multiprocessors}, 1 << 15);
  list.product("fp64", 4096, 2048, Ceiling::fp64);
  list.product("tf32", 4096, 8192, Ceiling::tf32);
  list.product("bf16", 4096, 8192, Ceiling::bf16);
  list.launches("launch", 1, Clock::host, Ceiling::launch);
  list.launches("queued launches", kQueuedLaunches, Clock::host, Ceiling::stream_launch);
  list.launches("recorded launches", kQueuedLaunches, Clock::device, Ceiling::graph_launch);
  list.transfer("pinned transfer", Transfer::pinned, 50, Ceiling::upload, Ceiling::download);
  list.transfer("pageable transfer", Transfer::pageable, 5, Ceiling::pageable_upload,
                Ceiling::pageable_download);
  return list.gauges;
}

// Whatever disturbs a run slows it, so a rate is the best one seen. A latency is the usual one.
double reading(const Result& result, Ceiling ceiling) {
  const Statistics& time_s = result.timings->time_s;
  switch (ceiling) {
    case Ceiling::copy:
    case Ceiling::read: return result.work.bytes / time_s.min;
    case Ceiling::fp64:
    case Ceiling::fp32:
    case Ceiling::tf32:
    case Ceiling::bf16: return result.work.flops / time_s.min;
    case Ceiling::launch: return time_s.median;
    case Ceiling::stream_launch:
    case Ceiling::graph_launch: return time_s.median / kQueuedLaunches;
    case Ceiling::upload:
    case Ceiling::pageable_upload: return best_stage_rate(result, "upload");
    case Ceiling::download:
    case Ceiling::pageable_download: return best_stage_rate(result, "download");
  }
  throw std::logic_error("unknown ceiling");
}

Workloads with_gauges(Workloads workloads) {
  workloads.insert(workloads.end(),
                   {std::make_shared<StreamLoad>(), std::make_shared<ChainLoad>(),
                    std::make_shared<ProductLoad>(), std::make_shared<LaunchLoad>()});
  return workloads;
}

}  // namespace bench::workloads
