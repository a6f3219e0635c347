#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "json/fields.hpp"
#include "model/machine.hpp"

namespace bench {

inline constexpr std::int64_t kMostShards = 100'000;

/// Which part of which suite a run was meant to cover.
struct SuitePart {
  std::string name;
  std::string fingerprint;  ///< Of the cases in the whole suite, so equal in all its shards.
  std::vector<std::int64_t> shards{1};  ///< Counted from 1.
  std::int64_t shard_count = 1;

  /// The file is a merge that will be complete once the missing shards are merged into it.
  bool lacks_only_shards = false;

  void list_fields(auto& field) {
    field("name", name);
    field("fingerprint", fingerprint);
    field("shards", shards);
    field("shard_count", shard_count, kRequired);
    field("lacks_only_shards", lacks_only_shards);
  }
};

/// Whether a run has only some of its suite's shards.
inline bool is_sharded(const std::optional<SuitePart>& part) {
  return part && part->shard_count > 1;
}

/// Whether two runs are meant to cover the same shards.
inline bool is_same_part(const std::optional<SuitePart>& a, const std::optional<SuitePart>& b) {
  if (!is_sharded(a) || !is_sharded(b)) return is_sharded(a) == is_sharded(b);
  return a->shard_count == b->shard_count && a->shards == b->shards;
}

/// "shard 2/8", "some shards" or "the whole suite".
inline std::string part_name(const std::optional<SuitePart>& part) {
  if (!is_sharded(part)) return "the whole suite";
  if (part->shards.size() != 1) return "some shards";
  return "shard " + std::to_string(part->shards.front()) + "/" + std::to_string(part->shard_count);
}

/// The field of a case in which the two sides of a threshold differ.
enum class Between { device, impl, threads };

template <>
inline constexpr std::array kNames<Between>{"device", "impl", "threads"};

/// What a run of `bench threshold` was looking for.
struct ThresholdQuestion {
  std::string over;  ///< The parameter along which to find the crossover; empty if unknown.
  Between between = Between::device;

  void list_fields(auto& field) {
    field("over", over, kNullIfEmpty);
    field("between", between);
  }
};

/// Where, when and by what build results were measured.
struct RunContext {
  std::string version;
  std::string commit;
  std::string build_type;
  std::string compiler;
  std::vector<std::string> command;
  std::string date;
  HostInfo host;
  std::vector<DeviceInfo> devices;
  LibraryVersions libraries;
  std::optional<SuitePart> suite{};

  /// The names of the options that were given, in order. One that was repeated counts where it came
  /// last. Of several swept parameters, the last in this order is the default axis of a threshold.
  std::vector<std::string> option_order{};
  std::optional<ThresholdQuestion> threshold{};
  std::string label{};  ///< What `--label` called the run, such as a commit.

  void list_fields(auto& field) {
    field("version", version);
    field("commit", commit, kNullIfEmpty);
    field("build_type", build_type);
    field("compiler", compiler);
    field("command", command);
    field("option_order", option_order);
    field("date", date);
    field("label", label, kOmitIfEmpty);
    field("host", host);
    field("devices", devices);
    field("libraries", libraries);
    field("suite", suite, kOmitIfEmpty);
    field("threshold", threshold, kOmitIfEmpty);
  }
};

}  // namespace bench
