// Translates a schedule (see schedule.hpp) into matrix products and the passes of passes.hpp, and
// runs those in order. The device's kernels do all the arithmetic.
#include "kernels/curvature/layers.hpp"

#include <algorithm>
#include <array>

#include "kernels/common/integer.hpp"

namespace bench::kernels {
namespace {

constexpr std::array kPassNames{"forward", "backward", "gradient"};

// Returns the number of slices for a row sum: enough to keep a device busy, and to keep each
// partial sum short.
std::int64_t slices_for(std::int64_t rows) {
  constexpr std::int64_t kLeastRowsEach = 64;
  constexpr std::int64_t kEnough = 256;
  return std::min(ceil_div(rows, kLeastRowsEach), std::max(kEnough, summing_groups(rows)));
}

bool is_aligned(Place place) { return place.offset % 4 == 0 && place.step % 4 == 0; }

}  // namespace

// Resolves `Place`s to pointers, for one repetition of an update.
class LayeredCurvature::Memory {
 public:
  Memory(const Curvature& product, float* workspace, std::int64_t repeat = 0)
      : product_(product), workspace_(workspace), repeat_(repeat) {}

  [[nodiscard]] float* to(Place place) const {
    return workspace_ != nullptr ? workspace_ + offset(place) : nullptr;
  }

  [[nodiscard]] const float* from(Place place) const {
    if (workspace_ == nullptr) return nullptr;
    switch (place.space) {
      case Space::weights: return product_.weights + offset(place);
      case Space::cache: return product_.cache + offset(place);
      case Space::direction: return product_.v + offset(place);
      case Space::ones: return nullptr;
      default: return to(place);
    }
  }

  [[nodiscard]] Gemm gemm(const Update& update) const {
    const auto& [a, b, depth, transposed] = update.terms.front();
    return {from(a),         from(b),        to(update.c),
            update.rows,     update.columns, depth,
            transposed,      false,          is_aligned(a) && is_aligned(b) && is_aligned(update.c),
            a.is_constant(), b.is_constant()};
  }

  [[nodiscard]] Combine combine(const Step& step, bool opens_run) const {
    const Update& update = step.update;
    Combine made{to(update.c), update.rows, update.columns, update.gate, from(update.gates), {},
                 {},           {},          opens_run};
    for (std::size_t i = 0; i < step.addends.size(); ++i) made.addends[i] = from(step.addends[i]);
    Combine::Outer* outer = made.outers;
    Combine::Dot* dot = made.dots;
    for (const Term& term : update.terms) {
      if (term.depth == 1) {
        *outer++ = {from(term.a), from(term.b)};
      } else {
        *dot++ = {from(term.a), from(term.b), term.depth};
      }
    }
    return made;
  }

  [[nodiscard]] Walk walk(const Update& update) const {
    Walk made{to(update.c),
              from(update.gates),
              from(update.terms.front().b),
              update.rows,
              update.columns,
              update.c.step,
              update.repeats,
              update.keep,
              nullptr,
              nullptr,
              nullptr};
    for (std::size_t i = 1; i < update.terms.size(); ++i) {
      const Term& term = update.terms[i];
      if (term.a.space != Space::ones) made.column = from(term.a);
      (term.a.space == Space::ones ? made.bias : made.row) = from(term.b);
    }
    return made;
  }

 private:
  [[nodiscard]] std::int64_t offset(Place place) const {
    return place.offset + repeat_ * place.step;
  }

