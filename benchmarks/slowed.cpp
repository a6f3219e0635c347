// bench with a real regression of a known size, to try the gates on.
//
//   BENCH_SLOW_CASE="spikes layout=bits" BENCH_SLOW_BY=15% bench-slowed ...
//
// After each run of that case, it keeps the device busy for that share of the run's time. On a GPU
// this takes two more launches, so compare it with BENCH_SLOW_BY=0%, which has them too.
#include <algorithm>
#include <cstdlib>
#include <optional>

#include "cli/commands/commands.hpp"
#include "gpu_delay.hpp"
#include "platform/device.hpp"
#include "runner/axis.hpp"
#include "runner/version.hpp"
#include "text/strings.hpp"
#include "workloads/cnn/cnn.hpp"
#include "workloads/curvature/curvature.hpp"
#include "workloads/decay/decay.hpp"
#include "workloads/matmul/matmul.hpp"
#include "workloads/precoding/precoding.hpp"
#include "workloads/spikes/spikes.hpp"

namespace bench {
namespace {

std::optional<double> slowdown_of(const std::string& workload, const Params& params) {
  const char* which = std::getenv("BENCH_SLOW_CASE");
  const char* by = std::getenv("BENCH_SLOW_BY");
  if (which == nullptr || by == nullptr) return std::nullopt;
  std::vector<std::string> words{workload};
  for (const auto& [name, value] : params.entries()) words.push_back(name + "=" + to_string(value));
  const auto applies = [&](const std::string& word) { return std::ranges::count(words, word) > 0; };
  if (!std::ranges::all_of(split(which, ' '), applies)) return std::nullopt;
  return std::stod(by) / 100;
}

Kernel slowed_by(double share, Kernel kernel, [[maybe_unused]] Context& context) {
#if BENCH_HAS_CUDA
  if (void* stream = context.stream()) {
    auto* start_ns = context.scratch<std::int64_t>(1);
    return [=, kernel = std::move(kernel)](Call& call) {
      gpu_delay::queue_start(start_ns, stream);
      kernel(call);
      gpu_delay::queue_wait(start_ns, share, stream);
    };
  }
#endif
  return [kernel = std::move(kernel), share](Call& call) {
    const double start_s = platform::now_s();
    kernel(call);
    const double end_s = start_s + (platform::now_s() - start_s) * (1 + share);
    while (platform::now_s() < end_s) {
    }
  };
}

template <class Base>
class Slowed final : public Base {
 public:
  [[nodiscard]] Kernel prepare(const Case& task, Context& context) const override {
    Kernel kernel = Base::prepare(task, context);
    const std::optional<double> share = slowdown_of(Base::describe().name, task.params);
    return share ? slowed_by(*share, std::move(kernel), context) : kernel;
  }
};

template <class... Bases>
Workloads slowed() {
  return {std::make_shared<Slowed<Bases>>()...};
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench::workloads;
  return bench::cli::run_program(
      argc, argv, bench::slowed<Decay, Spikes, Precoding, Curvature, Matmul, cnn::Cnn>(), {},
      bench::runner::kLibraryBuild);
}
