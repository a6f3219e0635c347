#include "runner/input_file.hpp"

#include <fmt/core.h>

namespace bench::runner {
namespace {

bool comes_from(const io::NpzReader& file, const ArraySpec& array) {
  return array.role != Role::output && (!array.optional || file.contains(array.name));
}

}  // namespace

std::int64_t check_input_shapes(const io::NpzReader& file, const Problem& problem) {
  std::int64_t bytes = 0;
  for (const ArraySpec& array : problem.arrays) {
    if (!comes_from(file, array)) continue;
    if (const Shape found = file.shape(array.name); found != array.shape) {
      throw InputError(fmt::format("{}: shapes disagree: '{}' is {}, but the rest need it to be {}",
                                   file.path(), array.name, to_string(found),
                                   to_string(array.shape)));
    }
    bytes = sum({bytes, byte_count(array.dtype, array.shape)});
  }
  return bytes;
}

Arrays read_inputs(const io::NpzReader& file, const Problem& problem) {
  check_input_shapes(file, problem);
  Arrays inputs;
  for (const ArraySpec& array : problem.arrays) {
    if (comes_from(file, array)) inputs.emplace(array.name, file.read(array.name, array.dtype));
  }
  return inputs;
}

}  // namespace bench::runner
