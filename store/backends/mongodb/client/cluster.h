#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "store/backends/mongodb/client/document.h"
#include "store/backends/mongodb/client/driver.h"

namespace orrery::store::mongodb {

/// A pool of connections to one database of a cluster. It is safe to share between threads.
///
/// The driver's own pool runs monitoring threads, and takes up to half a second to stop them, which would slow every
/// command. So this pool holds single-threaded clients instead.
class Cluster {
public:
    /// Does not connect yet. Throws Error{BadRequest} for a malformed URI.
    explicit Cluster(const std::string& uri);

    const std::string& database() const { return database_; }
    /// The URI without user, password and options, for messages.
    const std::string& name() const { return name_; }

private:
    friend class Session;

    Owned<mongoc_client_t> take_client();
    void give_back(Owned<mongoc_client_t> client);

    /// Passes the latest cluster time between sessions. No session then reads data older than this process has already
    /// seen, whichever router it reaches.
    void exchange_time(mongoc_client_session_t& session);

    Owned<mongoc_uri_t> uri_;
    std::string database_;
    std::string name_;

    std::mutex mutex_;  ///< Guards all that follows.
    std::vector<Owned<mongoc_client_t>> idle_clients_;
    Document signed_time_;
};

}  // namespace orrery::store::mongodb
