#pragma once

#include <keel/patch/change_values.hpp>

#include <keel/patch/image.hpp>
#include <keel/patch/value_walker.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Finds the saved values in one side of a change, with their types.
class change_walker {
public:
    /// `is_element` says that the value is a key, or a handle in a list.
    using visitor = function_ref<void(const saved_type& type, std::string& value, bool is_element)>;

    change_walker(value_walker& walker, std::size_t side, visitor visit) noexcept
        : walker_(walker), side_(side), visit_(visit) {}

    result<void> walk(const image_schema& schema, object_change& changed) {
        change::side& own = changed.fields.sides[side_];
        if (changed.number == 0) {
            const result<saved_type> type = parse_root_type(*schema.types.get(), own);
            if (!type) {
                return type.error();
            }
            walk(*type, changed.fields, false);
        } else if (own.is_present && changed.fields.is_whole) {
            walk_record(schema.fields_of(own.index), own.value);
        }
        for (change& each : changed.fields.parts) {
            if (changed.number != 0 && each.sides[side_].is_present) {
                walk(value_type_of(field_type_of(schema, changed.fields, each, side_)), each,
                     false);
            }
        }
        return walker_.status;
    }

private:
    void walk_record(const vector<const saved_type*>& fields, std::string& record) {
        const value_parts parts = walker_.split(fields, record);
        std::string joined;
        for (std::size_t index = 0; index < parts.size(); ++index) {
            std::string value{parts[index]};
            visit_(*fields[index], value, false);
            joined += value;
        }
        record.swap(joined);
    }

    void walk(const saved_type& type, change& place, bool is_element) {
        const value_walker::level entered{walker_};
        if (place.is_whole) {
            visit_(type, place.sides[side_].value, is_element);
        }
        for (change& each : place.parts) {
            change::side& own = each.sides[side_];
            if (!own.is_present || !entered.fits()) {
                continue;
            }
            if (type.code == type_code::map || place.is_marked) {
                visit_(type.parts[0], own.key, true);
            }
            if (!place.is_marked) {
                walk(type_of_change(type, own), each,
                     type.code == type_code::list && is_handle(type.parts[0].code));
            }
        }
    }

    value_walker& walker_;
    std::size_t side_;
    visitor visit_;
};

/// Calls a function for each handle in a value, except for those in shared arrays. That returns
/// false to stop.
inline bool pass_handles(value_walker& walker, const saved_type& type, std::string_view value,
                         function_ref<bool(object_id number, bool owns)> visit) {
    struct finder final : value_visitor {
        explicit finder(function_ref<bool(object_id, bool)> wanted) : report(wanted) {}

        bool meet_handle(const saved_type& handle, std::string_view number) override {
            return number_in(number) == 0 ||
                   report(number_in(number), handle.code == type_code::ref);
        }

        bool meet_array(const saved_type& /*type*/, std::string_view /*mention*/) override {
            return true;
        }

        function_ref<bool(object_id, bool)> report;
    } found{visit};
    return walker.pass(type, value, &found);
}

/// The value that `drop_handles` leaves.
inline std::string without_handles(value_walker& walker, const saved_type& type,
                                   std::string_view value,
                                   function_ref<bool(object_id)> is_dropped) {
    const value_walker::level entered{walker};
    if (!entered.fits() || pass_handles(walker, type, value, [&](object_id number, bool) {
            return !is_dropped(number);
        })) {
        return std::string{value};
    }
    std::string kept;
    if (is_handle(type.code)) {
        kept.resize(value.size());
        return kept;
    }
    const value_parts parts = walker.split(type, value);
    const bool has_count = type.code == type_code::list || type.code == type_code::map;
    const std::size_t width = type.code == type_code::map ? 2 : 1;
    std::size_t count = 0;
    for (std::size_t first = 0; first < parts.size(); first += width) {
        if (has_count && is_handle(type.parts[0].code) && number_in(parts[first]) != 0 &&
            is_dropped(number_in(parts[first]))) {
            continue;
        }
        ++count;
        for (std::size_t index = first; index < first + width; ++index) {
            kept += without_handles(walker, type_of_part(type, index, parts.choice), parts[index],
                                    is_dropped);
        }
    }
    binary_writer head;
    head.put_varint(count);
    return concatenate({has_count ? chars_of(head) : parts.head_of(value), kept});
}

result<void> for_each_ref(const image_schema& schema, object_change& changed, std::size_t side,
                          function_ref<void(object_id)> visit) {
    value_walker walker;
    const auto visit_refs = [&](const saved_type& type, const std::string& value, bool) {
        pass_handles(walker, type, value, [&](object_id number, bool owns) {
            if (owns) {
                visit(number);
            }
            return true;
        });
    };
    return change_walker{walker, side, visit_refs}.walk(schema, changed);
}

result<void> drop_handles(const image_schema& schema, object_change& changed,
                          function_ref<bool(object_id)> is_dropped) {
    value_walker walker;
    const auto drop = [&](const saved_type& type, std::string& value, bool is_element) {
        if (!is_element) {
            value = without_handles(walker, type, value, is_dropped);
        }
    };
    return change_walker{walker, new_side, drop}.walk(schema, changed);
}

} // namespace keel::inline KEEL_ABI::detail
