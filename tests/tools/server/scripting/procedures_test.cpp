// Stored procedures, and the server-side API as they see it.

#include "tools/server/scripting/fixture.h"

namespace orrery::testing {
namespace {

/// The string that a body holds.
std::string text_in(const std::string& body) {
    return Json::parse(body).as_string();
}

TEST_CASE_METHOD(Scripted, "a procedure takes arguments and sets a response") {
    const std::string echo = "function (...given) { getContext().getResponse().setBody(given); }";
    CHECK(execute(echo, R"([1, [2], {"é": "😀"}, null])").body == R"([1,[2],{"é":"😀"},null])");
    CHECK(execute(echo, R"("alone")").body == R"(["alone"])");
    CHECK(execute(echo).body == "[]");
    CHECK(execute("function () {}").body == R"("")");
    CHECK(error_of([&] { execute(echo, "[1,"); }).status() == Status::BadRequest);

    CHECK(run("reply('text')") == R"("text")");
    CHECK(run("reply(null)") == "null");
    CHECK(run("for (const n of [1, 2]) __.response.appendBody(n); __.response.appendValue('Body', 3)") == R"("123")");
    CHECK(run("reply(0); for (const n of [1, 2]) __.response.appendBody(n)") == "3");
    CHECK(run("reply(null); __.response.appendBody({a: 1})") == R"({"a":1})");
    for (const std::string falsy : {"0", "false", R"("")"}) CHECK(run("reply(" + falsy + ")") == falsy);
    CHECK(run("reply(1); try { reply('x'.repeat(5e6)) } catch (error) { __.response.appendBody(error.number) }") ==
          "414");
    CHECK(failure_of("__.request.setValue('Body', 1)").substatus() == 403);
    CHECK(run("ErrorCodes.Conflict = 1; reply(ErrorCodes.Conflict)") == "409");
    CHECK(run("reply(__.request.getOperationType())") == R"("Execute")");
    CHECK(mentions(failure_of("__.request.setBody({})"), "cannot change the request"));
    CHECK(failure_of("reply('x'.repeat(5e6))").status() == Status::RequestEntityTooLarge);
}

TEST_CASE_METHOD(Scripted, "a body may be written in any of the usual ways") {
    const std::string body =
        GENERATE("function () { __.response.setBody(7) }", "function named() { __.response.setBody(7) };",
                 "// A comment.\r\nfunction () { __.response.setBody(7) } // Another.", "() => __.response.setBody(7)",
                 "\xEF\xBB\xBF function main() { __.response.setBody(seven()) }\nfunction seven() { return 7 }",
                 "function main(n){n?__.response.setBody(n):again()}function again(){main(7)}",
                 "/* A comment. */ 'use strict';\nasync function main() { __.response.setBody(this ?? 7) }",
                 "// function other() {}\n/* a */ () => __.response.setBody(7)\n/* b */ function other() {}",
                 "function () { undeclared = 7; __.response.setBody(undeclared) }",
                 "async () => { class A { n = 7 } const {n} = await new A(); __.response.setBody(n ?? 0) }");
    CHECK(execute(body).body == "7");
}

TEST_CASE("a procedure sees its own writes, and keeps all of them or none") {
    ON_EVERY_BACKEND(store);
    Scripted scripts(store);
    scripts.fill(40);
    const std::string changes = R"(
        __.createDocument(link, {id: 'new', pk: 'p', n: 100}, (error, created) => {
          __.replaceDocument(created._self, {...created, n: 200}, {etag: created._etag});
          __.upsertDocument(link, {id: '1', pk: 'p', n: 1001});
          __.deleteDocument(__.getAltLink() + '/docs/2');
          __.queryDocuments(link, 'SELECT VALUE SUM(c.n) FROM c', (error, [sum]) => { reply(sum); finish(); });
        });)";
    CHECK(mentions(scripts.failure_of(changes + "function finish() { throw 'giving up' }"), "giving up"));
    CHECK(scripts.rows("SELECT VALUE SUM(c.n) FROM c") == "[780]");
    CHECK(scripts.run(changes + "function finish() {}") == "1978");
    CHECK(scripts.rows("SELECT VALUE SUM(c.n) FROM c") == "[1978]");
    CHECK(scripts.account.verify().problems.empty());
}

TEST_CASE_METHOD(Scripted, "callbacks run after their caller, in order") {
    CHECK(run(R"(const order = [];
                 __.readDocuments(link, () => { order.push(3); __.readDocuments(link, () => order.push(5)); });
                 __.readDocuments(link, {}, () => order.push(4));
                 Promise.resolve().then(() => order.push(2));
                 order.push(1);
                 reply(order);)") == "[1,2,3,4,5]");
}

TEST_CASE_METHOD(Scripted, "a callback is given the failure of its operation") {
    fill(1);
    const auto [call, number] = GENERATE(table<std::string, std::string>({
        {"createDocument(link, {id: '0', pk: 'p'}", "409"},
        {"createDocument(link, {id: 7, pk: 'p'}", "400"},
        {"createDocument(link, '{not json', {disableAutomaticIdGeneration: true}", "400"},
        {"createDocument(link, {pk: 'p'}, {disableAutomaticIdGeneration: true}", "400"},
        {"createDocument(link, {pk: 'p', text: 'x'.repeat(3e6)}", "413"},
        {"readDocument(link + 'docs/missing'", "404"},
        {"replaceDocument(link + 'docs/0', {id: '0', pk: 'p'}, {etag: 'stale'}", "412"},
        {"upsertDocument(link, {id: '0', pk: 'p'}, {etag: 'stale'}", "412"},
        {"deleteDocument(link + 'docs/0', {etag: 'stale'}", "412"},
        {"queryDocuments(link, 'SELECT FROM'", "400"},
        {"readDocuments(link, {pageSize: -2}", "400"},
        {"filter(item => true, {continuation: 'foreign'}", "400"},
    }));
    CAPTURE(call);
    CHECK(run("__." + call + ", error => reply(JSON.parse(error.body).Errors && error.number))") == number);
    CHECK(std::to_string(failure_of("try { __." + call + ") } catch {}").substatus()) == number);
}

TEST_CASE_METHOD(Scripted, "options of single operations are honoured") {
    CHECK(run("__.createDocument(link, {pk: 'p'}, (error, item) => reply(item.id.length))") == "36");
    CHECK(run(R"(__.createDocument(link, '{"id": "a", "pk": "p"}', (error, item) =>
                   __.readDocument(item._self, {ifNoneMatch: item._etag}, (error, again, {notModified}) =>
                     reply([again === undefined, notModified]))))") == "[true,true]");
}

TEST_CASE_METHOD(Scripted, "an option that is falsy takes its default") {
    fill(101);
    const std::string call = GENERATE("readDocuments(link", "queryDocuments(link, 'SELECT * FROM c'", "map(x => x");
    const std::string falsy = GENERATE("0", "false", "null", "''");
    const std::string options = fmt::format("{{pageSize: {0}, continuation: {0}, etag: {0}, ifNoneMatch: {0}}}", falsy);
    CHECK(run("__." + call + ", " + options + ", (error, rows) => reply(rows.length))") == "100");
    CHECK(run("__.readDocument(link + 'docs/1', " + options +
              ", (error, item) => __.replaceDocument(item._self, item, " + options +
              ", (error, again) => reply(again.n)))") == "1");
}

TEST_CASE_METHOD(Scripted, "an id that is falsy is generated, and the caller's object is left alone") {
    const std::string method = GENERATE("createDocument", "upsertDocument");
    for (const std::string id : {"''", "null", "0", "false", "undefined"}) {
        for (const std::string given : {"item", "JSON.stringify(item)"}) {
            CHECK(run(fmt::format(
                      "const item = {{id: {0}, pk: 'p'}}; __.{1}(link, {2}, {{disableAutomaticIdGeneration: 1}},"
                      "(error, made) => reply([made.id.length, item.id === {0}]))",
                      id, method, given)) == "[36,true]");
        }
    }
}

TEST_CASE_METHOD(Scripted, "a call that is malformed throws at once") {
    const std::string call = GENERATE(
        "readDocument()", "readDocument(link, () => {})", "createDocument('dbs/a/colls/b', {pk: 'p'}, () => {})",
        "createDocument(link, 5)", "createDocument(link, null)", "queryDocuments(link, 5)",
        "readDocuments(link, 'options')", "readDocuments(link, {}, 'callback')", "filter()", "sortBy()", "pluck('')",
        "unwind(() => [])", "unwind(x => [], x => x)", "chain().map(x => x, {pageSize: 1})",
        "chain().filter(x => true, () => {})", "spatial.distance({})", "spatial.isValid('Point')");
    CAPTURE(call);
    CHECK(run("try { __." + call + " } catch (error) { reply(error.number) }") == "400");
}

TEST_CASE_METHOD(Scripted, "callbacks get the service's arguments") {
    fill(1);
    CHECK(run("__.readDocument(link + 'docs/none', (...given) => reply(given.length))") == "1");
    CHECK(run("__.filter(x => x.no.such, error => reply(error.name))") == R"("TypeError")");
    CHECK(mentions(failure_of("__.filter(x => x.no.such)"), "TypeError"));
    CHECK(run("__.deleteDocument(link + 'docs/0', (error, options) => reply(options.notModified))") == "false");
    CHECK(run("reply(__.getPartitionKeyDefinition().paths)") == R"(["/pk"])");
}

TEST_CASE_METHOD(Scripted, "spatial functions measure as the container's queries do") {
    const std::string shapes = R"(const at = (...coordinates) => ({type: 'Point', coordinates}), {spatial} = __;
        const box = {type: 'Polygon', coordinates: [[[0, 0], [5, 0], [5, 5], [0, 5], [0, 0]]]};)";
    CHECK(run(shapes + R"(reply([Math.round(spatial.distance(at(0, 0), at(1, 0))), spatial.within(at(1, 1), box),
                                 spatial.intersects(box, at(9, 9)), spatial.isValid(at(0, 91)),
                                 spatial.isValidDetailed(box)]))") == R"([111319,true,false,false,{"valid":true}])");
    ContainerProperties planar = container.properties();
    planar.definition = Json::parse(R"({"geospatialConfig": {"type": "Geometry"}})");
    container.replace(planar);
    CHECK(run(shapes + "reply(spatial.distance(at(0, 0), at(3, 4)))") == "5");
}

