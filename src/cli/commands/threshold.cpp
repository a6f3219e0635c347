#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/case_labels.hpp"
#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/paths.hpp"
#include "files/standard_output.hpp"
#include "model/rounds.hpp"
#include "model/workloads.hpp"
#include "render/table/threshold_blocks.hpp"
#include "store/result_reader.hpp"
#include "studies/threshold_search.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::cli {
namespace {

Options answer_options() {
  return {{"over", "PARAM", "The axis to find the crossover along [the last that is swept]",
           "Crossover"},
          {"quiet", "", "Print only the crossover, or 'none', a line for each row", "Output", false,
           'q'},
          format_option(formats_with(&render::Format::thresholds))};
}

const render::Format& read_answer_format(const Arguments& arguments) {
  if (arguments.has("quiet") && arguments.has("format"))
    throw InputError("--quiet prints only the crossover, so it cannot go with --format");
  return read_format(arguments, formats_with(&render::Format::thresholds));
}

std::string read_over(const Arguments& arguments) {
  std::string name = arguments.get("over");
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

// Returns whether every row has a crossover.
bool print_answer(const Thresholds& thresholds, const Arguments& arguments) {
  if (arguments.has("quiet")) {
    for (const ThresholdRow& row : thresholds.rows) print(render::crossover_text(row) + "\n");
  } else {
    read_answer_format(arguments).thresholds(thresholds, standard_output());
  }
  return std::ranges::all_of(thresholds.rows,
                             [](const ThresholdRow& row) { return row.crossover() != nullptr; });
}

analysis::SweepAxis swept_axis(const Description& workload, const runner::Plan& plan,
                               const Arguments& arguments) {
  const std::string name = read_over(arguments);
  analysis::SweepAxis over =
      analysis::find_axis(plan.specs(), name, workload.parameters, arguments.option_order);
  if (!over.members.empty()) return over;
  if (!name.empty()) throw InputError(fmt::format("--over: {} is not swept in these cases", name));
  throw InputError(
      "nothing is swept: give a parameter a list or a range, or use --search; for one "
      "case there is bench pick");
}

int run_threshold(const Workload& workload, const Arguments& arguments) {
  const Description description = workload.describe();
  const runner::Request request = read_head_to_head(description, arguments);
  read_answer_format(arguments);
  with_option(arguments, "over",
              [&](const std::string& name) { numeric_parameter(description, name); });
  const std::optional<OutputFile> file = checked_out_file(arguments, description);

  std::optional<ThresholdSearch> search;
  if (arguments.has("search")) search.emplace(workload, request, arguments.get("search"));
  if (search && arguments.has("over") && read_over(arguments) != search->over().name)
    throw InputError("--search gives the axis, so --over cannot name another");
  const runner::Plan plan = search ? search->top() : runner::make_plan(workload, request);
  const analysis::SweepAxis over =
      search ? search->over() : swept_axis(description, plan, arguments);

  HeadToHead head_to_head(arguments, plan, file);
  Session& session = head_to_head.session();
  session.recorder().note_question({over.name});
  bool complete = false;
  session.attempt(
      [&] { complete = search ? search->run(head_to_head) : head_to_head.measure(plan); });
  session.finish(complete);
  // Without its larger sizes, a crossover may be wrong.
  if (!complete) return session.exit_code(false);

  const std::vector<Result> results = head_to_head.results();
  const DeviceInfo& a = plan.devices[0];
  const DeviceInfo& b = plan.devices[1];
  const auto rows = analysis::threshold_rows(results, analysis::pair_up(results, a.id, b.id), over,
                                             head_to_head.by());
  bool found = false;
  session.attempt([&] { found = print_answer({a, b, rows, head_to_head.by()}, arguments); });
  report_transfers(results);
  if (!arguments.has("quiet")) report_warnings(results);
  return session.exit_code(!found);
}

// A threshold run's own devices come in the order that it was given them.
Thresholds devices_in(const ResultFile& file, const Arguments& arguments) {
  std::map<std::string, DeviceInfo> devices;
  std::map<std::string, std::set<std::string>> models;
  std::vector<std::string> ids;
  for (const Result& result : file.results) {
    const DeviceInfo& device = result.spec.device;
    if (devices.emplace(device.id, device).second) ids.push_back(device.id);
    models[device.id].insert(device.name);
  }
  const std::string held = ids.empty() ? "none" : join(ids, ", ");
  if (arguments.has("device")) {
    ids = split(arguments.get("device"), ',');
    std::ranges::replace(ids, std::string("cuda"), std::string("cuda:0"));
  } else if (!file.context.threshold && devices.contains("cpu") && devices.contains("cuda:0")) {
    ids = {"cpu", "cuda:0"};
  }
  if (ids.size() != 2 || ids[0] == ids[1] || !devices.contains(ids[0]) ||
      !devices.contains(ids[1])) {
    throw InputError(
        fmt::format("--device must name two of the devices in {}, which are: {}", file.path, held));
  }
  for (const std::string& id : ids) {
    if (models[id].size() < 2) continue;
    throw InputError(fmt::format("in {}, {} is several devices, which have no one threshold: {}",
                                 file.path, id,
                                 join({models[id].begin(), models[id].end()}, ", ")));
  }
  return {devices.at(ids[0]), devices.at(ids[1]), {}, read_by(arguments)};
}

int run_from_file(const Workloads& workloads, const Arguments& arguments) {
  if (!arguments.has("from"))
    throw InputError("give a workload to measure, or saved results with --from FILE");
  read_answer_format(arguments);
  const ResultFile file = store::read_result_file(arguments.get("from"));
  Thresholds thresholds = devices_in(file, arguments);
  std::vector<Result> results = combine_repeats(file.results, full_name);
  std::erase_if(results, [&](const Result& result) {
    const std::string& id = result.spec.device.id;
    return (id != thresholds.a.id && id != thresholds.b.id) ||
           result.skip_cause == SkipCause::dry_run;
  });
  const std::string axis_name = arguments.has("over")
                                    ? read_over(arguments)
                                    : file.context.threshold.value_or(ThresholdQuestion()).over;
  std::size_t unpaired = 0;
  for (const std::vector<Result>& group : group_by(results, workload_key)) {
    const Workload* workload = find_workload(workloads, group.front().spec.workload);
    const analysis::SweepAxis over = analysis::find_axis(
        analysis::specs_of(group), axis_name,
        workload != nullptr ? workload->describe().parameters : std::vector<Parameter>(),
        file.context.option_order);
    if (over.members.empty()) continue;
    const auto pairs = analysis::pair_up(group, thresholds.a.id, thresholds.b.id);
    std::set<std::size_t> paired;
    for (const auto& [a, b] : pairs) paired.insert({a, b});
    unpaired += group.size() - paired.size();
    for (ThresholdRow& row : analysis::threshold_rows(group, pairs, over, thresholds.by))
      thresholds.rows.push_back(std::move(row));
  }
  if (thresholds.rows.empty()) {
    throw InputError(fmt::format("{} has no sweep{} that was measured on both {} and {}", file.path,
                                 arguments.has("over") ? " over " + arguments.get("over") : "",
                                 thresholds.a.id, thresholds.b.id));
  }
  const bool found = print_answer(thresholds, arguments);
  report_transfers(results);
  if (unpaired > 0)
    report_warning("left out " + format_count(unpaired, "result") + " that the other device lacks");
  if (!file.complete) report_warning(file.path + " is incomplete, so larger sizes may be missing");
  return found ? kDone : kAnswerIsNo;
}

}  // namespace

Command threshold_command(const Workloads& workloads) {
  Command threshold{
      "threshold",
      "Find the size from which one device beats another",
      "Commands",
      Options{{"from", "FILE", "Work from saved results", "Crossover"},
              {"device", "LIST", "Two of the file's devices, A,B [cpu,cuda:0]", "Crossover", true},
              by_option("Crossover")} +
          answer_options(),
      "To measure, name a workload: see 'bench threshold WORKLOAD --help'.",
      [workloads](const Arguments& arguments) { return run_from_file(workloads, arguments); }};
  for (const auto& workload : workloads) {
    const Description description = workload->describe();
    threshold.forms.push_back(
        {description.name, threshold.summary, "",
         head_to_head_options(description) + answer_options() +
             Options{{"search", "RANGE", "Bisect a parameter, as in size=16:8192", "Crossover"}},
         "The crossover is the smallest size from which B wins at every larger one. Exits 1 if a "
         "row has none.",
         [workload](const Arguments& arguments) { return run_threshold(*workload, arguments); }});
  }
  return threshold;
}

}  // namespace bench::cli
