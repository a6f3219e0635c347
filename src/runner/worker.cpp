#include "runner/worker.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <utility>

#include "arrays/npz_writer.hpp"
#include "external/errors.hpp"
#include "external/user_code.hpp"
#include "harness/check/other_inputs.hpp"
#include "harness/measure.hpp"
#include "harness/memory.hpp"
#include "harness/prepared_case.hpp"
#include "model/workloads.hpp"
#include "platform/cpu/cpu_choice.hpp"
#include "platform/cpu/placed_threads.hpp"
#include "platform/library.hpp"
#include "process/helper_process.hpp"
#include "runner/input_file.hpp"
#include "runner/protocol.hpp"
#include "sensors/energy_meter.hpp"
#include "sensors/gpu_sensors.hpp"
#include "sensors/gpu_users.hpp"
#include "text/strings.hpp"

namespace bench::runner {
namespace {

// Equal for cases that have the same inputs.
std::string inputs_key(const Workload& workload, const CaseSpec& spec, const Problem& problem) {
  std::vector<std::string> parts{spec.workload, std::to_string(spec.settings.seed),
                                 spec.settings.input.value_or("")};
  for (const Value& value : problem_values(spec.params, workload.describe().parameters))
    parts.push_back(to_string(value));
  for (const ArraySpec& array : problem.arrays) {
    if (!array.is_given()) continue;
    parts.push_back(array.name + to_string(array.shape) +
                    std::to_string(static_cast<int>(array.dtype)));
  }
  return join(parts, "\n");
}

// Saves the part of each array that files hold. An input and an output may share a name.
void save_arrays(const std::string& path, harness::Outputs arrays, const Problem& problem,
                 bool inputs) {
  Arrays cut;
  for (const ArraySpec& array : problem.arrays) {
    if (!array.distinct || array.is_given() != inputs) continue;
    const Array*& saved = arrays.at(array.name);
    saved = &cut.emplace(array.name, resized(*saved, *array.distinct)).first->second;
  }
  arrays::write_npz(path, arrays);
}

MemoryNeed still_needed(MemoryNeed need, const Arrays& held, const platform::Device& device) {
  for (const auto& [name, array] : held) {
    const std::int64_t bytes = std::ssize(array.bytes());
    need += {device.is_host() ? -bytes : 0, -bytes};
  }
  return need;
}

harness::Instruments instruments_for(const DeviceInfo& device, const Method& method,
                                     platform::PlacedThreads* threads) {
  harness::Instruments instruments;
  instruments.energy = [&] { return sensors::energy_sensors({device}, method.sysfs_root); };
  instruments.cpu_times = [&] { return platform::read_cpu_times(method.sysfs_root); };
  instruments.threads = threads;
  if (device.kind == DeviceKind::cuda) {
    const sensors::GpuSensors gpu(device);
    instruments.gpu_state = [gpu] { return gpu.state(); };
    instruments.other_gpu_processes = [gpu] {
      const std::vector<int> listed = gpu.processes();
      // Finding our own means reading about every process, which a list of one does not need.
      return sensors::count_other_users(
          listed, listed.size() > 1 ? sensors::own_gpu_users(process::helped_process())
                                    : std::vector{getpid()});
    };
  }
  return instruments;
}

class Worker {
 public:
  Worker(const Workloads& workloads, Workloads unoptimised,
         std::shared_ptr<external::HostPython> python)
      : unoptimised_(std::move(unoptimised)), user_code_(std::move(python)) {
    for (const auto& workload : workloads) workloads_[workload->describe().name] = workload.get();
  }

  void serve() {
    while (const auto message = channel_.receive()) {
      Job job = decode_job(*message);
      job.method.debug_build = find_workload(unoptimised_, job.planned.spec.workload) != nullptr;
      channel_.send(encode(attempt(job)));
    }
  }

 private:
  Outcome attempt(const Job& job) {
    Outcome outcome{job.planned, Fault::none, {}};
    const auto fail = [&](Fault fault, const std::string& reason) {
      outcome.fault = fault;
      outcome.result.fail(reason);
    };
    try {
      run(job.method, outcome.result);
    } catch (const ImpossibleCase& error) {
      outcome.result.skip(SkipCause::impossible, error.what());
    } catch (const external::BadSource& error) {
      fail(Fault::bad_source, error.what());
    } catch (const external::CodeError& error) {
      const bool on_cpu = job.planned.spec.device.kind == DeviceKind::cpu;
      fail(on_cpu ? Fault::none : Fault::poisoned, error.what());
    } catch (const InputError& error) {
      fail(Fault::bad_input, error.what());
    } catch (const UnavailableError& error) {
      fail(Fault::unavailable, error.what());
    } catch (const harness::OutOfMemory& error) {
      fail(Fault::none, error.what());
    } catch (const std::bad_alloc&) {
      fail(Fault::poisoned, "out of memory: an allocation on the host failed");
    } catch (const std::exception& error) {
      fail(Fault::poisoned, error.what());
    }
    outcome.libraries = platform::loaded_libraries();
    outcome.result.toolchain = user_code_.toolchain();
    return outcome;
  }

