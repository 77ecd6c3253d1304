#pragma once

#include <keel/format/datum_reader.hpp>

#include <keel/codec/family.hpp>
#include <keel/core/error.hpp>
#include <keel/format/same_layout.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Roughly the memory that a copy of the type takes.
KEEL_COLD inline std::uint64_t memory_of(const saved_type& type) noexcept {
    std::uint64_t size = sizeof(saved_type) + type.name.size();
    for (const saved_type& part : type.parts) {
        size += memory_of(part);
    }
    return size;
}

bool datum_reader::read(const saved_type& type, datum* into) {
    levels_.clear();
    const saved_type* next = &type;
    while (begin(*next, into)) {
        while (!levels_.empty() && levels_.back().next == levels_.back().count) {
            finish(levels_.back());
            levels_.pop_back();
        }
        if (levels_.empty()) {
            return true;
        }
        level& top = levels_.back();
        next = &type_of_part(*top.type, top.next++, top.choice);
        if (!in_.keep_going()) {
            break;
        }
        into = top.into == nullptr ? nullptr : &top.into->parts().emplace_back();
    }
    blame_levels();
    return false;
}

void datum_reader::link_arrays() {
    for (const std::size_t number : new_arrays_) {
        if (arrays_[number].block.get() != nullptr && in_.arrays[number].is_exact) {
            kept_array_in(arrays_[number].block).typed_array = in_.arrays[number].array;
        }
    }
    new_arrays_.clear();
}

void datum_reader::forget_array(std::size_t number) noexcept {
    if (number < arrays_.size()) {
        arrays_[number] = {};
    }
}

bool datum_reader::begin(const saved_type& type, datum* into) {
    if (type.plain_size != 0) {
        return read_bytes(type.plain_size, into);
    }
    if (!in_.work(1)) {
        return false;
    }
    const auto store = [into](std::int64_t number) {
        if (into != nullptr) {
            into->set_number(number);
        }
        return true;
    };
    std::size_t count = 0;
    bool flag = false;
    std::int64_t number = 0;
    switch (type.code) {
    case type_code::boolean:
        return in_.get_flag(flag) && store(flag ? 1 : 0);
    case type_code::enumeration:
        return in_.get_signed_varint(number) && store(number);
    case type_code::string:
    case type_code::asset:
        return in_.get_count(count) && read_bytes(count, into);
    case type_code::ref:
    case type_code::weak:
        return read_handle(type.code == type_code::ref, into);
    case type_code::list:
        return begin_list({&type, into});
    case type_code::shared_array:
        return begin_array(type, into);
    case type_code::map:
        return in_.get_count(count, 2) && push(type, into, count * 2);
    case type_code::optional:
    case type_code::omissible:
        return in_.get_flag(flag) && push(type, into, flag ? 1U : 0U);
    case type_code::variant:
        return in_.get_index(count, type.parts.size()) && push(type, into, 1, count);
    default:
        return begin_fixed(type, into);
    }
}

bool datum_reader::begin_fixed(const saved_type& type, datum* into) {
    const std::size_t count = fixed_count(type);
    if (count > in_.remaining()) {
        return in_.fail_damaged("the data ends in the middle of a value");
    }
    if (type.code == type_code::record && !in_.depth.enter()) {
        return in_.fail_too_deep("a struct");
    }
    return (count != 0 || read_nothing(in_)) && push(type, into, count);
}

bool datum_reader::begin_list(level list) {
    const std::size_t size = list.type->parts[0].plain_size;
    if (!in_.get_count(list.count, size == 0 ? 1 : size)) {
        return false;
    }
    if (list.count == 0 && list.type->code == type_code::shared_array) {
        return in_.fail_damaged("a shared array has no elements");
    }
    if (size == 0) {
        if (!push(*list.type, list.into, list.count)) {
            return false;
        }
        levels_.back() = list;
        return true;
    }
    if (!read_bytes(list.count * size, list.into)) {
        return false;
    }
    finish(list);
    return true;
}

