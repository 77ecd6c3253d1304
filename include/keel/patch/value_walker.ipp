#pragma once

#include <keel/patch/value_walker.hpp>

#include <keel/codec/output.hpp>
#include <keel/core/error.hpp>
#include <keel/core/text_words.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

std::size_t value_parts::next_difference(const value_parts& other,
                                         std::size_t from) const noexcept {
    const std::size_t end = count_ * stride_;
    std::size_t offset = from * stride_;
    while (offset + word_size <= end &&
           load_word(first_ + offset) == load_word(other.first_ + offset)) {
        offset += word_size;
    }
    while (offset < end && first_[offset] == other.first_[offset]) {
        ++offset;
    }
    return offset / stride_;
}

/// Whether a zero byte is a whole value that no visitor hears of: false, or an empty container.
constexpr bool may_be_one_zero(type_code code) noexcept {
    return code == type_code::boolean || code == type_code::string || code == type_code::list ||
           code == type_code::map || code == type_code::optional || code == type_code::shared_array;
}

template <class Work>
bool value_walker::within(std::string_view& bytes, Work work) {
    const file_bytes outer = in_.look_at(input_of(bytes));
    const bool is_done = work();
    bytes.remove_prefix(bytes.size() - in_.remaining());
    in_.look_at(outer);
    return is_done;
}

bool value_walker::walk(const saved_type& type, value_visitor* visitor) {
    const std::byte* bytes = nullptr;
    if (type.plain_size != 0) {
        return in_.take(type.plain_size, bytes) || fail();
    }
    if (may_be_one_zero(type.code) && in_.remaining() != 0 && *in_.position() == std::byte{0}) {
        return in_.take(1, bytes);
    }
    return walk_leaf(type, visitor);
}

bool value_walker::pass(const saved_type& type, std::string_view& bytes, value_visitor* visitor) {
    return within(bytes, [&] { return walk(type, visitor); });
}

bool value_walker::pass_array(const saved_type& type, std::string_view& elements,
                              value_visitor* visitor) {
    const level entered{*this};
    return entered.fits() && (in_.work(elements.size()) || fail()) && within(elements, [&] {
               std::size_t count = 0;
               return (in_.get_count(count) || fail()) &&
                      walk_elements(type.parts[0], count, visitor);
           });
}

bool value_walker::pass(const vector<const saved_type*>& fields, std::string_view& bytes,
                        value_visitor* visitor) {
    return within(bytes, [&] {
        std::size_t done = 0;
        while (done < fields.size() && walk(*fields[done], visitor)) {
            ++done;
        }
        return done == fields.size();
    });
}

value_parts value_walker::split(const saved_type& type, std::string_view bytes) {
    value_parts parts;
    within(bytes, [&] {
        std::size_t count = 0;
        if (!read_head(type, count, parts.choice)) {
            return fail();
        }
        const std::byte* const first = in_.position();
        parts.first_ = reinterpret_cast<const char*>(first);
        if (type.code == type_code::list || type.code == type_code::array) {
            parts.stride_ = is_handle(type.parts[0].code) ? 4 : type.parts[0].plain_size;
        }
        if (parts.stride_ != 0) {
            parts.count_ = count;
            return true;
        }
        parts.ends_.reserve(count);
        for (;
             parts.count_ < count && walk(type_of_part(type, parts.count_, parts.choice), nullptr);
             ++parts.count_) {
            parts.ends_.push_back(static_cast<std::size_t>(in_.position() - first));
        }
        return true;
    });
    return parts;
}

value_parts value_walker::split(const vector<const saved_type*>& fields, std::string_view bytes) {
    value_parts parts;
    parts.first_ = bytes.data();
    parts.ends_.reserve(fields.size());
    within(bytes, [&] {
        const std::byte* const first = in_.position();
        for (; parts.count_ < fields.size() && walk(*fields[parts.count_], nullptr);
             ++parts.count_) {
            parts.ends_.push_back(static_cast<std::size_t>(in_.position() - first));
        }
        return true;
    });
    return parts;
}

