#include "tools/server/scripting/process.h"

#include <csignal>
#include <filesystem>
#include <system_error>

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/json/checks.h"

namespace orrery::scripting {
namespace {

constexpr std::chrono::seconds time_to_start{30};

const std::string& program() {
    static const std::string path = std::filesystem::read_symlink("/proc/self/exe").replace_filename("orrery-sandbox");
    return path;
}

[[noreturn]] void fail_to_start(std::string_view cause) {
    fail(Status::InternalServerError, "cannot start {}, which runs JavaScript: {}", program(), cause);
}

}  // namespace

Process::Process(std::size_t memory_limit) : memory_limit_(memory_limit) {
    int sockets[2];
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        fail_to_start(std::generic_category().message(errno));
    }
    socket_ = sockets[0];
    channel_ = Channel(socket_);
    try {
        spawn(sockets[1]);
        if (!channel_.receive(Deadline::clock::now() + time_to_start)) fail_to_start("it did not answer");
    } catch (...) {
        stop();
        ::close(socket_);
        throw;
    }
}

Process::~Process() {
    stop();
    ::close(socket_);
}

bool Process::is_running() {
    if (id_ != 0 && ::waitpid(id_, &status_, WNOHANG) != 0) id_ = 0;
    return id_ != 0;
}

int Process::stop() {
    if (id_ == 0) return status_;
    ::kill(id_, SIGKILL);
    while (::waitpid(id_, &status_, 0) < 0 && errno == EINTR) {
    }
    id_ = 0;
    return status_;
}

/// The process inherits `socket`, which is then closed here, and no other descriptor or environment variable.
void Process::spawn(int socket) {
    posix_spawn_file_actions_t files;
    ::posix_spawn_file_actions_init(&files);
    ::posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
    ::posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

    std::string path = program();
    std::string limit = std::to_string(memory_limit_);
    std::string time_zone = "TZ=UTC";
    char* const arguments[] = {path.data(), limit.data(), nullptr};
    char* const environment[] = {time_zone.data(), nullptr};
    pid_t id = 0;
    const int error = ::posix_spawn(&id, path.c_str(), &files, nullptr, arguments, environment);
    ::posix_spawn_file_actions_destroy(&files);
    ::close(socket);
    if (error != 0) fail_to_start(std::generic_category().message(error));
    id_ = id;
}

}  // namespace orrery::scripting
