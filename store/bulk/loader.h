#pragma once

// Stores many items at once, for import and copy. The items are checked and sorted first, and then written in the
// order of their keys, which is much the fastest. No rule reaches across logical partitions, so the outcome is that of
// writing them one after another.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/support/sorter.h"
#include "orrery/bulk.h"
#include "store/container_store.h"
#include "store/write/item_writer.h"

namespace orrery::store {

inline constexpr std::uint64_t items_between_reports = 4096;

/// What a load's inputs may hold in all.
inline constexpr std::size_t load_memory = std::size_t{64} << 20;

/// Where an item came from.
struct Origin {
    std::uint64_t sequence = 0;  ///< Its place among all the items of the load.
    std::uint64_t source = 0;
    std::uint64_t line = 0;
};

struct LoadPolicy {
    WriteMode mode = WriteMode::Create;
    /// If set, says whether an existing item with the same key is an earlier copy of the new one, to be brought up to
    /// date.
    std::function<bool(json::Value existing, json::Value item)> is_earlier_copy{};
    /// Adds to an error where its item came from.
    std::function<Error(const Origin&, json::Value item, const Error&)> locate{};
    bool verbatim = false;  ///< See ItemChecker::check_verbatim.
    bool skip_errors = false;
    bool dry_run = false;
    /// Whether to commit as it goes even where one transaction could hold everything.
    bool in_stages = false;
    LoadCallbacks callbacks{};
};

class Loader {
public:
    /// Takes items on one thread.
    class Input {
    public:
        Input(Loader& loader, std::size_t memory);

        /// Throws the item's fault, located, if it has one that shows without the store.
        void add(json::Value item, const Origin& origin);
        /// Has `error` reported as skipped, in its turn.
        void skip(const Error& error, std::uint64_t sequence);
        void close() { sorted_.close(); }

    private:
        const Loader& loader_;
        support::Sorter::Input sorted_;
        ItemChecker checker_;
        std::string sort_key_;
    };

    Loader(const ContainerStore& target, LoadPolicy policy);

    /// To be called once every input is closed. `progress` says what was read.
    LoadResult store(LoadProgress progress);

private:
    struct Failure {
        std::uint64_t sequence;
        Error error;
    };

    void advance() { has_entry_ = sorter_.next(entry_); }
    void store_stage();
    void store_partitions();
    /// The last step of each transaction, which throws if it is not to commit.
    void conclude() const;
    void store_entry(ItemWriter& writer, const StoreEntry& entry);
    void store_item(ItemWriter& writer, const IncomingItem& item);
    std::string_view item_key_of(std::string_view sort_key);
    void report(bool is_due);

    const ContainerStore& target_;
    const ContainerStore::Description container_;
    const LoadPolicy policy_;
    support::Sorter sorter_;

    StoreEntry entry_;
    bool has_entry_ = false;
    std::string item_key_;
    LoadProgress progress_;
    LoadResult result_;
    std::vector<Error> skipped_;      ///< Not reported yet.
    std::optional<Failure> failure_;  ///< The earliest so far, in the order of the input.
};

}  // namespace orrery::store
