// token = hexadecimal of: format | hash of the query | rows consumed | position | hash of all that

#include "executor/continuation.h"

#include "core/json/compare.h"
#include "core/partition/effective_key.h"
#include "core/support/hash.h"
#include "orrery/item_store.h"

namespace orrery::executor {
namespace {

constexpr char token_format = 1;
constexpr std::size_t position_start = 1 + 2 * sizeof(std::uint64_t);

constexpr std::size_t kept_start = 2048;
constexpr std::size_t kept_end = 2 * sizeof(std::uint64_t);
static_assert(kept_start > max_store_key_size, "only sort keys and group keys can be restored");

bool is_long(std::string_view position) {
    return position.size() > kept_start + kept_end;
}

std::string_view without_end(std::string_view position) {
    return position.substr(0, position.size() - kept_end);
}

/// The result is still long, which is how it is known.
std::string abridge(std::string_view position) {
    std::string brief(position.substr(0, kept_start));
    bytes::append(brief, support::quick_hash(without_end(position)));
    return brief.append(position.substr(position.size() - kept_end));
}

std::uint64_t hash_query(const TokenScope& scope, const planner::Bindings& bindings) {
    std::string identity(scope.container_rid);
    for (const std::optional<json::Value>& parameter : bindings.parameters())
        json::append_sort_key(*parameter, identity);
    // Release 0.1 gave the rows of these queries other positions, so its tokens for them must be refused.
    const planner::Block& root = bindings.plan().root;
    return support::quick_hash(identity.append(scope.text), root.distinct || root.inner ? 1 : 0);
}

[[noreturn]] void refuse_as_damaged() {
    throw Error(Status::BadRequest, "the continuation token is damaged, or is not a query's token");
}

}  // namespace

std::optional<AbridgedPosition> AbridgedPosition::of(std::string_view position) {
    return is_long(position) ? std::optional(AbridgedPosition(position)) : std::nullopt;
}

std::string_view AbridgedPosition::start() const {
    return bytes_.substr(0, kept_start);
}

std::optional<std::string> AbridgedPosition::restore_from(std::string_view other) const {
    if (!is_long(other) || !abridge(other).starts_with(without_end(bytes_))) return std::nullopt;
    return std::string(without_end(other)).append(bytes_.substr(bytes_.size() - kept_end));
}

std::string to_token(const Continuation& continuation, const TokenScope& scope, const planner::Bindings& bindings) {
    std::string token(1, token_format);
    bytes::append(token, hash_query(scope, bindings));
    bytes::append(token, continuation.rows_consumed);
    token += is_long(continuation.position) ? abridge(continuation.position) : continuation.position;
    bytes::append(token, support::quick_hash(token));
    return partition::to_hex(token);
}

Continuation from_token(std::string_view token, const TokenScope& scope, const planner::Bindings& bindings) {
    if (token.size() % 2 != 0 || token.find_first_not_of("0123456789ABCDEF") != std::string_view::npos)
        refuse_as_damaged();
    const std::string whole = partition::from_hex(token);
    if (whole.size() < position_start + sizeof(std::uint64_t) || whole.front() != token_format) refuse_as_damaged();
    const std::string_view body(whole.data(), whole.size() - sizeof(std::uint64_t));
    if (bytes::load<std::uint64_t>(&whole[body.size()]) != support::quick_hash(body)) refuse_as_damaged();
    if (bytes::load<std::uint64_t>(&body[1]) != hash_query(scope, bindings)) {
        throw Error(Status::BadRequest,
                    "the continuation token is from another query, other parameters or another container");
    }
    return {bytes::load<std::uint64_t>(&body[1 + sizeof(std::uint64_t)]), std::string(body.substr(position_start))};
}

}  // namespace orrery::executor
