#include "core/partition/resource_id.h"

#include <algorithm>

#include <boost/beast/core/detail/base64.hpp>

#include "core/support/bytes.h"

namespace orrery {

namespace base64 = boost::beast::detail::base64;

char* write_rid_text(std::string_view rid, char* out) {
    char* const end = out + base64::encode(out, rid.data(), rid.size());
    std::replace(out, end, '/', '-');
    return end;
}

std::string to_rid_text(std::string_view rid) {
    std::string text(base64::encoded_size(rid.size()), '\0');
    write_rid_text(rid, text.data());
    return text;
}

std::optional<std::string> from_rid_text(std::string_view text) {
    std::string standard(text);
    std::replace(standard.begin(), standard.end(), '-', '/');
    std::string rid(text.size(), '\0');
    rid.resize(base64::decode(rid.data(), standard.data(), standard.size()).first);
    return to_rid_text(rid) == text ? std::optional(rid) : std::nullopt;
}

std::optional<std::uint64_t> item_number(std::string_view container_rid, std::string_view text) {
    const std::string rid = from_rid_text(text).value_or("");
    if (rid.size() != container_rid.size() + sizeof(std::uint64_t) || !rid.starts_with(container_rid))
        return std::nullopt;
    return bytes::load<std::uint64_t>(&rid[container_rid.size()]);
}

}  // namespace orrery
