#include "store/merge.hpp"
#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/paths.hpp"
#include "store/result_reader.hpp"
#include "store/result_writer.hpp"
#include "text/strings.hpp"

namespace bench::cli {
namespace {

int run_merge(const Arguments& arguments) {
  const render::Format& format = read_format(arguments, result_formats());
  const std::optional<OutputFile> file = checked_out_file(arguments);
  const store::Merged merged =
      store::merge(store::read_result_files(arguments.operands, store::KeepOriginals::yes));
  if (file) store::save_result_file(merged.file, *file);
  if (!file || arguments.has("format")) print_results({merged.file, {}}, format);
  if (merged.gaps.empty()) return kDone;
  report_error(join(merged.gaps, "; ") +
               (file ? "; " + file->path() + " has the rest, and is marked incomplete" : ""));
  return kBadInput;
}

}  // namespace

Command merge_command() {
  Options options{out_option("Write the merged results"), format_option(result_formats())};
  return {"merge",
          "Join result files, such as a suite's shards",
          "bench merge shard1.json shard2.json -o all.json",
          options,
          "Without -o, or with --format, it prints the results, so it also converts a saved file.",
          run_merge,
          {{"FILE...", "Result files"}}};
}

}  // namespace bench::cli
