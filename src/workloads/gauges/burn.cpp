#include "workloads/gauges/burn.hpp"

#include <algorithm>
#include <cmath>

#include "model/append.hpp"
#include "platform/cuda/cuda.hpp"
#include "workloads/gemm_choice.hpp"
#include "workloads/matmul/reference.hpp"

namespace bench::workloads {
namespace {

// Operands up to this use every bit of a bfloat16's mantissa, and so draw power as real data does.
// The sums of a few thousand products stay far below 2^24, up to which float32 holds every integer.
constexpr double kLargestOperand = 127;

kernels::Gemm burn_product(const Case& task) {
  const std::int64_t size = task.params.integer("size");
  return {nullptr, nullptr, nullptr, task.params.integer("rows"), size, size, false, false};
}

std::int64_t slice_bytes(const Case& task) {
  return task.params.integer("slice_words") * std::int64_t{sizeof(std::uint64_t)};
}

// Some memory stays free for the check's reference, and for the driver. Where it is the host's too,
// half stays for the CPU's load and for other programs.
std::int64_t slices_to_test(const Case& task) {
  if (!task.params.is_null("slices")) return task.params.integer("slices");
  constexpr std::int64_t kLeastLeftBytes = 512 << 20;
  const std::int64_t free = platform::free_cuda_bytes();
  const std::int64_t left = free / (platform::cuda_memory_is_unified() ? 2 : 20);
  return std::max<std::int64_t>(1, (free - std::max(left, kLeastLeftBytes)) / slice_bytes(task));
}

}  // namespace

Description BurnLoad::describe() const {
  std::vector<Parameter> parameters = chains_.describe().parameters;
  for (const char* name : {"rows", "size", "slices", "slice_words"})
    parameters.push_back(Parameter::extent(name, ""));
  parameters.push_back(precision_parameter({kernels::Arithmetic::fp32, kernels::Arithmetic::bf16}));
  return load_called("burn", std::move(parameters));
}

Problem BurnLoad::problem(const Case& task) const {
  const kernels::Gemm gemm = burn_product(task);
  const std::vector<ArraySpec> own{{"a", DType::float32, {gemm.m, gemm.k}, Role::constant},
                                   {"b", DType::float32, {gemm.k, gemm.n}, Role::constant},
                                   {"c", DType::float32, {gemm.m, gemm.n}, Role::output},
                                   {kWrongWords, DType::int32, {1}, Role::output}};
  Problem problem = chains_.problem(task);
  append(own, problem.arrays);
  problem.work.flops += 2 * static_cast<double>(gemm.m * gemm.n * gemm.k);
  problem.work.bytes += static_cast<double>(
      byte_count(DType::float32, {2 * gemm.m + gemm.k, gemm.n}) + 2 * slice_bytes(task));
  const std::int64_t slices = task.params.is_null("slices") ? 1 : task.params.integer("slices");
  problem.host_scratch_bytes = gpu_reference_bytes(task.device, gemm, DType::float32);
  problem.scratch_bytes =
      gemm_scratch_bytes(task, {gemm}) + slices * slice_bytes(task) + problem.host_scratch_bytes;
  return problem;
}

void BurnLoad::generate(const Case& task, const std::string& name, const Random& random,
                        Array& array) const {
  if (name != "a" && name != "b") return chains_.generate(task, name, random, array);
  random.fill(array, -kLargestOperand, kLargestOperand);
  for (float& value : std::span(array.data<float>(), array.size())) value = std::round(value);
}

kernels::MemoryTest BurnLoad::claim_memory(const Case& task, Context& context) const {
  const std::int64_t slices = slices_to_test(task);
  const std::int64_t slice_words = task.params.integer("slice_words");
  const kernels::MemoryTest test{context.scratch<std::uint64_t>(slices * slice_words), slices,
                                 slice_words, context.scratch<kernels::MemoryTestState>(1),
                                 context.output<std::int32_t>(kWrongWords)};
  context.metric(kTestedBytes, slices * slice_bytes(task));
  context.metric(kRunsPerLap, slices);
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda) kernels::cuda::begin_memory_test(test, context.stream());
  }
  if (task.device == DeviceKind::cpu) kernels::cpu::begin_memory_test(test, task.threads);
  return test;
}

Kernel BurnLoad::prepare(const Case& task, Context& context) const {
  kernels::Gemm gemm = burn_product(task);
  gemm.a = context.input<float>("a");
  gemm.b = context.input<float>("b");
  gemm.c = context.output<float>("c");
  const kernels::GemmPlan plan = choose_gemms(task, {gemm}, context).front();
  context.metric("algorithm", plan.name);
  return [task, gemm, multiply = plan.run, run_chains = chains_.prepare(task, context),
          test = claim_memory(task, context), stream = context.stream()](Call& call) {
    call.stage("product");
    multiply(gemm);
    call.stage("chains");
    run_chains(call);
    call.stage("memory");
    if constexpr (platform::kHasCuda) {
      if (task.device == DeviceKind::cuda) return kernels::cuda::test_next_slice(test, stream);
    }
    kernels::cpu::test_next_slice(test, task.threads);
  };
}

void BurnLoad::derive(const Case& /*task*/, Derivation& run) const {
  run.metric(kWrongWords, std::int64_t{*run.output(kWrongWords).data<std::int32_t>()});
}

void BurnLoad::verify(const Case& task, Verifier& verifier) const {
  chains_.verify(task, verifier);
  verify_product(task.device, verifier);
  verifier.expect(kWrongWords, 0, std::array{0.0});
}

}  // namespace bench::workloads
