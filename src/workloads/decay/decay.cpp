#include "workloads/decay/decay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "kernels/common/cpu_subnormals.hpp"
#include "kernels/decay/cpu.hpp"
#include "kernels/decay/cuda.hpp"
#include "platform/cuda/cuda.hpp"
#include "workloads/common.hpp"
#include "workloads/decay/reference.hpp"

namespace bench::workloads {
namespace {

// From 2^24 on, adding 1 to a float32 that counts the steps no longer changes it.
constexpr double kMostSteps = 1e7;
constexpr std::int64_t kMostTracedSteps = 100'000;
constexpr double kMostOutsidePasses = 100'000;

bool is_from_file(const Params& params) { return params.is_null("lambda"); }

Shape state_shape(const Params& params) {
  return {params.integer("batch"), params.integer("rows"), params.integer("cols")};
}

// The workload cuts the steps into passes, and does not trust a kernel to. The direction
// alternates, so that each pass starts with the part of the state that is still in the cache.
void run_passes(const kernels::Decay& whole, std::int64_t observe_every,
                const Decay::Advance& advance) {
  const std::int64_t stretch = observe_every > 0 ? observe_every : whole.steps;
  kernels::Decay pass = whole;
  for (std::int64_t done = 0; done < whole.steps; done += stretch) {
    pass.input = whole.input + done;
    pass.steps = std::min(stretch, whole.steps - done);
    advance(pass);
    pass.backwards = !pass.backwards;
    pass.follows_pass = true;
  }
}

// A kernel that saved up its passes and made them together could still end with the right state. So
// it is given one step, after which an element that the step moves must have moved.
void require_stored_state(kernels::Decay pass, const Decay::Advance& advance, Context& context) {
  const float before = context.host("state").data<float>()[0];
  const float after =
      before * context.host("lambda").data<float>()[0] + context.host("input").data<float>()[0];
  pass.steps = 1;
  advance(pass);
  float found = 0;
  context.copy(&found, pass.state, sizeof(float));
  if (found == before && std::abs(after - before) > 1e-3F * std::abs(before) + 1e-30F) {
    throw std::runtime_error(
        "unfinished work: state[0, 0, 0] is unchanged after a step, so the kernel does not store "
        "the states that --observe-every asks for");
  }
}

// An input that is never silent, as the timed one may be for long stretches. It adds up to about as
// much as the state starts with, so that each batch row's own start shows in the result. It keeps
// its sign for a few steps at a time, so that a few skipped steps do not cancel.
Array wandering_input(std::int64_t steps, const Random& random) {
  constexpr std::int64_t kStepsOfOneSign = 8;
  const double size = 0.5 / std::sqrt(static_cast<double>(kStepsOfOneSign * steps));
  Array input(DType::float32, {steps});
  for (std::int64_t t = 0; t < steps; ++t) {
    const double sign = random.bits(-1 - t / kStepsOfOneSign) % 2 == 0 ? 1 : -1;
    input.data<float>()[t] = static_cast<float>(sign * size * (0.5 + random.uniform(t)));
  }
  return input;
}

// Steps a copy of the first element alone, and reads it back each time.
std::vector<double> record_trace(const kernels::Decay& decay, const Decay::Advance& advance,
                                 Context& context) {
  kernels::Decay single{context.scratch<float>(1), decay.lambda, decay.input, 1, 1, 1};
  context.copy(single.state, decay.state, sizeof(float));
  std::vector<double> trace;
  for (std::int64_t t = 0; t < decay.steps; ++t, ++single.input) {
    advance(single);
    float value = 0;
    context.copy(&value, single.state, sizeof(float));
    trace.push_back(value);
  }
  return trace;
}

kernels::Decay whole_run(const Case& task, Context& context) {
  return {context.output<float>("state"), context.input<float>("lambda"),
          context.input<float>("input"),  context.host("state").size(),
          context.host("lambda").size(),  task.params.integer("steps")};
}

Kernel prepare_reference(const Case& task, Context& context) {
  const DecayInputs inputs{context.host("state"), context.host("lambda"), context.host("input")};
  if (task.params.flag("trace")) context.metric("trace", trace_in_float64(inputs));
  return
      [inputs, state = context.output<double>("state")](Call&) { decay_in_float64(inputs, state); };
}

}  // namespace

Description Decay::describe() const {
  Description description = complete(
      "decay", "Trace update of a spiking network: state = state * lambda + input[t]",
      {Parameter::extent("batch", "Independent copies of the state").defaults_to(128),
       Parameter::extent("rows", "Rows of the state and of lambda").defaults_to(64),
       Parameter::extent("cols", "Columns of the state and of lambda").defaults_to(2656),
       Parameter::integer("steps", "Time steps in a run").between(1, kMostSteps).defaults_to(6820),
       Parameter::integer("period", "The input is 1 where t mod this is 2")
           .between(1, kMostSteps)
           .defaults_to(10),
       Parameter::real("lambda", "Mean decay factor").between(-1, 1).defaults_to(0.9),
       Parameter::real("lambda_spread", "Each factor is uniform within this of it")
           .between(0, 1)
           .defaults_to(0.05),
       Parameter::integer("observe_every",
                          "Steps between writes of the whole state; 0 for only the end")
           .between(0, kMostSteps)
           .defaults_to(0)
           .as_variant(),
       Parameter::flag("trace", "Record state[0,0,0] at each step, untimed")});
  description.charts = {{.name = "trace",
                         .title = "Decay trace",
                         .guide = "The first element of the state, after each step.",
                         .x = {.label = "step"},
                         .y = {.source = "trace", .label = "state"}}};
  return description;
}

void Decay::adopt(const InputShapes& file, Params& params) const {
  const Shape state = file.shape("state", 3);
  params.set("batch", state[0]);
  params.set("rows", state[1]);
  params.set("cols", state[2]);
  params.set("steps", file.shape("input", 1)[0]);
  for (const char* replaced : {"period", "lambda", "lambda_spread"}) params.set(replaced, {});
}

void Decay::resolve(Params& params) const {
  if (params.flag("trace") && params.integer("steps") > kMostTracedSteps) {
    throw ImpossibleCase(fmt::format("--trace records at most {} steps", kMostTracedSteps));
  }
  if (is_from_file(params)) return;
  const double lambda = params.real("lambda");
  const double spread = params.real("lambda_spread");
  if (static_cast<float>(std::abs(lambda) + spread) > 1) {
    throw ImpossibleCase(fmt::format(
        "--lambda {} with --lambda-spread {} gives factors beyond 1, so the state would overflow",
        lambda, spread));
  }
}

Problem Decay::problem(const Case& task) const {
  const Params& params = task.params;
  const Shape cells{params.integer("rows"), params.integer("cols")};
  const Shape state = state_shape(params);
  const std::int64_t steps = params.integer("steps");
  const bool reference = task.impl == Impl::reference;

  Problem problem;
  problem.arrays = {{"state", DType::float32, state, reference ? Role::input : Role::in_place},
                    {"lambda", DType::float32, cells, Role::constant},
                    {"input", DType::float32, {steps}}};
  if (reference) problem.arrays.push_back({"state", DType::float64, state, Role::output});

  const auto elements = static_cast<double>(product(state));
  const auto every = static_cast<double>(params.integer("observe_every"));
  const double passes = every == 0 ? 1 : std::ceil(static_cast<double>(steps) / every);
  if (task.is_outside && params.flag("trace"))
    throw ImpossibleCase("--trace works only with the built-in implementations");
  if (task.is_outside && passes > kMostOutsidePasses) {
    throw ImpossibleCase(
        fmt::format("code from a file may be observed at most {:.0f} times; raise --observe-every",
                    kMostOutsidePasses));
  }
  problem.work.flops = 2 * elements * static_cast<double>(steps);
  problem.work.bytes =
      sizeof(float) *
      (passes * (2 * elements + static_cast<double>(product(cells))) + static_cast<double>(steps));
  const std::int64_t probe_floats =
      sum({product(cells), steps, is_from_file(params) ? product(state) : 0});
  problem.host_scratch_bytes = byte_count(DType::float32, {probe_floats});
  return problem;
}

void Decay::generate(const Case& task, const std::string& name, const Random& random,
                     Array& array) const {
  if (name == "lambda") {
    const double spread = task.params.real("lambda_spread");
    random.fill(array, task.params.real("lambda") - spread, task.params.real("lambda") + spread);
  } else if (name == "input") {
    const std::int64_t period = task.params.integer("period");
    auto* input = array.data<float>();
    for (std::int64_t t = 0; t < array.size(); ++t) input[t] = t % period == 2 ? 1 : 0;
  } else {
    random.fill(array, -1, 1);
  }
}

Kernel Decay::prepare(const Case& task, Context& context) const {
  const bool flushed = task.device == DeviceKind::cpu && kernels::cpu::FlushSubnormals::available();
  context.metric("subnormals", flushed ? "flushed" : "kept");
  if (task.impl == Impl::reference) return prepare_reference(task, context);

  const kernels::Decay decay = whole_run(task, context);
  const Advance advance = choose_kernel(task, context);
  if (task.params.flag("trace")) context.metric("trace", record_trace(decay, advance, context));
  const std::int64_t every = task.params.integer("observe_every");
  if (every > 0 && context.verifies()) require_stored_state(decay, advance, context);
  return [advance, decay, every](Call&) { run_passes(decay, every, advance); };
}

// The code is called once for each pass, with that pass's stretch of the input.
Kernel Decay::prepare_outside(const Case& task, Context& context, OutsideCode& code) const {
  ArrayViews views = views_of(problem(task), context);
  ArrayView& input = *std::ranges::find(views, "input", &ArrayView::name);
  Params params = task.params;
  const auto bind = [&](const kernels::Decay& pass) {
    input.data = pass.input;
    input.shape = {pass.steps};
    params.set("steps", pass.steps);
    return code.bind(views, params);
  };
  const kernels::Decay decay = whole_run(task, context);
  const std::int64_t every = task.params.integer("observe_every");
  if (every > 0 && context.verifies()) {
    const auto advance = [&](const kernels::Decay& pass) {
      bind(pass)();
      code.collect();
    };
    require_stored_state(decay, advance, context);
  }
  std::vector<std::function<void()>> passes;
  run_passes(decay, every, [&](const kernels::Decay& pass) { passes.push_back(bind(pass)); });
  return [passes, &code](Call&) {
    for (const auto& pass : passes) {
      pass();
      if (passes.size() > 1) code.collect();
    }
  };
}

Decay::Advance Decay::choose_kernel(const Case& task, Context& context) const {
  const bool tuned = task.impl == Impl::tuned;
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda) {
      auto* kernel = tuned ? kernels::cuda::decay_tuned : kernels::cuda::decay_baseline;
      return [kernel, stream = context.stream()](const auto& decay) { kernel(decay, stream); };
    }
  }
  auto* kernel = tuned ? kernels::cpu::decay_tuned : kernels::cpu::decay_baseline;
  return [kernel, threads = context.threads()](const auto& decay) { kernel(decay, threads); };
}

