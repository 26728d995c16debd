#include "core/json/builder.h"

#include <algorithm>
#include <bitset>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/support/short_bytes.h"
#include "orrery/error.h"

namespace orrery::json {
namespace {

/// Offsets have 32 bits.
constexpr std::size_t max_encoded_size = std::size_t{1} << 31;

/// Comparing names in pairs is quadratic, but quicker than a hash table up to about this many members.
constexpr std::size_t max_members_compared_in_pairs = 64;

[[noreturn, gnu::noinline]] void refuse_size() {
    throw Error(Status::RequestEntityTooLarge, "a value is larger than 2 GB");
}

/// Whether `object` may have two members of one name. `prints` are their fingerprints.
bool may_repeat_a_name(Value object, std::span<const char> prints) {
    if (prints.size() > max_members_compared_in_pairs) return true;
    std::bitset<256> seen;
    for (std::size_t i = 0; i < prints.size(); ++i) {
        const auto print = static_cast<unsigned char>(prints[i]);
        if (!seen[print]) [[likely]] {
            seen[print] = true;
            continue;
        }
        for (std::size_t earlier = 0; earlier < i; ++earlier) {
            if (prints[earlier] == prints[i] && object.member_at(earlier).name == object.member_at(i).name) return true;
        }
    }
    return false;
}

}  // namespace

[[gnu::flatten]] Builder& Builder::begin(Tag tag) {
    out_.append(static_cast<char>(tag));
    open_.push_back({tag, out_.size(), ends_.size(), prints_.size()});
    return *this;
}

Builder& Builder::end() {
    const OpenContainer container = open_.back();
    write_table(container);
    if (container.tag == Tag::Object) merge_repeated_names(container);
    ends_.resize(container.first_end);
    prints_.resize(container.first_print);
    open_.pop_back();
    end_entry();
    return *this;
}

[[gnu::flatten]] Builder& Builder::name(std::string_view name) {
    assert(!open_.empty() && open_.back().tag == Tag::Object);
    char* const start = out_.reserve(1 + sizeof(std::uint32_t) + name.size());
    char* at = start;
    *at++ = static_cast<char>(std::min<std::size_t>(name.size(), long_name_marker));
    if (name.size() >= long_name_marker) [[unlikely]] {
        bytes::store(at, static_cast<std::uint32_t>(name.size()));
        at += sizeof(std::uint32_t);
    }
    out_.advance(static_cast<std::size_t>(bytes::copy(name, at) - start));
    prints_.push_back(fingerprint(name));
    return *this;
}

[[gnu::flatten]] Builder& Builder::add(Value value) {
    if (value.is_defined()) [[likely]] {
        const std::size_t size = encoded_size(value);
        encode(value, out_.reserve(size));
        out_.advance(size);
        end_entry();
    } else if (!open_.empty() && open_.back().tag == Tag::Object) {
        const OpenContainer& object = open_.back();
        out_.truncate(object.payload_start + (ends_.size() > object.first_end ? ends_.back() : 0));
        prints_.pop_back();
    }
    return *this;
}

Builder& Builder::extend(Value object) {
    assert(object.is_object());
    begin_object();
    const std::size_t count = object.size();
    const std::string_view payload = object.payload();
    const std::size_t table = payload.size() - (count + 1) * object.offset_width() - count;
    out_.append(payload.substr(0, table));
    prints_.insert(prints_.end(), &payload[table], &payload[table] + count);
    for (std::size_t i = count; i > 0; --i) ends_.push_back(static_cast<std::uint32_t>(object.table_entry(i)));
    return *this;
}

void Builder::clear() {
    out_.truncate(0);
    open_.clear();
    ends_.clear();
    prints_.clear();
}

void Builder::end_entry() {
    if (out_.size() > max_encoded_size) refuse_size();
    if (!open_.empty()) ends_.push_back(static_cast<std::uint32_t>(out_.size() - open_.back().payload_start));
}

[[gnu::flatten]] void Builder::write_table(const OpenContainer& container) {
    out_.append({prints_.data() + container.first_print, prints_.size() - container.first_print});
    const auto ends = std::span(ends_).subspan(container.first_end);
    const auto write = [&]<typename Offset>(Offset count) {
        char* at = out_.reserve((ends.size() + 1) * sizeof count);
        for (const std::uint32_t end : ends)
            bytes::store(std::exchange(at, at + sizeof count), static_cast<Offset>(end));
        bytes::store(at, count);
        out_.advance((ends.size() + 1) * sizeof count);
    };
    if (out_.size() - container.payload_start + 2 * (ends.size() + 1) <= max_narrow_payload) {
        write(static_cast<std::uint16_t>(ends.size()));
    } else {
        write(static_cast<std::uint32_t>(ends.size()));
    }
}

void Builder::merge_repeated_names(const OpenContainer& object) {
    const std::string_view written = out_.view().substr(object.payload_start);
    if (!may_repeat_a_name(Value::borrow(Tag::Object, written), std::span(prints_).subspan(object.first_print))) return;

    const std::string payload(written);
    const Value original = Value::borrow(Tag::Object, payload);
    boost::unordered_flat_map<std::string_view, Value, std::hash<std::string_view>> last_value(original.size());
    for (const Member member : original.members()) last_value[member.name] = member.value;
    if (last_value.size() == original.size()) return;

    out_.truncate(object.payload_start);
    ends_.resize(object.first_end);
    prints_.resize(object.first_print);
    for (const Member member : original.members()) add(member.name, std::exchange(last_value[member.name], Value()));
    write_table(object);
}

}  // namespace orrery::json
