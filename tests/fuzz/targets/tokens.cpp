// The input is a byte that chooses a query or a change feed, and a continuation. A query's is tried as it is, and also
// as the content of a token with a true checksum, which anyone can make.

#include "core/partition/effective_key.h"
#include "core/support/bytes.h"
#include "core/support/hash.h"
#include "fuzz/messy_container.h"
#include "support/temporary_folder.h"

namespace orrery::fuzz {
namespace {

using Mode = ChangeFeedOptions::Mode;

/// One for each way to resume.
constexpr std::string_view queries[] = {
    "SELECT VALUE c.id FROM c",
    "SELECT VALUE t FROM c JOIN t IN c.tags WHERE c.n > 0",
    "SELECT VALUE c.a FROM c WHERE c.id IN ('i1', 'i2', 'i3', 'i4', 'i5', 'i6')",
    "SELECT VALUE c.id FROM c ORDER BY c.x",
    "SELECT TOP 50 VALUE c.id FROM c ORDER BY c.s DESC, c.n",
    "SELECT DISTINCT VALUE c.x FROM c ORDER BY c.x DESC OFFSET 2 LIMIT 20",
    "SELECT DISTINCT VALUE c.x FROM c OFFSET 1 LIMIT 30",
    "SELECT c.x, COUNT(1) AS items FROM c GROUP BY c.x",
    "SELECT VALUE v FROM (SELECT DISTINCT VALUE c.tags FROM c) d JOIN v IN d",
    "SELECT TOP 9 VALUE c.id FROM c ORDER BY RANK FullTextScore(c.s, 'ab')",
};
constexpr Mode modes[] = {Mode::LatestVersion, Mode::AllVersionsAndDeletes};
constexpr std::size_t page_size = 2;

/// The format and the hash of the query.
constexpr std::size_t token_head_size = 1 + sizeof(std::uint64_t);

/// On disk, where the store limits the size of the keys that a token leads to.
struct Subject {
    Subject() {
        history_start = container.read_changes({.mode = modes[1], .start = ChangeFeedOptions::Start::Now}).continuation;
        std::istringstream items(R"({"id": "p"} {"id": "q"} {"id": "r"} {"id": "i1"})");
        container.import_items({{"items", &items}}, {.upsert = true});
        container.delete_item("p", {"p"});
        for (std::size_t query = 0; query < std::size(queries); ++query)
            first_tokens.push_back(partition::from_hex(read_page(query, "")));
    }

    std::string read_page(std::size_t query, const std::string& token) const {
        Rows rows = container.query(queries[query], {},
                                    {.range = query == 2 ? FeedRange() : some_keys,
                                     .page_size = page_size,
                                     .continuation = token,
                                     .threads = 1});
        require(rows.to_vector().size() <= page_size, "a page keeps to its size");
        return rows.continuation();
    }

    std::string read_changes(Mode mode, const std::string& token) const {
        const ChangeFeedPage page =
            container.read_changes({.mode = mode, .continuation = token, .page_size = page_size});
        require(page.changes.size() <= page_size, "a page of changes keeps to its size");
        return page.continuation;
    }

    testing::TemporaryFolder folder;
    Container container = messy_container(
        Account::open(folder.path().string(), {.clock = stopped_clock}),
        {.id = "items", .partition_key = {"/id"}, .change_feed_retention = std::chrono::minutes(5)}, many_items);
    std::string history_start;
    std::vector<std::string> first_tokens;
};

const Subject& subject() {
    static const Subject made;
    return made;
}

}  // namespace

void run(std::string_view input) {
    const std::size_t choice = take_choice(input) % (std::size(queries) + std::size(modes));
    // What a page gives as its continuation has to be accepted, however odd the one before it was.
    std::string next;
    if (choice >= std::size(queries)) {
        const Mode mode = modes[choice - std::size(queries)];
        if (attempt([&] { next = subject().read_changes(mode, std::string(input)); }))
            subject().read_changes(mode, next);
        return;
    }
    if (!input.empty()) attempt([&] { subject().read_page(choice, std::string(input)); });
    std::string forged = subject().first_tokens[choice].substr(0, token_head_size).append(input);
    bytes::append(forged, support::quick_hash(forged));
    const bool is_accepted = attempt([&] { next = subject().read_page(choice, partition::to_hex(forged)); });
    require(is_accepted || input.size() < sizeof(std::uint64_t), "a token with a true checksum is read");
    if (!next.empty()) subject().read_page(choice, next);
}

std::vector<std::string> seeds() {
    std::vector<std::string> inputs;
    char choice = 0;
    for (const std::string& token : subject().first_tokens) {
        inputs.push_back(choice + partition::to_hex(token));
        inputs.push_back(choice++ +
                         token.substr(token_head_size, token.size() - token_head_size - sizeof(std::uint64_t)));
    }
    inputs.push_back(choice + subject().read_changes(modes[0], ""));
    inputs.push_back(choice++ + std::string("1@1700000001"));
    inputs.push_back(choice + subject().history_start);
    inputs.push_back(choice + subject().read_changes(modes[1], subject().history_start));
    return inputs;
}

}  // namespace orrery::fuzz
