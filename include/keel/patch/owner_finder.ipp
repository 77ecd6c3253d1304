#pragma once

#include <keel/patch/owner_finder.hpp>

#include <keel/patch/value_walker.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

result<void> for_each_owned(const graph_image& image,
                            function_ref<void(object_id owner, object_id owned)> visit) {
    struct finder final : value_visitor {
        explicit finder(function_ref<void(object_id, object_id)> wanted) : report(wanted) {}

        bool meet_handle(const saved_type& type, std::string_view number) override {
            if (const object_id owned = number_in(number);
                owned != 0 && type.code == type_code::ref) {
                report(owner, owned);
            }
            return true;
        }

        bool meet_array(const saved_type&, std::string_view) override { return true; }

        function_ref<void(object_id, object_id)> report;
        object_id owner = 0;
    } found{visit};
    value_walker walker;
    std::string_view bytes = image.root();
    if (!bytes.empty()) {
        walker.pass(image.schema.get()->root_type, bytes, &found);
    }
    while (++found.owner <= image.classes.size()) {
        if (image.has_record(found.owner)) {
            bytes = image.record_of(found.owner);
            walker.pass(image.fields_of(found.owner), bytes, &found);
        }
    }
    return walker.status;
}

} // namespace keel::inline KEEL_ABI::detail
