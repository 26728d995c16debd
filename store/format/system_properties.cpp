#include "store/format/system_properties.h"

#include <algorithm>
#include <charconv>

#include "core/partition/resource_id.h"

namespace orrery::store {
namespace {

using json::Value;

constexpr std::size_t container_rid_size = 8;
constexpr std::string_view attachments_link = "attachments/";

// Each `write` function returns the end of what it wrote.

char* write(std::string_view text, char* out) {
    return std::copy(text.begin(), text.end(), out);
}

char* write_rid(const ContainerDescription& container, std::uint64_t number, char* out) {
    char rid[container_rid_size + sizeof number];
    std::memcpy(rid, container.rid.data(), container_rid_size);
    bytes::store(rid + container_rid_size, number);
    return write_rid_text({rid, sizeof rid}, out);
}

char* write_self(const ContainerDescription& container, std::string_view rid_text, char* out) {
    return write("/", write(rid_text, write("docs/", write(container.self, out))));
}

/// Writes the GUID of an ETag. Position, revision and `_rid` together are unique to one version of an item.
char* write_version(const RowHeader& header, char* out) {
    return write_guid(header.position, header.rid_number << 16 | header.revision, out);
}

}  // namespace

Value system_property(SystemProperty property, const ContainerDescription& container, StoredItem item,
                      SystemText& buffer) {
    const auto text_up_to = [&](const char* end) { return Value::string({buffer.data(), end}); };
    switch (property) {
        case SystemProperty::Rid: return text_up_to(write_rid(container, item.rid_number(), buffer.data()));
        case SystemProperty::Self: {
            SystemText rid;
            const char* rid_end = write_rid(container, item.rid_number(), rid.data());
            return text_up_to(write_self(container, {rid.data(), rid_end}, buffer.data()));
        }
        case SystemProperty::ETag:
            return text_up_to(write("\"", write_version(item.header(), write("\"", buffer.data()))));
        case SystemProperty::Attachments: return Value::string(attachments_link);
        case SystemProperty::Timestamp: return Value::integer(item.timestamp());
    }
    return {};
}

json::Builder& begin_whole_item(const ContainerDescription& container, StoredItem item, json::Builder& out) {
    out.extend(item.body());
    SystemText buffer;
    for (std::size_t i = 0; i < system_property_names.size(); ++i) {
        out.add(system_property_names[i], system_property(static_cast<SystemProperty>(i), container, item, buffer));
    }
    return out;
}

// This is most of the work of a point read, so the system properties are written directly as text.
std::string item_text(const ContainerDescription& container, StoredItem item) {
    char suffix[256];
    char* const rid = write(R"(,"_rid":")", suffix);
    char* const rid_end = write_rid(container, item.rid_number(), rid);
    char* at = write_self(container, {rid, rid_end}, write(R"(","_self":")", rid_end));
    at = write_version(item.header(), write(R"(","_etag":"\")", at));
    at = write(attachments_link, write(R"(\"","_attachments":")", at));
    at = write(R"(","_ts":)", at);
    at = write("}", std::to_chars(at, std::end(suffix) - 1, item.timestamp()).ptr);

    std::string text;
    text.reserve(item.text_size() + static_cast<std::size_t>(at - suffix));
    json::write(item.body(), text);
    text.pop_back();
    text.append(suffix, at);
    return text;
}

std::string etag_of(const RowHeader& header) {
    SystemText buffer;
    return {buffer.data(), write("\"", write_version(header, write("\"", buffer.data())))};
}

}  // namespace orrery::store
