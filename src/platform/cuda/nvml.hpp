#pragma once

#include <functional>
#include <string>

namespace bench::platform {

/// NVIDIA's management library, loaded on first use and called by name. Some toolkits lack its
/// header, and any function may be missing from a driver.
class Nvml {
 public:
  static constexpr int kSuccess = 0;
  static constexpr int kNoSuchFunction = 13;

  /// Gives a function's address, or null.
  using Lookup = std::function<void*(const char* name)>;

  Nvml();
  explicit Nvml(Lookup lookup) : lookup_(std::move(lookup)) {}

  /// The arguments must have the very types that the function takes.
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
