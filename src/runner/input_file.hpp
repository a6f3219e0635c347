#pragma once

#include "arrays/npz_reader.hpp"
#include "bench/problem.hpp"

namespace bench::runner {

/// Throws `InputError` unless `file` has the problem's inputs, each in its shape. Returns the bytes
/// that they take once loaded.
std::int64_t check_input_shapes(const arrays::NpzReader& file, const Problem& problem);

/// The problem's inputs, less any optional ones that `file` lacks. Throws `InputError` for a value
/// that an array may not have.
Arrays read_inputs(const arrays::NpzReader& file, const Problem& problem);

}  // namespace bench::runner
