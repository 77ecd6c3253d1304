#pragma once

#include <keel/inspect/type_details.hpp>

#include <keel/codec/enum_text.hpp>
#include <keel/core/error.hpp>
#include <keel/inspect/access_services.hpp>
#include <keel/object/link_state.hpp>
#include <keel/value/defaults.hpp>
#include <keel/value/routes.hpp>
#include <keel/value/transfer.hpp>

#include <utility>

namespace keel::inline KEEL_ABI {

type_details details_of(const data_type& type) {
    const detail::shape* saved = keel_shape(type);
    if (saved == nullptr) {
        return {};
    }
    type_details found;
    found.holds_anything = saved->code == detail::type_code::dynamic || saved->is_open();
    while (saved->actions->stand_in != nullptr) {
        saved = &saved->actions->stand_in();
    }
    if (saved->code != detail::type_code::dynamic) {
        found.what = detail::kind_of(saved->code);
    }
    found.saved_as = data_type{saved};
    if (saved->code == detail::type_code::array || saved->code == detail::type_code::tuple) {
        found.length = detail::fixed_length(*saved);
    }
    found.target = saved->target;
    found.is_const_target = saved->is_const_target;
    found.has_keys = saved->actions->find != nullptr;
    found.has_unique_keys = saved->actions->has_unique_keys;
    found.has_flags = detail::has_flags(*saved);
    found.is_link = saved->fields.size() == 1 && saved->fields[0].notes.name == detail::link_field;
    return found;
}

result<value> default_of(const data_type& type, const access_options& options) {
    const detail::shape* const form = keel_shape(type);
    if (form == nullptr || form->actions->make == nullptr) {
        return detail::make_error(errc::cannot_create,
                                  {"a ", type.name(), " cannot be made from its type alone"});
    }
    const detail::access_services services{options};
    detail::transfer carrier;
    if (const result<void> written = write_default(carrier.out, *form); !written) {
        return written.error();
    }
    result<detail::held> made = carrier.make(*form);
    return made ? result<value>{value{std::move(*made)}} : made.error();
}

result<value> convert_to(const value& given, const data_type& type, const access_options& options) {
    if (given.type() == type) {
        return given;
    }
    if (!type) {
        return detail::make_error(errc::wrong_type,
                                  {given.type().name(), " does not convert to void"});
    }
    const detail::access_services services{options};
    return detail::convert(keel_view(given), *keel_shape(type));
}

} // namespace keel::inline KEEL_ABI
