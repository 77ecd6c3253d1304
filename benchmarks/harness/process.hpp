#pragma once

#include "harness/row.hpp"

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

// A trial runs in a new copy of this program, started as `PROGRAM --trial NAME`. That reads the
// input from standard input and prints one figure a line. A fork alone would inherit a used heap.

namespace bench {

inline constexpr std::string_view trial_option = "--trial";

/// The harness's side of one trial. It keeps the input from round to round.
class trial_launcher {
public:
    trial_launcher(std::string program, std::string name, trial launched);

    /// Runs one round. Throws if the trial fails.
    figures launch();

private:
    std::string program_;
    std::string name_;
    trial trial_;
    std::shared_ptr<std::FILE> input_;
};

/// The new process's side.
void serve_trial(const trial& served);

} // namespace bench
