#include "harness/executor.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace bench::harness {

Lap Executor::run(const Pass& pass, std::int64_t runs) {
  platform::Device& device = prepared_.device();
  pass_ = pass;
  const Recording* recorded = pass.timer == Timer::graph ? &recording(runs) : nullptr;
  if (recorded == nullptr) {
    cool_cache();
  } else if (cache_ == Cache::cold) {
    // A graph may queue up behind the eviction, since its own events time it.
    device.evict_cache(prepared_.buffers().regions());
  }

  const double before_s = platform::now_s();
  if (recorded != nullptr) {
    replay(*recorded, runs);
    boundaries_ = recorded->boundaries;
  } else {
    queue(runs);
  }
  device.synchronize();
  const double waited_s = platform::now_s() - before_s;

  Lap result = lap();
  result.host_seconds = pass.timer == Timer::host ? result.seconds : waited_s;
  return result;
}

void Executor::cool_cache() {
  if (cache_ != Cache::cold) return;
  prepared_.device().evict_cache(prepared_.buffers().regions());
  prepared_.device().synchronize();
}

void Executor::run_on(Timer timer, std::int64_t runs, std::int64_t stretches) {
  pass_ = {timer};
  if (timer != Timer::graph) queue(runs * stretches);
  for (std::int64_t i = 0; timer == Timer::graph && i < stretches; ++i)
    replay(recording(runs), runs);
  prepared_.device().synchronize();
}

std::int64_t Executor::last_index() const {
  return (index_ == 0 ? prepared_.problem().cycle : index_) - 1;
}

void Executor::repeat(const Pass& pass, std::int64_t runs) {
  const std::int64_t cycle = prepared_.problem().cycle;
  index_ = (index_ + cycle - runs % cycle) % cycle;
  run(pass, runs);
}

void Executor::replay(const Recording& recorded, std::int64_t runs) {
  if (!recorded.replay) {
    throw std::runtime_error("the kernel could be recorded as a CUDA graph once, but not again");
  }
  recorded.replay();
  index_ = (index_ + runs) % prepared_.problem().cycle;
}

bool Executor::can_record() {
  pass_ = {Timer::graph};
  return static_cast<bool>(recording(1).replay);
}

void Executor::rewind(OldOutputs old) {
  const bool has_new_constants = prepared_.buffers().reset(old);
  if (LoadedCode* outside = prepared_.outside()) {
    if (has_new_constants) recordings_.clear();  // Its new set-up may have other addresses.
    if (old == OldOutputs::poisoned) outside->poison_returned();
  }
  index_ = 0;
}

void Executor::queue(std::int64_t runs) {
  platform::Device& device = prepared_.device();
  const std::int64_t cycle = prepared_.problem().cycle;
  // Events time only their own stream, and without a graph nothing shows that the kernel keeps to
  // it. A pageable download is a wait already, and would fetch wrong outputs from unfinished work.
  const bool may_stray =
      pass_.timer == Timer::stream && prepared_.buffers().transfer() != Transfer::pageable;
  const bool wait_for_each = !device.is_host() && (pass_.timer == Timer::host || may_stray);
  boundaries_.clear();
  boundaries_.reserve(16);
  provisional_ = true;
  read_clock("");
  for (std::int64_t run = 0; run < runs; ++run) {
    if (pass_.ranges) device.push_range("run");
    queue_one();
    if (std::exchange(in_range_, false)) device.pop_range();
    if (pass_.ranges) device.pop_range();
    if (wait_for_each) device.synchronize();
    if (++index_ == cycle) index_ = 0;
  }
  read_clock("");
}

void Executor::queue_one() {
  Buffers& buffers = prepared_.buffers();
  if (!buffers.transfers()) return prepared_.run(*this);
  stage("upload");
  buffers.upload(index_);
  if (!prepared_.can_use_stream()) prepared_.device().synchronize();
  stage("compute");
  provisional_ = true;
  prepared_.run(*this);
  provisional_ = false;
  stage("download");
  buffers.download(index_);
}

void Executor::stage(std::string_view name) {
  platform::Device& device = prepared_.device();
  if (pass_.ranges) {
    if (std::exchange(in_range_, true)) device.pop_range();
    device.push_range(std::string(name));
  }
  if (!pass_.stages) return;
  if (std::exchange(provisional_, false)) {
    boundaries_.back().name = name;
    return;
  }
  if (pass_.timer == Timer::host) device.synchronize();
  read_clock(name);
}

void Executor::read_clock(std::string_view name) {
  if (pass_.timer != Timer::host) prepared_.device().mark(boundaries_.size());
  boundaries_.push_back({std::string(name), platform::now_s()});
}

const Executor::Recording& Executor::recording(std::int64_t runs) {
  const auto [found, is_new] = recordings_.try_emplace({runs, index_, pass_.stages});
  if (is_new) {
    const std::int64_t index = index_;
    found->second.replay = prepared_.record([&] { queue(runs); });
    found->second.boundaries = boundaries_;
    index_ = index;
  }
  return found->second;
}

Lap Executor::lap() const {
  const auto between = [&](std::size_t from, std::size_t to) {
    return pass_.timer == Timer::host ? boundaries_[to].host_s - boundaries_[from].host_s
                                      : prepared_.device().elapsed_s(from, to);
  };
  Lap lap;
  lap.seconds = between(0, boundaries_.size() - 1);
  for (std::size_t i = 0; !boundaries_[i].name.empty(); ++i) {
    const auto same = [&](const auto& stage) { return stage.first == boundaries_[i].name; };
    auto found = std::find_if(lap.stages.begin(), lap.stages.end(), same);
    if (found == lap.stages.end()) found = lap.stages.insert(found, {boundaries_[i].name, 0});
    found->second += between(i, i + 1);
  }
  return lap;
}

}  // namespace bench::harness
