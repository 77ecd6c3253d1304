#pragma once

#include <keel/inspect/value_slot.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/core/error.hpp>
#include <keel/core/text.hpp>
#include <keel/wire/error_trap.hpp>

#include <bit>

namespace keel::inline KEEL_ABI::detail {

KEEL_COLD inline error at_signal(error failure, std::string_view class_name, const port& source) {
    failure.set_path(concatenate({class_name, ".", source.notes.name}));
    return failure;
}

/// The best of the forms for this signal's arguments.
inline result<std::size_t> choose_form(const port& source, form_set forms) {
    const std::size_t count = source.parameters.size();
    const auto has = [forms](std::size_t form) { return (forms >> form & 1U) != 0; };
    if (!has(count) && !has(span_form)) {
        if (has(0)) {
            return std::size_t{0};
        }
        return make_error(errc::wrong_type,
                          {signature_text(source), " gives ", count,
                           count == 1 ? " argument" : " arguments", ", but the callable takes ",
                           std::countr_zero(forms),
                           "; take all of them, none, or a std::span<const keel::value>"});
    }
    for (std::size_t index = 0; index < count; ++index) {
        const shape& type = source.parameters[index].type();
        if (type.code == type_code::opaque && !type.actions->is_inline &&
            type.actions->copying == nullptr) {
            return about_argument(
                index, make_error(errc::wrong_type,
                                  {"a ", type.name,
                                   " cannot be copied to a value; give it a description, or "
                                   "connect a callable that takes no arguments"}));
        }
    }
    return has(count) ? count : span_form;
}

result<found_signal> find_signal(const catalog& types, any_object& sender, std::string_view name,
                                 form_set forms) {
    const result<const found_name*> found = learn_port(types, sender, name, member_kind::signal);
    if (!found) {
        return found.error();
    }
    const port& source = *(*found)->member;
    const result<std::size_t> form = choose_form(source, forms);
    if (!form) {
        return at_signal(form.error(), (*found)->info->name(), source);
    }
    return found_signal{&sender, &source, *form};
}

connection add_listener(listener_node& node, slot_list& list, slot_target target,
                        code_module& home) noexcept {
    if (!home.is_known_to_stay()) [[unlikely]] {
        node.disconnect_on_unload(home);
    }
    // The relay is in the port's module. The slot ends before its own module or the sender's does.
    if (code_module& relay_home = *node.source->home;
        &relay_home != &home && &relay_home != &keel_home_of(*node.sender_type)) {
        node.code.pin(relay_home);
    }
    list.append(node);
    list.track(node, target);
    return connection{node};
}

bool copy_arguments(const listener_node& node, argument_list fired, value* first) {
    const port& source = *node.source;
    for (std::size_t index = 0; index < source.parameters.size(); ++index) {
        result<value> copy = copy_of({&source.parameters[index].type(), fired[index]});
        if (!copy) [[unlikely]] {
            wire_error_trap::report(
                at_signal(about_argument(index, copy.error()), node.sender_type->name(), source));
            return false;
        }
        first[index] = std::move(*copy);
    }
    // A slot that is called only once is disconnected just before that call.
    return node.function != nullptr || node.is_once;
}

} // namespace keel::inline KEEL_ABI::detail
