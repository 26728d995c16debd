// The other process of the reliability tests. It prints a number on a line for each thing that it has achieved.
//
//   steps FOLDER FIRST    runs the workload from step FIRST until it is killed
//   race  FOLDER ROUNDS   claims the email of each round, printing those that it wins, and counts up once in each
//   hold  FOLDER 0        prints 0 once it has a query open, and waits to be killed

#include <iostream>

#include <unistd.h>

#include "store/reliability/workload.h"

int main(int argc, char* argv[]) try {
    using namespace orrery::testing;
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const std::string& role = arguments.at(0);
    const orrery::Container container = workload_container(orrery::Account::open(arguments.at(1)));
    const std::int64_t number = std::stoll(arguments.at(2));

    if (role == "steps") {
        for (std::int64_t step = number;; ++step) {
            run(Step(step), container);
            std::cout << step << std::endl;
        }
    } else if (role == "race") {
        for (int round = 0; round < number; ++round) {
            if (claim_email(container, round, std::to_string(::getpid()))) std::cout << round << std::endl;
            count_up(container);
        }
    } else {
        orrery::Rows rows = container.query("SELECT * FROM c");
        rows.next();
        std::cout << 0 << std::endl;
        ::pause();
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
