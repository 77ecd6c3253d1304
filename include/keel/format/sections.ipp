#pragma once

#include <keel/format/sections.hpp>

#include <keel/codec/byte_buffer.hpp>
#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/text.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

void begin_section(binary_writer& out, section kind, std::size_t size) {
    out.put(static_cast<std::uint8_t>(kind));
    out.put_varint(size);
}

void put_section(binary_writer& out, section kind, const byte_buffer& bytes) {
    begin_section(out, kind, bytes.size());
    out.put_bytes(bytes.data(), bytes.size());
}

void write_name_section(binary_writer& out, section kind, const name_list& names) {
    name_table seen;
    name_list distinct;
    for (const std::string_view name : names) {
        if (seen.insert({name, 0}).second) {
            distinct.push_back(name);
        }
    }
    sort_names(distinct);
    binary_writer listed;
    for (const std::string_view name : distinct) {
        listed.put_string(name);
    }
    write_section(out, kind, listed);
}

bool section_table::read(binary_reader& in, bool is_after_root) {
    for (auto last = static_cast<std::uint8_t>(is_after_root ? section::root : section{});
         in.remaining() != 0;) {
        std::uint8_t kind = 0;
        std::size_t size = 0;
        const std::byte* bytes = nullptr;
        if (!in.get(kind) || !in.get_count(size) || !in.take(size, bytes)) {
            return false;
        }
        if (kind <= detail::exchange(last, kind)) {
            return in.fail_damaged("its sections are out of order");
        }
        if (const std::size_t index = index_of(section{kind});
            index < (kind < first_optional_section ? required_count : sections_.size())) {
            sections_[index] = in.since(bytes);
        } else if (kind < first_optional_section) {
            return in.fail(errc::newer_format,
                           {"the file has a section (", kind,
                            ") that this keel does not know; update the program"},
                           bytes);
        }
    }
    return is_after_root || !(*this)[section::root].bytes.empty() ||
           in.fail_damaged("it has no root");
}

} // namespace keel::inline KEEL_ABI::detail
