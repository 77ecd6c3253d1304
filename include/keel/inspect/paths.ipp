#pragma once

#include <keel/inspect/paths.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/inspect/access_services.hpp>
#include <keel/inspect/path_walker.hpp>
#include <keel/value/simple.hpp>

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

result<value> get_at_path(const catalog& types, any_object& root, std::string_view path) {
    const found_name* const known =
        names_of(types).fields.find(&keel_identity(type_of(root)), path);
    if (known == nullptr) {
        return walk_and_get(types, root, path);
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
