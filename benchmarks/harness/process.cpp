#include "harness/process.hpp"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <exception>
#include <vector>

namespace bench {
namespace {

std::shared_ptr<std::FILE> temporary_file() {
    std::FILE* const file = std::tmpfile();
    verify(file != nullptr, "cannot create a temporary file");
    return {file, [](std::FILE* opened) { std::fclose(opened); }};
}

void rewind_file(std::FILE* file) {
    verify(lseek(fileno(file), 0, SEEK_SET) == 0, "cannot rewind a temporary file");
}

void run_in_child(const std::function<void()>& function) {
    const pid_t child = fork();
    verify(child >= 0, "cannot start a process");
    if (child == 0) {
        try {
            function();
        } catch (const std::exception& failure) {
            std::fprintf(stderr, "%s\n", failure.what());
            std::_Exit(EXIT_FAILURE);
        }
        std::_Exit(EXIT_SUCCESS);
    }
    int status = 0;
    verify(waitpid(child, &status, 0) == child && status == 0, "its process failed");
}

std::vector<std::byte> read_input() {
    struct stat input = {};
    verify(fstat(STDIN_FILENO, &input) == 0, "cannot measure the input");
    // One allocation, since freeing a large block changes how malloc treats later ones.
    std::vector<std::byte> bytes(static_cast<std::size_t>(input.st_size));
    verify(bytes.empty() || std::fread(bytes.data(), bytes.size(), 1, stdin) == 1,
           "cannot read the input");
    return bytes;
}

} // namespace

trial_launcher::trial_launcher(std::string program, std::string name, trial launched)
    : program_(std::move(program)), name_(std::move(name)), trial_(std::move(launched)) {}

figures trial_launcher::launch() {
    if (!input_) {
        input_ = temporary_file();
        if (trial_.write_input) {
            run_in_child([this] {
                trial_.write_input(input_.get());
                verify(std::fflush(input_.get()) == 0 && std::ferror(input_.get()) == 0,
                       "cannot write the input");
            });
        }
    }
    rewind_file(input_.get());

    const std::shared_ptr<std::FILE> output = temporary_file();
    run_in_child([&] {
        dup2(fileno(input_.get()), STDIN_FILENO);
        dup2(fileno(output.get()), STDOUT_FILENO);
        execlp(program_.c_str(), program_.c_str(), std::string{trial_option}.c_str(), name_.c_str(),
               nullptr);
        verify(false, "cannot start the program again");
    });
    rewind_file(output.get());

    figures found;
    double value = 0;
    std::array<char, 64> name{};
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): this program wrote them
    while (std::fscanf(output.get(), "%lf %63[^\n]", &value, name.data()) == 2) {
        found[name.data()] = value;
    }
    verify(found.contains(time_figure), "it reported no time");
    return found;
}

void serve_trial(const trial& served) {
    for (const auto& [name, value] : served.run(read_input())) {
        std::printf("%.17g %s\n", value, name.c_str());
    }
}

} // namespace bench
