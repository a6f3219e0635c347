#include "workloads/precoding/precoding.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/common/integer.hpp"
#include "text/units.hpp"
#include "workloads/common.hpp"
#include "workloads/precoding/channels.hpp"
#include "workloads/precoding/plans.hpp"
#include "workloads/precoding/reference.hpp"

namespace bench::workloads {
namespace {

using kernels::CellSizes;
using kernels::kNodeFeatures;
using kernels::kNodeOutputs;

constexpr const char* kPublishedWidths = "4-16-16-32-32-16-16";
constexpr std::int64_t kMostAps = 4096;
constexpr std::int64_t kFewestUes = 2;

CellSizes cell_of(const Params& params) {
  return {params.integer("batch"), params.integer("aps"), params.integer("ues")};
}

Shape widths_of(const Params& params) {
  Shape widths = parse_widths("--widths", params.text("widths"), kWidestLayer, kMostLayers + 1);
  if (widths.front() != kNodeFeatures) {
    throw InputError("--widths: the first must be 4, which is how many features a node has");
  }
  return widths;
}

PrecodingWeights weights_for(const Case& task) {
  if (task.params.is_null("weights")) return random_weights(widths_of(task.params), task.seed);
  return read_weights(task.params.text("weights"));
}

// For one channel, by the cheapest way known: the folded layers.
double fmas_of(CellSizes size, const Shape& widths) {
  std::int64_t per_node = 6 * size.ues + widths.back() * kNodeOutputs;
  for (std::size_t i = 1; i < widths.size(); ++i) {
    per_node += widths[i - 1] * (2 * widths[i - 1] + 3 * widths[i] + 2 * (size.aps + size.ues - 2));
  }
  return static_cast<double>(per_node) * static_cast<double>(size.nodes());
}

std::string decibels(const Finding& finding, const std::string& name) {
  const auto found = finding.metrics.find(name);
  return found == finding.metrics.end() ? "-"
                                        : fmt::format("{:.2f} dB", std::get<double>(found->second));
}

}  // namespace

Description Precoding::describe() const {
  const auto count = [](const char* name, const char* default_value, const char* help) {
    return Parameter::integer(name, help).between(kFewestUes, kMostAps).defaults_to(default_value);
  };
  return complete(
      "precoding", "A cell-free MIMO precoder from a graph transformer (OLP-GNN)",
      {count("aps", "64", "Access points"),
       count("ues", "18", "Users, at most as many as access points"),
       Parameter::choice("environment", "How channels are generated", environment_names())
           .defaults_to("urban"),
       Parameter::extent("channels", "Distinct channels, taken in turn").defaults_to(16),
       Parameter::extent("batch", "Channels a run").defaults_to(1),
       Parameter::file("weights",
                       "Trained weights and their normalisation, as .npz [seeded random]"),
       Parameter::text("widths",
                       fmt::format("The layers of random weights [{}]", kPublishedWidths))});
}

void Precoding::adopt(const InputShapes& file, Params& params) const {
  const std::size_t rank = file.rank("G");
  if (rank != 2 && rank != 3) {
    throw InputError(
        fmt::format("G must be [channels, aps, ues] or [aps, ues], but its rank is {}", rank));
  }
  Shape g = file.shape("G", rank);
  if (g.size() == 2) g.insert(g.begin(), 1);
  if (g[2] < kFewestUes || g[2] > g[1] || g[1] > kMostAps) {
    throw InputError(fmt::format(
        "G has M = {} access points (aps) and K = {} users (ues), but needs 2 <= K <= M <= {}",
        g[1], g[2], kMostAps));
  }
  params.set("channels", g[0]);
  params.set("aps", g[1]);
  params.set("ues", g[2]);
  params.set("environment", {});
}

void Precoding::resolve(Params& params) const {
  if (!params.is_null("weights")) {
    const Shape found = read_weights(params.text("weights")).widths();
    if (!params.is_null("widths") && widths_of(params) != found) {
      throw InputError(fmt::format("--widths {} conflicts with {}, whose widths are {}",
                                   params.text("widths"), params.text("weights"),
                                   format_widths(found)));
    }
    params.set("widths", format_widths(found));
  }
  params.set("widths",
             params.is_null("widths") ? kPublishedWidths : format_widths(widths_of(params)));
  if (const CellSizes size = cell_of(params); size.ues > size.aps) {
    throw ImpossibleCase(fmt::format(
        "--ues {} is more than --aps {}: a precoder needs an access point for each user", size.ues,
        size.aps));
  }
}

Problem Precoding::problem(const Case& task) const {
  const CellSizes size = cell_of(task.params);
  const Shape widths = widths_of(task.params);
  const std::int64_t distinct = task.params.integer("channels");
  const bool reference = task.impl == Impl::reference;
  Problem problem;
  problem.cycle = kernels::ceil_div(distinct, size.channels);
  // The last batch goes round to the first channels.
  const auto in_batches = [&](const char* name, DType dtype, std::int64_t rows,
                              std::int64_t columns, Role role) {
    return ArraySpec{.name = name,
                     .dtype = dtype,
                     .shape = {problem.cycle * size.channels, rows, columns},
                     .role = role,
                     .sliced = true,
                     .distinct = Shape{distinct, rows, columns}};
  };
  const DType real = reference ? DType::float64 : DType::float32;
  problem.arrays = {in_batches("G", DType::complex64, size.aps, size.ues, Role::input),
                    in_batches("features", real, size.nodes(), kNodeFeatures, Role::output),
                    in_batches("network_output", real, size.nodes(), kNodeOutputs, Role::output),
                    in_batches("delta", reference ? DType::complex128 : DType::complex64, size.aps,
                               size.ues, Role::output),
                    {"precoder", DType::complex128, {distinct, size.aps, size.ues}, Role::derived},
                    {"sinr_db", DType::float64, {distinct, size.ues}, Role::derived}};
  problem.work.flops = 2 * fmas_of(size, widths) * static_cast<double>(size.channels);
  problem.work.bytes = static_cast<double>(
      byte_count(DType::float32, {size.all_nodes(), 2 + kNodeFeatures + kNodeOutputs + 2}));
  problem.tolerance = 1e-3;

  const std::int64_t widest = *std::max_element(widths.begin(), widths.end());
  problem.scratch_bytes = precoding_scratch_bytes(task, size, widths);
  // The reference holds about eight matrices of a layer for each channel in hand. Growing, folding
  // and checking the weights takes a few copies of them.
  const std::int64_t in_hand = std::min<std::int64_t>(distinct, task.threads);
  problem.host_scratch_bytes = sum(
      {3 * precoding_weight_bytes(widths),
       byte_count(DType::float64, {in_hand, 8 * size.nodes() * (widest + 2) + size.aps * size.aps}),
       reference ? byte_count(DType::float64, {size.all_nodes(), kNodeOutputs}) : 0});
  return problem;
}

void Precoding::generate(const Case& task, const std::string& /*name*/, const Random& random,
                         Array& array) const {
  draw_channels(task.params.text("environment"), random, array);
}

Kernel Precoding::prepare(const Case& task, Context& context) const {
  require_usable(context.host("G"), task.params.integer("channels"));
  const CellSizes size = cell_of(task.params);
  const PrecodingWeights weights = weights_for(task);
  context.metric("weights_source", task.params.is_null("weights") ? "random" : "file");
  if (task.impl == Impl::reference) return reference_precoding(weights, size.channels, context);

  using Stored = kernels::Complex<float>;
  const kernels::Precoding first{
      size,
      reinterpret_cast<const Stored*>(context.input<std::complex<float>>("G")),
      context.output<float>("features"),
      context.output<float>("network_output"),
      reinterpret_cast<Stored*>(context.output<std::complex<float>>("delta")),
      weights.normalisation};
  const kernels::PrecodingPlan plan = precoding_plan(task, size, weights, context);
  context.metric("algorithm", plan.name);
  std::vector<std::function<void()>> candidates;
  // On a GPU the stages overlap, so an inference is timed between the other two.
  for (const auto& infer : plan.inferences) {
    candidates.emplace_back([&] {
      plan.preprocess(first);
      infer(first);
      plan.postprocess(first);
    });
  }
  return [first, plan, infer = plan.inferences[context.fastest(candidates)]](Call& call) {
    const kernels::Precoding run =
        first.from_channel(call.index() * first.channels, first.channels);
    call.stage("preprocess");
    plan.preprocess(run);
    call.stage("inference");
    infer(run);
    call.stage("postprocess");
    plan.postprocess(run);
  };
}

Kernel Precoding::prepare_outside(const Case& task, Context& context, OutsideCode& code) const {
  require_usable(context.host("G"), task.params.integer("channels"));
  return bind_each_run(problem(task), task.params, context, code,
                       keep_weights(weights_for(task).by_name(), context));
}

void Precoding::derive(const Case& task, Derivation& run) const {
  derive_precoders(weights_for(task).normalisation, !task.params.is_null("weights"), run);
}

void Precoding::verify(const Case& task, Verifier& verifier) const {
  verify_precoding(weights_for(task), task.params.integer("channels"), verifier);
}

std::vector<Probe> Precoding::probes(const Case& task) const {
  const Problem declared = problem(task);
  const ArraySpec& spec = declared.arrays.front();
  Array channels(spec.dtype, spec.file_shape());
  draw_close_users(Random(task.seed, "close users"), channels);
  std::vector<Probe> probes;
  probes.push_back({"close users", declared.tolerance, {}});
  probes.back().inputs.emplace(spec.name, resized(channels, spec.shape));
  return probes;
}

std::vector<Summary> Precoding::summarise(const std::vector<Finding>& findings) const {
  if (findings.empty()) return {};
  Summary summary{
      "Channels a second", {"aps x ues", "channels", "batch", "case", "channels/s"}, {}, {}};
  const bool trained = !findings.front().params.is_null("weights");
  if (trained) {
    summary.title += ", and the lowest SINR of any user beside zero forcing's";
    summary.columns.insert(summary.columns.end(), {"min SINR", "zero forcing"});
  } else {
    summary.notes = {
        "The weights are random, so the precoders mean nothing. Give --weights for the SINR."};
  }
  for (const Finding& finding : findings) {
    const Params& params = finding.params;
    const CellSizes size = cell_of(params);
    const std::string source = params.is_null("environment") ? "given" : params.text("environment");
    auto& row = summary.rows.emplace_back();
    row = {fmt::format("{} x {}", size.aps, size.ues),
           fmt::format("{} {}", params.integer("channels"), source), std::to_string(size.channels),
           finding.conditions,
           format_number(static_cast<double>(size.channels) / finding.median_s.value_or(NAN))};
    if (trained)
      row.insert(row.end(),
                 {decibels(finding, "min_sinr_db"), decibels(finding, "zero_forcing_min_sinr_db")});
  }
  return {summary};
}

}  // namespace bench::workloads
