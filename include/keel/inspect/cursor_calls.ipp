#pragma once

#include <keel/inspect/cursor_calls.hpp>

#include <keel/codec/limits.hpp>
#include <keel/core/text.hpp>
#include <keel/inspect/access_services.hpp>
#include <keel/inspect/live_view.hpp>
#include <keel/inspect/path_steps.hpp>
#include <keel/value/parse_number.hpp>

#include <optional>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

inline bool are_default(const limits& bounds) noexcept {
    const limits usual;
    return bounds.nesting == usual.nesting && bounds.size == usual.size && !bounds.memory;
}

/// `follow_path`, without the place of an error.
inline result<void> follow_steps(const cursor_root& root, cursor_steps steps, cursor_use purpose,
                                 const access_options* options, view_user use) {
    const auto follow = [&] {
        return root.source ? root.source->follow(steps, purpose, use)
                           : live_view::follow(root, steps, purpose, use);
    };
    const bool has_context = options != nullptr && !options->context.empty();
    const bool has_limits = options != nullptr && !are_default(options->limits);
    const load_context& context = has_context ? options->context : root.options.context;
    const limits& bounds = has_limits ? options->limits : root.options.limits;
    const bool checks_ranges =
        root.options.checks_ranges && (options == nullptr || options->checks_ranges);
    const bool replaces_whole =
        root.options.replaces_whole || (options != nullptr && options->replaces_whole);
    if (context.empty() && are_default(bounds) && checks_ranges && !replaces_whole) {
        return follow();
    }
    access_services services{context, bounds};
    services.checks_ranges = checks_ranges;
    services.replaces_whole = replaces_whole;
    return follow();
}

/// Gives an error the class at the start of the path, and the path, as its place.
KEEL_COLD inline error located(error failure, const cursor_node& end) {
    std::string place;
    static_cast<void>(
        follow_steps(root_of_path(end), {}, cursor_use::query, nullptr, [&](cursor_view& start) {
            place = start.code() == type_code::object ? start.type_name() : std::string{};
            return result<void>{};
        }));
    const std::string steps = path_text(end);
    failure.set_path(concatenate({place, place.empty() || steps.empty() ? "" : ".", steps}));
    return failure;
}

result<void> follow_path(const cursor_path& path, cursor_use purpose, const access_options* options,
                         view_user use) {
    if (path.get() == nullptr) {
        return make_error(errc::bad_path, {"the cursor is empty"});
    }
    const auto use_if_allowed = [&](cursor_view& found) {
        const result<void> allowed =
            purpose == cursor_use::edit ? found.check_writable() : result<void>{};
        return allowed ? use(found) : allowed;
    };
    return with_steps(*path.get(), [&](const cursor_root& root, cursor_steps steps) {
        if (!root.status) {
            return root.status;
        }
        if (purpose == cursor_use::edit) {
            root.edits.store(root.edit_count() + 1, std::memory_order_relaxed);
        }
        result<void> status = follow_steps(root, steps, purpose, options, use_if_allowed);
        if (!status && purpose != cursor_use::query) {
            status = located(status.error(), *path.get());
        }
        return status;
    });
}

cursor_path step_from(const cursor_path& start,
                      function_ref<result<cursor_path>(cursor_view&)> next) {
    cursor_path end;
    const result<void> status =
        follow_path(start, cursor_use::read, nullptr, [&](cursor_view& found) -> result<void> {
            result<cursor_path> made = next(found);
            if (!made) {
                return made.error();
            }
            end = std::move(*made);
            return {};
        });
    return status ? std::move(end) : failed_path(status.error());
}

result<void> check_index(cursor_view& found, std::size_t index) {
    const result<std::size_t> size = found.size();
    if (!size) {
        return size.error();
    }
    return index < *size
               ? result<void>{}
               : make_error(errc::bad_path, {found.type_name(), " has nothing at ", index});
}

error not_a(const cursor_view& found, std::string_view wanted) {
    return make_error(errc::wrong_type, {found.type_name(), " is no ", wanted});
}

