#include "runner/worker_pool.hpp"

#include <algorithm>

#include "external/python.hpp"
#include "runner/worker.hpp"
#include "text/strings.hpp"

namespace bench::runner {
namespace {

constexpr std::size_t kMostWorkers = 8;

// Python's libraries settle on a device and a number of threads when they are imported.
std::vector<std::string> worker_command(const CaseSpec& spec) {
  if (spec.interpreter().empty()) return {process::own_program(), kWorkerArgument};
  const bool on_cpu = spec.device.kind == DeviceKind::cpu;
  return external::python_command(
      spec.interpreter(),
      {"measure", process::own_program(), on_cpu ? "none" : std::to_string(spec.device.ordinal),
       std::to_string(spec.threads())});
}

// Equal for cases that can share a worker.
std::string worker_key(const CaseSpec& spec) {
  std::vector<std::string> parts;
  for (const int cpu : spec.device.cpus) parts.push_back(std::to_string(cpu));
  if (const std::optional<Source>& source = spec.impl.source) {
    parts.insert(parts.end(),
                 {source->path, source->cflags, spec.workload_source.value_or(Source()).path,
                  spec.device.id, spec.interpreter(), std::to_string(spec.threads())});
  }
  return join(parts, "\n");
}

}  // namespace

WorkerPool::Entry::Entry(std::string made_for, const CaseSpec& spec)
    : key(std::move(made_for)), process(worker_command(spec), spec.device.cpus) {}

void WorkerPool::choose_for(const Result& planned) {
  const std::string key = worker_key(planned.spec);
  const auto found = std::ranges::find(workers_, key, &Entry::key);
  if (found == workers_.end()) {
    workers_.emplace_front(key, planned.spec);
  } else {
    workers_.splice(workers_.begin(), workers_, found);
  }
  // An idle worker keeps its last inputs, which a large case may need the room of.
  const auto is_crowded = [&] {
    const double each =
        static_cast<double>(std::max(planned.memory.host_bytes, planned.memory.device_bytes));
    return each * static_cast<double>(workers_.size()) >
           static_cast<double>(planned.spec.device.memory_bytes) / 2;
  };
  while (workers_.size() > kMostWorkers || (workers_.size() > 1 && is_crowded()))
    workers_.pop_back();
}

}  // namespace bench::runner
