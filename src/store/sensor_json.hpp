// Energy and a GPU's state, to and from JSON.
#pragma once

#include "json/node.hpp"
#include "model/energy.hpp"
#include "model/gpu_state.hpp"

namespace bench::store {

Json energy_json(const Energy& energy);
Energy energy_from(const Node& node);

/// The same figures for a command that ran once, whose keys say "energy" for "per_run".
Json command_energy_json(const Energy& energy);

Json gpu_json(const GpuState& state);
GpuState gpu_from(const Node& node);

}  // namespace bench::store
