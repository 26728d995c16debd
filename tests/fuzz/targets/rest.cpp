// The input is HTTP requests, set apart by zero bytes, for a small account. Each is given the length of its body and a
// true signature unless it has its own. None may get a 500, change an item if it gets 400, or leave the account
// unsound.
//
// A binary body needs zero bytes and checksums. So with the header `x-fuzz-rows`, each line of the body is a HybridRow
// in hexadecimal, and they are framed as records. With `x-fuzz-hex`, the whole body is in hexadecimal.

#include <fmt/core.h>

#include "core/partition/effective_key.h"
#include "fuzz/messy_container.h"
#include "tools/server/http/session.h"
#include "tools/server/http/wire_format.h"
#include "tools/server/rest/gateway.h"
#include "tools/server/rest/protocol/address.h"
#include "tools/server/rest/protocol/hybrid_row.h"
#include "tools/server/rest/protocol/text.h"

namespace orrery::fuzz {
namespace {

using namespace rest;

const Options& options() {
    static const Options made{.query_time_limit = std::chrono::milliseconds(200)};
    return made;
}

/// Delivers a text in two reads, and discards what is written.
class TextSocket final : public http::Socket {
public:
    explicit TextSocket(std::string_view text) : rest_(text), read_size_(text.size() / 2 + 1) {}

