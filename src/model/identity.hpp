// What makes two cases the same one.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/result.hpp"

namespace bench {

/// A parameter, "device", "impl" or a setting, by name. Null if it does not apply or is unknown.
Value field_of(const CaseSpec& spec, std::string_view name);

/// Every field that applies, in order, leaving out switches that are off and the seed 0.
Params::Entries fields_of(const CaseSpec& spec);

/// "matmul m=64 n=64 k=64 transpose=nn precision=fp32 device=cpu impl=tuned threads=2 cache=warm".
/// It depends on no other case, and tells apart all that one machine can run.
std::string full_name(const CaseSpec& spec);

/// The same as other tools write a name: "matmul/m:64/n:64/...".
std::string path_name(const CaseSpec& spec);

/// Whether a parameter's value means the same as having none. Arrays are float32 unless a case
/// gives another `dtype`.
bool goes_without_saying(std::string_view name, const Value& value);

/// Equal for cases of one workload with the same parameters, in whatever order.
std::string problem_key(const CaseSpec& spec);

/// Equal for cases that differ only in the device, and in the settings that depend on it.
std::string task_key(const CaseSpec& spec);

/// Equal for cases whose times should be equal, on any machine: the device counts by its model, and
/// not by its number.
std::string case_key(const CaseSpec& spec);

/// The same, for one device among several of a model.
inline std::string key_with_id(const CaseSpec& spec) {
  return case_key(spec) + "\n" + spec.device.id;
}

inline std::string workload_key(const CaseSpec& spec) { return spec.workload; }

/// For two results of one case: why their times are not of the same problem, if they are not.
std::optional<std::string> how_the_problem_changed(const Result& before, const Result& after);

using CaseKey = std::string (*)(const CaseSpec&);

/// The results that have the same key, in the order in which each key first appears.
std::vector<std::vector<const Result*>> group_by(const std::vector<const Result*>& results,
                                                 CaseKey key);

/// The same, for results that the groups take over.
std::vector<std::vector<Result>> group_by(std::vector<Result> results, CaseKey key);

std::vector<const Result*> pointers_to(const std::vector<Result>& results);

}  // namespace bench
