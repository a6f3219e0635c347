#pragma once

#include <string>
#include <vector>

#include "model/result_file.hpp"

namespace bench::store {

struct Merged {
  /// Every result as it stood in its file, with the context that it was measured in.
  ResultFile file;

  /// Sentences that name the shards that are missing, and the files that are incomplete.
  std::vector<std::string> gaps;
};

/// The files must have been read with their originals. Throws `InputError` for a shard or a run
/// that is there twice, and for shards that do not belong together.
Merged merge(std::vector<ResultFile> files);

}  // namespace bench::store
