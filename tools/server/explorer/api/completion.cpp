// The words that the query editor highlights and offers.

#include <set>

#include <fmt/core.h>

#include "core/functions/function.h"
#include "core/indexing/column_path.h"
#include "core/partition/effective_key.h"
#include "tools/schema/schema.h"
#include "tools/server/explorer/api/endpoints.h"

namespace orrery::explorer {
namespace {

/// The sample is spread over the hash space, because neighbouring items tend to be alike.
constexpr std::size_t sampled_ranges = 16;
constexpr std::size_t items_per_range = 16;

/// A path as a query writes it after the item's name, with `[]` for any element. It is undefined unless it ends
/// in a name.
Json path_json(const schema::PathSummary& summary) {
    if (!summary.items || summary.types.empty()) return {};
    std::string parent;
    std::string step;
    std::optional<std::string_view> name;
    for (const std::optional<std::string_view> each : indexing::split_steps(summary.path)) {
        parent += step;
        name = each;
        step = !name ? "[]" : syntax::is_identifier(*name) ? fmt::format(".{}", *name) : '[' + Json(*name).text() + ']';
    }
    if (!name) return {};
    return Json::object(
        {{"parent", parent}, {"name", *name}, {"step", step}, {"type", json::type_name(summary.types.front().type)}});
}

}  // namespace

Json list_vocabulary(const Call&) {
    std::vector<Json> keywords{"RANK"};
    for (const std::string_view keyword : syntax::keywords()) keywords.emplace_back(keyword);
    std::vector<Json> listed;
    for (const functions::Family& family : functions::families()) {
        for (const functions::Function& function : family.functions) {
            if (function.name.starts_with('_')) continue;  // Only a query plan calls these.
            listed.push_back(Json::object(
                {{"name", function.name}, {"parameters", function.parameters}, {"summary", function.summary}}));
        }
    }
    return Json::object({{"keywords", Json::array(keywords)}, {"functions", Json::array(listed)}});
}

Json list_paths(const Call& call) {
    const rest::Target target = call.target();
    const PreparedQuery everything = target.container().prepare("SELECT * FROM c");
    const partition::PartitionMap ranges(target.key().version(), sampled_ranges);
    std::set<std::string> seen;
    std::vector<Json> paths;
    for (const partition::PhysicalPartition& each : ranges.partitions()) {
        const FeedRange range{partition::to_hex(each.range.begin), partition::to_hex(each.range.end)};
        Rows items = everything.run({}, {.range = range, .page_size = items_per_range});
        for (const schema::PathSummary& summary : schema::describe(items).paths) {
            if (seen.insert(summary.path).second) paths.push_back(path_json(summary));
        }
    }
    return Json::object({{"paths", Json::array(paths)}});
}

}  // namespace orrery::explorer
