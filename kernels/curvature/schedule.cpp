// Builds the list of updates for a network. schedule.hpp gives the maths and the layout.
#include "kernels/curvature/schedule.hpp"

#include <algorithm>

#include "kernels/common/integer.hpp"

namespace bench::kernels {
namespace {

constexpr Place kOnes{Space::ones};

class Scheduler {
 public:
  explicit Scheduler(Schedule& schedule)
      : schedule_(schedule),
        network_(schedule.network),
        connections_(network_),
        forward_(network_.widths.size()),
        recurrent_(forward_) {
    schedule.parameters = connections_.parameters;
    schedule.cached = schedule.signals = {0};
    for (std::size_t layer = 0; layer <= network_.last(); ++layer) {
      const std::int64_t floats =
          round_up(network_.rows() * network_.widths[layer], kMatrixAlignment);
      schedule.cached.push_back(schedule.cached.back() + floats);
      schedule.signals.push_back(schedule.signals.back() + (layer > 0 ? floats : 0));
      if (layer > 1) forward_[layer] = arrange(connections_.forward[layer]);
      if (network_.recurs(layer)) recurrent_[layer] = arrange(connections_.recurrent[layer]);
    }
  }

  void forward(std::size_t layer) {
    const Connection& into = connections_.forward[layer];
    const auto from_row = [&](std::int64_t row) {
      std::vector<Term> terms{{cached(layer - 1, row), direction(into.offset), into.in},
                              {kOnes, direction(into.bias()), 1}};
      if (layer > 1) terms.push_back({signal(layer - 1, row), forward_[layer].matrix, into.in});
      return terms;
    };
    if (!network_.recurs(layer))
      return add(Pass::forward, layer, 0, network_.rows(), from_row(0), true);

    const Connection& loop = connections_.recurrent[layer];
    std::vector<Term> first = from_row(0);
    first.push_back({kOnes, direction(loop.bias()), 1});
    add(Pass::forward, layer, 0, network_.batch, first, true);
    std::vector<Term> later = from_row(network_.batch);
    later.push_back({cached(layer, 0), direction(loop.offset), loop.in});
    add(Pass::forward, layer, network_.batch, network_.rows(), later, false);
    walk(Pass::forward, layer, 0, network_.batch, recurrent_[layer].matrix);
  }

  // The last layer needs no backward update. Its forward update multiplies by the squared slopes,
  // which already turns its signal into the backward one.
  void backward(std::size_t layer) {
    const auto from_row = [&](std::int64_t row) {
      return std::vector<Term>{
          {signal(layer + 1, row), forward_[layer + 1].transposed, network_.widths[layer + 1]}};
    };
    const std::int64_t last = network_.recurs(layer) ? network_.rows() - network_.batch : 0;
    add(Pass::backward, layer, last, network_.rows(), from_row(last), true);
    add(Pass::backward, layer, 0, last, from_row(0), false);
    if (network_.recurs(layer))
      walk(Pass::backward, layer, last, -network_.batch, recurrent_[layer].transposed);
  }

  void gradient(std::size_t layer) {
    add_gradient(connections_.forward[layer], cached(layer - 1, 0), signal(layer, 0),
                 network_.rows());
    add_bias_gradient(connections_.forward[layer], layer, network_.rows());
    if (!network_.recurs(layer)) return;
    add_gradient(connections_.recurrent[layer], cached(layer, 0), signal(layer, network_.batch),
                 network_.rows() - network_.batch);
    add_bias_gradient(connections_.recurrent[layer], layer, network_.batch);
  }

 private:
  struct Arranged {
    Place matrix{Space::weights};
    Place transposed{Space::weights};
  };

  Arranged arrange(const Connection& connection) {
    const std::int64_t floats = round_up(connection.in * connection.out, kMatrixAlignment);
    const Place matrix{Space::weights, schedule_.weight_floats};
    schedule_.matrices.emplace_back(connection, matrix.offset);
    schedule_.weight_floats += 2 * floats;
    return {matrix, matrix.plus(floats)};
  }

  static Place direction(std::int64_t offset) { return {Space::direction, offset}; }

  [[nodiscard]] Place cached(std::size_t layer, std::int64_t row,
                             std::int64_t step_rows = 0) const {
    const std::int64_t width = network_.widths[layer];
    return {Space::cache, schedule_.cached[layer] + row * width, step_rows * width};
  }

  [[nodiscard]] Place signal(std::size_t layer, std::int64_t row,
                             std::int64_t step_rows = 0) const {
    const std::int64_t width = network_.widths[layer];
    return {Space::signals, schedule_.signals[layer] + row * width, step_rows * width};
  }

