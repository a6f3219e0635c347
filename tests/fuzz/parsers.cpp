// The target of scripts/fuzz. An input's first byte chooses one of our parsers, and the rest is
// what a user gives it. Any exception but `InputError` is a crash.
#include <array>
#include <cstdint>
#include <string>

#include "analysis/heat_fit.hpp"
#include "arrays/npy_header.hpp"
#include "arrays/npz_reader.hpp"
#include "files/temporary_folder.hpp"
#include "logs/temperature_log.hpp"
#include "platform/cpu/topology.hpp"
#include "runner/axis.hpp"
#include "store/host_list.hpp"
#include "store/result_reader.hpp"
#include "store/suite_file.hpp"
#include "text/parse.hpp"
#include "text/strings.hpp"

namespace bench {
namespace {

std::string saved(const std::string& bytes) {
  static const TemporaryFolder folder;
  folder.write("input", bytes);
  return folder.path() + "/input";
}

void fit_log(const std::string& bytes, const logs::LogOptions& options) {
  for (HeatRun& run : logs::read_temperature_log(saved(bytes), options).runs) {
    if (run.samples.size() < 8) analysis::fit_run(run);  // Fitting more would only take time.
  }
}

// The first line has the time, the sensor, the time's format and a condition, with "&" between.
void fit_log_with_options(const std::string& bytes) {
  const std::size_t end = bytes.find('\n');
  std::vector<std::string> words = split(bytes.substr(0, end), '&');
  words.resize(5);
  logs::LogOptions options{.time = words[0], .sensor = words[1]};
  if (!words[2].empty()) options.time_scale = logs::parse_time_format(words[2]);
  if (!words[3].empty()) options.where = {{words[3], words[4]}};
  fit_log(bytes.substr(end + 1), options);
}

void read_arrays(const std::string& bytes) {
  const arrays::NpzReader file(saved(bytes));
  for (const std::string& name : file.names()) {
    for (const DType dtype : {DType::complex64, DType::float32, DType::int32})
      static_cast<void>(file.read(name, dtype));
  }
}

using Bytes = const std::string&;

// scripts/fuzz gives its seeds these letters, from "a".
constexpr std::array<void (*)(Bytes), 12> kParsers{
    [](Bytes bytes) { fit_log(bytes, {}); },
    fit_log_with_options,
    read_arrays,
    [](Bytes bytes) { store::read_result_file(saved(bytes)); },
    [](Bytes bytes) { store::read_suite(saved(bytes)); },
    [](Bytes bytes) { arrays::parse_npy_header(bytes); },
    [](Bytes bytes) { store::read_host_list(saved(bytes)); },
    [](Bytes bytes) { runner::parse_axis({.name = "size", .min = 1, .max = 1e9}, bytes); },
    [](Bytes bytes) {
      runner::parse_axis({.name = "x", .kind = Parameter::Kind::real, .max = 1}, bytes);
    },
    [](Bytes bytes) { parse_duration_or_zero(bytes); },
    [](Bytes bytes) { parse_temperature(bytes); },
    [](Bytes bytes) { platform::parse_cpu_set(bytes, '+'); }};

}  // namespace
}  // namespace bench

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0 || data[0] < 'a' || data[0] - 'a' >= std::ssize(bench::kParsers)) return 0;
  try {
    bench::kParsers.at(data[0] - 'a')(std::string(data + 1, data + size));
  } catch (const bench::InputError&) {
    // A refusal is the right answer to most inputs.
  }
  return 0;
}
