#include "cli/device_pair.hpp"

#include <map>
#include <set>

#include "cli/console.hpp"

namespace bench::cli {
namespace {

// Six rounds are the fewest whose range holds their true median 95% of the time.
const std::map<std::string, std::string> kDevicePairDefaults{{"device", "cpu,cuda:0"},
                                                             {"clock", "host"},
                                                             {"rounds", "6"},
                                                             {"max_time", "100ms"},
                                                             {"target_error", "5%"}};

}  // namespace

Options device_pair_options(const Description& workload) {
  Options options = case_options(workload) +
                    only(method_options(), {"rounds", "warmup", "reps", "target_error", "max_time",
                                            "timeout", "energy_window", "no_verify", "sysfs_root"});
  reword(options, "device", "Two devices, A,B [cpu,cuda:0]");
  reword(options, "clock", "Only the host's clock compares devices fairly [host]");
  reword(options, "rounds", "Turns for each device [6, or fewer if one is twice as fast]");
  reword(options, "target_error", "How well the median must be known [5%]");
  reword(options, "max_time", "Time allowed for each turn, in us, ms or s [100ms]");
  reword(options, "energy_window", "How long to measure energy for [2s]");
  return options +
         Options{by_option("Measuring"), out_option("Also write the measurements as JSON")};
}

runner::Request read_device_pair(const Description& workload, const Arguments& arguments) {
  Arguments filled = arguments;
  // A window of energy takes seconds, and is already a mean of many runs.
  if (read_by(arguments) == Cost::energy)
    filled.options.insert({{"energy", "true"}, {"rounds", "1"}});
  filled.options.insert(kDevicePairDefaults.begin(), kDevicePairDefaults.end());
  runner::Request request = read_request(workload, filled);
  if (request.clock != Clock::host)
    throw InputError("--clock: devices are compared by what a caller waits, which is 'host'");
  return request;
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
  if (kinds.empty()) return report_note("transfers were not counted: neither device is a GPU");
  if (kinds.size() > 1) return report_note("transfers were counted in each row as it says");
  if (kinds.contains(Transfer::none))
    return report_note("transfers were not counted: data stays on the GPU; see --transfer");
  report_note("transfers were counted: each call copies to and from " + name_of(*kinds.begin()) +
              " memory");
}

}  // namespace bench::cli
