#include "cli/commands/commands.hpp"
#include "cli/options.hpp"
#include "files/output_file.hpp"
#include "render/table/listing.hpp"

namespace bench::cli {

Command list_command(const Workloads& workloads) {
  const auto run = [workloads](const Arguments& arguments) {
    std::vector<Description> descriptions;
    for (const auto& workload : workloads) descriptions.push_back(workload->describe());
    print(render::list_workloads(descriptions, read_format(arguments, kListFormats)));
    return kDone;
  };
  return {"list", "List the workloads", "Commands", {format_option(kListFormats)}, "", run};
}

}  // namespace bench::cli