inline result<cursor_path> step_to_index(const cursor_path& start, cursor_view& found,
                                         std::size_t index) {
    const result<void> there = check_index(found, index);
    return there ? result<cursor_path>{extend_path(start, found.step_to(index))} : there.error();
}

result<cursor_path> step_to_entry(const cursor_path& start, cursor_view& found, const value& key) {
    result<cursor_step> step =
        found.has_keys() ? found.step_to_entry(key)
                         : make_error(errc::bad_path, {found.type_name(), " has no keys"});
    return step ? result<cursor_path>{extend_path(start, std::move(*step))} : step.error();
}

inline result<cursor_path> step_to_target(const cursor_path& start, cursor_view& found) {
    if (found.code() == type_code::object) {
        return start;
    }
    result<cursor_path> object = is_handle(found.code()) ? found.target() : cursor_path{};
    if (object && object->get() == nullptr) {
        return make_error(errc::bad_path, {"it leads to no object"});
    }
    return object;
}

/// Goes through handles, optionals and variants, and then takes the step that `last` gives.
inline cursor_path
step_inside(cursor_path start,
            function_ref<result<cursor_path>(const cursor_path&, cursor_view&)> last) {
    for (bool is_wrapper = true; is_wrapper;) {
        is_wrapper = false;
        start = step_from(start, [&](cursor_view& found) {
            const type_code code = found.code();
            is_wrapper = is_handle(code) || is_optional(code) || code == type_code::variant;
            if (!is_wrapper) {
                return last(start, found);
            }
            return is_handle(code) ? step_to_target(start, found) : step_to_index(start, found, 0);
        });
    }
    return start;
}

cursor_path path_to_index(const cursor_path& start, std::size_t index) {
    return step_from(start, [&](cursor_view& found) { return step_to_index(start, found, index); });
}

cursor_path path_to_name(cursor_path start, std::string_view name) {
    return step_inside(
        std::move(start), [&](const cursor_path& end, cursor_view& found) -> result<cursor_path> {
            if (found.code() == type_code::map) {
                return step_to_entry(end, found, name);
            }
            if (found.code() != type_code::object && found.code() != type_code::record) {
                return make_error(errc::bad_path, {found.type_name(), " has no field ", name});
            }
            return extend_path(end, found.step_to_field(name));
        });
}

cursor_path path_to_entry(const cursor_path& start, const value& key) {
    return step_from(start, [&](cursor_view& found) { return step_to_entry(start, found, key); });
}

cursor_path path_to_target(const cursor_path& start) {
    return step_from(start, [&](cursor_view& found) { return step_to_target(start, found); });
}

inline result<cursor_path> step_to_subscript(const cursor_path& start, cursor_view& found,
                                             const std::string& text) {
    if (found.code() == type_code::map) {
        return step_to_entry(start, found, text);
    }
    if ((found.code() == type_code::object || found.code() == type_code::record) &&
        text.find_first_of(".[]") != std::string::npos) {
        return extend_path(start, found.step_to_field(text));
    }
    if (!is_series(found.code())) {
        return make_error(errc::bad_path, {found.type_name(), " has no elements"});
    }
    std::size_t index = 0;
    if (const std::optional<any_number> number = parse_number(text);
        !number || !number->convert_to(index)) {
        return make_error(errc::bad_path, {"\"", text, "\" is not an index"});
    }
    return step_to_index(start, found, index);
}

cursor_path path_by_text(cursor_path start, std::string_view text) {
    if (text.empty()) {
        return start;
    }
    // The parser wants a name first, so a path that starts with a bracket is given one.
    const bool has_name = !text.starts_with('[');
    const std::string whole = concatenate({has_name ? "" : "_", text});
    path_steps steps{whole};
    if (!has_name) {
        steps.next();
    }
    while (!steps.at_end()) {
        const path_step* const step = steps.next();
        if (step == nullptr) {
            return failed_path(steps.failure());
        }
        const auto take_subscript = [&](const cursor_path& end, cursor_view& found) {
            return step_to_subscript(end, found, step->unescaped());
        };
        start = step->is_subscript ? step_inside(std::move(start), take_subscript)
                                   : path_to_name(std::move(start), step->text);
    }
    return start;
}

} // namespace keel::inline KEEL_ABI::detail
