// Several threads and processes on one account, some of which are killed.

#include <atomic>
#include <barrier>
#include <future>
#include <list>
#include <random>
#include <thread>

#include <fmt/core.h>

#include "store/reliability/checks.h"
#include "store/reliability/worker.h"
#include "store/reliability/workload.h"
#include "support/backends.h"

namespace orrery::testing {
namespace {

constexpr int racers = 8;
constexpr int rounds = 20;

/// Returns whether the searches read tiles, and so their indexes.
bool require_searches_as_scans(const Container& container) {
    bool reads_tiles = true;
    for (const char* sql : {"SELECT VALUE c.email FROM c WHERE FullTextContains(c.text, 'item3 step1')",
                            "SELECT TOP 40 VALUE c.email FROM c ORDER BY RANK FullTextScore(c.text, 'step2', 'item5')",
                            "SELECT TOP 40 VALUE c.email FROM c ORDER BY VectorDistance(c.v, [700, 90, 1])"}) {
        Rows searched = container.query(sql);
        REQUIRE((searched.to_vector() == container.query(sql, {}, {.use_index = false}).to_vector()));
        reads_tiles &= searched.statistics().tiles_read > 0;
    }
    return reads_tiles;
}

/// Follows the steps that workers acknowledge.
struct Ledger {
    bool take_acknowledgement(Worker& worker) {
        const std::optional<std::int64_t> step = worker.next();
        if (!step) return false;
        if (*step != next_step) FAIL("step " << *step << " is out of turn");
        state.apply(Step(next_step++));
        return true;
    }

    /// The account must hold every acknowledged step, and all or nothing of the one that was under way.
    void settle(const Account& account) {
        require_sound(account);
        const WorkloadState found = WorkloadState::read(workload_container(account));
        if (found != state) {
            state.apply(Step(next_step++));
            ++unacknowledged_commits;
        }
        REQUIRE((found == state));
        indexed_checks += require_searches_as_scans(workload_container(account)) ? 1 : 0;
    }

