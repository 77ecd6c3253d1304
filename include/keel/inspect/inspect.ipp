#pragma once

#include <keel/inspect/inspect.hpp>

#include <keel/core/error.hpp>
#include <keel/inspect/access_services.hpp>
#include <keel/value/defaults.hpp>
#include <keel/value/transfer.hpp>

#include <utility>

namespace keel::inline KEEL_ABI {

cursor inspect_new(const catalog& types, const data_type& type, const access_options& options) {
    const detail::shape* const form = keel_shape(type);
    if (form == nullptr || form->actions->make == nullptr) {
        return cursor{detail::failed_path(detail::make_error(
            errc::cannot_create, {"a ", type.name(), " cannot be made from its type alone"}))};
    }
    const detail::access_services services{options};
    detail::transfer carrier;
    const result<void> written = write_default(carrier.out, *form);
    result<detail::held> made = written ? carrier.make(*form) : written.error();
    if (!made) {
        return cursor{detail::failed_path(made.error())};
    }
    detail::cursor_path path = detail::start_path(types, nullptr, {}, false, options);
    auto& root = static_cast<detail::cursor_root&>(*path.get());
    root.owned = value{std::move(*made)};
    root.borrowed = keel_view(root.owned);
    return cursor{std::move(path)};
}

} // namespace keel::inline KEEL_ABI