TEST_CASE_METHOD(Scripted, "a script reaches nothing outside its logical partition") {
    fill(1);
    const Json other = container.create_item(R"({"id": "other", "pk": "q"})").json();
    account.database("shop").create_container({.id = "items2", .partition_key = {"/pk"}});
    const std::string self = other["_self"].text();

    CHECK(run("__.readDocuments(link, (error, items) => reply(items.map(item => item.id)))") == R"(["0"])");
    CHECK(run("__.queryDocuments(link, \"SELECT * FROM c WHERE c.pk = 'q'\")") == "[]");
    CHECK(text_in(run("__.pluck('id')")) == R"(["0"])");
    CHECK(failure_of("__.readDocument(" + self + ")").substatus() == 404);
    CHECK(failure_of("__.deleteDocument(" + self + ")").substatus() == 404);
    CHECK(mentions(failure_of("__.upsertDocument(link, {id: 'other', pk: 'q'})"), "cannot reference partition keys"));
    CHECK(mentions(failure_of("__.replaceDocument(link + 'docs/0', {id: '0', pk: 'q'})"), "cannot reference"));
    CHECK(mentions(failure_of("__.createDocument('dbs/shop/colls/items2', {pk: 'p'})"), "its own container"));
    CHECK(ids() == R"(["0","other"])");
}

