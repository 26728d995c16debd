#include "core/partition/resource_id.h"

#include <algorithm>

#include "core/support/base64.h"
#include "core/support/bytes.h"

namespace orrery {

char* write_rid_text(std::string_view rid, char* out) {
    char* const end = write_base64(rid, out);
    std::replace(out, end, '/', '-');
    return end;
}

std::string to_rid_text(std::string_view rid) {
    std::string text = to_base64(rid);
    std::replace(text.begin(), text.end(), '/', '-');
    return text;
}

std::optional<std::string> from_rid_text(std::string_view text) {
    std::string standard(text);
    std::replace(standard.begin(), standard.end(), '-', '/');
    return text.find('/') == std::string_view::npos ? from_base64(standard) : std::nullopt;
}

std::optional<std::uint64_t> item_number(std::string_view container_rid, std::string_view text) {
    const std::string rid = from_rid_text(text).value_or("");
    if (rid.size() != container_rid.size() + sizeof(std::uint64_t) || !rid.starts_with(container_rid))
        return std::nullopt;
    return bytes::load<std::uint64_t>(&rid[container_rid.size()]);
}

}  // namespace orrery
