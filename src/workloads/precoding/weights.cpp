#include "workloads/precoding/weights.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "arrays/npz_reader.hpp"

namespace bench::workloads {
namespace {

using kernels::kNodeFeatures;
using kernels::kNodeOutputs;

// The statistics of OLP-GNN's training set.
constexpr kernels::Normalisation kPublishedNormalisation{
    {-20.747717F, -1.8829378e-05F, 10.8165045F, -0.00010932486F},
    {1.9770025F, 1.8139389F, 2.6840606F, 1.813883F},
    {-4.397164F, -0.00010932486F, -10.5285015F, 4.000872e-05F, -5.048063F, 0.00014523913F},
    {2.1981986F, 1.813883F, 2.7901828F, 1.8139029F, 2.0019615F, 1.8138009F}};

constexpr int kLinearsPerLayer = 8;

// Gives the array of this name and shape. A random one is within `reach` of `centre`.
using Supply =
    std::function<Array(const std::string& name, const Shape& shape, double centre, double reach)>;

kernels::GraphNetwork assemble(const Shape& widths, const Supply& supply) {
  kernels::GraphNetwork network;
  const auto add = [&](const std::string& name, const Shape& shape, double centre, double reach) {
    const Array array = supply(name, shape, centre, reach);
    const std::int64_t offset = std::ssize(network.values);
    network.values.insert(network.values.end(), array.data<float>(),
                          array.data<float>() + array.size());
    return offset;
  };
  const auto linear = [&](const std::string& name, std::int64_t in, std::int64_t out) {
    const double reach = 2 / std::sqrt(static_cast<double>(in));
    return kernels::Linear{static_cast<int>(in), static_cast<int>(out),
                           add(name + ".weight", {out, in}, 0, reach),
                           add(name + ".bias", {out}, 0, reach)};
  };
  for (std::size_t i = 0; i + 1 < widths.size(); ++i) {
    const auto conv = [&](int n) {
      return linear(fmt::format("convs{}.{}", n, i), widths[i], widths[i + 1]);
    };
    network.layers.push_back(
        {{{{conv(1), conv(2), conv(3), conv(4)}, {conv(5), conv(6), conv(7), conv(8)}}},
         add(fmt::format("norms.{}.weight", i), {widths[i + 1]}, 1, 0.2),
         add(fmt::format("norms.{}.bias", i), {widths[i + 1]}, 0, 0.2)});
  }
  network.head = linear("lin", widths.back(), kNodeOutputs);
  return network;
}

std::vector<std::string> arrays_of_layer(std::size_t layer, const char* kind) {
  std::vector<std::string> names{fmt::format("norms.{}.{}", layer, kind)};
  for (int n = 1; n <= kLinearsPerLayer; ++n)
    names.push_back(fmt::format("convs{}.{}.{}", n, layer, kind));
  return names;
}

// The width that most of a layer's arrays have, so that an error blames the odd one out. It is 0 if
// the file has none of them.
std::int64_t width_in(const arrays::NpzReader& file, std::size_t layer) {
  Shape votes;
  for (const char* kind : {"weight", "bias"}) {
    for (const std::string& name : arrays_of_layer(layer, kind)) {
      if (!file.contains(name)) continue;
      const Shape shape = file.shape(name);
      votes.push_back(shape.empty() ? 1 : std::max<std::int64_t>(1, shape[0]));
    }
  }
  const auto support = [&](std::int64_t width) {
    return std::count(votes.begin(), votes.end(), width);
  };
  const auto best = std::max_element(votes.begin(), votes.end(),
                                     [&](auto a, auto b) { return support(a) < support(b); });
  return votes.empty() ? 0 : *best;
}

// A layer that is missing altogether is given width 1, and reading it then names its first array.
Shape widths_in(const arrays::NpzReader& file) {
  Shape widths{kNodeFeatures};
  for (std::size_t layer = 0; layer <= kMostLayers; ++layer)
    widths.push_back(width_in(file, layer));
  while (widths.size() > 2 && widths.back() == 0) widths.pop_back();
  std::replace(widths.begin(), widths.end(), 0, 1);
  if (widths.size() > kMostLayers + 1 ||
      *std::max_element(widths.begin(), widths.end()) > kWidestLayer) {
    throw InputError(fmt::format("{}: a network may have at most {} layers, each at most {} wide",
                                 file.path(), kMostLayers, kWidestLayer));
  }
  return widths;
}

Array read_shaped(const arrays::NpzReader& file, const std::string& name, const Shape& shape) {
  file.require_shape(name, shape);
  return file.read(name, DType::float32);
}

}  // namespace

Shape PrecodingWeights::widths() const {
  Shape found{kNodeFeatures};
  for (const kernels::GraphLayer& layer : network.layers) found.push_back(layer.out());
  return found;
}

Arrays PrecodingWeights::by_name() const {
  Arrays arrays;
  const auto add = [&](const std::string& name, const Shape& shape, const float* values) {
    Array& array = arrays.try_emplace(name, DType::float32, shape).first->second;
    std::copy_n(values, array.size(), array.data<float>());
  };
  const float* next = network.values.data();
  assemble(widths(), [&](const std::string& name, const Shape& shape, double, double) {
    add(name, shape, std::exchange(next, next + product(shape)));
    return resized(arrays.at(name), shape);
  });
  add("x_mean", {kNodeFeatures}, normalisation.x_mean);
  add("x_std", {kNodeFeatures}, normalisation.x_std);
  add("y_mean", {kNodeOutputs}, normalisation.y_mean);
  add("y_std", {kNodeOutputs}, normalisation.y_std);
  return arrays;
}

PrecodingWeights read_weights(const std::string& path) {
  const arrays::NpzReader file(path);
  PrecodingWeights weights{
      assemble(widths_in(file), [&](const std::string& name, const Shape& shape, double,
                                    double) { return read_shaped(file, name, shape); }),
      {}};
  const auto read = [&](const char* name, std::span<float> to) {
    std::copy_n(read_shaped(file, name, {std::ssize(to)}).data<float>(), to.size(), to.begin());
  };
  kernels::Normalisation& normalisation = weights.normalisation;
  read("x_mean", normalisation.x_mean);
  read("x_std", normalisation.x_std);
  read("y_mean", normalisation.y_mean);
  read("y_std", normalisation.y_std);
  if (std::count(normalisation.x_std, normalisation.x_std + kNodeFeatures, 0.0F) > 0) {
    throw InputError(path + ": array 'x_std' has a zero, and the features are divided by it");
  }
  return weights;
}

PrecodingWeights random_weights(const Shape& widths, std::uint64_t seed) {
  const auto draw = [&](const std::string& name, const Shape& shape, double centre, double reach) {
    Array array(DType::float32, shape);
    Random(seed, name).fill(array, centre - reach, centre + reach);
    return array;
  };
  return {assemble(widths, draw), kPublishedNormalisation};
}

}  // namespace bench::workloads
