#include "engine/internal.h"
#include "tools/server/scripting/fixture.h"

namespace orrery::testing {
namespace {

using Kind = BatchOperation::Kind;

struct Triggered : Scripted {
    Json add_trigger(const char* id, const char* type, const char* operation, const std::string& statements) const {
        return scripting::create_script(container, ScriptKind::Trigger,
                                        Json::object({{"id", id},
                                                      {"body", "function () {" + statements + "}"},
                                                      {"triggerType", type},
                                                      {"triggerOperation", operation}}));
    }

    ItemResult write(const BatchOperation& operation, const scripting::Triggers& triggers) const {
        return scripting::write_with_triggers(container, operation.item.empty() ? PartitionKey{"p"} : PartitionKey{},
                                              operation, triggers);
    }

    std::string query(std::string_view sql) const {
        Rows found = engine::run_query(container, engine::plan_query(container, sql), {}, {},
                                       {.find_function = scripting::function_finder(container, limits)});
        return Json::array(found.to_vector()).text();
    }

    const std::string item = R"({"id": "a", "pk": "p"})";
};

TEST_CASE_METHOD(Triggered, "scripts are stored, and found by id or by _rid") {
    using namespace scripting;
    const auto kind = GENERATE(ScriptKind::StoredProcedure, ScriptKind::UserDefinedFunction);
    const Json second = add(kind, "second", "() => 2");
    const Json first = add(kind, "first", "() => 1");
    CHECK(list_scripts(container, kind) == std::vector{first, second});
    CHECK(list_scripts(container, ScriptKind::Trigger).empty());
    CHECK(read_script(container, kind, first["_rid"].as_string()) == first);
    CHECK(error_of([&] { add(kind, "first", "() => 1"); }).status() == Status::Conflict);

    const Json changed = Json::object({{"id", "first"}, {"body", "() => 3"}});
    const std::string etag = first["_etag"].as_string();
    CHECK(replace_script(container, kind, "first", changed, etag)["_rid"] == first["_rid"]);
    CHECK(read_script(container, kind, "first")["body"] == "() => 3");
    CHECK(error_of([&] { replace_script(container, kind, "first", changed, etag); }).status() ==
          Status::PreconditionFailed);
    CHECK(error_of([&] { delete_script(container, kind, "first", etag); }).status() == Status::PreconditionFailed);
    delete_script(container, kind, "first");
    CHECK(error_of([&] { read_script(container, kind, "first"); }).status() == Status::NotFound);
}

TEST_CASE_METHOD(Triggered, "a bad definition is refused, and checking one runs none of it") {
    const auto kind = ScriptKind::StoredProcedure;
    CHECK(mentions(error_of([&] { add(kind, "bad", "function () {\n  return 1 +;\n}"); }), "(line 2 of bad)"));
    CHECK(mentions(error_of([&] { add(kind, "empty", ""); }), "SyntaxError"));
    CHECK(mentions(error_of([&] { scripting::create_script(container, kind, Json::object({{"id", "a"}})); }), "body"));
    CHECK(mentions(error_of([&] { add_trigger("t", "during", "all", ""); }), "triggerType must be one of Pre, Post"));
    CHECK(mentions(error_of([&] { add_trigger("t", "pre", "read", ""); }), "triggerOperation"));
    CHECK(scripting::list_scripts(container, kind).empty());
    CHECK(add(kind, "endless", "(() => { for (;;); })()")["id"] == "endless");
    CHECK(mentions(error_of([&] { execute("42"); }), "must begin with a function"));
}

TEST_CASE_METHOD(Triggered, "pre-triggers change the item in turn") {
    add_trigger("name", "pre", "create", "__.request.setBody({...__.request.getBody(), id: 'a'})");
    add_trigger("mark", "Pre", "All",
                "const x = __.request.getBody(); x.id += '!'; __.request.setBody(JSON.stringify(x))");
    add_trigger("move", "pre", "all", "__.request.setBody({id: 'b', pk: 'q'})");
    const ItemResult result = write({.item = R"({"pk": "p"})"}, {.pre = {"name", "mark"}});
    CHECK(result.created);
    CHECK(result.json()["id"] == "a!");
    CHECK(error_of([&] { write({.item = item}, {.pre = {"move"}}); }).status() == Status::BadRequest);
    CHECK(ids() == R"(["a!"])");
}

TEST_CASE_METHOD(Triggered, "an item that no trigger sets keeps its 64-bit integers") {
    add_trigger("look", "pre", "all", "__.request.getBody().n = 0");
    const Json stored = write({.item = R"({"id": "a", "pk": "p", "n": 9007199254740993})"}, {.pre = {"look"}}).json();
    CHECK(stored["n"].text() == "9007199254740993");
}

TEST_CASE_METHOD(Triggered, "a write and its triggers stand or fall together") {
    add_trigger("before", "pre", "all", "__.upsertDocument(__.getSelfLink(), {id: 'before', pk: 'p'})");
    add_trigger("after", "post", "all", "__.pluck('id', (error, ids) => __.response.setBody({ids}))");
    add_trigger("refuse", "post", "all", "throw 'no'");
    CHECK(mentions(error_of([&] { write({.item = item}, {{"before"}, {"after", "refuse"}}); }), "no"));
    CHECK(error_of([&] { write({.kind = Kind::Replace, .item = item}, {{"before"}}); }).status() == Status::NotFound);
    CHECK(error_of([&] { write({.item = item}, {.post = {"missing"}}); }).status() == Status::NotFound);
    CHECK(ids() == "[]");
    CHECK(write({.item = item}, {{"before"}, {"after"}}).text == R"({"ids":["a","before"]})");
}

TEST_CASE_METHOD(Triggered, "a trigger is shown the operation and its body") {
    add_trigger("show", "post", "all", R"(const {id, _self, operations} = __.request.getBody();
        __.response.setBody([__.request.getOperationType(), id ?? operations, _self !== undefined]))");
    const auto shown = [&](const BatchOperation& operation) { return write(operation, {.post = {"show"}}).text; };
    CHECK(shown({.kind = Kind::Upsert, .item = item}) == R"(["Upsert","a",false])");
    CHECK(shown({.kind = Kind::Replace, .item = item}) == R"(["Replace","a",true])");
    CHECK(shown({.kind = Kind::Patch, .id = "a", .patch = {{{.path = "/n", .value = 1}}}}) ==
          R"(["Patch",[{"op":"set","path":"/n","value":1}],false])");
    CHECK(shown({.kind = Kind::Delete, .id = "a"}) == R"(["Delete","a",true])");
    CHECK(ids() == "[]");
}

TEST_CASE_METHOD(Triggered, "a pre-trigger can add to a patch") {
    container.create_item(item);
    add_trigger("count", "pre", "update", R"(const patch = __.request.getBody();
        patch.operations.push({op: 'incr', path: '/n', value: 10});
        __.request.setBody(patch))");
    const BatchOperation patch{.kind = Kind::Patch, .id = "a", .patch = {{{.path = "/n", .value = 1}}}};
    CHECK(write(patch, {.pre = {"count"}}).json()["n"] == 11);
}

TEST_CASE_METHOD(Triggered, "a trigger runs only as its type, and for its operation") {
    add_trigger("created", "post", "create", "");
    CHECK(mentions(error_of([&] { write({.item = item}, {.pre = {"created"}}); }), "triggerType"));
    const BatchOperation upsert{.kind = Kind::Upsert, .item = item};
    CHECK(write(upsert, {.post = {"created"}}).created);
    CHECK(mentions(error_of([&] { write(upsert, {.post = {"created"}}); }), "this operation is \"Replace\""));
}

TEST_CASE_METHOD(Triggered, "user-defined functions work in queries") {
    fill(4);
    const auto kind = ScriptKind::UserDefinedFunction;
    add(kind, "triple", "function triple(n) { return 3 * n; }");
    add(kind, "pair", "(a, b) => ({a, b})");
    add(kind, "nothing", "() => {}");
    account.register_function("native", [](const std::vector<Json>&) { return Json("native"); });

    CHECK(query("SELECT VALUE udf.triple(c.n) FROM c WHERE udf.triple(c.n) > 5") == "[6,9]");
    CHECK(query("SELECT VALUE udf.pair([udf.triple(1), null], udf.native())") == R"([{"a":[3,null],"b":"native"}])");
    CHECK(query("SELECT udf.pair(1, undefined) a, udf.nothing() b, udf.triple('x') c") == "[{}]");
    CHECK(run("__.queryDocuments(link, 'SELECT VALUE SUM(udf.triple(c.n)) FROM c')") == "[18]");
    CHECK(mentions(error_of([&] { query("SELECT VALUE udf.missing()"); }), "no user-defined function 'missing'"));
}

TEST_CASE_METHOD(Triggered, "a user-defined function that fails, fails its query alone") {
    limits.time = std::chrono::milliseconds(200);
    const auto kind = ScriptKind::UserDefinedFunction;
    add(kind, "reach", "() => getContext()");
    add(kind, "endless", "() => { for (;;); }");
    add(kind, "count", "() => globalThis.calls = (globalThis.calls ?? 0) + 1");
    CHECK(mentions(error_of([&] { query("SELECT VALUE udf.reach()"); }), "getContext is not defined"));
    CHECK(error_of([&] { query("SELECT VALUE udf.endless()"); }).status() == Status::RequestTimeout);
    limits = {};
    CHECK(query("SELECT VALUE udf.count()") == "[1]");
    CHECK(query("SELECT VALUE udf.count()") == "[1]");
}

}  // namespace
}  // namespace orrery::testing
