#pragma once

#include <cstdlib>
#include <string_view>

namespace bench {

/// The value of an environment variable; empty if it is not set.
inline std::string_view environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace bench
