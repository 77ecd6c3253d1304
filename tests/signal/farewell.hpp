#pragma once

#include <functional>
#include <utility>

namespace support {

/// A callable that does nothing, but runs a function when it is destroyed.
class farewell {
public:
    explicit farewell(std::function<void()> last_words) : last_words_(std::move(last_words)) {}
    farewell(farewell&& other) noexcept : last_words_(std::exchange(other.last_words_, nullptr)) {}

    ~farewell() {
        if (last_words_) {
            last_words_();
        }
    }

    void operator()() const {}

private:
    std::function<void()> last_words_;
};

} // namespace support
