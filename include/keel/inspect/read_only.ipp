#pragma once

#include <keel/inspect/read_only.hpp>

#include <keel/codec/parts.hpp>
#include <keel/core/vector.hpp>
#include <keel/value/compare.hpp>
#include <keel/value/held.hpp>
#include <keel/value/inspector.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

error refuse_read_only(const field_shape& field) {
    return make_error(errc::not_writable, {"the field ", field.notes.name, " is read-only"});
}

/// Whether an assignment changes the parts of such a value, and does not replace them.
inline bool keeps_its_parts(const shape& type) noexcept {
    return type.code == type_code::record || type.code == type_code::array ||
           type.code == type_code::tuple || inspector::is_holder(type.code);
}

bool has_read_only(const shape& type) {
    return keeps_its_parts(type) && any_shape_in(type, [](const shape& each) {
               for (const field_shape& field : each.fields) {
                   if (field.notes.is_read_only) {
                       return true;
                   }
               }
               return false;
           });
}

result<void> check_read_only(part present, part proposed) {
    struct both {
        part present;
        part proposed;
    };
    inspector look;
    vector<both> waiting{{present, proposed}};
    while (!waiting.empty() && !look.failure) {
        const auto [old, next] = waiting.back();
        waiting.pop_back();
        if (!is_same_type(*old.type, *next.type) || !keeps_its_parts(*old.type)) {
            continue;
        }
        if (old.type->actions->stand_in != nullptr) {
            waiting.push_back({look.stand_in(old), look.stand_in(next)});
            continue;
        }
        const vector<part> olds = look.children(old);
        const vector<part> news = look.children(next);
        for (std::size_t index = 0; !look.failure && index < olds.size() && index < news.size();
             ++index) {
            if (old.type->code != type_code::record ||
                !old.type->fields[index].notes.is_read_only) {
                waiting.push_back({olds[index], news[index]});
            } else if (!are_alike(olds[index], news[index])) {
                return refuse_read_only(old.type->fields[index]);
            }
        }
    }
    return look.failure ? *look.failure : result<void>{};
}

} // namespace keel::inline KEEL_ABI::detail
