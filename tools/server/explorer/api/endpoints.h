#pragma once

// What the page needs and the REST API lacks. Each endpoint is a POST to /_explorer/api/NAME, signed like any request.
// page/common/endpoints.d.ts has their arguments and answers.

#include "tools/server/explorer/api/answers.h"
#include "tools/server/explorer/api/call.h"

namespace orrery::explorer {

/// Throws an Error unless the request is signed with the master key, and whatever the endpoint throws.
http::Response call_endpoint(State& state, const http::Request& request, std::string_view name);

// containers.cpp
Json list_account(const Call& call);
Json describe_container(const Call& call);
Json check_container(const Call& call);

// items.cpp
Json list_keys(const Call& call);
Json list_items(const Call& call);
Json open_item(const Call& call);
Json blank_item(const Call& call);
Json save_item(const Call& call);
Json delete_item(const Call& call);

// queries.cpp
Json explain_query(const Call& call);
Json run_query(const Call& call);

// completion.cpp
Json list_vocabulary(const Call& call);
Json list_paths(const Call& call);

// partitions.cpp
Json describe_partitions(const Call& call);

// loading.cpp
Json upload(const Call& call);
Json import_upload(const Call& call);
Json import_samples(const Call& call);
Json report_progress(const Call& call);
Json cancel_job(const Call& call);

// requests.cpp
Json list_requests(const Call& call);
Json give_advice(const Call& call);

}  // namespace orrery::explorer
