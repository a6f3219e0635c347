#include "workloads/decay/reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/common/cpu_subnormals.hpp"
#include "kernels/common/integer.hpp"

namespace bench::workloads {
namespace {

constexpr std::int64_t kBlock = 32;
using Block = std::array<double, kBlock>;

// Cell-steps that an estimate of rounding may take: about a second on one core.
constexpr double kCheckBudget = 3e9;
constexpr double kParallelFrom = 1e6;

void run_steps(Block& values, const Block& factors, const Array& input) {
  const kernels::cpu::FlushSubnormals flush;
  const auto* drives = input.data<float>();
  for (std::int64_t t = 0; t < input.size(); ++t) {
    const double drive = drives[t];
    for (std::int64_t i = 0; i < kBlock; ++i) values[i] = values[i] * factors[i] + drive;
  }
}

bool worth_threads(std::int64_t blocks, const Array& input) {
  return static_cast<double>(blocks * kBlock) * static_cast<double>(input.size()) > kParallelFrom;
}

// The update is linear: an element ends at its start times `kept`, which is lambda^steps, plus
// `driven`, where it would have ended from zero. So the steps of one cell serve all its batch rows.
struct Responses {
  std::vector<double> kept;
  std::vector<double> driven;
};

Responses respond(std::span<const float> lambda, const Array& input) {
  Responses responses{std::vector<double>(lambda.size()), std::vector<double>(lambda.size())};
#pragma omp parallel for if (worth_threads(std::ssize(lambda) / kBlock, input))
  for (std::int64_t first = 0; first < std::ssize(lambda); first += kBlock) {
    const std::int64_t count = std::min(kBlock, std::ssize(lambda) - first);
    Block factors{};
    Block driven{};
    std::copy_n(&lambda[first], count, factors.begin());
    run_steps(driven, factors, input);
    for (std::int64_t i = 0; i < count; ++i) {
      responses.kept[first + i] = std::pow(factors[i], static_cast<double>(input.size()));
      responses.driven[first + i] = driven[i];
    }
  }
  return responses;
}

// A kernel may round each step once, with a fused multiply-add, or twice. This takes the worse.
Block float32_errors(const DecayInputs& inputs, std::int64_t first) {
  const kernels::cpu::FlushSubnormals flush;
  Block exact{};
  Block factors{};
  std::array<float, kBlock> once{};
  for (std::int64_t i = 0; i < std::min(kBlock, inputs.state.size() - first); ++i) {
    exact[i] = once[i] = inputs.state.data<float>()[first + i];
    factors[i] = inputs.lambda.data<float>()[(first + i) % inputs.lambda.size()];
  }
  std::array<float, kBlock> twice = once;
  for (const float drive : std::span(inputs.input.data<float>(), inputs.input.size())) {
    for (std::int64_t i = 0; i < kBlock; ++i) {
      once[i] = static_cast<float>(once[i] * factors[i] + drive);
      twice[i] = static_cast<float>(twice[i] * factors[i]) + drive;
    }
  }
  run_steps(exact, factors, inputs.input);
  for (std::int64_t i = 0; i < kBlock; ++i)
    exact[i] = std::max(std::abs(once[i] - exact[i]), std::abs(twice[i] - exact[i]));
  return exact;
}

}  // namespace

void decay_in_float64(const DecayInputs& inputs, double* state) {
  const auto* start = inputs.state.data<float>();
  const auto* lambda = inputs.lambda.data<float>();
  const std::int64_t blocks = kernels::ceil_div(inputs.state.size(), kBlock);
#pragma omp parallel for if (worth_threads(blocks, inputs.input))
  for (std::int64_t block = 0; block < blocks; ++block) {
    const std::int64_t first = block * kBlock;
    const std::int64_t count = std::min(kBlock, inputs.state.size() - first);
    Block values{};
    Block factors{};
    for (std::int64_t i = 0; i < count; ++i) {
      values[i] = start[first + i];
      factors[i] = lambda[(first + i) % inputs.lambda.size()];
    }
    run_steps(values, factors, inputs.input);
    std::copy_n(values.begin(), count, state + first);
  }
}

std::vector<double> trace_in_float64(const DecayInputs& inputs) {
  double value = inputs.state.data<float>()[0];
  std::vector<double> trace;
  for (std::int64_t t = 0; t < inputs.input.size(); ++t) {
    value = value * inputs.lambda.data<float>()[0] + inputs.input.data<float>()[t];
    trace.push_back(value);
  }
  return trace;
}

void verify_decay(Verifier& verifier) {
  constexpr std::int64_t kCellsAtOnce = 1 << 18;
  const Array& start = verifier.input("state");
  const Array& lambda = verifier.input("lambda");
  for (std::int64_t cell = 0; cell < lambda.size(); cell += kCellsAtOnce) {
    const std::int64_t count = std::min(kCellsAtOnce, lambda.size() - cell);
    const Responses responses =
        respond(std::span(lambda.data<float>() + cell, count), verifier.input("input"));
    std::vector<double> expected(count);
    for (std::int64_t at = cell; at < start.size(); at += lambda.size()) {
      const float* starts = start.data<float>() + at;
#pragma omp parallel for if (count > 1 << 16)
      for (std::int64_t i = 0; i < count; ++i)
        expected[i] = starts[i] * responses.kept[i] + responses.driven[i];
      verifier.expect("state", at, expected);
    }
  }
}

void estimate_decay_rounding(RoundingErrors& errors) {
  const DecayInputs inputs{errors.input("state"), errors.input("lambda"), errors.input("input")};
  const std::int64_t size = inputs.state.size();
  const double steps = static_cast<double>(size) * static_cast<double>(inputs.input.size());
  const auto stride = kBlock * static_cast<std::int64_t>(std::ceil(steps / kCheckBudget));
#pragma omp parallel for if (steps > kParallelFrom)
  for (std::int64_t first = 0; first < size; first += stride) {
    const Block block = float32_errors(inputs, first);
#pragma omp critical
    errors.allow("state", first, std::span(block).first(std::min(kBlock, size - first)));
  }
}

}  // namespace bench::workloads
