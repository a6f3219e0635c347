#include "store/merge.hpp"
#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/paths.hpp"
#include "cli/result_output.hpp"
#include "store/result_writer.hpp"
#include "text/strings.hpp"

namespace bench::cli {
namespace {

int run_merge(const Arguments& arguments) {
  const render::Format format = read_format(arguments, kResultFormats);
  const std::optional<OutputFile> file = checked_out_file(arguments);
  std::vector<store::ResultFile> files;
  for (const std::string& path : arguments.operands) files.push_back(store::read_result_file(path));
  const store::Merged merged = store::merge(std::move(files));
  if (file) file->write(merged.document);

  if (format == render::Format::json) {
    print(merged.document);
  } else if (!file || arguments.has("format")) {
    const store::ResultFile whole = store::parse_result_file(merged.document, "the merged results");
    for (const Result& result : whole.results) {
      if (format == render::Format::jsonl) print(store::json_line(result));
    }
    print_results(whole.context, whole.complete, whole.results, {}, format);
  }
  if (merged.gaps.empty()) return kDone;
  report_error(join(merged.gaps, "; ") +
               (file ? "; " + file->path() + " has the rest, and is marked incomplete" : ""));
  return kBadInput;
}

}  // namespace

Command merge_command() {
  Options options{out_option("Write the merged results"), format_option(kResultFormats)};
  return {"merge",
          "Join result files, such as a suite's shards",
          "Commands",
          options,
          "Without -o, or with --format, it prints the results, so it also converts a saved file.",
          run_merge,
          {{"FILE...", "Result files"}}};
}

}  // namespace bench::cli
