#pragma once

#include <optional>
#include <vector>

#include "harness/prepared_case.hpp"

namespace bench::harness {

/// Remembers outputs that were found to be right, and tells on the device whether later ones match.
/// Most kernels repeat their answer to the bit, so fingerprints serve. For those whose last bits
/// vary, it can also keep a copy.
class AcceptedOutputs {
 public:
  /// Which outputs are meant: the slices that this run of the cycle writes or, if empty, all.
  using Part = std::optional<std::int64_t>;

  /// Remembers the outputs as they are now, after a whole cycle. `prepared` must outlive this.
  explicit AcceptedOutputs(PreparedCase& prepared);

  /// Of the outputs as they are now, and as they were accepted.
  [[nodiscard]] platform::Fingerprint current(Part part) const;
  [[nodiscard]] platform::Fingerprint accepted(Part part) const {
    return part ? by_run_.at(*part) : whole_;
  }

  /// Copies the outputs as they are now, unless there is a copy already or no room for one. They
  /// must just have been fetched.
  void keep_copy();

  /// Whether there is a copy, and the outputs are within the tolerance of it.
  [[nodiscard]] bool is_near_copy() const;

 private:
  // All of it is on the device. Integers have no scales.
  struct Copy {
    const Buffers::Buffer* output;
    platform::Memory values;
    platform::Memory scales;
  };

  [[nodiscard]] bool is_near(const Copy& copy) const;

  PreparedCase& prepared_;
  std::vector<const Buffers::Buffer*> outputs_;
  platform::Fingerprint whole_;
  std::vector<platform::Fingerprint> by_run_;  // Empty if the cycle is a single run.
  std::vector<Copy> copies_;
};

}  // namespace bench::harness
