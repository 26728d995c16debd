// Stored procedures and triggers.

#include "tools/server/scripting/run.h"

#include <boost/algorithm/string/predicate.hpp>

#include "core/json/checks.h"
#include "core/json/members.h"
#include "tools/server/scripting/collection.h"
#include "tools/server/scripting/sandbox.h"

namespace orrery::scripting {
namespace {

using json::Value;
using Kind = BatchOperation::Kind;

constexpr std::size_t max_response_size = std::size_t{4} << 20;
/// An estimate of what the service charges for starting a script.
constexpr double script_charge = 2;

/// One transaction, and the scripts that run in it.
class Run {
public:
    Run(const Container& container, const PartitionKey& key, engine::Transaction& transaction, Sandbox& sandbox,
        const Limits& limits, Footprint* footprint)
        : collection(container, key, transaction, limits, footprint), transaction_(transaction), sandbox_(sandbox) {}

    Json script(ResourceKind kind, std::string_view name) const { return transaction_.script(kind, name).body(); }
    Json find_item(std::string_view id) const { return transaction_.find_item(id); }

    /// The bodies are JSON text, here and in the outcome; empty for none.
    Json call(std::string_view role, const Json& script, std::string_view operation, std::string_view request,
              std::string_view response = {}) {
        json::Builder job;
        collection.describe(begin_job(role, script, job));
        job.add("operation", Value::string(operation));
        job.add("request", Value::string(request)).add("response", Value::string(response));
        sandbox_.reset();
        ++calls_;
        return sandbox_.run(json::to_text(job.end().value()), collection.deadline(),
                            std::bind_front(&Collection::answer, &collection));
    }

    double request_charge() const { return collection.request_charge() + script_charge * calls_; }

    Collection collection;

private:
    const engine::Transaction& transaction_;
    Sandbox& sandbox_;
    int calls_ = 0;
};

/// The sandbox is acquired before the transaction begins, so that no other writer waits while it starts.
template <typename Body>
auto run_in_transaction(const Container& container, const PartitionKey& key, const Limits& limits, Footprint* footprint,
                        Body body) {
    Sandbox sandbox(limits);
    std::invoke_result_t<Body, Run&> result;
    engine::Transaction::run(container, key, [&](engine::Transaction& transaction) {
        Run run(container, key, transaction, sandbox, limits, footprint);
        result = body(run);
        return result.request_charge = run.request_charge();
    });
    return result;
}

std::string checked_response(const Json& response) {
    std::string text = response.as_string();
    if (text.size() > max_response_size) {
        fail(Status::RequestEntityTooLarge, "the script's response has {} bytes, and the limit is 4 MB", text.size());
    }
    return text;
}

Json parse_body(std::string_view text) {
    return Json::parse(json::without_byte_order_mark(text));
}

std::string_view name_of(Kind kind) {
    static constexpr std::string_view names[] = {"Create", "Upsert", "Replace", "Read", "Delete", "Patch"};
    return names[static_cast<std::size_t>(kind)];
}

Json to_json(const Patch& patch) {
    static constexpr std::string_view names[] = {"add", "set", "replace", "remove", "incr", "move"};
    const auto unless_empty = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    std::vector<Json> operations;
    for (const PatchOperation& step : patch.operations) {
        operations.push_back(Json::object({{"op", names[static_cast<std::size_t>(step.kind)]},
                                           {"path", step.path},
                                           {"value", step.value},
                                           {"from", unless_empty(step.from)}}));
    }
    return Json::object({{"operations", Json::array(operations)}, {"condition", unless_empty(patch.condition)}});
}

PartitionKey key_of_item(const Container& container, std::string_view text) {
    const Json item = parse_body(text);
    const engine::ContainerMetadata metadata = engine::read_metadata(container);
    PartitionKey key;
    for (const Value component : metadata.key.key_of(json::view(item))) key.push_back(json::own(component));
    return key;
}

/// One write between its triggers.
class TriggeredWrite {
public:
    TriggeredWrite(Run& run, BatchOperation operation)
        : run_(run), operation_(std::move(operation)), effect_(operation_.kind), request_(make_request()) {}

