// orrery_describe VERSION: a step of the build, which writes the man page and the completions into the current folder.

#include <fstream>

#include "manual.h"

namespace {

bool write(const char* path, const std::string& text) {
    return (std::ofstream(path) << text << std::flush).good();
}

}  // namespace

int main(int argc, char** argv) {
    using namespace orrery::manual;
    const bool written = argc == 2 && write("orrery.1", man_page(argv[1])) && write("orrery.bash", bash_completion()) &&
                         write("orrery.zsh", zsh_completion());
    return written ? 0 : 1;
}
