// keel in one header. tools/single_header.cmake generates it from include/keel.

/*
MIT License

Copyright (c) 2026 The keel authors

Permission is hereby granted, free of charge, to any person obtaining a copy
of this software and associated documentation files (the "Software"), to deal
in the Software without restriction, including without limitation the rights
to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
copies of the Software, and to permit persons to whom the Software is
furnished to do so, subject to the following conditions:

The above copyright notice and this permission notice shall be included in all
copies or substantial portions of the Software.

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE
SOFTWARE.
*/

#pragma once

// ---- keel/keel.hpp

// All of keel.

// ---- keel/catalog.hpp

// Registries, visit and catalogs, with the objects and descriptions that go in them.

// ---- keel/codec.hpp

// The saved form of each kind of field.

// ---- keel/core/config.hpp

// Build switches, and the few attributes that compilers spell differently.

// The namespace is part of every symbol, so files built with and without KEEL_SINGLE_THREADED
// cannot pass keel's types to each other.
#if defined(KEEL_SINGLE_THREADED)
#define KEEL_ABI single_threaded
#if defined(__GNUC__)
// A return type is not part of a function's symbol, but this tag is.
namespace keel {
inline namespace single_threaded __attribute__((abi_tag("single_threaded"))) {}
} // namespace keel
#endif
#else
#define KEEL_ABI v1
#endif

#if defined(_MSC_VER)
#define KEEL_NOINLINE __declspec(noinline)
#define KEEL_COLD __declspec(noinline)
#define KEEL_EMPTY_BASES __declspec(empty_bases)
#else
#define KEEL_NOINLINE [[gnu::noinline]]
#define KEEL_COLD [[gnu::noinline, gnu::cold]]
#define KEEL_EMPTY_BASES
#endif

// Marks a variable that each executable and shared library keeps to itself. GCC 12 also
// needs it on a variable template of a standard type: it would export that in spite of
// -fvisibility=hidden, as a "unique" symbol that stops a plugin from being unloaded.
#if defined(__ELF__) || defined(__APPLE__)
#define KEEL_PER_MODULE [[gnu::visibility("hidden")]]
#else
#define KEEL_PER_MODULE
#endif

// ---- keel/codec/address_map.hpp

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Numbers by address, with open addressing. Zero stands for no number.
class address_map {
public:
    [[nodiscard]] std::uint32_t find(const void* address) const noexcept {
        return entries_.empty() ? 0 : entries_[place_of(address)].number;
    }

    /// The number of `address`, zero if it is new. The reference lasts until the next call.
    std::uint32_t& operator[](const void* address) {
        if (used_ * 2 >= entries_.size()) [[unlikely]] {
            grow();
        }
        entry& found = entries_[place_of(address)];
        if (found.address == nullptr) {
            found.address = address;
            ++used_;
        }
        return found.number;
    }

private:
    struct entry {
        const void* address = nullptr;
        std::uint32_t number = 0;
    };

    /// Where `address` is, or would go. Fibonacci hashing spreads evenly spaced addresses.
    [[nodiscard]] std::size_t place_of(const void* address) const noexcept {
        const std::uint64_t bits = reinterpret_cast<std::uintptr_t>(address);
        auto place = static_cast<std::size_t>((bits * 0x9E3779B97F4A7C15U) >> shift_);
        while (entries_[place].address != address && entries_[place].address != nullptr) {
            place = (place + 1) & (entries_.size() - 1);
        }
        return place;
    }

    KEEL_NOINLINE void grow() {
        shift_ -= entries_.empty() ? 4U : 2U;
        const std::vector<entry> old =
            std::exchange(entries_, std::vector<entry>(std::size_t{1} << (64U - shift_)));
        for (const entry& each : old) {
            if (each.address != nullptr) {
                entries_[place_of(each.address)] = each;
            }
        }
    }

    std::vector<entry> entries_;
    std::size_t used_ = 0;
    unsigned shift_ = 64;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/core/assertion.hpp

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace keel::inline KEEL_ABI {

/// Told of a mistake in the program, such as reading the value of a failed result. Bad data never
/// comes here: it gives an `error`. The program aborts if the handler returns.
using assertion_handler = void (*)(const char* message);

namespace detail {

inline void print_assertion(const char* message) {
    std::fprintf(stderr, "%s\n", message);
}

inline std::atomic<assertion_handler> current_assertion_handler{&print_assertion};

[[noreturn]] KEEL_COLD inline void fail_assertion(const char* message) {
    current_assertion_handler.load()(message);
    std::abort();
}

/// A precondition that holds in every build.
constexpr void expects(bool condition, const char* message) {
    if (!condition) {
        fail_assertion(message);
    }
}

} // namespace detail

/// Replaces the handler, which at first prints to stderr, and gives back the one before.
inline assertion_handler set_assertion_handler(assertion_handler handler) noexcept {
    return detail::current_assertion_handler.exchange(
        handler != nullptr ? handler : &detail::print_assertion);
}

} // namespace keel::inline KEEL_ABI

// ---- keel/core/pages.hpp

#include <cstddef>
#include <cstdint>

#if defined(__linux__)
#include <sys/mman.h>
#include <unistd.h>
#endif

// What keel tells the system and the processor about its memory.

namespace keel::inline KEEL_ABI::detail {

inline constexpr std::size_t large_page_size = std::size_t{2} << 20U;

/// Says that a new block is about to be filled from end to end. The first touch of each small page
/// costs more than filling it, so a large block asks for large pages.
inline void expect_to_fill([[maybe_unused]] void* block,
                           [[maybe_unused]] std::size_t size) noexcept {
#if defined(__linux__) && defined(MADV_HUGEPAGE)
    if (size >= large_page_size) {
        // From the start of its first page, so that the mapping stays in one piece for realloc.
        const std::size_t lead =
            reinterpret_cast<std::uintptr_t>(block) % static_cast<std::size_t>(::getpagesize());
        static_cast<void>(::madvise(static_cast<char*>(block) - lead, size + lead, MADV_HUGEPAGE));
    }
#endif
}

#if defined(__linux__)
inline constexpr bool can_discard_pages = true;
#else
inline constexpr bool can_discard_pages = false;
#endif

/// Gives the memory behind whole pages back to the system. Their contents are lost.
inline void discard_pages([[maybe_unused]] void* pages,
                          [[maybe_unused]] std::size_t size) noexcept {
#if defined(__linux__)
    if (size != 0) {
        static_cast<void>(::madvise(pages, size, MADV_DONTNEED));
    }
#endif
}

/// Starts to bring the first bytes at `address` into the cache. Any address is safe.
inline void prefetch([[maybe_unused]] const void* address) noexcept {
#if defined(__GNUC__)
    constexpr std::uintptr_t line = 64;
    for (std::uintptr_t offset = 0; offset <= 2 * line; offset += line) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        __builtin_prefetch(
            reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + offset));
    }
#endif
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/codec/byte_buffer.hpp

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

namespace keel::inline KEEL_ABI {

/// The bytes that `to_bytes` gives: a contiguous range that converts to a span. Unlike a vector it
/// grows without filling, and through realloc, which moves a large block without copying it.
class byte_buffer {
public:
    using value_type = std::byte;
    using iterator = std::byte*;
    using const_iterator = const std::byte*;

    byte_buffer() = default;
    byte_buffer(const byte_buffer& other) { append(other.data(), other.size()); }
    byte_buffer(byte_buffer&& other) noexcept { swap(other); }

    byte_buffer& operator=(byte_buffer other) noexcept {
        swap(other);
        return *this;
    }

    ~byte_buffer() { std::free(begin_); }

    [[nodiscard]] std::byte* data() noexcept { return begin_; }
    [[nodiscard]] const std::byte* data() const noexcept { return begin_; }
    [[nodiscard]] std::byte* begin() noexcept { return begin_; }
    [[nodiscard]] const std::byte* begin() const noexcept { return begin_; }
    [[nodiscard]] std::byte* end() noexcept { return end_; }
    [[nodiscard]] const std::byte* end() const noexcept { return end_; }
    [[nodiscard]] bool empty() const noexcept { return begin_ == end_; }
    [[nodiscard]] std::size_t size() const noexcept {
        return static_cast<std::size_t>(end_ - begin_);
    }

    std::byte& operator[](std::size_t index) noexcept { return begin_[index]; }
    const std::byte& operator[](std::size_t index) const noexcept { return begin_[index]; }

    /// Makes room for `capacity` bytes in all. False if there is no such memory.
    // Not inline, or GCC 12 moves size() past the realloc and warns of a use after free.
    [[nodiscard]] KEEL_NOINLINE bool try_reserve(std::size_t capacity) noexcept {
        if (capacity <= static_cast<std::size_t>(limit_ - begin_)) {
            return true;
        }
        const std::size_t used = size();
        auto* const moved = static_cast<std::byte*>(std::realloc(begin_, capacity));
        if (moved == nullptr) {
            return false;
        }
        detail::expect_to_fill(moved, capacity);
        begin_ = moved;
        end_ = moved + used;
        limit_ = moved + capacity;
        return true;
    }

    /// Adds `count` bytes for the caller to fill, and gives the first.
    [[nodiscard]] std::byte* extend(std::size_t count) {
        if (count > static_cast<std::size_t>(limit_ - end_)) [[unlikely]] {
            grow(count);
        }
        return std::exchange(end_, end_ + count);
    }

    void append(const void* bytes, std::size_t count) {
        if (count != 0) {
            std::memcpy(extend(count), bytes, count);
        }
    }

    void swap(byte_buffer& other) noexcept {
        std::swap(begin_, other.begin_);
        std::swap(end_, other.end_);
        std::swap(limit_, other.limit_);
    }

    friend bool operator==(const byte_buffer& left, const byte_buffer& right) noexcept {
        return left.size() == right.size() &&
               (left.empty() || std::memcmp(left.data(), right.data(), left.size()) == 0);
    }

private:
    KEEL_NOINLINE void grow(std::size_t count) {
        constexpr std::size_t headroom = 512;
        const std::size_t needed = size() + count;
        const std::size_t roomy = needed + size() + headroom;
        detail::expects(needed >= count &&
                            ((roomy > needed && try_reserve(roomy)) || try_reserve(needed)),
                        "keel: out of memory");
    }

    std::byte* begin_ = nullptr;
    std::byte* end_ = nullptr;
    std::byte* limit_ = nullptr;
};

} // namespace keel::inline KEEL_ABI

// ---- keel/core/text.hpp

#include <array>
#include <concepts>
#include <cstdio>
#include <string>
#include <string_view>
#include <type_traits>

// Builds the text of messages. Numbers go through snprintf, because std::to_string leaves a symbol
// in a GCC-built plugin that stops it from ever being unloaded.

namespace keel::inline KEEL_ABI::detail {

inline void append(std::string& text, std::string_view part) {
    text += part;
}

template <class Number>
    requires std::is_arithmetic_v<Number>
void append(std::string& text, Number number) {
    std::array<char, 32> digits{};
    if constexpr (std::floating_point<Number>) {
        std::snprintf(digits.data(), digits.size(), "%.17g", static_cast<double>(number));
    } else if constexpr (std::is_signed_v<Number>) {
        std::snprintf(digits.data(), digits.size(), "%lld", static_cast<long long>(number));
    } else {
        std::snprintf(digits.data(), digits.size(), "%llu",
                      static_cast<unsigned long long>(number));
    }
    text += digits.data();
}

template <class... Parts>
std::string concatenate(const Parts&... parts) {
    std::string text;
    (detail::append(text, parts), ...);
    return text;
}

/// Spells control characters as `\x1B`, so that a name from a file cannot forge a line of a log.
inline std::string printable(std::string_view text) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    std::string shown;
    for (const char letter : text) {
        const auto code = static_cast<unsigned char>(letter);
        if (code < 0x20 || code == 0x7F) {
            shown += {'\\', 'x', digits[code / 16U], digits[code % 16U]};
        } else {
            shown += letter;
        }
    }
    return shown;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/core/error.hpp

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI {

/// The kind of an `error`, for code that reacts to it. People read its message.
enum class errc {
    file_not_found = 1, ///< There is no such file or folder.
    io_failed,          ///< The system refused a read or a write.
    foreign_file,       ///< The bytes are not keel's format.
    newer_format,       ///< A later version of keel wrote the file.
    damaged,            ///< The bytes were cut short or changed.
    wrong_type,         ///< A value or an object is not of the type asked for.
    unregistered_class, ///< The catalog lacks a class.
    unknown_name,       ///< A saved field, enumerator or alternative has no place in the program.
    bad_value,          ///< A value does not fit, or a setter or codec refused it.
    cannot_create,      ///< A class is abstract, or lacks a constructor or one of its arguments.
    limit_exceeded,     ///< The data is nested too deeply or is too large.
    name_clash,         ///< Two catalogs cannot be joined.
};

/// Why an operation failed, and where.
class error {
public:
    error(errc code, std::string reason) : code_(code), reason_(std::move(reason)) {}

    [[nodiscard]] errc code() const noexcept { return code_; }

    /// What was found and what to do, without the place.
    [[nodiscard]] const std::string& reason() const noexcept { return reason_; }

    /// The file's path in UTF-8, or empty.
    [[nodiscard]] const std::string& file() const noexcept { return file_; }

    /// The field, as in `Node.children[2]`, or empty.
    [[nodiscard]] const std::string& path() const noexcept { return path_; }

    /// The position in the file or the bytes, where one applies.
    [[nodiscard]] std::optional<std::uint64_t> offset() const noexcept { return offset_; }

    /// Everything on one line: `level.keel: Light.range (offset 412): reason`.
    [[nodiscard]] std::string message() const {
        std::string place = path_;
        if (offset_) {
            place += path_.empty() ? detail::concatenate("offset ", *offset_)
                                   : detail::concatenate(" (offset ", *offset_, ")");
        }
        return detail::printable(detail::concatenate(file_, file_.empty() ? "" : ": ", place,
                                                     place.empty() ? "" : ": ", reason_));
    }

    void set_file(std::string file) { file_ = std::move(file); }
    void set_path(std::string path) { path_ = std::move(path); }
    void set_offset(std::uint64_t offset) noexcept { offset_ = offset; }

private:
    errc code_;
    std::string reason_;
    std::string file_;
    std::string path_;
    std::optional<std::uint64_t> offset_;
};

} // namespace keel::inline KEEL_ABI

// ---- keel/codec/binary.hpp

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

// The format's primitives: little-endian numbers, varints and strings.

namespace keel::inline KEEL_ABI::detail {

inline constexpr bool is_little_endian = std::endian::native == std::endian::little;

/// Copies a number's bytes, between the machine's order and the format's.
template <std::size_t Size>
void copy_little_endian(void* to, const void* from) noexcept {
    if constexpr (is_little_endian) {
        std::memcpy(to, from, Size);
    } else {
        for (std::size_t index = 0; index < Size; ++index) {
            static_cast<std::byte*>(to)[index] =
                static_cast<const std::byte*>(from)[Size - 1 - index];
        }
    }
}

template <class Number>
void store_number(std::byte* place, Number value) noexcept {
    copy_little_endian<sizeof(Number)>(place, &value);
}

template <class Number>
Number load_number(const std::byte* place) noexcept {
    Number value;
    copy_little_endian<sizeof(Number)>(&value, place);
    return value;
}

class binary_writer {
public:
    [[nodiscard]] byte_buffer& buffer() noexcept { return buffer_; }

    void put_bytes(const void* bytes, std::size_t count) { buffer_.append(bytes, count); }

    template <class Number>
    void put(Number value) {
        store_number(buffer_.extend(sizeof(Number)), value);
    }

    void put_varint(std::uint64_t value) {
        for (; value >= 0x80; value >>= 7U) {
            put(static_cast<std::uint8_t>(value | 0x80U));
        }
        put(static_cast<std::uint8_t>(value));
    }

    /// Zigzag: small numbers of either sign are short.
    void put_signed_varint(std::int64_t value) {
        const std::uint64_t doubled = static_cast<std::uint64_t>(value) << 1U;
        put_varint(value < 0 ? ~doubled : doubled);
    }

    KEEL_NOINLINE void put_string(std::string_view text) {
        put_varint(text.size());
        put_bytes(text.data(), text.size());
    }

private:
    byte_buffer buffer_;
};

/// Reads within bounds. Each function returns false once it has recorded why it failed, and callers
/// return false in turn, adding to the field path as they go.
class binary_reader {
public:
    /// Offsets in errors count from `origin`.
    binary_reader(std::span<const std::byte> bytes, const std::byte* origin) noexcept
        : next_(bytes.data()), end_(bytes.data() + bytes.size()), origin_(origin) {}

    [[nodiscard]] std::size_t remaining() const noexcept {
        return static_cast<std::size_t>(end_ - next_);
    }

    [[nodiscard]] const std::byte* position() const noexcept { return next_; }

    /// Passes over `count` bytes, and points `bytes` at them.
    [[nodiscard]] bool take(std::size_t count, const std::byte*& bytes) {
        if (count > remaining()) [[unlikely]] {
            return fail_damaged("the data ends in the middle of a value");
        }
        bytes = std::exchange(next_, next_ + count);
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
        return byte <= 1 || fail_damaged("a flag is neither 0 nor 1");
    }

