#include "store/tiles/column_writer.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/support/hash.h"
#include "core/support/short_bytes.h"

namespace orrery::store::tiles {
namespace {

using json::Value;

constexpr std::size_t values_prefetched = 16;

std::size_t width_of(std::uint64_t largest) {
    return std::max<std::size_t>((static_cast<std::size_t>(std::bit_width(largest)) + 7) / 8, 1);
}

/// Appends the low `width` bytes of `number_at(i)` for each i below `count`, and returns where they begin.
template <typename Source>
std::uint32_t append_narrow(std::size_t count, std::size_t width, const Source& number_at, std::string& out) {
    const std::size_t start = out.size();
    out.resize(start + count * width + sizeof(std::uint64_t));
    char* const table = &out[start];
    for (std::size_t i = 0; i < count; ++i) bytes::store<std::uint64_t>(table + i * width, number_at(i));
    out.resize(start + count * width);
    return static_cast<std::uint32_t>(start);
}

/// Whether a double would lose some of the number.
bool is_long_integer(Value number) {
    return number.tag() == json::Tag::Integer && std::abs(number.as_number()) >= 0x1p53;
}

/// The digits of `number`, if dividing them by 10^decimals gives it back exactly.
std::optional<std::int64_t> digits_of(Value number, std::size_t decimals) {
    if (decimals == 0 && number.tag() == json::Tag::Integer) return number.to_integer();
    const double digits = std::nearbyint(number.as_number() * powers_of_ten[decimals]);
    if (std::abs(digits) >= 0x1p53 || digits / powers_of_ten[decimals] != number.as_number()) return std::nullopt;
    return static_cast<std::int64_t>(digits);
}

/// Finds the different numbers and strings of a column, and sorts them.
class Dictionary {
public:
    explicit Dictionary(std::span<const Value> values) : slots_(std::bit_ceil(2 * values.size() + 1)) {
        keeps_long_integers_ =
            std::none_of(values.begin(), values.end(), [](Value value) { return value.tag() == json::Tag::Double; });
        values_.reserve(values.size());
        prints_.reserve(values.size());
    }

    /// Whether `value` goes into the dictionary. -0 does not, since it equals 0 but is not the same.
    bool admits(Value value) const {
        if (value.is_string()) return value.as_string().size() <= max_column_string;
        if (value.tag() == json::Tag::Integer) return keeps_long_integers_ || !is_long_integer(value);
        return value.is_number() && (value.as_number() != 0 || !std::signbit(value.as_number()));
    }

    /// Returns the value's number in order of arrival.
    std::uint32_t insert(Value value) {
        if (value.is_number() && !keeps_long_integers_) value = Value::number(value.as_number());
        const std::uint64_t print = value.is_string() ? support::quick_hash(value.as_string()) : bits_of(value);
        for (std::size_t at = (print ^ print >> 29) * 0x9E3779B97F4A7C15 >> 32;; ++at) {
            std::uint32_t& slot = slots_[at & (slots_.size() - 1)];
            if (slot == 0) {
                values_.push_back(value);
                prints_.push_back(print);
                slot = static_cast<std::uint32_t>(values_.size());
                return slot - 1;
            }
            if (prints_[slot - 1] == print && has_same_text(values_[slot - 1], value)) return slot - 1;
        }
    }

    std::size_t size() const { return values_.size(); }

    /// Fills in `numbers` and `strings`, and returns the code for each number that `insert` gave.
    std::vector<Code> sort() {
        std::vector<Code> codes(values_.size());
        Code next = first_number_code;
        for (const bool of_strings : {false, true}) {
            for (const Sortable& entry : sorted(of_strings)) {
                (of_strings ? strings : numbers).push_back(values_[entry.number]);
                codes[entry.number] = next++;
            }
        }
        return codes;
    }

    std::vector<Value> numbers;
    std::vector<Value> strings;

private:
    /// `lead` orders the values as far as 64 bits can.
    struct Sortable {
        std::uint64_t lead;
        std::uint32_t number;
    };

