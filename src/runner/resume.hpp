#pragma once

#include "model/result_file.hpp"
#include "runner/plan.hpp"
#include "runner/recorder.hpp"

namespace bench::runner {

/// Gives `recorder` the rounds that `earlier` has of the plan's cases, and after them its other
/// results, so that saving loses none. Failed cases are left to be tried again, as are those that
/// lack something which the plan asks for. Returns how many cases are done. Throws `InputError` if
/// the file is another shard's.
std::size_t resume(ResultFile earlier, const Plan& plan, Recorder& recorder);

}  // namespace bench::runner
