#include "store/backends/mongodb/client/session.h"

#include "core/json/checks.h"
#include "store/backends/mongodb/client/failure.h"

namespace orrery::store::mongodb {
namespace {

/// Owns the reply that a call to the driver always initialises, even when it fails.
struct Reply {
    ~Reply() { bson_destroy(&bson); }
    Failure failure() const { return Failure::of_call(error, Field(bson)); }

    bson_t bson;
    bson_error_t error;
};

}  // namespace

Session::Session(Cluster& cluster)
    : cluster_(cluster), client_(cluster.take_client()), session_(nullptr, driver().client_session_destroy) {
    bson_error_t error;
    session_.reset(driver().client_start_session(client_.get(), nullptr, &error));
    if (!session_ || !driver().client_session_append(session_.get(), options_.bson(), &error)) {
        throw Failure::of_call(error, {});
    }
    const Owned<mongoc_server_description_t> server(driver().client_select_server(client_.get(), true, nullptr, &error),
                                                    driver().server_description_destroy);
    if (!server) throw Failure::of_call(error, {});
    options_.add("serverId", std::int64_t{driver().server_description_id(server.get())});
    cluster_.exchange_time(*session_);
}

Session::~Session() {
    cluster_.exchange_time(*session_);
    session_.reset();
    cluster_.give_back(std::move(client_));
}

Document Session::run(const char* database, const Document& command) {
    Reply reply;
    if (!driver().client_command_with_opts(client_.get(), database, command.bson(), nullptr, options_.bson(),
                                           &reply.bson, &reply.error)) {
        throw reply.failure();
    }
    return Document::copy(reply.bson);
}

std::int64_t Session::write(const Document& command) {
    const Document reply = run(command);
    if (const auto failure = Failure::of_write(Field(*reply.bson()))) throw Failure(*failure);
    return reply["n"].integer();
}

void Session::begin() {
    bson_error_t error;
    if (!driver().client_session_start_transaction(session_.get(), nullptr, &error)) throw Failure::of_call(error, {});
}

// The servers know a transaction by its session and number, so a commit that is sent twice takes effect once.
void Session::commit() {
    for (Backoff backoff;;) {
        Reply reply;
        if (driver().client_session_commit_transaction(session_.get(), &reply.bson, &reply.error)) return;
        const Failure failure = reply.failure();
        const bool is_unknown = has_label(Field(reply.bson), "UnknownTransactionCommitResult");
        if (!is_unknown && has_label(Field(reply.bson), "TransientTransactionError")) throw Failure(failure);
        if (!is_unknown && failure.kind() == Failure::Kind::Permanent) throw Failure(failure);
        if (!backoff.wait()) {
            fail(Status::ServiceUnavailable, "it is not known whether the write took effect, since {}",
                 failure.message());
        }
    }
}

void Session::abort() {
    driver().client_session_abort_transaction(session_.get(), nullptr);
}

std::string_view Session::id() const {
    return Field(*driver().client_session_get_lsid(session_.get()))["id"].bytes();
}

void Session::try_to_end(std::string_view other_id) try {
    const Document name = Document::of("id", Bytes{other_id, BSON_SUBTYPE_UUID});
    run("admin", Document::of("killSessions", List::of(name)));
} catch (const Failure&) {
    // The failure is harmless, because the servers abort an abandoned transaction after a time-out.
}

ClusterTime Session::time() const {
    const bson_t* seen = driver().client_session_get_cluster_time(session_.get());
    return seen != nullptr ? Field(*seen)["clusterTime"].time() : ClusterTime();
}

}  // namespace orrery::store::mongodb
