// Shortcuts that are particular to one workload, and that its probes and blocks must expose.
#include <bit>

#include "kernels/decay/cpu.hpp"
#include "support/fault_test.hpp"
#include "workloads/curvature/curvature.hpp"
#include "workloads/curvature/reference.hpp"
#include "workloads/decay/decay.hpp"
#include "workloads/matmul/matmul.hpp"
#include "workloads/precoding/algebra.hpp"
#include "workloads/precoding/precoding.hpp"
#include "workloads/precoding/weights.hpp"

namespace bench {
namespace {

kernels::Decay whole_decay(Context& context) {
  return {context.output<float>("state"),
          context.input<float>("lambda"),
          context.input<float>("input"),
          context.host("state").size(),
          context.host("lambda").size(),
          context.host("input").size(),
          0};
}

Kernel copies_one_batch_row(const Case& task, Context& context, const Kernel& /*right*/) {
  return [decay = whole_decay(context), threads = task.threads](Call&) {
    kernels::Decay row = decay;
    row.elements = row.cells;
    kernels::cpu::decay_tuned(row, threads);
    for (std::int64_t at = row.cells; at < decay.elements; at += row.cells)
      std::copy_n(decay.state, row.cells, decay.state + at);
  };
}

Kernel skips_five_steps(const Case& task, Context& context, const Kernel& /*right*/) {
  kernels::Decay decay = whole_decay(context);
  decay.input += 5;
  decay.steps -= 5;
  return [decay, threads = task.threads](Call&) { kernels::cpu::decay_tuned(decay, threads); };
}

// The part of curvature's product that comes from the steps from `first` to `end`, as if the
// sequence began at `first`.
std::vector<double> product_over(const Array& inputs, const Array& weights, std::int64_t hidden,
                                 const float* v, std::int64_t first, std::int64_t end) {
  const std::int64_t batch = inputs.shape()[0];
  std::vector<float> window;
  for (std::int64_t row = 0; row < batch; ++row) {
    const float* sequence = inputs.data<float>() + row * inputs.shape()[1];
    window.insert(window.end(), sequence + first, sequence + end);
  }
  const std::vector<double> wide(weights.data<float>(), weights.data<float>() + weights.size());
  return workloads::ReferenceNetwork({{1, hidden, 1}, true, batch, end - first}, window.data(),
                                     wide)
      .product(v, 0);
}

// Cuts the sequence into chunks of 32 steps, each of which starts three steps early.
Kernel restarts_in_chunks(const Case& task, Context& context, const Kernel& /*right*/) {
  return [&inputs = context.host("inputs"), &weights = context.host("weights"),
          v = context.input<float>("v"), stride = context.host("v").shape()[1],
          gv = context.output<float>("Gv"), hidden = task.params.integer("hidden")](Call& call) {
    float* product = gv + call.index() * weights.size();
    const auto add = [&](double sign, std::int64_t first, std::int64_t end) {
      const auto part =
          product_over(inputs, weights, hidden, v + call.index() * stride, first, end);
      for (std::int64_t i = 0; i < weights.size(); ++i)
        product[i] += static_cast<float>(sign * part[i]);
    };
    std::fill_n(product, weights.size(), 0);
    add(1, 0, 32);
    for (std::int64_t start = 32; start < inputs.shape()[1]; start += 32) {
      add(1, start - 3, start + 32);
      add(-1, start - 3, start);
    }
  };
}

// Divides each stretch of 256 in a row of a by its own scale, and multiplies by the first one's.
Kernel takes_the_wrong_scale(const Case& /*task*/, Context& context, const Kernel& right) {
  return [right,
          a = std::span(const_cast<float*>(context.input<float>("a")), context.host("a").size()),
          k = context.host("a").shape()[1]](Call& call) {
    const std::vector<float> kept(a.begin(), a.end());
    const auto exponent_at = [&](std::int64_t i) {
      return std::ilogb(*std::max_element(&kept[i], &kept[i] + 256));
    };
    for (std::int64_t at = 0; at < std::ssize(a); at += 256) {
      const int change = exponent_at(at - at % k) - exponent_at(at);
      for (float& value : a.subspan(at, 256)) value = std::ldexp(value, change);
    }
    right(call);
    std::ranges::copy(kept, a.begin());
  };
}

Kernel rounds_v_to_11_bits(const Case& /*task*/, Context& context, const Kernel& right) {
  return [right, v = std::span(const_cast<float*>(context.input<float>("v")),
                               context.host("v").size())](Call& call) {
    const std::vector<float> kept(v.begin(), v.end());
    for (float& value : v)
      value = std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x1000) & ~0x1FFFU);
    right(call);
    std::ranges::copy(kept, v.begin());
  };
}

