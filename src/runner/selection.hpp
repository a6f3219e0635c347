// Taking part of a suite's plan. These throw `InputError`.
#pragma once

#include <string>
#include <vector>

#include "runner/plan.hpp"

namespace bench::runner {

/// Keeps the cases whose full name has every word of `text` in it.
void filter(Plan& plan, const std::string& text);

/// Keeps the part that `text`, "I/N", names. Problems are dealt out in turn, each with all of its
/// devices and settings, so that those are compared on one machine.
void take_shard(Plan& plan, const std::string& suite, const std::string& text);

}  // namespace bench::runner
