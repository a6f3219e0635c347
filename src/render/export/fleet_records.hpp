// A fleet's verdicts as the rows of CSV, and the objects of JSON.
#pragma once

#include "render/export/records.hpp"

namespace bench::render {

Record record_of(const FleetCell& cell, const FleetDevice& device, const Fleet& fleet);
Record record_of(const FleetFailure& failure, const Fleet& fleet);
Record record_of(const FleetDevice& device, const Fleet& fleet);
Record record_of(const FleetCase& item);

}  // namespace bench::render
