#include "workloads/cnn/cnn.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/append.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"
#include "workloads/cnn/inference.hpp"
#include "workloads/cnn/reference.hpp"
#include "workloads/common.hpp"
#include "workloads/gemm_choice.hpp"

namespace bench::workloads::cnn {
namespace {

using kernels::Arithmetic;

constexpr int kLargestImageSide = 4096;

Network network_of(const Params& params) {
  return network_for(params.text("model"), static_cast<int>(params.integer("height")),
                     static_cast<int>(params.integer("width")));
}

Arrays state_for(const Case& task, const Network& network) {
  if (task.params.is_null("weights")) return random_state_dict(network, task.seed);
  return read_state_dict(task.params.text("weights"), network);
}

Shape images_shape(const Params& params) {
  return {params.integer("batch"), kImageChannels, params.integer("height"),
          params.integer("width")};
}

double logits_tolerance(const Params& params) {
  // TF32 and float16 keep 11 bits, and bfloat16 keeps 8.
  const Arithmetic precision = precision_of(params);
  if (precision == Arithmetic::bf16) return 4e-2;
  return precision >= Arithmetic::tf32 ? 5e-3 : 1e-4;
}

// The reference is quickest with an image for each thread, since threads that share a small layer
// mostly wait. It does that if there are enough images, and they do not take too much memory.
int images_at_once(const Case& task) {
  constexpr std::int64_t kMostPixels = 1 << 22;
  const Shape images = images_shape(task.params);
  const auto affordable =
      std::min<std::int64_t>({images[0], task.threads, kMostPixels / (images[2] * images[3])});
  return 4 * affordable >= task.threads ? std::max(static_cast<int>(affordable), 1) : 1;
}

// Noise alone would look the same to the last layers in every image, and so hide a mix-up of two.
// Each of an image's planes therefore has a level of its own.
void draw_images(const Random& random, double scale, Array& images) {
  random.fill(images, -scale, scale);
  const std::int64_t pixels = images.shape()[2] * images.shape()[3];
  for (std::int64_t plane = 0; plane * pixels < images.size(); ++plane) {
    const auto level = static_cast<float>(scale * (2 * random.uniform(-1 - plane) - 1));
    for (float& value : std::span(images.data<float>() + plane * pixels, pixels)) value += level;
  }
}

}  // namespace

Description Cnn::describe() const {
  const auto side = [](const char* name, const char* help) {
    return Parameter::integer(name, help).between(1, kLargestImageSide);
  };
  const Parameter size = side("size", "Sets --height and --width [227 for alexnet, or else 224]")
                             .shorthand_for({"height", "width"});
  const Parameter precision = precision_parameter(
      {Arithmetic::fp32, Arithmetic::tf32, Arithmetic::split, Arithmetic::fp16, Arithmetic::bf16});
  return complete("cnn", "Image classification by AlexNet, MobileNet and ResNet-50",
                  {
                      Parameter::choice("model", "The network", model_names())
                          .defaults_to(join(model_names(), ",")),
                      Parameter::extent("batch", "Images a run").defaults_to(1),
                      size,
                      side("height", "Of an image, in pixels"),
                      side("width", "Of an image, in pixels"),
                      precision,
                      Parameter::file("weights", "A PyTorch state dict, as .npz [seeded random]"),
                  });
}

void Cnn::adopt(const InputShapes& file, Params& params) const {
  const Shape images = file.shape("images", 4);
  if (images[1] != kImageChannels || std::max(images[2], images[3]) > kLargestImageSide) {
    throw InputError(fmt::format(
        "images has shape {}, but must be [batch, {}, height, width], with sides of at most {}",
        to_string(images), kImageChannels, kLargestImageSide));
  }
  params.set("batch", images[0]);
  params.set("height", images[2]);
  params.set("width", images[3]);
}

void Cnn::resolve(Params& params) const {
  const std::string model = params.text("model");
  for (const char* side : {"height", "width"}) {
    if (params.is_null(side)) params.set(side, std::int64_t{usual_image_size(model)});
  }
  const Network network = network_of(params);
  if (!params.is_null("weights")) check_state_dict(params.text("weights"), model, network);

  // cuDNN and our kernels index in 32 bits.
  for (const NetworkNode& node : network) {
    const std::int64_t values = product(
        {params.integer("batch"), std::max(staged(node.layer).in.size(), node.layer.out.size())});
    if (std::max(values, node.layer.weight_count()) <= INT32_MAX) continue;
    throw ImpossibleCase(fmt::format(
        "size too large: a layer of {} would have over {} values; lower --batch or --size", model,
        INT32_MAX));
  }
}

Problem Cnn::problem(const Case& task) const {
  const Network network = network_of(task.params);
  const bool reference = task.impl == Impl::reference;
  const Shape images = images_shape(task.params);
  const Shape logits{images[0], kImageClasses};
  std::int64_t weights = 0;
  std::int64_t most_weights = 0;
  std::int64_t largest = 0;
  for (const NetworkNode& node : network) {
    weights += node.layer.weight_count();
    most_weights = std::max(most_weights, node.layer.weight_count());
    largest = std::max(largest, node.layer.out.size());
  }

  Problem problem;
  problem.arrays = {{"images", DType::float32, images, Role::input},
                    {"logits", reference ? DType::float64 : DType::float32, logits, Role::output}};
  problem.work.flops =
      2 * static_cast<double>(multiply_adds(network)) * static_cast<double>(images[0]);
  const bool halves = precision_of(task.params) >= Arithmetic::fp16;
  problem.work.bytes =
      static_cast<double>(byte_count(halves ? DType::float16 : DType::float32, {weights}) +
                          byte_count(DType::float32, {product(images) + product(logits)}));
  problem.tolerance = logits_tolerance(task.params);
  problem.dropped_bits = dropped_bits(precision_of(task.params));
  problem.scratch_bytes = reference || task.is_outside ? byte_count(DType::float32, {weights})
                                                       : inference_scratch_bytes(task, network);
  // The weights as they are read, as the reference holds them and, beside a GPU, as they were
  // uploaded; the probe's images; and the reference's layers, and its blocks for each thread.
  const std::int64_t copies = task.device == DeviceKind::cpu ? 2 : 3;
  problem.host_scratch_bytes =
      sum({byte_count(DType::float32, {copies * weights + product(images)}),
           byte_count(DType::float64, {4 * largest * images_at_once(task) +
                                       task.threads * (most_weights / 32 + (1 << 20))})});
  return problem;
}

void Cnn::generate(const Case& /*task*/, const std::string& /*name*/, const Random& random,
                   Array& array) const {
  draw_images(random, 1, array);
}

Kernel Cnn::prepare(const Case& task, Context& context) const {
  const Network network = network_of(task.params);
  const Arrays state = state_for(task, network);
  context.metric("multiply_adds", multiply_adds(network));
  context.metric("weights_source", task.params.is_null("weights") ? "random" : "file");
  if (task.impl != Impl::reference) return prepare_inference(task, network, state, context);
  context.metric("arithmetic", "fp64");
  return [reference = std::make_shared<ReferenceNetwork>(network, state),
          &images = context.host("images"), logits = context.output<double>("logits")](Call&) {
    for (std::int64_t i = 0; i < images.shape()[0]; ++i)
      std::ranges::copy(reference->run(images, i), logits + i * kImageClasses);
  };
}

Kernel Cnn::prepare_outside(const Case& task, Context& context, OutsideCode& code) const {
  return bind_each_run(problem(task), task.params, context, code,
                       keep_weights(state_for(task, network_of(task.params)), context));
}

void Cnn::verify(const Case& task, Verifier& verifier) const {
  const Network network = network_of(task.params);
  const ReferenceNetwork reference(network, state_for(task, network));
  const std::int64_t batch = task.params.integer("batch");
  const int at_once = images_at_once(task);
  const auto logits_of = [&](std::int64_t image) {
    return reference.run(verifier.input("images"), image);
  };
  // Within a parallel region, even one of one thread, each layer would have to start new threads.
  if (at_once == 1) {
    for (std::int64_t image = 0; image < batch; ++image)
      verifier.expect("logits", image * kImageClasses, logits_of(image));
    return;
  }
#pragma omp parallel for ordered schedule(static, 1) num_threads(at_once)
  for (std::int64_t image = 0; image < batch; ++image) {
    const std::vector<double> logits = logits_of(image);
#pragma omp ordered
    verifier.expect("logits", image * kImageClasses, logits);
  }
}

std::optional<std::string> Cnn::find_overflow(const Case& task, const Arrays& inputs) const {
  if (precision_of(task.params) != Arithmetic::fp16) return std::nullopt;
  if (!task.is_outside && (task.impl != Impl::tuned || task.device == DeviceKind::cpu))
    return std::nullopt;
  const Network network = network_of(task.params);
  const double largest = Float16::largest();
  const std::optional<Excess> excess =
      first_value_beyond(largest, network, state_for(task, network), inputs.at("images"));
  if (!excess) return std::nullopt;
  return fmt::format(
      "a value of {:.6g} in {} overflows float16, whose largest is {}; use --precision bf16 or "
      "split",
      excess->value, excess->place, largest);
}

// At unit scale, local normalisation changes a value by less than the tolerance, and ReLU6 seldom
// reaches its 6.
std::vector<Probe> Cnn::probes(const Case& task) const {
  const auto needs_large_values = [](const NetworkNode& node) {
    return node.layer.kind == kernels::Layer::Kind::local_norm ||
           node.layer.activation == kernels::Activation::relu6;
  };
  std::vector<Probe> found;
  if (std::ranges::none_of(network_of(task.params), needs_large_values)) return found;
  Array images(DType::float32, images_shape(task.params));
  draw_images(Random(task.seed, "bright images"), 30, images);
  found.push_back({"bright images", logits_tolerance(task.params), {}});
  found.back().inputs.emplace("images", std::move(images));
  return found;
}

std::vector<Summary> Cnn::summarise(const std::vector<Finding>& findings) const {
  if (findings.empty()) return {};
  Summary summary{"Images a second", {"model", "images", "precision", "case", "images/s"}, {}, {}};
  for (const Finding& finding : findings) {
    const Shape images = images_shape(finding.params);
    summary.rows.push_back(
        {finding.params.text("model"),
         fmt::format("{} of {} x {}", images[0], images[2], images[3]),
         finding.params.text("precision"), finding.conditions,
         format_number(static_cast<double>(images[0]) / finding.median_s.value_or(NAN))});
  }
  std::vector<Summary> summaries{summary};
  append(other_arithmetic(findings, precision_of), summaries);
  return summaries;
}

}  // namespace bench::workloads::cnn
