#pragma once

// Builds BSON commands and reads BSON replies.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <bson/bson.h>

namespace orrery::store::mongodb {

/// A moment of the cluster's logical clock, which every message between its servers carries forward.
struct ClusterTime {
    auto operator<=>(const ClusterTime&) const = default;

    std::uint32_t seconds = 0;
    std::uint32_t increment = 0;
};

/// Marks bytes to be stored as BSON binary data, and not as a string.
struct Bytes {
    std::string_view bytes;
    bson_subtype_t type = BSON_SUBTYPE_BINARY;
};

/// A value that is borrowed from a document. One that is absent, or of another type, reads as empty or zero.
class Field {
public:
    Field() = default;
    explicit Field(const bson_t& document);

    bool exists() const { return value_.value_type != BSON_TYPE_EOD; }
    /// The elements of an array are named "0", "1" and so on.
    Field operator[](std::string_view name) const;
    std::vector<Field> elements() const;
    std::string_view text() const;
    std::string_view bytes() const;
    std::int64_t integer() const;
    ClusterTime time() const;

private:
    explicit Field(const bson_value_t& value) : value_(value) {}
    bool open(bson_iter_t& members) const;

    bson_value_t value_{};
};

class List;

class Document {
public:
    /// Builds a document from alternating names and values.
    template <typename... Members>
    static Document of(const Members&... members) {
        Document document;
        document.add_each(members...);
        return document;
    }
    static Document copy(const bson_t& original);

    Document& add(std::string_view name, std::string_view text);
    Document& add(std::string_view name, const char* text) { return add(name, std::string_view(text)); }
    Document& add(std::string_view name, bool flag);
    Document& add(std::string_view name, std::int64_t number);
    Document& add(std::string_view name, int number) { return add(name, std::int64_t{number}); }
    Document& add(std::string_view name, Bytes data);
    Document& add(std::string_view name, ClusterTime time);
    Document& add(std::string_view name, const Document& document);
    Document& add(std::string_view name, const List& list);

    Field operator[](std::string_view name) const { return Field(*bson())[name]; }
    std::size_t size() const { return bson()->len; }
    bson_t* bson() const { return bson_.get(); }

private:
    void add_each() {}
    template <typename Value, typename... Rest>
    void add_each(std::string_view name, const Value& value, const Rest&... rest) {
        add(name, value).add_each(rest...);
    }

    /// bson_t has an alignment attribute, and so cannot be a template's argument.
    struct Destroy {
        using pointer = bson_t*;
        void operator()(bson_t* document) const { bson_destroy(document); }
    };
    std::unique_ptr<void, Destroy> bson_{bson_new()};
};

class List {
public:
    template <typename... Values>
    static List of(const Values&... values) {
        List list;
        (list.push(values), ...);
        return list;
    }
    template <typename Values>
    static List from(const Values& values) {
        List list;
        for (const auto& value : values) list.push(value);
        return list;
    }

    template <typename Value>
    void push(const Value& value) {
        elements_.add(std::to_string(count_++), value);
    }
    std::size_t count() const { return count_; }
    const Document& elements() const { return elements_; }

private:
    Document elements_;
    std::size_t count_ = 0;
};

}  // namespace orrery::store::mongodb
