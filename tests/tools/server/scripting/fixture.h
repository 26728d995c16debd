#pragma once

#include <string>

#include <fmt/core.h>

#include "orrery/orrery.h"
#include "support/backends.h"
#include "tools/server/scripting/run.h"
#include "tools/server/scripting/scripts.h"

namespace orrery::testing {

using scripting::ScriptKind;

/// A container partitioned by /pk. Scripts run in the logical partition "p".
struct Scripted {
    explicit Scripted(std::shared_ptr<ItemStore> store = make_store("memory"))
        : account(std::move(store)),
          container(account.create_database("shop").create_container(
              {.id = "items", .partition_key = {"/pk"}, .unique_keys = {{"/id", "/serial"}}})) {}

    Json add(ScriptKind kind, const std::string& id, const std::string& body) const {
        return scripting::create_script(container, kind, Json::object({{"id", id}, {"body", body}}));
    }

    scripting::ProcedureResult execute(const std::string& body, std::string_view arguments = {}) {
        const std::string id = fmt::format("procedure{}", ++procedures);
        add(ScriptKind::StoredProcedure, id, body);
        return scripting::execute_procedure(container, id, {"p"}, arguments, limits);
    }

    /// Runs statements that have `link`, the container's, and `reply(body)` at hand. Returns the response.
    std::string run(const std::string& statements) {
        return execute("async function () { const link = __.getSelfLink(), reply = body => __.response.setBody(body);" +
                       statements + "}")
            .body;
    }

    Error failure_of(const std::string& statements) {
        return error_of([&] { run(statements); });
    }

    /// Items "0", "1" and so on, whose `n` is that number.
    void fill(int count, std::string_view key = "p") const {
        for (int n = 0; n < count; ++n)
            container.create_item(fmt::format(R"({{"id":"{0}","pk":"{1}","n":{0}}})", n, key));
    }

    std::string rows(std::string_view sql) const { return Json::array(container.query(sql).to_vector()).text(); }
    std::string ids() const { return rows("SELECT VALUE c.id FROM c ORDER BY c.id"); }

    Account account;
    Container container;
    scripting::Limits limits;
    int procedures = 0;
};

}  // namespace orrery::testing
