#include "runner/protocol.hpp"

#include "store/field_reader.hpp"
#include "store/field_writer.hpp"

namespace bench::runner {
namespace {

// The one of its fields that is set says what kind of reply it is.
struct ReplyMessage {
  std::optional<Progress> progress;
  std::optional<Outcome> outcome;
  std::optional<CounterTrace::Reading> runs;

  void list_fields(auto& field) {
    field("progress", progress, kOmitIfEmpty);
    field("outcome", outcome, kOmitIfEmpty);
    field("runs", runs, kOmitIfEmpty);
  }
};

template <class Message>
std::string to_cbor(const Message& message) {
  std::string bytes;
  Json::to_cbor(store::json_of(message, store::Destination::worker), bytes);
  return bytes;
}

template <class Message>
Message from_cbor(const std::string& bytes) {
  const Json json = Json::from_cbor(bytes);
  return store::read_as<Message>(Node(json), store::Destination::worker);
}

}  // namespace

std::string encode(const Job& job) { return to_cbor(job); }

Job decode_job(const std::string& message) { return from_cbor<Job>(message); }

std::string encode(const Reply& reply) {
  ReplyMessage message;
  if (const auto* progress = std::get_if<Progress>(&reply)) message.progress = *progress;
  if (const auto* outcome = std::get_if<Outcome>(&reply)) message.outcome = *outcome;
  if (const auto* runs = std::get_if<CounterTrace::Reading>(&reply)) message.runs = *runs;
  return to_cbor(message);
}

Reply decode_reply(const std::string& message) {
  auto reply = from_cbor<ReplyMessage>(message);
  if (reply.progress) return *reply.progress;
  if (reply.runs) return *reply.runs;
  return std::move(reply.outcome.value());
}

}  // namespace bench::runner
