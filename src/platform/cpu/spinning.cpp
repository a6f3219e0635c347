#include "platform/cpu/spinning.hpp"

#include <algorithm>
#include <cmath>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "platform/device.hpp"
#include "text/environment.hpp"

namespace bench::platform {
namespace {

// It is well under a time slice, and far over the cost of waking a thread that has gone to sleep.
constexpr double kLongestSpinS = 1e-3;
constexpr double kDefaultSpins = 300'000;

bool openmp_may_be_woken = true;

// OpenMP counts turns of a loop. On x86 each has a pause, whose length varies tenfold among CPUs.
double time_one_spin_s() {
  constexpr int kSpins = 1000;
  const double before_s = now_s();
#ifdef __x86_64__
  for (int i = 0; i < kSpins; ++i) _mm_pause();
#endif
  return (now_s() - before_s) / kSpins;
}

}  // namespace

std::map<std::string, std::string> brief_spin_variables() {
  if (!environment_variable("GOMP_SPINCOUNT").empty() ||
      !environment_variable("OMP_WAIT_POLICY").empty())
    return {};
  const double spin_s = std::min({time_one_spin_s(), time_one_spin_s(), time_one_spin_s()});
  if (spin_s * kDefaultSpins <= kLongestSpinS) return {};
  return {{"GOMP_SPINCOUNT", std::to_string(std::llround(kLongestSpinS / spin_s))}};
}

bool may_wake_openmp() { return openmp_may_be_woken; }

void set_may_wake_openmp(bool may) { openmp_may_be_woken = may; }

}  // namespace bench::platform
