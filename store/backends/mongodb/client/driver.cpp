#include "store/backends/mongodb/client/driver.h"

#include <dlfcn.h>

#include "core/json/checks.h"

namespace orrery::store::mongodb {
namespace {

void* checked(void* loaded) {
    if (loaded != nullptr) return loaded;
    throw Error(Status::InternalServerError, fmt::format("the driver for MongoDB cannot be loaded: {}", dlerror()),
                {.hint = "install libmongoc 1.21 or newer (Debian's package libmongoc-1.0-0)"});
}

}  // namespace

void* Driver::load() {
    return checked(dlopen("libmongoc-1.0.so.0", RTLD_NOW | RTLD_LOCAL));
}

void* Driver::find(const char* name) const {
    return checked(dlsym(library_, name));
}

const Driver& driver() {
    static const Driver loaded = [] {
        const Driver functions;
        functions.init();
        functions.log_set_handler(nullptr, nullptr);  // The driver's warnings may quote a URI's password.
        return functions;
    }();
    return loaded;
}

}  // namespace orrery::store::mongodb
