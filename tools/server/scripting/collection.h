#pragma once

#include <string>
#include <string_view>

#include "core/json/builder.h"
#include "engine/internal.h"
#include "tools/server/scripting/channel.h"
#include "tools/server/scripting/run.h"

namespace orrery::scripting {

/// The container as scripts see it: one logical partition, in one transaction. Scripts can change the JavaScript that
/// they call, so every rule is enforced here. Borrows its arguments, and starts the clock.
class Collection {
public:
    Collection(const Container& container, const PartitionKey& key, engine::Transaction& transaction,
               const Limits& limits);

    Deadline deadline() const { return deadline_; }
    double request_charge() const { return request_charge_; }
    /// Adds the container's links to a job.
    void describe(json::Builder& job) const;

    /// Does what a script asks. A failure that the script may deal with is part of the answer; any other is thrown.
    std::string answer(const Json& question);

    ItemResult run(const BatchOperation& operation);

private:
    void read(json::Value question, json::Builder& answer);
    void write(BatchOperation::Kind kind, json::Value question, json::Builder& answer);
    void query(json::Value question, json::Builder& answer);
    void scan(json::Value question, json::Builder& answer);

    /// What follows this container in the question's link, such as "docs/1".
    std::string_view path_in_container(json::Value question) const;
    void check_container_link(json::Value question) const;
    std::string linked_id(json::Value question) const;

    const Container& container_;
    const PartitionKey& key_;
    engine::Transaction& transaction_;
    const Limits& limits_;
    const std::string self_link_;  ///< "dbs/<rid>/colls/<rid>/".
    const std::string name_link_;  ///< "dbs/<id>/colls/<id>".
    const Deadline deadline_;
    double request_charge_ = 0;
};

}  // namespace orrery::scripting