TEST_CASE_METHOD(Scripted, "whatever a script throws is reported, and undoes its writes") {
    const auto [statement, words, substatus] = GENERATE(table<std::string, std::string, int>({
        {"throw new Error('plain')", "Error: plain\n  at procedure1:1:", 400},
        {"throw new Error(ErrorCodes.Conflict, 'numbered')", "Error: numbered", 409},
        {"throw {reason: 1}", R"({"reason":1})", 400},
        {"throw null", "null", 400},
        {"throw '\\ud800'", "\xEF\xBF\xBD", 400},
        {"const cycle = {}; cycle.self = cycle; throw cycle", "cannot be shown", 400},
        {"missing()", "ReferenceError: missing is not defined", 400},
        {"try { getContext().abort(new Error(412, 'aborted')) } catch {}", "aborted", 412},
        {"await 1; throw 'late'", "late", 400},
        {"Promise.reject('unhandled')", "unhandled", 400},
        {"__.readDocuments(link, () => { throw 'in a callback' })", "in a callback", 400},
        {"__.createAttachment()", "attachments are not supported", 400},
    }));
    const Error error = failure_of("__.createDocument(link, {pk: 'p'});" + statement);
    CHECK(error.status() == Status::BadRequest);
    CHECK(mentions(error, words));
    CHECK(error.substatus() == substatus);
    CHECK(ids() == "[]");
}

TEST_CASE_METHOD(Scripted, "operations can be awaited") {
    CHECK(run(R"(const create = item => new Promise((resolve, reject) =>
                   __.createDocument(link, item, (error, made) => error ? reject(error) : resolve(made)));
                 const made = await Promise.all([create({id: 'a', pk: 'p'}), create({id: 'b', pk: 'p'})]);
                 try { await create(made[0]); } catch (error) { reply([error instanceof Error, error.number]); })") ==
          "[true,409]");
    CHECK(ids() == R"(["a","b"])");
}

TEST_CASE_METHOD(Scripted, "console.log fills a log of bounded size") {
    CHECK(execute("() => { console.log('%s is %d%%.', 'x', '1'); console.log({a: 1}, 2); console.log([1, 2]) }").log ==
          "x is 1%.[object Object]1,2");
    CHECK(mentions(failure_of("console.info('x')"), "TypeError"));
    CHECK(execute("() => { for (let i = 0; i < 1e5; ++i) console.log('0123456789') }").log.size() == 8192);
}

