#pragma once

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/catch.h"

namespace orrery::testing {

/// A running copy of worker/main.cpp. It is killed when this object goes.
class Worker {
public:
    Worker(std::string role, const std::filesystem::path& account, std::int64_t number) {
        int ends[2];
        REQUIRE(::pipe2(ends, O_CLOEXEC) == 0);
        std::string words[] = {WORKER_PROGRAM, std::move(role), account, std::to_string(number)};
        char* arguments[] = {words[0].data(), words[1].data(), words[2].data(), words[3].data(), nullptr};
        posix_spawn_file_actions_t actions;
        ::posix_spawn_file_actions_init(&actions);
        ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
        const int error = ::posix_spawn(&id_, arguments[0], &actions, nullptr, arguments, environ);
        ::posix_spawn_file_actions_destroy(&actions);
        ::close(ends[1]);
        output_ = ::fdopen(ends[0], "r");
        REQUIRE(error == 0);
    }
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker() {
        if (!status_) kill();
        std::fclose(output_);
    }

    /// The next number that it prints; empty once it has ended.
    std::optional<std::int64_t> next() {
        char line[32];
        return std::fgets(line, sizeof line, output_) ? std::optional<std::int64_t>(std::stoll(line)) : std::nullopt;
    }

    /// False if it had ended by itself.
    bool kill() {
        ::kill(id_, SIGKILL);
        return wait() == SIGKILL;
    }

    /// Its status, which is 0 for success.
    int wait() {
        ::waitpid(id_, &status_.emplace(), 0);
        return *status_;
    }

private:
    pid_t id_ = 0;
    std::FILE* output_ = nullptr;
    std::optional<int> status_;
};

}  // namespace orrery::testing
