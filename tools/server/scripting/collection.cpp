#include "tools/server/scripting/collection.h"

#include <algorithm>

#include "core/functions/call_context.h"
#include "core/functions/spatial/spatial.h"
#include "core/json/checks.h"
#include "tools/server/scripting/functions.h"
#include "tools/server/scripting/query_rules.h"

namespace orrery::scripting {
namespace {

using json::Type;
using json::Value;
using Kind = BatchOperation::Kind;

constexpr std::size_t default_page_size = 100;
constexpr std::size_t max_page_size = 1'000'000;
constexpr std::size_t max_page_bytes = std::size_t{4} << 20;
/// Operations are not accepted in the last fifth of a script's time, so that it can finish and commit its work.
constexpr int reserved_time_divisor = 5;

/// The API throws this at the call, where other failures go to the callback.
struct BadLink {
    std::string message;
};

std::string_view without_outer_slashes(std::string_view link) {
    while (link.starts_with('/')) link.remove_prefix(1);
    while (link.ends_with('/')) link.remove_suffix(1);
    return link;
}

std::size_t page_size(Value request) {
    const Value size = expect_optional(request.member("pageSize"), Type::Number, "pageSize");
    if (!size.is_defined()) return default_page_size;
    if (size.as_number() == -1) return max_page_size;
    if (size.as_number() < 1) refuse("pageSize must be -1 or at least 1, not {}", size.as_number());
    return static_cast<std::size_t>(std::min<double>(size.as_number(), max_page_size));
}

Parameters parameters_of(Value request) {
    Parameters parameters;
    const Value list = expect_optional(request.member("parameters"), Type::Array, "parameters");
    for (const Value parameter : list.elements()) {
        const Value name = expect(parameter.member("name"), Type::String, "the name of a parameter");
        parameters.push_back({std::string(name.as_string()), json::own(parameter.member("value"))});
    }
    return parameters;
}

/// The message begins with the service's own, because applications match on that text.
Error outside_partition(const Error& error) {
    return {Status::BadRequest,
            "Requests originating from scripts cannot reference partition keys other than the one for which the "
            "client request was submitted: " +
                error.message()};
}

std::string failure_text(const Error& error) {
    const Json failure = Json::object({{"number", static_cast<int>(error.status())}, {"message", error.what()}});
    return Json::object({{"failure", failure}}).text();
}

}  // namespace

Collection::Collection(const Container& container, const PartitionKey& key, engine::Transaction& transaction,
                       const Limits& limits, Footprint* footprint)
    : container_(container),
      key_(key),
      transaction_(transaction),
      limits_(limits),
      footprint_(footprint),
      definition_(container.properties().definition),
      self_link_(definition_["_self"].as_string()),
      name_link_(fmt::format("dbs/{}/colls/{}", transaction.database().id(), container.id())),
      deadline_(Deadline::clock::now() + limits.time) {}

void Collection::describe(json::Builder& job) const {
    job.add("selfLink", Value::string(self_link_)).add("altLink", Value::string(name_link_));
    job.add("partitionKey", json::view(definition_).member("partitionKey"));
}

std::string Collection::answer(const Json& request) {
    const Value asked = json::view(request);
    const std::string_view operation = expect(asked.member("operation"), Type::String, "the operation").as_string();
    const bool is_late = Deadline::clock::now() >= deadline_ - limits_.time / reserved_time_divisor;
    if (is_late && operation != "Spatial") return R"({"refused":true})";
    try {
        json::Builder answer;
        answer.begin_object();
        if (operation == "Read") read(asked, answer);
        if (operation == "Query") query(asked, answer);
        if (operation == "Scan") scan(asked, answer);
        if (operation == "Spatial") call_spatial(asked, answer);
        if (operation == "Create") write(Kind::Create, asked, answer);
        if (operation == "Upsert") write(Kind::Upsert, asked, answer);
        if (operation == "Replace") write(Kind::Replace, asked, answer);
        if (operation == "Delete") write(Kind::Delete, asked, answer);
        return json::to_text(answer.end().value());
    } catch (const BadLink& fault) {
        return Json::object({{"badLink", fault.message}}).text();
    } catch (const Error& error) {
        if (error.status() >= Status::InternalServerError || error.status() == Status::RequestTimeout) throw;
        return failure_text(error.substatus() == partition::key_mismatch_substatus ? outside_partition(error) : error);
    }
}

ItemResult Collection::run(const BatchOperation& operation) {
    const Json before = footprint_ != nullptr ? item_before(transaction_, operation) : Json();
    ItemResult result = transaction_.execute(operation);
    if (footprint_ != nullptr) footprint_->add(before, result);
    request_charge_ += result.request_charge;
    return result;
}

void Collection::read(Value request, json::Builder& answer) {
    const ItemResult item = run({.kind = Kind::Read, .id = linked_id(request)});
    if (optional_text(request.member("ifNoneMatch"), "ifNoneMatch") == item.etag) {
        answer.add("notModified", Value::boolean(true));
    } else {
        json::parse(item.text, answer.name("resource"));
    }
}

void Collection::write(Kind kind, Value request, json::Builder& answer) {
    BatchOperation operation{.kind = kind,
                             .item = optional_text(request.member("item"), "the item"),
                             .if_match = optional_text(request.member("etag"), "etag")};
    if (kind == Kind::Replace || kind == Kind::Delete) {
        operation.id = linked_id(request);
    } else {
        check_container_link(request);
    }
    if (request.member("generateId").is_defined()) operation.item = transaction_.with_id(operation.item);
    const ItemResult item = run(operation);
    if (kind != Kind::Delete) json::parse(item.text, answer.name("resource"));
}

void Collection::query(Value request, json::Builder& answer) {
    check_container_link(request);
    const auto time_left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Deadline::clock::now());
    const Query parsed = plan_as_the_service(
        container_, expect(request.member("query"), Type::String, "the query").as_string(), limits_);
    const Parameters parameters = engine::with_the_rest_undefined(parameters_of(request), parsed);
    Rows rows =
        engine::run_query(container_, parsed, parameters,
                          {.partition_key = key_,
                           .page_size = page_size(request),
                           .continuation = optional_text(request.member("continuation"), "continuation"),
                           .time_limit = std::max(time_left, std::chrono::milliseconds(1)),
                           .memory_budget = limits_.memory},
                          {.transaction = &transaction_,
                           .find_function = make_function_finder(container_, limits_, Caller{transaction_, deadline_}),
                           .refuses_as_the_service = true});
    answer.name("resource").begin_array();
    for (const Json& row : rows) add_row(row, answer);
    answer.end();
    // That nothing matches is a fact about items that the script has not seen.
    if (footprint_ != nullptr && rows.statistics().rows == 0) footprint_->add_row({});
    if (const std::string token = rows.continuation(); !token.empty()) answer.add("continuation", Value::string(token));
    request_charge_ += rows.statistics().request_charge;
}

