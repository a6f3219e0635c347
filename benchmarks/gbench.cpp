// The registered workloads under Google Benchmark, as an independent check on our harness. Only the
// set-up of a case is shared: the clock, the loop and the stopping rule are Google Benchmark's.
//
//   bench-gbench [WORKLOAD [parameters] [--device ...]] [--benchmark_...]
#include <benchmark/benchmark.h>

#include <algorithm>
#include <memory>

#include "cli/options.hpp"
#include "cli/parser.hpp"
#include "harness/memory.hpp"
#include "harness/prepared_case.hpp"
#include "runner/plan.hpp"
#include "text/strings.hpp"
#include "workloads/registry.hpp"

namespace bench {
namespace {

class Subject final : private Call {
 public:
  Subject(const Workload& workload, const Result& planned)
      : spec(planned.spec), device_(platform::open_device(spec.device, kDefaultSysfsRoot)) {
    harness::require_memory(planned.memory, spec, *device_, kDefaultSysfsRoot);
    harness::generate_inputs(workload, spec, inputs_);
    prepared_.emplace(workload, spec, inputs_, *device_, method_);
    if (spec.settings.clock == Clock::device && is_short()) {
      replay_ = device_->record([&] {
        for (std::int64_t i = 0; i < batch(); ++i) run();
      });
    }
  }

  // GPU runs queue up back to back, and the last waits for them all. The device clock leaves out
  // the gap after each launch, about 1.5 µs, so short runs are queued as graphs here too.
  void loop(benchmark::State& state) {
    const bool wait_for_each = spec.settings.clock == Clock::host && !device_->is_host();
    const std::int64_t runs = replay_ ? batch() : 1;
    benchmark::IterationCount left = state.max_iterations;
    while (state.KeepRunningBatch(runs)) {
      replay_ ? replay_() : run();
      left -= runs;
      if (left <= 0 || wait_for_each) device_->synchronize();
    }
    state.counters["flops"] = {prepared_->problem().work.flops,
                               benchmark::Counter::kIsIterationInvariantRate};
  }

  const CaseSpec& spec;

 private:
  void run() {
    prepared_->run(*this);
    if (++index_ == prepared_->problem().cycle) index_ = 0;
  }

  bool is_short() {
    run();  // Loads the code.
    device_->synchronize();
    const double before_s = platform::now_s();
    run();
    device_->synchronize();
    return platform::now_s() - before_s < 1e-3;
  }

  [[nodiscard]] std::int64_t batch() const { return 64 * prepared_->problem().cycle; }
  [[nodiscard]] std::int64_t index() const override { return index_; }
  void stage(std::string_view /*name*/) override {}

  std::unique_ptr<platform::Device> device_;
  Method method_;
  Arrays inputs_;
  std::optional<harness::PreparedCase> prepared_;
  std::function<void()> replay_;
  std::int64_t index_ = 0;
};

class Suite {
 public:
  void add(const Workload& workload, const runner::Request& request) {
    for (const runner::Job& job : runner::make_plan(workload, request).jobs) {
      if (!job.is_possible()) continue;
      const auto body = [this, &workload, planned = job.planned](benchmark::State& state) {
        // Google Benchmark calls this many times for one case, which is set up only once.
        if (!current_ || &current_->spec != &planned.spec) {
          current_.reset();
          current_ = std::make_unique<Subject>(workload, planned);
        }
        current_->loop(state);
      };
      benchmark::RegisterBenchmark(name(job.planned.spec).c_str(), body)
          ->UseRealTime()
          ->Unit(benchmark::kMicrosecond);
    }
  }

  int run() {
    benchmark::RunSpecifiedBenchmarks();
    current_.reset();
    return kDone;
  }

 private:
  static std::string name(const CaseSpec& spec) {
    std::vector<std::string> parts{spec.workload, spec.device.id, spec.impl.name};
    for (const auto& [key, value] : spec.params.entries())
      parts.push_back(key + ":" + to_string(value));
    if (spec.settings.threads) parts.push_back("threads:" + std::to_string(*spec.settings.threads));
    return join(parts, "/");
  }

  std::unique_ptr<Subject> current_;
};

cli::Command command_for(const std::shared_ptr<const Workload>& workload, Suite& suite) {
  const Description description = workload->describe();
  std::vector<cli::Option> options = cli::case_options(description);
  std::erase_if(options, [](const cli::Option& option) {
    return option.name == "cache" || option.name == "transfer" || option.name == "input";
  });
  const auto run = [workload, description, &suite](const cli::Arguments& arguments) {
    suite.add(*workload, cli::read_request(description, arguments));
    return suite.run();
  };
  return {description.name,
          description.summary,
          "bench-gbench " + description.name + " --device cpu",
          options,
          "",
          run};
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const bench::Workloads workloads = bench::workloads::built_in();
  bench::Suite suite;
  std::vector<bench::cli::Command> commands;
  for (const auto& workload : workloads) commands.push_back(bench::command_for(workload, suite));
  commands.push_back({"all",
                      "Every workload at its defaults",
                      "bench-gbench all",
                      {},
                      "",
                      [&](const bench::cli::Arguments&) {
                        for (const auto& workload : workloads) suite.add(*workload, {});
                        return suite.run();
                      }});
  std::vector<const char*> arguments(argv, argv + argc);
  if (arguments.size() == 1) arguments.push_back("all");
  return bench::cli::dispatch(static_cast<int>(arguments.size()), arguments.data(),
                              {{"Workloads", commands}}, {});
}
