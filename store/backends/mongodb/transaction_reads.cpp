#include "store/backends/mongodb/transaction_reads.h"

#include <algorithm>

#include "store/backends/mongodb/client/results.h"
#include "store/backends/mongodb/snapshot.h"

namespace orrery::store::mongodb {
namespace {

/// These limit the entries that one prefetch reads. A larger logical partition is read on demand instead.
constexpr std::int64_t entries_for_one_partition = 16;
constexpr std::int64_t entries_for_many_partitions = 1024;
constexpr std::size_t max_bytes_in_advance = std::size_t{32} << 20;

}  // namespace

void TransactionReads::fetch_partitions(std::span<const std::string> partition_prefixes) {
    std::vector<std::string> shard_keys;
    std::ranges::transform(partition_prefixes, std::back_inserter(shard_keys), shard_key_of);
    std::ranges::sort(shard_keys);
    const std::int64_t limit = shard_keys.size() == 1 ? entries_for_one_partition : entries_for_many_partitions;
    const Document by_shard_key = Document::of("p", 1);
    const Document is_entry = Document::of("$lt", document_id(static_cast<KeySpace>(key_space_count), ""));

    for (auto first = shard_keys.begin(); first != shard_keys.end();) {
        Results results(
            session_, entries_collection,
            Document::of("p", Document::of("$in", List::from(std::span(first, shard_keys.end()))), "_id", is_entry),
            Document::of("sort", by_shard_key, "hint", by_shard_key, "limit", limit, "batchSize", limit, "projection",
                         Document::of("p", 1, "v", 1)));
        std::int64_t count = 0;
        std::string last;
        for (Field document; (document = results.next()).exists(); ++count) {
            if (bytes_ > max_bytes_in_advance) return;
            keep(document);
            last = document["p"].text();
        }
        const auto unfinished = count < limit ? shard_keys.end() : std::lower_bound(first, shard_keys.end(), last);
        whole_partitions_.insert(first, unfinished);
        first = std::upper_bound(unfinished, shard_keys.end(), last);
    }
}

const std::optional<std::string>& TransactionReads::get(KeySpace space, std::string_view key,
                                                        const std::string& shard_key) {
    Entries& entries = entries_[static_cast<std::size_t>(space)];
    if (const auto entry = entries.find(key); entry != entries.end()) return entry->second;
    std::optional<std::string> value;
    if (!knows_absent(space, key, shard_key)) value = read_value(session_, document_id(space, key), shard_key, nullptr);
    return entries.emplace(key, std::move(value)).first->second;
}

bool TransactionReads::knows_absent(KeySpace space, std::string_view key, const std::string& shard_key) const {
    const auto entry = known(space).find(key);
    if (entry != known(space).end()) return !entry->second;
    return whole_partitions_.contains(shard_key) || end_of_fetched(space, key) != nullptr;
}

std::string TransactionReads::fetch(const PlacedRange& range, std::string_view from, std::int64_t limit) {
    if (range.only_shard_key && whole_partitions_.contains(*range.only_shard_key)) return range.keys.end;
    if (const std::string* end = end_of_fetched(range.space, from)) return std::min(*end, range.keys.end);
    Results results(session_, collection_of(range.space), range.filter(from),
                    in_key_order().add("limit", limit).add("batchSize", limit));
    std::int64_t count = 0;
    const std::string* last = nullptr;
    for (Field document; (document = results.next()).exists(); ++count) last = &keep(document);
    const std::string end = count < limit ? range.keys.end : *last + '\0';
    auto& fetched = fetched_[static_cast<std::size_t>(range.space)];
    fetched.erase(fetched.lower_bound(from), fetched.lower_bound(end));
    fetched.emplace(from, end);
    return end;
}

const std::string* TransactionReads::end_of_fetched(KeySpace space, std::string_view key) const {
    const auto& fetched = fetched_[static_cast<std::size_t>(space)];
    const auto after = fetched.upper_bound(key);
    return after != fetched.begin() && key < std::prev(after)->second ? &std::prev(after)->second : nullptr;
}

const std::string& TransactionReads::keep(Field document) {
    const std::string_view id = document["_id"].text();
    const std::string_view value = document["v"].bytes();
    bytes_ += value.size();
    std::string key;
    decode_key(id, key);
    return entries_[static_cast<std::size_t>(space_of(id))].try_emplace(std::move(key), value).first->first;
}

}  // namespace orrery::store::mongodb
