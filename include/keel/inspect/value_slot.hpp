#pragma once

// The slot that `keel::connect` makes: a listener that gives its callable the arguments as values.

#include <keel/catalog/catalog.hpp>
#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/signal/connection.hpp>
#include <keel/signal/slot.hpp>
#include <keel/value/value.hpp>
#include <keel/wire/listener.hpp>
#include <keel/wire/port.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// A "form" is a way to call a callable: a number of values, or this for one span of them all.
inline constexpr std::size_t span_form = most_parameters + 1;

/// A bit for each form.
using form_set = std::uint32_t;

/// The forms in which the callable can be called with Values, after any Owner.
template <class Value, class Callable, class... Owner>
constexpr form_set forms_of() noexcept {
    constexpr auto takes = []<std::size_t... Index>(std::index_sequence<Index...>) {
        return std::is_invocable_v<Callable&, Owner..., repeated<Index, Value>...>;
    };
    constexpr form_set counts = [takes]<std::size_t... Count>(std::index_sequence<Count...>) {
        return (... | (form_set{takes(std::make_index_sequence<Count>{})} << Count));
    }(std::make_index_sequence<span_form>{});
    // Anything converts to a value, so a callable that takes one would seem to take a span too.
    if constexpr ((counts & 2U) != 0) {
        return counts;
    } else {
        return counts | (form_set{std::is_invocable_v<Callable&, Owner..., std::span<const value>>}
                         << span_form);
    }
}

/// A signal that was found by name, and the form in which a callable will take its arguments.
struct found_signal {
    any_object* sender;
    const port* source;
    std::size_t form;
};

/// Fails if there is no such signal, or if none of the forms can take its arguments.
KEEL_API result<found_signal> find_signal(const catalog& types, any_object& sender,
                                          std::string_view name, form_set forms);

/// Puts a new listener at the end of `list`, as a slot of `target`. `home` is the module that has
/// its callable's code.
KEEL_API connection add_listener(listener_node& node, slot_list& list, slot_target target,
                                 code_module& home) noexcept;

/// Copies the arguments of a firing to the values from `first` on. False if the callable must not
/// be called: an argument could not be copied, which is reported, or copying it disconnected the
/// slot.
KEEL_API bool copy_arguments(const listener_node& node, argument_list fired, value* first);

/// The `listener_node::hear` of a node that holds a Callable.
template <class Callable, std::size_t Form>
KEEL_PER_MODULE void call_with_values(listener_node& node, [[maybe_unused]] argument_list fired) {
#if KEEL_MAY_BE_PLUGIN
    const running_slot running{node, this_module};
#endif
    std::array<value, Form == span_form ? most_parameters : Form> values;
    if (Form != 0 && !copy_arguments(node, fired, values.data())) {
        return;
    }
    Callable& callable = listener_with<Callable>::of(node);
    if constexpr (Form == span_form) {
        detail::call_stored(node, callable,
                            std::span<const value>{values.data(), node.source->parameters.size()});
    } else {
        [&]<std::size_t... Index>(std::index_sequence<Index...>) {
            detail::call_stored(node, callable, std::as_const(values[Index])...);
        }(std::make_index_sequence<Form>{});
    }
}

/// `call_with_values` for this form, which is one of the Forms from Form on.
template <class Callable, form_set Forms, std::size_t Form = 0>
KEEL_PER_MODULE listener_node::function_type caller_for(std::size_t form) noexcept {
    if constexpr ((Forms >> Form) == 0) {
        return nullptr;
    } else if constexpr ((Forms >> Form & 1U) == 0) {
        return caller_for<Callable, Forms, Form + 1>(form);
    } else {
        return form == Form ? &call_with_values<Callable, Form>
                            : caller_for<Callable, Forms, Form + 1>(form);
    }
}

/// Connects a callable that has these Forms.
template <form_set Forms, class Callable, class = per_module>
KEEL_PER_MODULE connection add_value_slot(const found_signal& found, slot_target target,
                                          Callable&& callable) {
    using stored = std::decay_t<Callable>;
    static_assert(Forms != 0,
                  "keel: a slot that is connected by name gets values; take each argument as a "
                  "const keel::value&, or all as a std::span<const keel::value>, or none");
    static_assert(!std::is_base_of_v<any_signal, stored>,
                  "keel: this would fire a copy of the signal, which has no slots; use keel::wire, "
                  "or fire it from a lambda");
    slot_list& list = keel_slot_list(found.source->locate(*found.sender));
    listener_node& node =
        detail::make_listener(*found.sender, *found.source, caller_for<stored, Forms>(found.form),
                              std::forward<Callable>(callable));
    return add_listener(node, list, target, this_module);
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/value_slot.ipp>
#endif
