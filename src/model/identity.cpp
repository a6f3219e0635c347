#include "model/identity.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "text/strings.hpp"

namespace bench {
namespace {

constexpr std::array kConditions{"impl", "threads", "cache", "clock", "transfer", "input", "seed"};

bool is_absent(const Value& value) {
  const bool* flag = std::get_if<bool>(&value);
  return flag != nullptr ? !*flag : std::holds_alternative<std::monostate>(value);
}

// Tools that rewrite JSON do not keep 1000000 and 1e+06 apart.
std::string canonical(const Value& value) {
  const auto* real = std::get_if<double>(&value);
  const bool whole = real != nullptr && *real == std::floor(*real) && std::abs(*real) < 1e18;
  return whole ? std::to_string(static_cast<std::int64_t>(*real)) : to_string(value);
}

Value parameter_of(const CaseSpec& spec, std::string_view name) {
  for (const auto& [key, value] : spec.params.entries()) {
    if (key == name) return value;
  }
  return {};
}

std::string name_with_fields(const CaseSpec& spec, char before_field, char before_value) {
  std::string text = spec.workload;
  for (const auto& [name, value] : fields_of(spec))
    text += before_field + name + before_value + to_string(value);
  return text;
}

}  // namespace

Value field_of(const CaseSpec& spec, std::string_view name) {
  const Settings& settings = spec.settings;
  if (!spec.tool.empty()) {
    const bool names_a_gpu = name == "device" && spec.device.kind != DeviceKind::cpu;
    return names_a_gpu ? Value(spec.device.id) : parameter_of(spec, name);
  }
  if (name == "device") return spec.device.id;
  if (name == "impl") return spec.impl.name;
  if (name == "threads") return settings.threads ? Value(std::int64_t{*settings.threads}) : Value();
  if (name == "cache") return name_of(settings.cache);
  if (name == "clock")
    return spec.device.kind == DeviceKind::cpu ? Value() : name_of(settings.clock);
  if (name == "transfer") return settings.transfer ? name_of(*settings.transfer) : Value();
  if (name == "input") return settings.input ? *settings.input : Value();
  if (name == "seed") return static_cast<std::int64_t>(settings.seed);
  return parameter_of(spec, name);
}

Params::Entries fields_of(const CaseSpec& spec) {
  Params::Entries fields = spec.params.entries();
  fields.emplace_back("device", field_of(spec, "device"));
  if (spec.tool.empty()) {
    for (const char* name : kConditions) fields.emplace_back(name, field_of(spec, name));
    if (spec.settings.seed == 0) fields.pop_back();
  }
  std::erase_if(fields, [](const auto& field) { return is_absent(field.second); });
  return fields;
}

std::string full_name(const CaseSpec& spec) { return name_with_fields(spec, ' ', '='); }

std::string path_name(const CaseSpec& spec) { return name_with_fields(spec, '/', ':'); }

bool goes_without_saying(std::string_view name, const Value& value) {
  return name == "dtype" && value == Value("float32");
}

std::string problem_key(const CaseSpec& spec) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : spec.params.entries()) {
    if (!is_absent(value) && !goes_without_saying(name, value))
      parts.push_back(name + "=" + canonical(value));
  }
  std::sort(parts.begin(), parts.end());
  return spec.workload + "\n" + join(parts, "\n");
}

std::string task_key(const CaseSpec& spec) {
  std::string key = problem_key(spec);
  for (const char* name : {"impl", "cache", "input", "seed"})
    key += "\n" + to_string(field_of(spec, name));
  return key;
}

std::string case_key(const CaseSpec& spec) {
  std::string key = problem_key(spec) + "\n" + name_of(spec.device.kind) + " " + spec.device.name;
  // The two kinds of core go by the name of one CPU.
  if (spec.device.id == "cpu:big" || spec.device.id == "cpu:little") key += " " + spec.device.id;
  for (const char* name : kConditions) key += "\n" + to_string(field_of(spec, name));
  return key;
}

std::optional<std::string> how_the_problem_changed(const Result& before, const Result& after) {
  for (const auto& [option, digest] : after.spec.data_digests) {
    const auto earlier = before.spec.data_digests.find(option);
    if (earlier != before.spec.data_digests.end() && earlier->second != digest)
      return "the data in its " + flag_name(option) + " file has changed";
  }
  // Otherwise the parameters decide the work, and a difference is only a corrected count.
  const bool lacks_a_digest = before.spec.data_digests.empty() || after.spec.data_digests.empty();
  const bool file_decides_work =
      (after.spec.settings.input && lacks_a_digest) || after.spec.workload_source;
  const auto differs = [](double a, double b) { return a > 0 && b > 0 && a != b; };
  if (!file_decides_work || !(differs(before.work.flops, after.work.flops) ||
                              differs(before.work.bytes, after.work.bytes)))
    return std::nullopt;
  return "the amount of work has changed, so " +
         (after.spec.workload_source ? after.spec.workload_source->path
                                     : after.spec.settings.input.value_or("")) +
         " holds another problem";
}

std::vector<std::vector<const Result*>> group_by(const std::vector<const Result*>& results,
                                                 CaseKey key) {
  std::unordered_map<std::string, std::size_t> indices;
  std::vector<std::vector<const Result*>> groups;
  for (const Result* result : results) {
    const auto [index, is_new] = indices.try_emplace(key(result->spec), groups.size());
    if (is_new) groups.emplace_back();
    groups[index->second].push_back(result);
  }
  return groups;
}

std::vector<std::vector<Result>> group_by(std::vector<Result> results, CaseKey key) {
  std::vector<std::vector<Result>> groups;
  for (const std::vector<const Result*>& members : group_by(pointers_to(results), key)) {
    std::vector<Result>& group = groups.emplace_back();
    if (members.size() == results.size()) {
      group.swap(results);
      break;
    }
    group.reserve(members.size());
    for (const Result* member : members)
      group.push_back(std::move(results[member - results.data()]));
  }
  return groups;
}

std::vector<const Result*> pointers_to(const std::vector<Result>& results) {
  std::vector<const Result*> pointers;
  pointers.reserve(results.size());
  for (const Result& result : results) pointers.push_back(&result);
  return pointers;
}

}  // namespace bench
