// Our own plans for a CPU, with each instruction set and with odd numbers of threads.
#include "kernels/cnn/cpu.hpp"
#include "support/layer_test.hpp"

namespace bench {
namespace {

class CpuCnnKernel : public testing::LayerTest {
 protected:
  using Maker = std::function<kernels::LayerPlans(const kernels::LayerSetting&)>;

  kernels::LayerPlans check(const std::vector<Layer>& layers, const Maker& maker) {
    return check_plans(layers, draw(1, 3), {kernels::Layout::interleaved}, Arithmetic::fp32,
                       [&](kernels::LayerSetting setting, const auto& /*trial*/) {
                         setting.threads = draw(1, 7);
                         return maker(setting);
                       });
  }

  void check_direct(const Layer& layer) {
    check({layer},
          [&](const auto& setting) { return kernels::cpu::convolution_plans(layer, setting); });
  }

  Layer draw_depthwise(int channels, int stride) {
    return draw_layer(Layer::Kind::convolution, channels, channels, 3, stride, channels);
  }

  static void with_each_target(const std::function<void()>& body) {
    testing::for_each_simd_target([&](const char* target) {
      SCOPED_TRACE(target);
      body();
    });
  }
};

TEST_P(CpuCnnKernel, ConvolutionsAndDenseLayers) {
  with_each_target([&] {
    for (int round = 0; round < 6; ++round) {
      const int groups = draw(1, 2);
      Layer layer = draw_layer(Layer::Kind::convolution, groups * draw(2, 40), groups * draw(1, 70),
                               1 + 2 * (round % 3), draw(1, 2), groups);
      layer.residual = round % 2 == 0;
      check_direct(layer);
    }
    Layer deep = layer_on({600, 3, 5}, Layer::Kind::convolution, 128);
    deep.residual = true;
    check_direct(deep);
    check_direct(layer_on({8, 23, 29}, Layer::Kind::convolution, 64));
    check_direct(draw_layer(Layer::Kind::dense, 12, 100));
  });
}

TEST_P(CpuCnnKernel, FirstLayers) {
  with_each_target([&] {
    for (const auto& [window, stride] : {std::pair{3, 2}, {7, 2}, {11, 4}}) {
      Layer layer = draw_layer(Layer::Kind::convolution, 3, 32, window, stride);
      layer.first = true;
      check_direct(layer);
    }
  });
}

TEST_P(CpuCnnKernel, DepthwiseConvolutionsAloneAndFused) {
  with_each_target([&] {
    for (int round = 0; round < 4; ++round) {
      const Layer before = draw_depthwise(round < 3 ? 16 * draw(1, 3) : 272, 1 + round % 2);
      const Layer layer = layer_on(before.out, Layer::Kind::convolution, draw(1, 70));
      check_direct(before);
      check({before, layer}, [&](const auto& setting) {
        return kernels::cpu::fused_convolution_plans(before, layer, setting);
      });
    }
  });
}

TEST_P(CpuCnnKernel, ConvolutionsWithoutABiasAndOddDepthwiseOnes) {
  with_each_target([&] {
    for (Layer layer : {draw_layer(Layer::Kind::convolution, 5, 19, 3), draw_depthwise(32, 2),
                        draw_depthwise(7, 1)}) {
      layer.biased = false;
      check_direct(layer);
    }
  });
}

TEST_P(CpuCnnKernel, ActivationsAdditionsAndLocalNormalisation) {
  with_each_target([&] {
    for (const int channels : {1, 3, 20, 37, 96}) {
      for (const auto kind : {Layer::Kind::activation, Layer::Kind::add, Layer::Kind::local_norm}) {
        Layer layer = draw_layer(kind, channels, channels);
        layer.residual = kind == Layer::Kind::add;
        if (kind == Layer::Kind::activation)
          layer.activation = static_cast<kernels::Activation>(1 + channels % 2);
        check({layer},
              [&](const auto& setting) { return kernels::cpu::pixel_plans(layer, setting); });
      }
    }
  });
}

TEST_P(CpuCnnKernel, MinimalFiltering) {
  with_each_target([&] {
    for (const auto& [window, groups] : {std::pair{3, 1}, {3, 2}, {5, 2}}) {
      for (const int side : {window, 19}) {
        const Layer layer =
            layer_on({16 * draw(1, 2), side, side + draw(0, 6)}, Layer::Kind::convolution,
                     32 * groups * draw(1, 2), window, 1, groups);
        check({layer},
              [&](const auto& setting) { return kernels::cpu::winograd_plans(layer, setting); });
      }
    }
  });
}

INSTANTIATE_TEST_SUITE_P(On, CpuCnnKernel, ::testing::Values(DeviceKind::cpu),
                         [](const auto& test) { return name_of(test.param); });

}  // namespace
}  // namespace bench
