// Checks the plans for a network's layers against the float64 reference, on random values.
#pragma once

#include "support/devices.hpp"
#include "support/numbers.hpp"
#include "workloads/cnn/layer_plans.hpp"
#include "workloads/cnn/reference.hpp"

namespace bench::testing {

class LayerTest : public DeviceTest {
 protected:
  using Arithmetic = kernels::Arithmetic;
  using Element = kernels::Element;
  using Layer = kernels::Layer;
  using Storage = workloads::cnn::Storage;
  using Planner = std::function<kernels::LayerPlans(const kernels::LayerSetting&,
                                                    const kernels::LayerOperands& trial)>;

  int draw(int low, int high) { return static_cast<int>(testing::between(random, low, high)); }

  Layer draw_layer(Layer::Kind kind, int channels, int outputs, int window = 1, int stride = 1,
                   int groups = 1) {
    const kernels::Volume in{channels, draw(window, window + 12), draw(window, window + 12)};
    return layer_on(in, kind, outputs, window, stride, groups);
  }

  Layer layer_on(kernels::Volume input, Layer::Kind kind, int outputs, int window = 1,
                 int stride = 1, int groups = 1) {
    Layer layer{kind, input, {}, window, stride, draw(0, window / 2), groups};
    const auto side = [&](int in, int size) {
      return (in + 2 * layer.padding - size) / stride + 1;
    };
    layer.out = {outputs, side(layer.in.height, layer.window_height()),
                 side(layer.in.width, layer.window_width())};
    layer.biased = layer.has_filter();
    if (layer.biased) layer.activation = static_cast<kernels::Activation>(draw(0, 2));
    return layer;
  }

  /// `layers` is one layer, or two that the plans run together. Returns the plans.
  kernels::LayerPlans check_plans(const std::vector<Layer>& layers, int batch, Storage storage,
                                  Arithmetic allowed, const Planner& planner) {
    constexpr std::int64_t kWorkspaceBytes = 32 << 20;
    const Layer& layer = layers.back();
    SCOPED_TRACE(to_string(Shape{static_cast<int>(layer.kind), static_cast<int>(storage.layout),
                                 static_cast<int>(storage.element), batch, layer.in.channels,
                                 layer.in.height, layer.in.width, layer.out.channels, layer.window,
                                 layer.stride, layer.padding, layer.groups}));
    held_.clear();
    const std::int64_t count = batch * layer.out.size();
    const bool adds_to_given = layer.residual && layers.size() == 1;
    const std::vector<float> before =
        adds_to_given ? uniform(random, count, -3, 3) : std::vector<float>(count, NAN);
    std::vector<workloads::cnn::LayerValues> values;
    std::vector<kernels::LayerOperands> operands;
    std::vector<double> expected(before.begin(), before.end());
    for (const Layer& own : layers) {
      values.push_back(draw_values(own));
      std::vector<double> input = expected;
      const void* stored_input = nullptr;
      if (operands.empty() || own.residual) {
        const std::vector<float> drawn = uniform(random, batch * own.in.size(), -30, 30);
        input.assign(drawn.begin(), drawn.end());
        stored_input = hold(drawn, own.in, own.first ? Storage() : storage);
      }
      expected = reference_of(own, values.back(), input, expected);
      const kernels::Volume channels{own.out.channels, 1, 1};
      operands.push_back({stored_input, nullptr, nullptr,
                          static_cast<float*>(hold(values.back().bias, channels, {})),
                          hold(values.back().bias, channels, storage)});
    }

    const Storage of_output{storage.layout, layer.last ? Element::float32 : storage.element};
    const Layer seen = staged(layer, storage.element);
    kernels::LayerOperands trial = operands.back();
    trial.output = hold(before, layer.out, of_output);
    trial.weights = hold(std::vector<float>(seen.weight_count() + 1));
    kernels::LayerPlans plans =
        planner({batch, storage.layout, storage.element, allowed, true,
                 hold(std::vector<float>(batch * seen.in.size())),
                 held_.emplace_back(device->allocate(kWorkspaceBytes)).get(), kWorkspaceBytes},
                trial);
    // In the planar layout a CPU has only oneDNN's plans, and none where that has reference code.
    EXPECT_TRUE(!plans.empty() || (!on_gpu() && storage.layout == kernels::Layout::planar));
    for (const kernels::LayerPlan& plan : plans) {
      EXPECT_EQ(plan.absorbed.has_value(), layers.size() == 2);
      if (plan.absorbed) operands.front().weights = hold(*plan.absorbed, values.front().weights);
      kernels::LayerOperands at = operands.back();
      at.weights = hold(plan.arrangement, values.back().weights);
      at.before = operands.data();
      at.backwards = draw(0, 1) == 1;
      at.output = hold(before, layer.out, of_output);
      plan.run(at);
      const double tolerance = storage.element == Element::bfloat16  ? 1e-2
                               : storage.element == Element::float16 ? 1e-3
                               : plan.maker == "ours"                ? 2e-5
                                                                     : 1e-4;
      EXPECT_LE(relative_error(fetch(held_.back(), count, layer.out, of_output).data(), expected),
                tolerance)
          << plan.maker << " " << plan.variant << ", plan " << &plan - plans.data();
    }
    return plans;
  }

