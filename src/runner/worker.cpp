#include "runner/worker.hpp"

#include <algorithm>
#include <fstream>
#include <map>

#include "harness/measure.hpp"
#include "harness/memory.hpp"
#include "harness/prepared_case.hpp"
#include "io/npz_writer.hpp"
#include "platform/library.hpp"
#include "runner/channel.hpp"
#include "runner/input_file.hpp"
#include "runner/protocol.hpp"

namespace bench::runner {
namespace {

class Worker {
 public:
  explicit Worker(const Workloads& workloads) {
    for (const auto& workload : workloads) workloads_[workload->describe().name] = workload.get();
  }

  void serve() {
    while (const auto message = channel_.receive()) {
      channel_.send(encode(attempt(decode_job(*message))));
    }
  }

 private:
  Outcome attempt(const Job& job) {
    Outcome outcome{job.planned, Fault::none, {}};
    const auto fail = [&](Fault fault, const std::string& reason) {
      outcome.fault = fault;
      outcome.result.withhold(Status::failed, reason);
    };
    try {
      run(job.method, outcome.result);
    } catch (const ImpossibleCase& error) {
      outcome.result.withhold(Status::skipped, error.what());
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
    return outcome;
  }

  void run(const Method& method, Result& result) {
    const CaseSpec& spec = result.spec;
    const Workload& workload = *workloads_.at(spec.workload);
    harness::Observer observer;
    observer.progress = [&](const std::string& phase, std::optional<double> left_s) {
      channel_.send(encode(Progress{phase, left_s}));
    };
    if (!method.save_output.empty()) {
      observer.outputs = [&](const auto& outputs) { io::write_npz(method.save_output, outputs); };
    }

    // Opening a GPU also makes it this thread's current one.
    const auto device = platform::open_device(spec.device, method.sysfs_root);
    harness::require_memory(result.memory, spec, *device, method.sysfs_root);
    Arrays inputs;
    if (spec.settings.input) {
      inputs = read_inputs(io::NpzReader(*spec.settings.input), workload.problem(spec.task()));
    }
    harness::generate_inputs(workload, spec, inputs);
    if (!method.save_input.empty()) {
      harness::Outputs views;
      for (const auto& [name, array] : inputs) views[name] = &array;
      io::write_npz(method.save_input, views);
    }
    harness::measure(workload, method, inputs, *device, observer, result);
  }

  Channel channel_{kWorkerSocket};
  std::map<std::string, const Workload*> workloads_;
};

}  // namespace

int serve(const Workloads& workloads) {
  // If memory runs out after all, the kernel should end this process and not the user's others.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  Worker(workloads).serve();
  return 0;
}

}  // namespace bench::runner
