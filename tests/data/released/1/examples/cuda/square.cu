// bench with one more workload, for both the CPU and a GPU, so that it has a threshold.
#include <bench/bench.hpp>

using namespace bench;

__global__ void square(const float* x, float* y, std::int64_t size) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) y[i] = x[i] * x[i];
}

class Square : public Workload {
  Description describe() const override {
    const Parameter size{"size", Parameter::Kind::integer, "1000000", 1, 1e11, {}, "Elements"};
    return {"square", "y = x * x", {size}, {Impl::tuned}, {DeviceKind::cpu, DeviceKind::cuda}};
  }

  Problem problem(const Case& task) const override {
    const std::int64_t size = task.params.integer("size");
    return {.arrays = {{"x", DType::float32, {size}}, {"y", DType::float32, {size}, Role::output}},
            .work = {.flops = 1.0 * size, .bytes = 8.0 * size}};
  }

  Kernel prepare(const Case& task, Context& context) const override {
    const std::int64_t size = task.params.integer("size");
    const auto* x = context.input<float>("x");  // Already on the case's device.
    auto* y = context.output<float>("y");
    const auto stream = static_cast<cudaStream_t>(context.stream());
    if (task.device == DeviceKind::cuda)
      return [=](Call&) { square<<<(size + 255) / 256, 256, 0, stream>>>(x, y, size); };
    return [=](Call&) {
#pragma omp parallel for
      for (std::int64_t i = 0; i < size; ++i) y[i] = x[i] * x[i];
    };
  }

  void verify(const Case& task, Verifier& verifier) const override {
    const auto* x = verifier.input("x").data<float>();
    std::vector<double> y(task.params.integer("size"));
    for (std::size_t i = 0; i < y.size(); ++i) y[i] = double{x[i]} * x[i];
    verifier.expect("y", 0, y);
  }
};

int main(int argc, char** argv) { return bench::main(argc, argv, {std::make_shared<Square>()}); }
