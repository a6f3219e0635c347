// Shortcuts that are particular to one workload, and that its probes and blocks must expose.
#include <bit>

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

using testing::Mirror;
using Advance = workloads::Decay::Advance;

// The real workload, with a kernel for a pass that is made from the real one.
class AlteredDecay final : public workloads::Decay {
 public:
  using Alteration = std::function<Advance(Context& context, const Advance& right)>;

  explicit AlteredDecay(Alteration alter) : alter_(std::move(alter)) {}

 private:
  [[nodiscard]] Advance choose_kernel(const Case& task, Context& context) const override {
    return alter_(context, Decay::choose_kernel(task, context));
  }

  Alteration alter_;
};

Advance copies_one_batch_row(Context& context, const Advance& right) {
  return [right, stream = context.stream()](const kernels::Decay& decay) {
    kernels::Decay row = decay;
    row.elements = row.cells;
    right(row);
    for (std::int64_t at = row.cells; at < decay.elements; at += row.cells)
      testing::queue_copy(decay.state + at, decay.state, row.cells, stream);
  };
}

Advance skips_five_steps(Context& /*context*/, const Advance& right) {
  return [right](kernels::Decay decay) {
    decay.input += 5;
    decay.steps -= 5;
    right(decay);
  };
}

// Makes all the steps when it is given the last, so its final state is right.
Advance joins_passes(Context& context, const Advance& right) {
  return [right, input = context.input<float>("input"),
          steps = context.host("input").size()](kernels::Decay decay) {
    if (decay.input + decay.steps != input + steps) return;
    decay.input = input;
    decay.steps = steps;
    right(decay);
  };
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
  const Array& inputs = context.host("inputs");
  const Array& weights = context.host("weights");
  const Array& v = context.host("v");
  const auto multiply = [&, hidden = task.params.integer("hidden")](std::int64_t run,
                                                                    std::span<float> product) {
    const auto add = [&](double sign, std::int64_t first, std::int64_t end) {
      const auto part =
          product_over(inputs, weights, hidden, v.data<float>() + run * v.shape()[1], first, end);
      for (std::int64_t i = 0; i < weights.size(); ++i)
        product[i] += static_cast<float>(sign * part[i]);
    };
    std::ranges::fill(product, 0);
    add(1, 0, 32);
    for (std::int64_t start = 32; start < inputs.shape()[1]; start += 32) {
      add(1, start - 3, start + 32);
      add(-1, start - 3, start);
    }
  };
  const std::int64_t count = weights.size();
  return [=, gv = Mirror(context, context.output<float>("Gv"), v.shape()[0] * count)](Call& call) {
    gv.edit([=, run = call.index()](auto all) { multiply(run, all.subspan(run * count, count)); });
  };
}

// Runs the right kernel on an input that `spoil` has changed, and then restores that input.
Kernel with_spoiled_input(const std::string& name, Context& context, const Kernel& right,
                          const Mirror::Edit& spoil) {
  return [=, input = Mirror(context, context.input<float>(name), context.host(name).size()),
          kept = std::make_shared<std::vector<float>>()](Call& call) {
    input.edit([=](std::span<float> values) {
      kept->assign(values.begin(), values.end());
      spoil(values);
    });
    right(call);
    input.edit([=](std::span<float> values) { std::ranges::copy(*kept, values.begin()); });
  };
}

// Divides each stretch of 256 in a row of a by its own scale, and multiplies by the first one's.
Kernel takes_the_wrong_scale(const Case& task, Context& context, const Kernel& right) {
  return with_spoiled_input("a", context, right, [k = task.params.integer("k")](auto a) {
    const auto exponent_at = [&](std::int64_t i) {
      return std::ilogb(std::ranges::max(a.subspan(i, 256)));
    };
    for (std::int64_t at = 0; at < std::ssize(a); at += 256) {
      const int change = exponent_at(at - at % k) - exponent_at(at);
      for (float& value : a.subspan(at, 256)) value = std::ldexp(value, change);
    }
  });
}

Kernel rounds_v_to_11_bits(const Case& /*task*/, Context& context, const Kernel& right) {
  return with_spoiled_input("v", context, right, [](std::span<float> v) {
    for (float& value : v)
      value = std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x1000) & ~0x1FFFU);
  });
}

