#pragma once

#include <string>
#include <vector>

#include "bench/workload.hpp"
#include "model/input_arrays.hpp"
#include "runner/request.hpp"

namespace bench::runner {

/// One combination of a workload's parameters.
struct Point {
  Params params;
  std::optional<std::string> input{};  ///< The file of its arrays, if they are not generated.
  std::optional<InputArrays> input_arrays{};
  std::string impossible{};  ///< Why they cannot go together, if they cannot.
};

/// Every distinct combination that `request` asks for, file by file, with the last parameter
/// changing fastest. Throws `InputError` for anything wrong with the parameters or the input file.
/// It touches no device, so that bad input is refused at once.
std::vector<Point> expand_sweep(const Workload& workload, const Request& request);

/// Throws `InputError` if a run of this many cases is too long to take on.
void limit_cases(double count);

}  // namespace bench::runner
