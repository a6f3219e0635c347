// The most that a device can do, and how near to that a case comes.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "json/fields.hpp"
#include "model/warning.hpp"
#include "text/names.hpp"

namespace bench {

enum class Ceiling {
  copy,  ///< Bytes read plus bytes written, in arrays larger than the cache.
  read,
  fp64,  ///< Of a GPU. A CPU's vectors hold half as many doubles as floats.
  fp32,
  tf32,
  bf16,           ///< Tensor cores multiply float16 at the same rate.
  launch,         ///< An empty kernel and the wait for it. On a CPU, waking the threads.
  stream_launch,  ///< One of many that the host queues without waiting.
  graph_launch,   ///< One of many in a recorded graph.
  upload,         ///< From pinned memory.
  download,
  pageable_upload,
  pageable_download,
};

/// The keys in result files.
template <>
inline constexpr std::array kNames<Ceiling>{"copy_bytes_per_s",
                                            "read_bytes_per_s",
                                            "fp64_flops_per_s",
                                            "fp32_flops_per_s",
                                            "tf32_flops_per_s",
                                            "bf16_flops_per_s",
                                            "launch_s",
                                            "stream_launch_s",
                                            "graph_launch_s",
                                            "upload_bytes_per_s",
                                            "download_bytes_per_s",
                                            "pageable_upload_bytes_per_s",
                                            "pageable_download_bytes_per_s"};

/// How fast memory is for a program that keeps to so many bytes of it.
struct WorkingSet {
  std::int64_t bytes = 0;
  std::optional<double> read_bytes_per_s{};  ///< Of all the threads, which share the bytes.
  std::optional<double> latency_s{};         ///< Of one load, on a device that is otherwise idle.

  bool operator==(const WorkingSet&) const = default;

  void list_fields(auto& field) {
    field("bytes", bytes, kRequired);
    field("read_bytes_per_s", read_bytes_per_s);
    field("latency_s", latency_s);
  }
};

struct Ceilings {
  std::optional<int> threads;  ///< Of a CPU: how many they were measured on.

  /// All above zero. One that is unknown, or that the device does not have, is left out.
  std::map<Ceiling, double> known;

  /// Says so if other programs were using the device as they were measured.
  std::vector<Warning> warnings{};

  std::vector<WorkingSet> working_sets{};  ///< From the smallest.

  [[nodiscard]] std::optional<double> operator[](Ceiling ceiling) const {
    const auto found = known.find(ceiling);
    return found != known.end() ? std::optional(found->second) : std::nullopt;
  }

  /// The one that stands for memory: the faster of copying and reading.
  [[nodiscard]] Ceiling memory() const {
    return (*this)[Ceiling::copy] > (*this)[Ceiling::read] ? Ceiling::copy : Ceiling::read;
  }

  void list_fields(auto& field) {
    field("threads", threads);
    for (std::size_t i = 0; i < kNames<Ceiling>.size(); ++i) {
      const auto ceiling = static_cast<Ceiling>(i);
      std::optional<double> value = (*this)[ceiling];
      field(kNames<Ceiling>[i], value);
      if (field.kReading && value > 0) known[ceiling] = *value;
    }
    field("working_sets", working_sets);
    field.columns(warnings);
  }
};

enum class Limit { memory, arithmetic, launches, transfer };

template <>
inline constexpr std::array kNames<Limit>{"memory", "arithmetic", "launches", "transfer"};

/// The limit that leaves a case the least room.
struct Bound {
  Limit by = Limit::memory;
  double floor_s = 0;  ///< What a run would take at that limit.
  double share = 0;    ///< `floor_s` over the median time.

  /// The data can stay in the cache from run to run, and may then come faster than memory allows.
  bool fits_cache = false;

  void list_fields(auto& field) {
    field("by", by, kRequired);
    field("share", share, kRequired);
    field("floor_s", floor_s, kRequired);
    field("fits_cache", fits_cache);
  }
};

}  // namespace bench
