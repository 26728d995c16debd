#pragma once

// What the programs in tools/ need of the engine and the public API does not offer. It is the only header of the engine
// that they can include, and it shows no type of the store or the executor. It is not installed.

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/partition/key_definition.h"
#include "core/partition/partition_map.h"
#include "core/partition/resource_kind.h"
#include "orrery/account.h"
#include "orrery/sql.h"

namespace orrery::engine {

// Accounts

/// The time by the account's clock.
std::chrono::system_clock::time_point current_time(const Account& account);
/// Opens an account whose writes are not synced, and whose folder may be removed while it is in use.
Account open_temporary_account(const std::string& folder);
/// Reads from the store, and throws if it cannot be reached.
void check_health(const Account& account);
/// Finishes, in the background, the drops and changes that other processes left unfinished. Every write does so too.
void take_up_unfinished_work(const Account& account);

// Resources

/// A node in an account's tree of resources, as it was when it was read. It is cheap to copy, and keeps its account
/// open. A `name` is an id or else a `_rid`. A call throws Error{NotFound} if the resource or the named child is gone.
class Resource {
public:
    /// The root, whose children are the databases. It has no body.
    explicit Resource(const Account& account);
    explicit Resource(const Container& container);
    /// The resource that has this `locator()`, if there is one.
    static std::optional<Resource> find(const Account& account, std::string_view locator);
    /// The databases and containers that have throughput of their own, in order of the number that ends their `rid()`,
    /// from the first past `after`.
    static std::vector<Resource> with_throughput(const Account& account, std::uint32_t after, std::size_t limit);

    /// The service's JSON, with the system properties.
    const Json& body() const;
    std::string id() const { return body()["id"].as_string(); }
    /// The `_rid` as bytes. It begins with the bytes of the parent's `_rid`.
    const std::string& rid() const;
    /// Opaque bytes that name the resource by its parent, kind and id.
    const std::string& locator() const;

    /// Lists the children of one kind in order of id, from the first that follows the id `after`, which need not exist.
    std::vector<Resource> children(ResourceKind kind, std::string_view after = {}, std::size_t limit = SIZE_MAX) const;
    Resource child(ResourceKind kind, std::string_view name) const;

    /// Creating and replacing store `body` as given, with new system properties. Creating throws Error{Conflict} if the
    /// id is taken. Do not use these three calls for databases or containers, whose rules are in the public API.
    Resource create_child(ResourceKind kind, const Json& body) const;
    Resource replace_child(ResourceKind kind, std::string_view name, const Json& body, std::string_view if_match) const;
    void delete_child(ResourceKind kind, std::string_view name, std::string_view if_match) const;

    /// These return the public API's handle on this resource, which must be a database or a container respectively.
    Database as_database() const;
    Container as_container() const;
    /// The throughput that a database has or that a container uses.
    std::optional<Throughput> throughput() const;
    /// The least that it can be set to, as manual or as autoscale throughput.
    std::int64_t minimum_throughput(bool autoscale) const;
    /// The service's `autoUpgradePolicy` of autoscale throughput, which is only kept. It is undefined if there is none.
    Json auto_upgrade_policy() const;
    void set_auto_upgrade_policy(const Json& policy) const;

private:
    friend class Transaction;
    struct State;
    explicit Resource(State state);