TEST_CASE_METHOD(Scripted, "pages hold every row once, also when each is deleted on the way") {
    fill(300);
    const std::string source =
        GENERATE("readDocuments(link, options, next)", "queryDocuments(link, 'SELECT * FROM c', options, next)",
                 "queryDocuments(link, {query: 'SELECT * FROM c WHERE c.n >= @n', parameters: [{name: '@n', value: "
                 "0}]}, options, next)",
                 "filter(item => item.n >= 0, options, next)");
    const std::string action = GENERATE("", "__.deleteDocument(item._self)");
    CAPTURE(source, action);
    CHECK(run(R"(const sizes = [], seen = new Set(), read = options => __.)" + source + R"(;
                 function next(error, items, {continuation}) {
                   sizes.push(items.length);
                   for (const item of items) { seen.add(item.id); )" +
              action + R"( }
                   if (continuation) read({pageSize: 150, continuation}); else reply([sizes, seen.size]);
                 }
                 read({});)") == "[[100,150,50],300]");
}

TEST_CASE_METHOD(Scripted, "queries can be written in JavaScript") {
    container.create_item(R"({"id": "a", "pk": "p", "age": 30, "pets": [["cat"], "dog"]})");
    container.create_item(R"({"id": "b", "pk": "p", "age": 4, "pets": ["eel"]})");
    container.create_item(R"({"id": "c", "pk": "p", "age": "unknown"})");
    const auto [query, expected] = GENERATE(table<std::string, std::string>({
        {"map(x => x.id + '!')", R"(["a!","b!","c!"])"},
        {"pluck('pets')", R"([[["cat"],"dog"],["eel"]])"},
        {"chain().filter(x => x.age > 10).pluck('id').value()", R"(["a"])"},
        {"chain().pluck('pets').flatten().value()", R"([[["cat"],"dog"],["eel"]])"},
        {"chain().pluck('pets').flatten(false).value()", R"([[["cat"],"dog"],["eel"]])"},
        {"chain().pluck('pets').flatten(true).value()", R"([["cat"],"dog","eel"])"},
        {"chain().sortBy(x => x.age).pluck('id').value()", R"(["b","a","c"])"},
        {"chain().pluck('age').sortByDescending(age => age).value({pageSize: 2})", R"(["unknown",30])"},
        {"map(getContext().getCollection(), x => x.id)", R"(["a","b","c"])"},
        {"pluck(getContext().getCollection(), 'id', {pageSize: 1})", R"(["a"])"},
        {"proxy({least: 10}).chain(__).filter(undefined, x => x.age > 10).pluck(__, 'id').value()", R"(["a"])"},
        {"unwind(getContext().getCollection(), x => x.pets, (x, pet) => [x.id, 0])", R"(["a",0,"a",0,"b",0])"},
        {"unwind(x => x.pets)", R"([["cat"],"dog","eel"])"},
        {"unwind(x => x.pets, (x, pet) => x.id + pet, {}, (error, rows) => reply(JSON.stringify(rows)))",
         R"(["acat","adog","beel"])"},
    }));
    CHECK(text_in(run("if (!__." + query + ".isAccepted) throw 'refused'")) == expected);
    CHECK(text_in(run("reply('rows: '); __.pluck('id')")) == R"(rows: ["a","b","c"])");
}

TEST_CASE_METHOD(Scripted, "a query in JavaScript can be resumed after any row") {
    fill(300);
    CHECK(text_in(run("__.chain().filter(x => x.n == 99).pluck('id').value()")) == R"(["99"])");
    const std::string steps = GENERATE("unwind(x => [x.n, -x.n, 0])", "sortByDescending(x => x.n % 7).pluck('id')");
    CHECK(run("const query = __.chain()." + steps + R"(, rows = [];
               const read = continuation => query.value({pageSize: 70, continuation}, (error, page, more) => {
                 rows.push(...page);
                 if (more.continuation) read(more.continuation); else reply(rows);
               });
               read();)") == text_in(run("__.chain()." + steps + ".value({pageSize: -1})")));
}

TEST_CASE_METHOD(Scripted, "a procedure is charged for its operations") {
    const double alone = execute("() => {}").request_charge;
    const double write = container.create_item(R"({"id": "a", "pk": "p"})").request_charge;
    CHECK(execute("() => __.createDocument(__.getSelfLink(), {pk: 'p'})").request_charge == alone + write);
}

}  // namespace
}  // namespace orrery::testing
