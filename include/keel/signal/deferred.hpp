#pragma once

// The slots that `queue::defer` makes, and the calls that they post.

#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/signature.hpp>
#include <keel/core/type_list.hpp>
#include <keel/signal/mailbox.hpp>
#include <keel/signal/queued_argument.hpp>
#include <keel/signal/target.hpp>
#include <keel/signal/watched_call.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// A `watched_call` that a deferred slot shares with each call that it posts. The callable is never
/// copied, so it may be move-only or keep state.
template <class Call>
struct shared_call {
    struct shared : counted<shared> {
        Call call;
    };

    counted_ptr<shared> state;

    template <class... Arguments>
    bool operator()(Arguments&&... arguments) const {
        return state.get()->call(std::forward<Arguments>(arguments)...);
    }

    [[nodiscard]] bool expired() const noexcept { return state.get()->call.expired(); }
};

/// How an Action lies behind its `posted_call`. An Action returns false if it dropped the call.
template <class Action>
struct posted_action {
    static constexpr std::size_t unit = alignof(posted_call);
    /// The most bytes that it takes to align the Action.
    static constexpr std::size_t padding = alignof(Action) > unit ? alignof(Action) - unit : 0;
    static constexpr std::size_t size =
        sizeof(posted_call) + padding + ((sizeof(Action) + unit - 1) / unit * unit);

    static void* place_in(posted_call& call) noexcept {
        auto* const end = reinterpret_cast<std::byte*>(&call + 1);
        return end + ((0 - reinterpret_cast<std::uintptr_t>(end)) & padding);
    }

    static bool finish(posted_call& call, bool runs) {
        const struct scope {
            Action& action;
            ~scope() { action.~Action(); }
        } kept{*std::launder(static_cast<Action*>(place_in(call)))};
        return runs && kept.action();
    }
};

/// Lets a pump take a call, at the end of a scope. The call does nothing unless `finish` was set,
/// as when moving its data throws.
struct call_publisher {
    static bool do_nothing(posted_call& /*call*/, bool /*runs*/) noexcept { return false; }

    ~call_publisher() { call.finish.store(finish, std::memory_order_release); }

    posted_call& call;
    posted_call::finisher finish = &do_nothing;
};

template <class Action>
KEEL_PER_MODULE void post_action(mailbox& box, Action action) {
    module_pin code = box.home != &this_module ? module_pin{this_module} : module_pin{};
    if (posted_call* const call = box.add(posted_action<Action>::size)) {
        call_publisher publisher{*call};
        call->code = std::move(code);
        ::new (posted_action<Action>::place_in(*call)) Action(std::move(action));
        publisher.finish = &posted_action<Action>::finish;
    }
}

/// Finds whether a callable takes its owner first, as in `[](Hud& hud, float angle)`, and lists its
/// other parameters. Only a reference that is not const counts: a queue passes copies of arguments,
/// so nothing else could fill that parameter.
template <class Owner, class Parameters>
struct owner_parameter {
    static constexpr bool is_taken = false;
    using others = Parameters;
};

template <class Owner, class First, class... Others>
    requires(!std::is_const_v<First> && std::is_convertible_v<Owner*, First*>)
struct owner_parameter<Owner, type_list<First&, Others...>> {
    static constexpr bool is_taken = true;
    using others = type_list<Others...>;
};

template <class Call, class Parameters>
struct deferred;

/// A callable that copies its arguments, as the slot's parameter types, and posts the call.
template <class Call, class... Parameters>
struct deferred<Call, type_list<Parameters...>> {
    static_assert(
        ((!std::is_lvalue_reference_v<Parameters> ||
          std::is_const_v<std::remove_reference_t<Parameters>>) &&
         ...),
        "keel: a queued slot gets copies, so it cannot change its arguments; take a value "
        "or a keel::ref");
    static_assert(!has_counted_string<std::remove_cvref_t<Parameters>...>,
                  "keel: a queue cannot tell whether the number after a const char* is its length; "
                  "take a std::string_view");

    counted_ptr<mailbox> box;
    Call call;

    KEEL_PER_MODULE void operator()(std::remove_cvref_t<Parameters>... arguments) const {
        post(*box.get(), call, std::move(arguments)...);
    }

    /// Posts one call, with no slot.
    KEEL_PER_MODULE static void post(mailbox& to, Call once,
                                     std::remove_cvref_t<Parameters>... arguments) {
        post_action(to, [later = std::move(once), ... kept = queued_argument<decltype(arguments)>(
                                                      std::move(arguments))]() mutable {
            return [&](const auto&... locks) {
                return (static_cast<bool>(locks) && ...) && later(kept.get(locks)...);
            }(kept.lock()...);
        });
    }

    /// Tells the signal to disconnect this slot. Any thread may ask.
    [[nodiscard]] bool keel_expired() const noexcept {
        return call.expired() || box.get()->is_closed();
    }
};

/// The types in which `queue::post` keeps its arguments: the parameter types, except that an
/// argument given as `keel::untracked` stays so.
template <class... Parameters, class... Arguments>
    requires(sizeof...(Parameters) == sizeof...(Arguments))
type_list<std::conditional_t<is_instance_of<Arguments, untracked>, Arguments, Parameters>...>
    posted_parameters(type_list<Parameters...>, type_list<Arguments...>);

} // namespace keel::inline KEEL_ABI::detail
