#include "studies/ab/gbench_program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "files/text_file.hpp"
#include "process/captured.hpp"
#include "process/interrupt.hpp"
#include "store/result_reader.hpp"
#include "text/strings.hpp"

namespace bench::studies {
namespace {

constexpr double kListingLimitS = 120;

// The extended regular expression that matches this text and nothing else.
std::string pattern_for(const std::string& text) {
  std::string pattern = "^";
  for (const char letter : text) {
    if (std::string_view(".[\\()*+?{|^$").find(letter) != std::string_view::npos) pattern += '\\';
    pattern += letter;
  }
  return pattern + "$";
}

}  // namespace

GbenchProgram::GbenchProgram(std::string program, runner::Job model, Site site)
    : program_(std::move(program)), model_(std::move(model)), site_(std::move(site)) {
  // The list is on standard output, where the program may print anything else too. A name that is
  // not a benchmark's is found out, and left out, when it is first asked for.
  process::Transcript list;
  // Names may depend on the number of cores, so it gets as many as it will have for its rounds.
  std::vector<int> cpus = model_.planned.spec.device.cpus;
  if (model_.planned.spec.threads() == 1) cpus.resize(1);
  try {
    list = process::run_captured(site_.launch({program_, "--benchmark_list_tests=true"}, cpus),
                                 kListingLimitS);
  } catch (const process::StartError& error) {
    throw InputError(error.what());
  }
  names_ = split(list.output, '\n');
  std::erase(names_, "");
  if (process::interrupted() || (list.exit_code == 0 && !names_.empty())) return;
  throw InputError(
      fmt::format("{} is not a working Google Benchmark program: asked for its benchmarks, {}",
                  program_, list.exit_code == 0 ? "it listed none" : list.account()));
}

std::vector<runner::Job> GbenchProgram::cases() const {
  std::vector<runner::Job> jobs(names_.size(), model_);
  for (std::size_t i = 0; i < jobs.size(); ++i) jobs[i].planned.spec.workload = names_[i];
  return jobs;
}

Contender::Round GbenchProgram::measure(const runner::Job& job, const Turn& turn) {
  const std::string& name = job.planned.spec.workload;
  Result result = job.planned;
  const auto lacking = [&]() -> Round {
    result.skip(SkipCause::impossible, "the program has no such benchmark");
    return {result};
  };
  if (std::ranges::count(names_, name) == 0) return lacking();

  const std::string out = scratch_.path() + "/round.json";
  std::filesystem::remove(out);
  // Versions before 1.8 refuse a unit after the time, and later ones do without.
  const process::Transcript run = process::run_captured(
      site_.launch(
          {program_, "--benchmark_filter=" + pattern_for(name),
           fmt::format("--benchmark_min_time={:.6f}", job.method.stopping.max_time_s),
           "--benchmark_repetitions=1", "--benchmark_out=" + out, "--benchmark_out_format=json"},
          turn.cpus),
      turn.limit_s, process::StandardOutput::discarded);
  if (run.exit_code != 0) {
    result.fail(run.account());
    return {result};
  }
  std::error_code missing;
  if (std::filesystem::file_size(out, missing) == 0 || missing) return lacking();
  ResultFile file = store::parse_result_file(read_text_file(out), "the results of " + program_);
  if (file.results.empty()) return lacking();
  result = std::move(file.results.front());
  result.spec = job.planned.spec;
  return {result};
}

}  // namespace bench::studies
