// How a struct says what its JSON is. It lists its fields once, and that list serves for writing
// files, for reading them, and for messages to the worker:
//
//   struct Bound {
//     Limit by;
//     double floor_s;
//
//     void list_fields(auto& field) {
//       field("by", by, kRequired);
//       field("floor_s", floor_s);
//     }
//   };
//
// A field may be a number, a string, an enumeration with `kNames`, another such struct, or an
// optional, list or map of those. A key that is missing or null leaves its field at its default, so
// a new field does not stop older files from opening.
//
//   field(key, value, rules)          One key.
//   field.computed(key, get)          A key that is written from `get()`, and never read.
//   field.object(key, list)           The keys that `list()` gives, in an object of their own.
//   field.object(key, maybe, list)    The same for `list(*maybe)`; null if that is empty.
//   field.flatten(maybe, key, list)   The keys of `list(*maybe)` in this object; all null if it is
//                                     empty. On reading, it is empty if `key` is null.
//   field.by_name(key, items, list)   An object with `list(item)` under each item's `name`.
//   field.columns(items)              An array for each field of the items, in this object.
//
// store/field_writer.hpp and store/field_reader.hpp do the work.
#pragma once

#include <string>

namespace bench {

/// These may be combined with `|`.
enum FieldRule : unsigned {
  kRequired = 1,       ///< Reading fails without it.
  kOmitIfEmpty = 2,    ///< The key is left out if the value is empty.
  kNullIfEmpty = 4,    ///< An empty string or a zero means "unknown", and is written as null.
  kSigned = 8,         ///< The number may be negative, which others may not.
  kWorkerOnly = 16,    ///< It is sent to the worker, but stays out of files.
  kIgnoreIfStale = 32  ///< A column that is ignored, and not refused, if its length is wrong.
};

/// One complete JSON value that is already formatted. It takes far less memory than a parsed one.
struct JsonText {
  std::string text;
};

}  // namespace bench