bool value_walker::walk_leaf(const saved_type& type, value_visitor* visitor) {
    const std::byte* bytes = nullptr;
    if (is_handle(type.code)) {
        return (in_.take(4, bytes) || fail()) &&
               (visitor == nullptr || visitor->meet_handle(type, chars_between(bytes, bytes + 4)));
    }
    if (is_text(type.code)) {
        bytes = in_.position();
        if (std::string_view text; !in_.get_string(text)) {
            return fail();
        }
        if (type.code == type_code::asset && visitor != nullptr) {
            visitor->meet_asset(chars_between(bytes, in_.position()));
        }
        return true;
    }
    if (bool flag = false; type.code == type_code::boolean) {
        return in_.get_flag(flag) || fail();
    }
    return walk_container(type, visitor);
}

bool value_walker::walk_container(const saved_type& type, value_visitor* visitor) {
    if (std::uint64_t number = 0; type.code == type_code::enumeration) {
        return in_.get_varint(number) || fail();
    }
    const level entered{*this};
    if (!entered.fits()) {
        return false;
    }
    if (type.code == type_code::shared_array) {
        return walk_array(type, visitor);
    }
    const std::byte* const head = in_.position();
    std::size_t count = 0;
    std::size_t choice = 0;
    if (!read_head(type, count, choice)) {
        return fail();
    }
    if (type.code == type_code::list || type.code == type_code::array) {
        return walk_elements(type.parts[0], count, visitor);
    }
    if (type.code == type_code::variant && visitor != nullptr &&
        !visitor->meet_choice(type.parts[choice], chars_between(head, in_.position()))) {
        return false;
    }
    const std::size_t structs = type.code == type_code::record ? 1 : 0;
    if (structs > structs_left_) [[unlikely]] {
        in_.fail(errc::limit_exceeded, "structs are nested more deeply than limits.nesting allows");
        return fail();
    }
    structs_left_ -= structs;
    std::size_t done = 0;
    while (done < count && walk(type_of_part(type, done, choice), visitor)) {
        ++done;
    }
    structs_left_ += structs;
    return done == count;
}

bool value_walker::walk_elements(const saved_type& type, std::size_t count,
                                 value_visitor* visitor) {
    if (const std::size_t size = is_handle(type.code) && visitor == nullptr ? 4 : type.plain_size;
        size != 0) {
        const std::byte* bytes = nullptr;
        return in_.take(count <= in_.remaining() / size ? count * size : ~std::size_t{0}, bytes) ||
               fail();
    }
    while (count != 0 && walk(type, visitor)) {
        --count;
    }
    return count == 0;
}

bool value_walker::walk_array(const saved_type& type, value_visitor* visitor) {
    const std::byte* const mention = in_.position();
    std::uint64_t mark = 0;
    std::size_t count = 0;
    if (!in_.get_varint(mark) || (mark == new_array_mark && !in_.get_count(count))) {
        return fail();
    }
    return walk_elements(type.parts[0], count, nullptr) &&
           (mark == empty_array_mark || visitor == nullptr ||
            visitor->meet_array(type, chars_between(mention, in_.position())));
}

bool value_walker::read_head(const saved_type& type, std::size_t& count, std::size_t& choice) {
    switch (type.code) {
    case type_code::list:
        return in_.get_count(count);
    case type_code::map:
        return in_.get_count(count) && (count *= 2, true);
    case type_code::optional:
    case type_code::omissible: {
        bool is_full = false;
        return in_.get_flag(is_full) && (count = is_full ? 1 : 0, true);
    }
    case type_code::variant:
        count = 1;
        return in_.get_index(choice, type.parts.size());
    default: {
        const std::byte* filler = nullptr;
        count = fixed_count(type);
        return count != 0 || in_.take(1, filler);
    }
    }
}

bool value_walker::has_room() {
    if (stack_.has_room()) {
        return true;
    }
    if (status) {
        status = make_error(errc::limit_exceeded, {stack_is_full});
    }
    return false;
}

bool value_walker::fail() {
    if (status) {
        const error cause = in_.failure();
        status = make_error(cause.code(), {cause.reason()});
    }
    return false;
}

} // namespace keel::inline KEEL_ABI::detail
