#include "platform/cpu/placed_threads.hpp"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "platform/cpu/spinning.hpp"
#include "text/environment.hpp"

namespace bench::platform {
namespace {

// A thread is at work if it has run for this share of the time that the busiest one has.
constexpr double kWorkingShare = 0.25;

// A thread that runs for less than this share of the time is a timer or the like.
constexpr double kNoticeableShare = 0.01;

std::vector<int> working_threads(const CpuTimes& stretch) {
  double most_s = 0;
  for (const auto& [thread, times] : stretch.threads) most_s = std::max(most_s, times.ran_s);
  std::vector<int> working;
  for (const auto& [thread, times] : stretch.threads) {
    if (times.ran_s > kWorkingShare * most_s) working.push_back(thread);
  }
  return working;
}

// Whether much of the work was done by threads that have since ended. In a short stretch, the
// moments between the readings of the clocks would look the same.
bool had_passing_threads(const CpuTimes& stretch) {
  constexpr double kShortestS = 0.02;
  double ended_s = stretch.process_s;
  for (const auto& [thread, times] : stretch.threads) ended_s -= times.ran_s;
  return stretch.elapsed_s > kShortestS && ended_s > kWorkingShare * stretch.process_s;
}

// Returns what `ask` gives on each thread of an OpenMP team.
std::vector<int> ask_team(int threads, int (*ask)()) {
  std::vector<int> answers(static_cast<std::size_t>(threads));
#pragma omp parallel for num_threads(threads) schedule(static, 1)
  for (int thread = 0; thread < threads; ++thread) answers[thread] = ask();
  return answers;
}

}  // namespace

bool environment_places_threads() {
  return std::ranges::any_of(
      std::array{"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"},
      [](const char* name) { return !environment_variable(name).empty(); });
}

PlacedThreads::PlacedThreads(std::vector<int> cpus, int threads, std::string sysfs_root)
    : cpus_(std::move(cpus)),
      threads_(threads),
      sysfs_root_(std::move(sysfs_root)),
      confined_to_(cpus_) {
  if (environment_places_threads()) return;
  std::ranges::sort(confined_to_);
  for (const int thread : thread_ids()) {
    if (affinity_of(thread) == original_) set_affinity(thread, confined_to_);
  }
  const bool is_confined = set_affinity(0, confined_to_);
  if (!is_confined) cpus_ = confined_to_ = original_;
  binding_ = is_confined && threads_ == std::ssize(cpus_) ? Binding::pinned : Binding::confined;
  pin_openmp();
}

PlacedThreads::~PlacedThreads() {
  set_may_wake_openmp(true);
  if (binding_ == Binding::environment) return;
  for (const int thread : thread_ids()) {
    if (pinned_.contains(thread) || affinity_of(thread) == confined_to_)
      set_affinity(thread, original_);
  }
}

void PlacedThreads::return_caller() const {
  if (binding_ != Binding::pinned || sched_getcpu() == cpus_.front()) return;
  if (affinity_of(0) != confined_to_) return;  // The code that is being timed has placed it.
  set_affinity(0, {cpus_.front()});
  set_affinity(0, confined_to_);
}

void PlacedThreads::pin_openmp() {
  team_ = ask_team(threads_, gettid);
  for (std::size_t i = 1; binding_ == Binding::pinned && i < team_.size(); ++i) {
    if (team_[i] != team_.front()) pin(team_[i], cpus_[i]);
  }
  return_caller();
}

void PlacedThreads::adapt_to(const CpuTimes& stretch) {
  const auto has_ended = [&](int thread) { return !stretch.threads.contains(thread); };
  if (std::ranges::any_of(team_, has_ended)) pin_openmp();
  set_may_wake_openmp(std::ranges::none_of(stretch.threads, [&](const auto& thread) {
    return thread.second.ran_s > kNoticeableShare * stretch.elapsed_s &&
           std::ranges::count(team_, thread.first) == 0;
  }));
  if (binding_ == Binding::pinned) pin_pool(stretch);
}

// Threads in any other pattern are left to the scheduler, since pinning could slow them: there may
// be more of them than CPUs, or one may start the others.
void PlacedThreads::pin_pool(const CpuTimes& stretch) {
  const std::vector<int> loose = loose_workers(stretch);
  if (std::ssize(loose) != threads_ - 1 || had_passing_threads(stretch) ||
      std::ranges::count(working_threads(stretch), gettid()) == 0)
    return;
  for (std::size_t i = 0; i < loose.size(); ++i) pin(loose[i], cpus_[i + 1]);
}

Placement PlacedThreads::placement(const CpuTimes& stretch) const {
  Placement placement{cpus_, 0, binding_};
  if (binding_ == Binding::environment) {
    placement.cpus = ask_team(threads_, sched_getcpu);
    std::erase(placement.cpus, -1);
  } else if (cpus_.size() > 1 &&
             (!loose_workers(stretch).empty() || had_passing_threads(stretch))) {
    placement.binding = Binding::confined;
  }
  std::set<CpuSet> cores;
  for (const int cpu : placement.cpus) cores.insert(cpus_of_core(sysfs_root_, cpu));
  placement.cores = static_cast<int>(cores.size());
  return placement;
}

// The threads besides the caller that were at work, and may still move between the CPUs.
std::vector<int> PlacedThreads::loose_workers(const CpuTimes& stretch) const {
  std::vector<int> loose = working_threads(stretch);
  std::erase_if(loose,
                [](int thread) { return thread == gettid() || affinity_of(thread).size() < 2; });
  return loose;
}

void PlacedThreads::pin(int thread, int cpu) {
  if (affinity_of(thread) == confined_to_ && set_affinity(thread, {cpu})) pinned_.insert(thread);
}

}  // namespace bench::platform
