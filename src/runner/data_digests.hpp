#pragma once

#include <map>
#include <string>

#include "bench/workload.hpp"
#include "model/case_spec.hpp"

namespace bench::runner {

/// A digest of each file of data that the case reads, by the name of its option. A file that cannot
/// be read has none. Each file is looked at only once in a run.
std::map<std::string, std::string> digests_of_data(const Description& workload,
                                                   const CaseSpec& spec);

}  // namespace bench::runner