    [[nodiscard]] bool get_varint(std::uint64_t& value) {
        if (next_ != end_ && *next_ < std::byte{0x80}) [[likely]] {
            value = std::to_integer<std::uint64_t>(*next_++);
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

    /// A number below `bound`, which picks one of a list.
    [[nodiscard]] bool get_index(std::size_t& index, std::size_t bound) {
        std::uint64_t value = 0;
        const bool got = get_varint(value);
        index = static_cast<std::size_t>(value);
        return got && (value < bound || fail_damaged("an index is out of range"));
    }

    /// How many items follow, each of `item_size` bytes or more. A count that the remaining bytes
    /// cannot hold fails here, before anything is allocated for it.
    [[nodiscard]] bool get_count(std::size_t& count, std::size_t item_size = 1) {
        std::uint64_t value = 0;
        const bool got = get_varint(value);
        count = static_cast<std::size_t>(value);
        return got && (value <= remaining() / item_size || fail_count(value));
    }

    /// `text` points into the bytes being read.
    [[nodiscard]] bool get_string(std::string_view& text) {
        std::size_t size = 0;
        if (!get_count(size)) {
            return false;
        }
        text = {reinterpret_cast<const char*>(std::exchange(next_, next_ + size)), size};
        return true;
    }

    /// Records the cause, at `place` or else at the current position.
    KEEL_COLD bool fail(errc code, std::string reason, const std::byte* place = nullptr) {
        failure_.emplace(code, std::move(reason));
        failure_->set_offset(
            static_cast<std::uint64_t>((place != nullptr ? place : next_) - origin_));
        return false;
    }

    KEEL_COLD bool fail_damaged(const char* reason) {
        return fail(errc::damaged, concatenate("the file is damaged: ", reason));
    }

    KEEL_COLD bool blame_field(std::string_view name) { return blame(concatenate(".", name)); }
    KEEL_COLD bool blame_element(std::size_t index) { return blame(concatenate("[", index, "]")); }

    /// The failure, with `owner` at the head of its path.
    [[nodiscard]] KEEL_COLD error failure(std::string_view owner = {}) {
        error found = failure_.value_or(error{errc::damaged, "the file is damaged"});
        const std::size_t dot = owner.empty() && path_.starts_with('.') ? 1 : 0;
        found.set_path(concatenate(owner, std::string_view{path_}.substr(dot)));
        return found;
    }

private:
    KEEL_NOINLINE bool get_long_varint(std::uint64_t& value) {
        value = 0;
        for (unsigned shift = 0;; shift += 7) {
            std::uint8_t byte = 0;
            if (!get(byte)) {
                return false;
            }
            if (shift == 63 && byte > 1) {
                return fail_damaged("a number has more than 64 bits");
            }
            value |= std::uint64_t{byte & 0x7FU} << shift;
            if (byte < 0x80) {
                return true;
            }
        }
    }

    KEEL_COLD bool fail_count(std::uint64_t count) {
        return fail(errc::damaged, concatenate("the file is damaged: it claims ", count,
                                               " items where ", remaining(), " bytes remain"));
    }

    /// Keeps the innermost steps of a path that is too long to read.
    bool blame(const std::string& step) {
        constexpr std::size_t longest = 200;
        if (path_.size() < longest) {
            path_.insert(0, step);
        } else if (!path_.starts_with("[...]")) {
            path_.insert(0, "[...]");
        }
        return false;
    }

    const std::byte* next_;
    const std::byte* end_;
    const std::byte* origin_;
    std::optional<error> failure_;
    std::string path_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/core/hash.hpp

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// FNV-1a, finished with SplitMix64's mixer so that any run of bits can index a table.
constexpr std::uint64_t hash_name(std::string_view name, std::uint64_t seed = 0) noexcept {
    std::uint64_t hash = 0xCBF29CE484222325U ^ seed;
    for (const char letter : name) {
        hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3U;
    }
    hash = (hash ^ (hash >> 30U)) * 0xBF58476D1CE4E5B9U;
    hash = (hash ^ (hash >> 27U)) * 0x94D049BB133111EBU;
    return hash ^ (hash >> 31U);
}

/// A set of hashes with a fixed capacity, for work at compile time that must not be quadratic.
template <std::size_t Capacity>
class hash_set {
public:
    /// The hash's number, counting different hashes from zero in the order that they came.
    constexpr std::size_t insert(std::uint64_t hash) noexcept {
        entry& found = entries_[place_of(hash)];
        if (found.ordinal == 0) {
            found = {hash, ++size_};
        }
        return found.ordinal - 1;
    }

    /// The hash's number, or `size()`.
    [[nodiscard]] constexpr std::size_t find(std::uint64_t hash) const noexcept {
        const std::size_t ordinal = entries_[place_of(hash)].ordinal;
        return ordinal == 0 ? size_ : ordinal - 1;
    }

    [[nodiscard]] constexpr std::size_t size() const noexcept { return size_; }

private:
    struct entry {
        std::uint64_t hash = 0;
        std::size_t ordinal = 0;
    };

    static constexpr std::size_t places = std::bit_ceil((Capacity * 2) + 1);

    [[nodiscard]] constexpr std::size_t place_of(std::uint64_t hash) const noexcept {
        auto place = static_cast<std::size_t>(hash % places);
        while (entries_[place].ordinal != 0 && entries_[place].hash != hash) {
            place = (place + 1) % places;
        }
        return place;
    }

    std::array<entry, places> entries_{};
    std::size_t size_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/core/names.hpp

#include <cstddef>
#include <initializer_list>
#include <string_view>

// Names of types, members and enumerators, cut from the compiler's signature of a function.

#if defined(_MSC_VER) && !defined(__clang__)
#define KEEL_SIGNATURE __FUNCSIG__
#else
#define KEEL_SIGNATURE __PRETTY_FUNCTION__
#endif

namespace keel::inline KEEL_ABI::detail {

template <class T>
constexpr auto spell() noexcept {
    return std::string_view{KEEL_SIGNATURE, sizeof(KEEL_SIGNATURE) - 1};
}

template <auto... Values>
constexpr auto spell() noexcept {
    return std::string_view{KEEL_SIGNATURE, sizeof(KEEL_SIGNATURE) - 1};
}

/// The text that a compiler puts around a template argument, measured on a known one.
struct signature_margins {
    std::size_t before;
    std::size_t after;

    constexpr signature_margins(std::string_view signature, std::string_view argument) noexcept
        : before(signature.rfind(argument)), after(signature.size() - before - argument.size()) {}

    [[nodiscard]] constexpr std::string_view cut(std::string_view signature) const noexcept {
        return signature.substr(before, signature.size() - before - after);
    }
};

inline constexpr signature_margins type_margins{spell<double>(), "double"};
inline constexpr signature_margins value_margins{spell<7>(), "7"};

/// MSVC writes `class Door` where the others write `Door`.
constexpr std::string_view without_keyword(std::string_view name) noexcept {
    for (const std::string_view keyword : {"class ", "struct ", "enum "}) {
        if (name.starts_with(keyword)) {
            return name.substr(keyword.size());
        }
    }
    return name;
}

/// The qualified name of T, as this compiler spells it.
template <class T>
KEEL_PER_MODULE inline constexpr std::string_view type_name =
    without_keyword(type_margins.cut(spell<T>()));

/// The values as this compiler spells them, with commas between.
template <auto... Values>
constexpr std::string_view spell_values() noexcept {
    return value_margins.cut(spell<Values...>());
}

/// The first `wanted` from `start` on that no bracket encloses, or the size of the text.
constexpr std::size_t find_unbracketed(std::string_view text, char wanted,
                                       std::size_t start = 0) noexcept {
    int depth = 0;
    const char* const letters = text.data();
    const std::size_t size = text.size();
    for (std::size_t index = start; index < size; ++index) {
        const char letter = letters[index];
        if (letter == wanted && depth <= 0) {
            return index;
        }
        if (letter == '<' || letter == '(') {
            ++depth;
        } else if (letter == '>' || letter == ')') {
            --depth;
        }
    }
    return size;
}

/// `game::Box<game::Door>` gives `Box<game::Door>`.
constexpr std::string_view unqualified(std::string_view name) noexcept {
    for (std::size_t colon = find_unbracketed(name, ':'); colon != name.size();
         colon = find_unbracketed(name, ':')) {
        name.remove_prefix(colon + 1);
    }
    return name;
}

/// The name of the member or enumerator in the spelling of a value. Empty for `(Team)7`.
constexpr std::string_view last_identifier(std::string_view spelling) noexcept {
    const char* const letters = spelling.data();
    std::size_t start = spelling.size();
    for (; start > 0; --start) {
        const char letter = letters[start - 1];
        const bool is_ascii_word = (letter >= 'a' && letter <= 'z') ||
                                   (letter >= 'A' && letter <= 'Z') ||
                                   (letter >= '0' && letter <= '9') || letter == '_';
        if (!is_ascii_word && static_cast<unsigned char>(letter) < 0x80) {
            break;
        }
    }
    const bool is_number =
        start < spelling.size() && letters[start] >= '0' && letters[start] <= '9';
    return is_number ? std::string_view{} : spelling.substr(start);
}

struct name_probe {
    int member;
    enum class kind { first };
};

static_assert(unqualified(type_name<name_probe>) == "name_probe" &&
                  last_identifier(spell_values<&name_probe::member>()) == "member" &&
                  last_identifier(spell_values<name_probe::kind::first>()) == "first" &&
                  last_identifier(spell_values<name_probe::kind{1}>()).empty(),
              "keel: this compiler spells names in a way that keel cannot read");

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/core/identity.hpp

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Only its address matters: it tells one executable or shared library from another.
KEEL_PER_MODULE inline char this_module = 0;

/// Stands for one C++ type, without RTTI. Within a module each type has one of these, so the
/// address decides, and two files' unnamed-namespace classes stay apart though they share a name.
/// A plugin has copies of its own, so between modules the name decides.
struct type_identity {
    std::uint64_t id;
    std::string_view name;
    const char* home;
    bool is_local; // the name means nothing outside its own file or function

    constexpr explicit type_identity(std::string_view qualified_name,
                                     std::uint64_t parent_id = 0) noexcept
        : id(hash_name(qualified_name, parent_id)), name(qualified_name), home(&this_module),
          is_local(mentions("{anonymous}") || mentions("(anonymous ") || mentions("`anonymous") ||
                   mentions(")::")) {}

    friend bool operator==(const type_identity& left, const type_identity& right) noexcept {
        return &left == &right ||
               (left.id == right.id && left.home != right.home && !left.is_local);
    }

private:
    [[nodiscard]] constexpr bool mentions(std::string_view part) const noexcept {
        // Not find(): under UBSan, GCC 12 cannot compare its pointers with null at compile time.
        for (std::size_t start = 0; start + part.size() <= name.size(); ++start) {
            if (name[start] == part[0] && name.substr(start, part.size()) == part) {
                return true;
            }
        }
        return false;
    }
};

template <class T>
inline constexpr type_identity identity_of{type_name<T>};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/core/type_list.hpp

#include <cstddef>
#include <type_traits>
#include <utility>

/// As a base of `keel::tag`, makes argument lookup search the global namespace too, so that a
/// `describe` written there for a type from another namespace is found.
struct keel_global_lookup {};

namespace keel::inline KEEL_ABI {

/// A type as a value: the argument of `describe`, and what `registry::for_each` passes.
template <class T>
struct tag : keel_global_lookup {
    using type = T;
};

namespace detail {

template <class...>
inline constexpr bool always_false = false;

template <class... Types>
struct type_list {
    static constexpr std::size_t size = sizeof...(Types);

    template <class T>
    static constexpr bool contains = (std::is_same_v<T, Types> || ...);
};

// The two operators below appear only in decltype.

/// Joins two lists.
template <class... Left, class... Right>
type_list<Left..., Right...> operator+(type_list<Left...>, type_list<Right...>);

template <class... Lists>
using joined = decltype((type_list<>{} + ... + Lists{}));

/// A list of T alone if Keep holds, else an empty one. Joining such lists filters a pack.
template <bool Keep, class T>
using kept_if = std::conditional_t<Keep, type_list<T>, type_list<>>;

/// Adds to the left list those types of the right one that it lacks.
template <class... Left, class... Right>
joined<type_list<Left...>, kept_if<!type_list<Left...>::template contains<Right>, Right>...>
operator|(type_list<Left...>, type_list<Right...>);

template <class... Lists>
using merged = decltype((type_list<>{} | ... | Lists{}));

template <std::size_t Index, class T>
struct indexed {
    T value;
};

template <class Indices, class... Types>
struct indexed_set;

template <std::size_t... Index, class... Types>
struct indexed_set<std::index_sequence<Index...>, Types...> : indexed<Index, Types>... {};

/// A tuple without recursion, which stays cheap to compile at hundreds of elements.
template <class... Types>
using flat_tuple = indexed_set<std::index_sequence_for<Types...>, Types...>;

template <std::size_t Index, class T>
constexpr const T& element(const indexed<Index, T>& tuple) noexcept {
    return tuple.value;
}

template <class List>
struct list_index;

template <class... Types>
struct list_index<type_list<Types...>> : flat_tuple<tag<Types>...> {};

template <std::size_t Index, class T>
tag<T> find_at(const indexed<Index, tag<T>>*);

template <std::size_t Index, class List>
using type_at =
    typename decltype(detail::find_at<Index>(static_cast<list_index<List>*>(nullptr)))::type;

/// Whether T is `Template<...>`.
template <class T, template <class...> class Template>
inline constexpr bool is_instance_of = false;

template <class... Arguments, template <class...> class Template>
inline constexpr bool is_instance_of<Template<Arguments...>, Template> = true;

/// To, made const if From is.
template <class From, class To>
using const_like = std::conditional_t<std::is_const_v<From>, const To, To>;

} // namespace detail
} // namespace keel::inline KEEL_ABI

// ---- keel/core/signature.hpp

#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

// A noexcept function converts to these parameter types, so it needs no overloads of its own.
template <class Result, class... Parameters>
type_list<Parameters...> find_parameters(Result (*)(Parameters...));

template <class Result, class Class, class... Parameters>
type_list<Parameters...> find_parameters(Result (Class::*)(Parameters...));

template <class Result, class Class, class... Parameters>
type_list<Parameters...> find_parameters(Result (Class::*)(Parameters...) const);

template <class Closure>
auto find_parameters(const Closure&) -> decltype(detail::find_parameters(&Closure::operator()));

/// The parameters of a function, or of a callable that is neither generic nor overloaded.
template <class Callable>
using parameters_of = decltype(detail::find_parameters(std::declval<Callable&>()));

template <class Callable>
concept has_signature = requires { typename parameters_of<Callable>; };

/// Calls a member function on `self`, or passes `self` to any other callable. This is the part of
/// std::invoke that keel needs, without the cost of <functional>.
template <class Callable, class Self, class... Arguments>
constexpr decltype(auto) call_on(const Callable& callable, Self&& self, Arguments&&... arguments) {
    if constexpr (std::is_member_function_pointer_v<Callable>) {
        return (std::forward<Self>(self).*callable)(std::forward<Arguments>(arguments)...);
    } else {
        return callable(std::forward<Self>(self), std::forward<Arguments>(arguments)...);
    }
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/reflect/entries.hpp

#include <cstdint>
#include <string_view>
#include <type_traits>

// The vocabulary of `describe`:
//
//     friend constexpr auto describe(keel::tag<Door>) {
//         return keel::members(keel::member<&Door::speed_>("Degrees a second"),
//                              keel::member<&Door::cache_>().transient(),
//                              keel::renamed("rate", "speed"));
//     }

namespace keel::inline KEEL_ABI {
namespace detail {

/// What a description says of one member, whatever its kind.
struct member_notes {
    std::string_view name = "";
    std::string_view comment = "";
    bool is_transient = false;
};

/// `speed_` is saved as `speed`.
constexpr std::string_view saved_spelling(std::string_view identifier) noexcept {
    return identifier.size() > 1 && identifier.back() == '_'
               ? identifier.substr(0, identifier.size() - 1)
               : identifier;
}

/// The modifiers that may follow `member`, `property` and `enumerator`.
template <class Entry>
struct noted_entry {
    member_notes notes;

    /// Gives the member this name in files, whatever it is called in C++.
    [[nodiscard]] constexpr Entry named(std::string_view name) const {
        Entry changed = static_cast<const Entry&>(*this);
        changed.notes.name = name;
        return changed;
    }

    /// Leaves the member out of files, so it may be of any type. A load does not touch it.
    [[nodiscard]] constexpr Entry transient() const {
        Entry changed = static_cast<const Entry&>(*this);
        changed.notes.is_transient = true;
        return changed;
    }
};

template <class Pointer>
struct member_entry : noted_entry<member_entry<Pointer>> {
    Pointer pointer;
    std::string_view identifier;
};

template <class Getter, class Setter>
struct property_entry : noted_entry<property_entry<Getter, Setter>> {
    Getter get;
    Setter set;
};

struct enumerator_entry : noted_entry<enumerator_entry> {
    std::int64_t value = 0;
};

struct name_entry {
    std::string_view name;
};

struct renaming {
    std::string_view old_name;
    std::string_view new_name;
};

struct all_fields_entry {};

template <class Base>
struct base_entry {};

template <class Function>
struct constructor_entry {
    Function build;
};

template <class Encoder, class Decoder>
struct codec_entry {
    Encoder encode;
    Decoder decode;
};

template <class... Entries>
struct entry_list {
    flat_tuple<Entries...> entries;
};

/// The number that stands for an enum's value in files. The largest unsigned ones wrap around.
template <class Enum>
constexpr std::int64_t enum_number(Enum value) noexcept {
    return static_cast<std::int64_t>(static_cast<std::underlying_type_t<Enum>>(value));
}

} // namespace detail

/// What `describe` returns: the entries below, in any order. Fields are saved in the order given.
template <class... Entries>
constexpr auto members(Entries... entries) {
    return detail::entry_list<Entries...>{{{entries}...}};
}

/// A data member, of the class or of a base. It is saved under its name less a trailing underscore.
template <auto Pointer>
constexpr auto member(std::string_view comment = {}) {
    static_assert(std::is_member_object_pointer_v<decltype(Pointer)>,
                  "keel: member takes a pointer to a member; write keel::member<&Class::name>()");
    constexpr std::string_view identifier =
        detail::last_identifier(detail::spell_values<Pointer>());
    return detail::member_entry<decltype(Pointer)>{
        {{detail::saved_spelling(identifier), comment}}, Pointer, identifier};
}

/// A field that is read and written through functions: member functions, or callables that take the
/// object first. The setter may return a `result<void>` to refuse a value.
template <class Getter, class Setter>
constexpr auto property(std::string_view name, Getter get, Setter set,
                        std::string_view comment = {}) {
    return detail::property_entry<Getter, Setter>{{{name, comment}}, get, set};
}

template <auto Getter, auto Setter>
constexpr auto property(std::string_view name, std::string_view comment = {}) {
    return keel::property(name, Getter, Setter, comment);
}

/// Every field of an aggregate, as Boost.PFR finds them. A `member` entry beside it changes that
/// one field.
inline constexpr detail::all_fields_entry all_fields{};

/// Every field of a plain base class, from that class's own description.
template <class Base>
inline constexpr detail::base_entry<Base> base{};

/// In the description of an enum: a value that keel does not find by itself, or that gets a comment
/// or another name.
template <auto Value>
constexpr auto enumerator(std::string_view comment = {}) {
    constexpr std::string_view name = detail::last_identifier(detail::spell_values<Value>());
    static_assert(std::is_enum_v<decltype(Value)> && !name.empty(),
                  "keel: enumerator takes a named value; write keel::enumerator<Team::blue>()");
    return detail::enumerator_entry{{{name, comment}}, detail::enum_number(Value)};
}

/// The class's name in files, in place of its unqualified C++ name.
constexpr auto named(std::string_view name) {
    return detail::name_entry{name};
}

/// Loads a field or an enumerator that older files hold under another name.
constexpr auto renamed(std::string_view old_name, std::string_view new_name) {
    return detail::renaming{old_name, new_name};
}

/// How a load makes the type before it fills the fields. `build` returns it by value; each of its
/// parameters is a reference to something in the load's context.
///
///     keel::constructor([](Device& device) { return Texture(device); })
template <class Function>
constexpr auto constructor(Function build) {
    static_assert(detail::has_signature<Function>,
                  "keel: a constructor's parameters need exact types; write [](Device& device)");
    return detail::constructor_entry<Function>{build};
}

/// Saves the type as a value of another. `decode` returns the type, or a `result` of it.
///
///     keel::codec([](const Uuid& id) { return id.text(); }, &Uuid::parse)
template <class Encoder, class Decoder>
constexpr auto codec(Encoder encode, Decoder decode) {
    return detail::codec_entry<Encoder, Decoder>{encode, decode};
}

} // namespace keel::inline KEEL_ABI

// ---- keel/codec/shape.hpp

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

// A C++ type as the format sees it, and the plan for reading it from a file that saw it otherwise.

namespace keel::inline KEEL_ABI::detail {

/// These numbers are in files: see docs/format.md.
enum class type_code : std::uint8_t {
    boolean = 1,
    i8 = 2,
    i16 = 3,
    i32 = 4,
    i64 = 5,
    u8 = 6,
    u16 = 7,
    u32 = 8,
    u64 = 9,
    f32 = 10,
    f64 = 11,
    string = 12,
    ref = 13,
    weak = 14,

    list = 32,
    array = 33,
    map = 34,
    optional = 35,
    tuple = 36,
    variant = 37,
    shared_array = 38,

    // These have a definition in the file's schema.
    record = 64,
    enumeration = 65,
    object = 66,
    facet = 67,
};

constexpr bool is_number(type_code code) noexcept {
    return code >= type_code::i8 && code <= type_code::f64;
}

class decoder;
struct plan;
struct shape;

/// A function rather than an address, so that a type can contain itself.
using shape_source = const shape& (*)() noexcept;

struct field_shape {
    std::string_view name;
    shape_source type;
    /// `owner` is the struct; for a field of a class or a facet, the `any_object`.
    bool (*read)(decoder& in, void* owner, const plan* how);
};

struct shape {
    type_code code;
    /// The elements of a container, the alternatives of a variant, or the bases of a class.
    std::span<const shape_source> parts = {};
    /// Of an array.
    std::size_t length = 0;
    /// Of a variant: what to tell its alternatives apart by, where their structure is alike.
    std::span<const std::string_view> labels = {};

    // Of a type with a definition.
    const type_identity* identity = nullptr;
    std::string_view name = {};
    std::span<const field_shape> fields = {};
    std::span<const enumerator_entry> enumerators = {};
    std::span<const renaming> renamings = {};
};

/// How to read a value whose saved type differs from the program's. Where they are the same, which
/// is the common and fast case, there is no plan and the pointer to it is null.
struct plan {
    struct step {
        const field_shape* field;
        const plan* how;
    };

    /// A saved enumerator or alternative, and the program's number for it.
    struct choice {
        std::int64_t saved;
        std::int64_t current;
        bool exists;
        std::string_view name;
    };

    /// Of a number: its type in the file.
    type_code saved{};
    /// Of a container or a variant: a plan for each saved part.
    std::vector<const plan*> parts;
    /// Of a struct or a class: a step for each saved field.
    std::vector<step> steps;
    /// Of an enum or a variant, by ascending saved number.
    std::vector<choice> choices;
};

inline const plan* part_of(const plan* how, std::size_t index = 0) noexcept {
    return how == nullptr ? nullptr : how->parts[index];
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/object/allocator.hpp

#include <array>
#include <atomic>
#include <cstddef>
#include <new>

namespace keel::inline KEEL_ABI {

/// Where objects' memory comes from. `deallocate` gets the size and alignment that `allocate` got.
/// Any thread that makes or releases objects calls them. Left empty, it means `operator new`.
struct object_allocator {
    void* (*allocate)(std::size_t size, std::size_t alignment) = nullptr;
    void (*deallocate)(void* memory, std::size_t size, std::size_t alignment) = nullptr;
};

namespace detail {

/// Counts live objects without making threads contend. The first threads to come get a tally each,
/// which they alone write; later ones share the last. A tally is never given back, because a
/// thread-exit destructor would stop a plugin from being unloaded.
class census {
public:
    /// Relaxed throughout: whoever needs an exact total has joined the other threads first.
    static void add(std::ptrdiff_t change) noexcept {
        if (mine == nullptr) [[unlikely]] {
            add_to_shared(change);
        } else {
            mine->count.store(mine->count.load(std::memory_order_relaxed) + change,
                              std::memory_order_relaxed);
        }
    }

    static std::size_t total() noexcept {
        std::ptrdiff_t sum = 0;
        for (const tally& each : tallies) {
            sum += each.count.load(std::memory_order_relaxed);
        }
        return sum < 0 ? 0 : static_cast<std::size_t>(sum);
    }

private:
    struct alignas(64) tally {
        std::atomic<std::ptrdiff_t> count;
    };

    KEEL_NOINLINE static void add_to_shared(std::ptrdiff_t change) noexcept {
        tallies.back().count.fetch_add(change, std::memory_order_relaxed);
        if (threads.load(std::memory_order_relaxed) < tallies.size() - 1) {
            const std::size_t turn = threads.fetch_add(1, std::memory_order_relaxed);
            mine = turn < tallies.size() - 1 ? &tallies[turn] : nullptr;
        }
    }

    static inline constinit std::array<tally, 64> tallies{};
    static inline constinit std::atomic<std::size_t> threads{0};
    static inline constinit thread_local tally* mine = nullptr;
};

inline constinit object_allocator current_allocator;

inline constexpr std::size_t default_alignment = __STDCPP_DEFAULT_NEW_ALIGNMENT__;

inline void* allocate_memory(std::size_t size, std::size_t alignment) {
    return alignment > default_alignment ? ::operator new(size, std::align_val_t{alignment})
                                         : ::operator new(size);
}

inline void free_memory(void* memory, std::size_t alignment) noexcept {
    if (alignment > default_alignment) {
        ::operator delete(memory, std::align_val_t{alignment});
    } else {
        ::operator delete(memory);
    }
}

inline void* allocate_object(std::size_t size, std::size_t alignment) {
    void* memory = nullptr;
    if (current_allocator.allocate == nullptr) [[likely]] {
        memory = allocate_memory(size, alignment);
    } else {
        memory = current_allocator.allocate(size, alignment);
        expects(memory != nullptr, "keel: the object allocator returned no memory");
    }
    census::add(1);
    return memory;
}

KEEL_NOINLINE inline void free_object(void* memory, std::size_t size,
                                      std::size_t alignment) noexcept {
    census::add(-1);
    if (current_allocator.deallocate == nullptr) [[likely]] {
        free_memory(memory, alignment);
    } else {
        current_allocator.deallocate(memory, size, alignment);
    }
}

} // namespace detail

/// How many objects have been made, by `make`, a catalog or a load, and not yet freed. A plugin
/// that hides its symbols keeps a count, and an allocator, of its own.
[[nodiscard]] inline std::size_t live_objects() noexcept {
    return detail::census::total();
}

/// Replaces the allocator. Call it before other threads use objects. While any object lives it
/// refuses and returns false, as that object would go back to the wrong allocator.
[[nodiscard]] inline bool set_object_allocator(object_allocator allocator) {
    detail::expects((allocator.allocate == nullptr) == (allocator.deallocate == nullptr),
                    "keel: an object allocator needs both of its functions");
    if (live_objects() != 0) {
        return false;
    }
    detail::current_allocator = allocator;
    return true;
}

} // namespace keel::inline KEEL_ABI

// ---- keel/object/counter.hpp

#include <atomic>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

#if defined(KEEL_SINGLE_THREADED)

/// The part of std::atomic that keel uses, on a plain value.
template <class T>
class shared_value {
public:
    constexpr shared_value(T value) noexcept : value_(value) {}

    [[nodiscard]] T load(std::memory_order) const noexcept { return value_; }
    void store(T value, std::memory_order) noexcept { value_ = value; }
    T fetch_add(T amount, std::memory_order) noexcept {
        return std::exchange(value_, value_ + amount);
    }
    T fetch_sub(T amount, std::memory_order) noexcept {
        return std::exchange(value_, value_ - amount);
    }
    bool compare_exchange_strong(T& expected, T desired, std::memory_order) noexcept {
        if (value_ != expected) {
            expected = value_;
            return false;
        }
        value_ = desired;
        return true;
    }

private:
    T value_;
};

#else

template <class T>
using shared_value = std::atomic<T>;

#endif

/// How many owners something has. It starts with one: whoever made it.
class counter {
public:
    /// Relaxed: the caller is an owner already, so nothing can end meanwhile.
    void retain() noexcept { value_.fetch_add(1, std::memory_order_relaxed); }

    /// Whether that was the last owner. Release publishes this owner's writes, and acquire shows
    /// everyone's to the one who goes on to destroy.
    [[nodiscard]] bool release() noexcept {
        return value_.fetch_sub(1, std::memory_order_acq_rel) == 1;
    }

    /// Adds an owner unless the last has left. Acquire: the caller, unlike in `retain`, has no
    /// other link to the writes of owners who have left.
    [[nodiscard]] bool try_retain() noexcept {
        std::uint32_t seen = value_.load(std::memory_order_relaxed);
        while (seen != 0 && seen < ending) {
            if (value_.compare_exchange_strong(seen, seen + 1, std::memory_order_acquire)) {
                return true;
            }
        }
        return false;
    }

    /// Makes the destroyer the one owner, so that handles made in a destructor never reach zero.
    void begin_ending() noexcept { value_.store(ending + 1, std::memory_order_relaxed); }

    [[nodiscard]] bool is_ending() const noexcept {
        return value_.load(std::memory_order_relaxed) >= ending;
    }

    [[nodiscard]] std::uint32_t owners() const noexcept {
        return value_.load(std::memory_order_relaxed) & ~ending;
    }

private:
    static constexpr std::uint32_t ending = 1U << 31U;

    shared_value<std::uint32_t> value_{1};
};

/// Owns one count of a Target, which provides `keel_retain` and `keel_release` for argument
/// lookup. The storage of `ref`, `weak` and `shared_array`.
template <class Target>
class counted_ptr {
public:
    constexpr counted_ptr() noexcept = default;

    /// Takes over a count that the caller holds.
    static counted_ptr adopt(Target* target) noexcept {
        counted_ptr made;
        made.target_ = target;
        return made;
    }

    explicit counted_ptr(Target* target) noexcept : target_(target) {
        if (target_ != nullptr) {
            keel_retain(*target_);
        }
    }

    counted_ptr(const counted_ptr& other) noexcept : counted_ptr(other.target_) {}
    counted_ptr(counted_ptr&& other) noexcept : target_(other.detach()) {}

    /// The old target is released last, so `other` may be this handle, or live inside that target.
    counted_ptr& operator=(counted_ptr other) noexcept {
        std::swap(target_, other.target_);
        return *this;
    }

    ~counted_ptr() {
        if (target_ != nullptr) {
            keel_release(*target_);
        }
    }

    [[nodiscard]] Target* get() const noexcept { return target_; }
    [[nodiscard]] Target* detach() noexcept { return std::exchange(target_, nullptr); }

private:
    Target* target_ = nullptr;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/object/side_block.hpp

#include <atomic>
#include <cstdint>

namespace keel::inline KEEL_ABI {

class any_object;

namespace detail {

/// What few objects need, made on first use. The object and its weak handles own it together, so
/// it outlives the object and can tell them that the object is gone.
class side_block {
public:
    side_block(any_object& target, counter& target_count) noexcept
        : target_(&target), target_count_(&target_count) {}

    /// The object's address, which is only an address once the block has expired.
    [[nodiscard]] const any_object* target() const noexcept { return target_; }

    [[nodiscard]] bool expired() const noexcept {
        return visitors_.load(std::memory_order_acquire) >= closed;
    }

    /// The object with one more count, or null. The count lives in the object, so a visitor signs
    /// in before touching it, and `expire` waits for those inside to leave.
    [[nodiscard]] any_object* lock() noexcept {
        if (expired()) {
            return nullptr;
        }
        // Acquire and release keep the use of the count between signing in and signing out.
        const bool locked = visitors_.fetch_add(1, std::memory_order_acquire) < closed &&
                            target_count_->try_retain();
        visitors_.fetch_sub(1, std::memory_order_release);
        return locked ? target_ : nullptr;
    }

    /// After this, nothing reaches the object through the block.
    void expire() noexcept {
        visitors_.fetch_add(closed, std::memory_order_acq_rel);
        while (visitors_.load(std::memory_order_acquire) != closed) {
            // A visitor is a few instructions from leaving, and no new one stays.
        }
    }

    friend void keel_retain(side_block& block) noexcept { block.owners_.retain(); }

    friend void keel_release(side_block& block) noexcept {
        if (block.owners_.release()) {
            block.destroy();
        }
    }

private:
    KEEL_NOINLINE void destroy() noexcept { delete this; }

    static constexpr std::uint32_t closed = 1U << 31U;

    any_object* target_;
    counter* target_count_;
    counter owners_;
    shared_value<std::uint32_t> visitors_{0};
};

} // namespace detail
} // namespace keel::inline KEEL_ABI

// ---- keel/object/slabs.hpp

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Memory for the objects of one large load. Taken from the heap one by one, they cost a page fault
/// for every few, and those faults are half of the load; a slab is one large page.
///
/// A slab is cut into blocks. Each goes back to the system with its last object, so an object that
/// outlives its neighbours holds on to one block, not to the slab.
class slabs {
public:
    slabs() = default;
    slabs(const slabs&) = delete;
    slabs& operator=(const slabs&) = delete;
    ~slabs() { leave_block(); }

    /// Whether slabs are the better way to allocate this many bytes of objects.
    static bool suit(std::uint64_t total_size) noexcept {
        return can_discard_pages && total_size >= 2 * large_page_size;
    }

    static constexpr bool can_hold(std::size_t size) noexcept { return size <= block_size / 32; }

    void* allocate(std::size_t size, std::size_t alignment) {
        std::size_t start = (used_ + alignment - 1) & ~(alignment - 1);
        if (current_ == nullptr || start + size > block_end_) [[unlikely]] {
            next_block();
            start = (used_ + alignment - 1) & ~(alignment - 1);
        }
        used_ = start + size;
        current_->objects[start / block_size].retain();
        return reinterpret_cast<std::byte*>(current_) + start;
    }

    /// `inside` is any address in the object, which has been destroyed.
    KEEL_NOINLINE static void release(const void* inside) noexcept {
        const std::size_t offset = reinterpret_cast<std::uintptr_t>(inside) % large_page_size;
        auto* const slab = reinterpret_cast<header*>(
            const_cast<std::byte*>(static_cast<const std::byte*>(inside)) - offset);
        release_block(*slab, offset / block_size);
    }

private:
    static constexpr std::size_t block_size = std::size_t{64} << 10U;

    /// A block's first count is the allocator's, until it moves on. `blocks` counts those in use.
    struct header {
        counter blocks;
        std::array<counter, large_page_size / block_size> objects;
    };

    static void release_slab(header& slab) noexcept {
        if (slab.blocks.release()) {
            free_memory(&slab, large_page_size);
        }
    }

    static void release_block(header& slab, std::size_t block) noexcept {
        if (slab.objects[block].release()) {
            if (block != 0) { // the first has the header
                discard_pages(reinterpret_cast<std::byte*>(&slab) + (block * block_size),
                              block_size);
            }
            release_slab(slab);
        }
    }

    void leave_block() noexcept {
        if (current_ != nullptr) {
            discard_pages(reinterpret_cast<std::byte*>(current_) + block_end_,
                          large_page_size - block_end_);
            release_block(*std::exchange(current_, nullptr), (block_end_ / block_size) - 1);
        }
    }

    KEEL_NOINLINE void next_block() {
        if (current_ != nullptr && block_end_ != large_page_size) {
            current_->blocks.retain();
            release_block(*current_, (block_end_ / block_size) - 1);
            used_ = block_end_;
            block_end_ += block_size;
            return;
        }
        leave_block();
        void* const memory = allocate_memory(large_page_size, large_page_size);
        expect_to_fill(memory, large_page_size);
        current_ = ::new (memory) header;
        used_ = sizeof(header);
        block_end_ = block_size;
    }

    header* current_ = nullptr;
    // Offsets in the current slab.
    std::size_t used_ = 0;
    std::size_t block_end_ = 0;
};

KEEL_NOINLINE inline void* allocate_slab_object(slabs& bulk, std::size_t size,
                                                std::size_t alignment) {
    void* const memory = bulk.allocate(size, alignment);
    census::add(1);
    return memory;
}

inline void free_slab_object(const void* inside) noexcept {
    census::add(-1);
    slabs::release(inside);
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/object/type_info.hpp

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace keel::inline KEEL_ABI {

class any_object;
class type_info;

namespace detail {

/// A class or facet that an object is. The id stands beside the pointer to spare a cast a load.
struct ancestor {
    std::uint64_t id = 0;
    const type_identity* identity = nullptr;

    /// Whether this is `wanted`. Inside one module the two comparisons agree, so the branch is
    /// always predicted and the caller may use the answer without branching.
    [[nodiscard]] bool is(const type_identity& wanted) const noexcept {
        const bool same_address = identity == &wanted;
        if (same_address != (id == wanted.id)) [[unlikely]] {
            return is_copy_of(wanted);
        }
        return hidden_from_optimiser(identity) == &wanted;
    }

private:
    /// Makes the caller branch on a comparison of its own, not on a flag kept from the one above. A
    /// wrong guess at that branch is then found two cycles sooner.
    static const type_identity* hidden_from_optimiser(const type_identity* pointer) noexcept {
#if defined(__GNUC__)
        __asm__("" : "+r"(pointer));
#endif
        return pointer;
    }

    [[nodiscard]] KEEL_NOINLINE bool is_copy_of(const type_identity& wanted) const noexcept {
        return *identity == wanted;
    }
};

struct facet_entry {
    ancestor facet;
    /// A function, because the offset of a virtual base is not a constant.
    void* (*locate)(any_object*) noexcept = nullptr;
    /// The depth of the class that brings the facet in.
    std::uint32_t depth = 0;
};

inline constexpr facet_entry no_facets{};

/// One of 16 bits, which stands for the facet in a filter.
constexpr std::uint16_t filter_bit(std::uint64_t id) noexcept {
    return static_cast<std::uint16_t>(1U << (id >> 60U));
}

/// A perfect hash of a class's facets: some run of the bits of their ids tells them all apart.
struct facet_table {
    const facet_entry* entries = &no_facets;
    std::uint32_t shift = 0;
    std::uint32_t mask = 0;
    /// The `filter_bit` of each facet.
    std::uint16_t filter = 0;

    [[nodiscard]] const facet_entry* find(const type_identity& facet) const noexcept {
        const facet_entry& entry = entries[(facet.id >> shift) & mask];
        return entry.facet.is(facet) ? &entry : nullptr;
    }
};

/// How many ancestors a type_info holds in itself. Deeper ones cost a cast one more load.
inline constexpr std::size_t inline_depth = 12;

/// What casts read.
struct cast_tables {
    facet_table facets;
    std::array<ancestor, inline_depth> shallow; // the class at depth 1 first; empty past `depth`
    const ancestor* deep = nullptr;             // continues `shallow`
    std::size_t depth = 0;

    [[nodiscard]] bool has_class(const type_identity& wanted, std::size_t at) const noexcept {
        if (at <= inline_depth) {
            return at == 0 || shallow[at - 1].is(wanted);
        }
        return at <= depth && deep[at - inline_depth - 1].is(wanted);
    }
};

} // namespace detail

/// The identity and ancestry of an object class or a facet. There is one for each class, made at
/// compile time; `type_of` finds it. Compare them with `==`: a plugin has copies of its own.
class type_info {
public:
    constexpr type_info(const detail::type_identity& identity, const detail::cast_tables& tables,
                        std::span<const type_info* const> bases, bool is_facet) noexcept
        : tables_(tables), identity_(&identity), name_(detail::unqualified(identity.name)),
          bases_(bases), is_facet_(is_facet) {}

    type_info(const type_info&) = delete;
    type_info& operator=(const type_info&) = delete;

    /// The name without namespaces: `Door`.
    [[nodiscard]] constexpr std::string_view name() const noexcept { return name_; }

    /// The name as this compiler spells it: `game::Door`.
    [[nodiscard]] constexpr std::string_view qualified_name() const noexcept {
        return identity_->name;
    }

    /// A hash of the qualified name and the parent's id. It is the same in every plugin.
    [[nodiscard]] constexpr std::uint64_t id() const noexcept { return identity_->id; }

    [[nodiscard]] constexpr bool is_facet() const noexcept { return is_facet_; }

    /// The direct bases: the parent first, then the facets.
    [[nodiscard]] constexpr std::span<const type_info* const> bases() const noexcept {
        return bases_;
    }

    /// Null for `any_object` and for facets.
    [[nodiscard]] constexpr const type_info* parent() const noexcept {
        return is_facet_ || bases_.empty() ? nullptr : bases_.front();
    }

    /// The length of the longest chain of bases: 0 for `any_object`, 1 for a class just below it.
    [[nodiscard]] constexpr std::size_t depth() const noexcept { return tables_.depth; }

    /// Whether this is `other` or derives from it. Constant time.
    [[nodiscard]] bool is_a(const type_info& other) const noexcept {
        if (other.is_facet_) {
            return tables_.facets.find(*other.identity_) != nullptr;
        }
        return !is_facet_ && tables_.has_class(*other.identity_, other.depth());
    }

    friend bool operator==(const type_info& left, const type_info& right) noexcept {
        return *left.identity_ == *right.identity_;
    }

    friend constexpr const detail::cast_tables& keel_cast_tables(const type_info& type) noexcept {
        return type.tables_;
    }

private:
    detail::cast_tables tables_;
    const detail::type_identity* identity_;
    std::string_view name_;
    std::span<const type_info* const> bases_;
    bool is_facet_;
};

} // namespace keel::inline KEEL_ABI

// ---- keel/object/any_object.hpp

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>

namespace keel::inline KEEL_ABI {
namespace detail {

inline constexpr type_identity any_object_identity{"keel::any_object"};
inline constexpr type_info any_object_type{any_object_identity, {}, {}, false};

/// All that keel keeps in an object.
struct object_state {
    const type_info* type = &any_object_type;
    shared_value<side_block*> side{nullptr};
    counter count;
    /// A copy of the type's, in what would be padding. Most casts to a facet that fail end here.
    std::uint16_t facet_filter = 0;
    bool is_in_slab = false;

    void set_type(const type_info& current) noexcept {
        type = &current;
        facet_filter = keel_cast_tables(current).facets.filter;
    }

    /// Expires the weak handles. No other thread can be adding the block by now.
    void cut_ties() noexcept {
        if (side_block* const block = side.load(std::memory_order_acquire)) [[unlikely]] {
            side.store(nullptr, std::memory_order_relaxed);
            block->expire();
            keel_release(*block);
        }
    }

    /// There is work here only for an object that `make` did not create, or for a mistake.
    void end() noexcept {
        if (side.load(std::memory_order_relaxed) != nullptr || count.owners() != 1) [[unlikely]] {
            end_with_handles();
        }
    }

private:
    KEEL_NOINLINE void end_with_handles() noexcept {
        cut_ties();
        expects(count.owners() == 1, "keel: an object was destroyed while a ref still points at "
                                     "it; a ref must not outlive a stack object or a destructor");
    }
};

} // namespace detail

/// The root of every object class. Derive from `keel::object`, not from this.
///
/// The count starts at one and `make` adopts it. So a `ref` to an object on the stack, or to `this`
/// in a constructor, adds to a count that never falls to zero, and frees nothing.
class any_object {
public:
    /// Runs once after a load has filled every object of the file; in a tree, children first.
    virtual void on_loaded() {}

    static void* operator new(std::size_t) = delete;   // keel: create objects with keel::make<T>()
    static void* operator new[](std::size_t) = delete; // keel: create objects with keel::make<T>()

    friend detail::object_state& keel_state(const any_object& target) noexcept {
        return target.keel_state_;
    }

    friend void keel_delete(const any_object& target) noexcept {
        if (target.keel_state_.is_in_slab) [[unlikely]] {
            target.keel_delete_from_slab();
        } else {
            delete &target;
        }
    }

protected:
    any_object() = default;

    /// A copy is a new object, with its own count and no weak handles.
    any_object(const any_object&) noexcept {}
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns nothing
    any_object& operator=(const any_object&) noexcept { return *this; }

    virtual ~any_object() { keel_state_.end(); }

    static void operator delete(void* memory, std::size_t size) noexcept {
        detail::free_object(memory, size, detail::default_alignment);
    }
    static void operator delete(void* memory, std::size_t size, std::align_val_t align) noexcept {
        detail::free_object(memory, size, static_cast<std::size_t>(align));
    }

private:
    /// Virtual, so that like the destructor it runs in the module that counted the object.
    KEEL_NOINLINE virtual void keel_delete_from_slab() const noexcept {
        this->~any_object();
        detail::free_slab_object(this);
    }

    mutable detail::object_state keel_state_;
};

namespace detail {

/// The root of every facet. A virtual base, so an object has one however many facets it has.
class keel_any_facet {
public:
    virtual ~keel_any_facet() = default;

    /// The object that this facet is part of. Null before that object's construction begins, and
    /// in a class that is no object, such as a mock.
    [[nodiscard]] virtual const any_object* keel_owner() const noexcept { return nullptr; }
};

} // namespace detail
} // namespace keel::inline KEEL_ABI

// ---- keel/object/ancestry.hpp

#include <type_traits>

// What the compiler knows of a class's bases.

namespace keel::inline KEEL_ABI::detail {

template <class T>
concept object_class = std::is_base_of_v<any_object, T>;

template <class T>
concept facet_class = std::is_base_of_v<keel_any_facet, T> && !object_class<T>;

template <class T>
concept keel_class = object_class<T> || facet_class<T>;

/// The arguments of `object<Self, Bases...>` or `facet<Self, Bases...>`, sorted by role.
template <class Self, class... Bases>
struct declaration {
    using self = Self;
    using parents = joined<kept_if<object_class<Bases>, Bases>...>;
    using facets = joined<kept_if<facet_class<Bases>, Bases>...>;
    using data = joined<kept_if<!keel_class<Bases>, Bases>...>;
    using parent = type_at<0, joined<parents, type_list<any_object>>>;
};

/// Whether T names itself in an `object` or `facet` base, and so has a type of its own.
template <class T>
concept declared =
    std::is_same_v<T, any_object> || std::is_same_v<typename T::keel_declaration::self, T>;

/// True, or the one message for a class that keel would take for another.
template <class T>
constexpr bool require_declared() noexcept {
    if constexpr (!requires { sizeof(T); }) {
        static_assert(always_false<T>, "keel: this class is incomplete here; include its header");
    } else if constexpr (object_class<T>) {
        static_assert(declared<T>, "keel: this class derives from a keel object directly; write "
                                   "class X : public keel::object<X, Parent>");
    } else if constexpr (facet_class<T>) {
        static_assert(declared<T>, "keel: this class derives from a facet directly; write "
                                   "class X : public keel::facet<X, Base>");
    } else {
        static_assert(always_false<T>, "keel: this type is neither an object nor a facet; write "
                                       "class X : public keel::object<X>");
    }
    return declared<T>;
}

template <class T>
using parent_of = typename T::keel_declaration::parent;

template <class T>
using direct_facets_of = typename T::keel_declaration::facets;

template <class T>
struct ancestry;

/// T and every class and facet that it is, but for `any_object`: each once, after its own bases,
/// and the parent's line before the facets'.
template <class T>
using lineage_of = typename ancestry<T>::lineage;

template <class... Facets>
merged<lineage_of<Facets>...> merge_lineages(type_list<Facets...>);

template <class T>
struct ancestry {
    using inherited = lineage_of<parent_of<T>>;
    using facet_lineage = decltype(detail::merge_lineages(direct_facets_of<T>{}));
    using lineage = joined<decltype(inherited{} | facet_lineage{}), type_list<T>>;
};

template <>
struct ancestry<any_object> {
    using lineage = type_list<>;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/object/type_tables.hpp

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// Builds each class's type_info, at compile time, from those of its bases.

namespace keel::inline KEEL_ABI::detail {

template <class T>
constexpr type_info make_type_info() noexcept;

template <class T>
inline constexpr type_info own_type = make_type_info<T>();

template <class T>
constexpr const type_info& type_info_of() noexcept {
    if constexpr (std::is_same_v<T, any_object>) {
        return any_object_type;
    } else {
        return own_type<T>;
    }
}

template <class T>
inline constexpr type_identity class_identity{type_name<T>, type_info_of<parent_of<T>>().id()};

template <class T>
inline constexpr ancestor as_ancestor{class_identity<T>.id, &class_identity<T>};

template <class... Bases>
inline constexpr std::array<const type_info*, sizeof...(Bases)> base_types{
    &type_info_of<Bases>()...};

template <class T>
inline constexpr const cast_tables& parent_tables = keel_cast_tables(type_info_of<parent_of<T>>());

/// The ancestors of T that do not fit in its type_info.
template <class T>
inline constexpr auto deep_ancestors = [] {
    std::array<ancestor, parent_tables<T>.depth + 1 - inline_depth> deep{};
    for (std::size_t index = 0; index + 1 < deep.size(); ++index) {
        deep[index] = parent_tables<T>.deep[index];
    }
    deep.back() = as_ancestor<T>;
    return deep;
}();

template <class Class, class Facet>
void* locate_facet(any_object* target) noexcept {
    return __builtin_addressof(static_cast<Facet&>(static_cast<Class&>(*target)));
}

/// The entry of Facet in T. It goes through the first class to have the facet, so that all which
/// derive from that class share one function, and a processor can predict the call.
template <class T, class Facet>
constexpr facet_entry make_facet_entry() noexcept {
    if constexpr (facet_class<T>) {
        return {as_ancestor<Facet>};
    } else if constexpr (std::is_base_of_v<Facet, parent_of<T>>) {
        return make_facet_entry<parent_of<T>, Facet>();
    } else {
        return {as_ancestor<Facet>, &locate_facet<T, Facet>,
                static_cast<std::uint32_t>(parent_tables<T>.depth + 1)};
    }
}

template <class T, class... Facets>
constexpr auto make_facet_entries(type_list<Facets...>) noexcept {
    return std::array{make_facet_entry<T, Facets>()...};
}

template <class... Lineage>
joined<kept_if<facet_class<Lineage>, Lineage>...> facets_among(type_list<Lineage...>);

/// The smallest table, and the bits to index it by, in which no two of the facets meet.
constexpr facet_table find_perfect_hash(std::span<const facet_entry> facets) noexcept {
    for (std::uint32_t bits = 0;; ++bits) {
        const std::uint32_t mask = (1U << bits) - 1;
        for (std::uint32_t shift = 0; mask + 1 >= facets.size() && shift + bits < 64; ++shift) {
            bool apart = true;
            for (std::size_t left = 0; apart && left < facets.size(); ++left) {
                for (std::size_t right = 0; apart && right < left; ++right) {
                    apart =
                        (((facets[left].facet.id ^ facets[right].facet.id) >> shift) & mask) != 0;
                }
            }
            if (apart) {
                return {nullptr, shift, mask};
            }
        }
    }
}

template <class T>
struct hashed_facets {
    static constexpr auto facets =
        make_facet_entries<T>(decltype(detail::facets_among(lineage_of<T>{})){});
    static constexpr facet_table hash = find_perfect_hash(facets);
    static constexpr auto entries = [] {
        std::array<facet_entry, hash.mask + 1> placed{};
        for (const facet_entry& entry : facets) {
            placed[(entry.facet.id >> hash.shift) & hash.mask] = entry;
        }
        return placed;
    }();
    static constexpr facet_table table = [] {
        facet_table made{entries.data(), hash.shift, hash.mask};
        for (const facet_entry& entry : facets) {
            made.filter |= filter_bit(entry.facet.id);
        }
        return made;
    }();
};

template <class T, class... Facets>
constexpr type_info make_facet_type(type_list<Facets...>) noexcept {
    cast_tables tables{};
    tables.facets = hashed_facets<T>::table;
    for (const type_info* const base : base_types<Facets...>) {
        tables.depth = base->depth() < tables.depth ? tables.depth : base->depth() + 1;
    }
    return {class_identity<T>, tables, base_types<Facets...>, true};
}

template <class T, class... Facets>
constexpr type_info make_object_type(type_list<Facets...>) noexcept {
    cast_tables tables = parent_tables<T>;
    if constexpr (parent_tables<T>.depth < inline_depth) {
        tables.shallow[tables.depth] = as_ancestor<T>;
    } else {
        tables.deep = deep_ancestors<T>.data();
    }
    ++tables.depth;
    if constexpr (sizeof...(Facets) != 0) {
        tables.facets = hashed_facets<T>::table;
    }
    return {class_identity<T>, tables, base_types<parent_of<T>, Facets...>, false};
}

template <class T>
constexpr type_info make_type_info() noexcept {
    if constexpr (facet_class<T>) {
        return make_facet_type<T>(direct_facets_of<T>{});
    } else {
        return make_object_type<T>(direct_facets_of<T>{});
    }
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/object/cast.hpp

#include <type_traits>

// Type tests and casts on pointers and references, each in constant time. ref.hpp adds the same
// names for handles.

namespace keel::inline KEEL_ABI {
namespace detail {

/// The object that `part` is, or is a facet of. Callers put constness back.
template <class T>
any_object* root_of(T* part) noexcept {
    if constexpr (facet_class<T>) {
        return part == nullptr ? nullptr : const_cast<any_object*>(part->keel_owner());
    } else {
        static_assert(require_declared<std::remove_cv_t<T>>());
        return const_cast<any_object*>(static_cast<const any_object*>(part));
    }
}

inline const cast_tables& tables_of(const any_object& target) noexcept {
    return keel_cast_tables(*keel_state(target).type);
}

template <class Facet>
const facet_entry* find_facet(const any_object& target) noexcept {
    return (keel_state(target).facet_filter & filter_bit(class_identity<Facet>.id)) != 0
               ? tables_of(target).facets.find(class_identity<Facet>)
               : nullptr;
}

template <class T>
bool object_is(const any_object& target) noexcept {
    if constexpr (!require_declared<T>() || std::is_same_v<T, any_object>) {
        return true;
    } else if constexpr (facet_class<T>) {
        return find_facet<T>(target) != nullptr;
    } else {
        return tables_of(target).has_class(class_identity<T>, own_type<T>.depth());
    }
}

/// Spares the caller a second test for null.
template <class T>
T* never_null(T* pointer) noexcept {
#if defined(__GNUC__)
    if (pointer == nullptr) {
        __builtin_unreachable();
    }
#endif
    return pointer;
}

/// `target` as a T, or null if it is none.
template <class T>
T* find_part(any_object* target) noexcept {
    using plain = std::remove_cv_t<T>;
    if constexpr (!require_declared<plain>()) {
        return nullptr;
    } else if constexpr (facet_class<T>) {
        const facet_entry* const entry = target == nullptr ? nullptr : find_facet<plain>(*target);
        return entry == nullptr ? nullptr : never_null(static_cast<T*>(entry->locate(target)));
    } else {
        return target != nullptr && object_is<plain>(*target) ? static_cast<T*>(target) : nullptr;
    }
}

/// `target` as the T that it is known to be.
template <class T>
T* known_part(any_object* target) noexcept {
    if constexpr (object_class<T>) {
        return static_cast<T*>(target);
    } else {
        return find_part<T>(target);
    }
}

} // namespace detail

/// The type of the class T.
template <class T>
[[nodiscard]] constexpr const type_info& type_of() noexcept {
    if constexpr (detail::require_declared<std::remove_cv_t<T>>()) {
        return detail::type_info_of<std::remove_cv_t<T>>();
    } else {
        return detail::any_object_type;
    }
}

/// The class of an object, given it or one of its facets. As with `typeid`, inside a constructor or
/// destructor it is the class that is running.
template <detail::keel_class T>
[[nodiscard]] const type_info& type_of(const T& part) {
    const any_object* const target = detail::root_of(&part);
    detail::expects(target != nullptr, "keel: type_of needs a facet that is part of an object");
    return *keel_state(*target).type;
}

/// `source` as a T, or null if it is null or no T. It goes down, up, and across to and from facets.
///
///     if (Usable* usable = keel::cast<Usable>(spatial)) { usable->use(); }
template <class T, class From>
[[nodiscard]] detail::const_like<From, T>* cast(From* source) noexcept {
    if constexpr (std::is_base_of_v<T, From>) {
        static_assert(detail::require_declared<std::remove_cv_t<T>>());
        return source;
    } else {
        return detail::find_part<T>(detail::root_of(source));
    }
}

/// Whether `source` is a T or derives from one. False for null.
template <class T, class From>
[[nodiscard]] bool is(From* source) noexcept {
    if constexpr (std::is_base_of_v<T, From>) {
        return keel::cast<T>(source) != nullptr;
    } else {
        const any_object* const target = detail::root_of(source);
        return target != nullptr && detail::object_is<std::remove_cv_t<T>>(*target);
    }
}

template <class T, detail::keel_class From>
[[nodiscard]] bool is(const From& source) noexcept {
    return keel::is<T>(&source);
}

/// Whether the class of `source` is T itself. False for null.
template <class T, class From>
[[nodiscard]] bool is_exactly(From* source) noexcept {
    const any_object* const target = detail::root_of(source);
    return target != nullptr && *keel_state(*target).type == type_of<T>();
}

template <class T, detail::keel_class From>
[[nodiscard]] bool is_exactly(const From& source) noexcept {
    return keel::is_exactly<T>(&source);
}

/// `cast` for a source known to be a T or null. Only builds without NDEBUG test that.
template <class T, class From>
[[nodiscard]] detail::const_like<From, T>* unchecked_cast(From* source) {
#if !defined(NDEBUG)
    detail::expects(source == nullptr || keel::is<T>(source),
                    "keel: unchecked_cast to a class that the object is not; use keel::cast");
#endif
    if constexpr (std::is_base_of_v<T, From>) {
        return source;
    } else {
        return detail::known_part<T>(detail::root_of(source));
    }
}

template <class T, detail::keel_class From>
[[nodiscard]] detail::const_like<From, T>& unchecked_cast(From& source) {
    return *keel::unchecked_cast<T>(&source);
}

} // namespace keel::inline KEEL_ABI

// ---- keel/object/lifetime.hpp

#include <atomic>

// What happens between an object's last release and its destructor.

namespace keel::inline KEEL_ABI {
namespace detail {

/// Destructors nest to this depth, so that in any real scene a child's destructor may still look
/// at its parent. Deeper objects wait in a queue, so that a long chain cannot overflow the stack.
inline constexpr int nested_destruction_limit = 100;

/// One thread's destructions in progress.
class teardown {
public:
    KEEL_NOINLINE static void destroy(any_object& target) noexcept {
        object_state& state = keel_state(target);
        state.count.begin_ending();
        state.cut_ties();
        if (depth == nested_destruction_limit) [[unlikely]] {
            // The side pointer is free now, and links the queue without allocating.
            state.side.store(reinterpret_cast<side_block*>(waiting), std::memory_order_relaxed);
            waiting = &target;
            return;
        }
        ++depth;
        keel_delete(target);
        while (waiting != nullptr) [[unlikely]] {
            any_object& next = *waiting;
            shared_value<side_block*>& link = keel_state(next).side;
            waiting = reinterpret_cast<any_object*>(link.load(std::memory_order_relaxed));
            link.store(nullptr, std::memory_order_relaxed);
            keel_delete(next);
        }
        --depth;
    }

private:
    static inline constinit thread_local int depth = 0;
    static inline constinit thread_local any_object* waiting = nullptr;
};

/// The object's side block, made if need be. Null once its destruction has begun.
inline side_block* side_block_of(any_object& target) {
    object_state& state = keel_state(target);
    if (state.count.is_ending()) {
        return nullptr;
    }
    // Acquire and release: whichever thread's block wins, the other sees it whole.
    side_block* block = state.side.load(std::memory_order_acquire);
    if (block == nullptr) {
        auto* const made = new side_block(target, state.count);
        if (state.side.compare_exchange_strong(block, made, std::memory_order_acq_rel)) {
            return made;
        }
        delete made;
    }
    return block;
}

} // namespace detail

inline void keel_retain(any_object& target) noexcept {
    keel_state(target).count.retain();
}

inline void keel_release(any_object& target) noexcept {
    if (keel_state(target).count.release()) {
        detail::teardown::destroy(target);
    }
}

} // namespace keel::inline KEEL_ABI

// ---- keel/object/ref.hpp

#include <compare>
#include <cstddef>
#include <string_view> // the cheapest header that declares std::hash
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

using object_ptr = counted_ptr<any_object>;

/// Lets keel reach the untyped pointer inside a handle.
struct handles {
    template <class Handle>
    static auto& pointer(Handle& handle) noexcept {
        return handle.pointer_;
    }

    template <class Handle, class Pointer>
    static Handle wrap(Pointer pointer) noexcept {
        Handle handle;
        handle.pointer_ = std::move(pointer);
        return handle;
    }
};

} // namespace detail

/// Shares the ownership of an object, through its class, a base or a facet. It is one pointer and
/// reads like std::shared_ptr. T may be incomplete wherever the object itself is not reached.
template <class T>
class ref {
public:
    using element_type = T;

    constexpr ref() noexcept = default;
    constexpr ref(std::nullptr_t) noexcept {}

    /// The count is in the object, so any pointer to a live one will do, `this` included.
    template <class From>
        requires std::is_convertible_v<From*, T*>
    ref(From* target) noexcept : pointer_(detail::root_of(target)) {}

    template <class From>
        requires std::is_convertible_v<From*, T*>
    ref(const ref<From>& other) noexcept : pointer_(detail::handles::pointer(other)) {}

    template <class From>
        requires std::is_convertible_v<From*, T*>
    ref(ref<From>&& other) noexcept : pointer_(std::move(detail::handles::pointer(other))) {}

    [[nodiscard]] T* get() const noexcept { return detail::known_part<T>(pointer_.get()); }
    T& operator*() const noexcept { return *get(); }
    T* operator->() const noexcept { return get(); }
    explicit operator bool() const noexcept { return pointer_.get() != nullptr; }

    [[nodiscard]] long use_count() const noexcept {
        return *this ? static_cast<long>(keel_state(*pointer_.get()).count.owners()) : 0;
    }

    void reset(ref replacement = nullptr) noexcept { *this = std::move(replacement); }
    void swap(ref& other) noexcept { std::swap(pointer_, other.pointer_); }

    /// Empties the handle and hands its count to the caller, to pass through C code as a plain
    /// pointer. `keel::adopt` takes it back.
    [[nodiscard]] T* detach() noexcept { return detail::known_part<T>(pointer_.detach()); }

    /// Handles are equal if they reach one object, whatever their types.
    template <class Other>
    bool operator==(const ref<Other>& other) const noexcept {
        return pointer_.get() == detail::handles::pointer(other).get();
    }

    template <class Other>
    bool operator==(Other* other) const noexcept {
        return pointer_.get() == detail::root_of(other);
    }

    bool operator==(std::nullptr_t) const noexcept { return !*this; }

    /// By address, so the order differs from run to run.
    template <class Other>
    std::strong_ordering operator<=>(const ref<Other>& other) const noexcept {
        return std::compare_three_way{}(pointer_.get(), detail::handles::pointer(other).get());
    }

private:
    friend detail::handles;

    detail::object_ptr pointer_;
};

template <class T>
ref(T*) -> ref<T>;

/// Takes back the count that `ref::detach` gave out.
template <class T>
[[nodiscard]] ref<T> adopt(T* target) noexcept {
    return detail::handles::wrap<ref<T>>(detail::object_ptr::adopt(detail::root_of(target)));
}

template <class T, class From>
[[nodiscard]] bool is(const ref<From>& source) noexcept {
    return keel::is<T>(detail::handles::pointer(source).get());
}

template <class T, class From>
[[nodiscard]] bool is_exactly(const ref<From>& source) noexcept {
    return keel::is_exactly<T>(detail::handles::pointer(source).get());
}

/// A handle to the same object as a T, or an empty one.
template <class T, class From>
[[nodiscard]] ref<detail::const_like<From, T>> cast(const ref<From>& source) noexcept {
    using made = ref<detail::const_like<From, T>>;
    return keel::is<T>(source) ? detail::handles::wrap<made>(detail::handles::pointer(source))
                               : made{};
}

template <class T, class From>
[[nodiscard]] ref<detail::const_like<From, T>> unchecked_cast(const ref<From>& source) {
    return keel::unchecked_cast<T>(detail::handles::pointer(source).get());
}

} // namespace keel::inline KEEL_ABI

template <class T>
struct std::hash<keel::ref<T>> {
    std::size_t operator()(const keel::ref<T>& handle) const noexcept {
        return std::hash<const void*>{}(keel::detail::handles::pointer(handle).get());
    }
};

// ---- keel/object/make.hpp

#include <cstddef>
#include <new>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

template <class T>
constexpr bool require_makeable() noexcept {
    static_assert(require_declared<std::remove_cv_t<T>>());
    static_assert(!facet_class<T>, "keel: a facet cannot be made alone; make a class that has it");
    static_assert(
        !requires { T::operator new(sizeof(T)); } &&
            !requires(void* memory) { T::operator delete(memory); },
        "keel: an object class cannot have its own operator new or delete; use "
        "keel::set_object_allocator");
    return true;
}

/// The memory for one object, which goes back if the constructor throws.
class object_memory {
public:
    /// It comes from `bulk`, if there is one and the user has not chosen an allocator.
    object_memory(std::size_t size, std::size_t alignment, slabs* bulk = nullptr)
        : size_(size), alignment_(alignment > default_alignment ? alignment : default_alignment),
          is_in_slab_(bulk != nullptr && slabs::can_hold(size) &&
                      current_allocator.allocate == nullptr),
          address_(is_in_slab_ ? allocate_slab_object(*bulk, size, alignment)
                               : allocate_object(size, alignment_)) {}

    object_memory(const object_memory&) = delete;
    object_memory& operator=(const object_memory&) = delete;

    ~object_memory() {
        if (address_ == nullptr) {
            return;
        }
        if (is_in_slab_) {
            free_slab_object(address_);
        } else {
            free_object(address_, size_, alignment_);
        }
    }

    [[nodiscard]] void* address() const noexcept { return address_; }

    /// Hands the memory over to the object that now lives in it, and gives its first count.
    object_ptr keep(const any_object* made) noexcept {
        address_ = nullptr;
        if (is_in_slab_) {
            keel_state(*made).is_in_slab = true;
        }
        return object_ptr::adopt(const_cast<any_object*>(made));
    }

private:
    std::size_t size_;
    std::size_t alignment_;
    bool is_in_slab_;
    void* address_;
};

} // namespace detail

/// Creates an object and gives its first handle.
template <class T, class... Arguments>
[[nodiscard]] ref<T> make(Arguments&&... arguments) {
    static_assert(detail::require_makeable<T>());
    detail::object_memory memory{sizeof(T), alignof(T)};
    return detail::handles::wrap<ref<T>>(
        memory.keep(::new (memory.address()) T(std::forward<Arguments>(arguments)...)));
}

} // namespace keel::inline KEEL_ABI

// ---- keel/reflect/description.hpp

#include <array>
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

// Finds a type's `describe`, and picks entries out of what it returns.

namespace keel::inline KEEL_ABI::detail {

template <class T>
concept described = requires { describe(tag<T>{}); };

template <class T>
constexpr auto find_description() {
    if constexpr (!described<T>) {
        return members();
    } else if constexpr (is_instance_of<decltype(describe(tag<T>{})), entry_list>) {
        return describe(tag<T>{});
    } else {
        return members(describe(tag<T>{})); // a lone entry needs no keel::members
    }
}

template <class T>
inline constexpr auto description = find_description<T>();

template <class... Entries>
type_list<Entries...> list_entries(const entry_list<Entries...>&);

template <class T>
using entry_types = decltype(detail::list_entries(description<T>));

template <class T, std::size_t Index>
inline constexpr const auto& entry_at = detail::element<Index>(description<T>.entries);

/// Copies of the entries of T whose type is Entry.
template <class T, class Entry>
inline constexpr auto entries_of = []<std::size_t... Index, class... Entries>(
                                       std::index_sequence<Index...>, type_list<Entries...>) {
    std::array<Entry, (std::size_t{0} + ... + std::is_same_v<Entries, Entry>)> found{};
    if constexpr (!found.empty()) {
        std::size_t count = 0;
        const auto take = [&]<class Each>(const Each& entry) {
            if constexpr (std::is_same_v<Each, Entry>) {
                found[count++] = entry;
            }
        };
        (take(entry_at<T, Index>), ...);
    }
    return found;
}(std::make_index_sequence<entry_types<T>::size>{}, entry_types<T>{});

template <template <class...> class Kind, class... Entries>
constexpr std::size_t index_of_kind(type_list<Entries...>) noexcept {
    std::size_t index = 0;
    static_cast<void>(((is_instance_of<Entries, Kind> || (++index, false)) || ...));
    return index;
}

template <class T, template <class...> class Kind>
inline constexpr bool has_entry = index_of_kind<Kind>(entry_types<T>{}) != entry_types<T>::size;

/// The first entry of T that is a `Kind<...>`.
template <class T, template <class...> class Kind>
inline constexpr const auto& entry_of = entry_at<T, index_of_kind<Kind>(entry_types<T>{})>;

template <class T>
inline constexpr bool has_given_name = entry_types<T>::template contains<name_entry>;

/// What files call T. Compilers spell template arguments differently, so those are left out.
template <class T>
KEEL_PER_MODULE inline constexpr std::string_view saved_name = [] {
    if constexpr (has_given_name<T>) {
        return entries_of<T, name_entry>[0].name;
    } else {
        const std::string_view name = unqualified(type_name<T>);
        return name.substr(0, find_unbracketed(name, '<'));
    }
}();

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/reflect/load_context.hpp

#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

namespace keel::inline KEEL_ABI {

/// The things that `keel::constructor` functions may ask for, each found by its exact type. It
/// refers to them and owns none.
///
///     keel::load<Level>(types, "level.keel", {.context = {device, mixer}})
class load_context {
public:
    load_context() = default;

    template <class... Services>
        requires(sizeof...(Services) != 0 &&
                 (!std::is_same_v<std::remove_cv_t<Services>, load_context> && ...))
    load_context(Services&... services)
        : services_{service{&detail::identity_of<std::remove_cv_t<Services>>,
                            std::addressof(services), std::is_const_v<Services>}...} {}

    /// The Service, or null. One that was given as const is found only as const.
    template <class Service>
    [[nodiscard]] Service* find() const noexcept {
        for (const service& each : services_) {
            if (*each.type == detail::identity_of<std::remove_cv_t<Service>> &&
                (std::is_const_v<Service> || !each.is_const)) {
                return static_cast<Service*>(const_cast<void*>(each.address));
            }
        }
        return nullptr;
    }

private:
    struct service {
        const detail::type_identity* type;
        const void* address;
        bool is_const;
    };

    std::vector<service> services_;
};

namespace detail {

template <class T>
concept has_constructor = has_entry<T, constructor_entry>;

template <class T>
using constructor_parameters = parameters_of<decltype(entry_of<T, constructor_entry>.build)>;

/// The name of something that the constructor of T needs and the context lacks, or else empty.
template <has_constructor T>
std::string_view missing_service([[maybe_unused]] const load_context& context) noexcept {
    return [&]<class... Parameters>(type_list<Parameters...>) {
        std::string_view missing;
        ((missing = context.find<std::remove_reference_t<Parameters>>() == nullptr
                        ? type_name<std::remove_cvref_t<Parameters>>
                        : missing),
         ...);
        return missing;
    }(constructor_parameters<T>{});
}

/// Calls the constructor of T. No service may be missing.
template <has_constructor T>
T construct([[maybe_unused]] const load_context& context) {
    return [&]<class... Parameters>(type_list<Parameters...>) -> T {
        constexpr auto& build = entry_of<T, constructor_entry>.build;
        static_assert(
            std::is_same_v<std::invoke_result_t<decltype(build), Parameters...>, T>,
            "keel: a constructor returns its class by value; write return Texture(device)");
        return build(*context.find<std::remove_reference_t<Parameters>>()...);
    }(constructor_parameters<T>{});
}

} // namespace detail
} // namespace keel::inline KEEL_ABI

// ---- keel/codec/class_codec.hpp

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

class encoder;

/// All that can be done to an object of one class without knowing that class.
struct class_codec {
    const type_info* type;
    shape_source form;

    // Null for a class that cannot be made.
    /// The `create_object` of the class's own module, whose allocator will get the memory back.
    object_ptr (*create)(const class_codec& self, const load_context& context,
                         slabs* bulk) = nullptr;
    any_object* (*construct_at)(void* memory, const load_context& context) = nullptr;
    void (*write)(encoder& out, const any_object& source) = nullptr;
    bool (*read)(decoder& in, any_object& target) = nullptr;
    std::size_t size = 0;
    std::size_t alignment = 0;

    /// Null if the constructor needs nothing.
    std::string_view (*missing_service)(const load_context& context) noexcept = nullptr;
    /// Empties the fields that own objects. Null if there are none.
    void (*unlink)(any_object& target) = nullptr;
    bool has_hook = false;

    /// The name of something that `create` needs and the context does not have, or else empty.
    [[nodiscard]] std::string_view lacks(const load_context& context) const noexcept {
        return missing_service == nullptr ? std::string_view{} : missing_service(context);
    }
};

inline object_ptr create_object(const class_codec& codec, const load_context& context,
                                slabs* bulk) {
    object_memory memory{codec.size, codec.alignment, bulk};
    return memory.keep(codec.construct_at(memory.address(), context));
}

KEEL_COLD inline std::string lacks_service(std::string_view name, std::string_view missing) {
    return concatenate("cannot create ", name, ": its constructor needs a ", missing,
                       "; pass one in the context");
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/codec/nesting.hpp

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

inline constexpr std::size_t default_nesting_limit = 1024;

/// Bounds how deeply structs lie inside one another by value. That is the only recursion in a save
/// or a load: objects go through a worklist.
class nesting {
public:
    explicit nesting(std::size_t limit) noexcept : limit_(limit) {}

    [[nodiscard]] bool enter() noexcept { return ++depth_ <= limit_; }
    void leave() noexcept { --depth_; }

    [[nodiscard]] KEEL_COLD std::string complaint(std::string_view name) const {
        return concatenate(name, " is nested more than ", limit_,
                           " deep; raise the nesting limit, or make it a keel::object");
    }

private:
    std::size_t depth_ = 0;
    std::size_t limit_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/object/shared_array.hpp

#include <compare>
#include <cstddef>
#include <initializer_list>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

/// The head of one allocation, with the elements behind it.
struct array_block {
    counter owners;
    std::size_t size = 0;
    std::size_t alignment = 0;
    void* elements = nullptr;
    void (*destroy_elements)(array_block&) noexcept = nullptr; // null where there is nothing to do

    friend void keel_retain(array_block& block) noexcept { block.owners.retain(); }

    friend void keel_release(array_block& block) noexcept {
        if (block.owners.release()) {
            block.destroy();
        }
    }

    KEEL_NOINLINE void destroy() noexcept {
        if (destroy_elements != nullptr) {
            destroy_elements(*this);
        }
        free_memory(this, alignment);
    }
};

using array_ptr = counted_ptr<array_block>;

/// Room for `capacity` elements, none of them made yet.
template <class T>
array_ptr allocate_array(std::size_t capacity) {
    constexpr std::size_t head = (sizeof(array_block) + alignof(T) - 1) / alignof(T) * alignof(T);
    expects(capacity <= (~std::size_t{0} - head) / sizeof(T), "keel: a shared_array is too large");
    void* const memory = allocate_memory(head + (capacity * sizeof(T)), alignof(T));
    auto* const block = ::new (memory) array_block;
    block->alignment = alignof(T);
    block->elements = static_cast<std::byte*>(memory) + head;
    if constexpr (!std::is_trivially_destructible_v<T>) {
        block->destroy_elements = [](array_block& full) noexcept {
            while (full.size != 0) {
                static_cast<T*>(full.elements)[--full.size].~T();
            }
        };
    }
    return array_ptr::adopt(block);
}

/// Makes the next element. The block counts it only once it is whole.
template <class T, class... Arguments>
T& append_element(array_block& block, Arguments&&... arguments) {
    void* const place = static_cast<T*>(block.elements) + block.size;
    T* const made = ::new (place) T(std::forward<Arguments>(arguments)...);
    ++block.size;
    return *made;
}

} // namespace detail

/// An array that never changes, and whose copies share one allocation: for vertices, keyframes and
/// the like. A file holds it once however many fields share it, and they share it again on load.
template <class T>
class shared_array {
public:
    using value_type = T;
    using size_type = std::size_t;
    using iterator = const T*;
    using const_iterator = const T*;

    constexpr shared_array() noexcept = default;

    shared_array(std::initializer_list<T> elements)
        : shared_array(std::span<const T>{elements.begin(), elements.size()}) {}

    /// Copies the elements of a vector, a span or any other sized range.
    template <class Range>
        requires(!std::is_same_v<Range, shared_array>) &&
                requires(const Range& range) { std::size(range), T(*std::begin(range)); }
    explicit shared_array(const Range& elements) {
        if (std::size(elements) != 0) {
            pointer_ = detail::allocate_array<T>(std::size(elements));
            for (const auto& each : elements) {
                detail::append_element<T>(*pointer_.get(), each);
            }
        }
    }

    /// Builds the elements in place: element `index` is `generate(index)`.
    template <class Generator>
        requires std::is_invocable_r_v<T, Generator&, std::size_t>
    shared_array(std::size_t count, Generator generate) {
        if (count != 0) {
            pointer_ = detail::allocate_array<T>(count);
            for (std::size_t index = 0; index < count; ++index) {
                detail::append_element<T>(*pointer_.get(), generate(index));
            }
        }
    }

    [[nodiscard]] const T* data() const noexcept {
        return empty() ? nullptr : static_cast<const T*>(pointer_.get()->elements);
    }
    [[nodiscard]] std::size_t size() const noexcept { return empty() ? 0 : pointer_.get()->size; }
    [[nodiscard]] bool empty() const noexcept { return pointer_.get() == nullptr; }
    [[nodiscard]] const T* begin() const noexcept { return data(); }
    [[nodiscard]] const T* end() const noexcept { return data() + size(); }

    const T& operator[](std::size_t index) const noexcept {
        return static_cast<const T*>(pointer_.get()->elements)[index];
    }

    [[nodiscard]] long use_count() const noexcept {
        return empty() ? 0 : static_cast<long>(pointer_.get()->owners.owners());
    }

    void reset() noexcept { pointer_ = {}; }

    /// As with the other handles, arrays are equal if they are the same array.
    bool operator==(const shared_array& other) const noexcept {
        return pointer_.get() == other.pointer_.get();
    }

    std::strong_ordering operator<=>(const shared_array& other) const noexcept {
        return std::compare_three_way{}(pointer_.get(), other.pointer_.get());
    }

private:
    friend detail::handles;

    detail::array_ptr pointer_;
};

template <class Range>
shared_array(const Range&) -> shared_array<typename Range::value_type>;

} // namespace keel::inline KEEL_ABI

template <class T>
struct std::hash<keel::shared_array<T>> {
    std::size_t operator()(const keel::shared_array<T>& handle) const noexcept {
        return std::hash<const void*>{}(keel::detail::handles::pointer(handle).get());
    }
};

// ---- keel/object/weak.hpp

#include <compare>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

using weak_ptr = counted_ptr<side_block>;

inline weak_ptr observe(any_object* target) {
    return weak_ptr{target == nullptr ? nullptr : side_block_of(*target)};
}

} // namespace detail

/// Knows an object without keeping it alive. It is one pointer and reads like std::weak_ptr. It
/// expires before the object's first destructor runs, and does not hold on to the object's memory.
template <class T>
class weak {
public:
    using element_type = T;

    constexpr weak() noexcept = default;
    constexpr weak(std::nullptr_t) noexcept {}

    template <class From>
        requires std::is_convertible_v<From*, T*>
    weak(From* target) : pointer_(detail::observe(detail::root_of(target))) {}

    template <class From>
        requires std::is_convertible_v<From*, T*>
    weak(const ref<From>& target)
        : pointer_(detail::observe(detail::handles::pointer(target).get())) {}

    template <class From>
        requires std::is_convertible_v<From*, T*>
    weak(const weak<From>& other) noexcept : pointer_(detail::handles::pointer(other)) {}

    /// The object, or an empty handle. Safe while another thread drops the last `ref`.
    [[nodiscard]] ref<T> lock() const noexcept {
        detail::side_block* const block = pointer_.get();
        return detail::handles::wrap<ref<T>>(
            detail::object_ptr::adopt(block == nullptr ? nullptr : block->lock()));
    }

    [[nodiscard]] bool expired() const noexcept {
        return pointer_.get() == nullptr || pointer_.get()->expired();
    }

    [[nodiscard]] long use_count() const noexcept {
        const ref<T> held = lock();
        return held ? held.use_count() - 1 : 0;
    }

    void reset() noexcept { pointer_ = {}; }
    void swap(weak& other) noexcept { std::swap(pointer_, other.pointer_); }

    /// Equality, order and hash stay the same when the object dies, so a weak handle is a sound
    /// key.
    template <class Other>
    bool operator==(const weak<Other>& other) const noexcept {
        return pointer_.get() == detail::handles::pointer(other).get();
    }

    template <class Other>
    std::strong_ordering operator<=>(const weak<Other>& other) const noexcept {
        return std::compare_three_way{}(pointer_.get(), detail::handles::pointer(other).get());
    }

private:
    friend detail::handles;

    detail::weak_ptr pointer_;
};

template <class T>
weak(T*) -> weak<T>;

template <class T>
weak(ref<T>) -> weak<T>;

} // namespace keel::inline KEEL_ABI

template <class T>
struct std::hash<keel::weak<T>> {
    std::size_t operator()(const keel::weak<T>& handle) const noexcept {
        return std::hash<const void*>{}(keel::detail::handles::pointer(handle).get());
    }
};

// ---- keel/codec/encoder.hpp

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// An object's number in one file. Zero is no object.
using object_id = std::uint32_t;

/// What codecs write to. It numbers objects as handles mention them, and keeps a worklist of those
/// whose fields are yet to be written.
class encoder : public binary_writer {
public:
    /// Where the handles being written come from.
    enum class origin {
        /// An object's member, which is visited once. An object with one count and no weak handle
        /// is then reached by this handle alone, and needs no entry in the map.
        member,
        /// The value being saved. It may be a member too, and so be visited again.
        root,
        /// A getter or a codec. It may make a handle to any object, or to a temporary one.
        function,
    };

    explicit encoder(std::size_t nesting_limit) noexcept : depth(nesting_limit) {}

    /// Sets the origin, and gives the one before.
    origin set_origin(origin from) noexcept { return std::exchange(origin_, from); }

    KEEL_NOINLINE void put_ref(any_object* target) {
        if (target == nullptr) {
            put(object_id{0});
        } else if (origin_ == origin::member && !maps_all_ && has_one_handle(*target)) {
            put(add(*target));
        } else {
            put(find_or_add(*target));
        }
    }

    /// A weak handle does not bring its target into the file. If nothing else has yet, the id is
    /// left for `finish_weak_handles`.
    KEEL_NOINLINE void put_weak(const weak_ptr& handle) {
        object_id id = 0;
        if (handle.get() != nullptr) {
            prepare_map();
            id = find(*handle.get());
            if (id == 0) {
                unresolved_.push_back({buffer().size(), handle});
            }
        }
        put(id);
    }

    void finish_weak_handles() {
        for (const auto& [offset, handle] : unresolved_) {
            store_number(buffer().data() + offset, find(*handle.get()));
        }
    }

    /// The number of an array that was written before, from 1, or else zero.
    [[nodiscard]] std::uint32_t find_array(const array_ptr& array) const noexcept {
        return array_numbers_.find(array.get());
    }

    /// Holding the array keeps another from taking its address.
    void add_array(const array_ptr& array) {
        arrays_.push_back(array);
        array_numbers_[array.get()] = static_cast<std::uint32_t>(arrays_.size());
    }

    /// The next object to write, or zero. The last to be mentioned comes first, while it is still
    /// in the processor's cache.
    [[nodiscard]] object_id take_pending() noexcept {
        if (pending_.empty()) {
            return 0;
        }
        const object_id id = pending_.back();
        pending_.pop_back();
        return id;
    }

    /// Every object mentioned so far. The first has id 1.
    [[nodiscard]] std::span<const any_object* const> objects() const noexcept { return objects_; }

    /// Keeps the first failure. Writing may go on, and its bytes are thrown away.
    KEEL_COLD void fail(errc code, std::string reason) {
        if (!failure) {
            failure.emplace(code, std::move(reason));
        }
    }

    nesting depth;
    std::optional<error> failure;

private:
    struct unresolved_weak {
        std::size_t offset;
        weak_ptr handle;
    };

    static bool has_one_handle(const any_object& target) noexcept {
        const object_state& state = keel_state(target);
        return state.count.owners() == 1 && state.side.load(std::memory_order_relaxed) == nullptr;
    }

    object_id add(const any_object& target) {
        objects_.push_back(&target);
        const auto id = static_cast<object_id>(objects_.size());
        expects(id != 0, "keel: a file holds fewer than 2^32 objects");
        pending_.push_back(id);
        return id;
    }

    object_id find_or_add(any_object& target) {
        prepare_map();
        object_id& id = ids_[&target];
        if (id == 0) {
            id = add(target);
            if (origin_ != origin::member) {
                held_.emplace_back(&target); // keeps it alive, and its count above one
            }
        }
        return id;
    }

    /// A dead object's address may have gone to a new one, hence the second test.
    [[nodiscard]] object_id find(const side_block& block) const noexcept {
        const object_id id = ids_.find(block.target());
        return id != 0 && !block.expired() ? id : 0;
    }

    /// Once a function has produced a handle, counts say nothing of what will be met again.
    void prepare_map() {
        if (origin_ == origin::function && !maps_all_) [[unlikely]] {
            maps_all_ = true;
            for (std::size_t index = 0; index < objects_.size(); ++index) {
                ids_[objects_[index]] = static_cast<object_id>(index + 1);
            }
        }
    }

    std::vector<const any_object*> objects_;
    std::vector<object_id> pending_;
    address_map ids_;
    std::vector<object_ptr> held_;
    std::vector<unresolved_weak> unresolved_;
    address_map array_numbers_;
    std::vector<array_ptr> arrays_;
    origin origin_ = origin::member;
    bool maps_all_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/core/result.hpp

#include <optional>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {

template <class T>
class result;

namespace detail {

/// The half of a result that does not depend on its value.
class outcome {
public:
    using error_type = keel::error;

    [[nodiscard]] bool has_value() const noexcept { return !error_.has_value(); }
    explicit operator bool() const noexcept { return has_value(); }

    /// The result must have failed.
    [[nodiscard]] const error_type& error() const& {
        if (!error_) {
            fail_assertion("keel: this result has no error; test it first");
        }
        return *error_;
    }
    [[nodiscard]] error_type error() && { return error(); }

protected:
    outcome() = default;
    explicit outcome(error_type failure) : error_(std::move(failure)) {}

    void expect_value() const {
        if (error_) {
            fail_assertion(("keel: this result has no value: " + error_->message()).c_str());
        }
    }

private:
    std::optional<error_type> error_;
};

/// Calls `function`, and gives what it returns, or its returning nothing, as a result.
template <class Function, class... Value>
auto result_of_call(Function&& function, Value&&... value) {
    using returned = std::remove_cvref_t<std::invoke_result_t<Function, Value...>>;
    if constexpr (std::is_void_v<returned>) {
        std::forward<Function>(function)(std::forward<Value>(value)...);
        return result<returned>{};
    } else {
        return result<returned>{std::forward<Function>(function)(std::forward<Value>(value)...)};
    }
}

} // namespace detail

/// A value or an `error`, shaped like std::expected. Reading the half that is absent goes to the
/// assertion handler.
template <class T>
class [[nodiscard]] result : public detail::outcome {
public:
    using value_type = T;

    template <class From = T>
        requires(!std::is_base_of_v<detail::outcome, std::remove_cvref_t<From>> &&
                 !std::is_same_v<std::remove_cvref_t<From>, error_type> &&
                 std::is_convertible_v<From, T>)
    result(From&& from) : value_(std::in_place, std::forward<From>(from)) {}

    result(error_type failure) : outcome(std::move(failure)) {}

    [[nodiscard]] T& value() & { return held(*this); }
    [[nodiscard]] const T& value() const& { return held(*this); }
    /// By value, so that `for (auto& item : *load<...>(...))` does not outlive it.
    [[nodiscard]] T value() && { return std::move(held(*this)); }

    T& operator*() & { return held(*this); }
    const T& operator*() const& { return held(*this); }
    T operator*() && { return std::move(held(*this)); }
    T* operator->() { return &held(*this); }
    const T* operator->() const { return &held(*this); }

    template <class Fallback = T>
    [[nodiscard]] T value_or(Fallback&& fallback) const& {
        return value_.value_or(std::forward<Fallback>(fallback));
    }
    template <class Fallback = T>
    [[nodiscard]] T value_or(Fallback&& fallback) && {
        return std::move(value_).value_or(std::forward<Fallback>(fallback));
    }

    /// Passes the value to `next`, which returns a result. An error passes through.
    template <class Function>
    auto and_then(Function&& next) const& -> std::invoke_result_t<Function, const T&> {
        return has_value() ? std::forward<Function>(next)(**this) : error();
    }
    template <class Function>
    auto and_then(Function&& next) && -> std::invoke_result_t<Function, T> {
        return has_value() ? std::forward<Function>(next)(std::move(**this)) : error();
    }

    /// Like `and_then`, for a function that cannot fail.
    template <class Function>
    auto transform(Function&& change) const& {
        return has_value() ? detail::result_of_call(std::forward<Function>(change), **this)
                           : error();
    }
    template <class Function>
    auto transform(Function&& change) && {
        return has_value()
                   ? detail::result_of_call(std::forward<Function>(change), std::move(**this))
                   : error();
    }

    /// Passes the error to `recover`, which returns a result. A value passes through.
    template <class Function>
    result or_else(Function&& recover) const& {
        return has_value() ? *this : result(std::forward<Function>(recover)(error()));
    }
    template <class Function>
    result or_else(Function&& recover) && {
        return has_value() ? std::move(*this) : result(std::forward<Function>(recover)(error()));
    }

private:
    static auto& held(auto& self) {
        self.expect_value();
        return *self.value_; // NOLINT(bugprone-unchecked-optional-access): checked just above
    }

    std::optional<T> value_;
};

/// Success or an `error`.
template <>
class [[nodiscard]] result<void> : public detail::outcome {
public:
    using value_type = void;

    result() = default;
    result(error_type failure) : outcome(std::move(failure)) {}

    void value() const { expect_value(); }

    template <class Function>
    auto and_then(Function&& next) const -> std::invoke_result_t<Function> {
        return has_value() ? std::forward<Function>(next)() : error();
    }

    template <class Function>
    auto transform(Function&& change) const {
        return has_value() ? detail::result_of_call(std::forward<Function>(change)) : error();
    }

    template <class Function>
    result or_else(Function&& recover) const {
        return has_value() ? *this : result(std::forward<Function>(recover)(error()));
    }
};

} // namespace keel::inline KEEL_ABI

// ---- keel/codec/decoder.hpp

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// What codecs read from. It creates each object when a handle first mentions it, and owns them
/// all until it is destroyed.
class decoder : public binary_reader {
public:
    /// A class of the file, matched with the program's.
    struct saved_class {
        const class_codec* codec = nullptr;
        const plan* how = nullptr;
    };

    /// Only a `ref` moves an object on from `unowned`, and only then may its fields come. So every
    /// object hangs from the root, and no file can make a ring that nothing reaches.
    enum class stage : std::uint8_t { unowned, owned, filled };

    struct entry {
        object_ptr target;
        std::uint32_t class_index = 0;
        stage reached = stage::unowned;
    };

    struct shared_entry {
        array_ptr array;
        const type_identity* element;
    };

    decoder(std::span<const std::byte> bytes, const std::byte* origin, const load_context& services,
            std::size_t nesting_limit) noexcept
        : binary_reader(bytes, origin), context(services), depth(nesting_limit) {}

    KEEL_NOINLINE bool get_ref(const type_info& expected, object_ptr& handle) {
        entry* found = nullptr;
        if (!get_object(expected, found)) {
            return false;
        }
        if (found == nullptr) {
            handle = {};
            return true;
        }
        if (found->reached == stage::unowned) {
            found->reached = stage::owned;
        }
        handle = found->target;
        return true;
    }

    KEEL_NOINLINE bool get_weak(const type_info& expected, weak_ptr& handle) {
        entry* found = nullptr;
        if (!get_object(expected, found)) {
            return false;
        }
        handle = observe(found == nullptr ? nullptr : found->target.get());
        return true;
    }

    /// Takes the answer of a setter or a codec to the value read from `place`.
    bool accept(const outcome& answer, const std::byte* place) {
        return answer.has_value() || fail(answer.error().code(), answer.error().reason(), place);
    }

    const load_context& context;
    nesting depth;
    /// Where objects' memory comes from, if there are very many.
    slabs* bulk = nullptr;
    std::vector<saved_class> classes;
    std::vector<entry> objects; // the first has id 1
    std::vector<shared_entry> arrays;

private:
    bool get_object(const type_info& expected, entry*& found) {
        object_id id = 0;
        if (!get(id)) {
            return false;
        }
        if (id == 0) {
            return true;
        }
        if (id > objects.size()) {
            return fail_damaged("a handle names an object that is not in the file");
        }
        found = &objects[id - 1];
        const class_codec& codec = *classes[found->class_index].codec;
        if (!codec.type->is_a(expected)) {
            return fail_class(codec, expected);
        }
        return found->target.get() != nullptr || create(codec, *found);
    }

    bool create(const class_codec& codec, entry& place) {
        if (const std::string_view missing = codec.lacks(context); !missing.empty()) {
            return fail(errc::cannot_create, lacks_service(codec.form().name, missing),
                        position() - sizeof(object_id));
        }
        place.target = codec.create(codec, context, bulk);
        return true;
    }

    KEEL_COLD bool fail_class(const class_codec& found, const type_info& expected) {
        return fail(errc::wrong_type,
                    concatenate("the file holds a ", found.form().name,
                                " where the program wants a ", expected.name()),
                    position() - sizeof(object_id));
    }
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/codec/family.hpp

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

// Sorts every C++ type into a family, and says what the codec of a family provides.

namespace keel::inline KEEL_ABI::detail {

enum class family {
    unsupported,
    custom,
    number,
    enumeration,
    string,
    ref,
    weak,
    shared_array,
    array,
    sequence,
    associative,
    adaptor,
    optional,
    pointer,
    tuple,
    variant,
    record,
};

/// Containers are known by their members, which spares including each one's header. Only the
/// standard's are: another class with those members may hold more than its elements.
template <class T>
concept standard_type = type_name<T>.starts_with("std::");

template <class T>
inline constexpr bool is_std_array = false;

template <class Element, std::size_t Length>
inline constexpr bool is_std_array<std::array<Element, Length>> = true;

template <class T>
constexpr family family_of_standard() noexcept {
    if constexpr (is_instance_of<T, std::basic_string>) {
        return sizeof(typename T::value_type) == 1 ? family::string : family::sequence;
    } else if constexpr (is_std_array<T>) {
        return family::array;
    } else if constexpr (is_instance_of<T, std::optional>) {
        return family::optional;
    } else if constexpr (is_instance_of<T, std::unique_ptr>) {
        return family::pointer;
    } else if constexpr (is_instance_of<T, std::pair> || is_instance_of<T, std::tuple>) {
        return family::tuple;
    } else if constexpr (is_instance_of<T, std::variant>) {
        return family::variant;
    } else if constexpr (requires { typename T::container_type; }) {
        return family::adaptor;
    } else if constexpr (requires { typename T::key_type; }) {
        return family::associative;
    } else if constexpr (requires(T& items) { items.front(), items.get_allocator(); }) {
        return family::sequence;
    } else {
        return std::is_same_v<T, std::monostate> ? family::record : family::unsupported;
    }
}

template <class T>
constexpr family family_of() noexcept {
    if constexpr (std::is_const_v<T> || std::is_volatile_v<T> || object_class<T>) {
        return family::unsupported;
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::byte>) {
        return std::is_same_v<T, long double> || sizeof(T) > 8 ? family::unsupported
                                                               : family::number;
    } else if constexpr (std::is_bounded_array_v<T>) {
        return family::array;
    } else if constexpr (is_instance_of<T, keel::ref>) {
        return family::ref;
    } else if constexpr (is_instance_of<T, keel::weak>) {
        return family::weak;
    } else if constexpr (is_instance_of<T, keel::shared_array>) {
        return family::shared_array;
    } else if constexpr (has_entry<T, codec_entry>) {
        return family::custom;
    } else if constexpr (std::is_enum_v<T>) {
        return family::enumeration;
    } else if constexpr (described<T>) {
        return family::record;
    } else if constexpr (standard_type<T>) {
        return family_of_standard<T>();
    } else {
        return std::is_class_v<T> && std::is_aggregate_v<T> ? family::record : family::unsupported;
    }
}

/// Reads and writes T. Each family specialises this, with:
///
///     static constexpr shape form;
///     static void write(encoder&, const T&);
///     static bool read(decoder&, T&, const plan*);   // replaces the value
///
/// and whichever of the defaults in `codec_defaults` it must change.
template <class T, family = family_of<T>()>
struct codec_of;

struct codec_defaults {
    /// The types that a T holds. If any can own an object, the codec needs `unlink(T&)`.
    using contents = type_list<>;

    /// Whether a T in memory is its own saved bytes, so that an array of them is one copy.
    static constexpr bool is_flat() noexcept { return false; }
};

template <class T>
const shape& shape_of() noexcept {
    return codec_of<T>::form;
}

template <class... Types>
inline constexpr std::array<shape_source, sizeof...(Types)> shapes_of{&shape_of<Types>...};

template <class T>
void write_value(encoder& out, const T& value) {
    codec_of<T>::write(out, value);
}

template <class T>
[[nodiscard]] bool read_value(decoder& in, T& value, const plan* how) {
    return codec_of<T>::read(in, value, how);
}

template <class T>
[[nodiscard]] bool read_flat(decoder& in, T& value) {
    const std::byte* bytes = nullptr;
    return in.take(sizeof(T), bytes) &&
           (std::memcpy(static_cast<void*>(std::addressof(value)), bytes, sizeof(T)), true);
}

/// A value with nothing in it takes one byte, so that a file's size bounds every count in it.
inline void write_nothing(encoder& out) {
    out.put(std::uint8_t{0});
}

[[nodiscard]] inline bool read_nothing(decoder& in) {
    std::size_t zero = 0;
    return in.get_index(zero, 1);
}

/// Whether a T is, or can hold, a value of the Wanted family. Path is the types that it lies in,
/// and stops the search going round a type that contains itself.
template <family Wanted, class T, class... Path>
constexpr bool can_hold() noexcept {
    if constexpr (family_of<T>() == Wanted) {
        return true;
    } else if constexpr (type_list<Path...>::template contains<T>) {
        return false;
    } else {
        return []<class... Contents>(type_list<Contents...>) {
            return (can_hold<Wanted, Contents, T, Path...>() || ...);
        }(typename codec_of<T>::contents{});
    }
}

template <class T>
constexpr bool can_own() noexcept {
    return can_hold<family::ref, T>();
}

/// Lets go of every object that the value owns. A failed load breaks its rings this way.
template <class T>
void unlink_value([[maybe_unused]] T& value) {
    if constexpr (can_own<T>()) {
        codec_of<T>::unlink(value);
    }
}

/// The one message for each kind of type that cannot be saved.
template <class T>
struct codec_of<T, family::unsupported> : codec_defaults {
    static constexpr bool is_fixed = std::is_const_v<T> || std::is_volatile_v<T>;
    static constexpr bool is_pointer =
        !is_fixed && (std::is_pointer_v<T> || //
                      is_instance_of<T, std::shared_ptr> || is_instance_of<T, std::weak_ptr>);
    static constexpr bool is_object = !is_fixed && object_class<T>;

    static_assert(!is_fixed,
                  "keel: a const or volatile value cannot be loaded; drop the qualifier, "
                  "mark the member .transient(), or give its class a keel::codec");
    static_assert(!is_pointer, "keel: a pointer cannot be saved; use keel::ref, keel::weak or "
                               "std::unique_ptr, or mark the member .transient()");
    static_assert(!is_object, "keel: an object cannot be saved by value; hold it in a keel::ref");
    static_assert(is_fixed || is_pointer || is_object,
                  "keel: this type cannot be saved; give it a describe function or a keel::codec, "
                  "or mark the member .transient()");

    static constexpr shape form{};
    static void write(encoder&, const T&) {}
    static bool read(decoder&, T&, const plan*) { return false; }
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/codec/fresh.hpp

#include <cstddef>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

// Reads a value that does not exist yet, such as the next element of a vector.

namespace keel::inline KEEL_ABI::detail {

template <class T>
concept starts_by_default = std::is_default_constructible_v<T> && !has_constructor<T>;

/// A `place` for anything that has `emplace`.
template <class Holder>
auto emplace_in(Holder& holder) noexcept {
    return [&holder](auto&&... arguments) -> auto& {
        return holder.emplace(std::forward<decltype(arguments)>(arguments)...);
    };
}

template <class T, class Place>
[[nodiscard]] bool read_in_place(decoder& in, const plan* how, Place place);

/// Reads each part of a pair, a tuple or an array, and then makes the whole from them.
template <class T, class Place, std::size_t... Index>
[[nodiscard]] bool read_piecewise(decoder& in, const plan* how, Place place,
                                  std::index_sequence<Index...>) {
    std::tuple<std::optional<std::tuple_element_t<Index, T>>...> parts;
    const auto read_part = [&]<class Part>(std::optional<Part>& part, std::size_t index) {
        const plan* const its_plan = part_of(how, is_std_array<T> ? 0 : index);
        return read_in_place<Part>(in, its_plan, emplace_in(part)) || in.blame_element(index);
    };
    return (read_part(std::get<Index>(parts), Index) && ...) &&
           (place(T{std::move(*std::get<Index>(parts))...}), true);
}

/// `place` constructs the T from its arguments, where it is to stay, and returns a reference.
template <class T, class Place>
bool read_in_place(decoder& in, const plan* how, Place place) {
    if constexpr (starts_by_default<T>) {
        return read_value<T>(in, place(), how);
    } else if constexpr (family_of<T>() == family::custom || family_of<T>() == family::variant) {
        return codec_of<T>::decode(in, how, place);
    } else if constexpr (has_constructor<T>) {
        const std::string_view missing = missing_service<T>(in.context);
        return missing.empty()
                   ? read_value<T>(in, place(construct<T>(in.context)), how)
                   : in.fail(errc::cannot_create, lacks_service(saved_name<T>, missing));
    } else if constexpr (family_of<T>() == family::tuple || is_std_array<T>) {
        return read_piecewise<T>(in, how, place, std::make_index_sequence<std::tuple_size_v<T>>{});
    } else {
        static_assert(always_false<T>, "keel: a load must create this type, which has no default "
                                       "constructor; add keel::constructor to its description");
        return false;
    }
}

/// Reads a T and passes it to `take`, which returns whether all is well.
template <class T, class Take>
[[nodiscard]] bool read_and_pass(decoder& in, const plan* how, Take take) {
    std::optional<T> value;
    return read_in_place<T>(in, how, emplace_in(value)) && value && take(std::move(*value));
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/codec/sequences.hpp

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <iterator>
#include <string_view>
#include <type_traits>
#include <utility>

// Strings, arrays, and the containers that keep elements in the order given.

namespace keel::inline KEEL_ABI::detail {

template <class Range, class Element>
concept flat_range = codec_of<Element>::is_flat() && requires(Range& range) { std::data(range); };

template <class Element, class Range>
void write_elements(encoder& out, const Range& elements) {
    if constexpr (flat_range<Range, Element>) {
        out.put_bytes(std::data(elements), std::size(elements) * sizeof(Element));
    } else {
        if constexpr (family_of<Element>() == family::ref) {
            // Each object's count is read below, and its fields soon after.
            constexpr int most = 16;
            int ahead = 0;
            for (auto each = std::begin(elements); each != std::end(elements) && ahead < most;
                 ++each, ++ahead) {
                prefetch(handles::pointer(*each).get());
            }
        }
        for (const auto& each : elements) {
            write_value<Element>(out, each);
        }
    }
}

template <class Range>
void write_count(encoder& out, const Range& elements) {
    if constexpr (requires { elements.size(); }) {
        out.put_varint(elements.size());
    } else {
        out.put_varint(static_cast<std::size_t>(std::distance(elements.begin(), elements.end())));
    }
}

/// Calls `read_one` for each of `count` elements.
template <class ReadOne>
[[nodiscard]] bool read_each(decoder& in, std::size_t count, ReadOne read_one) {
    for (std::size_t index = 0; index < count; ++index) {
        if (!read_one(index)) {
            return in.blame_element(index);
        }
    }
    return true;
}

/// Reads a count, and points `bytes` at that many flat elements.
[[nodiscard]] inline bool take_flat(decoder& in, std::size_t element_size, std::size_t& count,
                                    const std::byte*& bytes) {
    return in.get_count(count, element_size) && in.take(count * element_size, bytes);
}

template <class T>
struct codec_of<T, family::string> : codec_defaults {
    static constexpr shape form{type_code::string};

    static void write(encoder& out, const T& text) {
        out.put_string({reinterpret_cast<const char*>(text.data()), text.size()});
    }

    KEEL_NOINLINE static bool read(decoder& in, T& text, const plan*) {
        std::string_view saved;
        if (!in.get_string(saved)) {
            return false;
        }
        text.assign(reinterpret_cast<const typename T::value_type*>(saved.data()), saved.size());
        return true;
    }
};

template <class T>
struct array_traits {
    using element = typename T::value_type;
    static constexpr std::size_t length = std::tuple_size_v<T>;
};

template <class Element, std::size_t Length>
struct array_traits<Element[Length]> { // NOLINT(*-avoid-c-arrays)
    using element = Element;
    static constexpr std::size_t length = Length;
};

template <class T>
struct codec_of<T, family::array> : codec_defaults {
    using element = typename array_traits<T>::element;
    using contents = type_list<element>;
    static constexpr std::size_t length = array_traits<T>::length;
    static constexpr shape form{type_code::array, shapes_of<element>, length};

    static constexpr bool is_flat() noexcept { return length != 0 && codec_of<element>::is_flat(); }

    static void write(encoder& out, const T& elements) {
        if constexpr (length == 0) {
            write_nothing(out);
        } else {
            write_elements<element>(out, elements);
        }
    }

    static bool read(decoder& in, T& elements, [[maybe_unused]] const plan* how) {
        if constexpr (length == 0) {
            return read_nothing(in);
        } else {
            if constexpr (is_flat()) {
                if (how == nullptr) {
                    return read_flat(in, elements);
                }
            }
            return read_each(in, length, [&](std::size_t index) {
                return read_value(in, elements[index], part_of(how));
            });
        }
    }

    static void unlink(T& elements) {
        for (element& each : elements) {
            unlink_value(each);
        }
    }
};

template <class T>
struct codec_of<T, family::sequence> : codec_defaults {
    using element = typename T::value_type;
    using contents = type_list<element>;
    static constexpr shape form{type_code::list, shapes_of<element>};

    static void write(encoder& out, const T& elements) {
        write_count(out, elements);
        write_elements<element>(out, elements);
    }

    static bool read(decoder& in, T& elements, const plan* how) {
        elements.clear();
        std::size_t count = 0;
        if constexpr (flat_range<T, element> && starts_by_default<element>) {
            if (how == nullptr) {
                const std::byte* bytes = nullptr;
                return take_flat(in, sizeof(element), count, bytes) &&
                       (copy_flat(bytes, count, elements), true);
            }
        }
        if (!in.get_count(count)) {
            return false;
        }
        if constexpr (requires { elements.reserve(count); }) {
            elements.reserve(count);
        }
        const bool filled = read_each(
            in, count, [&](std::size_t) { return read_element(in, elements, part_of(how)); });
        if constexpr (!has_back) {
            elements.reverse();
        }
        return filled;
    }

    static void unlink(T& elements) { elements.clear(); }

private:
    static constexpr bool has_back = requires(T& elements) { elements.back(); };

    static bool read_element(decoder& in, T& elements, const plan* how) {
        if constexpr (has_back && std::is_arithmetic_v<element>) { // vector<bool>, wide strings
            element value{};
            return read_value(in, value, how) && (elements.push_back(value), true);
        } else {
            return read_in_place<element>(in, how, [&](auto&&... arguments) -> element& {
                if constexpr (has_back) {
                    return elements.emplace_back(std::forward<decltype(arguments)>(arguments)...);
                } else {
                    return elements.emplace_front(std::forward<decltype(arguments)>(arguments)...);
                }
            });
        }
    }

    /// A vector cannot grow without initialising. In small steps, that stays in the nearest cache.
    static void copy_flat(const std::byte* bytes, std::size_t count, T& elements) {
        constexpr std::size_t stride = (8192 / sizeof(element)) + 1;
        elements.reserve(count);
        expect_to_fill(elements.data(), count * sizeof(element));
        for (std::size_t done = 0; done < count; done += stride) {
            const std::size_t step = count - done < stride ? count - done : stride;
            elements.resize(done + step);
            std::memcpy(static_cast<void*>(elements.data() + done),
                        bytes + (done * sizeof(element)), step * sizeof(element));
        }
    }
};

/// A stack or a queue is saved as the container inside it.
template <class T>
struct codec_of<T, family::adaptor> : codec_defaults {
    using container = typename T::container_type;
    using contents = type_list<container>;
    static constexpr shape form = codec_of<container>::form;

    static void write(encoder& out, const T& items) { write_value(out, items.*opened::inside); }

    static bool read(decoder& in, T& items, const plan* how) {
        container& elements = items.*opened::inside;
        if (!read_value(in, elements, how)) {
            return false;
        }
        // A priority queue's order may have changed since the save. But one that has handles may be
        // ordered by objects that are not filled yet, and must stay as it was saved.
        if constexpr (requires { typename T::value_compare; } && !can_own<container>() &&
                      !can_hold<family::weak, container>()) {
            auto& order = items.*opened::order();
            if (!std::is_heap(elements.begin(), elements.end(), order)) {
                std::make_heap(elements.begin(), elements.end(), order);
            }
        }
        return true;
    }

    static void unlink(T& items) { (items.*opened::inside).clear(); }

private:
    struct opened : T {
        static constexpr auto inside = &opened::c;
        static constexpr auto order() noexcept { return &opened::comp; }
    };
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/codec/associative.hpp

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

// Sets and maps: ordered or not, with unique keys or not.

namespace keel::inline KEEL_ABI::detail {

template <class T>
struct entry_parts {
    using type = type_list<typename T::key_type>;
};

template <class T>
    requires requires { typename T::mapped_type; }
struct entry_parts<T> {
    using type = type_list<typename T::key_type, typename T::mapped_type>;
};

template <class... Parts>
constexpr shape associative_shape(type_list<Parts...>) noexcept {
    return {sizeof...(Parts) == 2 ? type_code::map : type_code::list, shapes_of<Parts...>};
}

template <class T>
struct codec_of<T, family::associative> : codec_defaults {
    using key = typename T::key_type;
    using contents = typename entry_parts<T>::type;
    static constexpr bool is_map = contents::size == 2;
    static constexpr shape form = associative_shape(contents{});

    static void write(encoder& out, const T& entries) {
        // An object's fields are loaded after the handles to it.
        static_assert(!is_handle || has_standard_order(),
                      "keel: this container may order objects by fields that a load has not filled "
                      "yet; save a vector, and build the container in on_loaded");
        write_count(out, entries);
        for (const auto& entry : entries) {
            if constexpr (is_map) {
                write_value(out, entry.first);
                write_value(out, entry.second);
            } else {
                write_value(out, entry);
            }
        }
    }

    static bool read(decoder& in, T& entries, const plan* how) {
        entries.clear();
        std::size_t count = 0;
        if (!in.get_count(count)) {
            return false;
        }
        if constexpr (requires { entries.reserve(count); }) {
            entries.reserve(count);
        }
        return read_each(in, count, [&](std::size_t) {
            const std::byte* const place = in.position();
            return read_and_pass<key>(in, part_of(how), [&](key&& saved) {
                return read_entry(in, entries, std::move(saved), how, place);
            });
        });
    }

    static void unlink(T& entries) { entries.clear(); }

private:
    static constexpr bool is_weak = family_of<key>() == family::weak;
    static constexpr bool is_handle = is_weak || family_of<key>() == family::ref;

    static constexpr bool has_standard_order() noexcept {
        if constexpr (requires { typename T::hasher; }) {
            return standard_type<typename T::hasher> && standard_type<typename T::key_equal>;
        } else {
            return standard_type<typename T::key_compare>;
        }
    }

    static bool read_entry(decoder& in, T& entries, key&& saved, [[maybe_unused]] const plan* how,
                           const std::byte* place) {
        // Weak keys whose objects are gone all load as empty, and then one of them stays. So it is
        // with keys that have a weak handle inside, where it cannot be seen whether that is empty.
        bool may_repeat = can_hold<family::weak, key>();
        if constexpr (is_weak) {
            may_repeat = saved.expired();
        }
        const std::size_t before = entries.size();
        const auto was_added = [&] {
            return entries.size() != before || may_repeat ||
                   in.fail(errc::bad_value, "this key equals an earlier one", place);
        };
        if constexpr (!is_map) {
            entries.emplace_hint(entries.end(), std::move(saved));
            return was_added();
        } else {
            using mapped = typename T::mapped_type;
            const auto add = [&](auto&&... arguments) -> mapped& {
                // A new piecewise_construct_t: naming the constant would pin a plugin in memory.
                return entries
                    .emplace_hint(
                        entries.end(), std::piecewise_construct_t{},
                        std::forward_as_tuple(std::move(saved)),
                        std::forward_as_tuple(std::forward<decltype(arguments)>(arguments)...))
                    ->second;
            };
            return read_in_place<mapped>(in, part_of(how, 1), add) && was_added();
        }
    }
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/codec/custom.hpp

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Writes what a user's function returned.
template <class T>
void write_computed(encoder& out, const T& value) {
    const encoder::origin before = out.set_origin(encoder::origin::function);
    write_value(out, value);
    out.set_origin(before);
}

/// A type with a `keel::codec`. The file knows only the type that it is saved as.
template <class T>
struct codec_of<T, family::custom> : codec_defaults {
    static constexpr auto entry = entry_of<T, codec_entry>;
    using saved =
        std::remove_cvref_t<decltype(detail::call_on(entry.encode, std::declval<const T&>()))>;
    using contents = type_list<saved>;
    static constexpr shape form = codec_of<saved>::form;

    static_assert(!has_entry<T, member_entry> && !has_entry<T, property_entry>,
                  "keel: a codec saves the whole type; remove the members from its description");

    static void write(encoder& out, const T& value) {
        write_computed<saved>(out, detail::call_on(entry.encode, value));
    }

    static bool read(decoder& in, T& value, const plan* how) {
        return decode(in, how, [&value](T&& decoded) { replace(value, std::move(decoded)); });
    }

    /// Passes the loaded T to `take`.
    template <class Take>
    static bool decode(decoder& in, const plan* how, Take take) {
        const std::byte* const place = in.position();
        return read_and_pass<saved>(in, how, [&](saved&& stored) {
            result<T> decoded = entry.decode(std::move(stored));
            return in.accept(decoded, place) && (take(std::move(*decoded)), true);
        });
    }

    static void unlink(T& value) {
        saved stored = detail::call_on(entry.encode, value);
        unlink_value(stored);
        if (result<T> emptied = entry.decode(std::move(stored))) {
            replace(value, std::move(*emptied));
        } else if constexpr (std::is_default_constructible_v<T>) {
            replace(value, T{});
        }
    }

private:
    /// A class with a const member cannot be assigned to, but can be made again where it stands.
    static void replace(T& value, T&& other) {
        if constexpr (std::is_move_assignable_v<T>) {
            value = std::move(other);
        } else {
            // noexcept: if the move threw, `value` would be destroyed twice.
            [&]() noexcept { // NOLINT(bugprone-exception-escape)
                std::destroy_at(std::addressof(value));
                std::construct_at(std::addressof(value), std::move(other));
            }();
        }
    }
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/reflect/aggregate.hpp

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

// The fields of a plain struct, through Boost.PFR where it is installed. This is all that keel
// knows of PFR. Define KEEL_NO_PFR to leave it out.

#if !defined(KEEL_NO_PFR) && __has_include(<boost/pfr/core_name.hpp>)
#define KEEL_HAS_PFR 1
#include <boost/pfr/core.hpp>
#include <boost/pfr/core_name.hpp>
#else
#define KEEL_HAS_PFR 0
#endif

namespace keel::inline KEEL_ABI::detail {

template <class T, std::size_t Index>
struct aggregate_member;

#if KEEL_HAS_PFR

template <class T, std::size_t Index>
struct aggregate_member {
    static constexpr std::string_view identifier = boost::pfr::get_name<Index, T>();

    template <class Owner>
    static constexpr auto& of(Owner& owner) noexcept {
        return boost::pfr::get<Index>(static_cast<const_like<Owner, T>&>(owner));
    }
};

/// Stands for any value, in a test of what an aggregate can be initialised from. The && settles the
/// tie with a field's constructor that takes anything by const reference.
template <std::size_t>
struct any_value {
    template <class To>
    operator To() const&&;
};

template <class T>
struct any_base_of {
    template <class To>
        requires(std::is_base_of_v<To, T> && !std::is_same_v<To, T>)
    operator To() const;
};

/// The second test keeps a first field that takes any argument, such as std::any, from passing for
/// a base.
template <class T>
concept has_base_class = requires { T(any_base_of<T>{}); } && !requires { T(any_base_of<void>{}); };

/// PFR counts each element of a C array as a field, because braces let an initialiser spill into
/// the array. Parentheses do not.
template <class T, std::size_t... Index>
constexpr bool has_c_array([[maybe_unused]] std::index_sequence<Index...> fields) noexcept {
#if defined(__cpp_aggregate_paren_init)
    return sizeof...(Index) > 1 && !requires { T(any_value<Index>{}...); };
#else
    return false;
#endif
}

/// How many fields PFR finds in T, or a message for what it cannot read.
template <class T>
constexpr std::size_t count_aggregate_members() noexcept {
    if constexpr (has_base_class<T>) {
        static_assert(always_false<T>,
                      "keel: Boost.PFR cannot read a struct with a base class; add "
                      "a describe function that lists keel::base<Base>");
        return 0;
    } else if constexpr (has_c_array<T>(std::make_index_sequence<boost::pfr::tuple_size_v<T>>{})) {
        static_assert(always_false<T>, "keel: Boost.PFR cannot read a struct with a C array; use "
                                       "std::array, or list its members in a describe function");
        return 0;
    } else {
        // These two cannot be detected beforehand, so the message follows the compiler's own. Under
        // GCC, PFR finds no fields at all in a struct that starts with an anonymous union.
        constexpr bool readable = boost::pfr::tuple_size_v<T> != 0 &&
                                  requires(T& value) { boost::pfr::structure_tie(value); };
        static_assert(readable, "keel: Boost.PFR cannot read bit-fields or anonymous unions; add a "
                                "describe function, with keel::property for each bit-field");
        return readable ? boost::pfr::tuple_size_v<T> : 0;
    }
}

#else

template <class T>
constexpr std::size_t count_aggregate_members() noexcept {
    static_assert(always_false<T>, "keel: cannot find this struct's fields; install Boost.PFR 1.84 "
                                   "or later, or list them in a describe function");
    return 0;
}

#endif

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/reflect/fields.hpp

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

// Turns a description, or an aggregate, into a list of fields. A field is a type with `notes`, a
// `type`, and either `of(owner)`, a reference to the member, or `get(owner)` and `set(owner,
// value)`.

namespace keel::inline KEEL_ABI::detail {

template <class T, std::size_t Index>
struct member_field {
    static constexpr bool is_property = false;
    static constexpr member_notes notes = entry_at<T, Index>.notes;
    static constexpr auto pointer = entry_at<T, Index>.pointer;
    using type = std::remove_reference_t<decltype(std::declval<T&>().*pointer)>;

    template <class Owner>
    static constexpr auto& of(Owner& owner) noexcept {
        return static_cast<const_like<Owner, T>&>(owner).*pointer;
    }
};

template <class T, std::size_t Index>
struct property_field {
    static constexpr bool is_property = true;
    static constexpr auto entry = entry_at<T, Index>;
    static constexpr member_notes notes = entry.notes;
    using type =
        std::remove_cvref_t<decltype(detail::call_on(entry.get, std::declval<const T&>()))>;

    static decltype(auto) get(const T& owner) { return detail::call_on(entry.get, owner); }

    static decltype(auto) set(T& owner, type&& value) {
        return detail::call_on(entry.set, owner, std::move(value));
    }
};

/// The notes of the `member` entry of T for this identifier, or else the default ones.
template <class T, std::size_t... Index>
constexpr member_notes find_notes(std::string_view identifier, std::index_sequence<Index...>) {
    member_notes notes{saved_spelling(identifier)};
    [[maybe_unused]] const auto consider = [&]<class Entry>(const Entry& entry) {
        if constexpr (is_instance_of<Entry, member_entry>) {
            notes = entry.identifier == identifier ? entry.notes : notes;
        }
    };
    (consider(entry_at<T, Index>), ...);
    return notes;
}

template <class T, std::size_t Index>
struct aggregate_field : aggregate_member<T, Index> {
    static constexpr bool is_property = false;
    static constexpr member_notes notes = find_notes<T>(
        aggregate_member<T, Index>::identifier, std::make_index_sequence<entry_types<T>::size>{});
    using type =
        std::remove_reference_t<decltype(aggregate_member<T, Index>::of(std::declval<T&>()))>;
};

template <class T>
constexpr auto aggregate_fields() {
    if constexpr (std::is_empty_v<T>) {
        return type_list<>{};
    } else if constexpr (!std::is_aggregate_v<T>) {
        static_assert(always_false<T>, "keel: only a plain struct's fields can be found; list this "
                                       "class's members in a describe function");
        return type_list<>{};
    } else {
        return []<std::size_t... Index>(std::index_sequence<Index...>) {
            return type_list<aggregate_field<T, Index>...>{};
        }(std::make_index_sequence<count_aggregate_members<T>()>{});
    }
}

template <class T>
constexpr auto find_fields();

/// The fields of T, transient ones included.
template <class T>
using fields_of = decltype(find_fields<T>());

template <class T, std::size_t Index, class Entry>
constexpr auto fields_of_entry() {
    if constexpr (is_instance_of<Entry, member_entry>) {
        return kept_if<!entry_types<T>::template contains<all_fields_entry>,
                       member_field<T, Index>>{};
    } else if constexpr (is_instance_of<Entry, property_entry>) {
        return type_list<property_field<T, Index>>{};
    } else if constexpr (std::is_same_v<Entry, all_fields_entry>) {
        return aggregate_fields<T>();
    } else if constexpr (is_instance_of<Entry, base_entry>) {
        return []<class Base>(base_entry<Base>) { return fields_of<Base>{}; }(Entry{});
    } else {
        static_assert(std::is_same_v<Entry, name_entry> || std::is_same_v<Entry, renaming> ||
                          is_instance_of<Entry, constructor_entry>,
                      "keel: this is no entry for a class with fields; use member, property, "
                      "all_fields, base, named, renamed or constructor");
        return type_list<>{};
    }
}

template <class T, std::size_t... Index, class... Entries>
joined<decltype(fields_of_entry<T, Index, Entries>())...>
    fields_of_entries(std::index_sequence<Index...>, type_list<Entries...>);

template <class T>
using listed_fields = decltype(detail::fields_of_entries<T>(
    std::make_index_sequence<entry_types<T>::size>{}, entry_types<T>{}));

/// Whether T has a description that speaks of its fields. One that only names, renames or
/// constructs does not; an empty `keel::members()` does, and says that there are none.
template <class T>
inline constexpr bool lists_fields =
    described<T> && (entry_types<T>::size == 0 || listed_fields<T>::size != 0);

/// The one place that knows where fields come from.
template <class T>
constexpr auto find_fields() {
    if constexpr (lists_fields<T>) {
        return listed_fields<T>{};
    } else {
        return aggregate_fields<T>();
    }
}

template <class... Fields>
joined<kept_if<!Fields::notes.is_transient, Fields>...> without_transient(type_list<Fields...>);

template <class Fields>
using saved_among = decltype(detail::without_transient(Fields{}));

template <class... Fields>
constexpr std::array<std::string_view, sizeof...(Fields)> names_of(type_list<Fields...>) noexcept {
    return {Fields::notes.name...};
}

template <class T, class Entry>
struct listed_bases {
    using type = type_list<>;
};

template <class T, class... Entries>
joined<typename listed_bases<T, Entries>::type..., type_list<T>>
    find_sources(type_list<Entries...>);

/// The types whose descriptions make up that of T: the plain bases that it lists, then T.
template <class T>
using sources_of = decltype(detail::find_sources<T>(entry_types<T>{}));

template <class T, class Base>
struct listed_bases<T, base_entry<Base>> {
    using type = sources_of<Base>;
};

/// The entries of type Entry in the descriptions of all the Sources.
template <class Entry, class... Sources>
constexpr auto gather_entries(type_list<Sources...>) {
    std::array<Entry, (std::size_t{0} + ... + entries_of<Sources, Entry>.size())> all{};
    if constexpr (!all.empty()) {
        std::size_t count = 0;
        for (const auto part : {std::span<const Entry>{entries_of<Sources, Entry>}...}) {
            for (const Entry& each : part) {
                all[count++] = each;
            }
        }
    }
    return all;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/codec/records.hpp

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

// Fields, and the structs that are made of them.

namespace keel::inline KEEL_ABI::detail {

template <class Field, class Owner>
void write_field(encoder& out, const Owner& owner) {
    if constexpr (Field::is_property) {
        write_computed<typename Field::type>(out, Field::get(owner));
    } else {
        write_value<typename Field::type>(out, Field::of(owner));
    }
}

template <class Field, class Owner>
[[nodiscard]] bool read_field(decoder& in, Owner& owner, const plan* how) {
    using type = typename Field::type;
    if constexpr (Field::is_property) {
        const std::byte* const place = in.position();
        return read_and_pass<type>(in, how, [&](type&& value) {
            using answer = std::remove_cvref_t<decltype(Field::set(owner, std::move(value)))>;
            if constexpr (std::is_base_of_v<outcome, answer>) {
                return in.accept(Field::set(owner, std::move(value)), place);
            } else {
                static_assert(!std::is_same_v<answer, bool>,
                              "keel: a setter's bool could mean refused or unchanged; wrap it in a "
                              "function that returns void or keel::result<void>");
                Field::set(owner, std::move(value));
                return true;
            }
        });
    } else {
        return read_value<type>(in, Field::of(owner), how);
    }
}

template <class Field, class Owner>
void unlink_field([[maybe_unused]] Owner& owner) {
    using type = typename Field::type;
    if constexpr (!Field::is_property) {
        unlink_value<type>(Field::of(owner));
    } else if constexpr (!can_own<type>()) {
        return;
    } else if constexpr (std::is_default_constructible_v<type>) {
        static_cast<void>(Field::set(owner, type{}));
    } else if constexpr (std::is_constructible_v<type, decltype(Field::get(owner))>) {
        type value = Field::get(owner);
        unlink_value(value);
        static_cast<void>(Field::set(owner, std::move(value)));
    }
}

template <class Field, class Owner>
bool read_erased_field(decoder& in, void* owner, const plan* how) {
    if constexpr (keel_class<Owner>) {
        return read_field<Field>(in, *known_part<Owner>(static_cast<any_object*>(owner)), how);
    } else {
        return read_field<Field>(in, *static_cast<Owner*>(owner), how);
    }
}

/// The slower way to read, for a type that has changed: a call for each saved field.
KEEL_NOINLINE inline bool follow_steps(decoder& in, void* owner, const plan& how) {
    for (const plan::step& step : how.steps) {
        if (!step.field->read(in, owner, step.how)) {
            return in.blame_field(step.field->name);
        }
    }
    return true;
}

/// Whether no name stands twice in `names`, or in both lists.
constexpr bool are_distinct(std::span<const std::uint64_t> names,
                            std::span<const std::uint64_t> others = {}) noexcept {
    for (const std::uint64_t* name = names.data(); name != names.data() + names.size(); ++name) {
        for (const std::span<const std::uint64_t> list : {{names.data(), name}, others}) {
            const std::uint64_t* const end = list.data() + list.size();
            for (const std::uint64_t* other = list.data(); other != end; ++other) {
                if (*other == *name) {
                    return false;
                }
            }
        }
    }
    return true;
}

template <class Owner, class Fields>
struct field_set;

/// The saved fields of Owner, in order.
template <class Owner, class... Fields>
struct field_set<Owner, type_list<Fields...>> {
    using types = type_list<typename Fields::type...>;

    static constexpr std::array<field_shape, sizeof...(Fields)> shapes{
        field_shape{Fields::notes.name, &shape_of<typename Fields::type>,
                    &read_erased_field<Fields, Owner>}...};

    static constexpr std::array<std::uint64_t, sizeof...(Fields)> name_hashes{
        hash_name(Fields::notes.name)...};

    static constexpr bool can_own_objects() noexcept {
        return (can_own<typename Fields::type>() || ...);
    }

    static void write([[maybe_unused]] encoder& out, [[maybe_unused]] const Owner& owner) {
        (write_field<Fields>(out, owner), ...);
    }

    static bool read([[maybe_unused]] decoder& in, [[maybe_unused]] Owner& owner) {
        if constexpr (sizeof...(Fields) == 0) {
            return true;
        } else {
            std::size_t done = 0;
            // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): && and || give the order
            return ((read_field<Fields>(in, owner, nullptr) && (++done, true)) && ...) ||
                   in.blame_field(shapes[done].name);
        }
    }

    static void unlink([[maybe_unused]] Owner& owner) { (unlink_field<Fields>(owner), ...); }
};

template <bool AreDistinct>
constexpr bool require_distinct_fields() noexcept {
    static_assert(AreDistinct, "keel: two members have one saved name; change one with "
                               "keel::member<...>().named(\"...\")");
    return true;
}

/// Lets addresses inside a T be compared at compile time, without making one.
template <class T>
union unmade {
    char nothing = 0;
    T value;
};

template <class T>
inline constexpr unmade<T> unmade_sample{};

template <class T, class... Fields>
constexpr bool lie_in_order() noexcept {
    using addresses = std::array<const void*, sizeof...(Fields)>;
    const addresses starts{std::addressof(Fields::of(unmade_sample<T>.value))...};
    const addresses ends{std::addressof(Fields::of(unmade_sample<T>.value)) + 1 ...};
    for (std::size_t index = 1; index < starts.size(); ++index) {
        if (ends[index - 1] != starts[index]) {
            return false;
        }
    }
    return true;
}

/// Whether the fields are flat, fill a T, and are listed in the order in which they lie.
template <class T, class... Fields>
constexpr bool fill_flatly(type_list<Fields...>) noexcept {
    // NOLINTBEGIN(bugprone-branch-clone): the first test keeps the second from recursing for ever
    if constexpr (!std::is_trivially_copyable_v<T> || (Fields::is_property || ...) ||
                  (std::size_t{0} + ... + sizeof(typename Fields::type)) != sizeof(T)) {
        return false;
    } else if constexpr (!(codec_of<typename Fields::type>::is_flat() && ...)) {
        return false;
    } else if constexpr (!lists_fields<T>) {
        return true;
    } else {
        return requires { requires std::bool_constant<lie_in_order<T, Fields...>()>::value; };
    }
    // NOLINTEND(bugprone-branch-clone)
}

template <class T>
struct codec_of<T, family::record> {
    using saved_fields = saved_among<fields_of<T>>;
    using fields = field_set<T, saved_fields>;
    using contents = typename fields::types;

    static_assert(require_distinct_fields<are_distinct(fields::name_hashes)>());
    static_assert(
        !requires(T& value) { value.on_loaded(); },
        "keel: on_loaded runs only on objects; call this one from its owner's, under "
        "another name");

    static constexpr auto renamings = gather_entries<renaming>(sources_of<T>{});
    static constexpr shape form{.code = type_code::record,
                                .identity = &identity_of<T>,
                                .name = saved_name<T>,
                                .fields = fields::shapes,
                                .renamings = renamings};

    static constexpr bool is_flat() noexcept { return fill_flatly<T>(saved_fields{}); }

    static void write(encoder& out, const T& value) {
        if constexpr (saved_fields::size == 0) {
            write_nothing(out);
        } else if constexpr (is_flat()) {
            out.put_bytes(std::addressof(value), sizeof(T));
        } else {
            if (out.depth.enter()) {
                fields::write(out, value);
            } else {
                out.fail(errc::limit_exceeded, out.depth.complaint(saved_name<T>));
            }
            out.depth.leave();
        }
    }

    static bool read(decoder& in, T& value, const plan* how) {
        if (how == nullptr ? saved_fields::size == 0 : how->steps.empty()) {
            return read_nothing(in);
        }
        if constexpr (is_flat()) { // cannot contain itself, and is not counted when written
            return how == nullptr ? read_flat(in, value)
                                  : follow_steps(in, std::addressof(value), *how);
        } else {
            if (!in.depth.enter()) {
                return in.fail(errc::limit_exceeded, in.depth.complaint(saved_name<T>));
            }
            const bool filled = how == nullptr ? fields::read(in, value)
                                               : follow_steps(in, std::addressof(value), *how);
            in.depth.leave();
            return filled;
        }
    }

    static void unlink(T& value) { fields::unlink(value); }
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/codec/classes.hpp

#include <array>
#include <new>
#include <string_view>
#include <type_traits>

// The codecs of object classes and facets. Only a catalog instantiates them.

namespace keel::inline KEEL_ABI::detail {

template <class T, class... Data>
joined<fields_of<Data>..., listed_fields<T>> find_class_fields(type_list<Data...>);

template <class T, class... Data>
joined<sources_of<Data>..., sources_of<T>> find_class_sources(type_list<Data...>);

/// Whether T has an `on_loaded` other than the root's, be it private or not.
template <class T>
concept has_load_hook =
    !requires { requires std::is_same_v<decltype(&T::on_loaded), void (any_object::*)()>; };

template <class T>
constexpr bool require_savable_class() noexcept {
    static_assert(lists_fields<T> || sizeof(T) == sizeof(typename T::keel_base),
                  "keel: this class adds data and does not describe it; list its members in a "
                  "describe function, or return keel::members() from one to save none");
    static_assert(has_given_name<T> || saved_name<T> == unqualified(type_name<T>),
                  "keel: compilers spell template arguments differently; give this class a "
                  "keel::named(\"...\") in a describe function");
    if constexpr (facet_class<T>) {
        static_assert(
            !requires(T& part) { part.on_loaded(); },
            "keel: on_loaded runs only on objects; call this one from its owner's, under "
            "another name");
    } else if constexpr (requires { &T::on_loaded; }) {
        static_assert(std::is_convertible_v<decltype(&T::on_loaded), void (T::*)()>,
                      "keel: this on_loaded would never run; write void on_loaded() override");
    }
    return true;
}

template <class T>
const shape& class_shape() noexcept;

/// What one class or facet adds to its bases: the fields of its data bases, then those it lists.
template <class T>
struct class_part {
    using data = typename T::keel_declaration::data;
    using fields = field_set<T, saved_among<decltype(detail::find_class_fields<T>(data{}))>>;
    using bases = joined<kept_if<!std::is_same_v<parent_of<T>, any_object>, parent_of<T>>,
                         direct_facets_of<T>>;

    static_assert(require_savable_class<T>());

    static constexpr auto base_shapes = []<class... Bases>(type_list<Bases...>) {
        return std::array<shape_source, sizeof...(Bases)>{&class_shape<Bases>...};
    }(bases{});
    static constexpr auto renamings =
        gather_entries<renaming>(decltype(detail::find_class_sources<T>(data{})){});
    static constexpr shape form{.code = facet_class<T> ? type_code::facet : type_code::object,
                                .parts = base_shapes,
                                .identity = &class_identity<T>,
                                .name = saved_name<T>,
                                .fields = fields::shapes,
                                .renamings = renamings};
};

template <class T>
const shape& class_shape() noexcept {
    return class_part<T>::form;
}

template <class Part>
using part_fields = typename class_part<Part>::fields;

template <class T, class Lineage = lineage_of<T>>
struct whole_class;

/// A class with all its bases. Its fields are those of each part of its lineage in turn.
template <class T, class... Parts>
struct whole_class<T, type_list<Parts...>> {
    /// Names are unique in the whole class, so that a field can move to a base and still be found.
    template <class Part>
    static constexpr bool adds_new_names() noexcept {
        if constexpr (std::is_base_of_v<Part, parent_of<T>>) {
            return true; // the parent has checked
        } else {
            constexpr auto& names = part_fields<Part>::name_hashes;
            return are_distinct(names) && ((std::is_same_v<Part, Parts> ||
                                            are_distinct(names, part_fields<Parts>::name_hashes)) &&
                                           ...);
        }
    }
    static_assert(require_distinct_fields<(adds_new_names<Parts>() && ...)>());

    static any_object* construct_at(void* memory, [[maybe_unused]] const load_context& context) {
        static_assert(require_makeable<T>());
        if constexpr (has_constructor<T>) {
            return ::new (memory) T(construct<T>(context));
        } else {
            return ::new (memory) T();
        }
    }

    static void write(encoder& out, const any_object& source) {
        (part_fields<Parts>::write(out, static_cast<const T&>(source)), ...);
    }

    static bool read(decoder& in, any_object& target) {
        return (part_fields<Parts>::read(in, static_cast<T&>(target)) && ...);
    }

    static void unlink(any_object& target) {
        (part_fields<Parts>::unlink(static_cast<T&>(target)), ...);
    }

    static constexpr class_codec make_codec() noexcept {
        class_codec codec{&type_of<T>(), &class_shape<T>};
        if constexpr (object_class<T>) {
            if constexpr (has_constructor<T> ||
                          requires { ::new (static_cast<void*>(nullptr)) T(); }) {
                codec.create = &create_object;
                codec.construct_at = &construct_at;
                codec.size = sizeof(T);
                codec.alignment = alignof(T);
                if constexpr (has_constructor<T>) {
                    codec.missing_service = &missing_service<T>;
                }
                codec.write = &write;
                codec.read = &read;
                codec.has_hook = has_load_hook<T>;
                if constexpr ((part_fields<Parts>::can_own_objects() || ...)) {
                    codec.unlink = &unlink;
                }
            }
        }
        return codec;
    }
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/reflect/enums.hpp

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

// Finds an enum's names by asking the compiler to spell each likely value.

// Clang 16 to 19 warn of a value outside an enum without a fixed type. Later ones refuse it, which
// `is_valid_number` sees.
#if defined(__clang__)
#pragma clang diagnostic push
#if __has_warning("-Wenum-constexpr-conversion")
#pragma clang diagnostic ignored "-Wenum-constexpr-conversion"
#endif
#endif

namespace keel::inline KEEL_ABI::detail {

/// The values tried: -128 to 511, then each higher power of two, for flags.
inline constexpr std::size_t run_of_candidates = 640;
inline constexpr std::size_t enum_candidates = run_of_candidates + 55;

constexpr std::int64_t enum_candidate(std::size_t index) noexcept {
    return index < run_of_candidates
               ? static_cast<std::int64_t>(index) - 128
               : static_cast<std::int64_t>(std::uint64_t{512} << (index - run_of_candidates));
}

template <class Enum>
constexpr bool fits_enum(std::int64_t number) noexcept {
    return static_cast<std::int64_t>(static_cast<std::underlying_type_t<Enum>>(number)) == number;
}

template <class Enum>
constexpr Enum enum_value(std::int64_t number) noexcept {
    return __builtin_bit_cast(Enum, static_cast<std::underlying_type_t<Enum>>(number));
}

template <auto>
struct constant {};

template <class Enum, std::int64_t Number>
concept is_valid_number = requires { typename constant<enum_value<Enum>(Number)>; };

/// The candidate, or zero, which every enum can hold, in place of one that Enum cannot.
template <class Enum>
inline constexpr auto candidates_of = []<std::size_t... Index>(std::index_sequence<Index...>) {
    // Clang knows the names of an enum in a class template only once it has looked one up.
    static_cast<void>(requires { Enum::keel_any_name; });
    std::array<std::int64_t, enum_candidates> numbers{};
    for (std::size_t index = 0; index < enum_candidates; ++index) {
        numbers[index] = fits_enum<Enum>(enum_candidate(index)) ? enum_candidate(index) : 0;
    }
    if constexpr (!requires { Enum{std::underlying_type_t<Enum>{}}; }) { // it has no fixed type
        numbers = {(is_valid_number<Enum, enum_candidate(Index)> ? numbers[Index] : 0)...};
    }
    return numbers;
}(std::make_index_sequence<enum_candidates>{});

template <class Enum>
inline constexpr std::string_view spelled_candidates =
    []<std::size_t... Index>(std::index_sequence<Index...>) {
        return value_margins.cut(spell<enum_value<Enum>(candidates_of<Enum>[Index])...>());
    }(std::make_index_sequence<enum_candidates>{});

/// Room for all that a search could find.
template <std::size_t Capacity>
struct enumerator_search {
    std::array<enumerator_entry, Capacity> entries;
    std::size_t count = 0;
    std::size_t letters = 0;

    constexpr enumerator_search() noexcept { entries.fill({}); }

    /// Keeps the entries in order of number, and the first that comes for each.
    constexpr void insert(const enumerator_entry& entry) noexcept {
        std::size_t place = count;
        while (place > 0 && entries[place - 1].value > entry.value) {
            --place;
        }
        if (place == 0 || entries[place - 1].value != entry.value) {
            for (std::size_t index = count++; index > place; --index) {
                entries[index] = entries[index - 1];
            }
            entries[place] = entry;
            letters += entry.notes.name.size();
        }
    }
};

template <class Enum>
inline constexpr auto found_enumerators = [] {
    enumerator_search<enum_candidates + entries_of<Enum, enumerator_entry>.size()> found;
    for (const enumerator_entry& listed : entries_of<Enum, enumerator_entry>) {
        found.insert(listed);
    }
    const std::string_view text = spelled_candidates<Enum>;
    std::size_t start = 0;
    for (const std::int64_t number : candidates_of<Enum>) {
        const std::size_t comma = find_unbracketed(text, ',', start);
        const std::string_view name = last_identifier(text.substr(start, comma - start));
        if (!name.empty()) {
            found.insert({{{name}}, number});
        }
        start = comma + 1;
    }
    return found;
}();

/// Copies the names out, so that the spelling of all the candidates stays out of the program.
template <class Enum>
KEEL_PER_MODULE inline constexpr auto enumerator_letters = [] {
    std::array<char, found_enumerators<Enum>.letters + 1> letters{};
    for (std::size_t index = 0, next = 0; index < found_enumerators<Enum>.count; ++index) {
        for (const char letter : found_enumerators<Enum>.entries[index].notes.name) {
            letters[next++] = letter;
        }
    }
    return letters;
}();

/// The enumerators that the description lists or the search finds, by ascending number.
template <class Enum>
inline constexpr auto enumerators_of = [] {
    std::array<enumerator_entry, found_enumerators<Enum>.count> entries{};
    for (std::size_t index = 0, next = 0; index < entries.size(); ++index) {
        entries[index] = found_enumerators<Enum>.entries[index];
        std::string_view& name = entries[index].notes.name;
        name = std::string_view{enumerator_letters<Enum>.data() + next, name.size()};
        next += name.size();
    }
    return entries;
}();

} // namespace keel::inline KEEL_ABI::detail

#if defined(__clang__)
#pragma clang diagnostic pop
#endif

// ---- keel/codec/enumerations.hpp

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Reads an enum's number, and changes it to the one that its saved name has in the program.
KEEL_NOINLINE inline bool get_enum_number(decoder& in, const plan* how, const shape& form,
                                          bool (*fits)(std::int64_t), std::int64_t& number) {
    const std::byte* const place = in.position();
    if (!in.get_signed_varint(number)) {
        return false;
    }
    if (how != nullptr) {
        const auto found = std::partition_point(
            how->choices.begin(), how->choices.end(),
            [number](const plan::choice& choice) { return choice.saved < number; });
        if (found != how->choices.end() && found->saved == number) {
            number = found->current;
            return found->exists ||
                   in.fail(errc::unknown_name,
                           concatenate(form.name, " has no enumerator ", found->name,
                                       "; add keel::renamed to its description"),
                           place);
        }
    }
    return fits(number) ||
           in.fail(errc::bad_value, concatenate(number, " does not fit in a ", form.name), place);
}

template <class T>
constexpr bool has_distinct_enumerators() noexcept {
    // The compiler's own names differ already.
    for (const enumerator_entry& listed : entries_of<T, enumerator_entry>) {
        for (const enumerator_entry& other : enumerators_of<T>) {
            if (listed.value != other.value && listed.notes.name == other.notes.name) {
                return false;
            }
        }
    }
    return true;
}

/// The schema holds each name with its number, so a value costs only the number.
template <class T>
struct codec_of<T, family::enumeration> : codec_defaults {
    static constexpr shape form{.code = type_code::enumeration,
                                .identity = &identity_of<T>,
                                .name = saved_name<T>,
                                .enumerators = enumerators_of<T>,
                                .renamings = entries_of<T, renaming>};

    static_assert(has_distinct_enumerators<T>(),
                  "keel: two enumerators have one saved name; change one with .named(\"...\")");

    static void write(encoder& out, T value) { out.put_signed_varint(enum_number(value)); }

    static bool read(decoder& in, T& value, const plan* how) {
        std::int64_t number = 0;
        if (!get_enum_number(in, how, form, &fits_enum<T>, number)) {
            return false;
        }
        value = enum_value<T>(number);
        return true;
    }
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/codec/handles.hpp

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

template <class T>
struct codec_of<ref<T>, family::ref> : codec_defaults {
    static constexpr shape form{type_code::ref};

    static void write(encoder& out, const ref<T>& handle) {
        out.put_ref(handles::pointer(handle).get());
    }

    static bool read(decoder& in, ref<T>& handle, const plan*) {
        return in.get_ref(type_of<T>(), handles::pointer(handle));
    }

    static void unlink(ref<T>& handle) noexcept { handle.reset(); }
};

template <class T>
struct codec_of<weak<T>, family::weak> : codec_defaults {
    static constexpr shape form{type_code::weak};

    static void write(encoder& out, const weak<T>& handle) {
        out.put_weak(handles::pointer(handle));
    }

    static bool read(decoder& in, weak<T>& handle, const plan*) {
        return in.get_weak(type_of<T>(), handles::pointer(handle));
    }
};

/// The first mention of an array holds its elements, and later ones its number.
template <class T>
struct codec_of<shared_array<T>, family::shared_array> : codec_defaults {
    using contents = type_list<T>;
    static constexpr shape form{type_code::shared_array, shapes_of<T>};

    static void write(encoder& out, const shared_array<T>& array) {
        const array_ptr& block = handles::pointer(array);
        if (array.empty()) {
            out.put_varint(empty_mark);
        } else if (const std::uint32_t number = out.find_array(block); number != 0) {
            out.put_varint(new_mark + number);
        } else {
            out.put_varint(new_mark);
            write_count(out, array);
            write_elements<T>(out, array);
            out.add_array(block);
        }
    }

    static bool read(decoder& in, shared_array<T>& array, const plan* how) {
        array_ptr& block = handles::pointer(array);
        block = {};
        const std::byte* const place = in.position();
        std::size_t mark = 0;
        if (!in.get_index(mark, new_mark + in.arrays.size() + 1)) {
            return false;
        }
        if (mark == new_mark) {
            array_ptr made;
            if (!read_elements(in, made, part_of(how))) {
                return false;
            }
            in.arrays.push_back({made, &identity_of<T>});
            block = std::move(made);
        } else if (mark != empty_mark) {
            const decoder::shared_entry& earlier = in.arrays[mark - new_mark - 1];
            if (*earlier.element != identity_of<T>) {
                return in.fail(errc::wrong_type,
                               concatenate("this array is shared with a field that holds ",
                                           earlier.element->name, ", not ", type_name<T>),
                               place);
            }
            block = earlier.array;
        }
        return true;
    }

    static void unlink(shared_array<T>& array) noexcept { array.reset(); }

private:
    static constexpr std::size_t empty_mark = 0;
    static constexpr std::size_t new_mark = 1;

    static bool read_elements(decoder& in, array_ptr& block, const plan* how) {
        const bool is_copy = codec_of<T>::is_flat() && how == nullptr;
        std::size_t count = 0;
        const std::byte* bytes = nullptr;
        if (!(is_copy ? take_flat(in, sizeof(T), count, bytes) : in.get_count(count))) {
            return false;
        }
        if (count == 0) {
            return in.fail_damaged("a shared array has no elements");
        }
        block = allocate_array<T>(count);
        if (is_copy) {
            std::memcpy(block.get()->elements, bytes, count * sizeof(T));
            block.get()->size = count;
            return true;
        }
        return read_each(in, count, [&](std::size_t) {
            return read_in_place<T>(in, how, [&](auto&&... arguments) -> T& {
                return append_element<T>(*block.get(),
                                         std::forward<decltype(arguments)>(arguments)...);
            });
        });
    }
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/core/number.hpp

#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>

namespace keel::inline KEEL_ABI::detail {

/// A number of any built-in type, on its way to another.
class any_number {
public:
    constexpr any_number() = default;

    template <class Number>
        requires std::is_arithmetic_v<Number>
    constexpr explicit any_number(Number value) noexcept {
        if constexpr (std::is_floating_point_v<Number>) {
            is_real_ = true;
            real_ = static_cast<double>(value);
        } else {
            if constexpr (std::is_signed_v<Number>) {
                is_negative_ = value < 0;
            }
            bits_ = static_cast<std::uint64_t>(value); // NOLINT(bugprone-signed-char-misuse)
        }
    }

    /// False, with `target` unchanged, unless the value fits. Only a double rounds, to a float.
    template <class Number>
    [[nodiscard]] constexpr bool convert_to(Number& target) const noexcept {
        using limits = std::numeric_limits<Number>;
        if constexpr (std::is_floating_point_v<Number>) {
            if (is_real_) {
                constexpr double infinity = std::numeric_limits<double>::infinity();
                const double size = real_ < 0 ? -real_ : real_;
                return (!(size > static_cast<double>((limits::max)())) || size == infinity) &&
                       (target = static_cast<Number>(real_), true);
            }
            const Number rounded =
                is_negative_ ? static_cast<Number>(as_signed()) : static_cast<Number>(bits_);
            any_number back{rounded};
            return back.make_whole() && back.bits_ == bits_ && (target = rounded, true);
        } else {
            any_number whole = *this;
            if (!whole.make_whole()) {
                return false;
            }
            const bool fits = whole.is_negative_
                                  ? whole.as_signed() >= static_cast<std::int64_t>(limits::lowest())
                                  : whole.bits_ <= static_cast<std::uint64_t>((limits::max)());
            return fits && (target = static_cast<Number>(whole.bits_), true);
        }
    }

    [[nodiscard]] std::string text() const {
        if (is_real_) {
            return concatenate(real_);
        }
        return is_negative_ ? concatenate(as_signed()) : concatenate(bits_);
    }

private:
    [[nodiscard]] constexpr std::int64_t as_signed() const noexcept {
        return static_cast<std::int64_t>(bits_);
    }

    /// Turns a real number into the integer that equals it, if there is one.
    constexpr bool make_whole() noexcept {
        if (!is_real_) {
            return true;
        }
        if (!(real_ >= -0x1p63 && real_ < 0x1p64)) {
            return false;
        }
        const double real = real_;
        *this = real < 0 ? any_number{static_cast<std::int64_t>(real)}
                         : any_number{static_cast<std::uint64_t>(real)};
        return real ==
               (is_negative_ ? static_cast<double>(as_signed()) : static_cast<double>(bits_));
    }

    bool is_real_ = false;
    bool is_negative_ = false;
    std::uint64_t bits_ = 0;
    double real_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/codec/numbers.hpp

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace keel::inline KEEL_ABI::detail {

/// A type whose size or sign differs between platforms is saved as the same on all.
template <class T>
constexpr type_code code_of_number() noexcept {
    if constexpr (std::is_floating_point_v<T>) {
        static_assert(std::numeric_limits<T>::is_iec559 && sizeof(T) >= 4,
                      "keel: only float and double can be saved; give this type a keel::codec");
        return sizeof(T) == 4 ? type_code::f32 : type_code::f64;
    } else if constexpr (std::is_same_v<T, long> || std::is_same_v<T, unsigned long>) {
        return std::is_signed_v<T> ? type_code::i64 : type_code::u64;
    } else if constexpr (std::is_same_v<T, wchar_t>) {
        return type_code::u32;
    } else {
        const bool has_sign = std::is_signed_v<T> && !std::is_same_v<T, char>;
        const int first = static_cast<int>(has_sign ? type_code::i8 : type_code::u8);
        return static_cast<type_code>(first + static_cast<int>(std::bit_width(sizeof(T))) - 1);
    }
}

/// The C++ type of each number's code.
template <type_code Code>
using number_of_code =
    type_at<static_cast<std::size_t>(Code) - static_cast<std::size_t>(type_code::i8),
            type_list<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                      std::uint16_t, std::uint32_t, std::uint64_t, float, double>>;

/// Reads a number of any saved type.
template <type_code Code = type_code::i8>
bool get_any_number(binary_reader& in, type_code saved, any_number& number) {
    if constexpr (Code != type_code::f64) {
        if (saved != Code) {
            return get_any_number<static_cast<type_code>(static_cast<int>(Code) + 1)>(in, saved,
                                                                                      number);
        }
    }
    number_of_code<Code> value{};
    const bool got = in.get(value);
    number = any_number{value};
    return got;
}

template <class T>
struct codec_of<T, family::number> : codec_defaults {
    static constexpr shape form{code_of_number<T>()};
    using saved = number_of_code<form.code>;

    static constexpr bool is_flat() noexcept {
        return sizeof(T) == sizeof(saved) && (is_little_endian || sizeof(T) == 1);
    }

    static void write(encoder& out, T value) { out.put(static_cast<saved>(value)); }

    static bool read(decoder& in, T& value, const plan* how) {
        if (sizeof(T) == sizeof(saved) && how == nullptr) [[likely]] {
            return in.get(value);
        }
        return convert(in, value, how == nullptr ? form.code : how->saved);
    }

private:
    KEEL_NOINLINE static bool convert(decoder& in, T& value, type_code code) {
        const std::byte* const place = in.position();
        any_number number;
        if (!get_any_number(in, code, number)) {
            return false;
        }
        // For char and std::byte, the range is that of the saved type.
        std::conditional_t<sizeof(T) == sizeof(saved), saved, T> converted{};
        if (!number.convert_to(converted)) {
            return in.fail(errc::bad_value,
                           concatenate(number.text(), " does not fit in a ", type_name<T>), place);
        }
        value = static_cast<T>(converted);
        return true;
    }
};

template <>
struct codec_of<bool, family::number> : codec_defaults {
    static constexpr shape form{type_code::boolean};

    static void write(encoder& out, bool value) { out.put(static_cast<std::uint8_t>(value)); }
    static bool read(decoder& in, bool& value, const plan*) { return in.get_flag(value); }
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/codec/wrappers.hpp

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

// optional, unique_ptr, pair, tuple and variant.

namespace keel::inline KEEL_ABI::detail {

/// A holder of one Element or none.
template <class T, class Element>
struct nullable_codec : codec_defaults {
    using contents = type_list<Element>;
    static constexpr shape form{type_code::optional, shapes_of<Element>};

    static void write(encoder& out, const T& holder) {
        out.put(static_cast<std::uint8_t>(holder ? 1 : 0));
        if (holder) {
            write_value<Element>(out, *holder);
        }
    }

    static bool read(decoder& in, T& holder, const plan* how) {
        holder.reset();
        bool is_full = false;
        return in.get_flag(is_full) &&
               (!is_full || read_in_place<Element>(in, part_of(how), codec_of<T>::place(holder)));
    }

    static void unlink(T& holder) { holder.reset(); }
};

template <class T>
struct codec_of<T, family::optional> : nullable_codec<T, typename T::value_type> {
    static auto place(T& holder) noexcept { return emplace_in(holder); }
};

template <class T>
struct codec_of<T, family::pointer>
    : nullable_codec<T, std::remove_const_t<typename T::element_type>> {
    using element = std::remove_const_t<typename T::element_type>;

    static auto place(T& holder) noexcept {
        static_assert(std::is_same_v<T, std::unique_ptr<typename T::element_type>>,
                      "keel: a unique_ptr to an array or with a deleter cannot be saved; use a "
                      "vector, or mark the member .transient()");
        static_assert(!std::is_polymorphic_v<element> || std::is_final_v<element>,
                      "keel: a unique_ptr would lose the derived class; make the base a "
                      "keel::object and use keel::ref");
        return [&holder](auto&&... arguments) -> element& {
            auto made = std::make_unique<element>(std::forward<decltype(arguments)>(arguments)...);
            element& value = *made;
            holder = std::move(made);
            return value;
        };
    }
};

template <template <class...> class Tuple, class... Parts>
struct codec_of<Tuple<Parts...>, family::tuple> : codec_defaults {
    using contents = type_list<Parts...>;
    static constexpr shape form{type_code::tuple, shapes_of<Parts...>};

    static void write(encoder& out, const Tuple<Parts...>& parts) {
        if constexpr (sizeof...(Parts) == 0) {
            write_nothing(out);
        }
        std::apply([&](const Parts&... each) { (write_value<Parts>(out, each), ...); }, parts);
    }

    static bool read(decoder& in, Tuple<Parts...>& parts, [[maybe_unused]] const plan* how) {
        std::size_t index = 0;
        const auto read_parts = [&](Parts&... each) {
            // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): && gives the order
            return ((read_value<Parts>(in, each, part_of(how, index)) && (++index, true)) && ...);
        };
        return sizeof...(Parts) == 0 ? read_nothing(in)
                                     : std::apply(read_parts, parts) || in.blame_element(index);
    }

    static void unlink(Tuple<Parts...>& parts) {
        std::apply([](Parts&... each) { (unlink_value(each), ...); }, parts);
    }
};

/// Structs are otherwise matched by structure, which cannot tell `Idle{}` from `Walking{}`.
template <class T>
constexpr std::string_view label_of() noexcept {
    constexpr family kind = family_of<T>();
    if constexpr (kind == family::record || kind == family::enumeration || kind == family::custom) {
        return saved_name<T>;
    } else {
        return {};
    }
}

template <class... Choices>
struct codec_of<std::variant<Choices...>, family::variant> : codec_defaults {
    using variant = std::variant<Choices...>;
    using contents = type_list<Choices...>;
    static constexpr std::array labels{label_of<Choices>()...};
    static constexpr shape form{type_code::variant, shapes_of<Choices...>, 0, labels};

    static void write(encoder& out, const variant& value) {
        if (value.valueless_by_exception()) {
            out.fail(errc::bad_value, "a variant has lost its value to an exception");
            return;
        }
        out.put_varint(value.index());
        std::visit([&](const auto& held) { write_value(out, held); }, value);
    }

    static bool read(decoder& in, variant& value, const plan* how) {
        return decode(in, how,
                      [&value]<std::size_t Index>(std::in_place_index_t<Index>,
                                                  auto&&... arguments) -> variant& {
                          value.template emplace<Index>(
                              std::forward<decltype(arguments)>(arguments)...);
                          return value;
                      });
    }

    /// Has `place` make the variant, holding the saved alternative from the start.
    template <class Place>
    static bool decode(decoder& in, const plan* how, Place place) {
        const std::byte* const start = in.position();
        std::size_t saved = 0;
        if (!in.get_index(saved, how == nullptr ? sizeof...(Choices) : how->choices.size())) {
            return false;
        }
        std::size_t current = saved;
        if (how != nullptr) {
            const plan::choice& choice = how->choices[saved];
            if (!choice.exists) {
                return in.fail(errc::unknown_name,
                               concatenate("the variant has no alternative ", choice.name), start);
            }
            current = static_cast<std::size_t>(choice.current);
        }
        return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
            return ((current == Index && read_choice<Index>(in, part_of(how, saved), place)) ||
                    ...);
        }(std::index_sequence_for<Choices...>{});
    }

    static void unlink(variant& value) {
        if (!value.valueless_by_exception()) {
            std::visit([](auto& held) { unlink_value(held); }, value);
        }
    }

private:
    template <std::size_t Index, class Place>
    static bool read_choice(decoder& in, const plan* how, Place& place) {
        return read_in_place<std::variant_alternative_t<Index, variant>>(
            in, how, [&place](auto&&... arguments) -> auto& {
                return std::get<Index>(place(std::in_place_index_t<Index>{},
                                             std::forward<decltype(arguments)>(arguments)...));
            });
    }
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/catalog/class_info.hpp

#include <string_view>

namespace keel::inline KEEL_ABI {

/// A class or facet in a catalog. It is constant data of the program or plugin that registered it.
class class_info {
public:
    constexpr explicit class_info(const detail::class_codec& codec) noexcept : codec_(codec) {}

    /// The name in files, and for `catalog::create`.
    [[nodiscard]] std::string_view name() const noexcept { return codec_.form().name; }

    [[nodiscard]] const type_info& type() const noexcept { return *codec_.type; }

    /// False for a facet, an abstract class, and a class with neither a default constructor nor a
    /// `keel::constructor`.
    [[nodiscard]] bool can_create() const noexcept { return codec_.create != nullptr; }

    /// A new object of the class.
    [[nodiscard]] result<ref<any_object>> create(const load_context& context = {}) const {
        if (!can_create()) {
            return keel_cannot_create(*this);
        }
        if (const std::string_view missing = codec_.lacks(context); !missing.empty()) {
            return error{errc::cannot_create, detail::lacks_service(name(), missing)};
        }
        return detail::handles::wrap<ref<any_object>>(codec_.create(codec_, context, nullptr));
    }

    friend const detail::class_codec& keel_codec(const class_info& info) noexcept {
        return info.codec_;
    }

    KEEL_COLD friend error keel_cannot_create(const class_info& info) {
        return {errc::cannot_create,
                detail::concatenate("the catalog cannot create a ", info.name(),
                                    ": it is abstract, or needs a public default constructor or a "
                                    "keel::constructor in its description")};
    }

private:
    detail::class_codec codec_;
};

namespace detail {

template <class T>
inline constexpr class_info class_info_of{whole_class<T>::make_codec()};

} // namespace detail
} // namespace keel::inline KEEL_ABI

// ---- keel/catalog/registry.hpp

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {

template <class... Entries>
struct registry;

namespace detail {

template <class Entry>
constexpr auto expand_entry() noexcept {
    if constexpr (is_instance_of<Entry, registry>) {
        return typename Entry::classes{};
    } else if constexpr (require_declared<Entry>()) {
        return lineage_of<Entry>{};
    } else {
        return type_list<>{};
    }
}

/// The classes that one entry of a registry stands for.
template <class Entry>
using expansion_of = decltype(expand_entry<Entry>());

template <class List>
inline constexpr std::array<std::uint64_t, 0> ids_of{};

template <class... Classes>
inline constexpr std::array<std::uint64_t, sizeof...(Classes)> ids_of<type_list<Classes...>>{
    class_identity<Classes>.id...};

/// Lists each class once. This works on ids, then looks the types up: a fold over the types would
/// take quadratic time, and pass the compilers' limits at a few hundred classes.
template <class... Entries>
struct flattening {
    struct position {
        std::size_t entry = 0;
        std::size_t within = 0;
    };

    static constexpr std::array<std::span<const std::uint64_t>, sizeof...(Entries)> expansions{
        std::span<const std::uint64_t>{ids_of<expansion_of<Entries>>}...};

    static constexpr std::size_t mentions = [] {
        std::size_t sum = 0;
        for (const auto ids : expansions) {
            sum += ids.size();
        }
        return sum;
    }();

    static constexpr auto firsts = [] {
        hash_set<mentions> seen;
        std::array<position, mentions> found{};
        for (std::size_t entry = 0; entry < expansions.size(); ++entry) {
            for (std::size_t within = 0; within < expansions[entry].size(); ++within) {
                const std::size_t count = seen.size();
                if (seen.insert(expansions[entry][within]) == count) {
                    found[count] = {entry, within};
                }
            }
        }
        return std::pair{found, seen.size()};
    }();

    template <std::size_t... Index>
    static type_list<
        type_at<firsts.first[Index].within,
                expansion_of<type_at<firsts.first[Index].entry, type_list<Entries...>>>>...>
        look_up(std::index_sequence<Index...>);

    using classes = decltype(look_up(std::make_index_sequence<firsts.second>{}));
};

/// The position of each of a registry's classes, by id.
template <class Registry>
inline constexpr auto positions_in = [] {
    hash_set<Registry::size> positions;
    for (const std::uint64_t id : ids_of<typename Registry::classes>) {
        positions.insert(id);
    }
    return positions;
}();

template <class Registry>
inline constexpr auto types_in = []<class... Classes>(type_list<Classes...>) {
    return std::array<const type_info*, sizeof...(Classes)>{&type_of<Classes>()...};
}(typename Registry::classes{});

template <class T, std::size_t Index>
std::integral_constant<std::size_t, Index> find_index(const indexed<Index, tag<T>>*);

template <class T, class List>
using index_in = decltype(detail::find_index<T>(static_cast<list_index<List>*>(nullptr)));

} // namespace detail

/// A list of classes, known at compile time. An entry is a class, which brings its parent and
/// facets along, or another registry. Each class stands once, after its bases.
///
///     using scene_types = keel::registry<Node, Door, audio_types>;
template <class... Entries>
struct registry {
    using classes = typename detail::flattening<Entries...>::classes;

    static constexpr std::size_t size = classes::size;

    template <class T>
    static constexpr bool contains = requires { typename detail::index_in<T, classes>; };

    /// The position of T, from 0 to `size - 1`. It changes with the list, so never save it.
    template <class T>
    static constexpr std::size_t index_of = [] {
        if constexpr (contains<T>) {
            return detail::index_in<T, classes>::value;
        } else {
            static_assert(contains<T>, "keel: this class is not in the registry; add it");
            return size;
        }
    }();

    /// The class at a position.
    template <std::size_t Index>
    using at = detail::type_at<Index, classes>;

    /// Calls `function(keel::tag<T>{})` for each class T in order.
    template <class Function>
    static constexpr void for_each(Function&& function) {
        [&]<class... Classes>(detail::type_list<Classes...>) {
            // Not a fold, which Clang limits to 256 terms.
            [[maybe_unused]] const std::array<bool, size> done{
                (static_cast<void>(function(tag<Classes>{})), true)...};
        }(classes{});
    }
};

} // namespace keel::inline KEEL_ABI

// ---- keel/catalog/catalog.hpp

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI {
namespace detail {

KEEL_COLD inline error not_in_catalog(std::string_view name) {
    return {errc::unregistered_class,
            concatenate("the class ", name, " is not in the catalog; add it to the registry")};
}

template <class Classes>
struct class_table;

template <class... Classes>
struct class_table<type_list<Classes...>> {
    static constexpr std::array<const class_info*, sizeof...(Classes)> infos{
        &class_info_of<Classes>...};

    static constexpr bool has_distinct_names = [] {
        hash_set<sizeof...(Classes)> names;
        for (const std::string_view name :
             std::array<std::string_view, sizeof...(Classes)>{saved_name<Classes>...}) {
            names.insert(hash_name(name));
        }
        return names.size() == sizeof...(Classes);
    }();
    static_assert(has_distinct_names, "keel: two classes have one saved name; give one a "
                                      "keel::named(\"...\") in a describe function");
};

} // namespace detail

/// The run-time face of a registry: what saving, loading and creation by name work from. Its
/// constructor compiles every class's codec, so build it in one source file and pass it by
/// reference; files that use it need not include the classes.
///
/// Any number of threads may use a catalog, but not while it joins or parts.
class catalog {
public:
    /// No classes: enough for plain values, or to join others to.
    catalog() = default;

    template <class... Entries>
    explicit catalog(registry<Entries...>)
        : catalog(detail::class_table<typename registry<Entries...>::classes>::infos) {}

    /// The copy has the same classes, and is joined by the same catalogs.
    catalog(const catalog& other) : catalog(other.own_) {
        for (const catalog* const guest : other.guests_) {
            link(*guest);
        }
    }

    catalog& operator=(const catalog&) = delete;

    /// Parts from every catalog that this one has joined, so a plugin's can simply be unloaded.
    ~catalog() {
        while (!hosts_.empty()) {
            hosts_.back()->part(*this);
        }
        while (!guests_.empty()) {
            part(*guests_.back());
        }
    }

    /// The class with this saved name, or null.
    [[nodiscard]] const class_info* find(std::string_view name) const noexcept {
        const auto found =
            std::partition_point(by_name_.begin(), by_name_.end(),
                                 [name](const class_info* info) { return info->name() < name; });
        return found != by_name_.end() && (*found)->name() == name ? *found : find_in_guests(name);
    }

    /// The class of this type, or null.
    [[nodiscard]] const class_info* find(const type_info& type) const noexcept {
        auto found =
            std::partition_point(by_id_.begin(), by_id_.end(), [&](const class_info* info) {
                return info->type().id() < type.id();
            });
        return found != by_id_.end() && (*found)->type() == type ? *found : find_in_guests(type);
    }

    /// Every class once: this catalog's own in registry order, then those of the joined ones.
    [[nodiscard]] std::vector<const class_info*> classes() const {
        std::vector<const class_info*> all(own_.begin(), own_.end());
        for (const catalog* const guest : guests_) {
            const std::size_t known = all.size();
            for (const class_info* const info : guest->classes()) {
                const auto end = all.begin() + static_cast<std::ptrdiff_t>(known);
                if (find(info->name()) == info && std::find(all.begin(), end, info) == end) {
                    all.push_back(info);
                }
            }
        }
        return all;
    }

    /// A new object of the class with this saved name, which must be a T.
    template <class T = any_object>
    [[nodiscard]] result<ref<T>> create(std::string_view name,
                                        const load_context& context = {}) const {
        return create_as(type_of<T>(), name, context).transform([](const ref<any_object>& made) {
            return keel::unchecked_cast<T>(made);
        });
    }

    /// Adds the classes of `guest` until either parts or is destroyed. Both may have the same
    /// class, as they do a plugin's bases. If two classes would share a name, nothing changes.
    result<void> join(const catalog& guest) {
        if (guest.reaches(*this)) {
            return error{errc::name_clash, "a catalog cannot join itself, or one that it is in"};
        }
        if (std::find(guests_.begin(), guests_.end(), &guest) != guests_.end()) {
            return {};
        }
        for (const class_info* const info : guest.classes()) {
            if (const class_info* const rival = find_rival(*info)) {
                return error{errc::name_clash,
                             detail::concatenate(rival->type().qualified_name(), " and another ",
                                                 info->type().qualified_name(),
                                                 " are both saved as ", info->name(),
                                                 "; give one a keel::named")};
            }
        }
        link(guest);
        return {};
    }

    /// A temporary would part again at once.
    result<void> join(const catalog&&) = delete;

    /// Undoes `join`. Release a plugin's objects too before unloading it: their code is in it.
    void part(const catalog& guest) noexcept {
        std::erase(guests_, &guest);
        std::erase(guest.hosts_, this);
    }

private:
    KEEL_NOINLINE explicit catalog(std::span<const class_info* const> own)
        : own_(own), by_name_(own.begin(), own.end()), by_id_(by_name_) {
        // Pointers, because at -O0 libstdc++'s iterators leave a "unique" symbol in a plugin.
        std::sort(by_name_.data(), by_name_.data() + own.size(),
                  [](auto* left, auto* right) { return left->name() < right->name(); });
        std::sort(by_id_.data(), by_id_.data() + own.size(),
                  [](auto* left, auto* right) { return left->type().id() < right->type().id(); });
    }

    template <class Key>
    [[nodiscard]] const class_info* find_in_guests(const Key& key) const noexcept {
        for (const catalog* const guest : guests_) {
            if (const class_info* const found = guest->find(key)) {
                return found;
            }
        }
        return nullptr;
    }

    /// Another class of the same name, here or in any catalog that this one has joined.
    [[nodiscard]] const class_info* find_rival(const class_info& info) const noexcept {
        const class_info* rival = find(info.name());
        if (rival != nullptr && rival->type() == info.type()) {
            return nullptr;
        }
        for (auto host = hosts_.begin(); rival == nullptr && host != hosts_.end(); ++host) {
            rival = (*host)->find_rival(info);
        }
        return rival;
    }

    [[nodiscard]] bool reaches(const catalog& other) const noexcept {
        return this == &other || std::any_of(guests_.begin(), guests_.end(),
                                             [&](auto* guest) { return guest->reaches(other); });
    }

    void link(const catalog& guest) {
        guests_.reserve(guests_.size() + 1); // so that both links are made, or neither
        guest.hosts_.push_back(this);
        guests_.push_back(&guest);
    }

    [[nodiscard]] result<ref<any_object>> create_as(const type_info& wanted, std::string_view name,
                                                    const load_context& context) const {
        const class_info* const info = find(name);
        if (info == nullptr) {
            return detail::not_in_catalog(name);
        }
        if (!info->type().is_a(wanted)) {
            return error{errc::wrong_type,
                         detail::concatenate("a ", name, " is not a ", wanted.name())};
        }
        return info->create(context);
    }

    std::span<const class_info* const> own_;
    std::vector<const class_info*> by_name_;
    std::vector<const class_info*> by_id_;
    std::vector<const catalog*> guests_;
    mutable std::vector<catalog*> hosts_;
};

} // namespace keel::inline KEEL_ABI

// ---- keel/catalog/visit.hpp

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

template <class Parameter>
tag<std::remove_cvref_t<Parameter>> find_handled(type_list<Parameter>);

tag<void> find_handled(...);

template <class Handler>
constexpr auto handled_tag() noexcept {
    if constexpr (has_signature<Handler>) {
        return decltype(detail::find_handled(parameters_of<Handler>{})){};
    } else {
        return tag<void>{};
    }
}

/// The class that a handler takes, or void if it is generic or overloaded.
template <class Handler>
using handled_by = typename decltype(handled_tag<Handler>())::type;

/// How near T is to the class of `target`: greater is nearer, and zero is no ancestor at all. A
/// facet comes just after the class that brings it in, and before the facets that it derives from.
template <class T>
std::uint64_t nearness(const any_object& target) noexcept {
    constexpr std::uint64_t level = std::uint64_t{1} << 32U;
    if constexpr (std::is_void_v<T>) {
        return 0;
    } else if constexpr (facet_class<T>) {
        const facet_entry* const entry = find_facet<T>(target);
        return entry == nullptr ? 0 : (entry->depth * level) + type_of<T>().depth();
    } else {
        return object_is<T>(target) ? ((type_of<T>().depth() + 1) * level) - 1 : 0;
    }
}

/// Calls a generic handler with the nearest class that the registry has.
template <class Registry, class Result, class Source, class Handler>
Result visit_generic(Source& source, any_object& target, Handler& handler) {
    constexpr auto call_as = []<class Class>(tag<Class>) -> Result (*)(any_object&, Handler&) {
        using argument = const_like<Source, Class>;
        if constexpr (object_class<Class> && std::is_base_of_v<Source, Class> &&
                      std::is_invocable_v<Handler&, argument&>) {
            return [](any_object& found, Handler& handle) -> Result {
                return handle(static_cast<argument&>(found));
            };
        } else {
            return nullptr;
        }
    };
    static constexpr auto calls = [call_as]<class... Classes>(type_list<Classes...>) {
        return std::array<Result (*)(any_object&, Handler&), Registry::size + 1>{
            call_as(tag<Classes>{})..., nullptr};
    }(typename Registry::classes{});

    for (const type_info* type = &type_of(target); type != nullptr; type = type->parent()) {
        const std::size_t position = positions_in<Registry>.find(type->id());
        if (calls[position] != nullptr && *type == *types_in<Registry>[position]) {
            return calls[position](target, handler);
        }
    }
    if constexpr (std::is_invocable_v<Handler&, Source&>) {
        return handler(source);
    }
}

template <class Source, class Handler>
constexpr auto result_tag() noexcept {
    using handled = handled_by<Handler>;
    using argument =
        std::conditional_t<std::is_void_v<handled>, Source, const_like<Source, handled>>;
    if constexpr (std::is_invocable_v<Handler&, argument&>) {
        return tag<std::invoke_result_t<Handler&, argument&>>{};
    } else {
        static_assert(std::is_void_v<handled>,
                      "keel: this handler cannot take the object; write [](const Door& door)");
        return tag<void>{};
    }
}

/// Like std::common_type, but a reference that all share stays one.
template <class First, class... Others>
struct shared_result
    : std::conditional_t<(std::is_same_v<First, Others> && ...), std::type_identity<First>,
                         std::common_type<First, Others...>> {};

/// Calls the handler at `chosen`.
template <class Registry, class Result, class Source, class Handler, class... Others>
Result call_chosen(std::size_t chosen, Source& source, any_object& target, Handler& handler,
                   Others&... others) {
    if constexpr (sizeof...(Others) != 0) {
        if (chosen != 0) {
            return call_chosen<Registry, Result>(chosen - 1, source, target, others...);
        }
    }
    using handled = handled_by<Handler>;
    if constexpr (std::is_void_v<handled>) {
        return visit_generic<Registry, Result>(source, target, handler);
    } else {
        return handler(*known_part<const_like<Source, handled>>(&target));
    }
}

template <class Registry, class Handled>
concept known_to = std::is_void_v<Handled> || std::is_same_v<Handled, any_object> ||
                   Registry::template contains<Handled>;

} // namespace detail

/// Calls the one handler whose class is the nearest ancestor of the object's, and returns what it
/// does. Failing that, a generic handler gets the object as its nearest registered class; and
/// failing that, nothing happens.
///
///     keel::visit<scene_types>(*spatial, [](Door& door) {...}, [](Spatial& other) {...});
template <class Registry, detail::keel_class Source, class... Handlers>
decltype(auto) visit(Source& source, Handlers&&... handlers) {
    using detail::handled_by;
    using returned = typename detail::shared_result<
        typename decltype(detail::result_tag<Source, Handlers>())::type...>::type;
    constexpr std::size_t none = sizeof...(Handlers);
    constexpr std::array is_generic{std::is_void_v<handled_by<Handlers>>...};
    constexpr std::size_t generics = (std::size_t{0} + ... + std::is_void_v<handled_by<Handlers>>);

    static_assert((detail::known_to<Registry, handled_by<Handlers>> && ...),
                  "keel: a handler takes a class that is not in the registry; add it");
    static_assert(generics <= 1, "keel: visit takes one generic handler; name the others' classes");
    static_assert(std::is_void_v<returned> || generics != 0 ||
                      (std::is_base_of_v<handled_by<Handlers>, Source> || ...) ||
                      (std::is_same_v<handled_by<Handlers>, any_object> || ...),
                  "keel: visit has nothing to return for some classes; add a handler for the base");

    any_object* const target = detail::root_of(&source);
    detail::expects(target != nullptr, "keel: visit needs a facet that is part of an object");
    const std::array<std::uint64_t, none> ranks{detail::nearness<handled_by<Handlers>>(*target)...};
    std::size_t chosen = none;
    for (std::size_t index = 0; index < none; ++index) {
        const bool applies = ranks[index] != 0 || is_generic[index];
        if (applies && (chosen == none || ranks[index] > ranks[chosen])) {
            chosen = index;
        }
    }
    if constexpr (std::is_void_v<returned>) {
        if (chosen == none) {
            return;
        }
    }
    return detail::call_chosen<Registry, returned>(chosen, source, *target, handlers...);
}

} // namespace keel::inline KEEL_ABI

// ---- keel/object.hpp

// Objects, facets, casts and handles.

// ---- keel/object/object.hpp

#include <cstddef>

// The bases that user classes derive from. The name of a base or a member here is visible inside
// those classes, so each starts with keel_.

// Ends a class on its own alignment. Otherwise a derived class may place a member in the padding,
// and its size would not show that it added data. MSVC never does that.
#if defined(_MSC_VER)
#define KEEL_CLOSE_PADDING(alignment) static_assert(true)
#else
#define KEEL_CLOSE_PADDING(alignment) [[gnu::aligned(alignment)]] char : 0
#endif

// UBSan takes a cast from a base to a class that is still being constructed for a wrong one.
#if defined(_MSC_VER)
#define KEEL_CASTS_IN_CONSTRUCTION
#else
#define KEEL_CASTS_IN_CONSTRUCTION __attribute__((no_sanitize("vptr")))
#endif

namespace keel::inline KEEL_ABI {
namespace detail {

template <class... Types>
inline constexpr std::size_t joint_alignment = [] {
    std::size_t alignment = alignof(void*);
    ((alignment = alignof(Types) > alignment ? alignof(Types) : alignment), ...);
    return alignment;
}();

/// Keeps an object's type in step with its construction and destruction, as the compiler does its
/// vtable. It is a base, so that every constructor of Object, inherited or implicit, runs it.
template <class Object>
class keel_stamp {
protected:
    keel_stamp() noexcept { keel_set(own_type<typename Object::keel_declaration::self>); }
    keel_stamp(const keel_stamp&) noexcept : keel_stamp() {}
    keel_stamp& operator=(const keel_stamp&) = default;
    ~keel_stamp() { keel_set(type_info_of<parent_of<Object>>()); }

private:
    KEEL_CASTS_IN_CONSTRUCTION void keel_set(const type_info& type) noexcept {
        keel_state(*static_cast<Object*>(this)).set_type(type);
    }
};

template <class Self, class Data, class Facets>
struct keel_parts;

/// The bases other than the parent. Data starts at zero, whichever constructor runs.
template <class Self, class... Data, class... Facets>
struct KEEL_EMPTY_BASES keel_parts<Self, type_list<Data...>, type_list<Facets...>>
    : Data..., virtual Facets... {
    keel_parts()
        requires(std::is_default_constructible_v<Data> && ...)
        : Data()... {}
};

template <class Declaration>
using parts_of = keel_parts<typename Declaration::self, typename Declaration::data,
                            typename Declaration::facets>;

template <class Base>
constexpr bool require_base() noexcept {
    if constexpr (keel_class<Base>) {
        return require_declared<Base>();
    } else {
        static_assert(std::is_default_constructible_v<Base>,
                      "keel: a data base needs a default constructor; make it a member instead");
        return true;
    }
}

} // namespace detail

/// The base of a counted, castable class. Self is that class. Bases are, in any order: at most one
/// object class as the parent, facets, and plain structs whose fields the class takes on.
///
///     class Door : public keel::object<Door, Spatial, Usable, DoorData> {
///     public:
///         explicit Door(std::string name) : object(std::move(name)) {}  // Spatial's constructor
///     };
template <class Self, class... Bases>
class KEEL_EMPTY_BASES object : public detail::declaration<Self, Bases...>::parent,
                                public detail::parts_of<detail::declaration<Self, Bases...>>,
                                public detail::keel_stamp<object<Self, Bases...>> {
public:
    using keel_declaration = detail::declaration<Self, Bases...>;
    using keel_base = object;
    using keel_parent = typename keel_declaration::parent;
    using keel_parent::keel_parent;

    /// Overrides the function of the facets, if there are any.
    // NOLINTNEXTLINE(modernize-use-override)
    [[nodiscard]] const any_object* keel_owner() const noexcept { return this; }

private:
    static_assert(keel_declaration::parents::size <= 1,
                  "keel: a class has one counted parent; make the others facets");
    static_assert((detail::require_base<Bases>() && ...));

    KEEL_CLOSE_PADDING((detail::joint_alignment<Bases...>));
};

/// The base of an interface or mix-in that objects can have any number of, and be cast to. Bases
/// are other facets and plain structs. An object that reaches a facet by two paths has it once.
///
///     class Usable : public keel::facet<Usable> {
///     public:
///         virtual void use() = 0;
///     };
template <class Self, class... Bases>
class facet : public virtual detail::keel_any_facet,
              public detail::parts_of<detail::declaration<Self, Bases...>> {
public:
    using keel_declaration = detail::declaration<Self, Bases...>;
    using keel_base = facet;

private:
    static_assert(keel_declaration::parents::size == 0,
                  "keel: a facet cannot derive from an object class; make it a keel::object");
    static_assert((detail::require_base<Bases>() && ...));

    KEEL_CLOSE_PADDING((detail::joint_alignment<Bases...>));
};

} // namespace keel::inline KEEL_ABI

// ---- keel/reflect.hpp

// The vocabulary of describe.

// ---- keel/core.hpp

// Results, errors and the assertion handler.

// ---- keel/fwd.hpp

// Declarations for headers that only name keel's types.

// ---- keel/fwd.hpp

namespace keel::inline KEEL_ABI {

class any_object;
class byte_buffer;
class catalog;
class class_info;
class error;
class load_context;
class type_info;

template <class Self, class... Bases>
class object;

template <class Self, class... Bases>
class facet;

template <class T>
class ref;

template <class T>
class weak;

template <class T>
class shared_array;

template <class T>
class result;

template <class T>
struct tag;

template <class... Entries>
struct registry;

} // namespace keel::inline KEEL_ABI

// ---- keel/stream.hpp

// Saving and loading, with the catalogs that they work from.

// ---- keel/stream/crc32c.hpp

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#if defined(__x86_64__) && defined(__GNUC__)
#define KEEL_CRC_TARGET [[gnu::target("sse4.2")]]
#define KEEL_CRC_STEP(state, word) __builtin_ia32_crc32di(state, word)
#define KEEL_CRC_PRESENT() (__builtin_cpu_init(), __builtin_cpu_supports("sse4.2"))
#elif defined(_M_X64) && !defined(_M_ARM64EC)
#include <intrin.h>
#define KEEL_CRC_TARGET
#define KEEL_CRC_STEP(state, word) _mm_crc32_u64(state, word)
#define KEEL_CRC_PRESENT()                                                                         \
    [](std::array<int, 4> cpu) { return __cpuid(cpu.data(), 1), (cpu[2] >> 20) & 1; }({})
#elif defined(__ARM_FEATURE_CRC32)
#include <arm_acle.h>
#define KEEL_CRC_TARGET
#define KEEL_CRC_STEP(state, word) __crc32cd(static_cast<std::uint32_t>(state), word)
#define KEEL_CRC_PRESENT() true
#endif

// CRC32C, the Castagnoli checksum. A "state" is the checksum with its bits inverted.

namespace keel::inline KEEL_ABI::detail {

/// Multiplies by x, modulo the polynomial. The lowest bit is the highest power.
constexpr std::uint32_t crc_times_x(std::uint32_t value) noexcept {
    return (value >> 1U) ^ ((value & 1U) * 0x82F63B78U);
}

constexpr std::uint32_t crc_multiply(std::uint32_t left, std::uint32_t right) noexcept {
    std::uint32_t product = 0;
    for (unsigned bit = 32; bit-- > 0; right = crc_times_x(right)) {
        product ^= ((left >> bit) & 1U) * right;
    }
    return product;
}

/// Eight bytes a step, through a table for each of them.
inline std::uint32_t crc_by_table(std::uint32_t state, std::span<const std::byte> bytes) noexcept {
    static const auto tables = [] {
        std::array<std::array<std::uint32_t, 256>, 8> made{};
        for (std::uint32_t byte = 0; byte < 256; ++byte) {
            std::uint32_t value = byte;
            for (auto& table : made) {
                for (int bit = 0; bit < 8; ++bit) {
                    value = crc_times_x(value);
                }
                table[byte] = value;
            }
        }
        return made;
    }();
    for (; bytes.size() >= 8; bytes = bytes.subspan(8)) {
        const std::uint64_t word = load_number<std::uint64_t>(bytes.data()) ^ state;
        state = 0;
        for (unsigned index = 0; index < 8; ++index) {
            state ^= tables[7 - index][static_cast<std::uint8_t>(word >> (8 * index))];
        }
    }
    for (const std::byte byte : bytes) {
        state = (state >> 8U) ^ tables[0][(state ^ std::to_integer<std::uint32_t>(byte)) & 0xFFU];
    }
    return state;
}

#if defined(KEEL_CRC_STEP)

/// Takes whole words off the front of `bytes`. The instruction takes three cycles but can start on
/// each, so three lanes run side by side and are then joined by multiplication.
KEEL_CRC_TARGET inline std::uint32_t crc_by_hardware(std::uint32_t start,
                                                     std::span<const std::byte>& bytes) noexcept {
    constexpr unsigned lane_bits = 14;
    constexpr std::size_t lane = std::size_t{1} << lane_bits;
    constexpr std::uint32_t past_lane = [] { // x to the power of a lane's bits
        std::uint32_t power = 0x00800000;    // x^8
        for (unsigned doubling = 0; doubling < lane_bits; ++doubling) {
            power = crc_multiply(power, power);
        }
        return power;
    }();

    std::uint64_t state = start;
    const std::byte* next = bytes.data();
    std::size_t left = bytes.size();
    for (; left >= 3 * lane; next += 3 * lane, left -= 3 * lane) {
        std::uint64_t second = 0;
        std::uint64_t third = 0;
        for (const std::byte* word = next; word != next + lane; word += 8) {
            state = KEEL_CRC_STEP(state, load_number<std::uint64_t>(word));
            second = KEEL_CRC_STEP(second, load_number<std::uint64_t>(word + lane));
            third = KEEL_CRC_STEP(third, load_number<std::uint64_t>(word + (2 * lane)));
        }
        state = crc_multiply(static_cast<std::uint32_t>(state), past_lane) ^ second;
        state = crc_multiply(static_cast<std::uint32_t>(state), past_lane) ^ third;
    }
    for (; left >= 8; next += 8, left -= 8) {
        state = KEEL_CRC_STEP(state, load_number<std::uint64_t>(next));
    }
    bytes = bytes.last(left);
    return static_cast<std::uint32_t>(state);
}

#endif

/// The checksum of `bytes`, continuing from that of the bytes before them.
inline std::uint32_t crc32c(std::span<const std::byte> bytes, std::uint32_t before = 0) noexcept {
    std::uint32_t state = ~before;
#if defined(KEEL_CRC_STEP)
    static const bool has_hardware = KEEL_CRC_PRESENT();
    if (has_hardware) {
        state = crc_by_hardware(state, bytes);
    }
#endif
    return ~crc_by_table(state, bytes);
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/stream/frame.hpp

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

// The outside of a file: its signature, sizes and checksums. See docs/format.md.

namespace keel::inline KEEL_ABI::detail {

inline constexpr std::string_view file_signature{"\x89KEEL\r\n\x1A"};
inline constexpr std::uint32_t format_version = 1;

/// Where each part of the header starts.
struct header_offset {
    static constexpr std::size_t version = 8;
    static constexpr std::size_t body_size = 12;
    static constexpr std::size_t tables_size = 20;
    static constexpr std::size_t checksum = 28;
};

inline constexpr std::size_t header_size = 32;
inline constexpr std::size_t checksum_size = 4;

struct frame_header {
    std::uint64_t body_size;
    std::uint64_t tables_size;
    std::uint32_t checksum;
};

struct frame {
    std::span<const std::byte> body;
    std::span<const std::byte> tables;
};

/// Fills in the header, for which `file` has room at its start, and adds the last checksum.
inline void seal_frame(byte_buffer& file, std::size_t tables_start) {
    std::byte* const header = file.data();
    std::memcpy(header, file_signature.data(), file_signature.size());
    store_number(header + header_offset::version, format_version);
    store_number<std::uint64_t>(header + header_offset::body_size, tables_start - header_size);
    store_number<std::uint64_t>(header + header_offset::tables_size, file.size() - tables_start);
    const std::uint32_t of_header = crc32c({header, header_offset::checksum});
    store_number(header + header_offset::checksum, of_header);
    const std::uint32_t of_all =
        crc32c({header + header_size, file.size() - header_size}, of_header);
    store_number(file.extend(checksum_size), of_all);
}

KEEL_COLD inline error damaged_at(std::uint64_t offset, const std::string& reason) {
    error failure{errc::damaged, "the file is damaged: " + reason};
    failure.set_offset(offset);
    return failure;
}

/// Checks the first bytes of a file against its whole size, so that a wrong one is refused unread.
inline result<frame_header> read_header(std::span<const std::byte> start, std::uint64_t file_size) {
    const std::string_view text{reinterpret_cast<const char*>(start.data()), start.size()};
    if (text.empty()) {
        return error{errc::foreign_file, "this is not a keel file: it is empty"};
    }
    if (!text.starts_with(file_signature) && !file_signature.starts_with(text)) {
        constexpr std::size_t before_line_end = 5;
        if (text.starts_with(file_signature.substr(0, before_line_end))) {
            return damaged_at(before_line_end, "its line ends were changed as if it were text; "
                                               "copy it, and mark it in git, as binary");
        }
        return error{errc::foreign_file, "this is not a keel file: it lacks keel's signature"};
    }
    if (start.size() < header_size) {
        return damaged_at(start.size(), "it is cut short inside its header");
    }
    const frame_header header{load_number<std::uint64_t>(&start[header_offset::body_size]),
                              load_number<std::uint64_t>(&start[header_offset::tables_size]),
                              load_number<std::uint32_t>(&start[header_offset::checksum])};
    if (header.checksum != crc32c(start.first(header_offset::checksum))) {
        return damaged_at(header_offset::checksum, "its header does not match its checksum");
    }
    if (const auto version = load_number<std::uint32_t>(&start[header_offset::version]);
        version != format_version) {
        return error{errc::newer_format,
                     concatenate("the file has format version ", version, " and this keel reads ",
                                 format_version, "; update the program")};
    }
    const std::uint64_t size = header_size + header.body_size + header.tables_size + checksum_size;
    if (header.body_size > file_size || header.tables_size > file_size || size > file_size) {
        return damaged_at(file_size, "it is cut short");
    }
    if (size < file_size) {
        return damaged_at(size, concatenate(file_size - size, " bytes follow its end"));
    }
    return header;
}

/// The parts of a whole file, once its checksums hold.
inline result<frame> open_frame(std::span<const std::byte> file) {
    return read_header(file, file.size()).and_then([file](frame_header header) -> result<frame> {
        const std::size_t end = file.size() - checksum_size;
        const std::span<const std::byte> contents = file.first(end).subspan(header_size);
        if (load_number<std::uint32_t>(&file[end]) != crc32c(contents, header.checksum)) {
            return damaged_at(end, "its contents do not match its checksum");
        }
        const auto body_size = static_cast<std::size_t>(header.body_size);
        return frame{contents.first(body_size), contents.subspan(body_size)};
    });
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/stream/schema.hpp

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Types as a file declares them. The program's own are `shape`s.

namespace keel::inline KEEL_ABI::detail {

/// The tags of the sections in a file's tables: see docs/format.md.
enum class section : std::uint8_t { definitions = 1, root = 2, objects = 3 };

/// How deeply types may lie in one another, and classes derive from one another. It bounds the
/// recursion over a schema.
inline constexpr std::size_t schema_depth_limit = 128;

struct saved_type {
    type_code code{};
    /// The length of an array, or the index of a definition.
    std::size_t number = 0;
    std::vector<saved_type> parts;
    /// Of a field, or of a variant's alternative.
    std::string_view name;
};

struct saved_enumerator {
    std::string_view name;
    std::int64_t value = 0;
};

struct saved_definition {
    type_code code{};
    std::string_view name;
    std::vector<std::size_t> bases;
    std::size_t depth = 0;
    std::vector<saved_type> fields;
    std::vector<saved_enumerator> enumerators;
};

/// Empty for a code that this version does not have.
constexpr std::string_view name_of(type_code code) noexcept {
    constexpr std::array<std::string_view, 14> simple{"bool", "i8",     "i16", "i32", "i64",
                                                      "u8",   "u16",    "u32", "u64", "f32",
                                                      "f64",  "string", "ref", "weak"};
    constexpr std::array<std::string_view, 7> compound{
        "list", "array", "map", "optional", "tuple", "variant", "shared_array"};
    constexpr std::array<std::string_view, 4> defined{"struct", "enum", "class", "facet"};
    const auto pick = [code](const auto& names, type_code first) {
        const auto index = static_cast<std::size_t>(code) - static_cast<std::size_t>(first);
        return index < names.size() ? names[index] : std::string_view{};
    };
    if (code >= type_code::record) {
        return pick(defined, type_code::record);
    }
    return code >= type_code::list ? pick(compound, type_code::list)
                                   : pick(simple, type_code::boolean);
}

inline const saved_type& part_at(const saved_type& type, std::size_t index) noexcept {
    return type.parts[index];
}

inline const shape& part_at(const shape& type, std::size_t index) noexcept {
    return type.parts[index]();
}

inline std::size_t length_of(const saved_type& type) noexcept {
    return type.number;
}

inline std::size_t length_of(const shape& type) noexcept {
    return type.length;
}

/// A saved type or a shape, for a message: `map<string, array<f32, 3>>`.
template <class Type>
std::string type_text(const Type& type, std::size_t depth = 0) {
    constexpr std::size_t most = 8;
    std::string text{name_of(type.code)};
    for (std::size_t index = 0; index < type.parts.size(); ++index) {
        text += index == 0 ? "<" : ", ";
        if (depth == most || index == most) {
            text += "...";
            break;
        }
        text += type_text(part_at(type, index), depth + 1);
    }
    if (type.code == type_code::array) {
        text += concatenate(", ", length_of(type));
    }
    return type.parts.empty() ? text : text + ">";
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/stream/matcher.hpp

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Compares a file's types with the program's, once for each pair, and plans how to read those that
/// differ. It owns the plans.
///
/// Types may contain themselves, so this has two passes. `match` builds a plan for every pair, and
/// `simplify` then finds those in which nothing differs at any depth, and makes them null.
class matcher {
public:
    using matched = result<const plan*>;

    explicit matcher(const std::vector<saved_definition>& definitions)
        : definitions_(definitions), known_(definitions.size()) {}

    /// `place` names the value in messages.
    matched match_value(const saved_type& saved, const shape& current, const std::string& place) {
        return simplify(match(saved, current, place, 0));
    }

    matched match_class(std::size_t index, const shape& current) {
        std::vector<const saved_type*> saved_fields;
        std::vector<bool> visited(definitions_.size());
        gather_saved(index, visited, saved_fields);
        std::vector<const shape*> lineage;
        gather_lineage(current, lineage);
        return simplify(match_fields(add_node(), saved_fields, lineage, 0));
    }

private:
    struct node : plan {
        bool differs = false;
        std::vector<node*> users;
        /// The names of alternatives that have no label, for `choices` to point at.
        std::forward_list<std::string> texts;
    };

    node& add_node() {
        fresh_.push_back(&nodes_.emplace_front());
        return nodes_.front();
    }

    static error mismatch(errc code, const std::string& place, std::string reason) {
        error failure{code, std::move(reason)};
        failure.set_path(place);
        return failure;
    }

    /// Null here means a simple type that is the same.
    result<node*> match(const saved_type& saved, const shape& current, const std::string& place,
                        std::size_t depth) {
        if (depth == schema_depth_limit) {
            return mismatch(errc::limit_exceeded, place, "the file's types are nested too deeply");
        }
        if (saved.code != current.code && is_number(saved.code) && is_number(current.code)) {
            node& conversion = add_node();
            conversion.saved = saved.code;
            conversion.differs = true;
            return &conversion;
        }
        if (saved.code != current.code ||
            (saved.code == type_code::array && saved.number != current.length) ||
            (saved.code == type_code::tuple && saved.parts.size() != current.parts.size())) {
            return mismatch(errc::wrong_type, place,
                            concatenate("the file holds ", type_text(saved),
                                        " where the program wants ", type_text(current)));
        }
        if (saved.code >= type_code::record) {
            return match_definition(saved.number, current, depth);
        }
        if (saved.code == type_code::variant) {
            return match_variant(saved, current, place, depth);
        }
        if (saved.parts.empty()) {
            return nullptr;
        }
        node& container = add_node();
        for (std::size_t index = 0; index < saved.parts.size(); ++index) {
            const auto part = match(saved.parts[index], current.parts[index](), place, depth + 1);
            if (!part) {
                return part;
            }
            container.parts.push_back(use(container, *part));
        }
        return &container;
    }

    static node* use(node& user, node* part) {
        if (part != nullptr) {
            part->users.push_back(&user);
            user.differs = user.differs || part->differs;
        }
        return part;
    }

    result<node*> match_definition(std::size_t index, const shape& current, std::size_t depth) {
        for (const auto& [type, known] : known_[index]) {
            if (type == &current) {
                return known;
            }
        }
        node& made = add_node();
        known_[index].emplace_back(&current, &made);
        const saved_definition& saved = definitions_[index];
        if (saved.code == type_code::enumeration) {
            match_enumerators(made, saved, current);
            return &made;
        }
        std::vector<const saved_type*> fields;
        fields.reserve(saved.fields.size());
        for (const saved_type& field : saved.fields) {
            fields.push_back(&field);
        }
        return match_fields(made, fields, {&current}, depth);
    }

    /// Calls `find` with a saved name, then with each later name that `renamed` gives it.
    template <class Find>
    static auto find_renamed(std::string_view name, const std::vector<const shape*>& owners,
                             Find find) {
        auto found = find(name);
        for (std::size_t hops = 0; found == nullptr && hops < schema_depth_limit; ++hops) {
            const renaming* next = nullptr;
            for (const shape* const owner : owners) {
                for (const renaming& each : owner->renamings) {
                    next = each.old_name == name ? &each : next;
                }
            }
            if (next == nullptr) {
                break;
            }
            name = next->new_name;
            found = find(name);
        }
        return found;
    }

    /// The last of `owners` is the type itself, and the others are its bases.
    result<node*> match_fields(node& made, const std::vector<const saved_type*>& saved,
                               const std::vector<const shape*>& owners, std::size_t depth) {
        std::vector<const field_shape*> unclaimed;
        for (const shape* const owner : owners) {
            for (const field_shape& field : owner->fields) {
                unclaimed.push_back(&field);
            }
        }
        made.differs = saved.size() != unclaimed.size();
        for (std::size_t index = 0; index < saved.size(); ++index) {
            const std::string place = concatenate(owners.back()->name, ".", saved[index]->name);
            const field_shape** const found =
                find_renamed(saved[index]->name, owners, [&](std::string_view name) {
                    const auto has_name = [name](const field_shape* field) {
                        return field != nullptr && field->name == name;
                    };
                    // In an unchanged type it is in the same place.
                    if (index < unclaimed.size() && has_name(unclaimed[index])) {
                        return &unclaimed[index];
                    }
                    const auto other = std::find_if(unclaimed.begin(), unclaimed.end(), has_name);
                    return other == unclaimed.end() ? nullptr : &*other;
                });
            if (found == nullptr) {
                return mismatch(errc::unknown_name, place,
                                "this saved field is not in the class; put it back, or add "
                                "keel::renamed");
            }
            const field_shape& field = *std::exchange(*found, nullptr);
            const auto part = match(*saved[index], field.type(), place, depth + 1);
            if (!part) {
                return part;
            }
            made.steps.push_back({&field, use(made, *part)});
            made.differs = made.differs || found != unclaimed.data() + index;
        }
        return &made;
    }

    /// An enumerator that is gone is an error only where a value has it.
    static void match_enumerators(node& made, const saved_definition& saved, const shape& current) {
        const std::vector<const shape*> owners{&current};
        const std::span<const enumerator_entry> all = current.enumerators;
        for (std::size_t index = 0; index < saved.enumerators.size(); ++index) {
            const saved_enumerator& each = saved.enumerators[index];
            const auto* const found = find_renamed(each.name, owners, [&](std::string_view name) {
                if (index < all.size() && all[index].notes.name == name) {
                    return &all[index];
                }
                const auto other = std::find_if(all.begin(), all.end(), [name](const auto& entry) {
                    return entry.notes.name == name;
                });
                return other == all.end() ? nullptr : &*other;
            });
            made.choices.push_back(
                {each.value, found != nullptr ? found->value : 0, found != nullptr, each.name});
            made.differs = made.differs || found == nullptr || found->value != each.value;
        }
    }

    /// An alternative is known by its label, or else by its type; among equals, by its order.
    result<node*> match_variant(const saved_type& saved, const shape& current,
                                const std::string& place, std::size_t depth) {
        node& made = add_node();
        made.differs = saved.parts.size() != current.parts.size();
        std::vector<std::string> unclaimed;
        for (std::size_t index = 0; index < current.parts.size(); ++index) {
            const std::string_view label = current.labels[index];
            unclaimed.push_back(label.empty() ? type_text(current.parts[index]())
                                              : std::string{label});
        }
        for (const saved_type& choice : saved.parts) {
            const std::string_view name =
                choice.name.empty() ? made.texts.emplace_front(type_text(choice)) : choice.name;
            const auto found = std::find(unclaimed.begin(), unclaimed.end(), name);
            const auto position = static_cast<std::int64_t>(made.choices.size());
            const bool exists = found != unclaimed.end();
            made.choices.push_back({position, found - unclaimed.begin(), exists, name});
            made.differs = made.differs || !exists || found - unclaimed.begin() != position;
            result<node*> part = nullptr;
            if (exists) {
                found->clear();
                const auto index = static_cast<std::size_t>(found - unclaimed.begin());
                part = match(choice, current.parts[index](), place, depth + 1);
            }
            if (!part) {
                return part;
            }
            made.parts.push_back(use(made, *part));
        }
        return &made;
    }

    matched simplify(const result<node*>& top) {
        if (!top) {
            return top.error();
        }
        std::vector<node*> differing = fresh_;
        std::erase_if(differing, [](const node* each) { return !each->differs; });
        while (!differing.empty()) {
            const node* const next = differing.back();
            differing.pop_back();
            for (node* const user : next->users) {
                if (!std::exchange(user->differs, true)) {
                    differing.push_back(user);
                }
            }
        }
        const auto if_different = [](const plan* how) {
            return how != nullptr && static_cast<const node*>(how)->differs ? how : nullptr;
        };
        for (node* const each : std::exchange(fresh_, {})) {
            std::transform(each->parts.begin(), each->parts.end(), each->parts.begin(),
                           if_different);
            for (plan::step& step : each->steps) {
                step.how = if_different(step.how);
            }
        }
        return if_different(*top);
    }

    /// A class's fields in the order saved: each base's once, and then its own.
    void gather_saved(std::size_t index, std::vector<bool>& visited,
                      std::vector<const saved_type*>& fields) const {
        visited[index] = true;
        for (const std::size_t base : definitions_[index].bases) {
            if (!visited[base]) {
                gather_saved(base, visited, fields);
            }
        }
        for (const saved_type& field : definitions_[index].fields) {
            fields.push_back(&field);
        }
    }

    static void gather_lineage(const shape& type, std::vector<const shape*>& lineage) {
        if (std::find(lineage.begin(), lineage.end(), &type) == lineage.end()) {
            for (const shape_source base : type.parts) {
                gather_lineage(base(), lineage);
            }
            lineage.push_back(&type);
        }
    }

    const std::vector<saved_definition>& definitions_;
    /// For each definition, the program's types that it has been matched with.
    std::vector<std::vector<std::pair<const shape*, node*>>> known_;
    std::forward_list<node> nodes_;
    /// The nodes that `simplify` has yet to see.
    std::vector<node*> fresh_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/stream/options.hpp

#include <cstddef>

namespace keel::inline KEEL_ABI {

/// What a save or a load refuses to go beyond. A file that needed raised limits to be saved needs
/// them to be loaded.
struct limits {
    /// How deeply structs may lie inside one another by value, as through `std::unique_ptr`. Each
    /// level takes stack. Objects take none, and may nest without limit.
    std::size_t nesting = detail::default_nesting_limit;
};

/// The last argument of `save` and `to_bytes`.
struct save_options {
    keel::limits limits = {};
};

/// The last argument of `load` and `from_bytes`: `{.context = device}`.
struct load_options {
    load_context context = {};
    keel::limits limits = {};
};

} // namespace keel::inline KEEL_ABI

// ---- keel/stream/schema_reader.hpp

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Parses a file's definitions, and checks all that can be checked without the program's classes.
/// Names point into the file.
class schema_reader {
public:
    std::vector<saved_definition> definitions;

    /// Reads to the end of `in`.
    [[nodiscard]] bool read_definitions(binary_reader& in) {
        while (in.remaining() != 0) {
            saved_definition definition;
            if (!read_definition(in, definition)) {
                return false;
            }
            definitions.push_back(std::move(definition));
        }
        // A field may mention a definition that comes later.
        for (const saved_definition& definition : definitions) {
            for (const saved_type& field : definition.fields) {
                if (!check_mentions(in, field)) {
                    return false;
                }
            }
        }
        return true;
    }

    [[nodiscard]] bool read_root(binary_reader& in, saved_type& type) const {
        return read_type(in, type, 0) && check_mentions(in, type);
    }

private:
    static bool read_code(binary_reader& in, type_code& code) {
        std::uint8_t byte = 0;
        if (!in.get(byte)) {
            return false;
        }
        code = type_code{byte};
        return !name_of(code).empty() ||
               in.fail(errc::newer_format,
                       concatenate("the file has a type (", byte,
                                   ") that this keel does not know; update the program"));
    }

    static bool fail_depth(binary_reader& in) {
        return in.fail(errc::limit_exceeded, concatenate("the file's types are nested more than ",
                                                         schema_depth_limit, " deep"));
    }

    static bool read_type(binary_reader& in, saved_type& type, std::size_t depth) {
        constexpr std::size_t any = (std::numeric_limits<std::size_t>::max)();
        if (depth == schema_depth_limit) {
            return fail_depth(in);
        }
        if (!read_code(in, type.code)) {
            return false;
        }
        if (type.code >= type_code::record) {
            return in.get_index(type.number, any);
        }
        std::size_t parts = type.code >= type_code::list ? 1 : 0;
        if (type.code == type_code::map) {
            parts = 2;
        }
        const bool is_counted = type.code == type_code::tuple || type.code == type_code::variant;
        if ((is_counted && !in.get_count(parts)) ||
            (type.code == type_code::array && !in.get_index(type.number, any))) {
            return false;
        }
        return read_parts(in, type.parts, parts, type.code == type_code::variant, depth + 1);
    }

    static bool read_parts(binary_reader& in, std::vector<saved_type>& parts, std::size_t count,
                           bool are_named, std::size_t depth) {
        while (parts.size() < count) {
            saved_type& part = parts.emplace_back();
            if ((are_named && !in.get_string(part.name)) || !read_type(in, part, depth)) {
                return false;
            }
        }
        return true;
    }

    bool read_definition(binary_reader& in, saved_definition& definition) const {
        if (!read_code(in, definition.code)) {
            return false;
        }
        if (definition.code < type_code::record) {
            return in.fail_damaged("a definition is of no kind that has one");
        }
        if (definition.code == type_code::enumeration) {
            return read_enumerators(in, definition.enumerators);
        }
        std::size_t fields = 0;
        return (definition.code == type_code::record ||
                (in.get_string(definition.name) && read_bases(in, definition))) &&
               in.get_count(fields) && read_parts(in, definition.fields, fields, true, 0);
    }

    static bool read_enumerators(binary_reader& in, std::vector<saved_enumerator>& enumerators) {
        std::size_t count = 0;
        if (!in.get_count(count)) {
            return false;
        }
        while (enumerators.size() < count) {
            saved_enumerator next;
            if (!in.get_string(next.name) || !in.get_signed_varint(next.value)) {
                return false;
            }
            if (!enumerators.empty() && next.value <= enumerators.back().value) {
                return in.fail_damaged("an enum's values are out of order");
            }
            enumerators.push_back(next);
        }
        return true;
    }

    /// Bases come earlier in the list, so no class derives from itself.
    bool read_bases(binary_reader& in, saved_definition& definition) const {
        std::size_t count = 0;
        if (!in.get_count(count)) {
            return false;
        }
        while (definition.bases.size() < count) {
            std::size_t index = 0;
            if (!in.get_index(index, definitions.size())) {
                return false;
            }
            const saved_definition& base = definitions[index];
            const bool is_parent = base.code == type_code::object && definition.bases.empty() &&
                                   definition.code == type_code::object;
            if (!is_parent && base.code != type_code::facet) {
                return in.fail_damaged("a base is neither a parent nor a facet");
            }
            definition.bases.push_back(index);
            definition.depth = (std::max)(definition.depth, base.depth + 1);
        }
        return definition.depth < schema_depth_limit || fail_depth(in);
    }

    bool check_mentions(binary_reader& in, const saved_type& type) const {
        if (type.code >= type_code::record) {
            return (type.code <= type_code::enumeration && type.number < definitions.size() &&
                    definitions[type.number].code == type.code) ||
                   in.fail_damaged("a type names a definition that is not there");
        }
        return std::all_of(type.parts.begin(), type.parts.end(),
                           [&](const saved_type& part) { return check_mentions(in, part); });
    }
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/stream/loader.hpp

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI {
namespace detail {

/// Reads one file. Its checksums, classes and types are all checked before any object is made.
class loader {
public:
    using root_reader = bool (*)(decoder&, void* root, const plan*);

    KEEL_NOINLINE static result<void> load(const catalog& types, std::span<const std::byte> file,
                                           const load_options& options, const shape& type,
                                           void* root, root_reader read_root) {
        return open_frame(file).and_then([&](const frame& parts) {
            loader self{types, parts.body, file.data(), options};
            return self.read_tables(parts.tables, file.data()).and_then([&] {
                return self.read_body(type, root, read_root);
            });
        });
    }

    loader(const loader&) = delete;
    loader& operator=(const loader&) = delete;

    /// After a failure or an exception, breaks the rings among the objects so that all are freed.
    ~loader() {
        for (std::size_t index = 0; !is_done_ && index < in_.objects.size(); ++index) {
            const decoder::entry& entry = in_.objects[index];
            const class_codec& codec = *in_.classes[entry.class_index].codec;
            if (entry.reached == decoder::stage::filled && codec.unlink != nullptr) {
                codec.unlink(*entry.target.get());
            }
        }
    }

private:
    loader(const catalog& types, std::span<const std::byte> body, const std::byte* origin,
           const load_options& options)
        : types_(types), in_(body, origin, options.context, options.limits.nesting) {}

    result<void> read_tables(std::span<const std::byte> tables, const std::byte* origin) {
        binary_reader sections{tables, origin};
        std::uint8_t last = 0;
        while (sections.remaining() != 0) {
            std::uint8_t kind = 0;
            std::size_t size = 0;
            const std::byte* bytes = nullptr;
            if (!sections.get(kind) || !sections.get_count(size) || !sections.take(size, bytes) ||
                !(kind > std::exchange(last, kind) ||
                  sections.fail_damaged("its sections are out of order"))) {
                return sections.failure();
            }
            binary_reader in{{bytes, size}, origin};
            if (!read_section(section{kind}, in) ||
                !(in.remaining() == 0 ||
                  in.fail_damaged("a section is longer than its contents"))) {
                return in.failure();
            }
        }
        if (root_type_.code == type_code{}) {
            sections.fail_damaged("it has no root");
            return sections.failure();
        }
        return {};
    }

    bool read_section(section kind, binary_reader& in) {
        switch (kind) {
        case section::definitions:
            return schema_.read_definitions(in);
        case section::root:
            return schema_.read_root(in, root_type_);
        case section::objects:
            return read_object_table(in);
        }
        return in.fail(errc::newer_format,
                       concatenate("the file has a section (", static_cast<int>(kind),
                                   ") that this keel does not know; update the program"));
    }

    bool read_object_table(binary_reader& in) {
        // Each object has a record, which begins with its id.
        const std::size_t most = in_.remaining() / sizeof(object_id);
        in_.classes.resize(schema_.definitions.size());
        in_.objects.reserve(in.remaining() < most ? in.remaining() : most);
        expect_to_fill(in_.objects.data(), in_.objects.capacity() * sizeof(decoder::entry));
        std::uint64_t total_size = 0;
        while (in.remaining() != 0) {
            std::size_t index = 0;
            if (!in.get_index(index, in_.classes.size()) ||
                (in_.classes[index].codec == nullptr && !find_class(in, index))) {
                return false;
            }
            if (in_.objects.size() == most) {
                return in.fail_damaged("it lists more objects than it holds");
            }
            in_.objects.emplace_back().class_index = static_cast<std::uint32_t>(index);
            total_size += in_.classes[index].codec->size;
        }
        in_.bulk = slabs::suit(total_size) ? &slabs_ : nullptr;
        return true;
    }

    bool find_class(binary_reader& in, std::size_t index) {
        const saved_definition& saved = schema_.definitions[index];
        if (saved.code != type_code::object) {
            return in.fail_damaged("an object's type is no class");
        }
        const class_info* const info = types_.find(saved.name);
        if (info == nullptr || !info->can_create()) {
            const error cause =
                info == nullptr ? not_in_catalog(saved.name) : keel_cannot_create(*info);
            return in.fail(cause.code(), cause.reason(),
                           reinterpret_cast<const std::byte*>(saved.name.data()));
        }
        if (std::exchange(seen_classes_[info], 1) != 0) {
            return in.fail_damaged("it defines a class twice");
        }
        in_.classes[index].codec = &keel_codec(*info);
        return true;
    }

    result<void> read_body(const shape& type, void* root, root_reader read_root) {
        matcher plans{schema_.definitions};
        const matcher::matched root_plan = plans.match_value(root_type_, type, {});
        if (!root_plan) {
            return root_plan.error();
        }
        for (std::size_t index = 0; index < in_.classes.size(); ++index) {
            if (decoder::saved_class& each = in_.classes[index]; each.codec != nullptr) {
                const matcher::matched how = plans.match_class(index, each.codec->form());
                if (!how) {
                    return how.error();
                }
                each.how = *how;
            }
        }
        if (!read_root(in_, root, *root_plan)) {
            return in_.failure(type.name);
        }
        return read_objects().transform([this] { run_hooks(); });
    }

    result<void> read_objects() {
        for (std::size_t left = in_.objects.size(); left != 0; --left) {
            object_id id = 0;
            if (!in_.get(id)) {
                return in_.failure();
            }
            if (id == 0 || id > in_.objects.size() ||
                in_.objects[id - 1].reached != decoder::stage::owned) {
                in_.fail_damaged("a record is of no object that awaits one");
                return in_.failure();
            }
            decoder::entry& entry = in_.objects[id - 1];
            entry.reached = decoder::stage::filled;
            any_object& target = *entry.target.get();
            const auto [codec, how] = in_.classes[entry.class_index];
            if (!(how == nullptr ? codec->read(in_, target) : follow_steps(in_, &target, *how))) {
                return in_.failure(codec->form().name);
            }
            if (codec->has_hook) {
                hooked_.push_back(&target);
            }
        }
        if (in_.remaining() != 0) {
            in_.fail_damaged("bytes follow the last object");
            return in_.failure();
        }
        return {};
    }

    /// An owner's record comes before those of its objects, and its last child's first.
    void run_hooks() {
        for (; !hooked_.empty(); hooked_.pop_back()) {
            hooked_.back()->on_loaded();
        }
        is_done_ = true;
    }

    const catalog& types_;
    slabs slabs_;
    decoder in_;
    schema_reader schema_;
    saved_type root_type_;
    address_map seen_classes_;
    std::vector<any_object*> hooked_;
    bool is_done_ = false;
};

} // namespace detail

/// The value in the bytes of a file, with the objects that it owns. On an error, all that was made
/// is freed and no `on_loaded` has run.
template <class T>
[[nodiscard]] result<T> from_bytes(const catalog& types, std::span<const std::byte> bytes,
                                   const load_options& options = {}) {
    std::optional<T> value;
    const result<void> loaded = detail::loader::load(
        types, bytes, options, detail::shape_of<T>(), &value,
        [](detail::decoder& in, void* root, const detail::plan* how) {
            return detail::read_in_place<T>(
                in, how, detail::emplace_in(*static_cast<std::optional<T>*>(root)));
        });
    if (!loaded || !value) {
        return loaded.error();
    }
    return std::move(*value);
}

} // namespace keel::inline KEEL_ABI

// ---- keel/stream/os.hpp

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#if defined(_WIN32)
#include <io.h>
#include <process.h>
#else
#include <unistd.h>
#endif

// What keel asks of the operating system beyond the standard library.

namespace keel::inline KEEL_ABI::detail::os {

struct file_closer {
    void operator()(std::FILE* stream) const noexcept { static_cast<void>(std::fclose(stream)); }
};

using file = std::unique_ptr<std::FILE, file_closer>;

/// Why the last call failed.
inline std::error_code last_error() noexcept {
    return {errno != 0 ? errno : EIO, std::generic_category()};
}

inline file open_to_read(const std::filesystem::path& path) noexcept {
#if defined(_WIN32)
    return file{_wfopen(path.c_str(), L"rb")};
#else
    return file{std::fopen(path.c_str(), "rb")};
#endif
}

/// Fails if the file exists.
inline file create(const std::filesystem::path& path) noexcept {
#if defined(_WIN32)
    return file{_wfopen(path.c_str(), L"wbx")};
#else
    return file{std::fopen(path.c_str(), "wbx")};
#endif
}

/// Returns once what was written is on the disk.
inline bool flush_to_disk(std::FILE* stream) noexcept {
#if defined(_WIN32)
    return std::fflush(stream) == 0 && _commit(_fileno(stream)) == 0;
#else
    return std::fflush(stream) == 0 && ::fsync(::fileno(stream)) == 0;
#endif
}

inline long process_id() noexcept {
#if defined(_WIN32)
    return _getpid();
#else
    return ::getpid();
#endif
}

} // namespace keel::inline KEEL_ABI::detail::os

// ---- keel/stream/schema_writer.hpp

#include <cstddef>
#include <cstdint>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Numbers the structs, enums and classes that a file mentions, and writes their definitions.
class schema_writer {
public:
    /// The index of a definition. A class's bases get theirs first.
    std::uint32_t define(const shape& type) {
        if (const std::uint32_t known = ordinals_.find(&type); known != 0) {
            return known - 1;
        }
        // A plugin has its own copy of each shape that it uses.
        std::size_t index = 0;
        while (index < definitions_.size() && *definitions_[index]->identity != *type.identity) {
            ++index;
        }
        if (index == definitions_.size()) {
            for (const shape_source base : type.parts) {
                define(base());
            }
            index = definitions_.size();
            definitions_.push_back(&type);
        }
        ordinals_[&type] = static_cast<std::uint32_t>(index + 1);
        return static_cast<std::uint32_t>(index);
    }

    void write_type(binary_writer& out, const shape& type, std::size_t depth = 0) {
        out.put(static_cast<std::uint8_t>(type.code));
        if (type.code >= type_code::record) {
            out.put_varint(define(type));
            return;
        }
        if (type.code == type_code::array) {
            out.put_varint(type.length);
        } else if (type.code == type_code::tuple || type.code == type_code::variant) {
            out.put_varint(type.parts.size());
        }
        is_too_deep_ = is_too_deep_ || depth == schema_depth_limit;
        for (std::size_t index = 0; index < type.parts.size() && !is_too_deep_; ++index) {
            if (type.code == type_code::variant) {
                out.put_string(type.labels[index]);
            }
            write_type(out, type.parts[index](), depth + 1);
        }
    }

    /// Writes every definition so far, and those that they mention in turn.
    void write_definitions(binary_writer& out) {
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
        for (std::size_t index = 0; index < definitions_.size(); ++index) {
            write_definition(out, *definitions_[index]);
        }
    }

    /// Whether a type contains itself with no struct between, as only a codec can make it do.
    [[nodiscard]] bool is_too_deep() const noexcept { return is_too_deep_; }

private:
    void write_definition(binary_writer& out, const shape& type) {
        out.put(static_cast<std::uint8_t>(type.code));
        if (type.code == type_code::enumeration) {
            out.put_varint(type.enumerators.size());
            for (const enumerator_entry& each : type.enumerators) {
                out.put_string(each.notes.name);
                out.put_signed_varint(each.value);
            }
            return;
        }
        if (type.code != type_code::record) {
            out.put_string(type.name);
            out.put_varint(type.parts.size());
            for (const shape_source base : type.parts) {
                out.put_varint(define(base()));
            }
        }
        out.put_varint(type.fields.size());
        for (const field_shape& field : type.fields) {
            out.put_string(field.name);
            write_type(out, field.type());
        }
    }

    std::vector<const shape*> definitions_;
    address_map ordinals_;
    bool is_too_deep_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/stream/saver.hpp

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI {
namespace detail {

/// Writes one file: the root value, every object that it owns, then the tables.
class saver {
public:
    saver(const catalog& types, const save_options& options)
        : types_(types), out_(options.limits.nesting) {}

    KEEL_NOINLINE result<byte_buffer> save(const shape& type, const void* root,
                                           void (*write_root)(encoder&, const void*)) {
        static_cast<void>(out_.buffer().extend(header_size));
        binary_writer root_type;
        schema_.write_type(root_type, type);

        out_.set_origin(encoder::origin::root);
        write_root(out_, root);
        out_.set_origin(encoder::origin::member);
        write_objects();
        if (out_.failure) {
            return *out_.failure;
        }
        out_.finish_weak_handles();

        const std::size_t tables_start = out_.buffer().size();
        write_tables(root_type);
        if (schema_.is_too_deep()) {
            return error{errc::limit_exceeded, "a type is saved as one that contains it, through "
                                               "codecs alone; describe one of them by its members"};
        }
        seal_frame(out_.buffer(), tables_start);
        return std::move(out_.buffer());
    }

private:
    struct used_class {
        void (*write)(encoder&, const any_object&);
        std::uint32_t definition;
    };

    void write_objects() {
        for (object_id id = out_.take_pending(); id != 0 && !out_.failure;
             id = out_.take_pending()) {
            const any_object& source = *out_.objects()[id - 1];
            const type_info& type = type_of(source);
            std::uint32_t ordinal = class_ordinals_.find(&type);
            if (ordinal == 0) {
                ordinal = add_class(type);
                if (ordinal == 0) {
                    return;
                }
            }
            const used_class& used = classes_[ordinal - 1];
            if (id > definitions_.size()) {
                definitions_.resize(out_.objects().size());
            }
            definitions_[id - 1] = used.definition;
            out_.put(id);
            used.write(out_, source);
            if (out_.failure) {
                out_.failure->set_path(std::string{types_.find(type)->name()});
            }
        }
    }

    /// Zero after a failure. A class that could not be loaded again is refused now.
    KEEL_NOINLINE std::uint32_t add_class(const type_info& type) {
        const class_info* const info = types_.find(type);
        if (info == nullptr || !info->can_create()) {
            out_.failure =
                info == nullptr ? not_in_catalog(type.qualified_name()) : keel_cannot_create(*info);
            return 0;
        }
        const class_codec& codec = keel_codec(*info);
        classes_.push_back({codec.write, schema_.define(codec.form())});
        return class_ordinals_[&type] = static_cast<std::uint32_t>(classes_.size());
    }

    void write_tables(binary_writer& root_type) {
        binary_writer definitions;
        schema_.write_definitions(definitions);
        binary_writer objects;
        for (const std::uint32_t definition : definitions_) {
            objects.put_varint(definition);
        }
        write_section(section::definitions, definitions.buffer());
        write_section(section::root, root_type.buffer());
        write_section(section::objects, objects.buffer());
    }

    void write_section(section kind, const byte_buffer& contents) {
        if (!contents.empty()) {
            out_.put(static_cast<std::uint8_t>(kind));
            out_.put_varint(contents.size());
            out_.put_bytes(contents.data(), contents.size());
        }
    }

    const catalog& types_;
    encoder out_;
    schema_writer schema_;
    std::vector<used_class> classes_;
    address_map class_ordinals_;
    /// The definition of each object's class, by id.
    std::vector<std::uint32_t> definitions_;
};

} // namespace detail

/// The bytes of a file that holds `value`, and every object that it owns. The value may be of any
/// type that a field may: a `ref`, a vector of them, a struct.
template <class T>
[[nodiscard]] result<byte_buffer> to_bytes(const catalog& types, const T& value,
                                           const save_options& options = {}) {
    return detail::saver{types, options}.save(
        detail::shape_of<T>(), std::addressof(value), [](detail::encoder& out, const void* root) {
            detail::write_value(out, *static_cast<const T*>(root));
        });
}

} // namespace keel::inline KEEL_ABI

// ---- keel/stream/files.hpp

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

KEEL_COLD inline error io_error(std::string_view action, std::error_code cause) {
    return {cause == std::errc::no_such_file_or_directory ? errc::file_not_found : errc::io_failed,
            concatenate("cannot ", action, " the file: ", cause.message())};
}

template <class T>
result<T> naming_file(result<T> outcome, const std::filesystem::path& path) {
    if (outcome) {
        return outcome;
    }
    error failure = outcome.error();
    const std::u8string name = path.u8string();
    failure.set_file({name.begin(), name.end()});
    return failure;
}

/// Reads the header first, so that a large file of another kind costs nothing.
KEEL_NOINLINE inline result<byte_buffer> read_keel_file(const std::filesystem::path& path) {
    std::error_code cause;
    const std::uintmax_t size = std::filesystem::file_size(path, cause);
    const os::file stream = cause ? nullptr : os::open_to_read(path);
    if (!stream) {
        return io_error("open", cause ? cause : os::last_error());
    }
    byte_buffer bytes;
    const auto read_up_to = [&](std::uintmax_t end) -> result<void> {
        if (end != static_cast<std::size_t>(end) ||
            !bytes.try_reserve(static_cast<std::size_t>(end))) {
            return io_error("read", std::make_error_code(std::errc::not_enough_memory));
        }
        const std::size_t count = static_cast<std::size_t>(end) - bytes.size();
        if (count != 0 && std::fread(bytes.extend(count), 1, count, stream.get()) != count) {
            return io_error("read", os::last_error());
        }
        return {};
    };
    return read_up_to(size < header_size ? size : header_size)
        .and_then([&] { return read_header(bytes, size); })
        .and_then([&](const frame_header&) { return read_up_to(size); })
        .transform([&] { return std::move(bytes); });
}

/// The file that `path` finally names, whether or not it exists.
inline std::filesystem::path follow_links(std::filesystem::path path, std::error_code& cause) {
    constexpr int most_links = 40;
    std::error_code absent;
    for (int links = 0; !cause && std::filesystem::is_symlink(path, absent); ++links) {
        path = path.parent_path() / std::filesystem::read_symlink(path, cause);
        if (links == most_links) {
            cause = std::make_error_code(std::errc::too_many_symbolic_link_levels);
        }
    }
    return path;
}

/// Writes beside the target and then renames, so that a failure leaves the old file whole.
KEEL_NOINLINE inline result<void> replace_file(const std::filesystem::path& path,
                                               std::span<const std::byte> bytes) {
    namespace fs = std::filesystem;
    std::error_code cause;
    std::error_code ignored;
    const fs::path target = follow_links(path, cause);
    const fs::file_status old = fs::status(target, ignored);
    if (!cause && fs::exists(old) && !fs::is_regular_file(old)) {
        return error{errc::io_failed, "cannot write the file: this is a folder or a device"};
    }
    fs::path temporary;
    os::file stream;
    for (int attempt = 0; !cause && !stream; ++attempt) {
        temporary =
            target.parent_path() / concatenate(".keel-", os::process_id(), "-", attempt, ".tmp");
        stream = os::create(temporary);
        if (!stream && os::last_error() != std::errc::file_exists) {
            cause = os::last_error();
        }
    }
    if (cause) {
        return io_error("write", cause);
    }
    if (fs::exists(old)) {
        // Some file systems have no permissions, and the save matters more.
        fs::permissions(temporary, old.permissions(), ignored);
    }
    if (std::fwrite(bytes.data(), 1, bytes.size(), stream.get()) != bytes.size() ||
        !os::flush_to_disk(stream.get()) || std::fclose(stream.release()) != 0) {
        cause = os::last_error();
        stream.reset();
    } else {
        fs::rename(temporary, target, cause);
    }
    if (cause) {
        fs::remove(temporary, ignored);
        return io_error("write", cause);
    }
    return {};
}

} // namespace detail

/// Writes what `to_bytes` gives to a file. If it fails, a file that was there is unchanged.
template <class T>
result<void> save(const catalog& types, const T& value, const std::filesystem::path& path,
                  const save_options& options = {}) {
    const auto write = [&](const byte_buffer& bytes) { return detail::replace_file(path, bytes); };
    return detail::naming_file(keel::to_bytes(types, value, options).and_then(write), path);
}

/// `from_bytes` on a file.
///
///     keel::result<keel::ref<Node>> level = keel::load<keel::ref<Node>>(types, "level.keel");
template <class T>
result<T> load(const catalog& types, const std::filesystem::path& path,
               const load_options& options = {}) {
    const auto read = [&](const byte_buffer& bytes) {
        return keel::from_bytes<T>(types, bytes, options);
    };
    return detail::naming_file(detail::read_keel_file(path).and_then(read), path);
}

} // namespace keel::inline KEEL_ABI
