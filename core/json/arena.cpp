#include "core/json/arena.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/json/builder.h"
#include "orrery/error.h"

namespace orrery::json {
namespace {

constexpr std::size_t first_block_size = 1 << 10;
constexpr std::size_t largest_shared_block = 1 << 20;

Builder& scratch_builder() {
    thread_local Builder builder;
    builder.clear();
    return builder;
}

}  // namespace

void Arena::require(std::size_t size) const {
    if (size <= limit_ && this->size() <= limit_ - size) return;
    throw Error(Status::BadRequest,
                fmt::format("the values that the query computes exceed its memory budget of {} bytes", limit_));
}

void Arena::open_block(std::size_t needed) {
    require(needed);
    const std::size_t next = blocks_.empty() ? 0 : top_.block + 1;
    if (next == blocks_.size() || blocks_[next].size < needed) {
        const std::size_t before = next == 0 ? 0 : blocks_[top_.block].bytes_before + blocks_[top_.block].size;
        const std::size_t size = std::max(needed, std::clamp(before, first_block_size, largest_shared_block));
        blocks_.resize(next);
        blocks_.push_back({std::make_unique_for_overwrite<char[]>(size), size, before});
    }
    top_ = {next, 0};
}

Value Arena::copy(Value value) {
    if (!value.is_borrowed()) return value;
    const std::string_view payload = value.payload();
    char* at = allocate(payload.size());
    std::copy_n(payload.data(), payload.size(), at);
    return Value::borrow(value.tag(), {at, payload.size()});
}

Value Arena::array(std::span<const Value> elements) {
    std::size_t size = 0;
    for (const Value element : elements) size += encoded_size(element);
    require(size);
    Builder& builder = scratch_builder().begin_array();
    for (const Value element : elements) builder.add(element);
    return copy(builder.end().value());
}

Value Arena::object(std::span<const Member> members) {
    std::size_t size = 0;
    for (const Member& member : members) size += encoded_size(member.value);
    require(size);
    Builder& builder = scratch_builder().begin_object();
    for (const Member& member : members) builder.add(member.name, member.value);
    return copy(builder.end().value());
}

}  // namespace orrery::json
