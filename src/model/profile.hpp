// Where the time of one run goes, as `--profile` finds it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "json/fields.hpp"
#include "text/names.hpp"

namespace bench {

/// What takes the time. A GPU's profile has the first three, and a CPU's the last.
enum class Activity { kernel, copy, fill, stage };

template <>
inline constexpr std::array kNames<Activity>{"kernel", "copy", "fill", "stage"};

/// How a GPU kernel was launched.
struct LaunchShape {
  std::vector<std::int64_t> grid;   ///< Blocks along x, y and z.
  std::vector<std::int64_t> block;  ///< Threads along x, y and z.
  std::int64_t registers = 0;       ///< For each thread.
  std::int64_t shared_bytes = 0;    ///< For each block, static and dynamic together.

  bool operator==(const LaunchShape&) const = default;

  void list_fields(auto& field) {
    field("grid", grid);
    field("block", block);
    field("registers", registers);
    field("shared_bytes", shared_bytes);
  }
};

/// A stage, or all the calls of one kernel that have one shape. The figures are means for a run.
struct ProfileEntry {
  std::string name;
  Activity kind = Activity::kernel;
  std::optional<LaunchShape> launch{};  ///< Only for a kernel.
  std::optional<double> calls{};        ///< Not for a stage.

  /// A moment at which several calls overlap counts for the one that began first. So the entries
  /// add up to the time for which the device was busy.
  double time_s = 0;
  double share = 0;  ///< Of that sum.

  void list_fields(auto& field) {
    field("name", name, kRequired);
    field("kind", kind);
    field("calls", calls);
    field("time_s", time_s, kRequired);
    field("share", share);
    field.flatten(launch, "grid", [&](LaunchShape& shape) { shape.list_fields(field); });
  }
};

struct Profile {
  std::int64_t runs = 0;  ///< How many it is the mean of.
  double time_s = 0;      ///< The sum of its entries.

  /// The longest first. There are none for code on a CPU that marks no stages.
  std::vector<ProfileEntry> entries{};

  void list_fields(auto& field) {
    field("runs", runs);
    field("time_s", time_s);
    field("entries", entries);
  }
};

}  // namespace bench
