#include "runner/input_file.hpp"

#include <fmt/core.h>

#include "text/strings.hpp"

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

// Equal for names that differ only in letter case, in punctuation, or by a plural's "s".
std::string stem_of(const std::string& name) {
  std::string stem = lower_case(name);
  std::erase_if(stem, [](char letter) { return !is_letter(letter) && !is_digit(letter); });
  return stem.substr(0, stem.size() - (stem.ends_with('s') ? 1 : 0));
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

InputArrays compare_arrays(const arrays::NpzReader& file, const Problem& problem) {
  constexpr std::size_t kMostRecorded = 100;
  InputArrays arrays;
  for (const ArraySpec& array : problem.arrays) {
    if (array.is_given() && !comes_from(file, array)) arrays.generated.push_back(array.name);
  }
  for (const std::string& name : file.names()) {
    if (file.was_consulted(name)) continue;
    for (const std::string& wanted : arrays.generated) {
      if (stem_of(name) != stem_of(wanted)) continue;
      throw InputError(fmt::format("{} has an array '{}', but the workload's is '{}'; rename it",
                                   file.path(), name, wanted));
    }
    if (arrays.ignored.size() < kMostRecorded) arrays.ignored.push_back(name);
  }
  return arrays;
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
