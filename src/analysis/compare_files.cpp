#include "analysis/compare_files.hpp"

#include <algorithm>
#include <set>

#include "analysis/compare.hpp"
#include "model/hosts.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::analysis {
namespace {

std::vector<const RunContext*> origins_of(const ResultFile& file) {
  std::set<const RunContext*> contexts;
  for (const Result& result : file.results) contexts.insert(&file.context_of(result));
  return {contexts.begin(), contexts.end()};
}

}  // namespace

Comparison compare_files(const ResultFile& before, const ResultFile& after,
                         const Comparison& rules) {
  const bool has_several_hosts = hosts_in(before).size() > 1 || hosts_in(after).size() > 1;
  Comparison comparison =
      compare(before.results, after.results, rules,
              {before.context.host.name, after.context.host.name, has_several_hosts});
  std::vector<std::string>& found = comparison.warnings;
  const auto differences = machine_differences(origins_of(before), origins_of(after));
  if (!differences.empty()) found.push_back("the machines differ: " + join(differences, "; "));
  for (const ResultFile* file : {&before, &after}) {
    if (!file->complete) found.push_back(file->path + " is incomplete");
  }
  const auto single = std::ranges::count_if(comparison.cases, [](const ComparedCase& item) {
    return item.change && item.change->rounds == 1;
  });
  if (single > 0) {
    const bool has_own_cases = std::ranges::any_of(
        comparison.cases, [](const ComparedCase& item) { return item.spec.tool.empty(); });
    found.push_back(format_count(single, "case") +
                    " had only one round, which cannot show the noise between runs; " +
                    (has_own_cases ? "measure with --rounds 10, or use bench ab" : "use bench ab"));
  }
  return comparison;
}

}  // namespace bench::analysis
