#include "workloads/precoding/algebra.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

namespace bench::workloads {
namespace {

// An access point's transmit power over a user's noise.
constexpr double kPowerOverNoise = 3.144114393090463e11;

// Each further kind of product would add seconds to the build.
ComplexMatrix multiply(const ComplexMatrix& a, const ComplexMatrix& b) { return a * b; }

}  // namespace

ComplexMatrix channel_at(const Array& channels, std::int64_t index) {
  using Stored =
      Eigen::Matrix<std::complex<float>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const std::int64_t aps = channels.shape()[1];
  const std::int64_t ues = channels.shape()[2];
  return Eigen::Map<const Stored>(channels.data<std::complex<float>>() + index * aps * ues, aps,
                                  ues)
      .cast<std::complex<double>>();
}

double condition_number(const ComplexMatrix& g) {
  const Eigen::SelfAdjointEigenSolver<ComplexMatrix> solver(multiply(g.adjoint(), g),
                                                            Eigen::EigenvaluesOnly);
  const double lowest = solver.eigenvalues().minCoeff();
  return lowest > 0 ? std::sqrt(solver.eigenvalues().maxCoeff() / lowest) : INFINITY;
}

ComplexMatrix pseudo_inverse(const ComplexMatrix& g) {
  const ComplexMatrix identity = ComplexMatrix::Identity(g.rows(), g.cols());
  const Eigen::HouseholderQR<ComplexMatrix> qr(g);
  const ComplexMatrix q = qr.householderQ() * identity;
  ComplexMatrix left_inverse = q.adjoint();
  qr.matrixQR().topRows(g.cols()).triangularView<Eigen::Upper>().solveInPlace(left_inverse);
  return left_inverse.transpose();
}

PrecoderTerms precoder_terms(const RealMatrix& output, const kernels::Normalisation& normalisation,
                             std::int64_t aps) {
  PrecoderTerms terms;
  for (int j = 0; j < std::ssize(terms); ++j) {
    terms[j].resize(aps, output.rows() / aps);
    for (std::int64_t node = 0; node < output.rows(); ++node) {
      const auto y = [&](int i) {
        return output(node, i) * normalisation.y_std[i] + normalisation.y_mean[i];
      };
      terms[j](node % aps, node / aps) = std::exp2(y(2 * j)) * std::polar(1.0, y(2 * j + 1));
    }
  }
  return terms;
}

ComplexMatrix network_precoder(const ComplexMatrix& g, const ComplexMatrix& inverse,
                               const PrecoderTerms& terms) {
  ComplexMatrix received = multiply(g.transpose(), terms[1]);
  for (std::int64_t k = 0; k < g.cols(); ++k) {
    received(k, k) = g.col(k).cwiseProduct(terms[0].col(k)).sum().real();
  }
  ComplexMatrix precoder = multiply(inverse, received) + terms[2];
  for (auto row : precoder.rowwise()) row /= std::max(1.0, row.norm());
  return precoder;
}

ComplexMatrix zero_forcing_precoder(const ComplexMatrix& inverse) {
  return inverse / inverse.rowwise().norm().maxCoeff();
}

Eigen::VectorXd sinr_db(const ComplexMatrix& g, const ComplexMatrix& precoder) {
  RealMatrix power = kPowerOverNoise * multiply(g.transpose(), precoder).cwiseAbs2();
  const Eigen::ArrayXd signal = power.diagonal();
  power.diagonal().setZero();
  return 10 * (signal / (1 + power.rowwise().sum().array())).log10();
}

}  // namespace bench::workloads
