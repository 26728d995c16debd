#include "tools/server/rest/request/batch_body.h"

#include <array>

#include "core/json/checks.h"
#include "tools/server/rest/protocol/hybrid_row.h"
#include "tools/server/rest/request/responses.h"

namespace orrery::rest {
namespace {

using hybrid_row::Cell;
using hybrid_row::Column;

constexpr std::size_t max_operations = 100;
/// The number of items among the SDK's types of resource.
constexpr std::int32_t item_resource_type = 2;
/// The first byte of the service's binary form of JSON.
constexpr char binary_json_marker = '\x80';

// The schemas are those of the .NET SDK.

constexpr auto operation_columns = [] {
    using enum hybrid_row::Type;
    using enum hybrid_row::Storage;
    return std::to_array<Column>({{"operationType", Int32, Fixed},
                                  {"resourceType", Int32, Fixed},
                                  {"partitionKey", Utf8, Variable},
                                  {"effectivePartitionKey", Binary, Variable},
                                  {"id", Utf8, Variable},
                                  {"binaryId", Binary, Variable},
                                  {"resourceBody", Binary, Variable},
                                  {"indexingDirective", Utf8, Sparse},
                                  {"ifMatch", Utf8, Sparse},
                                  {"ifNoneMatch", Utf8, Sparse},
                                  {"timeToLiveInSeconds", Int32, Sparse},
                                  {"minimalReturnPreference", Boolean, Sparse}});
}();
constexpr hybrid_row::Schema operation_schema{2145473648, operation_columns};

constexpr auto result_columns = [] {
    using enum hybrid_row::Type;
    using enum hybrid_row::Storage;
    return std::to_array<Column>({{"statusCode", Int32, Fixed},
                                  {"subStatusCode", Int32, Fixed},
                                  {"eTag", Utf8, Variable},
                                  {"resourceBody", Binary, Variable},
                                  {"retryAfterMilliseconds", UInt32, Sparse},
                                  {"requestCharge", Float64, Sparse}});
}();
constexpr hybrid_row::Schema result_schema{2145473649, result_columns};

bool is_hybrid_row(const Call& call) {
    return call.request.body.starts_with(hybrid_row::version);
}

std::optional<std::uint32_t> retry_after(const OperationResult& result) {
    if (!result.failure || result.failure->status() != Status::TooManyRequests) return std::nullopt;
    return static_cast<std::uint32_t>(result.failure->details().retry_after.count());
}

/// SDKs give the key as an array inside a string.
Json read_own_key(const Json& given) {
    Json key = given.type() == Json::Type::String ? Json::parse(given.as_string()) : given;
    if (key.type() <= Json::Type::Null) return {};
    expect(json::view(key), json::Type::Array, "the partition key");
    return key;
}

RequestedOperation read_json_operation(const Json& given) {
    return {.operation = BatchOperation::from_json(given),
            .key = read_own_key(given["partitionKey"]),
            .if_none_match = optional_text(json::view(given).member("ifNoneMatch"), "ifNoneMatch")};
}

void append_json_result(const OperationResult& result, std::string& body) {
    body +=
        fmt::format(R"({{"statusCode":{},"requestCharge":{})", result.status, rounded_charge(result.request_charge));
    if (!result.etag.empty()) body.append(R"(,"eTag":)").append(Json(result.etag).text());
    if (!result.item.empty()) body.append(R"(,"resourceBody":)").append(result.item);
    if (const std::optional<Error>& error = result.failure) {
        if (error->substatus() != 0) body += fmt::format(R"(,"subStatusCode":{})", error->substatus());
        if (const auto wait = retry_after(result)) body += fmt::format(R"(,"retryAfterMilliseconds":{})", *wait);
        body.append(R"(,"message":)").append(Json(describe(*error)).text());
    }
    body += '}';
}

BatchOperation::Kind kind_of_operation_type(const Cell& cell) {
    using enum BatchOperation::Kind;
    const auto* type = std::get_if<std::int32_t>(&cell);
    if (type == nullptr) refuse("operationType is missing");
    switch (*type) {
        case 0: return Create;
        case 1: return Patch;
        case 2: return Read;
        case 4: return Delete;
        case 5: return Replace;
        case 20: return Upsert;
        default: refuse("the operationType {} is not one of an item", *type);
    }
}

RequestedOperation read_binary_operation(std::string_view row) {
    const std::vector<Cell> cells = hybrid_row::read_row(operation_schema, row);
    const auto cell = [&](std::string_view name) -> const Cell& {
        const auto* column = std::ranges::find(operation_columns, name, &Column::name);
        return cells.at(static_cast<std::size_t>(column - operation_columns.begin()));
    };
    const auto has = [&](std::string_view name) { return cell(name) != Cell(); };
    const auto text = [&](std::string_view name) {
        return has(name) ? std::string(std::get<std::string_view>(cell(name))) : "";
    };
    if (cell("resourceType") != Cell(item_resource_type))
        refuse("the resourceType of an operation must be that of items");
    for (const std::string_view name : {"effectivePartitionKey", "binaryId", "timeToLiveInSeconds"}) {
        if (has(name)) refuse_unsupported(fmt::format("{} in an operation", name));
    }
    std::string body = text("resourceBody");
    if (body.starts_with(binary_json_marker)) refuse_unsupported("items in binary JSON", "turn binary encoding off");

    using enum BatchOperation::Kind;
    RequestedOperation read{.operation = {.kind = kind_of_operation_type(cell("operationType")),
                                          .id = text("id"),
                                          .if_match = text("ifMatch")},
                            .if_none_match = text("ifNoneMatch"),
                            .wants_item = cell("minimalReturnPreference") != Cell(true)};
    const BatchOperation::Kind kind = read.operation.kind;
    const bool has_item = kind == Create || kind == Upsert || kind == Replace;
    if (!has_item && !has("id")) refuse("the id of a batch operation is missing");
    if ((has_item || kind == Patch) && body.empty()) refuse("resourceBody is missing");
    if (has("partitionKey")) read.key = read_own_key(text("partitionKey"));
    if (kind == Patch) read.operation.patch = orrery::Patch::from_json(Json::parse(body));
    if (has_item) {
        const Json item = Json::parse(body);
        expect(json::view(item), json::Type::Object, "resourceBody");
        read.operation.item = std::move(body);
    }
    return read;
}

std::string write_binary_result(const OperationResult& result) {
    const auto if_any = [](std::string_view text) { return text.empty() ? Cell() : Cell(text); };
    // The SDK takes the message of a failure from the place of the item.
    const std::string error = result.failure ? http::error_response(result.status, describe(*result.failure)).body : "";
    const std::optional<std::uint32_t> wait = retry_after(result);
    const Cell cells[] = {result.status,
                          result.failure ? result.failure->substatus() : 0,
                          if_any(result.etag),
                          if_any(result.failure ? error : result.item),
                          wait ? Cell(*wait) : Cell(),
                          rounded_charge(result.request_charge)};
    return hybrid_row::write_row(result_schema, cells);
}

template <typename List, typename Read>
std::vector<RequestedOperation> read_each(const List& list, Read read) {
    if (list.empty() || list.size() > max_operations)
        refuse("a batch or a bulk request must have 1 to {} operations, not {}", max_operations, list.size());
    std::vector<RequestedOperation> operations;
    try {
        for (const auto& given : list) operations.push_back(read(given));
    } catch (const Error& error) {
        throw Error(error.status(), fmt::format("operation {}: {}", operations.size() + 1, error.message()),
                    error.details());
    }
    return operations;
}

}  // namespace

std::vector<RequestedOperation> read_operations(const Call& call) {
    std::vector<RequestedOperation> operations =
        is_hybrid_row(call) ? read_each(hybrid_row::read_records(call.request.body), read_binary_operation)
                            : read_each(call.body(Json::Type::Array).elements(), read_json_operation);
    for (RequestedOperation& each : operations) each.wants_item = each.wants_item && call.wants_item();
    return operations;
}

http::Response results_response(const Call& call, int status, std::span<const OperationResult> results) {
    http::Response response{.status = status};
    if (is_hybrid_row(call)) {
        std::vector<std::string> rows;
        for (const OperationResult& result : results) rows.push_back(write_binary_result(result));
        response.body = hybrid_row::write_records(rows);
        response.headers.add("content-type", "application/octet-stream");
        return response;
    }
    response.body = "[";
    for (const OperationResult& result : results) {
        if (&result != results.data()) response.body += ',';
        append_json_result(result, response.body);
    }
    response.body += ']';
    return response;
}

}  // namespace orrery::rest
