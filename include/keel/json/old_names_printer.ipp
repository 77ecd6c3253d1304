#pragma once

#include <keel/json/old_names_printer.hpp>

#include <keel/reflect/entries.hpp>

#include <algorithm>

namespace keel::inline KEEL_ABI::detail {

void print_old_names(json_layout& out, shape_printer& shapes, json_layout::group& owner,
                     slice<const shape* const> owners) {
    if (const slice<const former_name> former = owners.back()->former_names; !former.empty()) {
        owner.key("formerly");
        out.names(former, json_layout::one_line, [](const former_name& each) { return each.name; });
    }
    const auto has_changes = [](const shape* each) {
        return !each->renamings.empty() || !each->conversions.empty();
    };
    if (std::none_of(owners.begin(), owners.end(), has_changes)) {
        return;
    }
    owner.key("changes");
    json_layout::group all{out, '[', json_layout::many_lines};
    for (const shape* const type : owners) {
        for (const renaming& each : type->renamings) {
            all.item();
            json_layout::group one{out, '{', json_layout::one_line};
            one.key(each.new_name.empty() ? "retired" : "renamed");
            out.name(each.old_name);
            if (!each.new_name.empty()) {
                one.key("to");
                out.name(each.new_name);
            }
            one.close();
        }
        for (const field_conversion& each : type->conversions) {
            all.item();
            json_layout::group one{out, '{', json_layout::one_line};
            if (!each.name.empty()) {
                one.key("converted");
                out.name(each.name);
            }
            one.key("type");
            shapes.print(each.old_type());
            one.close();
        }
    }
    all.close();
}

} // namespace keel::inline KEEL_ABI::detail
