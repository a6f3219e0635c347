#pragma once

#include <string>
#include <vector>

#include "json/fields.hpp"

namespace bench {

/// Where a case's `--input` file and its workload differ in the arrays that they have.
struct InputArrays {
  std::vector<std::string> generated;  ///< Optional ones that the file lacks.
  std::vector<std::string> ignored;    ///< Those in the file that the workload has no use for.

  void list_fields(auto& field) {
    field("generated", generated);
    field("ignored", ignored);
  }
};

}  // namespace bench
