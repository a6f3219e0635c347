// What `history` and `report` share.
#pragma once

#include "cli/options.hpp"
#include "model/history.hpp"

namespace bench::cli {

Options history_options();

/// Throws `InputError`, naming the option.
HistoryRules read_history_rules(const Arguments& arguments);

}  // namespace bench::cli
