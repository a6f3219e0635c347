#pragma once

#include "json/node.hpp"
#include "model/ceilings.hpp"

namespace bench::store {

Json ceilings_json(const Ceilings& ceilings);
Ceilings ceilings_from(const Node& node);

Json bound_json(const Bound& bound);
Bound bound_from(const Node& node);

}  // namespace bench::store
