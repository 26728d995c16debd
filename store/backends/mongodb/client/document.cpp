#include "store/backends/mongodb/client/document.h"

namespace orrery::store::mongodb {
namespace {

int length(std::string_view text) {
    return static_cast<int>(text.size());
}

/// Never returns null, because libbson would store a null pointer as a BSON null and not as an empty value.
const char* start(std::string_view text) {
    return text.empty() ? "" : text.data();
}

}  // namespace

Field::Field(const bson_t& document) {
    value_.value_type = BSON_TYPE_DOCUMENT;
    value_.value.v_doc = {const_cast<std::uint8_t*>(bson_get_data(&document)), document.len};
}

bool Field::open(bson_iter_t& members) const {
    return (value_.value_type == BSON_TYPE_DOCUMENT || value_.value_type == BSON_TYPE_ARRAY) &&
           bson_iter_init_from_data(&members, value_.value.v_doc.data, value_.value.v_doc.data_len);
}

Field Field::operator[](std::string_view name) const {
    bson_iter_t members;
    const bool found = open(members) && bson_iter_find_w_len(&members, name.data(), length(name));
    return found ? Field(*bson_iter_value(&members)) : Field();
}

std::vector<Field> Field::elements() const {
    std::vector<Field> elements;
    if (bson_iter_t members; open(members)) {
        while (bson_iter_next(&members)) elements.push_back(Field(*bson_iter_value(&members)));
    }
    return elements;
}

std::string_view Field::text() const {
    if (value_.value_type != BSON_TYPE_UTF8) return {};
    return {value_.value.v_utf8.str, value_.value.v_utf8.len};
}

std::string_view Field::bytes() const {
    if (value_.value_type != BSON_TYPE_BINARY) return {};
    return {reinterpret_cast<const char*>(value_.value.v_binary.data), value_.value.v_binary.data_len};
}

std::int64_t Field::integer() const {
    if (value_.value_type == BSON_TYPE_INT32) return value_.value.v_int32;
    return value_.value_type == BSON_TYPE_INT64 ? value_.value.v_int64 : 0;
}

ClusterTime Field::time() const {
    if (value_.value_type != BSON_TYPE_TIMESTAMP) return {};
    return {value_.value.v_timestamp.timestamp, value_.value.v_timestamp.increment};
}

Document Document::copy(const bson_t& original) {
    Document document;
    bson_concat(document.bson(), &original);
    return document;
}

Document& Document::add(std::string_view name, std::string_view text) {
    bson_append_utf8(bson(), name.data(), length(name), start(text), length(text));
    return *this;
}

Document& Document::add(std::string_view name, bool flag) {
    bson_append_bool(bson(), name.data(), length(name), flag);
    return *this;
}

Document& Document::add(std::string_view name, std::int64_t number) {
    bson_append_int64(bson(), name.data(), length(name), number);
    return *this;
}

Document& Document::add(std::string_view name, Bytes data) {
    bson_append_binary(bson(), name.data(), length(name), data.type,
                       reinterpret_cast<const std::uint8_t*>(start(data.bytes)),
                       static_cast<std::uint32_t>(data.bytes.size()));
    return *this;
}

Document& Document::add(std::string_view name, ClusterTime time) {
    bson_append_timestamp(bson(), name.data(), length(name), time.seconds, time.increment);
    return *this;
}

Document& Document::add(std::string_view name, const Document& document) {
    bson_append_document(bson(), name.data(), length(name), document.bson());
    return *this;
}

Document& Document::add(std::string_view name, const List& list) {
    bson_append_array(bson(), name.data(), length(name), list.elements().bson());
    return *this;
}

}  // namespace orrery::store::mongodb
