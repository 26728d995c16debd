// orrery-sandbox MEMORY: runs JavaScript for the program that started it, which is at the other end of standard input.

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <new>
#include <thread>

#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tools/server/scripting/channel.h"
#include "tools/server/scripting/sandbox/interpreter.h"

namespace {

using namespace orrery::scripting;

/// The bytes that count towards RLIMIT_DATA so far.
rlim_t data_size() {
    std::ifstream figures("/proc/self/statm");
    rlim_t pages = 0;
    for (int column = 0; column < 6; ++column) figures >> pages;
    return pages * static_cast<rlim_t>(::sysconf(_SC_PAGESIZE));
}

void limit(int resource, rlim_t amount) {
    const rlimit limits{amount, amount};
    if (::setrlimit(resource, &limits) == 0) return;
    std::perror("orrery-sandbox: cannot set a limit");
    std::_Exit(EXIT_FAILURE);
}

void confine(rlim_t memory) {
    std::set_new_handler([] { std::_Exit(out_of_memory_status); });
    limit(RLIMIT_DATA, data_size() + memory);
    limit(RLIMIT_CORE, 0);
    // The one descriptor is the channel, so no file or socket can be opened.
    limit(RLIMIT_NOFILE, 1);
}

/// Ends this process when its owner closes the channel, even during an endless script. A signal to the whole process
/// group is left to the owner.
void end_with_owner() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_IGN);
    std::thread([] {
        for (pollfd owner{.fd = STDIN_FILENO, .events = POLLRDHUP}; ::poll(&owner, 1, -1) <= 0;) {
        }
        std::_Exit(EXIT_SUCCESS);
    }).detach();
}

}  // namespace

int main(int count, char** arguments) {
    const rlim_t memory = count == 2 ? std::strtoull(arguments[1], nullptr, 10) : 0;
    if (memory == 0) {
        std::fputs("orrery-sandbox runs JavaScript for `orrery serve`, and is of no use by itself\n", stderr);
        return 2;
    }
    end_with_owner();
    Channel channel(STDIN_FILENO);
    Interpreter interpreter(channel, memory);
    confine(memory);
    channel.send(Message::Kind::Ready);

    while (const auto message = channel.receive()) {
        if (message->kind == Message::Kind::Reset) {
            interpreter.reset();
        } else {
            channel.send(Message::Kind::Done, interpreter.run(message->text));
        }
    }
    std::_Exit(EXIT_SUCCESS);
}
