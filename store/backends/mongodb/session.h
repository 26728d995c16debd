#pragma once

#include <cstdint>
#include <utility>

#include "store/backends/mongodb/cluster.h"

namespace orrery::store::mongodb {

/// Makes a write outside a transaction wait until a majority has it.
inline Document by_majority(Document command) {
    return std::move(command.add("writeConcern", Document::of("w", "majority")));
}

/// One thread's use of a connection to one router. Its calls throw Failure, and only `commit` tries again.
class Session {
public:
    explicit Session(Cluster& cluster);
    ~Session();

    Document run(const Document& command) { return run(cluster_.database().c_str(), command); }
    Document run(const char* database, const Document& command);
    /// Runs an insert, update or delete, and returns the number of documents that it reached.
    std::int64_t write(const Document& command);

    /// The transaction reads a snapshot that has this session's writes, and commits to a majority.
    void begin();
    /// A transient failure means that nothing was committed.
    void commit();
    /// Does nothing outside a transaction.
    void abort();

    /// What the servers know this session by.
    std::string_view id() const;
    /// Aborts whatever another session is doing, if the servers can be reached and allow this user to.
    void try_to_end(std::string_view other_id);

    /// The latest that this process has heard of.
    ClusterTime time() const;

private:
    Cluster& cluster_;
    Owned<mongoc_client_t> client_;
    Owned<mongoc_client_session_t> session_;
    Document options_;  ///< Names the session and the server.
};

}  // namespace orrery::store::mongodb