bool datum_reader::begin_array(const saved_type& type, datum* into) {
    level array{&type, nullptr};
    if (!in_.get_array_mark(array.choice)) {
        return false;
    }
    if (into != nullptr) {
        into->array() = {};
    }
    if (array.choice > new_array_mark && into != nullptr) {
        // It came earlier. Share it if a datum has it already, or else go back and read it again.
        const std::size_t number = array.choice - new_array_mark - 1;
        if (number < arrays_.size() && arrays_[number].block.get() != nullptr) {
            in_.owners.note(ownership::array(number));
            into->array() = arrays_[number].block;
            return can_share_datum(in_, type, arrays_[number].type) ||
                   in_.fail_damaged("an array is shared by fields of different types");
        }
        if (!in_.revisit(in_.arrays[number], array.resume_at)) {
            return false;
        }
    } else if (array.choice != new_array_mark) {
        return true;
    }
    if (into != nullptr) {
        if (!in_.spend(sizeof(read_array) + memory_of(type))) {
            return false;
        }
        array.block = &(into->array() = allocate_array<kept_array>(1));
        array.into = &append_element<kept_array>(*array.block->get()).elements;
    }
    array.start = in_.position();
    array.ownership_mark = in_.owners.mark();
    return begin_list(array);
}

bool datum_reader::push(const saved_type& type, datum* into, std::size_t count,
                        std::size_t choice) {
    if (into != nullptr) {
        const std::size_t room = count + (type.code == type_code::variant ? 1 : 0);
        if (!in_.spend(room, sizeof(datum))) {
            return false;
        }
        into->parts().reserve(in_.affordable(room, sizeof(datum)));
    }
    levels_.push_back({&type, into, count, 0, choice});
    return true;
}

bool datum_reader::read_bytes(std::size_t size, datum* into) {
    const std::byte* bytes = nullptr;
    if (!in_.take(size, bytes)) {
        return false;
    }
    if (into != nullptr) {
        into->set_bytes(bytes, size);
    }
    return true;
}

bool datum_reader::read_handle(bool is_strong, datum* into) {
    if (into == nullptr) {
        decoder::entry* found = nullptr;
        return in_.get_entry(found, is_strong ? decoder::stage::owned : decoder::stage::unowned);
    }
    return is_strong ? in_.get_ref(any_object_type, into->target())
                     : in_.get_weak(any_object_type, into->observed());
}

void datum_reader::finish(level& done) {
    if (done.type->code == type_code::record) {
        in_.depth.leave();
    } else if (done.type->code == type_code::variant && done.into != nullptr) {
        done.into->parts().emplace_back().set_number(static_cast<std::int64_t>(done.choice));
    } else if (done.type->code == type_code::shared_array) {
        finish_array(done);
    }
}

void datum_reader::finish_array(level& done) {
    std::size_t number = done.choice - new_array_mark - 1;
    if (done.choice == new_array_mark) {
        number = in_.add_array({{}, in_.since(done.start)});
    } else {
        in_.resume(done.resume_at);
    }
    if (done.into == nullptr || number == decoder::unnumbered) {
        return;
    }
    in_.own_array(number, done.ownership_mark);
    if (number >= arrays_.size()) {
        arrays_.resize(number + 1);
    }
    if (number < originals_.size() && originals_[number].is_kept) {
        *done.block = originals_[number].array;
    } else {
        new_arrays_.push_back(number);
    }
    arrays_[number] = {*done.block, *done.type};
}

void datum_reader::blame_levels() {
    for (; !levels_.empty(); levels_.pop_back()) {
        const saved_type& type = *levels_.back().type;
        const std::size_t index = levels_.back().next - 1;
        if (type.code == type_code::record) {
            in_.blame_field(type.definition->fields[index].name);
        } else if (type.code != type_code::optional && type.code != type_code::omissible &&
                   type.code != type_code::variant) {
            in_.blame_element(index / (type.code == type_code::map ? 2 : 1));
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
