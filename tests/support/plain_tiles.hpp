// AMX's instructions as plain loops, so that everything else in a split product is tested on any
// CPU. They follow the descriptions in Intel's manual.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cstring>

#include "kernels/gemm/cpu_amx.hpp"

namespace bench::testing {

class PlainTiles {
 public:
  static kernels::cpu::TileUnit unit() {
    return {[] { acquired_ = true; }, [] { acquired_ = false; },
            kernels::cpu::multiply_squares<PlainTiles>};
  }

  template <int kTile>
  static void zero() {
    EXPECT_TRUE(acquired_);
    tiles_[kTile] = {};
  }

  template <int kTile>
  static void load(const std::uint32_t* from) {
    std::memcpy(&tiles_[kTile], from, sizeof(Tile));
  }

  template <int kTile>
  static void load_once(const std::uint32_t* from) {
    load<kTile>(from);
  }

  template <int kSums, int kLeft, int kRight>
  static void add_product() {
    add_product(tiles_[kSums], tiles_[kLeft], tiles_[kRight]);
  }

  template <int kTile>
  static void store(float* to, std::int64_t stride) {
    for (int i = 0; i < kSide; ++i) std::memcpy(to + i * stride, tiles_[kTile].words[i], kSide * 4);
  }

 private:
  static constexpr int kSide = kernels::cpu::kTileSide;

  struct Tile {
    std::uint32_t words[kSide][kSide];
  };

  static void add_product(Tile& sums, const Tile& left, const Tile& right) {
    const auto even = [](std::uint32_t word) { return std::bit_cast<float>(word << 16); };
    const auto odd = [](std::uint32_t word) { return std::bit_cast<float>(word & 0xFFFF0000); };
    for (int i = 0; i < kSide; ++i) {
      for (int j = 0; j < kSide; ++j) {
        float sum = 0;
        for (int p = 0; p < kSide; ++p) {
          sum += even(left.words[i][p]) * even(right.words[p][j]) +
                 odd(left.words[i][p]) * odd(right.words[p][j]);
        }
        sums.words[i][j] =
            std::bit_cast<std::uint32_t>(std::bit_cast<float>(sums.words[i][j]) + sum);
      }
    }
  }

  static inline thread_local std::array<Tile, 8> tiles_;
  static inline thread_local bool acquired_ = false;
};

}  // namespace bench::testing
