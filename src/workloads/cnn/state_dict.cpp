#include "workloads/cnn/state_dict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "arrays/npz_reader.hpp"
#include "bench/errors.hpp"
#include "bench/random.hpp"

namespace bench::workloads::cnn {
namespace {

constexpr std::array kNormParts{".weight", ".bias", ".running_mean", ".running_var"};

// An array of a state dict. A random one is uniform within `reach` of `centre`.
struct StateEntry {
  std::string name;
  Shape shape;
  double centre;
  double reach;
};

std::vector<StateEntry> entries_of(const Network& network) {
  std::vector<StateEntry> entries;
  for (const NetworkNode& node : network) {
    const kernels::Layer& layer = node.layer;
    const Shape each{layer.out.channels};
    if (!node.name.empty()) {
      const Shape shape = layer.kind == kernels::Layer::Kind::dense
                              ? Shape{layer.out.channels, layer.depth()}
                              : Shape{layer.out.channels, layer.in.channels / layer.groups,
                                      layer.window, layer.window};
      // An activation halves the mean square, and a residual adds to one that is already there.
      const double gain = layer.residual                                  ? 0.1
                          : layer.activation == kernels::Activation::none ? 1
                                                                          : 2;
      entries.push_back({node.name + ".weight", shape, 0,
                         std::sqrt(3 * gain / static_cast<double>(layer.depth()))});
      if (node.norm.empty()) entries.push_back({node.name + ".bias", each, 0, 0.1});
    }
    if (node.norm.empty()) continue;
    const auto [scale, shift, mean, variance] = kNormParts;
    entries.insert(entries.end(), {{node.norm + scale, each, 1, 0.2},
                                   {node.norm + shift, each, 0, 0.1},
                                   {node.norm + mean, each, 0, 0.1},
                                   {node.norm + variance, each, 1, 0.2}});
  }
  return entries;
}

double share_present(const arrays::NpzReader& file, const std::string& model) {
  const int size = usual_image_size(model);
  const std::vector<StateEntry> entries = entries_of(network_for(model, size, size));
  const auto present = std::ranges::count_if(
      entries, [&](const StateEntry& entry) { return file.contains(entry.name); });
  return static_cast<double>(present) / static_cast<double>(entries.size());
}

bool is_learned(const std::string& name) {
  return std::ranges::any_of(kNormParts, [&](const char* part) { return name.ends_with(part); });
}

std::vector<float> floats_of(const Arrays& state, const std::string& name) {
  const Array& array = state.at(name);
  return {array.data<float>(), array.data<float>() + array.size()};
}

}  // namespace

void check_state_dict(const std::string& path, const std::string& model, const Network& network) {
  const arrays::NpzReader file(path);
  const std::vector<std::string> models = model_names();
  const std::string likeliest = std::ranges::max(
      models, {}, [&](const std::string& name) { return share_present(file, name); });
  if (share_present(file, likeliest) == 0) {
    throw InputError(fmt::format("{} has no array of any model's state dict, such as '{}'", path,
                                 entries_of(network).front().name));
  }
  if (share_present(file, model) < share_present(file, likeliest))
    throw ImpossibleCase(fmt::format("{} has the weights of {}, not {}", path, likeliest, model));
  const std::vector<StateEntry> entries = entries_of(network);
  for (const StateEntry& entry : entries) file.require_shape(entry.name, entry.shape);

  // A larger relative, such as ResNet-101, has all of these too, but gives other logits.
  for (const std::string& name : file.names()) {
    if (!is_learned(name) || std::ranges::count(entries, name, &StateEntry::name) > 0) continue;
    throw InputError(fmt::format("{} is for another network: {} has no place for its array '{}'",
                                 path, model, name));
  }
}

Arrays read_state_dict(const std::string& path, const Network& network) {
  const arrays::NpzReader file(path);
  Arrays state;
  for (const StateEntry& entry : entries_of(network)) {
    file.require_shape(entry.name, entry.shape);
    const Array& array =
        state.emplace(entry.name, file.read(entry.name, DType::float32)).first->second;
    if (entry.name.ends_with(kNormParts.back()) &&
        std::ranges::min(std::span(array.data<float>(), array.size())) < 0)
      throw InputError(fmt::format("{}: array '{}' has a negative variance", path, entry.name));
  }
  return state;
}

Arrays random_state_dict(const Network& network, std::uint64_t seed) {
  Arrays state;
  for (const StateEntry& entry : entries_of(network)) {
    Array& array = state.emplace(entry.name, Array(DType::float32, entry.shape)).first->second;
    Random(seed, entry.name).fill(array, entry.centre - entry.reach, entry.centre + entry.reach);
  }
  return state;
}

LayerValues values_of(const NetworkNode& node, const Arrays& state) {
  std::vector<float> norm;
  for (const char* part : kNormParts) {
    if (node.norm.empty()) break;
    const std::vector<float> values = floats_of(state, node.norm + part);
    norm.insert(norm.end(), values.begin(), values.end());
  }
  if (node.name.empty()) return {norm, {}};
  LayerValues values{floats_of(state, node.name + ".weight"), {}};
  if (node.layer.biased && node.norm.empty()) values.bias = floats_of(state, node.name + ".bias");

  const std::int64_t channels = std::ssize(norm) / std::ssize(kNormParts);
  for (std::int64_t c = 0; c < channels; ++c) {
    const double scale = norm[c] / std::sqrt(norm[3 * channels + c] + kernels::kBatchNormEpsilon);
    values.bias.push_back(static_cast<float>(norm[channels + c] - scale * norm[2 * channels + c]));
    for (float& weight :
         std::span(values.weights).subspan(c * node.layer.depth(), node.layer.depth()))
      weight = static_cast<float>(weight * scale);
  }
  return values;
}

}  // namespace bench::workloads::cnn
