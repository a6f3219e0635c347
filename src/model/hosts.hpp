// Which hosts measured the results of a file. One that was merged or resumed may have several.
#pragma once

#include <string>
#include <vector>

#include "model/result_file.hpp"

namespace bench {

/// Orders names as people do, with numbers by their value: "node9" comes before "node10".
struct NaturalOrder {
  bool operator()(const std::string& a, const std::string& b) const;
};

/// Each host once, in natural order.
std::vector<std::string> hosts_in(const ResultFile& file);

/// Whether any case was run by more than one host. The shards of a suite have no such case.
bool hosts_share_a_case(const ResultFile& file);

/// A file for each host, in natural order, with that host's results and context.
std::vector<ResultFile> split_by_host(ResultFile file);

/// "node1, node2, node3, node4 and 60 more"
std::string name_some(const std::vector<std::string>& names);

}  // namespace bench
