// What `compare` and `ab` share.
#pragma once

#include "cli/options.hpp"
#include "model/comparison.hpp"

namespace bench::cli {

Options gate_options();

/// A comparison that has its rules, and no cases yet.
Comparison read_gate(const Arguments& arguments);

/// Prints a comparison, and returns its exit code. Throws `InputError` if no case matched.
int print_verdict(Comparison comparison, const render::Format& format);

}  // namespace bench::cli
