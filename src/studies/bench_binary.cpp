#include "studies/bench_binary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "external/implementations.hpp"
#include "model/exit_code.hpp"
#include "model/identity.hpp"
#include "process/captured.hpp"
#include "process/child_process.hpp"
#include "process/interrupt.hpp"
#include "runner/axis.hpp"
#include "store/result_reader.hpp"
#include "text/strings.hpp"

namespace bench::studies {
namespace {

using process::run_captured;
using process::Transcript;

bool is_default(const Description& workload, const std::string& name, const Value& value) {
  return std::ranges::any_of(workload.parameters, [&](const Parameter& parameter) {
    return parameter.name == name && !parameter.default_value.empty() &&
           runner::parse_axis(parameter, parameter.default_value) == std::vector{value};
  });
}

std::vector<std::string> words_for(const std::string& program, const runner::Job& job,
                                   const Description& workload, bool omit_defaults) {
  std::vector<std::string> words{program, workload.word(), "--format=json"};
  const auto add = [&](const std::string& name, const Value& value) {
    words.push_back(flag_name(name) + (value == Value(true) ? "" : "=" + to_string(value)));
  };
  const CaseSpec& spec = job.planned.spec;
  for (const auto& [name, value] : fields_of(spec)) {
    if (omit_defaults && is_default(workload, name, value)) continue;
    add(name, name == "impl" ? external::word_for(spec.impl, workload) : value);
  }
  if (!spec.interpreter().empty()) add("python", spec.interpreter());
  if (spec.impl.source && !spec.impl.source->cflags.empty())
    add("cflags", spec.impl.source->cflags);
  const Method& method = job.method;
  const StoppingRule& rule = method.stopping;
  add("max_time", rule.max_time_s);
  add("target_error", fmt::format("{:.9g}%", rule.target_error * 100));
  add("sysfs_root", method.sysfs_root);
  if (rule.warmup_runs) add("warmup", *rule.warmup_runs);
  if (rule.reps) add("reps", *rule.reps);
  if (!method.verify) add("no_verify", true);
  std::vector<std::string> choices;
  for (const std::int64_t choice : method.choices) choices.push_back(std::to_string(choice));
  if (!choices.empty()) add("choices", join(choices, ","));
  return words;
}

// The other build may have more or fewer parameters than this one, so only those of both count.
bool is_the_case(const CaseSpec& found, const CaseSpec& asked) {
  return std::ranges::all_of(found.params.entries(), [&](const auto& entry) {
    const Value wanted = field_of(asked, entry.first);
    return wanted == Value() || wanted == entry.second;
  });
}

}  // namespace

BenchBinary::BenchBinary(std::string program) : program_(std::move(program)) {
  std::error_code ignored;
  if (program_.find('/') == std::string::npos &&
      std::filesystem::is_regular_file(program_, ignored))
    program_.insert(0, "./");
  try {
    const Transcript version = run_captured({program_, "--version"}, {}, 30);
    if (version.output.starts_with("bench ") || process::interrupted()) return;
    throw InputError(fmt::format("{} is not a working build of bench: asked for its --version, {}",
                                 program_,
                                 version.exit_code == 0 ? "it gave another" : version.complaint));
  } catch (const process::StartError& error) {
    throw InputError(error.what());
  }
}

std::optional<BenchBinary::Round> BenchBinary::measure(const runner::Job& job,
                                                       const Description& workload,
                                                       const std::vector<int>& cpus,
                                                       double limit_s) {
  const std::string name = full_name(job.planned.spec);
  const auto ask = [&] {
    return run_captured(words_for(program_, job, workload, cases_omitting_defaults_.contains(name)),
                        cpus, limit_s);
  };
  Transcript transcript = ask();
  if (transcript.exit_code == kBadInput && cases_omitting_defaults_.insert(name).second)
    transcript = ask();
  if (process::interrupted()) return std::nullopt;

  Round round{job.planned,
              transcript.exit_code == kBadInput || transcript.exit_code == kUnavailable};
  round.result.fail(transcript.complaint);
  if (transcript.output.empty() || transcript.exit_code > kCaseFailed) return round;
  ResultFile file = store::parse_result_file(transcript.output, "the output of " + program_);
  if (file.results.size() != 1 || !is_the_case(file.results.front().spec, job.planned.spec)) {
    round.refused = true;
    round.result.reason = "it ran other cases than the one asked for";
    return round;
  }
  round.result = std::move(file.results.front());
  round.result.spec = job.planned.spec;
  file.context.libraries.insert(context_.libraries.begin(), context_.libraries.end());
  context_ = std::move(file.context);
  return round;
}

}  // namespace bench::studies
