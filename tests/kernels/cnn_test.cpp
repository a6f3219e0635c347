// Every plan for random layers, against the float64 reference.
#include "kernels/cnn/cpu.hpp"
#include "support/layer_test.hpp"

namespace bench::workloads::cnn {
namespace {

using kernels::Layout;

class CnnKernel : public testing::LayerTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped()) return;
    try {
      library.emplace(GetParam(), device->stream());
    } catch (const UnavailableError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  // Returns how many of the plans were our own.
  int check(const Layer& layer, Storage storage, Arithmetic allowed = Arithmetic::fp32) {
    const kernels::LayerPlans plans = check_plans({layer}, draw(1, 3), storage, allowed,
                                                  [&](const auto& setting, const auto& trial) {
                                                    return library->plans(layer, setting, trial);
                                                  });
    return static_cast<int>(std::ranges::count(plans, "ours", &kernels::LayerPlan::maker));
  }

  void check_both_layouts(const Layer& layer) {
    EXPECT_EQ(check(layer, {Layout::planar}), 0);
    const int ours = check(layer, {Layout::interleaved});
    EXPECT_GE(ours, on_gpu() || layer.has_filter() ? 1 : 0);
  }

  std::optional<LayerLibrary> library;
};

TEST_P(CnnKernel, Convolutions) {
  for (int round = 0; round < 8; ++round) {
    const int groups = draw(1, 2);
    Layer layer = draw_layer(Layer::Kind::convolution, 4 * groups * draw(1, 20),
                             4 * groups * draw(1, 20), 1 + 2 * (round % 3), draw(1, 2), groups);
    layer.residual = round % 2 == 0;
    check_both_layouts(layer);
  }
}

TEST_P(CnnKernel, FirstLayers) {
  for (const auto& [window, stride] : {std::pair{3, 2}, {7, 2}, {11, 4}}) {
    Layer layer = draw_layer(Layer::Kind::convolution, kImageChannels, 32, window, stride);
    layer.first = true;
    check_both_layouts(layer);
  }
}

TEST_P(CnnKernel, DepthwiseConvolutions) {
  for (int round = 0; round < 6; ++round) {
    const int channels = 4 * draw(1, 12);
    check_both_layouts(
        draw_layer(Layer::Kind::convolution, channels, channels, 3, 1 + round % 2, channels));
  }
}

TEST_P(CnnKernel, DenseLayers) {
  check_both_layouts(draw_layer(Layer::Kind::dense, 12, 100));
  check_both_layouts(draw_layer(Layer::Kind::dense, 64, 36));
}

TEST_P(CnnKernel, PoolsAndLocalNormalisation) {
  for (int round = 0; round < 4; ++round) {
    const int channels = 4 * draw(2, 12);
    check_both_layouts(draw_layer(Layer::Kind::max_pool, channels, channels, 3, 2));
    check_both_layouts(draw_layer(Layer::Kind::mean_pool, channels, channels));
    check_both_layouts(draw_layer(Layer::Kind::local_norm, channels, channels));
  }
}

TEST_P(CnnKernel, TheBaselinesPasses) {
  for (const auto kind : {Layer::Kind::batch_norm, Layer::Kind::add, Layer::Kind::activation}) {
    Layer layer = draw_layer(kind, 12, 12);
    layer.residual = kind == Layer::Kind::add;
    if (kind == Layer::Kind::activation) layer.activation = kernels::Activation::relu6;
    for (const Storage storage : library->baseline_storages()) check(layer, storage);
  }
}

// For so few channels, oneDNN has only reference code with AVX2 and on Arm, but not with AVX-512.
TEST_P(CnnKernel, OurPlanStandsInForReferenceCode) {
  if (on_gpu()) GTEST_SKIP() << "a GPU does not use oneDNN";
  if (kernels::cpu::simd_target().starts_with("AVX-512")) GTEST_SKIP() << "oneDNN has a kernel";
  const Layer layer = draw_layer(Layer::Kind::local_norm, 12, 12);
  EXPECT_TRUE(kernels::cpu::onednn_layer_plans(layer, {.layout = Layout::interleaved}).empty());
  EXPECT_EQ(check(layer, {Layout::interleaved}), 1);
}

TEST_P(CnnKernel, EveryKindOfLayerIn16Bits) {
  bool has_any = false;
  for (const Arithmetic allowed : {Arithmetic::fp16, Arithmetic::bf16}) {
    const Storage storage = library->storages(allowed).back();
    if (storage.element == kernels::Element::float32) continue;
    has_any = true;
    std::vector<Layer> layers{draw_layer(Layer::Kind::convolution, kImageChannels, 32, 7, 2),
                              draw_layer(Layer::Kind::convolution, 48, 80, 3, 1, 2),
                              draw_layer(Layer::Kind::dense, 16, 40),
                              draw_layer(Layer::Kind::convolution, 24, 24, 3, 1, 24),
                              draw_layer(Layer::Kind::convolution, 24, 24, 3, 2, 24),
                              draw_layer(Layer::Kind::max_pool, 24, 24, 3, 2),
                              draw_layer(Layer::Kind::mean_pool, 24, 24),
                              draw_layer(Layer::Kind::local_norm, 24, 24)};
    layers[0].first = layers[1].residual = layers[2].last = true;
    for (const Layer& layer : layers) EXPECT_EQ(check(layer, storage, allowed) > 0, on_gpu());
  }
  if (!has_any) GTEST_SKIP() << "this device has no 16-bit arithmetic";
}

BENCH_ON_EACH_DEVICE(CnnKernel);

}  // namespace
}  // namespace bench::workloads::cnn
