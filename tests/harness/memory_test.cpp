#include "harness/memory.hpp"

#include <gtest/gtest.h>

namespace bench::harness {
namespace {

TEST(RequireMemory, AddsBothNeedsWhereAGpuAndItsHostShareOnePool) {
  DeviceInfo gpu;
  gpu.kind = DeviceKind::cuda;
  EXPECT_NO_THROW(require_memory({600, 600}, gpu, {1000, 1000}));
  EXPECT_THROW(require_memory({600, 100}, gpu, {500, 1000}), OutOfMemory);
  EXPECT_THROW(require_memory({100, 600}, gpu, {1000, 500}), OutOfMemory);

  gpu.unified_memory = true;
  EXPECT_THROW(require_memory({600, 600}, gpu, {1000, 1000}), OutOfMemory);
  EXPECT_NO_THROW(require_memory({600, 400}, gpu, {100, 1000}));
}

}  // namespace
}  // namespace bench::harness
