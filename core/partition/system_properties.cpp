#include "core/partition/system_properties.h"

#include <algorithm>

#include "core/json/checks.h"

namespace orrery {
namespace {

template <int Digits>
char* write_hex(std::uint64_t number, char* out) {
#pragma GCC unroll 12
    for (int i = 0; i < Digits; ++i) out[i] = "0123456789abcdef"[number >> 4 * (Digits - 1 - i) & 0xF];
    return out + Digits;
}

char* write_hyphen(char* out) {
    *out = '-';
    return out + 1;
}

std::string_view without_quotes(std::string_view etag) {
    return etag.size() >= 2 && etag.starts_with('"') && etag.ends_with('"') ? etag.substr(1, etag.size() - 2) : etag;
}

}  // namespace

std::optional<SystemProperty> find_system_property(std::string_view name) {
    const auto* found = std::find(system_property_names.begin(), system_property_names.end(), name);
    if (found == system_property_names.end()) return std::nullopt;
    return static_cast<SystemProperty>(found - system_property_names.begin());
}

bool is_system_property(std::string_view name) {
    return name.starts_with('_') && (find_system_property(name) || name == "_lsn");
}

char* write_guid(std::uint64_t high, std::uint64_t low, char* out) {
    out = write_hyphen(write_hex<8>(high >> 32, out));
    out = write_hyphen(write_hex<4>(high >> 16, out));
    out = write_hyphen(write_hex<4>(high, out));
    out = write_hyphen(write_hex<4>(low >> 48, out));
    return write_hex<12>(low, out);
}

std::string make_guid(std::uint64_t high, std::uint64_t low) {
    char text[36];
    return {text, write_guid(high, low, text)};
}

void check_etag(std::string_view if_match, std::string_view etag) {
    if (if_match.empty() || if_match == "*" || without_quotes(if_match) == without_quotes(etag)) return;
    fail(Status::PreconditionFailed, "the ETag to match is out of date: it is now {}", etag);
}

}  // namespace orrery
