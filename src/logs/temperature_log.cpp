#include "logs/temperature_log.hpp"

#include <fmt/core.h>

#include "files/text_file.hpp"
#include "logs/samples.hpp"
#include "store/result_reader.hpp"
#include "text/strings.hpp"

namespace bench::logs {
namespace {

constexpr std::size_t kMostLogMib = 256;

bool is_json(std::string_view text) { return trimmed(text).starts_with('{'); }

// A result file has no limit on its size.
std::string read_log_text(const std::string& path) {
  const std::unique_ptr<std::streambuf> file = open_text_file(path);
  std::string text = read_text(*file, (kMostLogMib << 20) + 1);
  if (is_json(text)) return text.append(read_text(*file));
  if (text.size() > kMostLogMib << 20)
    throw InputError(fmt::format("a log may have at most {} MiB; cut or thin it out", kMostLogMib));
  return text;
}

TemperatureLog saved_runs(ResultFile file, const LogOptions& options) {
  if (!file.heat) throw InputError("it holds no temperatures; those come from bench thermal");
  if (!options.time.empty() || options.time_scale || !options.where.empty())
    throw InputError("it is a result file, and --time, --time-format and --where are for tables");
  TemperatureLog log;
  for (HeatRun& saved : *file.heat) {
    log.runs.push_back({.device = saved.device,
                        .repeat = saved.repeat,
                        .sensor = saved.sensor,
                        .samples = std::move(saved.samples),
                        .case_name = saved.case_name,
                        .log_columns = saved.log_columns});
  }
  return log;
}

}  // namespace

TemperatureLog parse_temperature_log(std::string_view text, const LogOptions& options) {
  const Layout layout = find_layout(text, options.time_scale ? options.time_scale->format : "");
  const std::vector<Column> columns = find_columns(layout);
  return read_samples(text, layout, choose_columns(columns, options), options);
}

TemperatureLog read_temperature_log(const std::string& path, const LogOptions& options) {
  const std::string text = while_reading(path, [&] { return read_log_text(path); });
  if (!is_json(text))
    return while_reading(path, [&] { return parse_temperature_log(text, options); });
  ResultFile file = store::parse_result_file(text, path);
  return while_reading(path, [&] { return saved_runs(std::move(file), options); });
}

}  // namespace bench::logs
