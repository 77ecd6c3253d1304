#pragma once

// A message's tables are a series of sections, each with a tag and a size. See docs/format.md.

#include <keel/codec/binary.hpp>
#include <keel/core/config.hpp>
#include <keel/format/schema.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// The tags. Sections are written in this order.
enum class section : std::uint8_t {
    definitions = 1,
    root = 2,
    objects = 3,
    wires = 4,
    ids = 5,
    retired = 6,
    updates = 7,
    changes = 8,
    instances = 9,
    classes = 10,
    assets = 128,
    ports = 129,
};

/// From this tag on, a load can do without a section, and skips one that it does not know.
inline constexpr std::uint8_t first_optional_section = 128;

/// How many bytes a varint takes, for a section whose size is needed before it is written.
constexpr std::size_t varint_size(std::size_t value) noexcept {
    std::size_t size = 1;
    for (; value >= 0x80; value >>= 7U) {
        ++size;
    }
    return size;
}

/// Appends the head of a section. Its `size` bytes must follow.
KEEL_API void begin_section(binary_writer& out, section kind, std::size_t size);

/// Appends a section to `out`.
KEEL_API void put_section(binary_writer& out, section kind, const byte_buffer& bytes);

/// Appends a section to `out`, unless it is empty.
KEEL_NOINLINE inline void write_section(binary_writer& out, section kind, binary_writer& contents) {
    if (!contents.buffer().empty()) {
        put_section(out, kind, contents.buffer());
    }
}

/// Appends a section that lists the names in order, each one once.
KEEL_COLD KEEL_API void write_name_section(binary_writer& out, section kind,
                                           const name_list& names);

/// Finds the sections of a message.
class section_table {
public:
    /// Reads to the end of `in`. If `is_after_root`, the input starts after the Root section.
    [[nodiscard]] KEEL_API bool read(binary_reader& in, bool is_after_root = false);

    /// The contents of a section. They are empty if the message lacks it.
    const file_bytes& operator[](section kind) const noexcept { return sections_[index_of(kind)]; }

private:
    static constexpr std::size_t required_count = 11;

    /// The optional sections follow the others.
    static constexpr std::size_t index_of(section kind) noexcept {
        const auto tag = static_cast<std::size_t>(kind);
        return tag < first_optional_section ? tag : required_count + (tag - first_optional_section);
    }

    std::array<file_bytes, required_count + 2> sections_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/format/sections.ipp>
#endif
