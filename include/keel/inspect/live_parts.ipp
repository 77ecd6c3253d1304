#pragma once

#include <keel/inspect/live_parts.hpp>

#include <keel/codec/parts.hpp>
#include <keel/core/error.hpp>
#include <keel/core/vector.hpp>
#include <keel/value/containers.hpp>
#include <keel/value/converter.hpp>
#include <keel/value/defaults.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/overwrite.hpp>
#include <keel/value/transfer.hpp>
#include <keel/value/transients.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

std::size_t chosen_alternative(const part& variant) {
    const shape* const inside = inspector::content(variant).type;
    std::size_t index = 0;
    while (index < variant.type->parts.size() &&
           (inside == nullptr || !is_same_type(variant.type->parts[index](), *inside))) {
        ++index;
    }
    return index;
}

part entry_part(const part& map, std::size_t index, bool wants_key) {
    part found;
    if (map.type->code == type_code::map &&
        index < map.type->actions->list(map.address, 0, {}) / 2) {
        map.type->actions->list(map.address, (2 * index) + (wants_key ? 0 : 1), {&found, 1});
    }
    return found;
}

bool step_by_key(const part& container, const void* key, cursor_step& step) {
    if (!container.type->actions->has_unique_keys) {
        return false;
    }
    result<value> copy = copy_of({&container.type->parts[0](), key});
    if (!copy || find_entry(container, keel_view(*copy)).type == nullptr) {
        return false;
    }
    step = {.what = cursor_step::to::entry, .key = std::move(*copy)};
    return true;
}

inline result<void> write_given(encoder& out, const value* given, const shape& type) {
    return given != nullptr ? converter{out}.write(keel_view(*given), type)
                            : write_default(out, type);
}

result<void> check_order(const walker& end) {
    if (end.copies_views && end.is_in_copy() && end.here().item.type->is_unordered) {
        return make_error(errc::bad_path,
                          {"behind a getter or a codec, this container's entries "
                           "have no fixed index; use their keys, or set the whole"});
    }
    return {};
}

result<void> change_opened(walker& end, function_ref<result<void>(const part&)> edit) {
    const result<void> opened = end.open(false);
    return opened ? end.change([&](const place& here) { return edit(here.item); }) : opened;
}

result<void> replace_content(walker& end, std::size_t mark, const shape* type, const value* given) {
    return change_opened(end, [&](const part& holder) {
        transfer carrier;
        carrier.out.put_varint(mark);
        const result<void> written =
            type != nullptr ? write_given(carrier.out, given, *type) : result<void>{};
        result<void> status = written ? overwrite(holder, carrier) : written;
        if (status && given != nullptr) {
            copy_transients(keel_view(*given), inspector::content(holder));
        }
        return status;
    });
}

result<cursor_step> insert_in_container(walker& end, std::size_t index, const value* key,
                                        const value* given) {
    cursor_step step{.index = index};
    const result<void> status = change_opened(end, [&](const part& whole) -> result<void> {
        const shape& type = *whole.type;
        const bool is_map = type.code == type_code::map;
        const auto write_entry = [&](encoder& out) {
            const result<void> first =
                is_map ? write_given(out, key, type.parts[0]()) : result<void>{};
            return first ? write_given(out, given, type.parts.back()()) : first;
        };
        const result<const void*> added =
            insert_entry(whole, index, write_entry, given != nullptr ? keel_view(*given) : part{});
        if (!added) {
            return added.error();
        }
        if (type.actions->find != nullptr && !step_by_key(whole, *added, step)) {
            const vector<part> all = parts_inside(whole);
            for (step.index = 0; all[step.index * (is_map ? 2 : 1)].address != *added;) {
                ++step.index;
            }
        }
        return {};
    });
    return status ? result<cursor_step>{std::move(step)} : status.error();
}

} // namespace keel::inline KEEL_ABI::detail