void Decay::verify(const Case& /*task*/, Verifier& verifier) const { verify_decay(verifier); }

bool Decay::estimate_rounding(const Case& /*task*/, RoundingErrors& errors) const {
  estimate_decay_rounding(errors);
  return true;
}

// At the usual lambda the state forgets all but its last few hundred steps, so a kernel that
// skipped the rest would pass. With lambda within 1/steps of 1, every step shows in the result.
std::vector<Probe> Decay::probes(const Case& task) const {
  // In longer runs such a lambda moves the state by a few float32 roundings a step, whose bias
  // would fail a right kernel. A lambda of exactly 1 remembers just as well.
  constexpr std::int64_t kLongestWithSpread = 1 << 15;
  const std::int64_t steps = task.params.integer("steps");
  Array lambda(DType::float32, {task.params.integer("rows"), task.params.integer("cols")});
  const double reach = steps <= kLongestWithSpread ? 1 / static_cast<double>(steps) : 0;
  Random(task.seed, "long memory").fill(lambda, 1 - reach, 1);

  std::vector<Probe> probes(1);
  probes[0].name = "long memory";
  probes[0].tolerance = 1e-3;
  probes[0].inputs.emplace("lambda", std::move(lambda));
  probes[0].inputs.emplace("input", wandering_input(steps, Random(task.seed, "long input")));

  if (is_from_file(task.params)) {  // Its state may be so large that the steps vanish beside it.
    Array state(DType::float32, state_shape(task.params));
    Random(task.seed, "state").fill(state, -1, 1);
    probes[0].inputs.emplace("state", std::move(state));
  }
  return probes;
}

}  // namespace bench::workloads