  const Curvature& product_;
  float* workspace_;
  std::int64_t repeat_;
};

LayeredCurvature::LayeredCurvature(const Schedule& schedule, Options options)
    : options_(options),
      temporaries_(kMostTerms, {{Space::signals}, 0}),
      floats_(schedule.signals.back()) {
  for (const Update& update : schedule.updates) {
    const bool walks =
        update.recurs() && update.columns <= options.widest_walk && update.repeats <= INT32_MAX;
    groups_.push_back({update.pass, walks ? 1 : update.repeats, {}});
    if (walks) {
      add_walk(update);
    } else if (update.pass == Pass::gradient) {
      lower_gradient(update);
    } else if (options.fused) {
      lower_fused(update);
    } else {
      lower_plainly(update);
    }
  }
  if (options.fused) join_combines();
}

// Marks consecutive combine steps so that they run as one pass. They occur around a layer of width
// 1, which needs no matrix products.
void LayeredCurvature::join_combines() {
  Step* previous = nullptr;
  for (Group& group : groups_) {
    for (Step& step : group.steps) {
      const bool joinable = step.kind == Step::combine && group.repeats == 1;
      if (previous != nullptr)
        previous->joins_next = joinable && previous->update.rows == step.update.rows;
      previous = joinable ? &step : nullptr;
    }
  }
}

Place LayeredCurvature::allocate(std::int64_t floats) {
  return {Space::signals, std::exchange(floats_, floats_ + round_up(floats, kMatrixAlignment))};
}

// Returns a temporary buffer, whose contents need to last only through one update.
Place LayeredCurvature::reuse(std::size_t slot, std::int64_t floats) {
  auto& [place, size] = temporaries_[slot];
  if (size < floats) temporaries_[slot] = {allocate(floats), floats};
  return place;
}

void LayeredCurvature::add_combine(Update update, std::vector<Term> terms,
                                   std::vector<Place> addends) {
  update.terms = std::move(terms);
  groups_.back().steps.push_back({Step::combine, std::move(update), std::move(addends)});
}

void LayeredCurvature::add_multiply(Update update, Term term, Place c) {
  // The matrices in v are packed without padding, but the fast kernels need aligned operands. So an
  // unaligned matrix is copied first.
  if (options_.fused && term.b.space == Space::direction && !is_aligned(term.b)) {
    const Place copy = allocate(term.depth * update.columns);
    add_combine({update.pass, copy, term.depth, update.columns, {}}, {}, {term.b});
    term.b = copy;
  }
  update.c = c;
  update.terms = {term};
  groups_.back().steps.push_back({Step::multiply, std::move(update), {}, plans_++});
}

// The update before a walk gives its steps their other terms. If that ends in a pass which only
// adds one outer product and, going forwards, the bias, the walk adds those instead.
void LayeredCurvature::add_walk(Update update) {
  has_walks_ = true;
  std::vector<Step>& before = groups_[groups_.size() - 2].steps;
  const auto is_outer = [](const Term& term) { return term.depth == 1; };
  if (const Step& pass = before.back();
      pass.kind == Step::combine && pass.addends.size() <= 1 &&
      pass.update.terms.size() <= (update.pass == Pass::forward ? 2 : 1) &&
      std::ranges::all_of(pass.update.terms, is_outer)) {
    const std::int64_t first_row = (update.c.offset - pass.update.c.offset) / update.columns;
    for (const Term& term : pass.update.terms)
      update.terms.push_back({term.a.plus(first_row), term.b, 1});
    update.keep = !pass.addends.empty();
    before.pop_back();
  }
  groups_.back().steps.push_back({Step::walk, std::move(update)});
}

void LayeredCurvature::lower_fused(const Update& update) {
  std::vector<Place> addends;
  std::vector<Term> with_vectors;
  if (update.keep) addends.push_back(update.c);
  for (const Term& term : update.terms) {
    if (term.depth == 1 || update.columns == 1) {
      with_vectors.push_back(term);
    } else {
      addends.push_back(addends.empty() ? update.c
                                        : reuse(addends.size(), update.rows * update.columns));
      add_multiply(update, term, addends.back());
    }
  }
  if (addends.size() == 1 && with_vectors.empty() && update.gate == Gate::none) return;
  add_combine(update, with_vectors, addends);
}

void LayeredCurvature::lower_plainly(const Update& update) {
  Update ungated = update;
  ungated.gate = Gate::none;
  for (const Term& term : update.terms) {
    if (term.a.space == Space::ones) {
      add_combine(ungated, {term}, {update.c});
    } else if (&term == &update.terms.front() && !update.keep) {
      add_multiply(update, term, update.c);
    } else {
      const Place product = reuse(0, update.rows * update.columns);
      add_multiply(update, term, product);
      add_combine(ungated, {}, {update.c, product});
    }
  }
  if (update.gate != Gate::none) add_combine(update, {}, {update.c});
}

void LayeredCurvature::lower_gradient(const Update& update) {
  Partials& made = partials_.emplace_back(
      Partials{{Space::signals}, 0, update.c.offset, update.rows * update.columns});
  if (update.terms.empty()) return;
  const Term& term = update.terms.front();
  const bool sums_rows = term.a.space == Space::ones || (options_.fused && update.rows == 1);
  made.count = sums_rows ? slices_for(term.depth) : 1;
  made.place = allocate(made.count * made.length);
  if (sums_rows) {
    made.row_sum = {term};
  } else {
    add_multiply(update, term, made.place);
  }
}

std::vector<Gemm> LayeredCurvature::gemms(const Curvature& product, float* workspace) const {
  std::vector<Gemm> all;
  for (const Group& group : groups_) {
    for (const Step& step : group.steps) {
      if (step.kind == Step::multiply) all.push_back(Memory(product, workspace).gemm(step.update));
    }
  }
  return all;
}

void LayeredCurvature::run(const Curvature& product, float* workspace, const GemmPlans& plans,
                           const CurvaturePasses& passes, const StageMarker& stage) const {
  std::vector<Combine> joined;
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    const Group& group = groups_[i];
    if (i == 0 || group.pass != groups_[i - 1].pass)
      stage(kPassNames[static_cast<int>(group.pass)]);
    for (std::int64_t repeat = 0; repeat < group.repeats; ++repeat) {
      const Memory memory(product, workspace, repeat);
      for (const Step& step : group.steps) {
        const bool opens_run = &step == &groups_.front().steps.front();
        switch (step.kind) {
          case Step::multiply: plans[step.plan].run(memory.gemm(step.update)); break;
          case Step::combine:
            joined.push_back(memory.combine(step, opens_run));
            if (!step.joins_next) passes.combine(std::exchange(joined, {}));
            break;
          case Step::walk: passes.walk(memory.walk(step.update)); break;
        }
      }
    }
  }
  const Memory memory(product, workspace);
  std::vector<RowSum> sums;
  std::vector<Segment> segments;
  for (const Partials& some : partials_) {
    segments.push_back({memory.from(some.place), some.count, some.offset, some.length});
    for (const Term& term : some.row_sum) {
      const RowSum sum{memory.from(term.a), memory.from(term.b), memory.to(some.place),
                       term.depth,          some.length,         some.count};
      options_.fused ? sums.push_back(sum) : passes.sum_rows({sum});
    }
  }
  if (!sums.empty()) passes.sum_rows(sums);
  passes.finish(product, segments);
}

}  // namespace bench::kernels
