#pragma once

#include <keel/inspect/cursor_elements.hpp>

#include <keel/inspect/cursor_calls.hpp>
#include <keel/inspect/cursor_view.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Visits the end of one more step. Copies of the cursor may outlive what the step has found.
inline void visit_step(const cursor_path& container, cursor_step step, const value& key,
                       path_visitor visit) {
    const struct visited {
        cursor_path path;
        ~visited() { static_cast<const step_node*>(path.get())->step.found = {}; }
    } element{extend_path(container, std::move(step))};
    visit(element.path, key);
}

result<void> visit_elements(const cursor_path& whole, std::size_t first, std::size_t count,
                            path_visitor visit) {
    return follow_path(whole, cursor_use::read, nullptr, [&](cursor_view& found) {
        const result<std::size_t> size = is_series(found.code()) || found.code() == type_code::map
                                             ? found.size()
                                             : not_a(found, "list or map");
        if (!size || first >= *size) {
            return size ? result<void>{} : size.error();
        }
        vector<cursor_step> steps(count < *size - first ? count : *size - first);
        compound copies;
        result<void> status =
            found.has_keys() ? found.keys(first, steps.size(), copies) : result<void>{};
        if (status) {
            found.steps_to(first, {steps.data(), steps.size()});
            const value no_key;
            for (std::size_t index = 0; index < steps.size(); ++index) {
                visit_step(whole, std::move(steps[index]),
                           copies.empty() ? no_key : std::as_const(copies[index]), visit);
            }
        }
        return status;
    });
}

result<void> visit_entries(const cursor_path& whole, const compound& keys, path_visitor visit) {
    return follow_path(whole, cursor_use::read, nullptr, [&](cursor_view& found) -> result<void> {
        // Asking for the size also opens a getter's or a codec's value.
        const result<std::size_t> size =
            found.has_keys() ? found.size() : not_a(found, "map or set");
        if (!size) {
            return size.error();
        }
        vector<cursor_step> steps;
        for (const value& key : keys) {
            result<cursor_step> step = found.step_to_entry(key);
            if (!step) {
                return step.error();
            }
            found.locate_entry(steps.push_back(std::move(*step)));
        }
        for (std::size_t index = 0; index < steps.size(); ++index) {
            visit_step(whole, std::move(steps[index]), keys[index], visit);
        }
        return {};
    });
}

cursor_path path_to_key(const cursor_path& map, std::size_t index) {
    return step_from(map, [&](cursor_view& found) -> result<cursor_path> {
        if (found.code() != type_code::map || index >= found.size().value_or(0U)) {
            return make_error(errc::bad_path, {found.type_name(), " has no key at ", index});
        }
        return extend_path(map, {cursor_step::to::key, index});
    });
}

result<compound> copy_keys(const cursor_path& container, std::size_t first, std::size_t count,
                           const access_options& options) {
    compound copies;
    const result<void> status =
        follow_path(container, cursor_use::read, &options, [&](cursor_view& found) {
            const result<std::size_t> size =
                found.has_keys() ? found.size() : not_a(found, "map or set");
            if (!size || first >= *size) {
                return size ? result<void>{} : size.error();
            }
            return found.keys(first, count < *size - first ? count : *size - first, copies);
        });
    return status ? result<compound>{std::move(copies)} : status.error();
}

} // namespace keel::inline KEEL_ABI::detail
