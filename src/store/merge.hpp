#pragma once

#include <string>
#include <vector>

#include "store/result_reader.hpp"

namespace bench::store {

struct Merged {
  /// Every result as it stood in its file, with the context that it was measured in.
  std::string document;

  /// The shards that are missing, and the files that are incomplete.
  std::vector<std::string> gaps;
};

/// Throws `InputError` for a shard or a run that is there twice, and for shards that do not belong
/// together.
Merged merge(std::vector<ResultFile> files);

}  // namespace bench::store
