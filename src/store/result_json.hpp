// Results in the format that docs/result.schema.json describes.
#pragma once

#include "json/json.hpp"
#include "model/result.hpp"

namespace bench::store {

Json json_of(const DeviceInfo& device);
Json json_of(const CaseSpec& spec);
Json json_of(const Result& result);
Json json_of(const RunContext& context);

}  // namespace bench::store
