// The words for enumerations, as they stand on the command line and in result files.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "bench/errors.hpp"
#include "text/suggest.hpp"

namespace bench {

/// Specialise with an array of the words, in the enumeration's order.
template <class Enum>
inline constexpr auto kNames = nullptr;

template <class Enum>
std::string name_of(Enum value) {
  return kNames<Enum>.at(static_cast<std::size_t>(value));
}

template <class Enum>
std::vector<std::string> names_of() {
  return {kNames<Enum>.begin(), kNames<Enum>.end()};
}

template <class Enum>
Enum from_name(std::string_view name) {
  for (std::size_t i = 0; i < kNames<Enum>.size(); ++i) {
    if (name == kNames<Enum>[i]) return static_cast<Enum>(i);
  }
  throw InputError("unknown value '" + std::string(name) + "'; " + suggest(name, names_of<Enum>()));
}

}  // namespace bench
