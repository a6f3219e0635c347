#include "analysis/compare_files.hpp"

#include <algorithm>

#include "analysis/compare.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::analysis {
namespace {

std::vector<const RunContext*> origins_of(const store::ResultFile& file) {
  std::vector<const RunContext*> contexts;
  contexts.reserve(file.results.size());
  for (const Result& result : file.results)
    contexts.push_back(result.origin ? result.origin.get() : &file.context);
  return contexts;
}

}  // namespace

std::string saved_axis(const RunContext& context) {
  if (context.command.size() < 2 || context.command[1] != "threshold") return "";
  const std::vector<std::string> words = split(join(context.command, "="), '=');
  std::string name;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i - 1] == "--over" || words[i - 1] == "--search") name = words[i];
  }
  std::ranges::replace(name, '-', '_');
  return name;
}

Comparison compare_files(const store::ResultFile& before, const store::ResultFile& after,
                         const Comparison& rules) {
  Comparison comparison = compare(before.results, after.results, rules);
  std::vector<std::string>& found = comparison.warnings;
  const auto differences = machine_differences(origins_of(before), origins_of(after));
  if (!differences.empty()) found.push_back("the machines differ: " + join(differences, "; "));
  for (const store::ResultFile* file : {&before, &after}) {
    if (!file->complete) found.push_back(file->path + " is incomplete");
  }
  const auto single = std::ranges::count_if(comparison.cases, [](const ComparedCase& item) {
    return item.change && item.change->rounds == 1;
  });
  if (single > 0) {
    found.push_back(format_count(single, "case") +
                    " had only one round, which cannot show the noise between runs; measure with "
                    "--rounds 10, or use bench ab");
  }
  return comparison;
}

}  // namespace bench::analysis
