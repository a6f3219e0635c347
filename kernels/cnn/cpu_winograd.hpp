// The matrices of Winograd's minimal filtering, by the construction of Toom and Cook. For a square
// tile d of the input and a filter g, the tile of the output is
//   output * ((filter * g * filter') . (input * d * input')) * output'
// where ' transposes, and . multiplies element by element.
#pragma once

#include <array>

namespace bench::kernels::cpu {

/// A tile has `kOutputs` x `kOutputs` pixels of the output.
template <int kWindow, int kOutputs>
struct Winograd {
  static constexpr int kInputs = kOutputs + kWindow - 1;

  /// The polynomials are evaluated at the first few of these, and at infinity.
  static constexpr std::array<double, 5> kPoints{0, 1, -1, 2, -2};
  static constexpr int kInfinity = kInputs - 1;

  std::array<std::array<double, kInputs>, kInputs> input{};
  std::array<std::array<double, kWindow>, kInputs> filter{};
  std::array<std::array<double, kInputs>, kOutputs> output{};

  constexpr Winograd() {
    for (int j = 0; j < kInputs; ++j) {
      // The coefficients of the polynomial that is zero at every other finite point.
      input[j][0] = 1;
      for (int other = 0; other < kInfinity; ++other) {
        for (int i = kInfinity; other != j && i >= 0; --i)
          input[j][i] = (i > 0 ? input[j][i - 1] : 0) - kPoints[other] * input[j][i];
      }
    }
    for (int j = 0; j < kInfinity; ++j) {
      double value = 0;
      for (int i = kInfinity; i >= 0; --i) value = value * kPoints[j] + input[j][i];
      for (int i = 0; i < kWindow; ++i)
        filter[j][i] = i == 0 ? 1 / value : filter[j][i - 1] * kPoints[j];
      for (int i = 0; i < kOutputs; ++i) output[i][j] = i == 0 ? 1 : output[i - 1][j] * kPoints[j];
    }
    filter[kInfinity][kWindow - 1] = output[kOutputs - 1][kInfinity] = 1;
  }
};

}  // namespace bench::kernels::cpu
