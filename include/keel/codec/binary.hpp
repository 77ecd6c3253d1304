#pragma once

#include <keel/codec/byte_buffer.hpp>
#include <keel/core/byte_order.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/core/text.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

// The format's primitives: little-endian numbers, varints and strings.

namespace keel::inline KEEL_ABI::detail {

/// Appends the format's primitives to a buffer that it owns.
class binary_writer {
public:
    [[nodiscard]] byte_buffer& buffer() noexcept { return buffer_; }

    void put_bytes(const void* bytes, std::size_t count) { buffer_.append(bytes, count); }

    template <class Number>
    void put(Number value) {
        store_number(buffer_.extend(sizeof(Number)), value);
    }

    /// Writes seven bits to a byte, the lowest first.
    void put_varint(std::uint64_t value) {
        if (value < 0x80) [[likely]] {
            put(static_cast<std::uint8_t>(value));
        } else {
            put_long_varint(value);
        }
    }

    /// Uses zigzag encoding, so that small numbers of either sign are short.
    void put_signed_varint(std::int64_t value) {
        const std::uint64_t doubled = static_cast<std::uint64_t>(value) << 1U;
        put_varint(value < 0 ? ~doubled : doubled);
    }

    /// Writes big-endian, so that comparing the bytes compares the numbers. Only sort keys use it.
    void put_in_order(std::uint64_t value) {
        for (unsigned shift = 64; shift != 0; shift -= 8) {
            put(static_cast<std::uint8_t>(value >> (shift - 8)));
        }
    }

    /// Writes the size, and then the bytes.
    KEEL_NOINLINE KEEL_API void put_string(std::string_view text);

private:
    KEEL_NOINLINE KEEL_API void put_long_varint(std::uint64_t value);

    byte_buffer buffer_;
};

/// A view of some bytes of a file, with their position in it for error messages.
struct file_bytes {
    // GCC 16's default span has a "unique" symbol, which would keep a plugin from being unloaded.
    std::span<const std::byte> bytes{static_cast<const std::byte*>(nullptr), std::size_t{0}};
    std::uint64_t offset = 0;
};

/// What a load may still use. It stops a small, hostile file from costing much memory or time.
struct load_budget {
    std::uint64_t memory = ~std::uint64_t{0};
    /// Steps of work that can repeat, and so is not bounded by the size of the file.
    std::uint64_t effort = ~std::uint64_t{0};
};

/// Reads the format's primitives from bytes that it does not own, and never reads past their end.
///
/// Nothing throws. A function that fails records the reason and returns false. Its callers add
/// their field or index to the error's path, and return false too.
class binary_reader {
public:
    explicit binary_reader(file_bytes input = {}) noexcept { look_at(input); }

    load_budget budget;

    /// Continues in other bytes. Returns the unread rest of the old ones.
    file_bytes look_at(file_bytes input) noexcept {
        const file_bytes before = rest();
        next_ = input.bytes.data();
        end_ = next_ + input.bytes.size();
        end_offset_ = input.offset + input.bytes.size();
        return before;
    }

    /// The bytes that have not been read.
    [[nodiscard]] file_bytes rest() const noexcept { return {{next_, remaining()}, offset()}; }

    /// The position of the next byte in the file.
    [[nodiscard]] std::uint64_t offset() const noexcept { return end_offset_ - remaining(); }

    /// What has been read from `start` on.
    [[nodiscard]] file_bytes since(const std::byte* start) const noexcept {
        return {{start, static_cast<std::size_t>(next_ - start)},
                end_offset_ - static_cast<std::size_t>(end_ - start)};
    }

    [[nodiscard]] std::size_t remaining() const noexcept {
        return static_cast<std::size_t>(end_ - next_);
    }

    [[nodiscard]] const std::byte* position() const noexcept { return next_; }

    /// Skips `count` bytes, and points `bytes` at them.
    [[nodiscard]] bool take(std::size_t count, const std::byte*& bytes) {
        if (count > remaining()) [[unlikely]] {
            fail_damaged("the data ends in the middle of a value");
            return false; // The compiler cannot see that, and would add code to go on.
        }
        bytes = next_;
        next_ += count;
        return true;
    }

    template <class Number>
    [[nodiscard]] bool get(Number& value) {
        const std::byte* bytes = nullptr;
        if (!take(sizeof(Number), bytes)) {
            return false;
        }
        value = load_number<Number>(bytes);
        return true;
    }

