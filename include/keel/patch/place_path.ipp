#pragma once

#include <keel/patch/place_path.hpp>

#include <keel/core/text.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/value/print.hpp>

namespace keel::inline KEEL_ABI::detail {

std::string name_for(const id_record* id) {
    id_buffer room;
    return id != nullptr ? std::string{text_of(*id, room)} : "root";
}

std::string place_path::text() const {
    constexpr std::size_t longest_shown_key = 80;
    std::string all = name_for(object);
    for (const step::entry& each : steps_) {
        if (each.key != nullptr) {
            all += concatenate({"[", printed(each.key->view(), longest_shown_key), "]"});
        } else {
            all += each.field.empty() ? concatenate({"[", each.index, "]"})
                                      : concatenate({".", each.field});
        }
    }
    return all;
}

error place_path::locate(const error& cause) const {
    const std::string_view inner = cause.path();
    error made = make_error(cause.code(), {cause.reason()});
    made.set_path(concatenate({text(), inner.empty() || inner[0] == '[' ? "" : ".", inner}));
    return made;
}

} // namespace keel::inline KEEL_ABI::detail
