#include "bench/half.hpp"

#include <Eigen/Core>
#include <type_traits>

namespace bench {
namespace {

template <int kExponentBits>
using EigenHalf = std::conditional_t<kExponentBits == 5, Eigen::half, Eigen::bfloat16>;

}  // namespace

template <int kExponentBits>
HalfFloat<kExponentBits>::HalfFloat(double value)
    : bits(Eigen::numext::bit_cast<std::uint16_t>(
          EigenHalf<kExponentBits>(static_cast<float>(value)))) {}

template <int kExponentBits>
HalfFloat<kExponentBits>::operator float() const {
  return static_cast<float>(Eigen::numext::bit_cast<EigenHalf<kExponentBits>>(bits));
}

template struct HalfFloat<5>;
template struct HalfFloat<8>;

}  // namespace bench