    [[nodiscard]] bool get_flag(bool& value) {
        std::uint8_t byte = 0;
        if (!get(byte)) {
            return false;
        }
        value = byte != 0;
        if (byte > 1) [[unlikely]] {
            fail_damaged("a flag is neither 0 nor 1");
        }
        return byte <= 1;
    }

    [[nodiscard]] bool get_varint(std::uint64_t& value) {
        if (next_ != end_ && *next_ < std::byte{0x80}) [[likely]] {
            value = static_cast<std::uint8_t>(*next_++);
            return true;
        }
        return get_long_varint(value);
    }

    [[nodiscard]] bool get_signed_varint(std::int64_t& value) {
        std::uint64_t zigzag = 0;
        const bool got = get_varint(zigzag);
        value = static_cast<std::int64_t>((zigzag & 1U) != 0 ? ~(zigzag >> 1U) : zigzag >> 1U);
        return got;
    }

    /// Reads an index into a list of `bound` items.
    [[nodiscard]] bool get_index(std::size_t& index, std::size_t bound) {
        std::uint64_t value = 0;
        const bool got = get_varint(value);
        index = static_cast<std::size_t>(value);
        return got && (value < bound || fail_damaged("an index is out of range"));
    }

    /// Reads how many items follow, each of at least `item_size` bytes. A count that does not fit
    /// in the remaining bytes fails here, before anything is allocated for it.
    [[nodiscard]] bool get_count(std::size_t& count, std::size_t item_size = 1) {
        if (next_ != end_ && *next_ < std::byte{0x80}) [[likely]] {
            count = static_cast<std::uint8_t>(*next_);
            if (std::uint64_t{count} * item_size < remaining()) [[likely]] {
                ++next_;
                return true;
            }
        }
        return get_large_count(count, item_size);
    }

    /// `text` points into the bytes being read.
    [[nodiscard]] bool get_string(std::string_view& text) {
        std::size_t size = 0;
        if (!get_count(size)) {
            return false;
        }
        text = {reinterpret_cast<const char*>(next_), size};
        next_ += size;
        return true;
    }

    /// Copies a string.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool get_string(std::string& text);

    /// Takes `count * size` bytes from the memory budget. Call it before allocating them.
    [[nodiscard]] bool spend(std::uint64_t count, std::size_t size = 1) {
        if (count > budget.memory / size) [[unlikely]] {
            return fail_memory();
        }
        budget.memory -= count * size;
        return true;
    }

    /// Takes `steps` from the effort budget.
    [[nodiscard]] bool work(std::uint64_t steps) {
        if (steps > budget.effort) [[unlikely]] {
            return fail_effort();
        }
        budget.effort -= steps;
        return true;
    }

    // The functions that record an error all return false.

    /// Records an error at `place`, or else at the current position.
    KEEL_COLD KEEL_API bool fail(errc code, std::string_view reason,
                                 const std::byte* place = nullptr);
    KEEL_COLD KEEL_API bool fail(errc code, text_parts reason, const std::byte* place = nullptr);

    /// Records an error that already has its position.
    KEEL_COLD KEEL_API bool fail(const error& cause);

    KEEL_COLD KEEL_API bool fail_damaged(const char* reason);

    /// Adds a field or an index at the front of the error's path.
    KEEL_COLD KEEL_API bool blame_field(std::string_view name);
    KEEL_COLD KEEL_API bool blame_element(std::size_t index);

    /// The recorded error, with `owner` at the front of its path.
    [[nodiscard]] KEEL_COLD KEEL_API error failure(std::string_view owner = {});

private:
    KEEL_NOINLINE KEEL_API bool get_long_varint(std::uint64_t& value);
    KEEL_NOINLINE KEEL_API bool get_large_count(std::size_t& count, std::size_t item_size);
    KEEL_COLD KEEL_API bool fail_memory();
    KEEL_COLD KEEL_API bool fail_effort();
    KEEL_COLD KEEL_API bool blame(text_parts step);

    const std::byte* next_ = nullptr;
    const std::byte* end_ = nullptr;
    std::uint64_t end_offset_ = 0;
    result<void> failure_;
    std::string path_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/binary.ipp>
#endif
