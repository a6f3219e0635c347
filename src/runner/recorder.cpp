#include "runner/recorder.hpp"

#include "harness/warnings.hpp"
#include "model/rounds.hpp"
#include "platform/device.hpp"
#include "store/result_writer.hpp"
#include "text/strings.hpp"

namespace bench::runner {
namespace {

constexpr double kSavingShare = 0.05;

}  // namespace

Recorder::Recorder(RunContext context, std::optional<OutputFile> file)
    : context_(std::move(context)), file_(std::move(file)), start_s_(platform::now_s()) {}

void Recorder::add(std::size_t place, Result round, const Method& method) {
  Entry& entry = entries_[place];
  entry.held = false;
  entry.rounds.push_back(std::move(round));
  entry.whole = combine_rounds(entry.rounds);
  if (entry.rounds.size() > 1) harness::review_rounds(entry.whole, method.stopping);
  if (is_done(place, method)) entry.rounds = {};
  entry.json = {};
  saved_ = false;
}

void Recorder::note_start(const LibraryVersions& libraries) {
  started_ = true;
  context_.libraries.insert(libraries.begin(), libraries.end());
}

void Recorder::note_ceilings(const DeviceInfo& measured, const Ceilings& ceilings) {
  std::optional<Ceilings>& kept = entry_for(context_.devices, measured).ceilings;
  if (!kept || kept->threads <= ceilings.threads) kept = ceilings;
}

void Recorder::save_if_cheap() {
  if (!started_ || saved_) return;
  const double before_s = platform::now_s();
  if (!file_ || saving_s_ > kSavingShare * (before_s - start_s_) || file_->is_stream()) return;
  save(false);
  saving_s_ += platform::now_s() - before_s;
}

void Recorder::finish(bool complete) {
  if (file_ && (started_ || !file_->exists() || file_->is_stream())) save(complete);
}

const Result* Recorder::find(std::size_t place) const {
  const auto found = entries_.find(place);
  return found != entries_.end() && !found->second.held ? &found->second.whole : nullptr;
}

bool Recorder::is_done(std::size_t place, const Method& method) const {
  const Result* whole = find(place);
  return whole != nullptr && (!whole->timings || whole->rounds() >= method.rounds);
}

std::vector<Result> Recorder::results() const {
  std::vector<Result> all;
  all.reserve(entries_.size());
  for (const auto& [place, entry] : entries_) all.push_back(entry.whole);
  return all;
}

void Recorder::save(bool complete) {
  std::vector<const JsonText*> results;
  for (auto& [place, entry] : entries_) {
    if (entry.json.text.empty()) entry.json = store::formatted_result(entry.whole);
    results.push_back(&entry.json);
  }
  file_->write_in_pieces(
      [&](const TextSink& sink) { store::write_result_file(complete, context_, results, sink); });
  saved_ = true;
}

}  // namespace bench::runner
