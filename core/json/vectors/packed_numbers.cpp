#include "core/json/vectors/packed_numbers.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "core/support/cache_line.h"
#include "core/support/vectorized.h"

namespace orrery::json {
namespace {

constexpr double powers_of_ten[NumberFormat::max_decimals + 1] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};

template <typename Stored, typename Source>
void append_all(std::size_t count, const Source& number_at, std::string& out) {
    const std::size_t start = out.size();
    out.resize(start + count * sizeof(Stored));
    char* const table = &out[start];
    for (std::size_t i = 0; i < count; ++i) bytes::store(table + i * sizeof(Stored), static_cast<Stored>(number_at(i)));
}

/// Sets `digits` to each number times 10^decimals. False unless dividing by that gives every number back exactly.
bool scale(std::span<const Value> numbers, std::size_t decimals, std::vector<std::int64_t>& digits) {
    const double factor = powers_of_ten[decimals];
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const double number = numbers[i].as_number();
        const double scaled = number * factor;
        if (!(std::abs(scaled) < 0x1p52)) return false;
        digits[i] = static_cast<std::int64_t>(scaled + std::copysign(0.5, scaled));
        if (static_cast<double>(digits[i]) / factor != number) return false;
    }
    return true;
}

std::optional<NumberFormat> pack_scaled(std::span<const Value> numbers, std::string& out) {
    std::vector<std::int64_t> digits(numbers.size());
    std::uint8_t decimals = 0;
    while (!scale(numbers, decimals, digits)) {
        if (++decimals > NumberFormat::max_decimals) return std::nullopt;
    }
    const auto [least, greatest] = std::ranges::minmax(digits);
    // Vector instructions convert only signed integers, so the widest offsets have 31 bits.
    const std::int64_t reach = greatest - least;
    if (reach > 0x7FFFFFFF) return std::nullopt;
    const std::uint8_t width = reach <= 0xFF ? 1 : (reach <= 0xFFFF ? 2 : 4);
    const auto offset_at = [&, base = least](std::size_t i) { return digits[i] - base; };
    if (width == 1) append_all<std::uint8_t>(digits.size(), offset_at, out);
    if (width == 2) append_all<std::uint16_t>(digits.size(), offset_at, out);
    if (width == 4) append_all<std::int32_t>(digits.size(), offset_at, out);
    return NumberFormat{NumberFormat::Kind::Scaled, width, decimals, least};
}

template <typename Stored, typename Convert>
void unpack_as(const char* table, Selection indexes, double* out, Convert convert) {
    support::vectorized([=] {
        indexes.for_each([=](std::size_t i, std::size_t index) {
            out[i] = convert(static_cast<double>(bytes::load<Stored>(table + index * sizeof(Stored))));
        });
    });
}

template <typename Stored>
void unpack_scaled(const PackedNumbers& numbers, Selection indexes, double* out) {
    const auto base = static_cast<double>(numbers.format.base);
    const double divisor = powers_of_ten[numbers.format.decimals];
    if (divisor == 1) return unpack_as<Stored>(numbers.bytes, indexes, out, [=](double n) { return base + n; });
    unpack_as<Stored>(numbers.bytes, indexes, out, [=](double n) { return (base + n) / divisor; });
}

}  // namespace

bool NumberFormat::is_valid() const {
    if (kind == Kind::Scaled) return (width == 1 || width == 2 || width == 4) && decimals <= max_decimals;
    return kind <= Kind::UInt64 && width == (kind == Kind::Float32 ? 4 : 8);
}

NumberFormat pack_numbers(std::span<const Value> numbers, std::string& out) {
    using enum NumberFormat::Kind;
    const auto number_at = [&](std::size_t i) { return numbers[i].as_number(); };
    if (numbers.empty()) return {Float64, sizeof(double)};
    if (std::ranges::any_of(numbers, &Value::is_long_integer)) {
        append_all<std::int64_t>(numbers.size(), [&](std::size_t i) { return *numbers[i].to_exact(); }, out);
        return {std::ranges::any_of(numbers, &Value::is_unsigned) ? UInt64 : Int64, sizeof(std::int64_t)};
    }
    if (const std::optional<NumberFormat> format = pack_scaled(numbers, out)) return *format;
    const auto is_float = [](Value value) {
        return std::abs(value.as_number()) < 0x1p127 && static_cast<float>(value.as_number()) == value.as_number();
    };
    if (std::ranges::all_of(numbers, is_float)) {
        append_all<float>(numbers.size(), number_at, out);
        return {Float32, sizeof(float)};
    }
    append_all<double>(numbers.size(), number_at, out);
    return {Float64, sizeof(double)};
}

Value PackedNumbers::operator[](std::size_t index) const {
    const char* at = bytes + index * format.width;
    switch (format.kind) {
        case NumberFormat::Kind::Int64: return Value::integer(bytes::load<std::int64_t>(at));
        case NumberFormat::Kind::UInt64: return Value::exact(bytes::load<std::uint64_t>(at));
        case NumberFormat::Kind::Float64: return Value::narrowest(bytes::load<double>(at));
        case NumberFormat::Kind::Float32: return Value::narrowest(bytes::load<float>(at));
        case NumberFormat::Kind::Scaled: break;
    }
    const std::int32_t offset = format.width == 4   ? bytes::load<std::int32_t>(at)
                                : format.width == 2 ? bytes::load<std::uint16_t>(at)
                                                    : bytes::load<std::uint8_t>(at);
    return Value::narrowest((static_cast<double>(format.base) + offset) / powers_of_ten[format.decimals]);
}

const double* PackedNumbers::read_in_sequence(Selection range, double* room) const {
    const char* first = bytes + std::size_t{range[0]} * format.width;
    if (format.kind == NumberFormat::Kind::Float64 && std::bit_cast<std::uintptr_t>(first) % alignof(double) == 0)
        return reinterpret_cast<const double*>(first);
    const std::size_t size = range.size() * format.width;
    for (std::size_t ahead = size; ahead < 2 * size; ahead += support::cache_line)
        support::prefetch_ahead(first, ahead);
    unpack(range, room);
    return room;
}

void PackedNumbers::unpack(Selection indexes, double* out) const {
    switch (format.kind) {
        case NumberFormat::Kind::Int64: return unpack_as<std::int64_t>(bytes, indexes, out, std::identity());
        case NumberFormat::Kind::UInt64: return unpack_as<std::uint64_t>(bytes, indexes, out, std::identity());
        case NumberFormat::Kind::Float64: return unpack_as<double>(bytes, indexes, out, std::identity());
        case NumberFormat::Kind::Float32: return unpack_as<float>(bytes, indexes, out, std::identity());
        case NumberFormat::Kind::Scaled: break;
    }
    if (format.width == 1) return unpack_scaled<std::uint8_t>(*this, indexes, out);
    if (format.width == 2) return unpack_scaled<std::uint16_t>(*this, indexes, out);
    unpack_scaled<std::int32_t>(*this, indexes, out);
}

}  // namespace orrery::json
