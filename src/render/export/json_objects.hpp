// The objects that the JSON and JSON Lines formats share.
#pragma once

#include "json/json.hpp"
#include "render/subjects.hpp"

namespace bench::render {

/// Each gives an array with an object for each item.
Json workload_objects(const WorkloadList& list);
Json device_objects(const DeviceList& list);

}  // namespace bench::render
