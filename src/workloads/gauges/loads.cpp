#include "workloads/gauges/loads.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/gauges/cpu.hpp"
#include "kernels/gauges/cuda.hpp"
#include "kernels/gemm/cpu.hpp"
#include "kernels/gemm/cuda.hpp"
#include "platform/cuda/cuda.hpp"
#include "workloads/common.hpp"
#include "workloads/gemm_choice.hpp"
#include "workloads/typed_gemm_choice.hpp"

namespace bench::workloads {
namespace {

using kernels::kFmaPartFloats;

Parameter variant_called(const char* name) { return Parameter::choice(name, "", {}).as_variant(); }

// The pieces of an output that are compared with the reference. The rest must only be written.
Shape checked_pieces(const Case& task, std::int64_t count) {
  constexpr std::int64_t kMostChecked = 128;
  const Random random(task.seed, "checked pieces");
  Shape pieces(std::min(count, kMostChecked));
  for (std::int64_t i = 0; i < std::ssize(pieces); ++i)
    pieces[i] = random.stratified(i, std::ssize(pieces), count);
  return pieces;
}

bool only_reads(const Case& task) { return task.params.text("operation") == "read"; }

// Both operands have their depth innermost, which is how tensor cores take them.
kernels::Gemm load_product(const Case& task) {
  const std::int64_t size = task.params.integer("size");
  return {nullptr, nullptr, nullptr, size, size, task.params.integer("depth"), false, true};
}

DType load_dtype(const Case& task) {
  return precision_of(task.params) == kernels::Arithmetic::fp64 ? DType::float64 : DType::float32;
}

// Calls `function` with a value of the type of the product's matrices.
template <class Function>
void with_load_type(const Case& task, const Function& function) {
  load_dtype(task) == DType::float64 ? function(0.0) : function(0.0F);
}

kernels::GemmPlans load_plans(const Case& task, const kernels::Gemm& gemm, Context& context) {
  const kernels::Arithmetic wanted = precision_of(task.params);
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda) {
      void* workspace =
          context.scratch<std::byte>(kernels::cuda::cublas_workspace_bytes(gemm, wanted));
      return kernels::cuda::cublas_gemm_plans(gemm, wanted, workspace, context.stream(),
                                              kernels::cuda::Rounding::once);
    }
  }
  return kernels::cpu::onednn_gemm_plans(gemm, wanted);
}

}  // namespace

// The space keeps the name apart from that of any command.
Description load_called(const std::string& name, std::vector<Parameter> parameters) {
  return {"gauge " + name,
          "",
          std::move(parameters),
          {Impl::tuned},
          {DeviceKind::cpu, DeviceKind::cuda}};
}

Description StreamLoad::describe() const {
  return load_called("stream", {Parameter::extent("chunks", ""), Parameter::extent("length", ""),
                                Parameter::extent("passes", ""), variant_called("operation")});
}

Problem StreamLoad::problem(const Case& task) const {
  const Shape from{task.params.integer("chunks"), task.params.integer("length")};
  const std::int64_t passes = task.params.integer("passes");
  const Shape to = only_reads(task) ? Shape{from[0], passes} : from;
  return {{{"from", DType::float32, from}, {"to", DType::float32, to, Role::output}},
          {0, sizeof(float) * static_cast<double>(passes * product(from) + product(to))}};
}

// A sum of signed values may cancel to nearly nothing, which would fail on its relative error.
void StreamLoad::generate(const Case& /*task*/, const std::string& /*name*/, const Random& random,
                          Array& array) const {
  random.fill(array, 0, 1);
}

Kernel StreamLoad::prepare(const Case& task, Context& context) const {
  const kernels::ChunkSums work{context.input<float>("from"), context.output<float>("to"),
                                task.params.integer("chunks"), task.params.integer("length"),
                                task.params.integer("passes")};
  const auto move = [work, to = work.sums, reads = only_reads(task), task,
                     stream = context.stream()](bool other_way) {
    if constexpr (platform::kHasCuda) {
      if (task.device == DeviceKind::cuda) {
        return reads ? kernels::cuda::sum_chunks(work, stream)
                     : kernels::cuda::copy_chunks(work.from, to, work.chunks, other_way, stream);
      }
    }
    return reads ? kernels::cpu::sum_chunks(work, task.threads)
                 : kernels::cpu::copy_chunks(work.from, to, work.chunks, other_way, task.threads);
  };
  const bool other_way =
      !only_reads(task) && context.fastest({[&] { move(false); }, [&] { move(true); }}) == 1;
  return [move, other_way](Call&) { move(other_way); };
}

void StreamLoad::verify(const Case& task, Verifier& verifier) const {
  const std::int64_t length = task.params.integer("length");
  for (const std::int64_t chunk : checked_pieces(task, task.params.integer("chunks"))) {
    const float* from = verifier.input("from").data<float>() + chunk * length;
    std::vector<double> values(from, from + length);
    if (only_reads(task))
      values.assign(task.params.integer("passes"), std::accumulate(from, from + length, 0.0));
    verifier.expect("to", chunk * std::ssize(values), values);
  }
}

Description ChainLoad::describe() const {
  return load_called("chains", {Parameter::extent("parts", ""), Parameter::extent("steps", "")});
}

