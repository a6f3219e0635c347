#include "analysis/health.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/sag.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::analysis {
namespace {

// The least share of its rating that a sound GPU reaches. GDDR memory that keeps its ECC bits among
// the data loses about a fifth of its rate to them and to refreshing.
constexpr double kLeastMemoryShare = 0.70;
constexpr double kLeastFmaShare = 0.85;

// The most that the rate of runs may fall. A CPU may boost for its first half minute.
constexpr double kMostGpuSag = 0.10;
constexpr double kMostCpuSag = 0.25;
constexpr double kShortestJudgedLoadS = 4;

constexpr const char* kSharedDevice = "another program was using the device";
constexpr const char* kNoLoad = "the load did not run";

struct Answer {
  Condition condition;
  std::string message;
};

Answer well_if(bool is_well, std::string message) {
  return {is_well ? Condition::well : Condition::unwell, std::move(message)};
}

Answer not_checked(std::string why) { return {Condition::not_checked, std::move(why)}; }

Answer unreported(const HealthEvidence& seen, const char* what) {
  const bool is_cpu = seen.device.kind == DeviceKind::cpu;
  return not_checked(fmt::format("{} does not report {}", is_cpu ? "sysfs" : "the driver", what));
}

std::int64_t runs_made(const HealthEvidence& seen) {
  return std::llround(LoadLog::joined(seen.log.intervals()).runs);
}

Answer check_answers(const HealthEvidence& seen) {
  if (seen.wrong_words > 0) return not_checked("the fault in memory ended the load");
  if (!seen.fault.empty()) return {Condition::unwell, seen.fault};
  const std::int64_t runs = runs_made(seen);
  if (runs == 0) return not_checked(seen.obstacle.empty() ? kNoLoad : seen.obstacle);
  return {Condition::well, format_count(runs, "run") + " gave the right answer, bit for bit"};
}

Answer check_memory(const HealthEvidence& seen) {
  if (seen.wrong_words > 0) {
    return {Condition::unwell, fmt::format("{} did not read back as written",
                                           format_count(seen.wrong_words, "64-bit word"))};
  }
  if (runs_made(seen) == 0) return not_checked(kNoLoad);
  // It takes two laps for each bit to have held both values.
  const std::int64_t laps = runs_made(seen) / std::max<std::int64_t>(seen.runs_per_lap, 1);
  if (laps < 2) return not_checked("the load was too short to go through the memory twice");
  return {Condition::well,
          fmt::format("{} of {} written and read back {} times",
                      format_scaled(static_cast<double>(seen.tested_bytes), "B"),
                      format_scaled(static_cast<double>(seen.device.memory_bytes), "B"), laps)};
}

struct RatedCeiling {
  std::optional<double> measured;
  double rated;
  const char* unit;
  double least_share;
  std::string rated_by;
};

Answer check_rate(const HealthEvidence& seen, const RatedCeiling& rate) {
  if (!rate.measured) return not_checked("it could not be measured");
  const std::string measured = format_scaled(*rate.measured, rate.unit);
  if (rate.rated <= 0)
    return not_checked(measured + "; the device states no rate, so compare it with 'bench fleet'");
  const double share = *rate.measured / rate.rated;
  if (share < rate.least_share && seen.is_shared)
    return not_checked(measured + ", but " + kSharedDevice);
  return well_if(share >= rate.least_share,
                 fmt::format("{}, {:.0f}% of the {} that {}", measured, 100 * share,
                             format_scaled(rate.rated, rate.unit), rate.rated_by));
}

Answer check_bandwidth(const HealthEvidence& seen) {
  const Ceilings ceilings = seen.device.ceilings.value_or(Ceilings());
  return check_rate(
      seen, {ceilings[ceilings.memory()], seen.device.rating.value_or(GpuRating()).bytes_per_s,
             "B/s", kLeastMemoryShare, "its memory clock and bus allow"});
}

// A card at its power cap is held to the clock that the cap left it.
Answer check_arithmetic(const HealthEvidence& seen) {
  const GpuRating rating = seen.device.rating.value_or(GpuRating());
  RatedCeiling rate{seen.device.ceilings.value_or(Ceilings())[Ceiling::fp32],
                    rating.fp32_flops_per_s, "FLOP/s", kLeastFmaShare,
                    "its clock and multiprocessors allow"};
  const GpuState state = seen.fma_state.value_or(GpuState());
  if (state.is_power_capped() && state.sm_clock_hz && *state.sm_clock_hz < rating.clock_hz) {
    rate.rated *= *state.sm_clock_hz / rating.clock_hz;
    rate.rated_by = "its power cap allows, at " + format_scaled(*state.sm_clock_hz, "Hz");
  }
  return check_rate(seen, rate);
}

Answer check_throughput(const HealthEvidence& seen) {
  const std::vector<LoadInterval> intervals = seen.log.intervals();
  const double length_s = LoadLog::joined(intervals).length_s;
  if (intervals.empty()) return not_checked(kNoLoad);
  if (length_s < kShortestJudgedLoadS)
    return not_checked(fmt::format("the load lasted under {:g} s", kShortestJudgedLoadS));
  const Sag sag = find_sag(intervals, seen.device.kind);
  const double most = seen.device.kind == DeviceKind::cpu ? kMostCpuSag : kMostGpuSag;
  if (sag.share <= most) {
    return {Condition::well, fmt::format("{} runs a second at first, and {} at the end of {}",
                                         format_number(sag.first.rate),
                                         format_number(sag.last.rate), format_duration(length_s))};
  }
  const std::string fall =
      fmt::format("it fell by {:.0f}%, from {} runs a second to {} after {}",
                  100 * (1 - sag.to.rate / sag.from.rate), format_number(sag.from.rate),
                  format_number(sag.to.rate), format_duration(sag.to.whole.start_s));
  if (seen.is_shared) return not_checked(fall + ", but " + kSharedDevice);
  return {Condition::unwell, fall + "; check the cooling, and that no other program started"};
}

Answer check_throttling(const HealthEvidence& seen) {
  const LoadLog& log = seen.log;
  const LoadInterval whole = LoadLog::joined(log.intervals());
  if (log.throttle_readings == 0) return unreported(seen, "throttling");
  std::vector<std::string> reasons;
  bool is_well = true;
  for (const auto& [reason, count] : log.throttle_counts) {
    // The driver may also give this reason at a moment when the clocks are changing.
    if (reason == kSlowdownReason && count == 1) continue;
    reasons.push_back(fmt::format("{} in {} of {} readings", reason, count, log.throttle_readings));
    is_well = is_well && reason == kPowerCapReason;
  }
  if (is_well && whole.runs == 0) return not_checked(kNoLoad);
  std::string message = join(reasons, ", ");
  if (is_well) message = reasons.empty() ? "none" : "only by its power cap, which is no fault";
  if (whole.temperature_c) message += fmt::format("; at most {:.0f} °C", *whole.temperature_c);
  if (whole.power_w) message += fmt::format(" and {:.0f} W", *whole.power_w);
  return well_if(is_well, message);
}

Answer check_ecc(const HealthEvidence& seen) {
  if (!seen.log.errors_now) return unreported(seen, "ECC errors, so the memory may have no ECC");
  const MemoryErrors& before = *seen.log.errors_before;
  const MemoryErrors added{
      std::max<std::int64_t>(seen.log.errors_now->corrected - before.corrected, 0),
      std::max<std::int64_t>(seen.log.errors_now->uncorrected - before.uncorrected, 0)};
  const auto any = [](const MemoryErrors& errors) {
    return errors.corrected + errors.uncorrected > 0;
  };
  const auto counts = [](const MemoryErrors& errors) {
    return fmt::format("{} corrected and {} uncorrected", errors.corrected, errors.uncorrected);
  };
  return well_if(!any(added),
                 (any(added) ? "new errors: " + counts(added) : "no new errors") +
                     (any(before) ? "; there were " + counts(before) + " before" : ""));
}

Answer check_row_remaps(const HealthEvidence& seen) {
  if (!seen.log.remapping) return unreported(seen, "remapped rows");
  if (seen.log.remapping == Remapping::none) return {Condition::well, "none is pending"};
  return {Condition::unwell, seen.log.remapping == Remapping::pending
                                 ? "worn memory is waiting to be replaced, which takes a GPU reset"
                                 : "worn memory could not be replaced, so the card needs service"};
}

Answer check_pcie(const HealthEvidence& seen) {
  if (!seen.log.link || !seen.log.allowed_link) return unreported(seen, "the link");
  const PcieLink& link = *seen.log.link;
  const PcieLink& allowed = *seen.log.allowed_link;
  const auto name = [](const PcieLink& some) {
    return fmt::format("PCIe {}.0 x{}", some.generation, some.lanes);
  };
  if (link.generation >= allowed.generation && link.lanes >= allowed.lanes)
    return {Condition::well, name(link) + ", the most that the card and its slot allow"};
  if (runs_made(seen) == 0)
    return not_checked(std::string(kNoLoad) + ", and an idle link slows down");
  return {Condition::unwell,
          fmt::format("{}, though the card and its slot allow {}; reseat the card and any riser",
                      name(link), name(allowed))};
}

}  // namespace

std::vector<HealthCheck> check_health(const HealthEvidence& seen) {
  std::vector<HealthCheck> checks;
  const auto add = [&](const char* name, const Answer& answer) {
    checks.push_back({name, answer.condition, answer.message});
  };
  add("answers", check_answers(seen));
  add("memory", check_memory(seen));
  add("bandwidth", check_bandwidth(seen));
  add("arithmetic", check_arithmetic(seen));
  add("throughput", check_throughput(seen));
  add("throttling", check_throttling(seen));
  add("ecc", check_ecc(seen));
  if (seen.device.kind == DeviceKind::cpu) return checks;
  add("row-remaps", check_row_remaps(seen));
  add("pcie", check_pcie(seen));
  return checks;
}

}  // namespace bench::analysis