  void add(Pass pass, std::size_t layer, std::int64_t begin, std::int64_t end,
           const std::vector<Term>& terms, bool gated) {
    if (begin == end) return;
    const Gate gate = layer == network_.last() ? Gate::factor : Gate::slope;
    schedule_.updates.push_back({pass, signal(layer, begin), end - begin, network_.widths[layer],
                                 terms, false, gated ? gate : Gate::none, cached(layer, begin)});
  }

  // Adds the update that runs all the remaining time steps of a recurrent layer, continuing from
  // the finished step that starts at row `done`.
  void walk(Pass pass, std::size_t layer, std::int64_t done, std::int64_t step_rows, Place matrix) {
    if (network_.steps == 1) return;
    const std::int64_t width = network_.widths[layer];
    schedule_.updates.push_back({pass,
                                 signal(layer, done + step_rows, step_rows),
                                 network_.batch,
                                 width,
                                 {{signal(layer, done, step_rows), matrix, width}},
                                 true,
                                 Gate::slope,
                                 cached(layer, done + step_rows, step_rows),
                                 network_.steps - 1});
  }

  // Adds the update for the gradient of a connection's matrix. A matrix with one column is stored
  // exactly like one with one row, and the kernels are faster on rows, so it is computed
  // transposed.
  void add_gradient(const Connection& connection, Place before, Place after, std::int64_t depth) {
    const bool column = connection.out == 1;
    Update update{Pass::gradient,
                  {Space::gradient, connection.offset},
                  column ? 1 : connection.in,
                  column ? connection.in : connection.out,
                  {}};
    if (depth > 0) update.terms = {{column ? after : before, column ? before : after, depth, true}};
    schedule_.updates.push_back(update);
  }

  void add_bias_gradient(const Connection& connection, std::size_t layer, std::int64_t rows) {
    schedule_.updates.push_back({Pass::gradient,
                                 {Space::gradient, connection.bias()},
                                 1,
                                 connection.out,
                                 {{kOnes, signal(layer, 0), rows}}});
  }

  Schedule& schedule_;
  const Network& network_;
  Connections connections_;
  std::vector<Arranged> forward_;
  std::vector<Arranged> recurrent_;
};

}  // namespace

Connections::Connections(const Network& network)
    : forward(network.widths.size()), recurrent(forward) {
  const auto next = [&](std::int64_t in, std::int64_t out) {
    const Connection connection{in, out, parameters};
    parameters += (in + 1) * out;
    return connection;
  };
  const auto& widths = network.widths;
  for (std::size_t layer = 1; layer <= network.last(); ++layer)
    forward[layer] = next(widths[layer - 1], widths[layer]);
  for (std::size_t layer = 1; network.recurs(layer); ++layer)
    recurrent[layer] = next(widths[layer], widths[layer]);
}

double Schedule::multiply_adds() const {
  double total = 0;
  for (const Update& update : updates) {
    for (const Term& term : update.terms) {
      total += static_cast<double>(update.repeats * update.rows * update.columns) *
               static_cast<double>(term.depth);
    }
  }
  return total;
}

std::int64_t Schedule::matrix_of(const Connection& connection) const {
  const auto is_it = [&](const auto& entry) { return entry.first.offset == connection.offset; };
  return std::ranges::find_if(matrices, is_it)->second;
}

std::int64_t Schedule::transpose_of(const Connection& connection) const {
  return matrix_of(connection) + round_up(connection.in * connection.out, kMatrixAlignment);
}

Schedule Schedule::for_batch(std::int64_t batch) const {
  return make_schedule({network.widths, network.recurrent, batch, network.steps});
}

Schedule make_schedule(const Network& network) {
  Schedule schedule{network, {}, {}, {}, {}};
  Scheduler scheduler(schedule);
  for (std::size_t layer = 1; layer <= network.last(); ++layer) scheduler.forward(layer);
  for (std::size_t layer = network.last() - 1; layer > 0; --layer) scheduler.backward(layer);
  for (std::size_t layer = 1; layer <= network.last(); ++layer) scheduler.gradient(layer);
  return schedule;
}

std::vector<float> arrange_weights(const Schedule& schedule, const float* flat) {
  std::vector<float> arranged(schedule.weight_floats);
  for (const auto& [connection, offset] : schedule.matrices) {
    const auto [in, out, first] = connection;
    float* transposed = &arranged[schedule.transpose_of(connection)];
    for (std::int64_t i = 0; i < in; ++i) {
      for (std::int64_t j = 0; j < out; ++j) {
        transposed[j * in + i] = arranged[offset + i * out + j] = flat[first + i * out + j];
      }
    }
  }
  return arranged;
}

}  // namespace bench::kernels
