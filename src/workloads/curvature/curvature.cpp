#include "workloads/curvature/curvature.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "kernels/common/integer.hpp"
#include "workloads/common.hpp"
#include "workloads/curvature/plans.hpp"
#include "workloads/curvature/probes.hpp"
#include "workloads/curvature/reference.hpp"
#include "workloads/gemm_choice.hpp"

namespace bench::workloads {
namespace {

using kernels::Network;

constexpr std::int64_t kWidestNetwork = 1 << 24;
constexpr std::size_t kMostWidths = 1024;

// Runs take turns with this many vectors v.
constexpr std::int64_t kDirections = 2;

bool is_recurrent(const Params& params) { return params.text("net") == "rnn"; }

Shape shape_from(const std::string& source, const std::string& text) {
  return parse_widths(source, text, kWidestNetwork, kMostWidths);
}

Network network_of(const Params& params) {
  const bool recurrent = is_recurrent(params);
  Network network{{}, recurrent, params.integer("batch"), recurrent ? params.integer("steps") : 1};
  if (params.is_null("shape")) {
    network.widths.assign(recurrent ? 3 : 4, params.integer("hidden"));
    network.widths.front() = network.widths.back() = 1;
  } else {
    network.widths = shape_from("--shape", params.text("shape"));
  }
  return network;
}

// The distance between the runs' vectors, which keeps each aligned. The given v repeats through
// them, and as this is longer than v, each is the one before with its elements moved round.
std::int64_t direction_stride(std::int64_t parameters) {
  return kernels::round_up(parameters + 1, kernels::kMatrixAlignment);
}

// The lengths of the matrices and biases, in the order in which the flat vector holds them.
Shape blocks_of(const Network& network) {
  const kernels::Connections connections(network);
  std::map<std::int64_t, std::int64_t> by_offset;
  for (const auto* list : {&connections.forward, &connections.recurrent}) {
    for (const kernels::Connection& connection : *list) {
      if (connection.out == 0) continue;
      by_offset[connection.offset] = connection.in * connection.out;
      by_offset[connection.bias()] = connection.out;
    }
  }
  Shape lengths;
  for (const auto& [offset, length] : by_offset) lengths.push_back(length);
  return lengths;
}

ReferenceNetwork reference_for(const Params& params, const Array& inputs, const Array& weights) {
  return {network_of(params),
          inputs.data<float>(),
          {weights.data<float>(), weights.data<float>() + weights.size()}};
}

}  // namespace

Description Curvature::describe() const {
  const Parameter hidden =
      Parameter::integer("hidden", "Units in each hidden layer [1024; 128 for rnn]")
          .between(1, kWidestNetwork);
  return complete(
      "curvature", "The Gauss-Newton product of Hessian-free training",
      {
          Parameter::choice("net", "Feed-forward, 1-hidden-hidden-1, or recurrent, 1-hidden-1",
                            {"ff", "rnn"}),
          Parameter::extent("batch", "Samples, or sequences for rnn").defaults_to(1024),
          hidden,
          Parameter::extent("steps", "Time steps, for rnn").defaults_to(128),
          Parameter::text("shape", "Any layers, as in 784-500-10, in place of --hidden"),
          Parameter::real("damping", "The multiple of v that is added")
              .between(0, 1e30)
              .defaults_to(0),
          precision_parameter(
              {kernels::Arithmetic::fp32, kernels::Arithmetic::split, kernels::Arithmetic::tf32}),
      });
}

void Curvature::adopt(const InputShapes& file, Params& params) const {
  const bool recurrent = file.rank("inputs") == 3;
  const Shape inputs = file.shape("inputs", recurrent ? 3 : 2);
  params.set("net", recurrent ? "rnn" : "ff");
  params.set("batch", inputs[0]);
  params.set("steps", recurrent ? Value(inputs[1]) : Value());
  params.set("shape",
             format_widths(shape_from("the array 'shape'", format_widths(file.sizes("shape")))));
  params.set("hidden", {});
  if (file.contains("damping")) params.set("damping", {});
}

void Curvature::resolve(Params& params) const {
  if (!is_recurrent(params)) params.set("steps", {});
  if (params.is_null("shape")) {
    if (params.is_null("hidden"))
      params.set("hidden", std::int64_t{is_recurrent(params) ? 128 : 1024});
    return;
  }
  if (!params.is_null("hidden"))
    throw InputError("--shape gives every layer, so it cannot go with --hidden");
  params.set("shape", format_widths(network_of(params).widths));
}

Problem Curvature::problem(const Case& task) const {
  const Network network = network_of(task.params);
  const std::int64_t units =
      std::accumulate(network.widths.begin(), network.widths.end(), std::int64_t{0});
  product(
      {network.batch, network.steps, units, 256});  // Refuses what a schedule's counts cannot hold.
  const kernels::Schedule schedule = kernels::make_schedule(network);
  const std::int64_t parameters = schedule.parameters;
  const bool reference = task.impl == Impl::reference;
  Shape inputs{network.batch, network.widths.front()};
  if (network.recurrent) inputs.insert(inputs.begin() + 1, network.steps);

  // Our kernels store these in a form of their own.
  const Role given = task.is_outside ? Role::constant : Role::source;

  Problem problem;
  problem.cycle = kDirections;
  problem.arrays = {{"shape", DType::int64, {std::ssize(network.widths)}, given},
                    {"inputs", DType::float32, inputs, given},
                    {"weights", DType::float32, {parameters}, given},
                    {.name = "damping",
                     .shape = {},
                     .role = given,
                     .optional = true,
                     .bounds = Bounds{0, 1e30, "negative damping would make G indefinite"}},
                    {.name = "v",
                     .shape = {kDirections, direction_stride(parameters)},
                     .sliced = true,
                     .distinct = Shape{parameters}},
                    {.name = "Gv",
                     .dtype = reference ? DType::float64 : DType::float32,
                     .shape = {kDirections, parameters},
                     .role = Role::output,
                     .sliced = true,
                     .distinct = Shape{parameters},
                     .blocks = blocks_of(network)}};
  problem.work.flops = 2 * schedule.multiply_adds();
  problem.work.bytes =
      static_cast<double>(byte_count(DType::float32, {network.rows() * units + 3 * parameters}));
  problem.tolerance = precision_of(task.params) == kernels::Arithmetic::tf32 ? 5e-3 : 1e-4;

  const std::int64_t kept_bytes =
      reference ? 0 : byte_count(DType::float32, {schedule.cached.back() + schedule.weight_floats});
  problem.scratch_bytes =
      reference || task.is_outside ? 0 : sum({kept_bytes, curvature_scratch_bytes(task, schedule)});
  // What is kept has a copy beside a GPU, and another form in a recurrent network's probe.
  problem.host_scratch_bytes =
      sum({product({ReferenceNetwork::bytes_for(network, task.threads), reference ? 2 : 1}),
           task.device == DeviceKind::cpu ? 0 : kept_bytes, network.recurrent ? kept_bytes : 0});
  return problem;
}

// Weights of variance 1 / fan-in keep the units away from saturation.
void Curvature::generate(const Case& task, const std::string& name, const Random& random,
                         Array& array) const {
  const Network network = network_of(task.params);
  if (name == "shape") {
    std::copy(network.widths.begin(), network.widths.end(), array.data<std::int64_t>());
  } else if (name == "damping") {
    *array.data<float>() = static_cast<float>(task.params.real("damping"));
  } else {
    random.fill(array, -1, 1);
  }
  if (name != "weights") return;
  const kernels::Connections connections(network);
  for (const auto* list : {&connections.forward, &connections.recurrent}) {
    for (const kernels::Connection& connection : *list) {
      for (std::int64_t i = connection.offset; i < connection.bias(); ++i) {
        array.data<float>()[i] *= std::sqrt(3 / static_cast<float>(connection.in));
      }
    }
  }
}

Kernel Curvature::prepare(const Case& task, Context& context) const {
  const Array& weights = context.host("weights");
  const std::int64_t parameters = weights.size();
  const std::int64_t stride = direction_stride(parameters);
  const float damping = *context.host("damping").data<float>();
  const auto* v = context.input<float>("v");
  if (task.impl == Impl::reference) {
    context.metric("arithmetic", "fp64");
    return [=, network = reference_for(task.params, context.host("inputs"), weights),
            gv = context.output<double>("Gv")](Call& call) {
      const std::vector<double> found = network.product(v + call.index() * stride, damping);
      std::copy(found.begin(), found.end(), gv + call.index() * parameters);
    };
  }
  const kernels::Schedule schedule = kernels::make_schedule(network_of(task.params));
  const kernels::Curvature first{
      context.keep<float>(array_of(kernels::arrange_weights(schedule, weights.data<float>()))),
      context.keep<float>(
          reference_for(task.params, context.host("inputs"), weights).cache(schedule)),
      v,
      context.output<float>("Gv"),
      1 / static_cast<float>(schedule.network.batch),
      damping};
  std::vector products(kDirections, first);
  for (std::int64_t run = 0; run < kDirections; ++run) {
    products[run].v += run * stride;
    products[run].gv += run * parameters;
  }
  return curvature_kernel(task, schedule, products, context);
}

// The code gets v and Gv as flat vectors, without the padding between the runs' slices.
Kernel Curvature::prepare_outside(const Case& task, Context& context, OutsideCode& code) const {
  const Problem declared = problem(task);
  std::vector<std::function<void()>> runs;
  for (std::int64_t run = 0; run < kDirections; ++run) {
    ArrayViews views = views_of(declared, context, run);
    for (ArrayView& view : views) {
      if (view.role != Role::constant) view.shape = context.host("weights").shape();
    }
    runs.push_back(code.bind(views, task.params));
  }
  return [runs](Call& call) { runs[call.index()](); };
}

void Curvature::verify(const Case& task, Verifier& verifier) const {
  const Array& weights = verifier.input("weights");
  const ReferenceNetwork network = reference_for(task.params, verifier.input("inputs"), weights);
  for (std::int64_t run = 0; run < kDirections; ++run) {
    const float* v = verifier.input("v").data<float>() + run * direction_stride(weights.size());
    verifier.expect("Gv", run * weights.size(),
                    network.product(v, *verifier.input("damping").data<float>()));
  }
}

std::vector<Probe> Curvature::probes(const Case& task) const {
  const Network network = network_of(task.params);
  const Problem declared = problem(task);
  const auto shape_of = [&](const char* name) {
    return std::ranges::find(declared.arrays, name, &ArraySpec::name)->shape;
  };
  std::vector<Probe> probes;
  probes.push_back({"first layer", declared.tolerance, {}});
  probes.back().inputs.emplace(
      "v", first_layer_directions(network, shape_of("v"), Random(task.seed, "first layer")));
  // The reference form holds its network itself, where a probe cannot replace it.
  if (!network.recurrent || task.impl == Impl::reference) return probes;

  Probe& memory = probes.emplace_back(Probe{"long memory", declared.tolerance, {}});
  for (const char* name : {"inputs", "weights"}) {
    Array& array = memory.inputs.try_emplace(name, DType::float32, shape_of(name)).first->second;
    generate(task, name, Random(task.seed, memory.name + name), array);
  }
  Array& weights = memory.inputs.at("weights");
  lengthen_memory(network, weights);
  if (task.is_outside) return probes;
  const kernels::Schedule schedule = kernels::make_schedule(network);
  memory.stored.push_back(array_of(kernels::arrange_weights(schedule, weights.data<float>())));
  memory.stored.push_back(
      reference_for(task.params, memory.inputs.at("inputs"), weights).cache(schedule));
  return probes;
}

}  // namespace bench::workloads
