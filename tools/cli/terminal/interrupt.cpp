#include "tools/cli/terminal/interrupt.h"

#include <semaphore.h>

namespace orrery::cli {
namespace {

// A signal handler may post a semaphore, but may not run stop callbacks. A thread does that for it.
sem_t wake_watcher;

}  // namespace

Interrupt::Interrupt() {
    sem_init(&wake_watcher, 0, 0);
    watcher_ = std::thread([this] {
        while (sem_wait(&wake_watcher) != 0) continue;
        source_.request_stop();
    });
    struct sigaction action{};
    action.sa_handler = [](int) { sem_post(&wake_watcher); };
    sigaction(SIGINT, &action, &previous_);
}

Interrupt::~Interrupt() {
    sigaction(SIGINT, &previous_, nullptr);
    sem_post(&wake_watcher);
    watcher_.join();
    sem_destroy(&wake_watcher);
}

}  // namespace orrery::cli
