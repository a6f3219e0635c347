#include <fmt/core.h>

#include <algorithm>

#include "analysis/saved_thresholds.hpp"
#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/plot_file.hpp"
#include "cli/progress.hpp"
#include "cli/rivalry.hpp"
#include "files/standard_output.hpp"
#include "platform/inventory.hpp"
#include "render/chart/thresholds.hpp"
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
          format_option(formats_with(&render::Format::thresholds)),
          plot_option("both sides' curves and the crossover")};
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
bool give_answer(const Thresholds& thresholds, const Arguments& arguments,
                 const std::optional<PlotFile>& plot) {
  if (arguments.has("quiet")) {
    for (const ThresholdRow& row : thresholds.rows) print(render::crossover_text(row) + "\n");
  } else {
    read_answer_format(arguments).thresholds(thresholds, standard_output());
  }
  if (plot) plot->draw(render::threshold_figures(thresholds));
  return std::ranges::all_of(thresholds.rows,
                             [](const ThresholdRow& row) { return row.crossover() != nullptr; });
}

analysis::SweepAxis swept_axis(const Description& workload, const runner::Plan& plan,
                               const Arguments& arguments) {
  const std::string name = read_over(arguments);
  analysis::SweepAxis over = analysis::find_axis(plan.specs(), name, workload.parameters,
                                                 arguments.invocation.option_order);
  if (!over.members.empty()) return over;
  if (!name.empty()) throw InputError(fmt::format("--over: {} is not swept in these cases", name));
  throw InputError(
      "nothing is swept: give a parameter a list or a range, or use --search; for one "
      "case there is bench pick");
}

// Without a GPU there is only one device, so two implementations or thread counts are the rivals.
std::vector<std::string> default_devices(const Description& workload,
                                         const runner::Request& request,
                                         std::optional<Between> between) {
  if (between == Between::threads) return {"cpu"};
  if (between == Between::impl) return {device_for_impls(workload, request)};
  const bool has_other_rivals =
      !between && (request.impls.size() > 1 || request.threads.size() > 1);
  if (has_other_rivals && platform::Inventory(request.method.sysfs_root).cuda().devices.empty())
    return {"cpu"};
  return {"cpu", "cuda:0"};
}

int run_threshold(const Workload& workload, const Arguments& arguments) {
  const Description description = workload.describe();
  runner::Request request = read_rivalry(description, arguments);
  std::optional<Between> between;
  with_option(without_parameters(description, arguments), "between",
              [&](const std::string& text) { between = from_name<Between>(text); });
  if (request.devices.empty()) request.devices = default_devices(description, request, between);
  read_answer_format(arguments);
  with_option(arguments, "over",
              [&](const std::string& name) { studies::numeric_parameter(description, name); });
  const OutAndPlot files = checked_files(arguments, description);

  std::optional<studies::ThresholdSearch> search;
  if (arguments.has("search")) search.emplace(workload, request, arguments.get("search"));
  if (search && arguments.has("over") && read_over(arguments) != search->over().name)
    throw InputError("--search gives the axis, so --over cannot name another");
  const runner::Plan plan = search ? search->top() : runner::make_plan(workload, request);
  const analysis::SweepAxis over =
      search ? search->over() : swept_axis(description, plan, arguments);
  const Rivals rivals = studies::two_rivals(plan, between);

  ProgressDisplay progress;
  runner::Session session({runner::describe_run(arguments.invocation, plan), files.out}, progress);
  studies::HeadToHead head_to_head(session, plan, read_head_to_head_rules(arguments));
  session.recorder().note_question({over.name, rivals.between});
  bool complete = false;
  session.attempt([&] {
    complete =
        search ? search->run(head_to_head, rivals) : head_to_head.measure_pairs(plan, rivals);
  });
  session.finish(complete);
  // Without its larger sizes, a crossover may be wrong.
  if (!complete) {
    report_interruption();
    return session.exit_code(false);
  }

  const std::vector<Result> results = head_to_head.results();
  const auto rows = analysis::threshold_rows(results, analysis::pair_up(results, rivals), over,
                                             head_to_head.by());
  bool found = false;
  session.attempt([&] {
    found = give_answer({rivals, rows, head_to_head.by()}, arguments, files.plot);
  });
  report_transfers(results);
  if (!arguments.has("quiet")) {
    report_input_arrays(plan);
    report_warnings(results);
  }
  return session.exit_code(!found);
}

analysis::ThresholdQuery read_query(const Arguments& arguments) {
  analysis::ThresholdQuery query{std::nullopt, {}, read_over(arguments), read_by(arguments)};
  for (const std::string& field : names_of<Between>()) {
    if (!arguments.has(field)) continue;
    if (query.between) throw InputError("give only one of --device, --impl and --threads");
    query.between = from_name<Between>(field);
    query.rivals = split(arguments.get(field), ',');
  }
  return query;
}

int run_from_file(const Workloads& workloads, const Arguments& arguments) {
  if (!arguments.has("from"))
    throw InputError("give a workload to measure, or saved results with --from FILE");
  read_answer_format(arguments);
  Paths paths;
  paths.reads("--from", arguments.get("from"));
  const std::optional<PlotFile> plot = PlotFile::from(arguments, paths);
  const ResultFile file = store::read_result_file(arguments.get("from"));
  const analysis::SavedThresholds saved =
      analysis::saved_thresholds(file, workloads, read_query(arguments));
  const bool found = give_answer(saved.thresholds, arguments, plot);
  report_transfers(saved.results);
  if (saved.unpaired > 0)
    report_warning("left out " + format_count(saved.unpaired, "result") +
                   " that the other side lacks");
  if (!file.complete) report_warning(file.path + " is incomplete, so larger sizes may be missing");
  return found ? kDone : kAnswerIsNo;
}

}  // namespace

Command threshold_command(const Workloads& workloads) {
  Command threshold{
      "threshold",
      "Find the size from which one device, implementation or thread count wins",
      "bench threshold matmul --search size=16:8192",
      Options{{"from", "FILE", "Work from saved results", "Crossover"},
              {"device", "LIST", "Two of the file's devices, A,B [cpu,cuda:0]", "Crossover", true},
              {"impl", "LIST", "Or two of its implementations", "Crossover", true},
              {"threads", "LIST", "Or two of its thread counts", "Crossover", true},
              by_option("Crossover")} +
          answer_options(),
      "To measure, name a workload: see 'bench threshold WORKLOAD --help'.",
      [workloads](const Arguments& arguments) { return run_from_file(workloads, arguments); }};
  const auto options = [](const Description& workload) {
    return rivalry_options(workload) + answer_options() +
           Options{{"search", "RANGE", "Bisect a parameter, as in size=16:8192", "Crossover"},
                   {"between", "NAME",
                    "What A and B are: device, impl, threads [the first with two]", "Crossover"}};
  };
  return with_forms(std::move(threshold), workloads,
                    {options,
                     "The crossover is the smallest size from which B wins at every larger one. "
                     "Exits 1 if a row has none.",
                     run_threshold});
}

}  // namespace bench::cli
