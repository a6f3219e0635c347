#include "workloads/spikes/spikes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/spikes/cpu.hpp"
#include "kernels/spikes/cuda.hpp"
#include "platform/cuda/cuda.hpp"
#include "workloads/common.hpp"
#include "workloads/spikes/record.hpp"
#include "workloads/spikes/reference.hpp"

namespace bench::workloads {
namespace {

using kernels::SpikeSizes;

constexpr double kMostLabels = 1 << 20;

SpikeSizes sizes_of(const Params& params) {
  return {params.integer("samples"), params.integer("steps"), params.integer("neurons"),
          params.integer("labels")};
}

SpikeLayout layout_of(const Params& params) {
  return from_name<SpikeLayout>(params.text("layout"));
}

// A run need not read when spikes happened, nor, as COO is sorted, which sample each is in.
Work work_of(SpikeLayout layout, const SpikeSizes& size, std::int64_t spikes) {
  const LayoutCost cost = layout_cost(layout, size);
  const auto count = static_cast<double>(spikes);
  const double record_bytes = layout == SpikeLayout::coo ? 9 * count
                              : layout == SpikeLayout::events
                                  ? static_cast<double>(cost.bytes_per_spike) * count
                                  : static_cast<double>(cost.fixed_bytes);
  const auto counts = static_cast<double>(size.samples * size.neurons);
  const auto rates = static_cast<double>(size.neurons * size.labels);
  return {count + 4 * counts + 5 * rates, record_bytes + 4 * counts + 12 * rates};
}

std::int64_t working_bytes(const SpikeSizes& size, Impl impl) {
  const std::int64_t scores = impl == Impl::baseline ? size.samples * size.labels : 0;
  return 8 * ((size.labels + 1) * (size.neurons + 2) + size.samples + scores);
}

void generate_spikes(double density, const Random& random, Array& array) {
  const auto below = static_cast<std::uint64_t>(std::ldexp(density, 32));
  auto* slots = array.data<std::uint8_t>();
  const std::int64_t count = array.size();
#pragma omp parallel for if (count > 1 << 16)
  for (std::int64_t i = 0; i < count; i += 2) {
    const std::uint64_t bits = random.bits(i / 2);
    slots[i] = bits >> 32 < below ? 1 : 0;
    if (i + 1 < count) slots[i + 1] = (bits & UINT32_MAX) < below ? 1 : 0;
  }
}

// A third of the neurons always fire, and a third in half of the steps.
void generate_busy_spikes(const Random& random, Array& array) {
  generate_spikes(0.5, random, array);
  const std::int64_t neurons = array.shape()[2];
  auto* slots = array.data<std::uint8_t>();
#pragma omp parallel for if (array.size() > 1 << 16)
  for (std::int64_t row = 0; row < array.size(); row += neurons) {
    for (std::int64_t n = 0; n < neurons; n += 3) slots[row + n] = 1;
    for (std::int64_t n = 2; n < neurons; n += 3) slots[row + n] = 0;
  }
}

void normalise_rows(Array& array) {
  const std::int64_t width = array.shape()[1];
  auto* values = array.data<float>();
  for (float* row = values; row != values + array.size(); row += width) {
    const double total = std::accumulate(row, row + width, 0.0);
    for (std::int64_t i = 0; i < width; ++i) row[i] = static_cast<float>(row[i] / total);
  }
}

// Builds the record in the case's layout, and reports what that took.
kernels::SpikeRecord place_record(const Case& task, Context& context) {
  const SpikeSizes size = sizes_of(task.params);
  const SpikeLayout layout = layout_of(task.params);
  const Array& dense = context.host("spikes");
  const std::int64_t spikes = count_spikes(dense);
  const LayoutCost cost = layout_cost(layout, size);
  if (task.params.is_null("density")) context.reserve(product({spikes, cost.bytes_per_spike}));
  context.set_work(work_of(layout, size, spikes));

  std::vector<Array> arrays;
  double encode_s = 0;
  std::int64_t bytes = dense.size();
  if (layout != SpikeLayout::dense) {
    encode_s = context.time([&] { arrays = encode(layout, dense); });
    bytes = 0;
    for (const Array& array : arrays) bytes += std::ssize(array.bytes());
  }
  const auto slots = static_cast<double>(dense.size());
  context.metric("spikes", spikes);
  context.metric("encode_s", encode_s);
  context.metric("storage_bytes", bytes);
  context.metric("storage_ratio", static_cast<double>(bytes) / slots);
  if (cost.bytes_per_spike > 0) {
    const double spare = std::max(0.0, 1 - static_cast<double>(cost.fixed_bytes) / slots);
    context.metric("break_even_density", spare / static_cast<double>(cost.bytes_per_spike));
  }
  if (layout == SpikeLayout::dense)
    return kernels::DenseSpikes{context.input<std::uint8_t>("spikes")};
  return store(layout, std::move(arrays), context);
}

Kernel prepare_reference(const Case& task, const kernels::SpikeRecord& record, Context& context) {
  const SpikeState state{context.host("labels"), context.host("assignments"),
                         context.host("proportions"), context.host("rates"),
                         task.params.real("alpha")};
  const SpikeAnswers answers{context.output<std::int32_t>("all_activity"),
                             context.output<std::int32_t>("proportion_weighting"),
                             context.output<std::int32_t>("assignments"),
                             context.output<double>("proportions"),
                             context.output<double>("rates")};
  return [record, state, answers, size = sizes_of(task.params), threads = context.threads(),
          counts = context.output<std::int32_t>("counts")](Call&) {
    kernels::cpu::count_spikes_baseline(record, size, counts, threads);
    read_out_in_float64(state, counts, answers);
  };
}

kernels::Readout bind_readout(const Case& task, Context& context) {
  const SpikeSizes size = sizes_of(task.params);
  return {
      size,
      task.params.real("alpha"),
      context.input<std::int32_t>("labels"),
      context.input<std::int32_t>("assignments"),
      context.input<float>("proportions"),
      context.input<float>("rates"),
      context.output<std::int32_t>("counts"),
      context.output<std::int32_t>("all_activity"),
      context.output<std::int32_t>("proportion_weighting"),
      context.output<std::int32_t>("assignments"),
      context.output<float>("proportions"),
      context.output<float>("rates"),
      {context.scratch<std::int32_t>(size.labels + 1), context.scratch<std::int32_t>(size.neurons)},
      {context.scratch<std::int32_t>(size.labels + 1), context.scratch<std::int32_t>(size.samples)},
      context.scratch<float>(size.neurons),
      context.scratch<std::int64_t>(size.labels * size.neurons),
      context.scratch<std::int32_t>(size.labels),
      context.scratch<std::int32_t>(size.labels),
      task.impl == Impl::baseline ? context.scratch<double>(size.samples * size.labels) : nullptr};
}

}  // namespace

Description Spikes::describe() const {
  Description description = complete(
      "spikes", "Read-out of a spike record, stored dense or sparse",
      {Parameter::extent("samples", "Samples in the record").defaults_to(1500),
       Parameter::extent("steps", "Time steps a sample").defaults_to(500),
       Parameter::extent("neurons", "Neurons").defaults_to(500),
       Parameter::integer("labels", "Classes that a sample can belong to")
           .between(1, kMostLabels)
           .defaults_to(10),
       Parameter::real("density", "Share of the slots that hold a spike")
           .between(0, 1)
           .defaults_to(0.03),
       Parameter::real("alpha", "How much of the old rates is kept").between(0, 1).defaults_to(1),
       Parameter::choice("layout", "How the record is stored", names_of<SpikeLayout>())
           .defaults_to("all")
           .as_variant()});
  description.survey = {"memory",
                        "Only build the records and compare their sizes, over 19 densities",
                        {{"samples", "300"}, {"density", "0.005:0.095:0.005"}}};
  description.charts = {
      {.name = "storage",
       .title = "Storage",
       .guide = "The size of a spike record in each layout.",
       .x = {.source = "density", .label = "density", .unit = "%"},
       .y = {.source = "storage_bytes", .label = "size", .unit = "B"},
       .curves = {"layout", "samples", "steps", "neurons"},
       .landmark = {{"break_even_density", "breaks even with dense at a density of"}}}};
  return description;
}

void Spikes::adopt(const InputShapes& file, Params& params) const {
  const Shape record = file.shape("spikes", 3);
  params.set("samples", record[0]);
  params.set("steps", record[1]);
  params.set("neurons", record[2]);
  params.set("density", {});
  for (const char* name : {"rates", "proportions"}) {
    if (file.contains(name)) params.set("labels", file.shape(name, 2)[1]);
  }
}

Problem Spikes::problem(const Case& task) const {
  const SpikeSizes size = sizes_of(task.params);
  const SpikeLayout layout = layout_of(task.params);
  const bool dense = layout == SpikeLayout::dense;
  if (task.is_outside && !dense) throw ImpossibleCase("code from a file gets only --layout dense");
  const Shape record{size.samples, size.steps, size.neurons};
  const Shape by_label{size.neurons, size.labels};
  const DType real = task.impl == Impl::reference ? DType::float64 : DType::float32;
  const auto labels_from = [&](double lowest) {
    return Bounds{lowest, static_cast<double>(size.labels - 1),
                  "there are " + std::to_string(size.labels) + " labels (see --labels)"};
  };

  Problem problem;
  problem.arrays = {
      {"spikes", DType::boolean, record, dense ? Role::input : Role::source},
      {"labels", DType::int32, {size.samples}, Role::input, true, false, labels_from(0)},
      {"assignments", DType::int32, {size.neurons}, Role::input, true, false, labels_from(-1)},
      {"proportions", DType::float32, by_label, Role::input, true},
      {"rates", DType::float32, by_label, Role::input, true},
      {"counts", DType::int32, {size.samples, size.neurons}, Role::output},
      {"all_activity", DType::int32, {size.samples}, Role::output},
      {"proportion_weighting", DType::int32, {size.samples}, Role::output},
      {"assignments", DType::int32, {size.neurons}, Role::output},
      {"proportions", real, by_label, Role::output},
      {"rates", real, by_label, Role::output}};

  // The spikes of a user's record are counted, and memory for them reserved, once it has been read.
  const double density = task.params.is_null("density") ? 0 : task.params.real("density");
  const auto spikes =
      static_cast<std::int64_t>(std::min(density * static_cast<double>(product(record)), 0x1p62));
  const std::int64_t encoded_bytes = dense ? 0 : layout_cost(layout, size).bytes(spikes);
  problem.work = work_of(layout, size, spikes);
  problem.scratch_bytes = sum({encoded_bytes, working_bytes(size, task.impl)});
  // The probe has a record in both forms. Beside a GPU, the host has a copy of the stored one.
  const std::int64_t stored_copies = task.device == DeviceKind::cpu ? 1 : 2;
  problem.host_scratch_bytes =
      sum({product({encoded_bytes, stored_copies}), dense ? 0 : product(record),
           byte_count(DType::int32, {size.samples, size.neurons}),
           2 * byte_count(DType::float64, by_label)});
  return problem;
}

void Spikes::generate(const Case& task, const std::string& name, const Random& random,
                      Array& array) const {
  if (name == "spikes") return generate_spikes(task.params.real("density"), random, array);
  if (array.dtype() == DType::int32) {
    return random.fill(array, 0, static_cast<double>(task.params.integer("labels") - 1));
  }
  random.fill(array, 0.01, 1);
  if (name == "proportions") normalise_rows(array);
}

Kernel Spikes::prepare(const Case& task, Context& context) const {
  const kernels::SpikeRecord record = place_record(task, context);
  if (task.impl == Impl::reference) return prepare_reference(task, record, context);
  const kernels::Readout readout = bind_readout(task, context);
  const bool tuned = task.impl == Impl::tuned;
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda) {
      auto* kernel = tuned ? kernels::cuda::spikes_tuned : kernels::cuda::spikes_baseline;
      return [=, stream = context.stream()](Call&) { kernel(record, readout, stream); };
    }
  }
  auto* kernel = tuned ? kernels::cpu::spikes_tuned : kernels::cpu::spikes_baseline;
  return [=, threads = context.threads()](Call&) { kernel(record, readout, threads); };
}

