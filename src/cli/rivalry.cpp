#include "cli/rivalry.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "cli/console.hpp"
#include "platform/inventory.hpp"
#include "process/interrupt.hpp"

namespace bench::cli {
namespace {

// Six rounds are the fewest whose range holds their true median 95% of the time.
const std::map<std::string, std::string> kRivalryDefaults{
    {"clock", "host"}, {"rounds", "6"}, {"max_time", "100ms"}, {"target_error", "5%"}};

}  // namespace

Options rivalry_options(const Description& workload) {
  Options options = case_options(workload) +
                    only(method_options(), {"rounds", "warmup", "reps", "target_error", "max_time",
                                            "timeout", "energy_window", "no_verify", "sysfs_root"});
  reword(options, "device", "The devices to compare, or one to compare on [cpu,cuda:0]");
  reword(options, "clock", "Only the host's clock compares fairly [host]");
  reword(options, "rounds", "Turns for each side [6, or fewer if one is twice as fast]");
  reword(options, "target_error", "How well the median must be known [5%]");
  reword(options, "max_time", "Time allowed for each turn, in us, ms or s [100ms]");
  reword(options, "energy_window", "How long to measure energy for [2s]");
  return options +
         Options{by_option("Measuring"), out_option("Also write the measurements as JSON")};
}

runner::Request read_rivalry(const Description& workload, const Arguments& arguments) {
  Arguments filled = arguments;
  // A window of energy takes seconds, and is already a mean of many runs.
  if (read_by(arguments) == Cost::energy)
    filled.options.insert({{"energy", "true"}, {"rounds", "1"}});
  filled.options.insert(kRivalryDefaults.begin(), kRivalryDefaults.end());
  runner::Request request = read_request(workload, filled);
  if (request.clock != Clock::host)
    throw InputError("--clock: the sides are compared by what a caller waits, which is 'host'");
  return request;
}

std::string device_for_impls(const Description& workload, const runner::Request& request) {
  const auto runs_on_a_gpu = [&](const Implementation& impl) {
    if (impl.source) return impl.suits(DeviceKind::cuda);
    return impl.form() != Impl::reference &&
           std::ranges::count(workload.devices, DeviceKind::cuda) > 0;
  };
  const bool uses_gpu = request.threads.empty() &&
                        std::ranges::all_of(request.impls, runs_on_a_gpu) &&
                        !platform::Inventory(request.method.sysfs_root).cuda().devices.empty();
  return uses_gpu ? "cuda:0" : "cpu";
}

studies::HeadToHead::Rules read_head_to_head_rules(const Arguments& arguments) {
  return {.by = read_by(arguments), .may_stop_early = !arguments.has("rounds")};
}

void report_transfers(const std::vector<Result>& results) {
  std::set<Transfer> kinds;
  for (const Result& result : results) {
    if (result.spec.device.kind != DeviceKind::cpu)
      kinds.insert(result.spec.settings.transfer.value_or(Transfer::none));
  }
  if (kinds.empty()) return report_note("transfers were not counted: no device is a GPU");
  if (kinds.size() > 1) return report_note("transfers were counted in each row as it says");
  if (kinds.contains(Transfer::none))
    return report_note("transfers were not counted: data stays on the GPU; see --transfer");
  report_note("transfers were counted: each call copies to and from " + name_of(*kinds.begin()) +
              " memory");
}

void report_interruption() {
  if (process::interrupted()) report_note("interrupted, so there is no answer");
}

}  // namespace bench::cli
