#include "store/catalog/throughput.h"

#include "core/json/members.h"

namespace orrery::store {

std::optional<Throughput> throughput_of(const Resource& resource) {
    const Json stored = resource.state["throughput"];
    if (!stored.is_defined()) return std::nullopt;
    return Throughput{stored["requestUnits"].as_integer(), stored["autoscale"].as_boolean()};
}

bool shares_throughput(const Resource& container) {
    return container.state["throughput"]["shared"].as_boolean();
}

Json with_throughput(const Json& state, Throughput throughput, bool is_shared) {
    return with_member(
        state, "throughput",
        Json::object(
            {{"requestUnits", throughput.request_units}, {"autoscale", throughput.autoscale}, {"shared", is_shared}}));
}

}  // namespace orrery::store