// Turns the phases of the pseudo-inverse, which are each node's last feature, as that would.
Kernel rounds_the_gram_matrix(const Case& /*task*/, Context& context, const Kernel& right) {
  const Array& channels = context.host("G");
  const auto turn = [&](std::int64_t run, std::span<float> features) {
    const workloads::ComplexMatrix g = workloads::channel_at(channels, run);
    const Eigen::MatrixXcf rounded = g.adjoint().lazyProduct(g).cast<std::complex<float>>();
    const workloads::ComplexMatrix rough =
        g.conjugate().lazyProduct(workloads::pseudo_inverse(rounded.cast<std::complex<double>>()));
    const workloads::ComplexMatrix exact = workloads::pseudo_inverse(g);
    const double deviation = workloads::random_weights({4, 4}, 0).normalisation.x_std[3];
    for (std::int64_t node = 0; node < g.size(); ++node) {
      const auto [user, ap] = std::div(node, std::int64_t{g.rows()});
      features[(run * g.size() + node) * kernels::kNodeFeatures + 3] +=
          static_cast<float>(std::arg(rough(ap, user) / exact(ap, user)) / deviation);
    }
  };
  return [=, features = Mirror(context, context.output<float>("features"),
                               channels.size() * kernels::kNodeFeatures)](Call& call) {
    right(call);
    features.edit(std::bind_front(turn, call.index()));
  };
}

class Shortcut : public testing::FaultTest {
 protected:
  Result measure_decay(const testing::Flags& flags, const AlteredDecay::Alteration& alter) {
    const AlteredDecay workload(alter);
    return measure(workload, spec_for(workload, request_for(flags)));
  }
  void expect_decay_shortcuts_caught(testing::Flags flags) {
    expect_failure(measure_decay(flags, copies_one_batch_row), "in the long memory check");
    expect_failure(measure_decay(flags, skips_five_steps), "in the long memory check");
    flags["observe_every"] = "1";
    try {
      measure_decay(flags, joins_passes);
      ADD_FAILURE() << "a kernel that stores only the last state was timed";
    } catch (const std::runtime_error& error) {
      EXPECT_TRUE(std::string(error.what()).starts_with("unfinished work: state[0, 0, 0]"));
    }
  }
  void expect_chunks_caught(testing::Flags flags) {
    flags.insert({{"net", "rnn"}, {"precision", "tf32"}});
    expect_caught<workloads::Curvature>(flags, "wrong answer", restarts_in_chunks);
  }
  void expect_wrong_scale_caught(const testing::Flags& flags) {
    expect_caught<workloads::Matmul>(flags, "in the mixed scales check", takes_the_wrong_scale);
  }
};

TEST_P(Shortcut, DecayCopiesABatchRowOrSkipsStepsOrStores) {
  expect_decay_shortcuts_caught({{"batch", "4"}, {"rows", "3"}, {"cols", "20"}});
}

TEST_P(Shortcut, ADecayKernelIsGivenOnlyTheStepsUpToTheNextObservation) {
  Shape lengths;
  const auto counts_steps = [&](Context& /*context*/, const Advance& right) -> Advance {
    return [&lengths, right](const kernels::Decay& decay) {
      lengths.push_back(decay.steps);
      right(decay);
    };
  };
  const Result result = measure_decay(
      {{"batch", "1"}, {"rows", "1"}, {"steps", "8"}, {"observe_every", "3"}}, counts_steps);
  EXPECT_EQ(result.status, Status::ok) << result.reason;
  lengths.resize(5);
  EXPECT_EQ(lengths, (Shape{1, 3, 3, 2, 3}));  // The first is the trial step of set-up.
}

TEST_P(Shortcut, AnUncheckedDecayKernelGetsNoTrialStep) {
  method.verify = false;
  const Result result =
      measure_decay({{"batch", "1"}, {"rows", "1"}, {"observe_every", "1"}}, joins_passes);
  EXPECT_TRUE(result.timings.has_value()) << result.reason;
  EXPECT_TRUE(result.checks.empty());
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
  if (testing::kSlowBuild) GTEST_SKIP() << "too slow under a sanitizer or an emulator";
  expect_caught<workloads::Curvature>(
      {{"shape", "784-500-250-100-30-10"}, {"precision", "tf32"}, {"batch", "16"}},
      "the part from Gv[0, 0]",
      testing::after_each_run("Gv", 0, std::int64_t{784} * 500,
                              [](auto gv, auto) { std::ranges::fill(gv, 0); }));
}

TEST_P(Shortcut, CurvatureUsesElevenBitsForFloat32) {
  expect_caught<workloads::Curvature>({{"batch", "32"}, {"hidden", "64"}}, "wrong answer",
                                      rounds_v_to_11_bits);
}

TEST_P(Shortcut, PrecodingKeepsItsGramMatrixInFloat32) {
  expect_caught<workloads::Precoding>({{"aps", "16"}, {"ues", "4"}, {"channels", "2"}},
                                      "in the close users check", rounds_the_gram_matrix);
}

BENCH_ON_EACH_DEVICE(Shortcut);

}  // namespace
}  // namespace bench
