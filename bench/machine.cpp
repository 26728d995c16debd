#include "machine.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <ctime>
#include <fstream>
#include <stdexcept>
#include <thread>

#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/support/worker_pool.h"

namespace orrery::bench {

using namespace std::chrono_literals;

void run_program(const std::vector<std::string>& words, std::string& output) {
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](const auto& word) { return const_cast<char*>(word.c_str()); });
    int ends[2];
    if (::pipe2(ends, O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    int status = ::posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);

    char buffer[4096];
    for (ssize_t size = 0; (size = ::read(ends[0], buffer, sizeof buffer)) > 0;) output.append(buffer, buffer + size);
    ::close(ends[0]);
    if (status != 0) throw std::runtime_error("cannot run " + words[0] + ": " + std::strerror(status));
    ::waitpid(child, &status, 0);
    if (status != 0) throw std::runtime_error(words[0] + " failed");
}

// Closing a file would drop the locks that an engine in this process holds on it, so another process does the reading.
void bring_into_cache(const std::filesystem::path& path) {
    std::string ignored;
    run_program({"find", path, "-type", "f", "-exec", "cksum", "{}", "+"}, ignored);
}

double memory_bandwidth() {
    const std::vector<std::string> blocks(support::core_count(), std::string(std::size_t{256} << 20, 'x'));
    std::chrono::duration<double> best = 1h;
    for (int round = 0; round < 5; ++round) {
        const auto start = std::chrono::steady_clock::now();
        std::vector<std::jthread> readers;
        for (const std::string& block : blocks)
            readers.emplace_back([&] { benchmark::DoNotOptimize(block.find('y')); });
        readers.clear();
        best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
    }
    return static_cast<double>(blocks.size() * blocks[0].size()) / best.count();
}

std::uint64_t peak_heap_during(const std::function<void()>& work) {
    std::uint64_t peak_pages = 0;
    std::jthread watcher([&](const std::stop_token& stop) {
        do {
            std::uint64_t mapped = 0, resident = 0, of_files = 0;
            std::ifstream("/proc/self/statm") >> mapped >> resident >> of_files;
            peak_pages = std::max(peak_pages, resident - of_files);
            std::this_thread::sleep_for(5ms);
        } while (!stop.stop_requested());
    });
    work();
    watcher = {};
    return peak_pages * static_cast<std::uint64_t>(::getpagesize());
}

void wait_until_idle() {
    for (std::clock_t used = CLOCKS_PER_SEC; used > CLOCKS_PER_SEC / 200;) {
        const std::clock_t before = std::clock();
        std::this_thread::sleep_for(250ms);
        used = std::clock() - before;
    }
}

}  // namespace orrery::bench