Kernel Spikes::prepare_outside(const Case& task, Context& context, OutsideCode& code) const {
  place_record(task, context);
  return Workload::prepare_outside(task, context, code);
}

void Spikes::verify(const Case& task, Verifier& verifier) const {
  verify_spikes(task.params.real("alpha"), verifier);
}

// At the usual density no count outgrows a byte, so where the layout's size allows, the record is
// replaced by a busy one. Otherwise it is the timed record moved along by one slot, which has as
// many spikes, so that counts cannot be worked out beforehand.
std::vector<Probe> Spikes::probes(const Case& task) const {
  const SpikeLayout layout = layout_of(task.params);
  const bool is_busy = layout_cost(layout, sizes_of(task.params)).bytes_per_spike == 0;
  if (!is_busy && task.params.is_null("density")) return {};
  const Problem declared = problem(task);
  std::vector<Probe> probes;
  Probe& probe =
      probes.emplace_back(Probe{is_busy ? "busy neurons" : "moved spikes", declared.tolerance, {}});
  for (const ArraySpec& spec : declared.arrays) {
    if (!spec.is_given()) continue;
    Array& array = probe.inputs.try_emplace(spec.name, spec.dtype, spec.shape).first->second;
    if (spec.name != "spikes") {
      generate(task, spec.name, Random(task.seed, probe.name + spec.name), array);
    } else if (is_busy) {
      generate_busy_spikes(Random(task.seed, probe.name), array);
    } else {
      generate(task, spec.name, Random(task.seed, spec.name), array);
      std::rotate(array.bytes().begin(), array.bytes().begin() + 1, array.bytes().end());
    }
  }
  if (layout != SpikeLayout::dense) probe.stored = encode(layout, probe.inputs.at("spikes"));
  return probes;
}

}  // namespace bench::workloads
