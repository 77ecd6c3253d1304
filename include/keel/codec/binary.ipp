#pragma once

#include <keel/codec/binary.hpp>

#include <keel/core/text.hpp>

namespace keel::inline KEEL_ABI::detail {

void binary_writer::put_string(std::string_view text) {
    put_varint(text.size());
    put_bytes(text.data(), text.size());
}

void binary_writer::put_long_varint(std::uint64_t value) {
    std::byte* next = buffer_.extend((static_cast<std::size_t>(std::bit_width(value)) + 6) / 7);
    for (; value >= 0x80; value >>= 7U) {
        *next++ = static_cast<std::byte>(value | 0x80U);
    }
    *next = static_cast<std::byte>(value);
}

bool binary_reader::get_string(std::string& text) {
    std::string_view saved;
    if (!get_string(saved)) {
        return false;
    }
    text.clear(); // assign is slower, as it must first rule out that the two overlap
    text.append(saved.data(), saved.size());
    return true;
}

bool binary_reader::fail(errc code, std::string_view reason, const std::byte* place) {
    return fail(code, text_parts{reason}, place);
}

bool binary_reader::fail(errc code, text_parts reason, const std::byte* place) {
    error cause = make_error(code, reason);
    cause.set_offset(since(place != nullptr ? place : next_).offset);
    return fail(cause);
}

bool binary_reader::fail(const error& cause) {
    failure_ = cause;
    path_.clear();
    return false;
}

bool binary_reader::fail_damaged(const char* reason) {
    return fail(errc::damaged, text_parts{"the file is damaged: ", reason});
}

bool binary_reader::blame_field(std::string_view name) {
    return blame({".", name});
}

bool binary_reader::blame_element(std::size_t index) {
    return blame({"[", index, "]"});
}

error binary_reader::failure(std::string_view owner) {
    error found = failure_.has_value() ? make_error(errc::damaged, {"the file is damaged"})
                                       : failure_.error();
    const std::size_t dot = owner.empty() && path_.starts_with('.') ? 1 : 0;
    found.set_path(concatenate({owner, std::string_view{path_}.substr(dot)}));
    return found;
}

bool binary_reader::get_long_varint(std::uint64_t& value) {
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

bool binary_reader::get_large_count(std::size_t& count, std::size_t item_size) {
    std::uint64_t value = 0;
    const bool got = get_varint(value);
    count = static_cast<std::size_t>(value);
    return got && (value <= remaining() / item_size ||
                   fail(errc::damaged, {"the file is damaged: it claims ", value, " items where ",
                                        remaining(), " bytes remain"}));
}

bool binary_reader::fail_memory() {
    return fail(errc::limit_exceeded, "loading it takes more memory than the limit allows; "
                                      "raise limits.memory if that is expected");
}

bool binary_reader::fail_effort() {
    budget.effort = 0;
    return fail(errc::limit_exceeded, "the file asks for far more work than its size accounts for");
}

bool binary_reader::blame(text_parts step) {
    // A path that is too long to read keeps its innermost steps.
    constexpr std::size_t longest = 200;
    if (path_.size() < longest) {
        path_ = concatenate({concatenate(step), path_});
    } else if (!path_.starts_with("[...]")) {
        path_ = concatenate({"[...]", path_});
    }
    return false;
}

} // namespace keel::inline KEEL_ABI::detail
