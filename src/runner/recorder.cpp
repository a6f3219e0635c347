#include "runner/recorder.hpp"

#include "platform/device.hpp"

namespace bench::runner {
namespace {

constexpr double kSavingShare = 0.05;

}  // namespace

Recorder::Recorder(RunContext context, std::optional<io::OutputFile> file)
    : context_(std::move(context)), file_(std::move(file)), start_s_(platform::now_s()) {}

void Recorder::add(Result result, const LibraryVersions& libraries, bool started) {
  started_ = started_ || started;
  results_.push_back(std::move(result));
  context_.libraries.insert(libraries.begin(), libraries.end());
}

void Recorder::save_if_cheap() {
  if (!started_ || saved_ == results_.size()) return;
  const double before_s = platform::now_s();
  if (!file_ || saving_s_ > kSavingShare * (before_s - start_s_) || file_->is_stream()) return;
  file_->write(document(false));
  saved_ = results_.size();
  saving_s_ += platform::now_s() - before_s;
}

void Recorder::finish(bool complete) {
  if (file_ && (started_ || !file_->exists() || file_->is_stream()))
    file_->write(document(complete));
}

std::string Recorder::document(bool complete) {
  for (; documented_ < results_.size(); ++documented_) document_.add(results_[documented_]);
  return document_.text(context_, complete);
}

}  // namespace bench::runner
