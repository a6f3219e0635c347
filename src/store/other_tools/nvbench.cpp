// NVBench's --json. A benchmark has a "state" for each device and each combination of its axes, and
// a state has figures under tags such as "nv/cold/time/gpu/mean". Numbers are written as strings.
#include <charconv>
#include <cmath>

#include "store/other_tools/conversion.hpp"
#include "store/other_tools/tools.hpp"

namespace bench::store {
namespace {

template <class Number>
Number number_in(const Node& node) {
  const std::string text = to_string(node.value());
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) node.expected("a number");
  return number;
}

Value axis_value(const Node& axis) {
  const std::string type = text_or_empty(axis["type"]);
  if (type == "int64") return number_in<std::int64_t>(axis["value"]);
  if (type != "float64") return axis["value"].value();
  const auto number = number_in<double>(axis["value"]);
  return std::isfinite(number) ? Value(number) : axis["value"].value();
}

// Empty if the state has no such figure, or it is not finite, as the noise of one sample is not.
std::optional<double> tagged_figure(const Node& state, const std::string& tag) {
  constexpr double kLargest = 1e18;
  for (const Node& summary : state["summaries"].items()) {
    if (summary["tag"].text() != tag) continue;
    for (const Node& entry : summary["data"].items()) {
      if (entry["name"].text() != "value" || entry["value"].is_null()) continue;
      const auto figure = number_in<double>(entry["value"]);
      if (figure >= 0 && figure < kLargest) return figure;
    }
  }
  return std::nullopt;
}

// `mode` is "cold", "batch" or "cpu_only", and `clock` is "gpu" or "cpu". Older versions have only
// the mean and its relative noise.
std::optional<Statistics> tagged_time(const Node& state, const std::string& mode,
                                      const std::string& clock) {
  const auto time = [&](const std::string& name) {
    return tagged_figure(state, "nv/" + mode + "/time/" + clock + "/" + name);
  };
  const std::optional<double> mean = time("mean");
  if (!mean) return std::nullopt;
  const std::optional<double> noise = time("stdev/relative");
  const double count = tagged_figure(state, "nv/" + mode + "/sample_size").value_or(1);
  return statistics_from({time("median").value_or(*mean), std::llround(count), mean,
                          noise ? std::optional(*noise * *mean) : std::nullopt, time("min"),
                          time("q1"), time("q3"), time("max")});
}

DeviceInfo nvbench_device(const Node& state, const Node& devices) {
  DeviceInfo device;
  device.kind = DeviceKind::cuda;
  device.id = "cuda:" + std::to_string(state["device"].small_count());
  for (const Node& listed : devices.items()) {
    if (listed["id"].json() == state["device"].json()) device.name = text_or_empty(listed["name"]);
  }
  return device;
}

Result nvbench_result(const std::string& name, const Node& state, const Node& devices) {
  Result result = result_on_cpu(name);
  for (const Node& axis : state["axis_values"].items())
    result.spec.params.set(axis["name"].text(), axis_value(axis));
  if (const auto time_s = tagged_time(state, "cpu_only", "cpu")) {
    set_host_time(result, *time_s);
    return result;
  }
  if (!state["device"].is_null()) result.spec.device = nvbench_device(state, devices);

  std::optional<Statistics> time_s = tagged_time(state, "cold", "gpu");
  if (!time_s) time_s = tagged_time(state, "batch", "gpu");
  const std::string reason = text_or_empty(state["skip_reason"]);
  // NVBench records a benchmark that throws as skipped, and only the reason tells them apart.
  if (reason.starts_with("Unexpected error")) {
    result.fail(reason);
  } else if (!time_s) {
    result.skip(SkipCause::impossible, reason.empty() ? "NVBench did not time it" : reason);
  } else {
    set_host_time(result, tagged_time(state, "cold", "cpu").value_or(*time_s));
    result.timings->time_s = *time_s;
    result.timings->timer = Timer::stream;
  }
  return result;
}

void read_nvbench(const Node& document, ResultFile& file) {
  const Node meta = document["meta"];
  for (const Node& word : meta["argv"].items()) file.context.command.push_back(word.text());
  if (const Node version = meta["version"]["nvbench"]["string"]; !version.is_null())
    file.context.libraries["NVBench"] = version.text();
  for (const Node& benchmark : document["benchmarks"].items()) {
    for (const Node& state : benchmark["states"].items())
      file.results.push_back(nvbench_result(benchmark["name"].text(), state, document["devices"]));
  }
}

}  // namespace

OtherTool nvbench_tool() {
  return {"NVBench",
          [](const Json& document) {
            return document.contains("benchmarks") && document.contains("devices");
          },
          read_nvbench};
}

}  // namespace bench::store