/// The continuation is the id of the last item, so that a script may delete what it has read and go on.
void Collection::scan(Value request, json::Builder& answer) {
    check_container_link(request);
    const std::string after = optional_text(request.member("continuation"), "continuation");
    const engine::Transaction::Page page = transaction_.read_items(after, page_size(request), max_page_bytes);
    answer.name("resource").begin_array();
    for (const Json& item : page.items) add_row(item, answer);
    answer.end();
    if (page.has_more) answer.add("continuation", json::view(page.items.back()).member("id"));
    request_charge_ += page.request_charge;
}

void Collection::add_row(const Json& row, json::Builder& answer) {
    answer.add(json::view(row));
    if (footprint_ != nullptr) footprint_->add_row(json::view(row));
}

void Collection::call_spatial(Value request, json::Builder& answer) const {
    const functions::Function* function = functions::find_function(optional_text(request.member("name"), "the name"));
    std::vector<Value> shapes;
    for (const Value shape : request.member("shapes").elements()) shapes.push_back(shape);
    if (function == nullptr || function->meaning != functions::Meaning::Spatial || !function->accepts(shapes.size()))
        refuse("there is no such spatial function");
    if (functions::is_planar(json::view(definition_))) function = &functions::in_plane(*function);
    json::Arena arena;
    const functions::QueryClock no_clock{};
    functions::CallContext context(arena, no_clock, [&] {
        if (Deadline::clock::now() >= deadline_) fail(Status::RequestTimeout, "the script has run out of time");
    });
    answer.add("resource", function->implementation(shapes, context));
}

std::string_view Collection::path_in_container(Value request) const {
    if (!request.member("link").is_string()) throw BadLink{"a link must be a string"};
    const std::string_view link = without_outer_slashes(request.member("link").as_string());
    for (const std::string_view own : {without_outer_slashes(self_link_), std::string_view(name_link_)}) {
        if (link == own) return {};
        if (link.starts_with(own) && link[own.size()] == '/') return without_outer_slashes(link.substr(own.size()));
    }
    throw BadLink{
        fmt::format("a script can only use its own container, {}, and the link is {}", quote(name_link_), quote(link))};
}

void Collection::check_container_link(Value request) const {
    const std::string_view path = path_in_container(request);
    if (!path.empty() && path != "docs") throw BadLink{"the link must end at the container, not at " + quote(path)};
}

std::string Collection::linked_id(Value request) const {
    constexpr std::string_view items = "docs/";
    const std::string_view path = path_in_container(request);
    if (!path.starts_with(items)) throw BadLink{"the link must be an item's `_self`, or end in /docs/<id>"};
    const std::string_view name = path.substr(items.size());
    return transaction_.find_id_by_rid(name).value_or(std::string(name));
}

}  // namespace orrery::scripting