Problem ChainLoad::problem(const Case& task) const {
  const Shape shape{task.params.integer("parts"), kFmaPartFloats};
  const auto count = static_cast<double>(product(shape));
  return {{{"from", DType::float32, shape}, {"to", DType::float32, shape, Role::output}},
          {2 * count * static_cast<double>(task.params.integer("steps")), 8 * count}};
}

// Each step adds one, so that the answer counts them.
Kernel ChainLoad::prepare(const Case& task, Context& context) const {
  const kernels::FmaChains chains{context.input<float>("from"),
                                  context.output<float>("to"),
                                  task.params.integer("parts"),
                                  static_cast<int>(task.params.integer("steps")),
                                  1,
                                  1};
  return [chains, task, stream = context.stream()](Call&) {
    if constexpr (platform::kHasCuda) {
      if (task.device == DeviceKind::cuda) return kernels::cuda::run_fma_chains(chains, stream);
    }
    kernels::cpu::run_fma_chains(chains, task.threads);
  };
}

void ChainLoad::verify(const Case& task, Verifier& verifier) const {
  const auto steps = static_cast<double>(task.params.integer("steps"));
  for (const std::int64_t part : checked_pieces(task, task.params.integer("parts"))) {
    const float* from = verifier.input("from").data<float>() + part * kFmaPartFloats;
    std::vector<double> values(from, from + kFmaPartFloats);
    for (double& value : values) value += steps;
    verifier.expect("to", part * kFmaPartFloats, values);
  }
}

Description ProductLoad::describe() const {
  return load_called("product", {Parameter::extent("size", ""), Parameter::extent("depth", ""),
                                 variant_called("precision")});
}

Problem ProductLoad::problem(const Case& task) const {
  const kernels::Gemm gemm = load_product(task);
  const Shape operand{gemm.m, gemm.k};
  const Shape result{gemm.m, gemm.n};
  const DType dtype = load_dtype(task);
  // The operands are constants because they are rounded once, in set-up.
  return {
      .arrays = {{"a", dtype, operand, Role::constant},
                 {"b", dtype, operand, Role::constant},
                 {"c", dtype, result, Role::output}},
      .work = {2 * static_cast<double>(product(result) * gemm.k),
               static_cast<double>(byte_count(dtype, {2 * product(operand) + product(result)}))},
      .scratch_bytes = dtype == DType::float64
                           ? typed_gemm_scratch_bytes(task, {kernels::Element::float64, gemm})
                           : gemm_scratch_bytes(task, {gemm})};
}

// Operands of -1, 0 and 1 are exact in any precision. They also draw less power than real data,
// which keeps the clocks up.
void ProductLoad::generate(const Case& task, const std::string& /*name*/, const Random& random,
                           Array& array) const {
  random.fill(array, -1.5, 1.5);
  with_load_type(task, [&]<class T>(T) {
    for (T& value : std::span(array.data<T>(), array.size()))
      value = static_cast<T>(static_cast<int>(value));
  });
}

Kernel ProductLoad::prepare(const Case& task, Context& context) const {
  kernels::Gemm gemm = load_product(task);
  if (load_dtype(task) == DType::float64) {
    const kernels::TypedGemm product{kernels::Element::float64, gemm, context.input<double>("a"),
                                     context.input<double>("b"), context.output<double>("c")};
    return [run = choose_typed_gemm(task, product, context).run](Call&) { run(); };
  }
  gemm.a = context.input<float>("a");
  gemm.b = context.input<float>("b");
  gemm.c = context.output<float>("c");
  const kernels::GemmPlans plans = load_plans(task, gemm, context);
  if (plans.empty() || plans.front().arithmetic != precision_of(task.params))
    throw ImpossibleCase("the device cannot multiply in " + task.params.text("precision"));
  std::vector<std::function<void()>> runs;
  for (const kernels::GemmPlan& plan : plans) runs.emplace_back([&] { plan.run(gemm); });
  return [run = plans[context.fastest(runs)].run, gemm](Call&) { run(gemm); };
}

void ProductLoad::verify(const Case& task, Verifier& verifier) const {
  const kernels::Gemm gemm = load_product(task);
  for (const std::int64_t at : checked_pieces(task, gemm.m * gemm.n)) {
    with_load_type(task, [&]<class T>(T) {
      const T* a = verifier.input("a").data<T>() + at / gemm.n * gemm.k;
      const T* b = verifier.input("b").data<T>() + at % gemm.n * gemm.k;
      verifier.expect("c", at, std::array{std::inner_product(a, a + gemm.k, b, 0.0)});
    });
  }
}

Description LaunchLoad::describe() const {
  return load_called("launch", {Parameter::extent("count", "")});
}

Problem LaunchLoad::problem(const Case& task) const {
  return {{{"numbers", DType::int32, {task.params.integer("count")}, Role::output}}, {}};
}

Kernel LaunchLoad::prepare(const Case& task, Context& context) const {
  return [numbers = context.output<std::int32_t>("numbers"),
          count = static_cast<int>(task.params.integer("count")), task,
          stream = context.stream()](Call&) {
    if constexpr (platform::kHasCuda) {
      if (task.device == DeviceKind::cuda)
        return kernels::cuda::write_numbers(numbers, count, stream);
    }
    kernels::cpu::write_numbers(numbers, count);
  };
}

void LaunchLoad::verify(const Case& task, Verifier& verifier) const {
  std::vector<double> numbers(task.params.integer("count"));
  std::iota(numbers.begin(), numbers.end(), 0);
  verifier.expect("numbers", 0, numbers);
}

}  // namespace bench::workloads
