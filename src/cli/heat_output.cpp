#include "cli/heat_output.hpp"

#include <algorithm>
#include <exception>

#include "cli/console.hpp"
#include "render/chart/heat.hpp"
#include "render/table/heat.hpp"
#include "store/result_writer.hpp"
#include "text/parse.hpp"
#include "text/units.hpp"

namespace bench::cli {

Options heat_output_options() {
  return {{"limit", "DEGREES", "Report the time to reach this many °C [65]", "Output"},
          plot_option("the samples, the fit and the limit"),
          format_option(formats_with(&render::Format::heat)),
          out_option("Also write the samples and fits as JSON")};
}

HeatOutput::HeatOutput(const Arguments& arguments, Paths paths, std::string load)
    : format_(read_format(arguments, formats_with(&render::Format::heat))),
      load_(std::move(load)),
      file_(paths.writes(arguments, "out")),
      plot_(PlotFile::from(arguments, paths)) {
  with_option(arguments, "limit",
              [&](const std::string& text) { limit_c_ = parse_temperature(text); });
  paths.check();
}

void HeatOutput::apply_limit() {
  for (HeatRun& run : *record_.heat) {
    run.fit.limit_c = limit_c_;
    if (run.cooling) run.cooling->limit_c = limit_c_;
  }
}

void HeatOutput::save_so_far() {
  apply_limit();
  if (file_ && !file_->is_stream()) store::save_result_file(record_, *file_);
}

void HeatOutput::finish(bool complete) {
  apply_limit();
  record_.complete = complete;
  const std::vector<HeatRun>& runs = *record_.heat;
  std::exception_ptr fault;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const std::exception&) {
      if (!fault) fault = std::current_exception();
    }
  };
  if (file_) attempt([&] { store::save_result_file(record_, *file_); });
  if (plot_ && !runs.empty())
    attempt([&] { plot_->draw(render::figures_of(render::heat_charts(runs, load_))); });
  attempt([&] { format_.heat({record_, load_}, standard_output()); });
  if (!format_.for_people && !runs.empty() && runs.front().log_columns)
    report_note(render::log_columns_account(*runs.front().log_columns));
  for (const HeatRun& run : runs) {
    const std::string name = render::heat_run_name(run, runs, load_);
    if (run.settled == false)
      report_warning(name + ": the temperature had not settled; raise --settle");
    if (run.missed_samples > 0)
      report_warning(name + ": the sensor gave nothing for " +
                     format_count(run.missed_samples, "sample"));
    if (!format_.for_people && !run.fit.curve)
      report_note(name + ": no identifiable fit: " + run.fit.reason);
  }
  if (fault) std::rethrow_exception(fault);
}

bool HeatOutput::all_identifiable() const {
  return std::ranges::all_of(*record_.heat,
                             [](const HeatRun& run) { return run.fit.curve.has_value(); });
}

}  // namespace bench::cli
