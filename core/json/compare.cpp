#include "core/json/compare.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/support/short_bytes.h"

namespace orrery::json {
namespace {

/// In a sort key, this byte comes before each entry of a container. It is greater than the byte that ends a container,
/// so a container sorts after its prefixes.
constexpr char more_entries = 1;
constexpr char no_more_entries = 0;

Tag rank(Value value) {
    return value.tag() == Tag::Integer ? Tag::Double : value.tag();
}

/// Maps numbers to integers of the same order, with one zero and one NaN.
std::uint64_t ordered_bits(double number) {
    if (std::isnan(number)) return 0;
    constexpr std::uint64_t sign = std::uint64_t{1} << 63;
    const auto bits = std::bit_cast<std::uint64_t>(number + 0.0);
    return (bits & sign) != 0 ? ~bits : bits | sign;
}

std::vector<Member> members_by_name(Value object) {
    std::vector<Member> members;
    members.reserve(object.size());
    for (const Member member : object.members()) members.push_back(member);
    std::sort(members.begin(), members.end(), [](const Member& a, const Member& b) { return a.name < b.name; });
    return members;
}

std::weak_ordering compare_arrays(Value left, Value right) {
    for (std::size_t i = 0, common = std::min(left.size(), right.size()); i < common; ++i) {
        if (const auto order = compare(left.element(i), right.element(i)); std::is_neq(order)) return order;
    }
    return left.size() <=> right.size();
}

std::weak_ordering compare_objects(Value left, Value right) {
    const std::vector<Member> a = members_by_name(left);
    const std::vector<Member> b = members_by_name(right);
    for (std::size_t i = 0; i < a.size() && i < b.size(); ++i) {
        if (const auto order = a[i].name <=> b[i].name; std::is_neq(order)) return order;
        if (const auto order = compare(a[i].value, b[i].value); std::is_neq(order)) return order;
    }
    return a.size() <=> b.size();
}

/// UTF-8 has no byte FF, so adding one to each byte frees zero to mark the end.
void append_terminated(std::string_view text, std::string& out) {
    const std::size_t start = out.size();
    out.resize(start + text.size() + 1);
    std::transform(text.begin(), text.end(), &out[start], [](char byte) { return static_cast<char>(byte + 1); });
}

}  // namespace

std::weak_ordering compare(Value left, Value right) {
    if (rank(left) != rank(right)) return rank(left) <=> rank(right);
    switch (rank(left)) {
        case Tag::Double: return ordered_bits(left.as_number()) <=> ordered_bits(right.as_number());
        case Tag::String: return left.as_string() <=> right.as_string();
        case Tag::Array: return compare_arrays(left, right);
        case Tag::Object: return compare_objects(left, right);
        default: return std::weak_ordering::equivalent;
    }
}

bool equal(Value left, Value right) {
    if (left.is_borrowed() && left.tag() == right.tag()) {
        if (bytes::equal(left.payload(), right.payload())) return true;
        if (left.is_string() || left.size() != right.size()) return false;
    }
    return std::is_eq(compare(left, right));
}

void append_sort_key(Value value, std::string& out) {
    out += static_cast<char>(rank(value));
    if (value.is_number()) bytes::append_ordered(out, ordered_bits(value.as_number()));
    if (value.is_string()) append_terminated(value.as_string(), out);
    if (!value.is_container()) return;

    for (const Value element : value.elements()) {
        out += more_entries;
        append_sort_key(element, out);
    }
    for (const Member& member : members_by_name(value)) {
        out += more_entries;
        append_terminated(member.name, out);
        append_sort_key(member.value, out);
    }
    out += no_more_entries;
}

}  // namespace orrery::json