    /// In the order of the numbers, which are either all integers or all doubles.
    static std::uint64_t bits_of(Value number) {
        constexpr std::uint64_t sign = std::uint64_t{1} << 63;
        if (number.tag() == json::Tag::Integer) return static_cast<std::uint64_t>(*number.to_integer()) ^ sign;
        const auto bits = std::bit_cast<std::uint64_t>(number.as_number());
        return (bits & sign) != 0 ? ~bits : bits | sign;
    }

    static bool has_same_text(Value left, Value right) {
        if (left.tag() != right.tag()) return false;
        return !left.is_string() || bytes::equal(left.as_string(), right.as_string());
    }

    std::size_t common_string_prefix() const {
        std::optional<std::string_view> prefix;
        for (const Value value : values_) {
            if (!value.is_string()) continue;
            const std::string_view text = value.as_string();
            if (!prefix) prefix = text;
            while (!text.starts_with(*prefix)) prefix->remove_suffix(1);
        }
        return prefix.value_or("").size();
    }

    std::vector<Sortable> sorted(bool of_strings) const {
        const std::size_t skipped = of_strings ? common_string_prefix() : 0;
        std::vector<Sortable> entries;
        entries.reserve(values_.size());
        for (std::uint32_t number = 0; number < values_.size(); ++number) {
            if (values_[number].is_string() != of_strings) continue;
            char lead[8] = {};
            if (of_strings) values_[number].as_string().copy(lead, sizeof lead, skipped);
            entries.push_back({of_strings ? bytes::load_ordered<std::uint64_t>(lead) : prints_[number], number});
        }
        std::sort(entries.begin(), entries.end(), [&](const Sortable& left, const Sortable& right) {
            if (left.lead != right.lead || !of_strings) return left.lead < right.lead;
            return values_[left.number].as_string() < values_[right.number].as_string();
        });
        return entries;
    }