    std::int64_t next_step = 0;
    WorkloadState state{};
    unsigned unacknowledged_commits = 0;
    unsigned indexed_checks = 0;
};

TEST_CASE("a kill at any moment loses no acknowledged write, and leaves no half of one", "[kill]") {
    constexpr unsigned kills_per_account = 10;
    const unsigned kills = setting("ORRERY_KILLS", 20);
    std::mt19937 random(setting("ORRERY_SEED", 1));
    std::int64_t steps = 0;
    std::size_t splits = 0;
    unsigned unacknowledged_commits = 0;

    for (unsigned kill = 0; kill < kills;) {
        const TemporaryFolder folder;
        const auto first_step = static_cast<std::int64_t>(random() % 50);
        Ledger ledger{first_step};
        const bool starts_filled = kill / kills_per_account % 2 == 1;
        if (starts_filled) {
            run(Step::filling(), workload_container(Account::open(folder.path())));
            ledger.state.apply(Step::filling());
        }
        // While another process has the account open, the locks of the dead one must be recovered, not just reset.
        std::optional<Account> bystander;
        for (unsigned i = 0; i < kills_per_account && kill < kills; ++i, ++kill) {
            CAPTURE(kill, ledger.next_step);
            Worker worker("steps", folder.path(), ledger.next_step);
            // The first kill comes early, to meet the making of the account.
            if (i > 0) REQUIRE(ledger.take_acknowledgement(worker));
            std::this_thread::sleep_for(std::chrono::microseconds(random() % (i == 0 ? 10'000 : 30'000)));
            REQUIRE(worker.kill());
            while (ledger.take_acknowledgement(worker)) {
            }
            ledger.settle(Account::open(folder.path()));
            bystander = random() % 2 == 0 ? std::optional(Account::open(folder.path())) : std::nullopt;
        }
        if (starts_filled) CHECK(ledger.indexed_checks > 0);
        steps += ledger.next_step - first_step;
        splits += workload_container(Account::open(folder.path())).partitions().size() - 1;
        unacknowledged_commits += ledger.unacknowledged_commits;
    }
    fmt::print("{} kills among {} steps and {} splits; {} came between a commit and its acknowledgement\n", kills,
               steps, splits, unacknowledged_commits);
}

TEST_CASE("of eight threads that race for a unique value one wins, and no counted update is lost") {
    ON_EVERY_BACKEND(store);
    const Account account(store);
    const Container container = workload_container(account);
    std::vector<std::atomic<int>> winners(rounds);
    std::barrier start(racers);
    const auto race = [&](int racer) {
        const std::shared_ptr<void> leave(nullptr, [&](void*) { start.arrive_and_drop(); });
        for (int round = 0; round < rounds; ++round) {
            start.arrive_and_wait();
            if (claim_email(container, round, std::to_string(racer))) ++winners[round];
            count_up(container);
        }
    };
    std::vector<std::future<void>> threads;
    for (int racer = 0; racer < racers; ++racer) threads.push_back(std::async(std::launch::async, race, racer));
    for (auto& thread : threads) thread.get();

    for (const auto& count : winners) CHECK(count == 1);
    CHECK(read_counter(container) == racers * rounds);
    require_sound(account);
}

TEST_CASE("the same holds for eight processes, which also race to make the account") {
    const TemporaryFolder root;
    std::list<Worker> workers;
    for (int racer = 0; racer < racers; ++racer) workers.emplace_back("race", root / "new", rounds);
    std::vector<int> winners(rounds);
    for (Worker& worker : workers) {
        while (const auto round = worker.next()) ++winners.at(*round);
        CHECK(worker.wait() == 0);
    }

    const Account account = Account::open(root / "new");
    CHECK(winners == std::vector(rounds, 1));
    CHECK(read_counter(workload_container(account)) == racers * rounds);
    require_sound(account);
}

TEST_CASE("a query and a backup made while another process writes are each of one moment") {
    const TemporaryFolder root;
    const Account account = Account::open(root / "live");
    const Container container = workload_container(account);
    Worker writer("steps", root / "live", 0);
    Ledger ledger;

    // Items only: the throughput is not part of a query's snapshot.
    const auto require_some_moment = [&](const WorkloadState& found) {
        for (int steps = 0; found.last_step_of_item != ledger.state.last_step_of_item; ++steps)
            if (steps == 2000 || !ledger.take_acknowledgement(writer)) FAIL("the account never was in this state");
    };
    for (int round = 0; round < 5; ++round) {
        for (int i = 0; i < 10; ++i) REQUIRE(ledger.take_acknowledgement(writer));
        require_some_moment(WorkloadState::read(container));

        const std::string copy = root / std::to_string(round);
        account.backup(copy);
        const Account restored = Account::open(copy, {.create_if_missing = false});
        require_sound(restored);
        require_some_moment(WorkloadState::read(workload_container(restored)));
    }
}

TEST_CASE("threads read one moment each while another thread writes") {
    ON_EVERY_BACKEND(store);
    const Account account(store);
    const Container container = workload_container(account);
    std::vector<WorkloadState> moments(1);
    for (std::int64_t step = 0; step < 100; ++step)
        moments.emplace_back(WorkloadState(moments.back())).apply(Step(step));

    std::atomic<bool> is_writing = true;
    const auto watch = [&] {
        auto moment = moments.begin();
        do {
            const WorkloadState found = WorkloadState::read(container);
            moment = std::find_if(moment, moments.end(), [&](const WorkloadState& each) {
                return each.last_step_of_item == found.last_step_of_item;
            });
        } while (is_writing && moment != moments.end());
        return moment != moments.end();
    };
    std::future<bool> readers[] = {std::async(std::launch::async, watch), std::async(std::launch::async, watch)};
    for (std::int64_t step = 0; step < 100; ++step) CHECK_NOTHROW(run(Step(step), container));
    is_writing = false;
    for (auto& reader : readers) CHECK(reader.get());
    require_sound(account);
}

}  // namespace
}  // namespace orrery::testing
