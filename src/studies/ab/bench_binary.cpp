#include "studies/ab/bench_binary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "external/implementations.hpp"
#include "files/temporary_folder.hpp"
#include "json/writer.hpp"
#include "model/append.hpp"
#include "model/exit_code.hpp"
#include "model/identity.hpp"
#include "process/interrupt.hpp"
#include "runner/axis.hpp"
#include "store/result_reader.hpp"
#include "text/strings.hpp"

namespace bench::studies {
namespace {

using process::run_captured;
using process::Transcript;

bool is_default(const Description& workload, const std::string& name, const Value& value) {
  if (goes_without_saying(name, value)) return true;
  return std::ranges::any_of(workload.parameters, [&](const Parameter& parameter) {
    return parameter.name == name && !parameter.default_value.empty() &&
           runner::parse_axis(parameter, parameter.default_value) == std::vector{value};
  });
}

// The other build may start in another folder, and a suite's paths start from the suite's own.
std::string from_anywhere(const std::string& path) { return std::filesystem::absolute(path); }

Params::Entries method_request(const Method& method) {
  const StoppingRule& rule = method.stopping;
  Params::Entries options{{"max_time", rule.max_time_s},
                          {"target_error", fmt::format("{:.9g}%", rule.target_error * 100)},
                          {"sysfs_root", from_anywhere(method.sysfs_root)}};
  if (rule.warmup_runs) options.emplace_back("warmup", *rule.warmup_runs);
  if (rule.reps) options.emplace_back("reps", *rule.reps);
  if (!method.verify) options.emplace_back("no_verify", true);
  std::vector<std::string> choices;
  for (const std::int64_t choice : method.choices) choices.push_back(std::to_string(choice));
  if (!choices.empty()) options.emplace_back("choices", join(choices, ","));
  return options;
}

// The other build may have more or fewer parameters than this one, so only those of both count.
bool is_the_case(const CaseSpec& found, const CaseSpec& asked) {
  return std::ranges::all_of(found.params.entries(), [&](const auto& entry) {
    const Value wanted = field_of(asked, entry.first);
    return wanted == Value() || wanted == entry.second || asked.data_digests.contains(entry.first);
  });
}

// The case as it was asked for, with the digests of the code that this side really ran.
CaseSpec as_asked(CaseSpec asked, const CaseSpec& found) {
  const auto adopt = [](std::optional<Source>& source, const std::optional<Source>& ran) {
    if (source && ran)
      std::tie(source->sha256, source->commit) = std::tie(ran->sha256, ran->commit);
  };
  adopt(asked.impl.source, found.impl.source);
  adopt(asked.workload_source, found.workload_source);
  return asked;
}

bool has_results(const Transcript& transcript) {
  return !transcript.output.empty() && transcript.exit_code <= kCaseFailed;
}

}  // namespace

BenchBinary::BenchBinary(std::string program, std::vector<runner::Job> jobs,
                         std::map<std::string, Description> workloads, Site site)
    : program_(std::move(program)),
      jobs_(std::move(jobs)),
      workloads_(std::move(workloads)),
      site_(std::move(site)) {
  try {
    const Transcript version = run_captured(site_.launch({program_, "--version"}), 30);
    if (version.output.starts_with("bench ") || process::interrupted()) return;
    throw InputError(fmt::format("{} is not a working build of bench: asked for its --version, {}",
                                 program_,
                                 version.exit_code == 0 ? "it gave another" : version.complaint));
  } catch (const process::StartError& error) {
    throw InputError(error.what());
  }
}

std::pair<std::string, Params::Entries> BenchBinary::request_for(const runner::Job& job) const {
  const CaseSpec& spec = job.planned.spec;
  Description workload = workloads_.at(spec.workload);
  Implementation impl = spec.impl;
  if (!workload.file.empty()) workload.file = from_anywhere(site_.locate(workload.file));
  if (impl.source) impl.source->path = from_anywhere(site_.locate(impl.source->path));

  Params::Entries options;
  const bool omits_defaults = cases_omitting_defaults_.contains(full_name(spec));
  for (auto [name, value] : fields_of(spec)) {
    if (omits_defaults && is_default(workload, name, value)) continue;
    if (name == "impl") value = external::word_for(impl, workload);
    // Both sides read the user's own data, so that they solve the same problem.
    if (spec.data_digests.contains(name)) value = from_anywhere(to_string(value));
    options.emplace_back(name, value);
  }
  if (const std::string python = spec.interpreter(); !python.empty())
    options.emplace_back("python",
                         python.find('/') == std::string::npos ? python : from_anywhere(python));
  if (impl.source && !impl.source->cflags.empty())
    options.emplace_back("cflags", impl.source->cflags);
  append(method_request(job.method), options);
  return {workload.word(), options};
}

Contender::Round BenchBinary::measure(const runner::Job& job, const Turn& turn) {
  const auto ask = [&] {
    const auto [workload, options] = request_for(job);
    std::vector<std::string> words{program_, workload, "--format=json"};
    for (const auto& [name, value] : options)
      words.push_back(flag_name(name) + (value == Value(true) ? "" : "=" + to_string(value)));
    return run_captured(site_.launch(words, turn.cpus), turn.limit_s);
  };
  Transcript transcript = ask();
  if (transcript.exit_code == kBadInput &&
      cases_omitting_defaults_.insert(full_name(job.planned.spec)).second)
    transcript = ask();

  std::vector<Round> found = rounds_in(transcript, {&job});
  Round round = found.empty() ? Round{job.planned} : std::move(found.front());
  round.refused = transcript.exit_code == kBadInput || transcript.exit_code == kUnavailable;
  if (!has_results(transcript)) {
    round.result.fail(transcript.complaint);
  } else if (found.empty()) {
    round.result.fail("it ran other cases than the one asked for");
    round.refused = true;
  }
  return round;
}

std::vector<Contender::Round> BenchBinary::measure_together(
    const std::vector<const runner::Job*>& jobs, const Turn& turn) {
  Json cases = Json::array();
  for (const runner::Job* job : jobs) {
    const auto [workload, options] = request_for(*job);
    Json& entry = cases.emplace_back(Json{{"workload", workload}});
    for (const auto& [name, value] : options) entry[name] = to_string(value);
  }
  const TemporaryFolder folder;
  folder.write("suite.json", compact({{"cases", cases}}));
  const Transcript transcript = run_captured(
      site_.launch({program_, "run", folder.path() + "/suite.json", "--format=json"}, turn.cpus),
      turn.limit_s);
  // Only a process of its own tells which case is at fault, and whether it was refused.
  return transcript.exit_code == kDone ? rounds_in(transcript, jobs) : std::vector<Round>();
}

std::vector<Contender::Round> BenchBinary::rounds_in(const Transcript& transcript,
                                                     const std::vector<const runner::Job*>& jobs) {
  if (!has_results(transcript)) return {};
  ResultFile file = store::parse_result_file(transcript.output, "the output of " + program_);
  if (file.results.size() != jobs.size()) return {};
  std::vector<Round> rounds;
  for (Result& result : file.results) {
    const CaseSpec& asked = jobs[rounds.size()]->planned.spec;
    if (!is_the_case(result.spec, asked)) return {};
    result.spec = as_asked(asked, result.spec);
    rounds.push_back({std::move(result)});
  }
  file.context.libraries.insert(context_.libraries.begin(), context_.libraries.end());
  context_ = std::move(file.context);
  return rounds;
}

// The machine stays as this process sees it. The other build's view may be of one core only, since
// its rounds can be pinned.
RunContext BenchBinary::context(RunContext own) const {
  own.version = context_.version;
  own.commit = context_.commit;
  own.build_type = context_.build_type;
  own.compiler = context_.compiler;
  own.libraries = context_.libraries;
  return own;
}

}  // namespace bench::studies
