// Results that were never measured, for testing what is made of them.
#pragma once

#include <string>
#include <vector>

#include "model/result.hpp"

namespace bench::testing {

/// Eleven samples within 1% of `median_s`.
inline Statistics steady_at(double median_s) {
  std::vector<double> samples;
  for (int i = -5; i <= 5; ++i) samples.push_back(median_s * (1 + 0.002 * i));
  return summarise(samples);
}

inline Statistics in_rounds(const std::vector<double>& medians_s) {
  Statistics stats = summarise(medians_s);
  stats.rounds = medians_s;
  return stats;
}

inline Result made_up(const std::string& device, const Params::Entries& params, double median_s) {
  Result result;
  result.spec.workload = "matmul";
  for (const auto& [name, value] : params) result.spec.params.set(name, value);
  const bool cpu = device.starts_with("cpu");
  result.spec.device.id = device;
  result.spec.device.kind = cpu ? DeviceKind::cpu : DeviceKind::cuda;
  result.spec.device.name = cpu ? "a CPU" : "a GPU";
  if (cpu) result.spec.settings.threads = 2;
  if (!cpu) result.spec.settings.transfer = Transfer::none;
  result.timings = {steady_at(median_s), steady_at(median_s), {}};
  return result;
}

inline Result made_up(const std::string& device, std::int64_t size, double median_s) {
  return made_up(device, Params::Entries{{"m", size}}, median_s);
}

inline Result without_time(Result result, Status status) {
  status == Status::failed ? result.fail("made up") : result.skip(SkipCause::impossible, "made up");
  return result;
}

}  // namespace bench::testing