    bool keeps_long_integers_;          ///< In a column of integers alone. Elsewhere every number is taken as a double.
    std::vector<std::uint32_t> slots_;  ///< An open-addressed table of places in `values_`, counted from 1.
    std::vector<Value> values_;
    std::vector<std::uint64_t> prints_;  ///< Of `values_`: the hash of a string, or the bits of a number.
};

/// Stores sorted numbers as narrow offsets from the least, in the fewest decimals that hold them all exactly.
void write_numbers(const std::vector<Value>& numbers, ColumnHeader& header, std::string& tile) {
    header.number_width = sizeof(double);
    if (numbers.empty()) return;
    for (std::size_t decimals = 0; decimals < std::size(powers_of_ten); ++decimals) {
        if (!std::all_of(numbers.begin(), numbers.end(),
                         [&](Value number) { return digits_of(number, decimals).has_value(); }))
            continue;
        header.decimals = static_cast<std::uint8_t>(decimals);
        header.number_base = *digits_of(numbers.front(), decimals);
        const auto offset_at = [&](std::size_t i) {
            return static_cast<std::uint64_t>(*digits_of(numbers[i], decimals)) -
                   static_cast<std::uint64_t>(header.number_base);
        };
        header.number_width = static_cast<std::uint8_t>(width_of(offset_at(numbers.size() - 1)));
        header.numbers_at = append_narrow(numbers.size(), header.number_width, offset_at, tile);
        return;
    }
    header.decimals = floating_point;
    header.numbers_at = append_narrow(
        numbers.size(), sizeof(double),
        [&](std::size_t i) { return std::bit_cast<std::uint64_t>(numbers[i].as_number()); }, tile);
}

void write_strings(const std::vector<Value>& strings, ColumnHeader& header, std::string& tile) {
    if (strings.empty()) return;
    std::vector<std::size_t> ends = {0};
    for (const Value string : strings) ends.push_back(ends.back() + string.as_string().size());
    header.string_end_width = static_cast<std::uint8_t>(width_of(ends.back()));
    header.string_ends_at =
        append_narrow(ends.size(), header.string_end_width, [&](std::size_t i) { return ends[i]; }, tile);
    header.strings_at = static_cast<std::uint32_t>(tile.size());
    tile.resize(tile.size() + ends.back());
    char* at = &tile[header.strings_at];
    for (const Value string : strings) at = bytes::copy(string.as_string(), at);
}

/// The code of a value that is not in the dictionary. Notes in `header` that its kind occurs.
Code code_outside_dictionary(Value value, ColumnHeader& header) {
    const Code first_array = first_number_code + header.number_count + header.string_count;
    if (value.is_array()) return first_array + static_cast<Code>(value.size());
    if (value.is_null() || value.is_boolean()) {
        const auto code = static_cast<Code>(value.tag());
        header.kinds |= static_cast<std::uint8_t>(1U << code);
        return code;
    }
    header.kinds |= value.is_object() ? object_kind : opaque_kind;
    return first_array + header.array_count + (value.is_object() ? 0 : 1);
}

void write_codes(const std::vector<Code>& codes, ColumnHeader& header, std::string& tile) {
    header.entry_count = static_cast<std::uint32_t>(codes.size());
    const auto [least, greatest] = std::minmax_element(codes.begin(), codes.end());
    header.only_code = static_cast<std::uint16_t>(*least);
    if (*least == *greatest) return;
    header.code_width = static_cast<std::uint8_t>(width_of(*greatest));
    header.codes_at = append_narrow(codes.size(), header.code_width, [&](std::size_t i) { return codes[i]; }, tile);
}

}  // namespace

bool write_column(const ColumnPath& path, const Occurrences& occurrences, std::size_t row_count, std::string& tile) {
    const std::vector<Value>& values = occurrences.values;
    constexpr std::uint32_t outside = ~std::uint32_t{0};
    ColumnHeader header{};
    Dictionary dictionary(values);
    std::vector<std::uint32_t> arrivals(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        // Each string lies in another item, and the items of a tile are more than the nearer caches hold.
        if (const Value ahead = values[std::min(i + values_prefetched, values.size() - 1)]; ahead.is_string())
            __builtin_prefetch(ahead.as_string().data());
        arrivals[i] = dictionary.admits(values[i]) ? dictionary.insert(values[i]) : outside;
        if (values[i].is_array())
            header.array_count = std::max(header.array_count, static_cast<std::uint8_t>(values[i].size() + 1));
    }
    if (first_number_code + dictionary.size() + header.array_count + 2 > max_codes) return false;

    const std::vector<Code> code_of_arrival = dictionary.sort();
    header.number_count = static_cast<std::uint16_t>(dictionary.numbers.size());
    header.string_count = static_cast<std::uint16_t>(dictionary.strings.size());
    std::vector<Code> codes(path.is_below_array() ? values.size() : row_count, undefined_code);
    for (std::size_t i = 0; i < values.size(); ++i) {
        codes[path.is_below_array() ? i : occurrences.rows[i]] =
            arrivals[i] != outside ? code_of_arrival[arrivals[i]] : code_outside_dictionary(values[i], header);
    }
    if (values.size() < codes.size()) header.kinds |= 1U << undefined_code;

    const std::size_t header_at = tile.size();
    header.path_size = static_cast<std::uint32_t>(path.text().size());
    tile.append(sizeof header, '\0').append(path.text());
    write_codes(codes, header, tile);
    if (path.is_below_array())
        header.rows_at =
            append_narrow(values.size(), sizeof(RowNumber), [&](std::size_t i) { return occurrences.rows[i]; }, tile);
    write_numbers(dictionary.numbers, header, tile);
    write_strings(dictionary.strings, header, tile);
    bytes::store(&tile[header_at], header);
    return true;
}

}  // namespace orrery::store::tiles
