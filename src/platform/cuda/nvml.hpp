#pragma once

#include <functional>
#include <string>

namespace bench::platform {

/// NVIDIA's management library (NVML). It is loaded on first use and its functions are looked up by
/// name, because some toolkits lack its header and any function may be missing from a driver.
class Nvml {
 public:
  static constexpr int kSuccess = 0;
  static constexpr int kNoSuchFunction = 13;

  /// Gives a function's address, or null.
  using Lookup = std::function<void*(const char* name)>;

  Nvml();
  explicit Nvml(Lookup lookup) : lookup_(std::move(lookup)) {}

  /// Calls the function `name`. The arguments must have exactly the types of its parameters, since
  /// nothing converts or checks them.
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const {
    auto* function = reinterpret_cast<int (*)(Arguments...)>(lookup_(name));
    return function != nullptr ? function(arguments...) : kNoSuchFunction;
  }

  [[nodiscard]] std::string describe(int status) const;

 private:
  Lookup lookup_;
};

}  // namespace bench::platform
