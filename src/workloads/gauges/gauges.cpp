#include "workloads/gauges/gauges.hpp"

#include <algorithm>

#include "kernels/common/integer.hpp"
#include "kernels/gauges/gauges.hpp"
#include "kernels/gemm/cpu.hpp"
#include "workloads/gauges/burn.hpp"
#include "workloads/gauges/links.hpp"
#include "workloads/gauges/loads.hpp"

namespace bench::workloads {
namespace {

constexpr std::int64_t kMebibyte = 1 << 20;
constexpr std::int64_t kChunkBytes = kernels::kChunkFloats * sizeof(float);
constexpr std::int64_t kQueuedLaunches = 256;
constexpr StoppingRule kBriefly{.warmup_runs = {}, .reps = {}, .max_time_s = 0.3};
constexpr StoppingRule kVeryBriefly{.warmup_runs = 2, .reps = {}, .max_time_s = 0.03};
constexpr StoppingRule kOnce{.warmup_runs = 0, .reps = 1};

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

template <class Load>
Gauge gauge_of(const DeviceInfo& device, std::optional<int> threads, std::string title,
               const Params::Entries& params, const StoppingRule& stopping) {
  const auto load = std::make_shared<Load>();
  CaseSpec spec{load->describe().name, Impl::tuned, {}, device, {}};
  for (const auto& [name, value] : params) spec.params.set(name, value);
  spec.settings.threads = threads;
  spec.settings.clock = device.kind == DeviceKind::cpu ? Clock::host : Clock::device;
  return {std::move(title), load, spec, stopping, {}};
}

Params::Entries stream_params(const char* operation, std::int64_t chunks,
                              std::int64_t length = kernels::kChunkFloats,
                              std::int64_t passes = 1) {
  return {{"chunks", chunks}, {"length", length}, {"passes", passes}, {"operation", operation}};
}

// A run makes enough passes to outlast its launch. A CPU's threads get equal shares of the bytes.
std::optional<Gauge> rereading_gauge(const DeviceInfo& device, std::optional<int> threads,
                                     std::int64_t bytes) {
  const bool on_cpu = device.kind == DeviceKind::cpu;
  const std::int64_t team = on_cpu ? threads.value_or(device.usable_threads) : 1;
  const std::int64_t floats_each = bytes / std::int64_t{sizeof(float)} / team;
  if (floats_each < (on_cpu ? 8 * kernels::kChunkGrain : kernels::kChunkFloats))
    return std::nullopt;
  const std::int64_t chunks_each = kernels::ceil_div(floats_each, kernels::kChunkFloats);
  const std::int64_t length =
      floats_each / chunks_each / kernels::kChunkGrain * kernels::kChunkGrain;
  const std::int64_t passes = kernels::ceil_div((on_cpu ? 32 * team : 4096) * kMebibyte, bytes);
  return gauge_of<StreamLoad>(device, threads, "bandwidth",
                              stream_params("read", team * chunks_each, length, passes),
                              kVeryBriefly);
}

// A run visits every node, or the few that it did visit would stay in the cache. One thread of a
// GPU would take seconds for that, so each multiprocessor has a walker; so few do not delay each
// other. Each finds its L1 cache empty at first, and so takes many laps of a small ring.
Gauge latency_gauge(const DeviceInfo& device, std::optional<int> threads, std::int64_t bytes) {
  const bool on_cpu = device.kind == DeviceKind::cpu;
  const std::int64_t nodes = bytes / LinkLoad::kNodeBytes;
  const std::int64_t walkers = on_cpu ? 1 : device.multiprocessors;
  const std::int64_t fewest_hops = !on_cpu && bytes < kMebibyte / 2 ? 1 << 17 : 1 << 14;
  // An odd number of hops never ends where it began.
  const std::int64_t hops = std::max(fewest_hops, nodes / walkers) | 1;
  // A CPU takes long over a ring that no cache holds, and a warm-up would change nothing.
  const bool is_slow =
      on_cpu && bytes > std::clamp(device.cache_bytes, 8 * kMebibyte, 128 * kMebibyte);
  return gauge_of<LinkLoad>(device, threads, "latency",
                            {{"nodes", nodes}, {"walkers", walkers}, {"hops", hops}},
                            is_slow ? kOnce : kVeryBriefly);
}

class GaugeList {
 public:
  GaugeList(const DeviceInfo& device, std::optional<int> threads)
      : device_(device), threads_(threads) {}

  Gauge& stream(const char* title, const char* operation, std::int64_t chunks, Ceiling ceiling) {
    return add<StreamLoad>(title, stream_params(operation, chunks), ceiling);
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
    gauges.push_back(gauge_of<Load>(device_, threads_, title, params, kBriefly));
    gauges.back().ceilings = {ceiling};
    return gauges.back();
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

std::vector<WorkingSetGauges> working_set_gauges(const DeviceInfo& device,
                                                 std::optional<int> threads) {
  const std::int64_t most = std::min(chunks_beyond_cache(device) * kChunkBytes, 512 * kMebibyte);
  std::vector<WorkingSetGauges> gauges;
  for (std::int64_t bytes = 16 << 10; bytes <= most; bytes *= 2) {
    gauges.push_back(
        {bytes, rereading_gauge(device, threads, bytes), latency_gauge(device, threads, bytes)});
  }
  return gauges;
}

double latency_s(const Result& result) {
  return result.timings->time_s.min / static_cast<double>(result.spec.params.integer("hops"));
}

Gauge burn_gauge(const DeviceInfo& device, std::optional<int> threads) {
  constexpr std::int64_t kWordBytes = sizeof(std::uint64_t);
  const bool on_cpu = device.kind == DeviceKind::cpu;
  const std::int64_t team = threads.value_or(device.usable_threads);
  const std::int64_t slice_bytes = (on_cpu ? team : 128) * kMebibyte;
  const std::int64_t slices =
      kernels::ceil_div(chunks_beyond_cache(device) * kChunkBytes, slice_bytes);
  return gauge_of<BurnLoad>(
      device, threads, "load",
      {{"parts", on_cpu ? 2 * team : 8 * std::int64_t{device.multiprocessors}},
       {"steps", std::int64_t{512}},
       {"rows", on_cpu ? 256 * team : 4096},
       {"size", std::int64_t{on_cpu ? 256 : 4096}},
       {"slices", on_cpu ? Value(slices) : Value()},
       {"slice_words", slice_bytes / kWordBytes},
       {"precision", on_cpu ? "fp32" : "bf16"}},
      kBriefly);
}

Workloads with_gauges(Workloads workloads) {
  workloads.insert(workloads.end(), {std::make_shared<StreamLoad>(), std::make_shared<LinkLoad>(),
                                     std::make_shared<ChainLoad>(), std::make_shared<ProductLoad>(),
                                     std::make_shared<LaunchLoad>(), std::make_shared<BurnLoad>()});
  return workloads;
}

}  // namespace bench::workloads
