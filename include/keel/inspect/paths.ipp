#pragma once

#include <keel/inspect/paths.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/inspect/access_services.hpp>
#include <keel/inspect/path_walker.hpp>
#include <keel/value/simple.hpp>

#include <cstddef>
#include <string>

namespace keel::inline KEEL_ABI::detail {

// The walks are functions of their own, so that other paths need no room on the stack for a walker.

KEEL_NOINLINE inline result<value> walk_and_get(const catalog& types, any_object& root,
                                                std::string_view path) {
    return path_walker{types, root, type_of(root)}.get(path_steps{path});
}

KEEL_NOINLINE inline result<void> walk_and_set(const catalog& types, any_object& root,
                                               std::string_view path, const value& given) {
    return path_walker{types, root, type_of(root)}.set(path_steps{path}, given);
}

/// The value at a path such as `stock[gold]`: a member that the catalog knows, and a string key
/// with no quotes or spaces. It gives nothing for any other path, and for a key that is missing.
inline part find_by_plain_key(const catalog& types, any_object& root, std::string_view path) {
    if (!path.ends_with(']')) {
        return {};
    }
    const std::size_t end = path.size() - 1;
    std::size_t first = end;
    // Brackets, quotes and spaces all come before the small letters in ASCII.
    while (first != 0 &&
           (path[first - 1] > ']' || (path[first - 1] > '\'' && path[first - 1] < '['))) {
        --first;
    }
    const found_name* const map =
        first != 0 && path[first - 1] == '['
            ? names_of(types).fields.find(&keel_identity(type_of(root)), path.substr(0, first - 1))
            : nullptr;
    if (map == nullptr || map->type->code != type_code::map || map->field->is_property() ||
        map->type->actions->find == nullptr || &map->type->parts[0]() != &shape_of<std::string>()) {
        return {};
    }
    const std::string key{path.substr(first, end - first)};
    return map->type->actions->find(map->address_in(&root), &key);
}

/// `get_at_path`, for a path that the catalog does not know whole.
KEEL_NOINLINE inline result<value> search_and_get(const catalog& types, any_object& root,
                                                  std::string_view path) {
    const part found = find_by_plain_key(types, root, path);
    return found.type != nullptr && found.type->actions->is_inline
               ? copy_of_inline(*found.type, found.address)
               : walk_and_get(types, root, path);
}

result<value> get_at_path(const catalog& types, any_object& root, std::string_view path) {
    const found_name* const known =
        names_of(types).fields.find(&keel_identity(type_of(root)), path);
    if (known == nullptr) {
        return search_and_get(types, root, path);
    }
    if (known->simple_type != nullptr && known->type->actions->is_inline) [[likely]] {
        return copy_of_inline(*known->type, known->simple_member_in(&root));
    }
    return get_known(types, root, path, *known);
}

result<void> set_at_path(const catalog& types, any_object& root, std::string_view path,
                         const value& given) {
    const found_name* const known =
        names_of(types).fields.find(&keel_identity(type_of(root)), path);
    if (known == nullptr) {
        return walk_and_set(types, root, path, given);
    }
    if (known->is_free && keel_held(given).type() == known->type) [[likely]] {
        assign_simple(*known->type, known->simple_member_in(&root),
                      keel_held(given).view_as(*known->type).address);
        root.on_changed(known->top->notes.name);
        return {};
    }
    return set_known(types, root, path, *known, keel_view(given));
}

result<value> get_at_path(const catalog& types, any_object& root, std::string_view path,
                          const access_options& options) {
    const access_services services{options};
    return get_at_path(types, root, path);
}

result<void> set_at_path(const catalog& types, any_object& root, std::string_view path,
                         const value& given, const access_options& options) {
    const access_services services{options};
    return set_at_path(types, root, path, given);
}

} // namespace keel::inline KEEL_ABI::detail
