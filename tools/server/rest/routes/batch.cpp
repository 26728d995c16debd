// A batch is one transaction in one logical partition. In a bulk request, each operation has its own key and outcome.

#include <algorithm>

#include "core/partition/feed_range.h"
#include "core/partition/request_charge.h"
#include "tools/server/rest/request/batch_body.h"
#include "tools/server/rest/request/scope.h"
#include "tools/server/rest/routes/routes.h"

namespace orrery::rest {
namespace {

using Kind = BatchOperation::Kind;
using Results = std::vector<OperationResult>;

/// The service's substatus for an operation whose result does not fit in the response. In bulk, SDKs send it again.
constexpr int response_too_large = 3402;

Use use_of(const BatchOperation& operation) {
    return operation.kind == Kind::Read ? Use::Read : Use::Write;
}

bool is_unmodified(const RequestedOperation& requested, const ItemResult& item) {
    return requested.operation.kind == Kind::Read &&
           (requested.if_none_match == item.etag || requested.if_none_match == "*");
}

bool shows_item(const RequestedOperation& requested, const ItemResult& item) {
    return requested.operation.kind == Kind::Read ? !is_unmodified(requested, item) : requested.wants_item;
}

OperationResult success(const RequestedOperation& requested, ItemResult item) {
    const int status = requested.operation.kind == Kind::Delete ? 204 : item.created ? 201 : 200;
    return {is_unmodified(requested, item) ? 304 : status, item.request_charge, item.etag,
            shows_item(requested, item) ? std::move(item.text) : ""};
}

OperationResult failure(const Error& error, double charge) {
    return {.status = static_cast<int>(error.status()),
            .request_charge = error.status() == Status::TooManyRequests ? 0 : charge,
            .failure = error};
}

/// The results of operations that are undone, or never tried, because another fails.
Results dependents(std::size_t count) {
    return Results(count, {.status = static_cast<int>(Status::FailedDependency)});
}

/// Runs `given` as one transaction, which fails if the items that it answers with have more than `room` bytes.
BatchResult execute_within(std::size_t room, const Target& target, const PartitionKey& key,
                           std::span<const RequestedOperation> given, const std::vector<BatchOperation>& operations) {
    return engine::execute_batch(target.container(), key, operations, [&](std::span<const ItemResult> items) {
        std::size_t size = 0;
        for (std::size_t i = 0; i < items.size(); ++i)
            size += shows_item(given[i], items[i]) ? items[i].text.size() : 0;
        if (size <= room) return;
        throw Error(Status::RequestEntityTooLarge, "the items in the response would pass the limit of 4 MB",
                    {.substatus = response_too_large, .hint = "send fewer operations at once"});
    });
}

/// Once the response is full, the later operations fail in the same way without being tried.
bool fail_rest_if_full(Results& results, std::size_t place) {
    const std::optional<Error>& error = results[place].failure;
    if (!error || error->substatus() != response_too_large) return false;
    std::ranges::fill(std::span(results).subspan(place + 1), failure(*error, 0));
    return true;
}

/// Returns an empty key if the operation gives none.
PartitionKey own_key(const Target& target, const RequestedOperation& requested) {
    return requested.key.is_defined() ? read_key(target, requested.key) : PartitionKey();
}

void require_within(const Target& target, const PartitionKey& key, const Scope& scope) {
    require_full_key(target, key);
    if (!partition::to_range(target.key(), key, {}).intersection(scope.keys).empty()) return;
    throw Error(Status::BadRequest, "the partition key of the operation is outside the request's key or range",
                {.substatus = partition::key_mismatch_substatus});
}

Results run_batch(const Call& call, const Target& target, const Scope& scope,
                  const std::vector<RequestedOperation>& given) {
    const PartitionKey batch_key = or_no_key(target, scope.key);
    std::vector<BatchOperation> operations;
    for (const RequestedOperation& each : given) {
        call.grant.require_items(target, use_of(operations.emplace_back(each.operation)), batch_key);
    }
    require_full_key(target, batch_key);
    for (const RequestedOperation& each : given) {
        const PartitionKey key = own_key(target, each);
        require_within(target, key.empty() ? batch_key : key, scope);
    }

    const std::optional<QueryLog>& log = call.service.query_log;
    const auto before = log ? std::make_optional<ItemsBefore>(target, batch_key, operations) : std::nullopt;
    BatchResult batch = execute_within(max_response_bytes, target, batch_key, given, operations);
    if (before && !batch.failure) log->add_batch(target, batch_key, before->footprint(batch.results));
    Results results = dependents(given.size());
    if (batch.failure) {
        results[batch.failure->operation] = failure(batch.failure->error, batch.request_charge);
        fail_rest_if_full(results, batch.failure->operation);
    }
    for (std::size_t i = 0; i < batch.results.size(); ++i) results[i] = success(given[i], std::move(batch.results[i]));
    return results;
}

OperationResult run_alone(const Call& call, const Target& target, const Scope& scope, const RequestedOperation& given,
                          std::size_t room) try {
    const BatchOperation& operation = given.operation;
    PartitionKey key = own_key(target, given);
    if (key.empty())
        key = scope.key.empty() && !operation.item.empty() ? key_of_item(target, operation.item)
                                                           : or_no_key(target, scope.key);
    call.grant.require_items(target, use_of(operation), key);
    require_within(target, key, scope);

    const std::optional<QueryLog>& log = call.service.query_log;
    const auto before = log ? std::make_optional<ItemsBefore>(target, key, std::span(&operation, 1)) : std::nullopt;
    BatchResult batch = execute_within(room, target, key, {&given, 1}, {operation});
    if (batch.failure) return failure(batch.failure->error, batch.request_charge);
    if (before) log->add_operation(operation.kind, target, key, before->footprint(batch.results));
    return success(given, std::move(batch.results.front()));
} catch (const Error& error) {
    return failure(error, read_charge(0));
}

Results run_bulk(const Call& call, const Target& target, const Scope& scope,
                 const std::vector<RequestedOperation>& given) {
    const bool goes_on = call.flag("x-ms-cosmos-batch-continue-on-error");
    Results results = dependents(given.size());
    std::size_t room = max_response_bytes;
    for (std::size_t i = 0; i < given.size(); ++i) {
        results[i] = run_alone(call, target, scope, given[i], room);
        room -= results[i].item.size();
        if (fail_rest_if_full(results, i) || (results[i].failure && !goes_on)) break;
    }
    return results;
}

}  // namespace

http::Response serve_batch(const Call& call, const Target& target) {
    if (call.has_triggers()) refuse_unsupported("triggers on a batch or a bulk request");
    const Scope scope = Scope::of(call, target);
    const bool is_bulk = http::equal_ignoring_case(call.header("x-ms-cosmos-batch-atomic"), "false");
    const Results results = (is_bulk ? run_bulk : run_batch)(call, target, scope, read_operations(call));

    const bool has_failure = std::ranges::any_of(results, [](const auto& each) { return each.failure.has_value(); });
    http::Response response = results_response(call, has_failure ? 207 : 200, results);
    double charge = 0;
    for (const OperationResult& result : results) charge += result.request_charge;
    set_charge(response, charge);
    add_session(response, target, scope);
    return response;
}

}  // namespace orrery::rest
