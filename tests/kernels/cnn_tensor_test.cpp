// Our convolutions on tensor cores, and the plans that run two layers at once.
#include <set>

#include "kernels/cnn/cuda.hpp"
#include "kernels/gemm/cuda.hpp"
#include "model/append.hpp"
#include "support/layer_test.hpp"

namespace bench {
namespace {

class TensorKernel : public testing::LayerTest {
 protected:
  static constexpr auto kConvolution = Layer::Kind::convolution;

  void SetUp() override {
    LayerTest::SetUp();
    if constexpr (platform::kHasCuda) {
      if (!IsSkipped() && !kernels::cuda::has_tensor_cores())
        GTEST_SKIP() << "this GPU is older than Ampere";
    }
  }

  kernels::LayerPlans plans_for([[maybe_unused]] const std::vector<Layer>& layers,
                                [[maybe_unused]] const kernels::LayerSetting& setting) {
    kernels::LayerPlans plans;
    if constexpr (platform::kHasCuda) {
      namespace cuda = kernels::cuda;
      const Layer& layer = layers.back();
      if (layers.size() == 2) {
        EXPECT_TRUE(can_fuse(layers.front(), layer));
        for (const auto make :
             {cuda::fused_convolution_plans, cuda::fused_tensor_plans, cuda::fused_pass_plans})
          append(make(layers.front(), layer, setting, device->stream()), plans);
        return plans;
      }
      plans = cuda::tensor_plans(layer, setting, device->stream());
      for (kernels::LayerPlan& plan : plans) {
        if (layer.first) plan = cuda::after_staging(plan, layer, setting, device->stream());
      }
    }
    return plans;
  }

  // Returns the names of the variants that were checked.
  std::set<std::string> check(const std::vector<Layer>& layers, int batch = 2) {
    std::set<std::string> variants;
    for (const Element element : {Element::float32, Element::float16, Element::bfloat16}) {
      const auto planner = [&](const auto& setting, const auto&) {
        return plans_for(layers, setting);
      };
      for (const kernels::LayerPlan& plan :
           check_plans(layers, batch, {kernels::Layout::interleaved, element},
                       std::max(Arithmetic::split, arithmetic_of(element)), planner)) {
        variants.insert(plan.variant);
      }
    }
    return variants;
  }
};

TEST_P(TensorKernel, Convolutions) {
  for (int round = 0; round < 4; ++round) {
    const int groups = 1 + round / 2;
    Layer layer = draw_layer(kConvolution, 8 * groups * draw(1, 9), 8 * groups * draw(1, 12),
                             1 + 2 * (round % 3), draw(1, 2), groups);
    layer.residual = round % 2 == 0;
    check({layer}, draw(1, 3));
  }
}

// Large tiles are offered only where they keep a third of the GPU busy.
TEST_P(TensorKernel, ALayerThatSuitsEveryTiling) {
  Layer layer = layer_on({104, 19, 19}, kConvolution, 264, 3);
  layer.residual = true;
  EXPECT_GT(check({layer}).size(), info.compute_capability == "9.0" ? 12 : 1);
}

TEST_P(TensorKernel, FirstLayers) {
  for (const auto& [window, stride] : {std::pair{3, 2}, {7, 2}, {11, 4}}) {
    Layer layer = draw_layer(kConvolution, 3, 32, window, stride);
    layer.first = true;
    check({layer});
  }
}

TEST_P(TensorKernel, DenseLayers) {
  Layer layer = layer_on({24, 17, 3}, Layer::Kind::dense, 104);
  check({layer}, 1);
  layer.last = true;
  check({layer}, 5);
}

TEST_P(TensorKernel, AConvolutionWithItsShortcut) {
  Layer shortcut = layer_on({200, 33, 31}, kConvolution, 264, 1, 2);
  shortcut.activation = kernels::Activation::none;
  Layer layer = layer_on({72, shortcut.out.height, shortcut.out.width}, kConvolution, 264);
  layer.residual = true;
  check({shortcut, layer}, 4);
}

TEST_P(TensorKernel, ADepthwiseConvolutionWithThePointwiseOneAfterIt) {
  for (const auto& [channels, stride] : {std::pair{24, 1}, {264, 2}}) {
    const Layer depthwise = draw_layer(kConvolution, channels, channels, 3, stride, channels);
    check({depthwise, layer_on(depthwise.out, kConvolution, 136)});
  }
}

TEST_P(TensorKernel, LocalNormalisationWithThePoolAfterIt) {
  const Layer norm = layer_on({24, 9, 12}, Layer::Kind::local_norm, 24);
  check({norm, layer_on(norm.out, Layer::Kind::max_pool, 24, 3, 2)});
}

INSTANTIATE_TEST_SUITE_P(On, TensorKernel, ::testing::Values(DeviceKind::cuda),
                         [](const auto& test) { return name_of(test.param); });

}  // namespace
}  // namespace bench
