#include "store/reliability/workload.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <set>
#include <sstream>

#include <fmt/core.h>

namespace orrery::testing {
namespace {

constexpr int item_count = 3000;
constexpr int items_per_user = 10;

constexpr std::string_view search_policies = R"({
    "fullTextPolicy": {"fullTextPaths": [{"path": "/text"}]},
    "vectorEmbeddingPolicy": {"vectorEmbeddings": [
        {"path": "/v", "dataType": "float32", "dimensions": 3, "distanceFunction": "euclidean"}]},
    "indexingPolicy": {"fullTextIndexes": [{"path": "/text"}], "vectorIndexes": [{"path": "/v", "type": "diskANN"}]}})";

PartitionKey key_of(int item) {
    return {item / 500, item / items_per_user};
}

std::string text_of(int item, std::int64_t step) {
    const auto padding = static_cast<std::size_t>((item + step) % 97 == 0 ? 6000 : step % 200);
    return fmt::format(R"({{"id":"{0}","tenant":{1},"user":{2},"email":"{0}@{3}","step":{3},"padding":"{4}",)"
                       R"("text":"item{5} step{6}","v":[{0},{3},{6}]}})",
                       item, key_of(item)[0].text(), key_of(item)[1].text(), step, std::string(padding, 'x'), item % 7,
                       step % 3);
}

std::int64_t request_units_at(std::int64_t step) {
    return std::min<std::int64_t>(1000 * (step + 1), 1'000'000);
}

/// Runs `action`, and says whether it succeeded rather than failing with `status`.
template <typename Action>
bool unless(Status status, Action action) {
    try {
        action();
        return true;
    } catch (const Error& error) {
        if (error.status() != status) throw;
        return false;
    }
}

}  // namespace

Container workload_container(const Account& account) {
    const auto create_container = [&] {
        account.database("db").create_container({.id = "items",
                                                 .partition_key = {"/tenant", "/user"},
                                                 .unique_keys = {{"/email"}},
                                                 .default_ttl = 86'400,
                                                 .change_feed_retention = std::chrono::minutes(10),
                                                 .max_physical_partition_bytes = 8192,
                                                 .definition = Json::parse(search_policies)});
    };
    if (account.databases().empty()) unless(Status::Conflict, [&] { account.create_database("db"); });
    if (account.database("db").containers().empty()) unless(Status::Conflict, create_container);
    return account.database("db").container("items");
}

Step::Step(std::int64_t step_number) : number(step_number) {
    using enum Kind;
    static constexpr Kind kinds[] = {Upsert, Upsert, Upsert, Upsert, Delete,
                                     Delete, Batch,  Batch,  Import, RaiseThroughput};
    std::mt19937_64 random(static_cast<std::uint64_t>(number));
    kind = kinds[random() % std::size(kinds)];

    const auto any_item = [&] { return static_cast<int>(random() % item_count); };
    std::set<int> chosen;
    if (kind != RaiseThroughput) chosen.insert(any_item());
    if (kind == Batch)
        for (int i = 0; i < items_per_user; ++i) chosen.insert(*chosen.begin() / items_per_user * items_per_user + i);
    if (kind == Import)
        while (chosen.size() < 60) chosen.insert(any_item());
    items.assign(chosen.begin(), chosen.end());
}

Step Step::filling() {
    Step step(0);
    step.kind = Kind::Import;
    step.items.resize(item_count / 2);
    std::iota(step.items.begin(), step.items.end(), 0);
    return step;
}

void run(const Step& step, const Container& container) {
    std::vector<BatchOperation> upserts;
    std::stringstream lines;
    for (const int item : step.items) {
        upserts.push_back({.kind = BatchOperation::Kind::Upsert, .item = text_of(item, step.number)});
        lines << upserts.back().item << '\n';
    }
    switch (step.kind) {
        case Step::Kind::Upsert: container.upsert_item(upserts[0].item); break;
        case Step::Kind::Delete:
            unless(Status::NotFound,
                   [&] { container.delete_item(std::to_string(step.items[0]), key_of(step.items[0])); });
            break;
        case Step::Kind::Batch:
            if (const auto failure = container.execute_batch(key_of(step.items[0]), upserts).failure)
                throw Error(failure->error);
            break;
        case Step::Kind::Import: container.import_items({{"lines", &lines}}, {.upsert = true}); break;
        case Step::Kind::RaiseThroughput: container.set_throughput({request_units_at(step.number)});
    }
}

WorkloadState WorkloadState::read(const Container& container) {
    WorkloadState state{.request_units = container.throughput()->request_units};
    for (const Json& row :
         container.query("SELECT c.id, c.tenant, c.user, c.email, c.step, c.padding, c.text, c.v FROM c")) {
        const int item = std::stoi(row["id"].as_string());
        const std::int64_t step = row["step"].as_integer();
        if (row.text() != text_of(item, step) || !state.last_step_of_item.emplace(item, step).second)
            throw std::runtime_error("no step wrote this: " + row.text());
    }
    return state;
}

void WorkloadState::apply(const Step& step) {
    if (step.kind == Step::Kind::RaiseThroughput) request_units = request_units_at(step.number);
    for (const int item : step.items) {
        last_step_of_item[item] = step.number;
        if (step.kind == Step::Kind::Delete) last_step_of_item.erase(item);
    }
}

bool claim_email(const Container& container, int round, const std::string& claimant) {
    return unless(Status::Conflict, [&] {
        container.create_item(
            fmt::format(R"({{"id":"{0}-{1}","tenant":"race","user":0,"email":{1}}})", claimant, round));
    });
}

void count_up(const Container& container) {
    const auto counter = [](std::int64_t count) { return fmt::format(R"({{"id":"counter","count":{}}})", count); };
    for (bool is_done = false; !is_done;) {
        const std::optional<ItemResult> seen = container.read_item("counter", {Json(), Json()});
        is_done = unless(seen ? Status::PreconditionFailed : Status::Conflict, [&] {
            seen ? container.replace_item(counter(seen->json()["count"].as_integer() + 1), {.if_match = seen->etag})
                 : container.create_item(counter(1));
        });
    }
}

std::int64_t read_counter(const Container& container) {
    return container.read_item("counter", {Json(), Json()}).value().json()["count"].as_integer();
}

}  // namespace orrery::testing
