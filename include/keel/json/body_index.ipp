#pragma once

#include <keel/json/body_index.hpp>

#include <keel/codec/output.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/pages.hpp>
#include <keel/core/tables.hpp>
#include <keel/format/instances.hpp>
#include <keel/json/characters.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

result<void> body_index::build(const saved_message& message) {
    in_.next = message.body.bytes.data();
    if (needs_index(message) &&
        !(pass(message.root_type, 0) && pass_records(message) && pass_constants(message))) {
        return *failure_;
    }
    return {};
}

const body_index::shared_array* body_index::find_array(std::size_t mark,
                                                       const std::byte* after) const noexcept {
    const std::size_t number =
        mark == new_array_mark ? array_numbers_.find(after) : mark - new_array_mark;
    return number == 0 ? nullptr : &arrays_[number - 1];
}

bool body_index::needs_index(const saved_type& type) noexcept {
    bool is_needed = type.code == type_code::shared_array ||
                     (type.code == type_code::map && type.parts[0].code == type_code::string);
    for (const saved_type& part : type.parts) {
        is_needed = is_needed || needs_index(part);
    }
    return is_needed;
}

bool body_index::needs_index(const saved_message& message) noexcept {
    bool is_needed = message.object_count() != 0 || needs_index(message.root_type);
    for (const auto& definition : message.types.get()->definitions) {
        for (const saved_type& field : definition->fields) {
            is_needed = is_needed || needs_index(field);
        }
    }
    return is_needed;
}

bool body_index::pass_records(const saved_message& message) {
    reserve_to_fill(records_, message.object_count());
    records_.resize(message.object_count());
    first_bounds_.resize(message.has_instances ? message.object_count() : 0);
    for (std::size_t left = records_.size(); left != 0; --left) {
        const object_id object = in_.object_number();
        records_[object - 1] = in_.next;
        if (message.has_instances && message.class_of(object).name == instance_class) {
            if (!pass_instance(message, object)) {
                return false;
            }
            continue;
        }
        for (const saved_type* const field : message.lineage_of(object).fields) {
            if (!pass(*field, 0)) {
                return false;
            }
        }
    }
    return true;
}

bool body_index::pass_instance(const saved_message& message, object_id object) {
    first_bounds_[object - 1] = field_bounds_.size();
    field_bounds_.push_back(in_.next);
    for (const saved_type* const field : message.lineage_of(object).fields) {
        if (!pass(*field, 0)) {
            return false;
        }
        field_bounds_.push_back(in_.next);
    }
    return true;
}

bool body_index::pass_constants(const saved_message& message) {
    for (const saved_wire& wire : message.wires) {
        constants_.push_back(in_.next);
        for (const saved_wire::argument& each : wire.arguments) {
            if (each.is_constant && !pass(each.type, 0)) {
                return false;
            }
        }
    }
    return true;
}

bool body_index::pass(const saved_type& type, std::size_t depth) {
    if (type.plain_size != 0) {
        in_.take(type.plain_size);
    } else if (is_handle(type.code)) {
        in_.object_number();
    } else if (is_text(type.code)) {
        in_.string();
    } else if (type.code == type_code::boolean) {
        in_.flag();
    } else if (type.code == type_code::enumeration) {
        in_.varint();
    } else {
        return pass_container(type, depth);
    }
    return true;
}

bool body_index::pass_container(const saved_type& type, std::size_t depth) {
    if (!depth_.allows(depth, failure_)) {
        return false;
    }
    switch (type.code) {
    case type_code::list:
        return pass_elements(type.parts[0], in_.count(), depth + 1);
    case type_code::shared_array:
        return pass_shared(type, depth);
    case type_code::map:
        return pass_map(type, depth);
    case type_code::optional:
        return !in_.flag() || pass(type.parts[0], depth + 1);
    case type_code::omissible:
        return !in_.flag() || pass(type.parts[0], depth);
    case type_code::variant:
        return pass(type.parts[in_.count()], depth + 1);
    default:
        break;
    }
    if (fixed_count(type) == 0) {
        in_.take(1);
    }
    if (type.code == type_code::array) {
        return pass_elements(type.parts[0], type.length, depth + 1);
    }
    // NOLINTNEXTLINE(readability-use-anyofallof): that would take more stack for each level
    for (const saved_type& part : inner_types(type)) {
        if (!pass(part, depth + 1)) {
            return false;
        }
    }
    return true;
}

bool body_index::pass_elements(const saved_type& element, std::size_t count, std::size_t depth) {
    if (element.plain_size != 0) {
        in_.take(count * element.plain_size);
        return true;
    }
    while (count != 0 && pass(element, depth)) {
        --count;
    }
    return count == 0;
}

bool body_index::pass_shared(const saved_type& type, std::size_t depth) {
    const std::size_t mark = in_.count();
    if (mark == new_array_mark) {
        const std::byte* const begin = in_.next;
        if (!pass_elements(type.parts[0], in_.count(), depth + 1)) {
            return false;
        }
        arrays_.push_back({begin, in_.next});
    } else if (mark != empty_array_mark) {
        const std::size_t number = mark - new_array_mark;
        array_numbers_[arrays_[number - 1].begin] = static_cast<std::uint32_t>(number);
    }
    return true;
}

bool body_index::pass_map(const saved_type& type, std::size_t depth) {
    const std::byte* const begin = in_.next;
    const std::size_t first_key = keys_.size();
    for (std::size_t left = in_.count(); left != 0; --left) {
        if (type.parts[0].code == type_code::string) {
            keys_.push_back(in_.string());
        } else if (!pass(type.parts[0], depth + 1)) {
            return false;
        }
        if (!pass(type.parts[1], depth + 1)) {
            return false;
        }
    }
    if (!are_keys_plain(first_key)) {
        maps_as_pairs_[begin] = 1;
    }
    keys_.shorten(first_key);
    return true;
}

bool body_index::are_keys_plain(std::size_t first) const {
    // Most maps are saved in ascending order, which shows that no key is there twice.
    bool is_ascending = true;
    for (std::size_t index = first; index < keys_.size(); ++index) {
        if (!is_utf8(keys_[index])) {
            return false;
        }
        is_ascending = is_ascending && (index == first || keys_[index - 1] < keys_[index]);
    }
    name_table seen;
    for (std::size_t index = first; !is_ascending && index < keys_.size(); ++index) {
        if (!seen.insert({keys_[index], 0}).second) {
            return false;
        }
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