    std::shared_ptr<const State> state_;
};

// Containers

/// A container's definition and physical partitions at one moment. The references last as long as `owner`.
struct ContainerMetadata {
    const Json& definition;
    const partition::KeyDefinition& key;
    const partition::PartitionMap& partitions;
    const std::string& rid;   ///< As bytes.
    const std::string& self;  ///< "dbs/<rid>/colls/<rid>/".
    std::uint64_t version;    ///< It changes with the definition and with every split.
    std::shared_ptr<const void> owner;
};

/// Copies nothing, so it is cheap enough for every request. Throws Error{NotFound} once the container is dropped.
ContainerMetadata read_metadata(const Container& container);

/// The number of the partition's last transaction. Without global transactions it only rises.
std::uint64_t last_lsn(const Container& container, const partition::PhysicalPartition& partition);
/// Whether the partition is known not to have reached `lsn`. Without global transactions that is never known.
bool is_ahead_of(const Container& container, const partition::PhysicalPartition& partition, std::uint64_t lsn);

/// A number that changes whenever the partition's items do. There is none without global transactions, or if items
/// can expire.
std::optional<std::uint64_t> items_version(const Container& container, const partition::PhysicalPartition& partition);

/// A stored item, borrowed for the length of a call.
struct ScannedItem {
    std::string_view effective_key;
    json::Value body;     ///< Without the system properties.
    std::uint32_t bytes;  ///< Of JSON text, as the limits of partitions count them.
};
/// Visits the items of a range in order of effective key, on one snapshot, until `visit` returns false. This has no
/// request charge.
void scan_items(const Container& container, const partition::Range& range,
                const std::function<bool(const ScannedItem&)>& visit);

/// What a range holds, with the keys and the bytes of its largest logical partitions, largest first.
struct RangeStatistics {
    Usage usage{};
    std::vector<std::pair<Json, std::uint64_t>> largest{};
};
/// Reads the whole range, and lists at most `largest` logical partitions.
RangeStatistics read_statistics(const Container& container, const FeedRange& range, std::size_t largest);

/// Waits for the splits that earlier writes call for, but no longer than `patience`.
void await_splits(const Container& container, std::chrono::milliseconds patience);

/// The definition that a container created from `properties` would have, with the service's defaults filled in.
/// Throws Error{BadRequest} unless it is valid.
Json complete_definition(const ContainerProperties& properties);

struct FileOptions {
    bool obeys_rules = false;    ///< The items must have ids and keys that the container would accept.
    bool is_read_again = false;  ///< More than one query will run, so a pipe has to be copied to disk.
    std::function<void(const std::string&)> on_warning{};  ///< Gets doubts about how a file was read.
};

/// Makes queries on an empty, temporary container read `files` in place, without importing them. They see the items
/// exactly as the files have them. Call this before the container is shared.
void attach_file(const Container& container, const std::vector<ImportSource>& files, FileOptions options);

// Logical partitions. Each key must have every level.

/// The id of the item under `key` whose `_rid` is `rid`, if there is one.
std::optional<std::string> find_id_by_rid(const Container& container, const PartitionKey& key, std::string_view rid);

/// Is shown the results of a batch so far after each operation, and fails that operation by throwing an Error.
using BatchCheck = std::function<void(std::span<const ItemResult>)>;
/// Like ItemOperations::execute_batch.
BatchResult execute_batch(const ItemOperations& container, const PartitionKey& key,
                          const std::vector<BatchOperation>& operations, const BatchCheck& check);

/// A transaction with what scripts need besides the public operations.
class Transaction : public PartitionTransaction {
public:
    /// Like ItemOperations::transact. `body` returns its request charge, for the throttle.
    static double run(const ItemOperations& container, const PartitionKey& key,
                      const std::function<double(Transaction&)>& body);

    /// The charge of the public operations so far.
    double request_charge() const;

    struct Page {
        std::vector<Json> items{};  ///< With their system properties.
        bool has_more = false;
        double request_charge = 0;
    };
    /// The items that follow the one with the id `after`, which need not exist any more, or the first items if `after`
    /// is empty. The page ends at `max_items`, or with the item that takes it to `max_bytes`.
    Page read_items(std::string_view after, std::size_t max_items, std::size_t max_bytes) const;

    /// Returns the item with its system properties, or undefined. This call and those below have no request charge.
    Json find_item(std::string_view id) const;
    std::optional<std::string> find_id_by_rid(std::string_view rid) const;
    /// Validates the text of an item and returns it. If the item has no id, a new GUID is added as its id.
    std::string with_id(std::string_view item) const;

