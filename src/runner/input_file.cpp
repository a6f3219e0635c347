#include "runner/input_file.hpp"

#include <fmt/core.h>

namespace bench::runner {
namespace {

bool comes_from(const arrays::NpzReader& file, const ArraySpec& array) {
  return array.is_given() && (!array.optional || file.contains(array.name));
}

bool fits(Shape found, const ArraySpec& array) {
  if (array.distinct && found.size() + 1 == array.distinct->size()) found.insert(found.begin(), 1);
  return found == array.file_shape() || (array.file_shape().empty() && product(found) == 1);
}

void check_bounds(const std::string& path, const ArraySpec& spec, const Array& array) {
  visit_dtype(array.dtype(), [&]<class T>(T) {
    if constexpr (std::is_arithmetic_v<T> || kIsHalfFloat<T>) {
      const T* values = array.data<T>();
      for (std::int64_t i = 0; i < array.size(); ++i) {
        const auto value = static_cast<double>(values[i]);
        if (value >= spec.bounds->min && value <= spec.bounds->max) continue;
        throw InputError(fmt::format("{}: array '{}': the value at {} is {}, not from {} to {}: {}",
                                     path, spec.name, to_string(coordinates(i, array.shape())),
                                     value, spec.bounds->min, spec.bounds->max,
                                     spec.bounds->reason));
      }
    }
  });
}

}  // namespace

std::int64_t check_input_shapes(const arrays::NpzReader& file, const Problem& problem) {
  std::int64_t bytes = 0;
  for (const ArraySpec& array : problem.arrays) {
    if (!comes_from(file, array)) continue;
    if (const Shape found = file.shape(array.name); !fits(found, array)) {
      throw InputError(fmt::format("{}: shapes disagree: '{}' is {}, but the rest need it to be {}",
                                   file.path(), array.name, to_string(found),
                                   to_string(array.file_shape())));
    }
    bytes = sum({bytes, byte_count(array.dtype, array.shape)});
  }
  return bytes;
}

Arrays read_inputs(const arrays::NpzReader& file, const Problem& problem) {
  check_input_shapes(file, problem);
  Arrays inputs;
  for (const ArraySpec& array : problem.arrays) {
    if (!comes_from(file, array)) continue;
    Array read = file.read(array.name, array.dtype);
    if (array.bounds) check_bounds(file.path(), array, read);
    inputs.emplace(array.name, array.distinct ? resized(read, array.shape) : std::move(read));
  }
  return inputs;
}

}  // namespace bench::runner