// Turns the phases of the pseudo-inverse, which are each node's last feature, as that would.
Kernel rounds_the_gram_matrix(const Case& /*task*/, Context& context, const Kernel& right) {
  return [right, &channels = context.host("G"),
          features = context.output<float>("features")](Call& call) {
    right(call);
    const workloads::ComplexMatrix g = workloads::channel_at(channels, call.index());
    const Eigen::MatrixXcf rounded = g.adjoint().lazyProduct(g).cast<std::complex<float>>();
    const workloads::ComplexMatrix rough =
        g.conjugate().lazyProduct(workloads::pseudo_inverse(rounded.cast<std::complex<double>>()));
    const workloads::ComplexMatrix exact = workloads::pseudo_inverse(g);
    const double deviation = workloads::random_weights({4, 4}, 0).normalisation.x_std[3];
    for (std::int64_t node = 0; node < g.size(); ++node) {
      const auto [user, ap] = std::div(node, std::int64_t{g.rows()});
      features[(call.index() * g.size() + node) * kernels::kNodeFeatures + 3] +=
          static_cast<float>(std::arg(rough(ap, user) / exact(ap, user)) / deviation);
    }
  };
}

class Shortcut : public testing::FaultTest {
 protected:
  void expect_decay_shortcuts_caught(const testing::Flags& flags) {
    expect_caught<workloads::Decay>(flags, "in the long memory check", copies_one_batch_row);
    expect_caught<workloads::Decay>(flags, "in the long memory check", skips_five_steps);
  }
  void expect_chunks_caught(testing::Flags flags) {
    flags.insert({{"net", "rnn"}, {"precision", "tf32"}});
    expect_caught<workloads::Curvature>(flags, "wrong answer", restarts_in_chunks);
  }
  void expect_wrong_scale_caught(const testing::Flags& flags) {
    expect_caught<workloads::Matmul>(flags, "in the mixed scales check", takes_the_wrong_scale);
  }
};

TEST_P(Shortcut, DecayCopiesABatchRowOrSkipsItsFirstSteps) {
  expect_decay_shortcuts_caught({{"batch", "4"}, {"rows", "3"}, {"cols", "20"}});
}

TEST_P(Shortcut, ARecurrenceIsCutIntoChunks) {
  expect_chunks_caught({{"batch", "8"}, {"hidden", "16"}});
}

TEST_P(Shortcut, AStretchOfAProductTakesAnothersScale) {
  expect_wrong_scale_caught({{"size", "16"}, {"k", "512"}});
}

// This takes too long for every run of the tests. Ask for it with --gtest_also_run_disabled_tests.
TEST_P(Shortcut, DISABLED_TheSameAtTheDefaultSizes) {
  method.stopping = {.warmup_runs = 0, .reps = 1};
  expect_decay_shortcuts_caught({});
  expect_chunks_caught({});
  expect_wrong_scale_caught({});
}

TEST_P(Shortcut, TheFirstLayerOfCurvaturesProductIsZero) {
  if (testing::kSlowBuild) GTEST_SKIP() << "too slow under a sanitizer";
  expect_caught<workloads::Curvature>(
      {{"shape", "784-500-250-100-30-10"}, {"precision", "tf32"}, {"batch", "16"}},
      "the part from Gv[0, 0]", testing::after_each_run("Gv", [](float* gv, std::int64_t) {
        std::fill_n(gv, 784 * 500, 0);
      }));
}

TEST_P(Shortcut, CurvatureUsesElevenBitsForFloat32) {
  expect_caught<workloads::Curvature>({{"batch", "32"}, {"hidden", "64"}}, "wrong answer",
                                      rounds_v_to_11_bits);
}

TEST_P(Shortcut, PrecodingKeepsItsGramMatrixInFloat32) {
  expect_caught<workloads::Precoding>({{"aps", "16"}, {"ues", "4"}, {"channels", "2"}},
                                      "in the close users check", rounds_the_gram_matrix);
}

BENCH_ON_THE_CPU(Shortcut);

}  // namespace
}  // namespace bench
