#pragma once

#include <keel/inspect/inspect.hpp>

#include <keel/inspect/type_details.hpp>

#include <utility>

namespace keel::inline KEEL_ABI {

cursor inspect_new(const catalog& types, const data_type& type, const access_options& options) {
    result<value> made = default_of(type, options);
    if (!made) {
        return cursor{detail::failed_path(made.error())};
    }
    detail::cursor_path path = detail::start_path(types, nullptr, {}, false, options);
    auto& root = static_cast<detail::cursor_root&>(*path.get());
    root.owned = std::move(*made);
    root.borrowed = keel_view(root.owned);
    return cursor{std::move(path)};
}

} // namespace keel::inline KEEL_ABI
