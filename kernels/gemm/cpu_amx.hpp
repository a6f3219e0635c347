// The inner loop of a split product on AMX, which has eight tile registers of 16 x 16 words.
//
// A square is 32 rows of a, or 32 columns of b, by 32 values of depth. It is packed as four tiles:
// the high bfloat16 parts of its first and its second 16 rows or columns, and then their low parts.
// A word has the parts at the depths p and p + 16. A tile of a is [row][p], and one of b is
// [p][column].
#pragma once

#include <cstdint>

namespace bench::kernels::cpu {

inline constexpr std::int64_t kTileSide = 16;
inline constexpr std::int64_t kTileWords = kTileSide * kTileSide;
inline constexpr std::int64_t kSquareSide = 2 * kTileSide;
inline constexpr std::int64_t kSquareWords = 4 * kTileWords;

/// The code that uses a CPU's tile registers.
struct TileUnit {
  /// A thread calls these before and after it multiplies.
  void (*acquire)();
  void (*release)();

  /// Sets `sums`, which is [32][32], to the product of `count` squares of each operand.
  void (*multiply)(const std::uint32_t* a, const std::uint32_t* b, std::int64_t count, float* sums);
};

/// Returns null unless the CPU has AMX with bfloat16, and the system lets this process use it.
const TileUnit* amx_unit();

/// `TileUnit::multiply`, from the instructions that `Tiles` provides. Tiles 0 to 3 hold the sums, 4
/// and 5 a part of a, and 6 and 7 a part of b. In this order, three products need only four parts
/// to be loaded, and a tile is replaced as long as possible before it is next needed.
template <class Tiles>
void multiply_squares(const std::uint32_t* a, const std::uint32_t* b, std::int64_t count,
                      float* sums) {
  constexpr std::int64_t kLow = 2 * kTileWords;
  Tiles::template zero<0>();
  Tiles::template zero<1>();
  Tiles::template zero<2>();
  Tiles::template zero<3>();
  for (; count > 0; --count, a += kSquareWords, b += kSquareWords) {
    // The low part of a, times the high part of b.
    Tiles::template load<4>(a + kLow);
    Tiles::template load_once<6>(b);
    Tiles::template add_product<0, 4, 6>();
    Tiles::template load_once<7>(b + kTileWords);
    Tiles::template add_product<1, 4, 7>();
    Tiles::template load<5>(a + kLow + kTileWords);
    Tiles::template add_product<2, 5, 6>();
    Tiles::template add_product<3, 5, 7>();

    // The two high parts.
    Tiles::template load<4>(a);
    Tiles::template add_product<0, 4, 6>();
    Tiles::template add_product<1, 4, 7>();
    Tiles::template load<5>(a + kTileWords);
    Tiles::template add_product<2, 5, 6>();
    Tiles::template add_product<3, 5, 7>();

    // The high part of a, times the low part of b.
    Tiles::template load_once<6>(b + kLow);
    Tiles::template add_product<0, 4, 6>();
    Tiles::template add_product<2, 5, 6>();
    Tiles::template load_once<7>(b + kLow + kTileWords);
    Tiles::template add_product<1, 4, 7>();
    Tiles::template add_product<3, 5, 7>();
  }
  Tiles::template store<0>(sums, kSquareSide);
  Tiles::template store<1>(sums + kTileSide, kSquareSide);
  Tiles::template store<2>(sums + kTileSide * kSquareSide, kSquareSide);
  Tiles::template store<3>(sums + kTileSide * kSquareSide + kTileSide, kSquareSide);
}

}  // namespace bench::kernels::cpu
