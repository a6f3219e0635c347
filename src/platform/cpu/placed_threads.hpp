#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/placement.hpp"
#include "platform/cpu/scheduler.hpp"

namespace bench::platform {

/// Whether the user has told OpenMP where to put its threads, or to leave them free.
bool environment_places_threads();

/// Holds this process's threads on the CPUs of one case, and frees them again when it is destroyed.
///
/// Every thread is confined to those CPUs, and those that share the work are pinned to one each.
/// The calling thread has the first CPU, but is never pinned to it: the threads and programs that
/// it starts inherit its affinity, and would all crowd onto that one. It is moved back instead.
/// A thread that its own library has pinned is left alone.
class PlacedThreads {
 public:
  /// Moves no thread if `environment_places_threads`. Pins none if there are too few `cpus`.
  PlacedThreads(std::vector<int> cpus, int threads, std::string sysfs_root);
  ~PlacedThreads();
  PlacedThreads(const PlacedThreads&) = delete;
  PlacedThreads& operator=(const PlacedThreads&) = delete;

  /// Moves the calling thread to its CPU. It takes a few nanoseconds if the thread is there.
  void return_caller() const;

  /// Pins OpenMP's threads. This needs repeating, since OpenMP ends the threads that a region does
  /// not use and starts new ones later.
  void pin_openmp();

  /// Learns from a stretch of runs which threads the code uses. A library's pool that shares the
  /// work with the caller is pinned, and OpenMP's threads are kept out of the way of any others.
  void adapt_to(const CpuTimes& stretch);

  /// Where the threads were in a stretch of runs that has just ended.
  [[nodiscard]] Placement placement(const CpuTimes& stretch) const;

 private:
  [[nodiscard]] std::vector<int> loose_workers(const CpuTimes& stretch) const;
  void pin_pool(const CpuTimes& stretch);
  void pin(int thread, int cpu);

  std::vector<int> cpus_;
  int threads_;
  std::string sysfs_root_;
  CpuSet confined_to_;
  CpuSet original_ = affinity_of(0);
  Binding binding_ = Binding::environment;  // The most that can be had.
  std::vector<int> team_;                   // OpenMP's threads, with the caller first.
  std::set<int> pinned_;                    // The threads that this has pinned.
};

}  // namespace bench::platform
