#pragma once

#include <cstdint>
#include <utility>

#include "store/backends/mongodb/client/cluster.h"

namespace orrery::store::mongodb {

/// Makes a write outside a transaction wait until a majority has it.
inline Document by_majority(Document command) {
    return std::move(command.add("writeConcern", Document::of("w", "majority")));
}

/// A client session on one router, for one thread. Its calls throw Failure, and only `commit` retries.
class Session {
public:
    explicit Session(Cluster& cluster);
    ~Session();

    Document run(const Document& command) { return run(cluster_.database().c_str(), command); }
    Document run(const char* database, const Document& command);
    /// Runs an insert, update or delete, and returns the number of documents that it affected.
    std::int64_t write(const Document& command);

    /// Starts a transaction, which reads a snapshot that includes this session's writes, and commits to a majority.
    void begin();
    /// A transient failure means that nothing was committed.
    void commit();
    /// Does nothing outside a transaction.
    void abort();

    /// The logical session id.
    std::string_view id() const;
    /// Aborts whatever another session is doing, if the servers can be reached and allow this user to.
    void try_to_end(std::string_view other_id);

    /// The latest cluster time that this process has seen.
    ClusterTime time() const;

private:
    Cluster& cluster_;
    Owned<mongoc_client_t> client_;
    Owned<mongoc_client_session_t> session_;
    Document options_;  ///< Names the session and the server.
};

}  // namespace orrery::store::mongodb
