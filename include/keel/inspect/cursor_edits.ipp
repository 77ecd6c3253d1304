#pragma once

#include <keel/inspect/cursor_edits.hpp>

#include <keel/core/nearest.hpp>
#include <keel/inspect/cursor_calls.hpp>
#include <keel/inspect/cursor_view.hpp>
#include <keel/inspect/element_tracker.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// `given` is the value that `edit` sets, if it is such an edit.
inline result<void> edit_at(const cursor_path& path, const access_options& options, view_user edit,
                            const value* given = nullptr) {
    element_tracker elements{options};
    result<void> status = follow_path(path, cursor_use::edit, &options, [&](cursor_view& found) {
        if (found.is_behind_setter()) {
            elements.watch_steps(path, given);
        }
        return edit(found);
    });
    if (status) {
        elements.follow();
    }
    return status;
}

/// Checks an insertion, and gives its index.
inline result<std::size_t> insertion_index(cursor_view& found, const std::size_t* index,
                                           bool has_key) {
    if (!found.is_resizable() || (has_key && !found.has_keys())) {
        return not_a(found, has_key ? "map or set" : "list, map or empty optional");
    }
    result<std::size_t> size = found.size();
    if (size && is_optional(found.code()) && *size != 0) {
        return not_a(found, "list, map or empty optional");
    }
    if (!size || index == nullptr) {
        return size;
    }
    if (*index > *size) {
        return make_error(errc::bad_path, {"there are only ", *size, " elements"});
    }
    return *index;
}

result<cursor_path> insert_at(const cursor_path& container, const std::size_t* index,
                              const value* key, const value* given, const access_options& options) {
    cursor_path added;
    bool is_there = false;
    element_tracker inserted{options};
    const auto insert = [&](cursor_view& found) -> result<void> {
        const result<std::size_t> place = insertion_index(found, index, key != nullptr);
        if (!place) {
            return place.error();
        }
        const bool is_set = found.has_keys() && found.code() != type_code::map;
        if (is_set && key != nullptr && given != nullptr) {
            return not_a(found, "map");
        }
        if (key != nullptr && found.has_unique_keys()) {
            const result<cursor_path> entry = step_to_entry(container, found, *key);
            if (!entry) {
                return entry.error();
            }
            added = *entry;
            is_there = ask_view<bool>(added, [](cursor_view&) { return true; });
            if (is_there) {
                return {};
            }
        }
        if (found.is_behind_setter()) {
            inserted.watch_insertion(container);
        }
        // The key of a set is its element.
        result<cursor_step> step =
            found.insert(*place, key, is_set && key != nullptr ? key : given);
        if (!step) {
            return step.error();
        }
        added = extend_path(container, std::move(*step));
        return {};
    };
    result<void> status = edit_at(container, options, insert);
    if (status && !inserted.follow(added)) {
        return failed_path(make_error(
            errc::bad_path, {"the setter has dropped the new element, or changed it beyond "
                             "telling it from the others; give its value to append or insert"}));
    }
    if (status && is_there && given != nullptr) {
        status = set_at(added, *given, options);
    }
    return status ? result<cursor_path>{std::move(added)} : status.error();
}

result<void> set_at(const cursor_path& path, const value& given, const access_options& options) {
    const auto assign = [&](cursor_view& found) {
        return found.code() != type_code::object
                   ? found.set(given)
                   : make_error(errc::wrong_type,
                                {"an object cannot be set; set its fields, or a handle to it"});
    };
    return edit_at(path, options, assign, &given);
}

result<void> erase_at(const cursor_path& container, std::size_t index,
                      const access_options& options) {
    // An edit may be made in a copy, and a copy of a hash table may have another order.
    const compound key = ask_view<compound>(container, [&](cursor_view& found) {
        compound one;
        const bool is_hashed =
            found.type() != nullptr && found.type()->is_unordered && found.has_unique_keys();
        return is_hashed && check_index(found, index) && found.keys(index, 1, one) ? one
                                                                                   : compound{};
    });
    if (!key.empty()) {
        return erase_key_at(container, key[0], options);
    }
    return edit_at(container, options, [&](cursor_view& found) {
        const result<void> there = found.is_resizable() ? check_index(found, index)
                                                        : not_a(found, "list, map or optional");
        return there ? found.erase(index) : there;
    });
}

result<void> erase_key_at(const cursor_path& container, const value& key,
                          const access_options& options) {
    return edit_at(container, options, [&](cursor_view& found) {
        const result<cursor_step> entry = found.has_keys() && found.is_resizable()
                                              ? found.step_to_entry(key)
                                              : not_a(found, "map or set");
        return entry ? found.erase_entry(*entry) : entry.error();
    });
}

result<void> move_at(const cursor_path& list, std::size_t from, std::size_t to,
                     const access_options& options) {
    return edit_at(list, options, [&](cursor_view& found) {
        const bool has_order =
            found.code() == type_code::list && found.is_resizable() && !found.has_keys();
        const result<void> there = has_order ? check_index(found, from > to ? from : to)
                                             : not_a(found, "list whose order can be changed");
        return there ? found.move(from, to) : there;
    });
}

result<cursor_path> choose_at(const cursor_path& variant, std::string_view label,
                              const access_options& options) {
    std::size_t index = 0;
    const result<void> status = edit_at(variant, options, [&](cursor_view& found) -> result<void> {
        if (found.code() != type_code::variant) {
            return not_a(found, "variant");
        }
        nearest_name nearest{label};
        for (const std::string_view each : found.alternatives()) {
            if (each == label) {
                return found.choose(index);
            }
            nearest.offer(each);
            ++index;
        }
        return make_error(errc::unknown_name,
                          {"the variant has no alternative ", label, nearest.hint()});
    });
    if (!status) {
        return status.error();
    }
    return extend_path(variant, {cursor_step::to::alternative, index});
}

result<cursor_path> create_at(const cursor_path& handle, std::string_view class_name,
                              const access_options& options) {
    cursor_path made;
    const result<void> status = edit_at(handle, options, [&](cursor_view& found) {
        return found.code() == type_code::ref
                   ? found.create(class_name, made)
                   : not_a(found, "ref, and only a ref can keep a new object alive");
    });
    return status ? result<cursor_path>{std::move(made)} : status.error();
}

result<void> point_handle(const cursor_path& handle, const cursor_path& object,
                          const access_options& options) {
    cursor_path target;
    const auto find_target = [&](cursor_view& found) -> result<void> {
        if (found.code() != type_code::object && !is_handle(found.code())) {
            return not_a(found, "object");
        }
        const result<cursor_path> inside = is_handle(found.code()) ? found.target() : object;
        target = inside.value_or(cursor_path{});
        return inside ? result<void>{} : inside.error();
    };
    if (object.get() != nullptr) {
        if (result<void> found = follow_path(object, cursor_use::read, &options, find_target);
            !found) {
            return found;
        }
    }
    const cursor_root* const root =
        target.get() != nullptr ? &root_of_path(*target.get()) : nullptr;
    return edit_at(handle, options, [&](cursor_view& found) {
        return is_handle(found.code()) ? found.point_at(root) : not_a(found, "handle");
    });
}

} // namespace keel::inline KEEL_ABI::detail
