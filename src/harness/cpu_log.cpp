#include "harness/cpu_log.hpp"

#include <algorithm>
#include <utility>

#include "platform/device.hpp"

namespace bench::harness {
namespace {

// Long enough to show which threads are at work, and short enough to fit the warm-up a few times.
constexpr double kBetweenPinningsS = 0.04;

// Waking a thread makes it wait for some microseconds on any machine. A share is taken of at least
// this much time, so that those do not seem a large part of a few short runs.
constexpr double kShortestJudgedS = 0.01;

}  // namespace

CpuLog::CpuLog(std::function<platform::CpuTimes()> read, platform::PlacedThreads* threads)
    : read_(std::move(read)), threads_(read_ ? threads : nullptr) {}

void CpuLog::begin_first_run() {
  if (threads_ != nullptr) threads_->pin_openmp();
  begin_samples();
}

void CpuLog::begin_warm_up() {
  if (threads_ == nullptr) return;
  threads_->pin_openmp();
  start_ = read_();
  is_warming_up_ = true;
}

void CpuLog::before_stretch(double now_s) {
  if (threads_ == nullptr) return;
  if (is_warming_up_ && now_s > start_.elapsed_s + kBetweenPinningsS) {
    threads_->adapt_to(read_().since(start_));
    start_ = read_();  // The pinning may have kept the caller busy, which is not the kernel's work.
  }
  threads_->return_caller();
}

void CpuLog::begin_samples() {
  if (!read_) return;
  // A long run may be the whole of the warm-up, and nothing has yet looked at its threads.
  before_stretch(platform::now_s());
  is_warming_up_ = false;
  start_ = read_();
}

void CpuLog::end_samples() {
  if (read_) samples_ = read_().since(start_);
}

void CpuLog::report(Result& result) const {
  if (!samples_) return;
  if (threads_ != nullptr) result.placement = threads_->placement(*samples_);
  const int cpus =
      std::min(result.spec.threads(), static_cast<int>(result.spec.device.cpus.size()));
  if (const auto lost_s = platform::time_without_cpu_s(*samples_, std::max(cpus, 1)))
    result.cpu_wait_share = *lost_s / std::max(samples_->elapsed_s, kShortestJudgedS);
}

}  // namespace bench::harness
