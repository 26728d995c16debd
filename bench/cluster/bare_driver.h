#pragma once

#include <cstddef>
#include <span>
#include <string>

#include <mongoc/mongoc.h>

#include "tools/samples/events.h"

namespace orrery::bench {

/// Events as plain documents in a new collection that is sharded on the tenant, through libmongoc alone. It reads and
/// writes with majority concern, as Orrery does. Each call returns the number of documents that it reached.
class BareDriver {
public:
    explicit BareDriver(const std::string& uri);
    BareDriver(const BareDriver&) = delete;
    BareDriver& operator=(const BareDriver&) = delete;
    /// Drops the collection.
    ~BareDriver();

    std::size_t insert(std::span<const samples::Event> events);
    std::size_t replace(const samples::Event& event);
    std::size_t read(const samples::Event& event);
    /// `filter` is JSON text.
    std::size_t find(const std::string& filter);

private:
    std::size_t count_results(const bson_t* filter, const bson_t* options);

    mongoc_client_t* client_;
    mongoc_collection_t* events_;
};

}  // namespace orrery::bench
