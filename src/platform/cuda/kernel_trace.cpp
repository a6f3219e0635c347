#include "platform/cuda/kernel_trace.hpp"

#include "bench/errors.hpp"

#if BENCH_HAS_CUPTI

#include <cupti.h>
#include <cxxabi.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>
#include <mutex>
#include <utility>

#include "platform/library.hpp"

namespace bench::platform {
namespace {

class Cupti {
  Library library_{"CUPTI", fmt::format("libcupti.so.{}", CUDA_VERSION / 1000)};

 public:
  static const Cupti& get() {
    static const Cupti library;
    return library;
  }

  void check(CUptiResult status) const {
    if (status == CUPTI_SUCCESS) return;
    if (status == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
      throw UnavailableError("another tool, such as Nsight, is attached to the GPU");
    const char* text = "an unknown error";
    cuptiGetResultString(status, &text);
    throw UnavailableError(fmt::format("CUPTI cannot trace this GPU ({})", text));
  }

  BENCH_LOAD(cuptiActivityDisable);
  BENCH_LOAD(cuptiActivityEnable);
  BENCH_LOAD(cuptiActivityFlushAll);
  BENCH_LOAD(cuptiActivityGetNextRecord);
  BENCH_LOAD(cuptiActivityGetNumDroppedRecords);
  BENCH_LOAD(cuptiActivityRegisterCallbacks);
  BENCH_LOAD(cuptiGetResultString);
  BENCH_LOAD(cuptiGetTimestamp);
  BENCH_LOAD(cuptiSubscribe);
  BENCH_LOAD(cuptiUnsubscribe);
};

constexpr std::array kTracedKinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                  CUPTI_ACTIVITY_KIND_MEMSET};

// CUPTI hands over its records on a thread of its own, to callbacks that take no user's pointer.
struct TraceInbox {
  std::mutex mutex;
  std::uint64_t origin_ns = 0;  // Nanoseconds since 1970 have more digits than a double holds.
  std::vector<TracedCall> calls;
  std::size_t dropped = 0;
};

TraceInbox& trace_inbox() {
  static TraceInbox inbox;
  return inbox;
}

// A name that is not mangled, such as that of a Triton kernel, stays as it is.
std::string demangled(const std::string& name) {
  const std::unique_ptr<char, decltype(&std::free)> plain(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                             : nullptr,
      std::free);
  return plain ? plain.get() : name;
}

const char* copy_name(std::uint8_t kind) {
  if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD) return "copy to the GPU";
  if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH) return "copy to the host";
  return kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOD ? "copy on the GPU" : "copy";
}

// Each version of a record begins with the fields of the one before, so old versions are read here.
void add_record(const CUpti_Activity& record, TraceInbox& inbox) {
  const auto add = [&](const auto& timed, TracedCall call) {
    if (timed.start == 0 || timed.end < timed.start) {
      ++inbox.dropped;  // CUPTI could not time it.
      return;
    }
    call.start_s =
        1e-9 * static_cast<double>(static_cast<std::int64_t>(timed.start - inbox.origin_ns));
    call.end_s = call.start_s + 1e-9 * static_cast<double>(timed.end - timed.start);
    inbox.calls.push_back(std::move(call));
  };
  if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto& kernel = reinterpret_cast<const CUpti_ActivityKernel4&>(record);
    add(kernel, {demangled(kernel.name != nullptr ? kernel.name : "unnamed"), Activity::kernel,
                 LaunchShape{{kernel.gridX, kernel.gridY, kernel.gridZ},
                             {kernel.blockX, kernel.blockY, kernel.blockZ},
                             kernel.registersPerThread,
                             kernel.staticSharedMemory + kernel.dynamicSharedMemory}});
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy&>(record);
    add(copy, {copy_name(copy.copyKind), Activity::copy});
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    add(reinterpret_cast<const CUpti_ActivityMemset&>(record), {"memset", Activity::fill});
  }
}

void lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *bytes = 1 << 20;
  *buffer = static_cast<std::uint8_t*>(std::calloc(*bytes, 1));
  *most_records = 0;  // As many as fit.
}

void take_back_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                      std::size_t /*bytes*/, std::size_t filled_bytes) {
  const Cupti& cupti = Cupti::get();
  TraceInbox& inbox = trace_inbox();
  const std::lock_guard lock(inbox.mutex);
  CUpti_Activity* record = nullptr;
  while (cupti.cuptiActivityGetNextRecord(buffer, filled_bytes, &record) == CUPTI_SUCCESS)
    add_record(*record, inbox);
  std::size_t dropped = 0;
  cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  inbox.dropped += dropped;
  std::free(buffer);
}

std::vector<TracedCall> take_traced_calls() {
  const Cupti& cupti = Cupti::get();
  cupti.check(cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  TraceInbox& inbox = trace_inbox();
  const std::lock_guard lock(inbox.mutex);
  std::vector<TracedCall> calls = std::exchange(inbox.calls, {});
  if (std::exchange(inbox.dropped, 0) > 0)
    throw UnavailableError("CUPTI could not record all the launches of a run");
  return calls;
}

}  // namespace

void with_kernel_trace(const std::function<void(const TakeCalls&)>& work) {
  const Cupti& cupti = Cupti::get();
  // A process can have one subscriber, so subscribing is how CUPTI's clients learn of each other.
  CUpti_SubscriberHandle subscriber = nullptr;
  cupti.check(cupti.cuptiSubscribe(
      &subscriber, [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {}, nullptr));
  const std::shared_ptr<void> stop_on_leaving(nullptr, [&](void*) {
    for (const CUpti_ActivityKind kind : kTracedKinds) cupti.cuptiActivityDisable(kind);
    cupti.cuptiUnsubscribe(subscriber);
  });
  cupti.check(cupti.cuptiGetTimestamp(&trace_inbox().origin_ns));
  cupti.check(cupti.cuptiActivityRegisterCallbacks(lend_buffer, take_back_buffer));
  for (const CUpti_ActivityKind kind : kTracedKinds) cupti.check(cupti.cuptiActivityEnable(kind));
  work(take_traced_calls);
}

}  // namespace bench::platform

#else

void bench::platform::with_kernel_trace(const std::function<void(const TakeCalls&)>& /*work*/) {
  throw UnavailableError("this program was built without CUPTI's header, cupti.h");
}

#endif