  void run(const Method& method, Result& result) {
    const CaseSpec& spec = result.spec;
    if (spec.impl.source) {
      user_code_.load(spec);
      channel_.send(encode(Progress{kFirstPhase, std::nullopt}));
    }
    std::optional<platform::CpuClaim> claim;
    std::optional<platform::PlacedThreads> threads;
    if (spec.device.kind == DeviceKind::cpu) {
      claim.emplace(method.sysfs_root, preferred_cpus(spec, method), spec.threads());
      threads.emplace(claim->cpus(), spec.threads(), method.sysfs_root);
    }
    const Workload& workload =
        spec.workload_source ? *user_code_.workload() : *workloads_.at(spec.workload);
    const Problem problem = workload.problem(spec.task());
    if (spec.workload_source) result.memory = harness::memory_need(problem, spec, method);
    harness::Observer observer;
    observer.progress = [&](const std::string& phase, std::optional<double> left_s) {
      channel_.send(encode(Progress{phase, left_s}));
    };
    if (!method.save_output.empty()) {
      observer.outputs = [&](const auto& outputs) {
        save_arrays(method.save_output, outputs, problem, false);
      };
    }

    if (method.sustain)
      observer.passed = [&](const harness::Burst& burst) { sustain(result, burst); };

    // Opening a GPU also makes it this thread's current one.
    const auto device = platform::open_device(spec.device, method.sysfs_root);
    const std::unique_ptr<harness::LoadedCode> outside = user_code_.open(spec, *device);
    const std::string key = inputs_key(workload, spec, problem);
    Arrays inputs = std::exchange(kept_, {});
    if (key != kept_key_) inputs.clear();
    harness::require_memory(still_needed(result.memory, inputs, *device), spec, *device,
                            method.sysfs_root);
    if (spec.settings.input && inputs.empty()) {
      inputs = read_inputs(arrays::NpzReader(*spec.settings.input), problem);
    }
    harness::generate_inputs(workload, spec, inputs);
    harness::redistribute(method.distribution, problem, spec.settings.seed, inputs);
    if (!method.save_input.empty()) {
      harness::Outputs views;
      for (const auto& [name, array] : inputs) views[name] = &array;
      save_arrays(method.save_input, views, problem, true);
    }
    harness::measure(workload, method, inputs, *device, observer, result,
                     instruments_for(spec.device, method, threads ? &*threads : nullptr),
                     outside.get());
    if (result.status == Status::failed) return;  // A wrong kernel may have written anywhere.
    if (method.distribution != Distribution::generated) return;
    kept_ = std::move(inputs);
    kept_key_ = key;
  }

  // A worker's CPUs never change. It looks for busy ones only once, so that the cases of a sweep
  // get the same CPUs, and only if there is a choice.
  const std::vector<int>& preferred_cpus(const CaseSpec& spec, const Method& method) {
    const bool must_look = !has_looked_ && spec.threads() < std::ssize(spec.device.cpus);
    if (must_look || preferred_cpus_.empty()) {
      preferred_cpus_ =
          platform::cpus_by_preference(method.sysfs_root, spec.device.cpus,
                                       must_look ? platform::find_busy_cpus() : platform::CpuSet());
    }
    has_looked_ = has_looked_ || must_look;
    return preferred_cpus_;
  }

  // The runner ends this by killing the worker, so that even a long run stops at once.
  void sustain(Result result, const harness::Burst& burst) {
    result.toolchain = user_code_.toolchain();
    channel_.send(encode(Outcome{result, Fault::none, platform::loaded_libraries()}));
    if (channel_.receive() != kStartLoad) return;
    for (double runs = 0; !channel_.wait(0); runs += static_cast<double>(burst()))
      channel_.send(encode(CounterTrace::Reading{platform::now_s(), runs}));
  }

  process::Channel channel_{process::kHelperSocket};
  std::map<std::string, const Workload*> workloads_;
  Workloads unoptimised_;
  external::UserCode user_code_;
  std::vector<int> preferred_cpus_;
  bool has_looked_ = false;

  // Making or reading the inputs can take longer than measuring, so the last case's are kept.
  Arrays kept_;
  std::string kept_key_;
};

}  // namespace

int serve(const Workloads& workloads, const Workloads& unoptimised,
          const external::PythonCallbacks* python) {
  // If memory runs out after all, the kernel should end this process and not the user's others.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  Worker(workloads, unoptimised,
         python != nullptr ? std::make_shared<external::HostPython>(*python) : nullptr)
      .serve();
  return 0;
}

}  // namespace bench::runner
