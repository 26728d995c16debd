#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/json/value.h"
#include "core/support/output_buffer.h"

namespace orrery::json {

/// Encodes one value from its parts, in one pass. `clear` keeps the memory, so reuse a builder in a loop.
///
///     builder.begin_object().add("id", Value::string("1")).name("tags").begin_array().end().end();
class Builder {
public:
    Builder& begin_array() { return begin(Tag::Array); }
    Builder& begin_object() { return begin(Tag::Object); }
    /// Begins an object that already has the members of `object`.
    Builder& extend(Value object);
    /// Closes the innermost array or object. A repeated name keeps its first position and its last value.
    Builder& end();

    /// Names the member whose value comes next.
    Builder& name(std::string_view name);
    /// Copies `value` in. An undefined element or member is left out.
    Builder& add(Value value);
    Builder& add(std::string_view name, Value value) { return this->name(name).add(value); }

    /// The finished value, borrowed until the builder next changes.
    Value value() const { return Value::decode(encoded()); }
    std::string_view encoded() const { return out_.view(); }
    Json json() const { return own(value()); }

    void clear();

private:
    struct OpenContainer {
        Tag tag;
        std::size_t payload_start;
        std::size_t first_end;
        std::size_t first_print;
    };

    Builder& begin(Tag tag);
    void end_entry();
    void write_table(const OpenContainer& container);
    void merge_repeated_names(const OpenContainer& object);

    support::OutputBuffer out_;
    std::vector<OpenContainer> open_;
    std::vector<std::uint32_t> ends_;  ///< The end offset of each finished entry of the open containers.
    std::vector<char> prints_;         ///< The name fingerprint of each member of the open objects.
};

}  // namespace orrery::json
