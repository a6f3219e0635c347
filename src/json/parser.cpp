#include "json/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <utility>

#include "bench/errors.hpp"
#include "text/unicode.hpp"

namespace bench {
namespace {

constexpr std::size_t kDeepest = 64;
constexpr std::size_t kMostKeys = 1000;  // Finding a key takes a search through its object.

// Builds a document from the events of the library's SAX parser, and enforces the limits.
class DocumentBuilder final : public Json::json_sax_t {
 public:
  DocumentBuilder(const std::istream& stream, const ParseHooks& hooks)
      : stream_(stream), hooks_(hooks) {}

  Json take_document() { return std::move(document_); }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(std::int64_t value) override { return add(value); }
  bool number_unsigned(std::uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }  // Text has none.
  bool start_object(std::size_t /*size*/) override { return open(true); }
  bool start_array(std::size_t /*size*/) override { return open(false); }
  bool end_object() override { return add(take_object(open_[--depth_].members)); }
  bool end_array() override { return add(std::exchange(open_[--depth_].items, {})); }

  bool key(std::string& name) override {
    JsonMembers& members = open_[depth_ - 1].members;
    if (std::ranges::count(members, name, &JsonMembers::value_type::first) > 0)
      throw InputError(fmt::format("the key '{}' is given twice in one object", name));
    if (members.size() == kMostKeys)
      throw InputError(fmt::format("an object has more than {} keys", kMostKeys));
    members.emplace_back(name, nullptr);
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    constexpr std::size_t kLongestCause = 200;
    if (stream_.eof() && depth_ > 0)
      throw InputError("it is truncated: its JSON ends before every bracket is closed");
    std::string cause = error.what();
    cause.erase(0, cause.find("] ") + 2);  // The library's code for the error.
    throw InputError("it is not valid JSON: " + shorten(cause, kLongestCause));
  }

 private:
  // An object or an array whose closing bracket is still to come.
  struct Container {
    bool is_object = false;
    JsonMembers members;
    Json::array_t items;
  };

  bool open(bool is_object) {
    if (depth_ == kDeepest)
      throw InputError(fmt::format("it is nested more than {} deep", kDeepest));
    open_[depth_++].is_object = is_object;
    return true;
  }

  bool add(Json value) {
    if (depth_ == 0) {
      document_ = std::move(value);
      if (hooks_.inspect) hooks_.inspect(document_);
    } else if (Container& parent = open_[depth_ - 1]; parent.is_object) {
      parent.members.back().second = std::move(value);
    } else if (!is_taken(value)) {
      parent.items.push_back(std::move(value));
    }
    return true;
  }

  bool is_taken(Json& item) const {
    const Container& top = open_.front();
    return depth_ == 2 && top.is_object && hooks_.take_item &&
           hooks_.take_item(top.members, top.members.back().first, item);
  }

  const std::istream& stream_;
  const ParseHooks& hooks_;
  std::array<Container, kDeepest> open_;
  std::size_t depth_ = 0;
  Json document_;
};

}  // namespace

Json parse_json(std::streambuf& text, const ParseHooks& hooks) {
  std::istream stream(&text);
  DocumentBuilder builder(stream, hooks);
  Json::sax_parse(stream, &builder, Json::input_format_t::json, /*strict=*/true,
                  /*ignore_comments=*/true);
  return builder.take_document();
}

Json parse_json(const std::string& text) {
  std::stringbuf buffer(text, std::ios::in);
  return parse_json(buffer);
}

}  // namespace bench
