// Complex linear algebra in float64 on one channel, and the quality of a precoder for it.
#pragma once

#include <Eigen/Core>
#include <array>

#include "bench/array.hpp"
#include "kernels/precoding/precoding.hpp"

namespace bench::workloads {

using RealMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using ComplexMatrix =
    Eigen::Matrix<std::complex<double>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The network's three terms, each [aps, ues].
using PrecoderTerms = std::array<ComplexMatrix, 3>;

/// One of `channels` [n, aps, ues].
ComplexMatrix channel_at(const Array& channels, std::int64_t index);

/// The largest singular value over the smallest. Above about 1e7 it is only known to be large.
double condition_number(const ComplexMatrix& g);

/// conj(G) ((G^H G)^-1)^T, by QR, which the kernels' rounding errors have no part in.
ComplexMatrix pseudo_inverse(const ComplexMatrix& g);

/// From the network's output [nodes, 6].
PrecoderTerms precoder_terms(const RealMatrix& output, const kernels::Normalisation& normalisation,
                             std::int64_t aps);

/// No access point's row has a norm above 1.
ComplexMatrix network_precoder(const ComplexMatrix& g, const ComplexMatrix& inverse,
                               const PrecoderTerms& terms);
ComplexMatrix zero_forcing_precoder(const ComplexMatrix& inverse);

/// Each user's signal over its interference and noise.
Eigen::VectorXd sinr_db(const ComplexMatrix& g, const ComplexMatrix& precoder);

}  // namespace bench::workloads
