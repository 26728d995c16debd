#include "tools/server/scripting/collection.h"

#include <algorithm>

#include "core/json/checks.h"
#include "core/partition/request_charge.h"
#include "core/partition/resource_id.h"
#include "engine/query.h"
#include "engine/transaction.h"
#include "store/format/system_properties.h"
#include "tools/server/scripting/functions.h"

namespace orrery::scripting {
namespace {

using json::Type;
using json::Value;
using Kind = BatchOperation::Kind;

constexpr std::size_t default_page_size = 100;
constexpr std::size_t max_page_size = 1'000'000;
constexpr std::size_t max_page_bytes = std::size_t{4} << 20;
/// Operations are not accepted in the last fifth of a script's time, so that it can wind up and keep its work.
constexpr int winding_up_share = 5;

std::string name_link(const Container& container, const StoreSnapshot& snapshot) {
    const std::string& rid = engine::Access::state(container)->resource.rid;
    for (const store::Resource& database : store::list_resources(snapshot, {}, store::ResourceKind::Database)) {
        if (rid.starts_with(database.rid)) return fmt::format("dbs/{}/colls/{}", database.id(), container.id());
    }
    fail(Status::NotFound, "the container {} has been dropped", quote(container.id()));
}

std::string_view without_outer_slashes(std::string_view link) {
    while (link.starts_with('/')) link.remove_prefix(1);
    while (link.ends_with('/')) link.remove_suffix(1);
    return link;
}

std::size_t page_size(Value question) {
    const Value size = expect_optional(question.member("pageSize"), Type::Number, "pageSize");
    if (!size.is_defined()) return default_page_size;
    if (size.as_number() == -1) return max_page_size;
    if (size.as_number() < 1) refuse("pageSize must be -1 or at least 1, not {}", size.as_number());
    return static_cast<std::size_t>(std::min<double>(size.as_number(), max_page_size));
}

Parameters parameters_of(Value question) {
    Parameters parameters;
    const Value list = expect_optional(question.member("parameters"), Type::Array, "parameters");
    for (const Value parameter : list.elements()) {
        const Value name = expect(parameter.member("name"), Type::String, "the name of a parameter");
        parameters.push_back({std::string(name.as_string()), json::own(parameter.member("value"))});
    }
    return parameters;
}

/// The service's words come first, since applications look for them.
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

Collection::Collection(const Container& container, const PartitionKey& key, store::ItemWriter& writer,
                       const Limits& limits)
    : container_(container),
      key_(key),
      writer_(writer),
      context_(writer.context()),
      limits_(limits),
      name_link_(name_link(container, context_.transaction)),
      deadline_(Deadline::clock::now() + limits.time) {}

void Collection::describe(json::Builder& job) const {
    job.add("selfLink", Value::string(context_.container.self)).add("altLink", Value::string(name_link_));
}

std::string Collection::answer(const Json& question) {
    if (Deadline::clock::now() >= deadline_ - limits_.time / winding_up_share) return R"({"refused":true})";
    const Value asked = json::view(question);
    const std::string_view operation = expect(asked.member("operation"), Type::String, "the operation").as_string();
    try {
        json::Builder answer;
        answer.begin_object();
        if (operation == "Read") read(asked, answer);
        if (operation == "Query") query(asked, answer);
        if (operation == "Scan") scan(asked, answer);
        if (operation == "Create") write(Kind::Create, asked, answer);
        if (operation == "Upsert") write(Kind::Upsert, asked, answer);
        if (operation == "Replace") write(Kind::Replace, asked, answer);
        if (operation == "Delete") write(Kind::Delete, asked, answer);
        return json::to_text(answer.end().value());
    } catch (const Error& error) {
        if (error.status() >= Status::InternalServerError || error.status() == Status::RequestTimeout) throw;
        return failure_text(error.substatus() == partition::key_mismatch_substatus ? outside_partition(error) : error);
    }
}

ItemResult Collection::run(const BatchOperation& operation) {
    ItemResult result = engine::run_operation(writer_, operation);
    request_charge_ += result.request_charge;
    return result;
}

Json Collection::find(std::string_view id) const {
    const std::optional<store::StoredItem> item = writer_.read(item_key(id));
    json::Builder whole;
    return item ? store::begin_whole_item(context_.container, *item, whole).end().json() : Json();
}

void Collection::read(Value question, json::Builder& answer) {
    const ItemResult item = run({.kind = Kind::Read, .id = linked_id(question)});
    if (optional_text(question.member("ifNoneMatch"), "ifNoneMatch") == item.etag) {
        answer.add("notModified", Value::boolean(true));
    } else {
        json::parse(item.text, answer.name("resource"));
    }
}

void Collection::write(Kind kind, Value question, json::Builder& answer) {
    BatchOperation operation{.kind = kind,
                             .item = optional_text(question.member("item"), "the item"),
                             .if_match = optional_text(question.member("etag"), "etag")};
    if (kind == Kind::Replace || kind == Kind::Delete) {
        operation.id = linked_id(question);
    } else {
        check_container_link(question);
    }
    if (question.member("generateId").is_defined()) {
        store::ItemChecker checker(context_.container.layout, store::ItemChecker::MissingId::Generate);
        operation.item = json::to_text(checker.check_text(operation.item).body);
    }
    const ItemResult item = run(operation);
    if (kind != Kind::Delete) json::parse(item.text, answer.name("resource"));
}

void Collection::query(Value question, json::Builder& answer) {
    check_container_link(question);
    const auto& state = engine::Access::state(container_);
    const auto time_left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Deadline::clock::now());
    Rows rows = engine::run_query(
        state, state->account->plans.plan_for(expect(question.member("query"), Type::String, "the query").as_string()),
        parameters_of(question),
        {.partition_key = key_,
         .page_size = page_size(question),
         .continuation = optional_text(question.member("continuation"), "continuation"),
         .time_limit = std::max(time_left, std::chrono::milliseconds(1)),
         .memory_budget = limits_.memory},
        {&context_.transaction, make_function_finder(container_, limits_, Caller{context_.transaction, deadline_})});
    answer.name("resource").begin_array();
    for (const Json& row : rows) answer.add(json::view(row));
    answer.end();
    if (const std::string token = rows.continuation(); !token.empty()) answer.add("continuation", Value::string(token));
    request_charge_ += rows.statistics().request_charge;
}

/// The continuation is the id of the last item, so that a script may delete what it has read and go on.
void Collection::scan(Value question, json::Builder& answer) {
    check_container_link(question);
    store::KeyRange range = store::KeyRange::under(context_.scope);
    const std::string after = optional_text(question.member("continuation"), "continuation");
    if (!after.empty()) range.begin = item_key(after) + '\0';

    const std::size_t limit = page_size(question);
    std::size_t count = 0;
    std::size_t size = 0;
    std::string last;
    bool has_more = false;
    answer.name("resource").begin_array();
    const auto cursor = context_.transaction.scan(KeySpace::Items, range.begin, range.end);
    for (StoreEntry entry; cursor->next(entry);) {
        const store::StoredItem item(entry.value);
        if (item.is_expired(context_.now)) continue;
        has_more = count == limit || size >= max_page_bytes;
        if (has_more) break;
        store::begin_whole_item(context_.container, item, answer).end();
        last = item.id();
        size += item.text_size();
        ++count;
    }
    answer.end();
    if (has_more) answer.add("continuation", Value::string(last));
    request_charge_ += query_charge(1, count, size);
}

std::string_view Collection::path_in_container(Value question) const {
    const std::string_view link =
        without_outer_slashes(expect(question.member("link"), Type::String, "the link").as_string());
    for (const std::string_view own : {without_outer_slashes(context_.container.self), std::string_view(name_link_)}) {
        if (link == own) return {};
        if (link.starts_with(own) && link[own.size()] == '/') return without_outer_slashes(link.substr(own.size()));
    }
    refuse("a script can only use its own container, {}, and the link is {}", quote(name_link_), quote(link));
}

void Collection::check_container_link(Value question) const {
    const std::string_view path = path_in_container(question);
    if (!path.empty() && path != "docs") refuse("the link must end at the container, not at {}", quote(path));
}

std::string Collection::linked_id(Value question) const {
    constexpr std::string_view items = "docs/";
    const std::string_view path = path_in_container(question);
    if (!path.starts_with(items)) refuse("the link must be an item's `_self`, or end in /docs/<id>");
    const std::string_view name = path.substr(items.size());

    if (const auto number = item_number(context_.container.rid, name)) {
        const auto key = store::find_key_by_rid(context_.transaction, context_.scope, *number);
        if (const auto item = key ? writer_.read(*key) : std::nullopt) return std::string(item->id());
    }
    return std::string(name);
}

std::string Collection::item_key(std::string_view id) const {
    std::string key(context_.scope);
    store::append_key_part(id, key);
    return key;
}

}  // namespace orrery::scripting
