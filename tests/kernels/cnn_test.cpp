// Every plan for random layers, against the float64 reference.
#include "support/devices.hpp"
#include "support/numbers.hpp"
#include "workloads/cnn/layer_plans.hpp"
#include "workloads/cnn/reference.hpp"

namespace bench::workloads::cnn {
namespace {

using kernels::Layer;
using kernels::Layout;

// Where the `index`th value of a planar batch is stored.
std::int64_t place_in(Layout layout, const kernels::Volume& volume, std::int64_t index) {
  if (layout == Layout::planar) return index;
  const Shape at = coordinates(index % volume.size(), {volume.channels, volume.pixels()});
  return index - index % volume.size() + at[1] * volume.channels + at[0];
}

std::vector<float> stored(Layout layout, const kernels::Volume& volume,
                          const std::vector<float>& planar) {
  std::vector<float> values(planar.size());
  for (std::int64_t i = 0; i < std::ssize(planar); ++i)
    values[place_in(layout, volume, i)] = planar[i];
  return values;
}

class CnnKernel : public testing::DeviceTest {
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

  int draw(int low, int high) { return static_cast<int>(testing::between(random, low, high)); }

  Layer draw_layer(Layer::Kind kind, int channels, int outputs, int window = 1, int stride = 1,
                   int groups = 1) {
    Layer layer{kind,   {channels, draw(window, window + 12), draw(window, window + 12)},
                {},     window,
                stride, draw(0, window / 2),
                groups};
    const auto side = [&](int in, int size) {
      return (in + 2 * layer.padding - size) / stride + 1;
    };
    layer.out = {outputs, side(layer.in.height, layer.window_height()),
                 side(layer.in.width, layer.window_width())};
    layer.biased = layer.has_filter();
    if (layer.biased) layer.activation = static_cast<kernels::Activation>(draw(0, 2));
    return layer;
  }

  // Returns how many of the plans were our own.
  int check(const Layer& layer, Layout layout) {
    constexpr std::int64_t kWorkspaceBytes = 32 << 20;
    const int batch = draw(1, 3);
    SCOPED_TRACE(
        to_string(Shape{static_cast<int>(layer.kind), static_cast<int>(layout), batch,
                        layer.in.channels, layer.in.height, layer.in.width, layer.out.channels,
                        layer.window, layer.stride, layer.padding, layer.groups}));
    const auto reach = static_cast<float>(1 / std::sqrt(layer.depth()));
    const bool norm = layer.kind == Layer::Kind::batch_norm;
    const LayerValues values{testing::uniform(random, layer.weight_count(), norm ? 0.5F : -reach,
                                              reach + (norm ? 1.0F : 0.0F)),
                             testing::uniform(random, layer.out.channels, -1, 1)};
    const std::vector<float> input = testing::uniform(random, batch * layer.in.size(), -30, 30);
    const std::vector<float> before =
        layer.residual ? testing::uniform(random, batch * layer.out.size(), -3, 3)
                       : std::vector<float>(batch * layer.out.size(), NAN);
    std::vector<double> expected(before.size());
    for (std::int64_t image = 0; image < batch; ++image) {
      const std::int64_t first = image * layer.out.size();
      std::vector<double> output(before.begin() + first, before.begin() + first + layer.out.size());
      reference_layer(
          layer, values,
          {input.begin() + image * layer.in.size(), input.begin() + (image + 1) * layer.in.size()},
          output);
      for (std::int64_t i = 0; i < std::ssize(output); ++i)
        expected[place_in(layout, layer.out, first + i)] = output[i];
    }

    const auto floats = [](const platform::Memory& memory) {
      return static_cast<float*>(memory.get());
    };
    const auto in = upload(stored(layer.first ? Layout::planar : layout, layer.in, input));
    const auto bias = upload(values.bias);
    const auto staging = upload(std::vector<float>(batch * staged(layer).in.size()));
    const auto workspace = device->allocate(kWorkspaceBytes);
    const auto trial_output = upload(before);
    const auto trial_weights = upload(std::vector<float>(staged(layer).weight_count() + 1));
    const kernels::LayerPlans plans =
        library->plans(layer,
                       {batch, layout, kernels::Arithmetic::fp32, true, floats(staging),
                        workspace.get(), kWorkspaceBytes},
                       {floats(in), floats(trial_output), floats(trial_weights), floats(bias)});
    EXPECT_FALSE(plans.empty());
    for (const kernels::LayerPlan& plan : plans) {
      std::vector<float> arranged(plan.arrangement.count + 1);
      if (plan.arrangement.apply) plan.arrangement.apply(values.weights.data(), arranged.data());
      const auto weights = upload(arranged);
      const auto output = upload(stored(layout, layer.out, before));
      plan.run({floats(in), floats(output), floats(weights), floats(bias)});
      EXPECT_LE(testing::relative_error(download<float>(output, before.size()).data(), expected),
                1e-4)
          << plan.maker << " " << &plan - plans.data();
    }
    return static_cast<int>(std::ranges::count(plans, "ours", &kernels::LayerPlan::maker));
  }

  void check_both_layouts(const Layer& layer) {
    EXPECT_EQ(check(layer, Layout::planar), 0);
    EXPECT_EQ(check(layer, Layout::interleaved) > 0, on_gpu());
  }

  std::mt19937 random{17};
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
    check(layer, Layout::planar);
  }
}

BENCH_ON_EACH_DEVICE(CnnKernel);

}  // namespace
}  // namespace bench::workloads::cnn
