// What `compare` and `ab` share.
#pragma once

#include "cli/options.hpp"
#include "model/comparison.hpp"

namespace bench::cli {

Options gate_options();

/// A comparison that has its rules, and no cases yet.
Comparison read_gate(const Arguments& arguments, const std::vector<Cost>& costs);

/// With a warning for each case that nearly fails. Throws `InputError` if no case matched.
Comparison reviewed(Comparison comparison);

/// Prints a comparison, and returns its exit code.
int print_verdict(const Comparison& comparison, const render::Format& format);

}  // namespace bench::cli
