#pragma once

#include <keel/inspect/calls.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/text.hpp>
#include <keel/value/routes.hpp>
#include <keel/wire/error_trap.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// `invoke_with`, where the number of arguments is not that of the parameters.
KEEL_NOINLINE inline result<value> invoke_regrouped(any_object& target, const port& member,
                                                    std::span<const value> given) {
    const slice<const parameter> wanted = member.parameters;
    if (given.size() == 1 && given[0].is<compound>()) {
        const compound& items = *given[0].get_if<compound>();
        return invoke_with(target, member, span_of(items));
    }
    if (wanted.size() == 1 && given.size() > 1 && can_convert(compound_shape(), wanted[0].type())) {
        compound items;
        for (const value& each : given) {
            items.push_back(each);
        }
        const value packed{std::move(items)};
        return invoke_with(target, member, {&packed, std::size_t{1}});
    }
    return make_error(errc::wrong_type,
                      {signature_text(member), " takes ", wanted.size(),
                       wanted.size() == 1 ? " argument, not " : " arguments, not ", given.size()});
}

/// The address to pass for an argument that needs no conversion, or else null.
inline void* ready_argument(const value& given, const parameter& wanted) noexcept {
    const shape& type = wanted.type();
    const shape* const own = keel_held(given).type();
    const bool is_same = own == &type || (own != nullptr && is_same_type(*own, type));
    return is_same && !wanted.is_mutable && !wanted.needs_object
               ? const_cast<void*>(keel_held(given).view_as(type).address)
               : nullptr;
}

/// Calls a port with arguments of its own types. The first wire that fails meanwhile gives the
/// result.
inline result<value> invoke_trapped(any_object& target, const port& member,
                                    argument_list arguments) {
    wire_error_trap trap;
    result<value> returned = member.invoke(target, arguments, true);
    if (trap.caught) [[unlikely]] {
        returned = *trap.caught;
    }
    return returned;
}

/// Converts the argument at `index`, finds the addresses of the later ones, and calls the port. It
/// recurses, so that only the arguments that are converted need a value to hold them.
KEEL_NOINLINE inline result<value> convert_and_invoke(any_object& target, const port& member,
                                                      const value* given, void** addresses,
                                                      std::size_t index) {
    value kept;
    const result<void*> made =
        convert_argument(keel_view(given[index]), member.parameters[index], kept);
    if (!made) {
        return about_argument(index, made.error());
    }
    addresses[index] = *made;
    while (++index < member.parameters.size()) {
        addresses[index] = ready_argument(given[index], member.parameters[index]);
        if (addresses[index] == nullptr) {
            return convert_and_invoke(target, member, given, addresses, index);
        }
    }
    return invoke_trapped(target, member, addresses);
}

result<value> invoke_with(any_object& target, const port& member, std::span<const value> given) {
    if (given.size() != member.parameters.size()) [[unlikely]] {
        return invoke_regrouped(target, member, given);
    }
    std::array<void*, most_parameters> addresses; // NOLINT(*-member-init)
    for (std::size_t index = 0; index < given.size(); ++index) {
        addresses[index] = ready_argument(given[index], member.parameters[index]);
        if (addresses[index] == nullptr) [[unlikely]] {
            return convert_and_invoke(target, member, given.data(), addresses.data(), index);
        }
    }
    return invoke_trapped(target, member, addresses.data());
}

/// Gives the class and the member's name as the place of an error that has none.
KEEL_COLD inline void locate_failure(result<value>& failed, const class_info& info,
                                     const port& member) {
    if (failed.error().path().empty()) {
        error failure = failed.error();
        failure.set_path(concatenate({info.name(), ".", member.notes.name}));
        failed = std::move(failure);
    }
}

inline result<value> call_found(any_object& target, const class_info& info, const port& member,
                                std::span<const value> given) {
    result<value> returned = invoke_with(target, member, given);
    if (!returned) [[unlikely]] {
        locate_failure(returned, info, member);
    }
    return returned;
}

/// `call_port`, for a name that the catalog does not remember.
KEEL_NOINLINE inline result<value> search_and_call(const catalog& types, any_object& target,
                                                   std::string_view name, member_kind kind,
                                                   std::span<const value> given) {
    const result<const found_name*> found = learn_port(types, target, name, kind);
    if (!found) {
        return found.error();
    }
    return call_found(target, *(*found)->info, *(*found)->member, given);
}

result<value> call_port(const catalog& types, any_object& target, std::string_view name,
                        member_kind kind, std::span<const value> given) {
    const found_name* const known = known_port(types, target, name, kind);
    if (known == nullptr) [[unlikely]] {
        return search_and_call(types, target, name, kind, given);
    }
    return call_found(target, *known->info, *known->member, given);
}

result<void> fire_port(const catalog& types, any_object& sender, std::string_view name,
                       std::span<const value> given) {
    const result<value> fired = call_port(types, sender, name, member_kind::signal, given);
    return fired ? result<void>{} : fired.error();
}

} // namespace keel::inline KEEL_ABI::detail
