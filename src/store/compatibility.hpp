// What the lists of fields cannot say: how to fill in what an older or a hand-written file lacks,
// which keys must agree with each other, and which old keys are still written for scripts.
//
// The field reader and writer call these for the types that have one.
#pragma once

#include "json/node.hpp"
#include "model/heat.hpp"
#include "model/result.hpp"

namespace bench::store {

/// What JSON is for. Only the worker gets the fields that are marked `kWorkerOnly`.
enum class Destination { file, worker };

// `node` is the JSON that the value has just been read from. These throw `InputError`.
void after_reading(const Node& node, Statistics& stats);
void after_reading(const Node& node, Energy& energy);
void after_reading(const Node& node, Result& result);
void after_reading(const Node& node, SuitePart& part);
void after_reading(const Node& node, RunContext& context);
void after_reading(const Node& node, HeatFit& fit);
void after_reading(const Node& node, HeatRun& run);

void after_writing(const Result& result, Json& json);

}  // namespace bench::store