  std::mt19937 random{17};

 private:
  workloads::cnn::LayerValues draw_values(const Layer& layer) {
    const auto reach = static_cast<float>(1 / std::sqrt(layer.depth()));
    const bool norm = layer.kind == Layer::Kind::batch_norm;
    return {
        uniform(random, layer.weight_count(), norm ? 0.5F : -reach, reach + (norm ? 1.0F : 0.0F)),
        uniform(random, layer.out.channels, -1, 1)};
  }

  static std::vector<double> reference_of(const Layer& layer,
                                          const workloads::cnn::LayerValues& values,
                                          const std::vector<double>& input,
                                          const std::vector<double>& residual) {
    const auto image_of = [](const std::vector<double>& all, std::int64_t image,
                             std::int64_t size) {
      return std::vector<double>(all.begin() + image * size, all.begin() + (image + 1) * size);
    };
    std::vector<double> all;
    for (std::int64_t image = 0; image < std::ssize(input) / layer.in.size(); ++image) {
      std::vector<double> output;
      if (layer.residual) output = image_of(residual, image, layer.out.size());
      reference_layer(layer, values, image_of(input, image, layer.in.size()), output);
      all.insert(all.end(), output.begin(), output.end());
    }
    return all;
  }

  // Where the `index`th value of a planar batch is stored.
  static std::int64_t place_in(Storage storage, const kernels::Volume& volume, std::int64_t index) {
    if (storage.layout == kernels::Layout::planar) return index;
    const std::int64_t within = index % volume.size();
    return index - within + within % volume.pixels() * volume.channels + within / volume.pixels();
  }

  template <class Function>
  static void with_type(Element element, const Function& function) {
    if (element == Element::float16) return function(Float16());
    element == Element::bfloat16 ? function(BFloat16()) : function(0.0F);
  }

  // Each of these puts something on the device until the next check, and returns its address.

  template <class T>
  void* hold(const std::vector<T>& values) {
    return held_.emplace_back(upload(values)).get();
  }

  void* hold(const std::vector<float>& planar, const kernels::Volume& volume, Storage storage) {
    with_type(storage.element, [&]<class T>(T) {
      std::vector<T> values(planar.size());
      for (std::int64_t i = 0; i < std::ssize(planar); ++i)
        values[place_in(storage, volume, i)] = planar[i];
      hold(values);
    });
    return held_.back().get();
  }

  void* hold(const kernels::Arrangement& arrangement, const std::vector<float>& weights) {
    std::vector<float> arranged(arrangement.bytes / sizeof(float) + 1);
    if (arrangement.apply) arrangement.apply(weights.data(), arranged.data());
    return hold(arranged);
  }

  std::vector<float> fetch(const platform::Memory& memory, std::int64_t count,
                           const kernels::Volume& volume, Storage storage) {
    std::vector<float> planar(count);
    with_type(storage.element, [&]<class T>(T) {
      const std::vector<T> values = download<T>(memory, count);
      for (std::int64_t i = 0; i < count; ++i) planar[i] = values[place_in(storage, volume, i)];
    });
    return planar;
  }

  std::vector<platform::Memory> held_;
};

}  // namespace bench::testing
