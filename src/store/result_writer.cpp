#include "store/result_writer.hpp"

#include "json/writer.hpp"
#include "store/field_writer.hpp"
#include "text/strings.hpp"

namespace bench::store {
namespace {

// The context comes before the results, which lets a reader take those one at a time.
JsonWriter begin_document(bool complete, const RunContext& context, const TextSink& sink) {
  JsonWriter writer(sink);
  writer.begin_object();
  writer.key("schema_version").value(kSchemaVersion);
  writer.key("complete").value(complete);
  writer.key("context").value(json_of(context));
  return writer;
}

template <class T>
void write_array(JsonWriter& writer, const std::vector<T>& items,
                 const std::vector<JsonText>* originals) {
  writer.begin_array();
  for (std::size_t i = 0; i < items.size(); ++i)
    originals != nullptr ? writer.value((*originals)[i]) : writer.value(json_of(items[i]));
  writer.end();
}

}  // namespace

void write_result_file(const ResultFile& file, const TextSink& sink,
                       const std::function<void(JsonWriter&)>& add_keys) {
  JsonWriter writer = begin_document(file.complete, file.context, sink);
  const auto& originals = file.originals;
  write_array(writer.key("results"), file.results, originals ? &originals->results : nullptr);
  if (const auto& runs = file.heat) {
    writer.key("fit").value(runs->empty() ? Json() : json_of(runs->front().fit));
    write_array(writer.key("thermal"), *runs, originals ? &originals->heat : nullptr);
  }
  if (const auto& health = file.health) {
    writer.key("healthy").value(json_of(health->healthy()));
    writer.key("devices").value(json_of(health->devices));
  }
  if (add_keys) add_keys(writer);
  writer.end();
}

void save_result_file(const ResultFile& file, const OutputFile& to) {
  to.write_in_pieces([&](const TextSink& sink) { write_result_file(file, sink); });
}

JsonText formatted_result(const Result& result) { return formatted(json_of(result)); }

void write_result_file(bool complete, const RunContext& context,
                       const std::vector<const JsonText*>& results, const TextSink& sink) {
  JsonWriter writer = begin_document(complete, context, sink);
  writer.key("results").begin_array();
  for (const JsonText* result : results) writer.value(*result);
  writer.end();
  writer.end();
}

}  // namespace bench::store
