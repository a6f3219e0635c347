#include "platform/cpu/scheduler.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <iterator>
#include <thread>

#include "platform/cpu/cgroup.hpp"
#include "platform/cpu/sysfs.hpp"
#include "platform/device.hpp"

namespace bench::platform {
namespace {

using AffinityMask = std::array<cpu_set_t, kMaxCpus / CPU_SETSIZE>;

constexpr std::string_view kThreadsFolder = "/proc/self/task/";

// /proc/stat counts in steps of this length.
double tick_s() { return 1 / static_cast<double>(sysconf(_SC_CLK_TCK)); }

// Returns the word at `place` as a number, where the first word is at 0.
std::optional<double> number_in(std::string_view line, int place) {
  for (int i = 0; i < place; ++i)
    line.remove_prefix(std::min(line.find(' ', line.find_first_not_of(' ')), line.size()));
  const auto number = leading_integer(line);
  return number ? std::optional(static_cast<double>(*number)) : std::nullopt;
}

struct CpuAccount {
  double idle_s = 0;
  double stolen_s = 0;
};

std::map<int, CpuAccount> read_cpu_accounts() {
  constexpr int kIdle = 4;
  constexpr int kIdleForDisk = 5;
  constexpr int kStolen = 8;
  std::map<int, CpuAccount> accounts;
  for (const std::string& line : read_lines("/proc/stat")) {
    if (!line.starts_with("cpu") || line.starts_with("cpu ")) continue;
    const auto seconds = [&](int place) { return number_in(line, place).value_or(0) * tick_s(); };
    if (const auto cpu = leading_integer(line.substr(3)))
      accounts[static_cast<int>(*cpu)] = {seconds(kIdle) + seconds(kIdleForDisk), seconds(kStolen)};
  }
  return accounts;
}

double read_clock_s(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// Linux's number for the clock of a thread's CPU time. pthread_getcpuclockid gives the same, but
// needs a handle, which the threads of other libraries do not hand out.
clockid_t clock_of(int thread) {
  constexpr unsigned kRunTimeOfThread = 6;
  return static_cast<clockid_t>(~static_cast<unsigned>(thread) << 3 | kRunTimeOfThread);
}

ThreadTimes read_thread_times(int thread) {
  constexpr int kCpuAfterName = 36;
  const std::string folder = fmt::format("{}{}/", kThreadsFolder, thread);
  ThreadTimes times{read_clock_s(clock_of(thread))};
  // The file has the time run, the time waited and the turns on a CPU, or zeros if none is counted.
  const std::string counts = read_line(folder + "schedstat");
  if (number_in(counts, 2) > 0) times.waited_s = 1e-9 * number_in(counts, 1).value_or(0);
  const std::string status = read_line(folder + "stat");
  times.last_cpu =
      static_cast<int>(number_in(status.substr(status.rfind(')') + 1), kCpuAfterName).value_or(0));
  return times;
}

}  // namespace

std::vector<int> thread_ids() {
  std::vector<int> ids;
  for (const std::string& path : list_folder(std::string(kThreadsFolder), "")) {
    if (const auto id = leading_integer(path.substr(kThreadsFolder.size())))
      ids.push_back(static_cast<int>(*id));
  }
  return ids;
}

CpuSet affinity_of(int thread) {
  AffinityMask mask{};
  sched_getaffinity(thread, sizeof(mask), mask.data());
  CpuSet cpus;
  const int count = CPU_COUNT_S(sizeof(mask), mask.data());
  for (int cpu = 0; std::ssize(cpus) < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof(mask), mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

bool set_affinity(int thread, const CpuSet& cpus) {
  AffinityMask mask{};
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof(mask), mask.data());
  return sched_setaffinity(thread, sizeof(mask), mask.data()) == 0;
}

CpuSet find_busy_cpus() {
  std::map<int, CpuAccount> before = read_cpu_accounts();
  std::this_thread::sleep_for(std::chrono::milliseconds(25));
  CpuSet busy;
  for (const auto& [cpu, account] : read_cpu_accounts()) {
    if (account.idle_s <= before[cpu].idle_s) busy.push_back(cpu);
  }
  return busy;
}

CpuTimes CpuTimes::since(const CpuTimes& earlier) const {
  CpuTimes stretch = *this;
  stretch.elapsed_s -= earlier.elapsed_s;
  stretch.process_s -= earlier.process_s;
  stretch.throttled_s -= earlier.throttled_s;
  for (auto& [thread, times] : stretch.threads) {
    const auto old = earlier.threads.find(thread);
    if (old == earlier.threads.end()) continue;
    times.ran_s -= old->second.ran_s;
    if (times.waited_s) *times.waited_s -= old->second.waited_s.value_or(0);
  }
  for (auto& [cpu, seconds] : stretch.stolen_s)
    seconds = earlier.stolen_s.contains(cpu) ? seconds - earlier.stolen_s.at(cpu) : 0;
  return stretch;
}

CpuTimes read_cpu_times(const std::string& sysfs_root) {
  CpuTimes times{.throttled_s = Cgroups{sysfs_root}.throttled_s()};
  for (const auto& [cpu, account] : read_cpu_accounts()) times.stolen_s[cpu] = account.stolen_s;
  for (const int thread : thread_ids()) times.threads[thread] = read_thread_times(thread);
  times.process_s = read_clock_s(CLOCK_PROCESS_CPUTIME_ID);
  times.elapsed_s = now_s();
  return times;
}

// Threads that work together all wait for the slowest, so it is the worst one that counts.
std::optional<double> time_without_cpu_s(const CpuTimes& stretch, int cpus) {
  constexpr double kLeastActiveShare = 0.05;
  // Threads may also wait for each other's CPUs, but then the process has used that time itself.
  const double unused_s = std::max(0.0, cpus * stretch.elapsed_s - stretch.process_s);
  std::optional<double> worst_s;
  if (stretch.throttled_s > 0) worst_s = stretch.throttled_s / cpus;
  for (const auto& [thread, times] : stretch.threads) {
    if (!times.waited_s) continue;
    double lost_s = std::min(*times.waited_s, unused_s);
    // A counter of stolen time may step by one tick after next to none.
    if (times.ran_s > kLeastActiveShare * stretch.elapsed_s &&
        stretch.stolen_s.contains(times.last_cpu))
      lost_s += std::max(0.0, stretch.stolen_s.at(times.last_cpu) - tick_s());
    worst_s = std::max(worst_s.value_or(0), lost_s);
  }
  return worst_s ? std::optional(std::min(*worst_s, stretch.elapsed_s)) : std::nullopt;
}

}  // namespace bench::platform