    /// The container's database, and one of the container's scripts, as this transaction sees them.
    Resource database() const;
    Resource script(ResourceKind kind, std::string_view name) const;

private:
    using PartitionTransaction::PartitionTransaction;
};

// Queries

/// Gives the body of `udf.name`, or an empty function if there is none.
using FunctionFinder = std::function<UserFunction(const std::string& name)>;

/// The items that the service would have loaded for a page of a query.
struct Retrieval {
    std::uint64_t items = 0;
    std::uint64_t matches = 0;  ///< Of those, the ones that pass the filters.
    /// Estimated from a sample of the items on the route. There is none if the page's rows are just those items.
    std::optional<std::uint64_t> bytes = 0;
};

/// What a tool may change about one run of a query.
struct QueryContext {
    /// The query reads this transaction, on the calling thread alone, in place of a new snapshot. Nothing may be
    /// written while rows are read. The throttle is left to whoever runs the transaction.
    const PartitionTransaction* transaction = nullptr;
    /// Finds user-defined functions. It takes precedence over the functions that are registered with the account.
    FunctionFinder find_function{};
    /// Continuation tokens are tied to this text in place of the query's own, so that queries with the same order of
    /// rows can resume each other.
    std::string token_text{};
    /// Whether to refuse what `refuse_as_the_service` refuses within one partition.
    bool refuses_as_the_service = false;
    /// Whether a page of a query that `goes_item_by_item` reads only one physical partition, and so may be empty.
    bool pages_by_partition = false;
    /// Is filled in by Rows::statistics once the last row has been read.
    Retrieval* retrieval = nullptr;
};

/// The query with its plan, from the account's cache. Throws Error{BadRequest} for a bad query.
Query plan_query(const ItemOperations& container, std::string_view sql);
Rows run_query(const ItemOperations& container, const Query& query, const Parameters& parameters,
               const QueryOptions& options, const QueryContext& context);

// How the service treats a query. Each `definition` is that of the container.

/// Adds an undefined value for each parameter of `query` that has none.
Parameters with_the_rest_undefined(Parameters parameters, const Query& query);

/// Throws Error{BadRequest} for a query that the library runs with a warning, but that the service is known to refuse.
/// `spans_partitions` is whether the service would have to merge partitions.
void refuse_as_the_service(const Query& query, const Parameters& parameters, const Json& definition,
                           bool spans_partitions);

/// Whether each item gives its rows whatever the others are, so that the rows of partitions need no merging.
bool goes_item_by_item(const Query& query);

/// What decides how an SDK can merge the rows that the partitions give.
struct QueryTraits {
    /// One scoring function of a hybrid search.
    struct Score {
        bool is_full_text = false;
        std::vector<std::string> terms{};  ///< The words and phrases that a full-text score looks for, each once.
        double weight = 1;
    };

    bool reads_items = false;
    bool aggregates = false;          ///< Its outermost block has GROUP BY or an aggregate.
    bool groups_in_from = false;      ///< A subquery in FROM has those or DISTINCT, and partitions must be merged.
    bool sorts_groups = false;        ///< It has ORDER BY together with GROUP BY.
    bool composes_aggregate = false;  ///< It has an aggregate inside a larger expression.
    /// Those of an ORDER BY RANK with FullTextScore or RRF, in written order.
    std::vector<Score> scores{};
    bool weighs_scores = false;
    std::optional<std::int64_t> top{}, offset{}, limit{};
    /// For each key that its rows are sorted by, whether the values fall.
    std::vector<bool> descending{};
};
QueryTraits traits_of(const Query& query, const Parameters& parameters, const Json& definition);

/// Nothing if the service's index would serve every filter. Otherwise the route by only the filters that it would
/// serve.
std::optional<Route> route_by_indexed_filters(const Query& query, const Parameters& parameters,
                                              const ContainerProperties& container);

/// An index that the service would use for a query, or would if the container had it.
struct IndexUse {
    /// One path such as "/name/?", or those of a composite index, such as "/name ASC" and "/age DESC".
    std::vector<std::string> paths;
    bool exists = false;
};
/// `key_levels` is the number of values in the partition key that the request gives beside the query.
std::vector<IndexUse> index_uses(const Query& query, const Parameters& parameters, const ContainerMetadata& container,
                                 std::size_t key_levels);

}  // namespace orrery::engine
