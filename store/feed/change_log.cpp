#include "store/feed/change_log.h"

#include <cassert>

#include "store/format/scan.h"

namespace orrery::store {
namespace {

constexpr std::uint32_t max_run_length = 256;

std::string entry_key(CommitPosition position, std::string_view item_key) {
    return commit_prefix(item_key.substr(0, container_prefix_size), position)
        .append(item_key.substr(container_prefix_size));
}

}  // namespace

ChangeRun ChangeRun::decode(const StoreEntry& entry) {
    const std::string prefix(entry.key.substr(0, container_prefix_size));
    const std::string_view last = entry.key.substr(commit_prefix_size);
    const std::string_view first = entry.value.substr(min_value_size);
    return {.position = bytes::load_ordered<CommitPosition>(&entry.key[container_prefix_size]),
            .timestamp = bytes::load<Seconds>(entry.value.data()),
            .count = bytes::load<std::uint32_t>(&entry.value[sizeof(Seconds)]),
            .first = prefix + std::string(first.empty() ? last : first),
            .last = prefix + std::string(last)};
}

void ChangeLog::record(const RowChange& change, bool follows_last) {
    assert(change.key.starts_with(scope_));
    if (change.before && change.after && change.before->position() == change.after->position()) return;
    assert(!change.after || change.after->position() == open_run_.position);
    if (change.before) adjust(change.before->position(), change.key, -1);
    if (change.after) add(change.key, follows_last);
}

void ChangeLog::flush() {
    if (open_run_.count > 0) save(open_run_);
    open_run_.count = 0;
}

// Only a key above all earlier ones extends the open run or starts the next. A lower key joins the run that covers it,
// or else becomes a run by itself. So the runs of one commit never overlap.
void ChangeLog::add(std::string_view key, bool follows_last) {
    if (key <= open_run_.last) return adjust(open_run_.position, key, +1);
    if (!follows_last || open_run_.count == max_run_length) flush();
    if (open_run_.count++ == 0) open_run_.first = key;
    assert(open_run_.first <= key && open_run_.count <= max_run_length);
    open_run_.last = key;
}

void ChangeLog::adjust(CommitPosition position, std::string_view key, int step) {
    if (position == open_run_.position) flush();
    ChangeRun run{
        .position = position, .timestamp = open_run_.timestamp, .first = std::string(key), .last = std::string(key)};
    const KeyRange later_runs{entry_key(position, key), KeyRange::under(entry_key(position, scope_)).end};
    const auto take_if_it_covers = [&](const StoreEntry& entry) {
        if (ChangeRun next = ChangeRun::decode(entry); next.first <= key) run = std::move(next);
    };
    for_each_entry(transaction_, KeySpace::Changes, later_runs, take_if_it_covers, 1);

    const std::int64_t count = std::int64_t{run.count} + step;
    if (count <= 0) return transaction_.erase(KeySpace::Changes, entry_key(position, run.last));
    run.count = static_cast<std::uint32_t>(count);
    save(run);
}

void ChangeLog::save(const ChangeRun& run) {
    std::string value;
    bytes::append(value, run.timestamp);
    bytes::append(value, run.count);
    if (run.first != run.last) value.append(run.first, container_prefix_size);
    transaction_.put(KeySpace::Changes, entry_key(run.position, run.last), value);
}

}  // namespace orrery::store
