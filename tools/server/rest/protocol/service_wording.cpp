#include "tools/server/rest/protocol/service_wording.h"

#include <array>
#include <optional>

#include <fmt/core.h>

namespace orrery::rest {
namespace {

struct Wording {
    std::string_view ours;    ///< The start of a message, in which each * stands for any text.
    std::string_view theirs;  ///< A format, whose arguments are those texts.
};

/// The first that fits applies. The sentences are those that the Python SDK's tests expect of live accounts.
constexpr auto wordings = std::to_array<Wording>({
    {"the item's id must have 1 to", "Ensure to provide a unique non-empty string less than '1024' characters."},
    {"the id of * must have 1 to 254", "Ensure to provide a unique non-empty string less than '255' characters."},
    {"the partition key must have a value for each of",
     "Partition key provided either doesn't correspond to definition in the collection or doesn't match partition key "
     "field values specified in the document."},
    {"a partition key has 1 to * paths, not 0", ""},
    {"a partition key has 1 to", "Too many partition key paths specified."},
    {"a batch or a bulk request must have * not 0", "Batch request has no operations."},
    {"a batch or a bulk request must have", "Batch request has more operations than what is supported."},
    {"* throughput must be from * to * not -*",
     "Requested throughput -{3} is less than required minimum throughput {1}."},
    {"unexpected '*'", "Syntax error, incorrect syntax near '{0}'."},
    {"'ORDER BY RANK' takes no direction",
     "Specifying a sort order (ASC or DESC) in the ORDER BY RANK clause is not allowed."},
    {"a path in the fullTextPolicy's * must start with /: \"*\"",
     "The full-text policy contains an invalid path: {1}."},
    {"dataType must be one of", "The Vector Embedding Policy has an invalid DataType."},
    {"distanceFunction must be one of * not \"*\"", "The Vector Embedding Policy has an invalid DistanceFunction:{1}."},
    {"dimensions must be a positive whole number, not *", "The Vector Embedding Policy has Dimensions:{0}."},
    {"dimensions for * not *",
     "The Vector Embedding Policy has Dimensions:{1} which is more than the maximum supported value."},
    {"the vector index on \"*\" has no embedding",
     "The Vector Indexing Policy's path::{0} not matching in Embedding's path."},
    {"the type of a vector index must be * not \"*\"", "The Vector Indexing Policy's Index Type::{1} is invalid."},
    {"quantizationByteSize for * must be from * to *, not *",
     "The Vector Indexing Policy parameter QuantizationByteSize value :: {3} is out of range. The allowed range is "
     "between {1} and {2}."},
    {"indexingSearchListSize for * must be from * to *, not *",
     "The Vector Indexing Policy parameter IndexingSearchListSize value :: {3} is out of range. The allowed range is "
     "between {1} and {2}."},
    {"a path in vectorIndexShardKey must start with /: \"*\"",
     "The Vector Indexing Policy has an invalid Shard Path: {0}."},
    {"the vectorIndexShardKey of * has * paths",
     "The number of shard paths defined in the Vector Indexing Policy: {1} exceeds the maximum: 1."},
    {"* must be of type ", "One of the specified inputs is invalid."},
});

using Parts = std::array<std::string_view, 4>;

/// Each * takes the shortest text that fits, and a last one takes the rest.
std::optional<Parts> match(std::string_view pattern, std::string_view message) {
    const auto take_literal = [&] {
        const std::string_view literal = pattern.substr(0, pattern.find('*'));
        pattern.remove_prefix(literal.size());
        return literal;
    };
    const std::string_view start = take_literal();
    if (!message.starts_with(start)) return std::nullopt;
    message.remove_prefix(start.size());
    Parts parts{};
    for (std::size_t i = 0; !pattern.empty(); ++i) {
        pattern.remove_prefix(1);
        const std::string_view literal = take_literal();
        const std::size_t end = literal.empty() ? message.size() : message.find(literal);
        if (end == message.npos) return std::nullopt;
        parts.at(i) = message.substr(0, end);
        message.remove_prefix(end + literal.size());
    }
    return parts;
}

}  // namespace

std::string service_wording(std::string_view message) {
    for (const auto& [ours, theirs] : wordings) {
        if (const std::optional<Parts> parts = match(ours, message))
            return fmt::format(fmt::runtime(theirs), (*parts)[0], (*parts)[1], (*parts)[2], (*parts)[3]);
    }
    return {};
}

}  // namespace orrery::rest
