#pragma once

#include <keel/patch/change_checker.hpp>

#include <keel/codec/type_text.hpp>
#include <keel/core/error.hpp>
#include <keel/match/field_match.hpp>
#include <keel/value/compare.hpp>

#include <compare>

namespace keel::inline KEEL_ABI::detail {

change_checker::saved_types change_checker::types_of_part(const saved_types& whole,
                                                          const change& inner) noexcept {
    saved_types found{};
    for (const std::size_t side : {old_side, new_side}) {
        if (inner.sides[side].is_present) {
            found.sides[side] = &type_of_change(*whole.sides[side], inner.sides[side]);
        }
    }
    return found;
}

result<void> change_checker::read_new(const saved_type& saved, std::string_view bytes,
                                      const shape& type, held& made) {
    result<void> status = read_key(saved, bytes, type, made);
    if (!status || !with_.pinned.are_in(made.view())) {
        return status;
    }
    made = {};
    return miss_pinned();
}

result<void> change_checker::read_key(const saved_type& saved, std::string_view bytes,
                                      const shape& type, held& made) {
    object_id missing = 0;
    const result<void> status = with_.values.read(saved, bytes, type, made, missing);
    if (!status) {
        return path_.locate(status.error());
    }
    return missing != 0 ? miss_object(missing) : status;
}

result<void> change_checker::read_old(const saved_type& saved, std::string_view bytes,
                                      const shape& type, held& made) {
    object_id missing = 0;
    const result<void> status = with_.values.read(saved, bytes, type, made, missing);
    return status ? status : path_.locate(status.error());
}

result<void> change_checker::check_old_value(const part& place, const saved_type* saved,
                                             const change& wanted) {
    if (!checks_old_values() || saved == nullptr) {
        return {};
    }
    held old;
    if (result<void> status = read_old(*saved, wanted.sides[old_side].value, *place.type, old);
        !status) {
        return status;
    }
    // Equal arrays and equal unordered containers may be written in two ways.
    const bool is_same =
        old.type() != nullptr && (with_.writer.are_identical(place, old.view()) ||
                                  std::is_eq(comparer{}.compare(place, old.view())));
    return is_same ? result<void>{}
                   : differ("it no longer has the value that the patch starts from");
}

result<void> change_checker::miss(text_parts reason) {
    if (with_.options.stale != stale::skip) {
        return path_.locate(make_error(errc::stale_patch, reason));
    }
    with_.values.report().add_named(load_report::kind::change, path_.text());
    return {};
}

result<void> change_checker::miss_object(object_id number) {
    return miss(
        {"the graph has no object ", name_for(with_.patch.data.objects[number - 1].id.get())});
}

result<void> change_checker::miss_pinned() {
    return miss({"it moves an object that must stay where it is"});
}

result<void> change_checker::differ(const char* reason) {
    return checks_old_values() ? path_.locate(make_error(errc::stale_patch, {reason}))
                               : result<void>{};
}

result<void> change_checker::fail_type(const saved_type& saved, const shape& type) const {
    return path_.locate(
        make_error(errc::wrong_type, {"the patch changes a part of ", structure_text(saved),
                                      ", where the program has ", structure_text(type)}));
}

} // namespace keel::inline KEEL_ABI::detail
