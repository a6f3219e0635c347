#pragma once

#include <string>
#include <vector>

#include "model/result.hpp"

namespace bench::render {

/// One row a result, in base units and full precision. What is unknown is empty.
std::string result_csv(const std::vector<Result>& results);

}  // namespace bench::render
