#include "studies/ab/shell_command.hpp"

#include <array>
#include <utility>

#include "process/captured.hpp"

namespace bench::studies {

ShellCommand::ShellCommand(std::string text, runner::Job job, Site site)
    : text_(std::move(text)),
      job_(std::move(job)),
      site_(std::move(site)),
      warmups_left_(job_.method.stopping.warmup_runs.value_or(1)) {}

Contender::Round ShellCommand::measure(const runner::Job& /*job*/, const Turn& turn) {
  Result result = run_once(turn);
  for (; warmups_left_ > 0 && result.timings; --warmups_left_) result = run_once(turn);
  return {result};
}

Result ShellCommand::run_once(const Turn& turn) const {
  const process::Transcript run =
      process::run_captured(site_.launch({"/bin/sh", "-c", text_}, turn.cpus), turn.limit_s,
                            process::StandardOutput::discarded);
  Result result = job_.planned;
  if (run.exit_code != 0) {
    result.fail(run.account() + (site_.advice.empty() ? "" : "; " + site_.advice));
    return result;
  }
  const auto only = [](double value) { return summarise(std::array{value}); };
  Timings& timings = result.timings.emplace();
  timings.time_s = timings.host_time_s = only(run.elapsed_s);
  result.usage = {only(run.resources.cpu_time_s), only(run.resources.peak_memory_bytes)};
  return result;
}

}  // namespace bench::studies
