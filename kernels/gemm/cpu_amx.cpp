// AMX's instructions, and the permission to use them. They are written in assembly, because GCC
// 12's intrinsics do not tell the compiler which memory they read.
#include "kernels/gemm/cpu_amx.hpp"

#if defined(__x86_64__) && defined(__linux__)
#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace bench::kernels::cpu {
namespace {

constexpr std::int64_t kTileRowBytes = 64;

struct AmxTiles {
  template <int kTile>
  static void zero() {
    asm volatile("tilezero %%tmm%c0" : : "i"(kTile));
  }

  template <int kTile>
  static void load(const std::uint32_t* from) {
    asm volatile("tileloadd (%0,%1,1), %%tmm%c2"
                 :
                 : "r"(from), "r"(kTileRowBytes), "i"(kTile)
                 : "memory");
  }

  // The same, with a hint not to keep the data in the L1 cache.
  template <int kTile>
  static void load_once(const std::uint32_t* from) {
    asm volatile("tileloaddt1 (%0,%1,1), %%tmm%c2"
                 :
                 : "r"(from), "r"(kTileRowBytes), "i"(kTile)
                 : "memory");
  }

  template <int kSums, int kLeft, int kRight>
  static void add_product() {
    asm volatile("tdpbf16ps %%tmm%c2, %%tmm%c1, %%tmm%c0" : : "i"(kSums), "i"(kLeft), "i"(kRight));
  }

  template <int kTile>
  static void store(float* to, std::int64_t stride) {
    asm volatile("tilestored %%tmm%c2, (%0,%1,1)"
                 :
                 : "r"(to), "r"(stride * sizeof(float)), "i"(kTile)
                 : "memory");
  }
};

void configure_tiles() {
  struct alignas(64) Configuration {
    std::uint8_t palette = 1;
    std::uint8_t reserved[15] = {};
    std::uint16_t row_bytes[16] = {64, 64, 64, 64, 64, 64, 64, 64};
    std::uint8_t rows[16] = {16, 16, 16, 16, 16, 16, 16, 16};
  };
  static constexpr Configuration kWholeTiles{};
  asm volatile("ldtilecfg %0" : : "m"(kWholeTiles));
}

void release_tiles() { asm volatile("tilerelease"); }

bool may_use_amx() {
  constexpr unsigned kTilesAndBf16 = 1U << 24 | 1U << 22;
  constexpr int kRequestPermission = 0x1023;  // ARCH_REQ_XCOMP_PERM
  constexpr int kTileData = 18;               // XFEATURE_XTILEDATA
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 &&
         (edx & kTilesAndBf16) == kTilesAndBf16 &&
         syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
}

}  // namespace

const TileUnit* amx_unit() {
  static constexpr TileUnit kAmx{configure_tiles, release_tiles, multiply_squares<AmxTiles>};
  static const bool allowed = may_use_amx();
  return allowed ? &kAmx : nullptr;
}

}  // namespace bench::kernels::cpu
#else
const bench::kernels::cpu::TileUnit* bench::kernels::cpu::amx_unit() { return nullptr; }
#endif
