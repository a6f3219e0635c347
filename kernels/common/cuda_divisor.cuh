#pragma once

#include "kernels/common/integer.hpp"

namespace bench::kernels::cuda {

/// Divides by multiplying with a precomputed reciprocal, which takes a GPU three instructions in
/// place of twenty. The result is exact for any dividend under 2^31.
class Divisor {
 public:
  struct Division {
    unsigned quotient;
    unsigned remainder;
  };

  Divisor() : Divisor(1) {}
  explicit Divisor(std::int64_t divisor) : divisor_(static_cast<unsigned>(divisor)) {
    while (std::int64_t{1} << shift_ < divisor) ++shift_;
    inverse_ = static_cast<unsigned>(ceil_div(std::int64_t{1} << (31 + shift_), divisor));
  }

  __device__ unsigned value() const { return divisor_; }

  __device__ Division divide(unsigned dividend) const {
    const unsigned quotient = __umulhi(2 * dividend, inverse_) >> shift_;
    return {quotient, dividend - quotient * divisor_};
  }

 private:
  unsigned divisor_;
  unsigned inverse_;
  int shift_ = 0;
};

}  // namespace bench::kernels::cuda
