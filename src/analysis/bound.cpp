#include "analysis/bound.hpp"

#include <algorithm>
#include <map>

namespace bench::analysis {
namespace {

using Known = std::optional<double>;

// The arithmetic that the case's --precision or --dtype allows.
std::string allowed_arithmetic(const Params& params) {
  const std::map<std::string, std::string> of_dtype{
      {"float64", "fp64"}, {"float16", "fp16"}, {"bfloat16", "bf16"}};
  std::string allowed = "fp32";
  for (const auto& [name, value] : params.entries()) {
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr) continue;
    if (name == "precision") return *text;
    if (name == "dtype" && of_dtype.contains(*text)) allowed = of_dtype.at(*text);
  }
  return allowed;
}

double traffic_or(const Result& result, std::optional<std::int64_t> Traffic::*figure,
                  std::int64_t fallback) {
  return static_cast<double>((result.traffic.value_or(Traffic()).*figure).value_or(fallback));
}

// These give the least seconds that a run needs.

Known at_rate(double amount, Known rate) {
  if (amount <= 0) return 0;
  return rate ? Known(amount / *rate) : std::nullopt;
}

Known floor_s_in(const std::string& arithmetic, const Result& result, const Ceilings& ceilings) {
  const double flops = result.work.flops;
  if (arithmetic == "fp32") return at_rate(flops, ceilings[Ceiling::fp32]);
  if (arithmetic == "tf32") return at_rate(flops, ceilings[Ceiling::tf32]);
  if (arithmetic == "bf16" || arithmetic == "fp16") return at_rate(flops, ceilings[Ceiling::bf16]);
  // A CPU's bf16 ceiling is that of a library's whole product, which our split kernel exceeds.
  if (arithmetic == "split" && result.spec.device.kind == DeviceKind::cpu)
    return at_rate(flops, std::nullopt);
  if (arithmetic == "split") return at_rate(3 * flops, ceilings[Ceiling::bf16]);
  // A CPU's vectors hold half as many doubles.
  if (arithmetic == "fp64" && result.spec.device.kind == DeviceKind::cpu)
    return at_rate(2 * flops, ceilings[Ceiling::fp32]);
  return at_rate(flops, arithmetic == "fp64" ? ceilings[Ceiling::fp64] : std::nullopt);
}

// Code can say how it multiplies in its metric "arithmetic". If it does not, it may be using
// float32 or what the case allows, so the faster of the two bounds it.
Known arithmetic_floor_s(const Result& result, const Ceilings& ceilings) {
  const auto found = result.metrics.find("arithmetic");
  if (found != result.metrics.end() && std::holds_alternative<std::string>(found->second))
    return floor_s_in(std::get<std::string>(found->second), result, ceilings);
  if (result.spec.impl.form() == Impl::reference) return floor_s_in("fp64", result, ceilings);
  const Known usual_s = floor_s_in("fp32", result, ceilings);
  const Known allowed_s = floor_s_in(allowed_arithmetic(result.spec.params), result, ceilings);
  return usual_s && allowed_s ? std::min(usual_s, allowed_s) : usual_s;
}

Known launch_floor_s(const Result& result, const Ceilings& ceilings) {
  const double launches = traffic_or(result, &Traffic::launches, 1);
  const Timer timer = result.timings->timer;
  const Known each_s =
      ceilings[timer == Timer::graph ? Ceiling::graph_launch : Ceiling::stream_launch];
  // Only the host's clock sees the wait for the last.
  const Known last_s = timer == Timer::host ? ceilings[Ceiling::launch] : each_s;
  if (!each_s || !last_s) return std::nullopt;
  return launches > 0 ? (launches - 1) * *each_s + *last_s : 0;
}

Known transfer_floor_s(const Result& result, const Ceilings& ceilings) {
  const bool pinned = result.spec.settings.transfer == Transfer::pinned;
  const Known up_s = at_rate(traffic_or(result, &Traffic::upload_bytes, 0),
                             ceilings[pinned ? Ceiling::upload : Ceiling::pageable_upload]);
  const Known down_s = at_rate(traffic_or(result, &Traffic::download_bytes, 0),
                               ceilings[pinned ? Ceiling::download : Ceiling::pageable_download]);
  return up_s && down_s ? Known(*up_s + *down_s) : std::nullopt;
}

// A run that goes through its arrays many times moves more bytes than it holds.
bool fits_cache(const Result& result) {
  const double held = std::min(result.work.bytes, static_cast<double>(result.memory.device_bytes));
  const auto cache = static_cast<double>(result.spec.device.cache_bytes);
  return result.spec.settings.cache == Cache::warm && cache > 0 && held <= cache;
}

}  // namespace

std::optional<Bound> find_bound(const Result& result, const Ceilings& ceilings) {
  if (!result.rate(1) || result.work.flops + result.work.bytes <= 0) return std::nullopt;
  std::map<Limit, Known> floors_s{
      {Limit::memory, at_rate(result.work.bytes, ceilings[ceilings.memory()])},
      {Limit::arithmetic, arithmetic_floor_s(result, ceilings)}};
  // A CPU need not launch anything: a small case leaves the other threads asleep.
  if (result.spec.device.kind != DeviceKind::cpu) {
    floors_s[Limit::launches] = launch_floor_s(result, ceilings);
    floors_s[Limit::transfer] = transfer_floor_s(result, ceilings);
  }
  Bound bound{.fits_cache = fits_cache(result)};
  for (const auto& [limit, floor_s] : floors_s) {
    if (!floor_s) return std::nullopt;
    if (*floor_s <= bound.floor_s) continue;
    bound.by = limit;
    bound.floor_s = *floor_s;
  }
  bound.share = *result.rate(bound.floor_s);
  return bound;
}

}  // namespace bench::analysis
