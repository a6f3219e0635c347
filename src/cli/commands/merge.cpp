#include "store/merge.hpp"
#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/plot_file.hpp"
#include "render/chart/results.hpp"
#include "store/result_reader.hpp"
#include "store/result_writer.hpp"
#include "text/strings.hpp"

namespace bench::cli {
namespace {

int run_merge(const Workloads& workloads, const Arguments& arguments) {
  const render::Format& format = read_format(arguments, result_formats());
  const std::optional<OutputFile> file = checked_out_file(arguments);
  // The merged file may replace one of the inputs, but the picture may not.
  Paths paths;
  for (const std::string& path : arguments.operands) paths.reads("the results", path);
  if (file) paths.reads("--out", file->path());
  const std::optional<PlotFile> plot = PlotFile::from(arguments, paths);
  const store::Merged merged =
      store::merge(store::read_result_files(arguments.operands, store::KeepOriginals::yes));
  if (file) store::save_result_file(merged.file, *file);
  if (!file || arguments.has("format")) print_results({merged.file, {}}, format);
  if (plot) plot->draw(render::result_figures(analysis::make_report({merged.file}, workloads, {})));
  if (merged.gaps.empty()) return kDone;
  report_error(join(merged.gaps, "; ") +
               (file ? "; " + file->path() + " has the rest, and is marked incomplete" : ""));
  return kBadInput;
}

}  // namespace

Command merge_command(const Workloads& workloads) {
  Options options{out_option("Write the merged results"), format_option(result_formats()),
                  plot_option("the results")};
  return {"merge",
          "Join result files, such as a suite's shards",
          "bench merge shard1.json shard2.json -o all.json",
          options,
          "Without -o, or with --format, it prints the results, so it also converts a saved file.",
          [workloads](const Arguments& arguments) { return run_merge(workloads, arguments); },
          {{"FILE...", "Result files"}}};
}

}  // namespace bench::cli
