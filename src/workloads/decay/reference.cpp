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

// Cell-steps that a sample, or an estimate of rounding, may take: about a second on one core.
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

// The update is linear: an element ends at its start times lambda^steps, plus where it would have
// ended from zero. So the steps of one cell serve to check all its batch rows.
struct Response {
  std::int64_t cell = 0;
  std::int64_t count = 0;
  Block kept{};
  Block driven{};
};

Response respond(const DecayInputs& inputs, std::int64_t cell) {
  Response response{cell, std::min(kBlock, inputs.lambda.size() - cell)};
  Block factors{};
  std::copy_n(inputs.lambda.data<float>() + cell, response.count, factors.begin());
  run_steps(response.driven, factors, inputs.input);
  for (std::int64_t i = 0; i < response.count; ++i) {
    response.kept[i] = std::pow(factors[i], static_cast<double>(inputs.input.size()));
  }
  return response;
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

void verify_decay(Coverage coverage, const Random& random, Verifier& verifier) {
  constexpr std::int64_t kBlocksAtOnce = 1024;
  const DecayInputs inputs{verifier.input("state"), verifier.input("lambda"),
                           verifier.input("input")};
  const std::int64_t cells = inputs.lambda.size();
  const std::int64_t blocks = kernels::ceil_div(cells, kBlock);
  const double affordable = kCheckBudget / static_cast<double>(kBlock * inputs.input.size());
  const std::int64_t checked = coverage == Coverage::full
                                   ? blocks
                                   : std::min(blocks, static_cast<std::int64_t>(affordable) + 2);
  const auto* start = inputs.state.data<float>();

  for (std::int64_t done = 0; done < checked; done += kBlocksAtOnce) {
    const std::int64_t count = std::min(kBlocksAtOnce, checked - done);
    std::vector<Response> responses(count);
#pragma omp parallel for if (worth_threads(count, inputs.input))
    for (std::int64_t i = 0; i < count; ++i) {
      responses[i] = respond(inputs, random.stratified(done + i, checked, blocks) * kBlock);
    }
    for (std::int64_t row = 0; row < inputs.state.size(); row += cells) {
      for (const Response& response : responses) {
        Block expected;
        for (std::int64_t i = 0; i < response.count; ++i) {
          expected[i] = start[row + response.cell + i] * response.kept[i] + response.driven[i];
        }
        verifier.expect("state", row + response.cell, std::span(expected).first(response.count));
      }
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
