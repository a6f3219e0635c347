#pragma once

#include "arrays/npz_reader.hpp"
#include "bench/problem.hpp"
#include "model/input_arrays.hpp"

namespace bench::runner {

/// Throws `InputError` unless `file` has the problem's inputs, each in its shape. Returns the bytes
/// that they take once loaded.
std::int64_t check_input_shapes(const arrays::NpzReader& file, const Problem& problem);

/// What the problem will generate, and what it will ignore of a file whose shapes have been
/// checked. Throws `InputError` if it would ignore an array that seems meant as one that it would
/// generate.
InputArrays compare_arrays(const arrays::NpzReader& file, const Problem& problem);

/// The problem's inputs, less any optional ones that `file` lacks. Throws `InputError` for a value
/// that an array may not have.
Arrays read_inputs(const arrays::NpzReader& file, const Problem& problem);

}  // namespace bench::runner
