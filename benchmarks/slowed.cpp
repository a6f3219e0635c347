// bench with a real regression of a known size, to try the gates on.
//
//   BENCH_SLOW_CASE="spikes layout=bits" BENCH_SLOW_BY=15% bench-slowed ...
//
// After each run of that case on a CPU, it keeps the core busy for that share of the run's time.
#include <algorithm>
#include <cstdlib>

#include "cli/commands/commands.hpp"
#include "platform/device.hpp"
#include "runner/axis.hpp"
#include "runner/version.hpp"
#include "text/parse.hpp"
#include "text/strings.hpp"
#include "workloads/cnn/cnn.hpp"
#include "workloads/curvature/curvature.hpp"
#include "workloads/decay/decay.hpp"
#include "workloads/matmul/matmul.hpp"
#include "workloads/precoding/precoding.hpp"
#include "workloads/spikes/spikes.hpp"

namespace bench {
namespace {

double slowdown_of(const std::string& workload, const Params& params) {
  const char* which = std::getenv("BENCH_SLOW_CASE");
  const char* by = std::getenv("BENCH_SLOW_BY");
  if (which == nullptr || by == nullptr) return 0;
  std::vector<std::string> words{workload};
  for (const auto& [name, value] : params.entries()) words.push_back(name + "=" + to_string(value));
  const auto applies = [&](const std::string& word) { return std::ranges::count(words, word) > 0; };
  return std::ranges::all_of(split(which, ' '), applies) ? parse_percentage(by) : 0;
}

template <class Base>
class Slowed final : public Base {
 public:
  [[nodiscard]] Kernel prepare(const Case& task, Context& context) const override {
    Kernel kernel = Base::prepare(task, context);
    const double share = slowdown_of(Base::describe().name, task.params);
    if (share == 0) return kernel;
    return [kernel = std::move(kernel), share](Call& call) {
      const double start_s = platform::now_s();
      kernel(call);
      const double end_s = start_s + (platform::now_s() - start_s) * (1 + share);
      while (platform::now_s() < end_s) {
      }
    };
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
