#include "core/partition/effective_key.h"

#include <algorithm>
#include <bit>
#include <iterator>

#include <boost/algorithm/hex.hpp>
#include <boost/container/small_vector.hpp>
#include <murmurhash.h>

#include "core/json/text.h"
#include "core/support/bytes.h"
#include "orrery/error.h"

namespace orrery::partition {
namespace {

using json::Value;
using HashInput = boost::container::small_vector<char, 2056>;
__extension__ using Hash128 = unsigned __int128;

enum Marker : char { Undefined = 0, Null = 1, False = 2, True = 3, Number = 5, String = 8 };

constexpr Hash128 max_hash_v2 = (Hash128{1} << 126) - 1;
constexpr std::uint32_t max_hash_v1 = 0xFFFFFFFF;
constexpr std::size_t max_units_v1 = 100;
constexpr std::size_t max_string_bytes_v1 = 101;
constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

Marker marker_of(Value component) {
    if (component.is_string()) return String;
    if (component.is_number()) return Number;
    if (component.is_boolean()) return component.is_true() ? True : False;
    return component.is_null() ? Null : Undefined;
}

double number_of(Value component) {
    return component.as_number() + 0.0;  // Turns -0 into 0.
}

/// Appends the first 100 UTF-16 code units of `text`, which is all that version 1 hashes. If the limit splits a
/// surrogate pair, its first half becomes U+FFFD.
void append_shortened(std::string_view text, HashInput& out) {
    std::size_t units = 0;
    for (const char byte : text) {
        if (bytes::starts_character(byte)) {
            if (units == max_units_v1) return;
            units += static_cast<unsigned char>(byte) >= 0xF0 ? 2 : 1;
            if (units > max_units_v1) {
                out.insert(out.end(), {'\xEF', '\xBF', '\xBD'});
                return;
            }
        }
        out.push_back(byte);
    }
}

void fill_hash_input(HashVersion version, Value component, HashInput& out) {
    out.push_back(marker_of(component));
    if (component.is_number()) {
        out.resize(1 + sizeof(double));
        bytes::store(&out[1], number_of(component));
    } else if (component.is_string() && version == HashVersion::V1) {
        append_shortened(component.as_string(), out);
        out.push_back('\0');
    } else if (component.is_string()) {
        out.insert(out.end(), component.as_string().begin(), component.as_string().end());
        out.push_back('\xFF');
    }
}

void append_hash_v2(Hash128 hash, std::string& out) {
    bytes::append_ordered(out, static_cast<std::uint64_t>(hash >> 64));
    bytes::append_ordered(out, static_cast<std::uint64_t>(hash));
}

/// Appends a number in version 1's order-preserving encoding: eight bits, and then groups of seven, each with a low bit
/// that says whether more follow.
void append_number_v1(double number, std::string& out) {
    auto bits = std::bit_cast<std::uint64_t>(number);
    bits = (bits & sign_bit) == 0 ? bits | sign_bit : ~bits + 1;
    out += Number;
    out += static_cast<char>(bits >> 56);
    bits <<= 8;
    do {
        const std::uint64_t group = bits >> 57;
        bits <<= 7;
        out += static_cast<char>(group << 1 | (bits != 0 ? 1 : 0));
    } while (bits != 0);
}

std::size_t number_size_v1(std::string_view encoded) {
    std::size_t last = 2;
    while (last < encoded.size() && (encoded[last] & 1) != 0) ++last;
    return last + 1;
}

void append_v1(Value component, const HashInput& input, std::string& out) {
    std::uint32_t hash = 0;
    lmmh_x86_32(input.data(), static_cast<unsigned>(input.size()), 0, &hash);
    append_number_v1(hash, out);

    if (component.is_number()) return append_number_v1(number_of(component), out);
    out += marker_of(component);
    if (!component.is_string()) return;
    const std::string_view text(&input[1], input.size() - 2);
    for (const char byte : text.substr(0, max_string_bytes_v1)) out += static_cast<char>(byte + 1);
    if (text.size() < max_string_bytes_v1) out += '\0';
}

void append_v2(const HashInput& input, std::string& out) {
    std::uint64_t halves[2];
    lmmh_x64_128(input.data(), static_cast<unsigned>(input.size()), 0, halves);
    append_hash_v2((Hash128{halves[1]} << 64 | halves[0]) & max_hash_v2, out);
}

/// The boundary just below every key whose first level has `hash`.
std::string boundary_at(HashVersion version, Hash128 hash) {
    std::string boundary;
    version == HashVersion::V1 ? append_number_v1(static_cast<double>(hash), boundary) : append_hash_v2(hash, boundary);
    return boundary;
}

Hash128 max_hash(HashVersion version) {
    return version == HashVersion::V1 ? max_hash_v1 : max_hash_v2;
}

/// The least hash whose boundary is not below `bound`, or one past the greatest hash.
Hash128 first_hash_from(HashVersion version, std::string_view bound) {
    Hash128 low = 0;
    for (Hash128 high = max_hash(version) + 1; low < high;) {
        const Hash128 middle = low + (high - low) / 2;
        boundary_at(version, middle) < bound ? low = middle + 1 : high = middle;
    }
    return low;
}

}  // namespace

void append_effective_key(HashVersion version, std::span<const Value> key, std::string& out) {
    for (const Value component : key) {
        HashInput input;
        fill_hash_input(version, component, input);
        version == HashVersion::V1 ? append_v1(component, input, out) : append_v2(input, out);
    }
}

std::string effective_key(HashVersion version, std::span<const Value> key) {
    std::string out;
    out.reserve(key.size() * level_size);
    append_effective_key(version, key, out);
    return out;
}

std::size_t effective_key_size(const KeyDefinition& definition, std::string_view bytes) {
    if (definition.version() == HashVersion::V2) return definition.levels() * level_size;
    const std::size_t hash_size = number_size_v1(bytes);
    if (hash_size >= bytes.size()) return bytes.size();
    const std::string_view value = bytes.substr(hash_size);
    if (value.front() == Number) return hash_size + number_size_v1(value);
    if (value.front() == String) return hash_size + std::min(value.find('\0'), max_string_bytes_v1) + 1;
    return hash_size + 1;
}

std::string equal_boundary(HashVersion version, std::size_t index, std::size_t count) {
    return boundary_at(version, max_hash(version) / count * index);
}

std::string middle_of(HashVersion version, const Range& range) {
    const Hash128 middle = (first_hash_from(version, range.begin) + first_hash_from(version, range.end)) / 2;
    std::string boundary = boundary_at(version, middle);
    return middle <= max_hash(version) && boundary > range.begin && boundary < range.end ? boundary : "";
}

std::string to_hex(std::string_view bytes) {
    std::string hex;
    boost::algorithm::hex(bytes.begin(), bytes.end(), std::back_inserter(hex));
    return hex;
}

std::string from_hex(std::string_view hex) {
    std::string bytes;
    try {
        boost::algorithm::unhex(hex.begin(), hex.end(), std::back_inserter(bytes));
    } catch (const boost::algorithm::hex_decode_error&) {
        throw Error(Status::BadRequest, "an effective partition key is written as pairs of hexadecimal digits");
    }
    return bytes;
}

}  // namespace orrery::partition
