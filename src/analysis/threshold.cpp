#include "analysis/threshold.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/identity.hpp"

namespace bench::analysis {
namespace {

bool is_number(const Value& value) {
  return std::holds_alternative<std::int64_t>(value) || std::holds_alternative<double>(value);
}

bool has_name(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::string rival_id(const CaseSpec& spec, Between between) {
  return to_string(field_of(spec, name_of(between)));
}

// Equal for the cases that may be set against each other.
std::string pairing_key(CaseSpec spec, Between between) {
  if (between == Between::device) return task_key(spec);
  if (between == Between::impl) spec.impl = {};
  if (between == Between::threads) spec.settings.threads.reset();
  return key_with_id(spec);
}

// Whether two results have settings that can be compared. Two sets of cores may differ in their
// thread counts, as long as that count is not being swept.
bool go_together(const std::vector<Result>& results, const Pair& pair,
                 const std::vector<std::size_t>& on_a) {
  for (const char* name : {"threads", "transfer"}) {
    const Value a = field_of(results[pair.first].spec, name);
    const Value b = field_of(results[pair.second].spec, name);
    if (a == Value() || b == Value() || a == b) continue;
    const auto differs = [&](std::size_t i) { return field_of(results[i].spec, name) != a; };
    if (std::any_of(on_a.begin(), on_a.end(), differs)) return false;
  }
  return true;
}

struct Figure {
  double value = 0;
  Interval interval;
};

std::optional<Figure> cost_of(const Result& result, Cost by) {
  if (!result.timings) return std::nullopt;
  if (by == Cost::time) {
    const Statistics& time = result.timings->host_time_s;
    // One sample has no interval, but is not exact either.
    return Figure{time.median,
                  time.ci95.value_or(Interval{0.95 * time.median, 1.05 * time.median})};
  }
  const std::optional<Statistics> energy = energy_statistics(result);
  if (!energy) {
    throw InputError("there is no energy for " + full_name(result.spec) + ": " +
                     why_no_energy(result));
  }
  // The two sides are read by different sensors, each of which may be off by this much.
  constexpr double kSensorError = 0.05;
  return Figure{energy->median,
                {energy->ci95->low * (1 - kSensorError), energy->ci95->high * (1 + kSensorError)}};
}

struct Candidate {
  SweepAxis over;
  std::vector<Value> values;  // One for each case.
  bool swept = false;
};

std::vector<Candidate> numeric_axes(const std::vector<const CaseSpec*>& specs,
                                    const std::vector<Parameter>& declared) {
  std::vector<Candidate> axes;
  for (const auto& [name, ignored] : specs.front()->params.entries()) {
    std::vector<Value> values;
    values.reserve(specs.size());
    for (const CaseSpec* spec : specs) values.push_back(field_of(*spec, name));
    const auto first = std::find_if(values.begin(), values.end(), is_number);
    if (first == values.end()) continue;
    const bool swept = std::any_of(values.begin(), values.end(), [&](const Value& value) {
      return is_number(value) && value != *first;
    });
    const auto twin = std::find_if(axes.begin(), axes.end(),
                                   [&](const Candidate& axis) { return axis.values == values; });
    if (swept && twin != axes.end()) {
      twin->over.members.push_back(name);
    } else {
      axes.push_back({{name, {name}}, values, swept});
    }
  }
  for (const Parameter& shorthand : declared) {
    for (Candidate& axis : axes) {
      if (axis.over.members.size() > 1 && has_name(shorthand.sets, axis.over.name))
        axis.over.name = shorthand.name;
    }
  }
  return axes;
}

// Counted from 1, so that an option which was not given comes before all that were.
std::ptrdiff_t position_in(const std::vector<std::string>& option_order, const std::string& name) {
  return option_order.rend() - std::find(option_order.rbegin(), option_order.rend(), name);
}

}  // namespace

std::vector<Rival> rivals_among(const std::vector<const CaseSpec*>& specs, Between between) {
  std::vector<Rival> rivals;
  for (const CaseSpec* spec : specs) {
    const std::string id = rival_id(*spec, between);
    if (id.empty() || std::ranges::count(rivals, id, &Rival::id) > 0) continue;
    Rival& rival = rivals.emplace_back(Rival{id, id});
    if (between == Between::device) rival.detail = spec->device.name;
    if (between == Between::impl && spec->impl.source) rival.detail = spec->impl.source->path;
    if (between == Between::threads) rival.label = format_count(spec->threads(), "thread");
  }
  return rivals;
}

Between what_varies(const std::vector<const CaseSpec*>& specs) {
  for (const Between between : {Between::device, Between::impl, Between::threads}) {
    if (rivals_among(specs, between).size() > 1) return between;
  }
  return Between::device;
}

bool takes_part(const CaseSpec& spec, const Rivals& rivals) {
  const std::string id = rival_id(spec, rivals.between);
  return id == rivals.a.id || id == rivals.b.id;
}

std::vector<Pair> pair_up(const std::vector<Result>& results, const Rivals& rivals) {
  std::map<std::string, std::vector<std::size_t>> on_a;
  std::map<std::string, std::vector<std::size_t>> on_b;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const CaseSpec& spec = results[i].spec;
    if (!takes_part(spec, rivals)) continue;
    auto& side = rival_id(spec, rivals.between) == rivals.a.id ? on_a : on_b;
    side[pairing_key(spec, rivals.between)].push_back(i);
  }
  std::vector<Pair> pairs;
  for (const auto& [key, firsts] : on_a) {
    for (const std::size_t first : firsts) {
      for (const std::size_t second : on_b[key]) {
        if (go_together(results, {first, second}, firsts)) pairs.emplace_back(first, second);
      }
    }
  }
  std::sort(pairs.begin(), pairs.end());
  return pairs;
}

ThresholdPoint compare_pair(const Result& a, const Result& b, Cost by) {
  const std::optional<Figure> on_a = cost_of(a, by);
  const std::optional<Figure> on_b = cost_of(b, by);
  ThresholdPoint found;
  if (on_a) found.a = on_a->value;
  if (on_b) found.b = on_b->value;
  if (a.status == Status::failed || b.status == Status::failed) found.winner = Winner::failed;
  if (!on_a || !on_b) return found;

  const bool tie = on_a->interval.overlaps(on_b->interval);
  found.winner = tie ? Winner::tie : *found.b < *found.a ? Winner::b : Winner::a;
  if (found.winner == Winner::b && by == Cost::time && a.spec.device.id != b.spec.device.id) {
    const double calls = (b.timings->setup_s - a.timings->setup_s) / (*found.a - *found.b);
    found.payback_calls = std::llround(std::ceil(std::clamp(calls * (1 - 1e-9), 0.0, 1e18)));
  }
  return found;
}

Pick choose(std::vector<PickCandidate> candidates, Cost by) {
  Pick pick{by, std::move(candidates)};
  const PickCandidate* cheapest = nullptr;
  for (PickCandidate& candidate : pick.candidates) {
    const std::optional<Figure> cost = cost_of(candidate.result, by);
    if (!cost) continue;
    candidate.cost = cost->value;
    if (cheapest == nullptr || candidate.cost < cheapest->cost) cheapest = &candidate;
  }
  if (cheapest == nullptr) return pick;
  for (std::size_t i = 0; i < pick.candidates.size(); ++i) {
    if (compare_pair(pick.candidates[i].result, cheapest->result, by).winner != Winner::tie)
      continue;
    pick.tie = pick.chosen.has_value();
    if (!pick.chosen) pick.chosen = i;
  }
  return pick;
}

SweepAxis find_axis(const std::vector<const CaseSpec*>& specs, const std::string& name,
                    const std::vector<Parameter>& declared,
                    const std::vector<std::string>& option_order) {
  const std::vector<Candidate> axes = numeric_axes(specs, declared);
  if (!name.empty()) {
    for (const Candidate& axis : axes) {
      if (axis.over.name == name || has_name(axis.over.members, name))
        return {name, axis.over.members};
    }
    for (const Parameter& shorthand : declared) {
      for (const Candidate& axis : axes) {
        if (shorthand.name == name && axis.swept && has_name(shorthand.sets, axis.over.name))
          return {name, axis.over.members};
      }
    }
    return {};
  }
  // An axis that applies to every case comes before one that would leave some out.
  std::pair<bool, std::ptrdiff_t> best{false, 0};
  SweepAxis last;
  for (const Candidate& axis : axes) {
    const std::pair rank{std::all_of(axis.values.begin(), axis.values.end(), is_number),
                         position_in(option_order, axis.over.name)};
    if (!axis.swept || rank < best) continue;
    best = rank;
    last = axis.over;
  }
  return last;
}

Params::Entries row_fields(const CaseSpec& a, const CaseSpec& b, const SweepAxis& over) {
  const std::string between = name_of(what_varies({&a, &b}));
  Params fields;
  for (const CaseSpec* spec : {&b, &a}) {
    for (const auto& [name, value] : fields_of(*spec)) {
      if (name == between || has_name(over.members, name)) continue;
      if (name != "clock" || spec->settings.clock != Clock::host) fields.set(name, value);
    }
  }
  // Two sets of cores with different thread counts still make one row, labelled as in "4/8".
  if (between == "device" && a.settings.threads && b.settings.threads &&
      a.settings.threads != b.settings.threads)
    fields.set("threads", std::to_string(a.threads()) + "/" + std::to_string(b.threads()));
  return fields.entries();
}

std::vector<ThresholdRow> threshold_rows(const std::vector<Result>& results,
                                         const std::vector<Pair>& pairs, const SweepAxis& over,
                                         Cost by) {
  std::map<Params::Entries, std::size_t> places;
  std::vector<ThresholdRow> rows;
  for (const auto& [first, second] : pairs) {
    const CaseSpec& spec = results[first].spec;
    ThresholdPoint found = compare_pair(results[first], results[second], by);
    found.at = field_of(spec, over.members.front());
    if (!is_number(found.at)) continue;
    const Params::Entries fields = row_fields(spec, results[second].spec, over);
    const auto [place, is_new] = places.try_emplace(fields, rows.size());
    if (is_new) rows.push_back({spec.workload, over.name, fields, {}});
    rows[place->second].points.push_back(std::move(found));
  }
  for (ThresholdRow& row : rows) {
    std::stable_sort(row.points.begin(), row.points.end(),
                     [](const ThresholdPoint& x, const ThresholdPoint& y) {
                       return x.position() < y.position();
                     });
  }
  return rows;
}

}  // namespace bench::analysis
