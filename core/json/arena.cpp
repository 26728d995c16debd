#include "core/json/arena.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/json/builder.h"
#include "orrery/error.h"

namespace orrery::json {
namespace {

constexpr std::size_t first_block_size = 1 << 10;
constexpr std::size_t largest_small_block = 512 << 10;

/// Writes a container in the format of value.h, when the size of its entries is known beforehand.
class ContainerWriter {
public:
    /// `entries_size` is that of all `count` entries, with their names.
    ContainerWriter(Tag tag, std::size_t count, std::size_t entries_size, Arena& arena) : tag_(tag) {
        const std::size_t table_at = entries_size + (tag == Tag::Object ? count : 0);
        width_ = table_at + 2 * (count + 1) <= max_narrow_payload ? 2 : 4;
        size_ = table_at + width_ * (count + 1);
        if (size_ > max_container_size) throw Error(Status::RequestEntityTooLarge, "a value is larger than 2 GB");
        next_ = payload_ = arena.allocate(size_);
        next_print_ = payload_ + entries_size;
        next_offset_ = payload_ + table_at;
        write_offset(payload_ + size_ - width_, count);
    }

    static std::size_t size_of(const PropertyName& name) {
        return name.text.size() + (name.text.size() < long_name_marker ? 1 : 1 + sizeof(std::uint32_t));
    }

    void add_name(const PropertyName& name) {
        *next_print_++ = name.print;
        *next_++ = static_cast<char>(std::min<std::size_t>(name.text.size(), long_name_marker));
        if (name.text.size() >= long_name_marker) [[unlikely]]
            bytes::store(std::exchange(next_, next_ + sizeof(std::uint32_t)),
                         static_cast<std::uint32_t>(name.text.size()));
        next_ = bytes::copy(name.text, next_);
    }

    void add(Value value) {
        encode(value, std::exchange(next_, next_ + encoded_size(value)));
        write_offset(std::exchange(next_offset_, next_offset_ + width_), static_cast<std::size_t>(next_ - payload_));
    }

    Value value() const { return Value::borrow(tag_, {payload_, size_}); }

private:
    static constexpr std::size_t max_container_size = std::size_t{1} << 31;

    void write_offset(char* at, std::size_t offset) const {
        width_ == 2 ? bytes::store(at, static_cast<std::uint16_t>(offset))
                    : bytes::store(at, static_cast<std::uint32_t>(offset));
    }

    Tag tag_;
    std::size_t width_;
    std::size_t size_;
    char* payload_;
    char* next_;
    char* next_print_;
    char* next_offset_;
};

}  // namespace

ArenaFull::ArenaFull(std::size_t limit)
    : Error(Status::BadRequest,
            fmt::format("the values that the query computes exceed its memory budget of {} bytes", limit)) {}

void Arena::require(std::size_t size) const {
    if (size > limit_ || this->size() > limit_ - size) throw ArenaFull(limit_);
}

void Arena::open_block(std::size_t needed) {
    require(needed);
    const std::size_t next = top_.free == nullptr ? 0 : top_.block + 1;
    if (next == blocks_.size() || blocks_[next].size < needed) {
        const std::size_t before = next == 0 ? 0 : blocks_[top_.block].bytes_before + blocks_[top_.block].size;
        const std::size_t size = std::max(needed, before >= support::large_page_size
                                                      ? support::large_page_size
                                                      : std::clamp(3 * before, first_block_size, largest_small_block));
        blocks_.resize(next);
        blocks_.push_back({support::make_block(size), size, before});
    }
    top_ = {next, blocks_[next].bytes.get(), blocks_[next].bytes.get() + blocks_[next].size};
}

void Arena::trim(std::size_t bytes) {
    clear();
    while (!blocks_.empty() && blocks_.back().bytes_before + blocks_.back().size > bytes) blocks_.pop_back();
}

Value Arena::copy(Value value) {
    if (!value.is_borrowed()) return value;
    const std::string_view payload = value.payload();
    char* at = allocate(payload.size());
    bytes::copy(payload, at);
    return Value::borrow(value.tag(), {at, payload.size()});
}

[[gnu::flatten]] Value Arena::array(std::span<const Value> elements) {
    std::size_t count = 0;
    std::size_t size = 0;
    for (const Value element : elements) {
        count += element.is_defined() ? 1 : 0;
        size += encoded_size(element);
    }
    ContainerWriter writer(Tag::Array, count, size, *this);
    for (const Value element : elements) {
        if (element.is_defined()) writer.add(element);
    }
    return writer.value();
}

[[gnu::flatten]] Value Arena::object(std::span<const PropertyName> names, const Value* values) {
    std::size_t count = 0;
    std::size_t size = 0;
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (!values[i].is_defined()) continue;
        ++count;
        size += ContainerWriter::size_of(names[i]) + encoded_size(values[i]);
    }
    ContainerWriter writer(Tag::Object, count, size, *this);
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (!values[i].is_defined()) continue;
        writer.add_name(names[i]);
        writer.add(values[i]);
    }
    return writer.value();
}

Value Arena::object(std::span<const Member> members) {
    std::size_t size = 0;
    for (const Member& member : members) size += encoded_size(member.value);
    require(size);
    thread_local Builder builder;
    builder.clear();
    builder.begin_object();
    for (const Member& member : members) builder.add(member.name, member.value);
    return copy(builder.end().value());
}

}  // namespace orrery::json
