#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The characters of a text that is being printed. They lie in the std::string that the user gets.
/// A printer asks for room once, and then writes through a plain pointer:
///
///     char* next = text.room(2);
///     *next++ = '[';
///     text.advance_to(next);
class text_buffer {
public:
    /// Says how many characters to reserve for the whole text, given how many it has so far.
    using size_forecast = function_ref<std::uint64_t(std::size_t size)>;

    text_buffer() = default;
    text_buffer(const text_buffer&) = delete;
    text_buffer& operator=(const text_buffer&) = delete;

    /// If this is set, a large text is usually allocated only once. Otherwise its room doubles.
    const size_forecast* forecast = nullptr;

    [[nodiscard]] std::size_t size() const noexcept {
        return static_cast<std::size_t>(next_ - begin_);
    }

    [[nodiscard]] std::string_view view() const noexcept { return {begin_, size()}; }

    /// The end of the text, where the caller may write up to `count` characters.
    [[nodiscard]] char* room(std::size_t count) {
        if (count > static_cast<std::size_t>(limit_ - next_)) [[unlikely]] {
            grow(count);
        }
        return next_;
    }

    /// Makes the text end at `end`, which is within the last `room`.
    void advance_to(char* end) noexcept { next_ = end; }

    /// Keeps the first `count` characters.
    void shorten(std::size_t count) noexcept { next_ = begin_ + count; }

    void operator+=(char letter) {
        char* const next = room(1);
        *next = letter;
        next_ = next + 1;
    }

    void operator+=(std::string_view letters) {
        if (!letters.empty()) {
            char* const next = room(letters.size());
            std::memcpy(next, letters.data(), letters.size());
            next_ = next + letters.size();
        }
    }

    /// Gives the text away, and leaves the buffer empty.
    KEEL_API std::string take();

    KEEL_API void swap(text_buffer& other) noexcept;

private:
    KEEL_NOINLINE KEEL_API void grow(std::size_t count);

    /// Moves the text to a new string, which has room for at least `needed` characters in all.
    inline void reallocate(std::size_t needed);

    /// Its size is a little ahead of the text's. Once it has any, its characters are on the heap.
    std::string storage_;
    char* begin_ = nullptr;
    char* next_ = nullptr;
    char* limit_ = nullptr;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/text_buffer.ipp>
#endif
