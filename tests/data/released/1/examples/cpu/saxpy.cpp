// bench with one more workload, for the CPU.
#include <bench/bench.hpp>

using namespace bench;

class Saxpy : public Workload {
  Description describe() const override {
    const Parameter size{"size", Parameter::Kind::integer, "1000000", 1, 1e12, {}, "Elements"};
    return {.name = "saxpy", .summary = "z = 2 x + y", .parameters = {size}};
  }

  Problem problem(const Case& task) const override {
    const std::int64_t size = task.params.integer("size");
    return {.arrays = {{"x", DType::float32, {size}},
                       {"y", DType::float32, {size}},
                       {"z", DType::float32, {size}, Role::output}},
            .work = {.flops = 2.0 * size, .bytes = 12.0 * size}};
  }

  Kernel prepare(const Case& task, Context& context) const override {
    const std::int64_t size = task.params.integer("size");
    const auto *x = context.input<float>("x"), *y = context.input<float>("y");
    auto* z = context.output<float>("z");
    return [=](Call&) {  // Only this is timed.
#pragma omp parallel for
      for (std::int64_t i = 0; i < size; ++i) z[i] = 2 * x[i] + y[i];
    };
  }

  void verify(const Case& task, Verifier& verifier) const override {
    const auto *x = verifier.input("x").data<float>(), *y = verifier.input("y").data<float>();
    std::vector<double> z(task.params.integer("size"));
    for (std::size_t i = 0; i < z.size(); ++i) z[i] = 2.0 * x[i] + y[i];
    verifier.expect("z", 0, z);
  }
};

int main(int argc, char** argv) { return bench::main(argc, argv, {std::make_shared<Saxpy>()}); }