    ItemResult make(const Triggers& triggers) {
        for (const std::string& name : triggers.pre) {
            const Json outcome = run_.call("pre", trigger(name, "Pre"), name_of(operation_.kind), request_);
            if (outcome["request"].is_defined()) set_request(outcome["request"].as_string());
        }
        ItemResult result = run_.collection.run(operation_);
        for (const std::string& name : triggers.post) {
            const Json outcome =
                run_.call("post", trigger(name, "Post"), name_of(operation_.kind), request_, result.text);
            if (outcome["response"].is_defined()) result.text = checked_response(outcome["response"]);
        }
        return result;
    }

private:
    /// As in the service, the triggers of a delete are shown the item, and those of a replace its `_self`.
    std::string make_request() {
        if (operation_.kind == Kind::Patch) return to_json(operation_.patch).text();
        if (operation_.kind == Kind::Delete) return run_.collection.run({.kind = Kind::Read, .id = operation_.id}).text;

        const Json item = parse_body(operation_.item);
        const Value id = expect(json::view(item), json::Type::Object, "an item").member("id");
        const Json existing = id.is_string() ? run_.find_item(id.as_string()) : Json();
        if (operation_.kind == Kind::Upsert) effect_ = existing.is_defined() ? Kind::Replace : Kind::Create;
        return (effect_ == Kind::Replace ? with_member(item, "_self", existing["_self"]) : item).text();
    }

    void set_request(std::string text) {
        request_ = std::move(text);
        if (operation_.kind == Kind::Patch) {
            operation_.patch = Patch::from_json(Json::parse(request_));
        } else {
            operation_.item = request_;
        }
    }

    bool is_covered_by(std::string_view wanted) const {
        const auto is = [&](std::string_view name) { return boost::iequals(wanted, name); };
        const bool is_change = effect_ == Kind::Replace || effect_ == Kind::Patch;
        return is("All") || is(name_of(operation_.kind)) || is(name_of(effect_)) ||
               (is_change && (is("Replace") || is("Update")));
    }

    Json trigger(std::string_view name, std::string_view type) const {
        Json script = run_.script(ResourceKind::Trigger, name);
        if (!boost::iequals(script["triggerType"].as_string(), type)) {
            refuse("the trigger {} has the triggerType {}, and cannot be run as \"{}\"", quote(name),
                   script["triggerType"].text(), type);
        }
        if (!is_covered_by(script["triggerOperation"].as_string())) {
            refuse("the trigger {} has the triggerOperation {}, and this operation is \"{}\"", quote(name),
                   script["triggerOperation"].text(), name_of(effect_));
        }
        return script;
    }

    Run& run_;
    BatchOperation operation_;
    Kind effect_;  ///< For an upsert, whether it creates or replaces.
    std::string request_;
};

}  // namespace

ProcedureResult execute_procedure(const Container& container, std::string_view name, const PartitionKey& key,
                                  std::string_view arguments, const Limits& limits, Footprint* footprint) {
    const std::string request = arguments.empty() ? "" : parse_body(arguments).text();
    return run_in_transaction(container, key, limits, footprint, [&](Run& run) {
        const Json outcome = run.call("procedure", run.script(ResourceKind::StoredProcedure, name), "Execute", request);
        return ProcedureResult{
            .body = outcome["response"].is_defined() ? checked_response(outcome["response"]) : R"("")",
            .log = outcome["log"].as_string()};
    });
}

ItemResult write_with_triggers(const Container& container, const PartitionKey& key, const BatchOperation& operation,
                               const Triggers& triggers, const Limits& limits, Footprint* footprint) {
    const bool finds_key = key.empty() && !operation.item.empty();
    return run_in_transaction(container, finds_key ? key_of_item(container, operation.item) : key, limits, footprint,
                              [&](Run& run) { return TriggeredWrite(run, operation).make(triggers); });
}

}  // namespace orrery::scripting
