#include "tools/server/explorer/state/rewrites.h"

#include <algorithm>

#include "core/json/value.h"
#include "tools/server/rest/query/query_plan.h"

namespace orrery::explorer {
namespace {

constexpr std::size_t max_rewrites = 256;
constexpr std::string_view placeholder_start = "{documentdb-";

std::vector<std::string> around_placeholders(std::string_view text) {
    std::vector<std::string> pieces;
    for (std::size_t start = 0; (start = text.find(placeholder_start)) != text.npos;) {
        pieces.emplace_back(text.substr(0, start));
        text.remove_prefix(std::min(text.find('}', start), text.size() - 1) + 1);
    }
    pieces.emplace_back(text);
    return pieces;
}

bool is_made_of(std::string_view sql, const std::vector<std::string>& pieces) {
    if (pieces.size() == 1) return sql == pieces.front();
    if (!sql.starts_with(pieces.front()) || !sql.ends_with(pieces.back())) return false;
    std::size_t at = 0;
    return std::ranges::all_of(pieces, [&](const std::string& piece) {
        at = sql.find(piece, at);
        if (at == sql.npos) return false;
        at += piece.size();
        return true;
    });
}

}  // namespace

void Rewrites::add(const std::string& original, const Json& plan) {
    const json::Value hybrid = json::view(plan).member("hybridSearchQueryInfo");
    std::vector<json::Value> texts{json::view(plan).member("queryInfo").member("rewrittenQuery"),
                                   hybrid.member("globalStatisticsQuery")};
    for (const json::Value component : hybrid.member("componentQueryInfos").elements())
        texts.push_back(component.member("rewrittenQuery"));
    for (const json::Value text : texts) {
        if (!text.is_string() || text.as_string().empty()) continue;
        Rewrite rewrite{around_placeholders(text.as_string()), original};
        std::erase(rewrites_, rewrite);
        rewrites_.push_front(std::move(rewrite));
        if (rewrites_.size() > max_rewrites) rewrites_.pop_back();
    }
}

std::string Rewrites::original_of(std::string_view sql) const {
    const auto found =
        std::ranges::find_if(rewrites_, [&](const Rewrite& each) { return is_made_of(sql, each.pieces); });
    return found != rewrites_.end() ? found->original : rest::original_of(sql);
}

}  // namespace orrery::explorer
