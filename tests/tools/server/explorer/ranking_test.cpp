#include "tools/server/explorer/state/ranking.h"

#include <algorithm>
#include <map>
#include <random>

#include "support/catch.h"

namespace orrery::explorer {
namespace {

TEST_CASE("the rankings of neighbouring ranges add up to that of the whole, wherever the ranges are cut") {
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        const std::size_t limit = 1 + random() % 5;
        std::map<std::string, std::uint64_t> bytes;
        Ranking whole(limit);
        Ranking range(limit);
        std::string key = "A";
        for (std::size_t items = random() % 50; items > 0; --items) {
            if (random() % 3 == 0) ++key.front();
            while (random() % 8 == 0) whole.add(std::exchange(range, Ranking(limit)));
            const Group item{.effective_key = key, .items = 1, .bytes = 1 + random() % 9};
            range.add(item);
            bytes[key] += item.bytes;
        }
        whole.add(range);

        using Sizes = std::vector<std::pair<std::string, std::uint64_t>>;
        Sizes expected(bytes.begin(), bytes.end());
        std::ranges::stable_sort(expected, std::greater(), &Sizes::value_type::second);
        expected.resize(std::min(expected.size(), limit));
        Sizes found;
        for (const Group& group : whole.largest()) found.emplace_back(group.effective_key, group.bytes);
        INFO("round " << round);
        REQUIRE(found == expected);
        REQUIRE(whole.count() == bytes.size());
    }
}

}  // namespace
}  // namespace orrery::explorer