    std::size_t read(std::span<char> buffer) override {
        const std::size_t size = rest_.copy(buffer.data(), std::min(buffer.size(), read_size_));
        rest_.remove_prefix(size);
        return size;
    }
    bool write(std::string_view) override { return true; }
    void shut_down(Direction) override {}

private:
    std::string_view rest_;
    std::size_t read_size_;
};

std::optional<http::Request> parse(std::string text) {
    const std::size_t head_end = text.find("\r\n\r\n");
    if (head_end != std::string::npos && text.find("Transfer-Encoding") > head_end)
        text.insert(head_end, fmt::format("\r\nContent-Length: {}", text.size() - head_end - 4));
    TextSocket socket(text);
    http::Connection connection(socket);
    std::optional<http::Request> first;
    http::run_session(connection, {}, [&](const http::Request& request) {
        if (!first) first = request;
        return http::Response{};
    });
    return first;
}

/// Any character stands for a digit, so that every mutation of the text is a mutation of the bytes.
std::string from_loose_hex(std::string_view text) {
    const auto digit = [](unsigned char character) { return (character > '9' ? character + 9 : character) & 0xF; };
    std::string bytes;
    for (; text.size() >= 2; text.remove_prefix(2))
        bytes += static_cast<char>(digit(static_cast<unsigned char>(text[0])) << 4 |
                                   digit(static_cast<unsigned char>(text[1])));
    return bytes;
}

void decode_binary_body(http::Request& request) {
    if (request.headers.find("x-fuzz-hex")) request.body = from_loose_hex(request.body);
    if (!request.headers.find("x-fuzz-rows")) return;
    std::vector<std::string> rows;
    for (const std::string_view line : split(request.body, '\n')) rows.push_back(from_loose_hex(line));
    request.body = hybrid_row::write_records(rows);
}

/// The position of the container's change feed, which every write of an item moves. It is empty if it cannot be read.
std::string last_change(const Container& container) {
    std::string position;
    attempt([&] { position = container.read_changes({.start = ChangeFeedOptions::Start::Now}).continuation; });
    return position;
}

/// A batch operation of the .NET SDK under the key ["t",1], in hexadecimal.
std::string binary_operation(char type, std::string_view id, std::string_view body, std::string_view sparse = "") {
    std::string row("\x81\x70\x54\xE1\x7F\x57\0\0\0\0\2\0\0\0", 14);
    row[6] = type;
    for (const std::string_view text : {std::string_view(R"(["t",1])"), id, body})
        row.append(1, static_cast<char>(text.size())).append(text);
    return partition::to_hex(row.append(sparse));
}

void sign(http::Request& request) {
    request.headers.add("x-ms-date", "Tue, 14 Nov 2023 22:13:20 GMT");
    const Address address = Address::of_target(request.target);
    const bool is_operation = address.type(2) == "operations";
    const std::size_t named_steps = address.steps() - (address.steps() > 0 && address.last_name().empty() ? 1 : 0);
    const std::string text = fmt::format(
        "{}\n{}\n{}\n{}\n\n", to_lower(request.method), is_operation ? "colls" : to_lower(address.last_type()),
        address.link(is_operation ? 2 : named_steps), to_lower(request.headers["x-ms-date"]));
    request.headers.add("authorization", percent_encode("type=master&ver=1.0&sig=" + options().master_key.sign(text)));
}

std::string request(std::string_view line, const std::string& headers = "", std::string_view body = "") {
    return fmt::format("{} HTTP/1.1\r\nHost: h\r\n{}\r\n{}", line, headers, body) + '\0';
}

std::string header(std::string_view name, std::string_view value) {
    return fmt::format("{}: {}\r\n", name, value);
}

/// Each has a good operation before its fault, which must then not be done.
void add_malformed_batches(const std::string& headers, std::vector<std::string>& inputs) {
    const auto add = [&](const std::string& form, std::string_view body) {
        inputs.push_back(request("POST /dbs/d/colls/c/docs", headers + form, body));
    };
    for (const std::string_view rest : {"", "5]", "{}]", R"({"operationType": "Drop", "id": "a"}])",
                                        R"({"operationType": "Upsert", "resourceBody": []}])",
                                        R"({"operationType": "Read", "id": "a", "partitionKey": "["}])",
                                        R"({"operationType": "Patch", "id": "a", "resourceBody": [{"op": 1}]}])"}) {
        add("", fmt::format(R"([{{"operationType": "Delete", "id": "a"}}, {})", rest));
    }
    const std::string good = binary_operation(4, "a", "");
    for (const std::string& bad :
         {good.substr(0, 20), good.substr(0, good.size() - 4), "82" + good.substr(2), good + "1409FFFFFFFFFF",
          good + "1E0E78", binary_operation(3, "a", ""), binary_operation(0, "", "{"),
          binary_operation(0, "", "\x80\xE8"), binary_operation(1, "a", "{}")}) {
        add(header("x-fuzz-rows", "1"), fmt::format("{}\n{}", good, bad));
    }
    const std::string row = partition::from_hex(good);
    const std::string whole = partition::to_hex(hybrid_row::write_records({&row, 1}));
    const std::string record = whole.substr(whole.size() - good.size() - 26);
    // A record that is cut short, one with a wrong checksum, and one that claims more bytes than there can be.
    for (const std::string& bad : {record.substr(0, 16), record.substr(0, record.size() - 2) + "7F",
                                   record.substr(0, 10) + "FFFFFF7F" + record.substr(18)}) {
        add(header("x-fuzz-hex", "1"), whole + bad);
    }
}

void add_malformed_bodies(const std::string& key, std::vector<std::string>& inputs) {
    for (const std::string_view is_atomic : {"true", "false"}) {
        add_malformed_batches(
            key + header("x-ms-cosmos-is-batch-request", "true") + header("x-ms-cosmos-batch-atomic", is_atomic),
            inputs);
    }
    for (const std::string& body :
         {std::string(), std::string(R"({"id": "a", "k": "t", "j": 1)"), std::string("[1]"),
          std::string("{\"id\": \"\xFF\"}"), std::string("\x80\xEA\x01"), std::string(200, '[')}) {
        inputs.push_back(request("PUT /dbs/d/colls/c/docs/a", key, body) +
                         request("PATCH /dbs/d/colls/c/docs/a", key, body) +
                         request("POST /dbs/d/colls/c/docs", key + header("x-ms-documentdb-isquery", "true"), body) +
                         request("PUT /dbs/d/colls/c", "", body));
    }
}

}  // namespace

void run(std::string_view input) {
    std::vector<http::Request> requests;
    while (!input.empty()) {
        if (auto request = parse(std::string(take_part(input)))) requests.push_back(std::move(*request));
    }
    if (requests.empty()) return;

    const Account account = Account::in_memory({.clock = stopped_clock});
    const Container container = account.create_database("d").create_container(
        {.id = "c", .partition_key = {"/k", "/j"}, .change_feed_retention = std::chrono::minutes(5)},
        {.partitions = 2});
    container.create_item(R"({"id": "a", "k": "t", "j": 1, "n": 1, "list": [1, 2]})");
    container.create_item(R"({"id": "b", "k": "u", "j": 1, "n": 2})");
    const Gateway gateway(account, options());

    for (http::Request& request : requests) {
        attempt([&] { sign(request); });
        decode_binary_body(request);
        const std::string before = last_change(container);
        const http::Response response = gateway(request);
        if (response.status == 400) {
            const std::string after = last_change(container);
            require(before.empty() || after.empty() || before == after, "a bad request changes nothing");
        }
        require(response.status < 500, response.body);
        if (response.status >= 400) require(Json::parse(response.body)["code"].is_defined(), "an error has a code");
        std::string wire;
        http::append_response(response, {}, wire);
    }
    for (const std::string& problem : account.verify().problems) require(false, problem);
}

std::vector<std::string> seeds() {
    const std::string key = header("x-ms-documentdb-partitionkey", R"(["t",1])");
    const std::string is_query = header("x-ms-documentdb-isquery", "true");
    const std::string is_batch = header("x-ms-cosmos-is-batch-request", "true");
    const std::string paged = header("x-ms-max-item-count", "1");
    const std::string all_offers = R"({"query": "SELECT * FROM r WHERE r.id > ''"})";
    std::vector<std::string> inputs = {
        request("GET /") + request("GET /health") + request("GET /dbs", paged) + request("DELETE /dbs/d"),
        request("GET /dbs/d", header("authorization", "type%3Dresource%26ver%3D1%26sig%3DAAAA;AAAA;")),
        request("POST /dbs", header("Transfer-Encoding", "chunked"), "a\r\n{\"id\":\"e\"}\r\n0\r\n\r\n"),
        request("POST /dbs", header("x-ms-cosmos-offer-autopilot-settings", R"({"maxThroughput": 4000})"),
                R"({"id": "e"})") +
            request("POST /offers", is_query, all_offers),
        request("POST /dbs/d/colls", header("x-ms-offer-throughput", "400"),
                R"({"id": "e", "partitionKey": {"paths": ["/k"], "kind": "Hash", "version": 2}, "defaultTtl": 5,
                    "uniqueKeyPolicy": {"uniqueKeys": [{"paths": ["/n"]}]},
                    "computedProperties": [{"name": "m", "query": "SELECT VALUE c.n + 1 FROM c"}],
                    "vectorEmbeddingPolicy": {"vectorEmbeddings": [
                        {"path": "/v", "dataType": "float32", "distanceFunction": "cosine", "dimensions": 2}]}})") +
            request("POST /dbs/d/colls/e/docs", is_query + header("x-ms-end-epk", "FF"),
                    R"({"query": "SELECT c.m FROM c"})"),
        request("PUT /dbs/d/colls/c", "",
                R"({"id": "c", "partitionKey": {"paths": ["/k", "/j"], "kind": "MultiHash", "version": 2},
                    "orrery": {"maxPhysicalPartitionBytes": 4096, "throttle": true}, "defaultTtl": -1,
                    "indexingPolicy": {"includedPaths": [{"path": "/*"}], "excludedPaths": [{"path": "/list/[]/?"}],
                        "compositeIndexes": [[{"path": "/n", "order": "descending"}, {"path": "/k"}]]}})") +
            request("GET /dbs/d/colls/c", header("x-ms-documentdb-populatequotainfo", "true")),
        request("POST /dbs/d/users", "", R"({"id": "u"})") +
            request("POST /dbs/d/users/u/permissions", header("x-ms-documentdb-expiry-seconds", "600"),
                    R"({"id": "p", "permissionMode": "All", "resource": "dbs/d/colls/c",
                        "resourcePartitionKey": ["t", 1]})") +
            request("PUT /dbs/d/users/u", "", R"({"id": "v"})"),
        request("GET /dbs/d/colls/c/pkranges", paged + header("x-ms-continuation", "15")),
        request("POST /dbs/d/colls/c/docs", key + header("x-ms-documentdb-is-upsert", "true"),
                R"({"id": "a", "k": "t", "j": 1, "ttl": 5})") +
            request("GET /dbs/d/colls/c/docs/a", key + header("if-none-match", "*")),
        request("PUT /dbs/d/colls/c/docs/a", key + header("if-match", "*"), R"({"id": "a", "k": "t", "j": 1})") +
            request("DELETE /dbs/d/colls/c/docs/a", key),
        request("PATCH /dbs/d/colls/c/docs/a", key,
                R"({"condition": "FROM c WHERE c.n > 0", "operations": [{"op": "incr", "path": "/n", "value": 1},
                    {"op": "add", "path": "/list/1", "value": {}}, {"op": "move", "from": "/list/0", "path": "/m"},
                    {"op": "remove", "path": "/m"}, {"op": "set", "path": "/list/-", "value": 2}]})"),
        request("POST /dbs/d/colls/c/docs", key + is_batch + header("x-ms-cosmos-batch-atomic", "true"),
                R"([{"operationType": "Create", "resourceBody": {"id": "z", "k": "t", "j": 1}},
                    {"operationType": "Patch", "id": "z", "resourceBody": [{"op": "set", "path": "/n", "value": 1}]},
                    {"operationType": "Delete", "id": "a", "ifMatch": "*"}])"),
        request("POST /dbs/d/colls/c/docs", is_batch + header("x-ms-cosmos-batch-atomic", "false"),
                R"([{"operationType": "Read", "id": "a", "partitionKey": "[\"t\", 1]"}])"),
        request("GET /dbs/d/colls/c/docs", paged + header("x-ms-start-epk", "05") + header("x-ms-end-epk", "30")),
        request("GET /dbs/d/colls/c/docs",
                header("a-im", "Incremental Feed") + header("if-modified-since", "Tue, 14 Nov 2023 22:13:20 GMT")),
        request("GET /dbs/d/colls/c/docs", header("a-im", "Full-Fidelity Feed") + header("if-none-match", R"("2")")),
        request("POST /dbs/d/colls/c/operations/partitionkeydelete", key) + request("GET /dbs/d/colls/c/conflicts"),
        request(
            "POST /dbs/d/colls/c/sprocs", "",
            R"({"id": "s", "body": "function (n) { __.createDocument(__.getSelfLink(), {id: n, k: 't', j: 1}) }"})") +
            request("POST /dbs/d/colls/c/sprocs/s", key, R"(["z"])"),
    };
    const std::string rows = binary_operation(0, "", R"({"id":"z","k":"t","j":1})", "\3\x0C") + '\n' +
                             binary_operation(5, "z", R"({"id":"y","k":"t","j":1})", "\x14\x09\1*") + '\n' +
                             binary_operation(1, "a", R"({"operations":[{"op":"incr","path":"/n","value":1}]})") +
                             '\n' + binary_operation(2, "a", "", "\x14\x0A\1*\x05\x0Ex\1");
    for (const std::string_view is_atomic : {"true", "false"}) {
        const std::string headers = key + is_batch + header("x-ms-cosmos-batch-atomic", is_atomic);
        inputs.push_back(request("POST /dbs/d/colls/c/docs", headers + header("x-fuzz-rows", "1"), rows));
    }
    const std::string erasure = partition::from_hex(binary_operation(4, "a", ""));
    inputs.push_back(request("POST /dbs/d/colls/c/docs", key + is_batch + header("x-fuzz-hex", "1"),
                             partition::to_hex(hybrid_row::write_records({&erasure, 1}))));
    inputs.push_back(request("GET /dbs/d/colls/c/docs/a", key + header("x-ms-session-token", "0:-1#1,1:2#3#4=5") +
                                                              header("x-ms-consistency-level", "Session") +
                                                              header("x-ms-version", "2020-07-15")));
    add_malformed_bodies(key, inputs);
    const std::string asks_for_plan =
        header("x-ms-cosmos-is-query-plan-request", "true") +
        header("x-ms-cosmos-supported-query-features",
               "Aggregate,DCount,Distinct,GroupBy,HybridSearch,MultipleAggregates,NonStreamingOrderBy,"
               "NonValueAggregate,OffsetAndLimit,OrderBy,Top,WeightedRankFusion");
    const std::string across = header("x-ms-documentdb-query-enablecrosspartition", "true") +
                               header("x-ms-cosmos-populateindexmetrics", "true");
    for (const std::string_view sql :
         {"SELECT TOP @n * FROM c WHERE c.k IN ('t', 'u') ORDER BY c.n DESC", "SELECT VALUE AVG(c.n) + 1 FROM c",
          "SELECT DISTINCT VALUE x FROM c JOIN x IN c.list OFFSET 1 LIMIT @n",
          "SELECT c.k, MAX(c.n) AS most, COUNT(1) FROM c GROUP BY c.k",
          "SELECT TOP 2 c.id FROM c ORDER BY VectorDistance(c.list, [1, 2])",
          "SELECT VALUE COUNT(1) FROM (SELECT DISTINCT c.k FROM c)", "SELECT * FROM c WHERE c.n = @n AND c.j > 0",
          "SELECT TOP 2 * FROM c ORDER BY RANK RRF(FullTextScore(c.k, 't'), VectorDistance(c.list, [1]), [1, -2])",
          "SELECT TOP 2 _VectorScore(c.list, [1, 2]) FROM c ORDER BY _FullTextScore(c.k, ['t'], 3, 9, [1]) DESC",
          "SELECT TOP 2 c.id FROM c ORDER BY RANK FullTextScore(c.k, 't')"}) {
        const std::string body = fmt::format(R"({{"query": "{}", "parameters": [{{"name": "@n", "value": 1}}]}})", sql);
        inputs.push_back(request("POST /dbs/d/colls/c/docs", asks_for_plan, body) +
                         request("POST /dbs/d/colls/c/docs", is_query + across, body));
        inputs.push_back(request("POST /dbs/d/colls/c/docs",
                                 is_query + paged + header("x-ms-documentdb-partitionkeyrangeid", "1"), body));
    }
    return inputs;
}

}  // namespace orrery::fuzz
