#include "store/backends/mongodb/snapshot.h"

#include "store/backends/mongodb/client/failure.h"
#include "store/backends/mongodb/client/results.h"
#include "store/backends/mongodb/searchable.h"
#include "store/format/catalog_entry.h"

namespace orrery::store::mongodb {

/// A scan is one find, which the router sends to all the shards of the range at once and merges by key. After a failure
/// it resumes from the last key that it returned.
class Snapshot::Cursor final : public StoreCursor {
public:
    Cursor(const Snapshot& snapshot, KeySpace space, KeyRange keys, std::optional<List> alternatives = {})
        : snapshot_(snapshot),
          range_(snapshot.state_.placement.place(snapshot, space, std::move(keys))),
          alternatives_(std::move(alternatives)),
          from_(range_.keys.begin) {}

    bool next(StoreEntry& entry) override {
        if (from_ >= range_.keys.end) return false;
        const Field document = with_retries([&] { return next_document(); });
        if (!document.exists()) {
            seek(range_.keys.end);
            return false;
        }
        decode_key(document["_id"].text(), from_);
        from_ += '\0';
        entry = {{from_.data(), from_.size() - 1}, document["v"].bytes()};
        return true;
    }

    void seek(std::string_view key) override {
        from_ = key;
        find_.reset();
    }

private:
    struct Find {
        explicit Find(const Cursor& cursor)
            : session(cursor.snapshot_.state_.cluster),
              results(session, collection_of(cursor.range_.space), cursor.filter(), cursor.options()) {}

        Session session;
        Results results;
    };

    Document filter() const {
        Document filter = range_.filter(from_);
        if (alternatives_) filter.add("$or", *alternatives_);
        return filter;
    }

    Document options() const { return std::move(in_key_order().add("readConcern", snapshot_.read_concern_)); }

    Field next_document() try {
        if (!find_) find_.emplace(*this);
        return find_->results.next();
    } catch (const Failure&) {
        find_.reset();
        throw;
    }

    const Snapshot& snapshot_;
    PlacedRange range_;
    std::optional<List> alternatives_;
    std::string from_;
    std::optional<Find> find_;
};

Snapshot::Snapshot(StoreState& state, std::optional<ClusterTime> time, CommitPosition stable)
    : state_(state),
      is_latest_(!time),
      read_concern_(time ? Document::of("level", "snapshot", "atClusterTime", *time)
                         : Document::of("level", "majority")),
      stable_(stable) {}

std::optional<std::string_view> Snapshot::get(KeySpace space, std::string_view key) const {
    const std::string id = document_id(space, key);
    std::unique_lock lock(mutex_);
    auto known = values_.find(id);
    if (known == values_.end()) {
        lock.unlock();
        const auto read = [&] { return fetch(space, key, id); };
        const bool may_lease = is_latest_ && space == KeySpace::Catalog && is_version_key(key);
        std::optional<std::string> value = may_lease ? state_.versions.get(key, read) : read();
        lock.lock();
        known = values_.emplace(id, std::move(value)).first;
    }
    return known->second;
}

std::optional<std::string> Snapshot::fetch(KeySpace space, std::string_view key, std::string_view id) const {
    const std::string shard_key = state_.placement.shard_key(*this, space, key);
    return with_retries([&] {
        Session session(state_.cluster);
        return read_value(session, id, shard_key, &read_concern_);
    });
}

std::unique_ptr<StoreCursor> Snapshot::scan(KeySpace space, std::string_view begin, std::string_view end) const {
    return std::make_unique<Cursor>(*this, space, KeyRange{std::string(begin), std::string(end)});
}

std::unique_ptr<StoreCursor> Snapshot::scan_items(std::string_view begin, std::string_view end,
                                                  const ItemFilter& filter) const {
    return std::make_unique<Cursor>(*this, KeySpace::Items, KeyRange{std::string(begin), std::string(end)},
                                    to_alternatives(filter));
}

std::optional<std::string> read_value(Session& session, std::string_view id, std::string_view shard_key,
                                      const Document* read_concern) {
    Document find = Document::of("find", collection_of(space_of(id)), "filter", Document::of("_id", id, "p", shard_key),
                                 "limit", 1, "singleBatch", true);
    if (read_concern != nullptr) find.add("readConcern", *read_concern);
    const Document reply = session.run(find);
    const Field value = reply["cursor"]["firstBatch"]["0"]["v"];
    return value.exists() ? std::optional<std::string>(value.bytes()) : std::nullopt;
}

}  // namespace orrery::store::mongodb
