#pragma once

// The nodes that hold and test values. types.hpp says why parts of them are templates.

#include <keel/core/config.hpp>
#include <keel/flow/node.hpp>
#include <keel/flow/saved_value.hpp>
#include <keel/object/object.hpp>
#include <keel/reflect/entries.hpp>
#include <keel/signal/signal.hpp>
#include <keel/value/value.hpp>

#include <compare>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// If the node `holder` is in a running graph, has that take over a value which was set from
/// outside the run. See `run_services::adopt`.
KEEL_API void adopt_changed_value(flow::saved_value& kept, const any_object& holder);

} // namespace keel::inline KEEL_ABI::detail

namespace keel::inline KEEL_ABI::flow {

/// Holds a value of any type. `set` replaces it, and `get` sends it to `out`.
class variable : public object<variable> {
public:
    variable() = default;

    template <class = void>
    explicit variable(saved_value first) : held(std::move(first)) {}

    /// Files call this field `value`.
    saved_value held;
    signal<const value&> changed;
    signal<const value&> out;

    KEEL_API void set(const value& data);
    void get() const { send(out); }

    void on_changed(std::string_view) override { detail::adopt_changed_value(held, *this); }

    template <std::same_as<variable> Self>
    friend constexpr auto describe(tag<Self>) {
        return keel::members(keel::named("flow.variable"), keel::comment("Remembers a value"),
                             keel::member<&Self::held>("What it holds").named("value"),
                             keel::member<&Self::set>("Remember this"),
                             keel::member<&Self::get>("Send the value out"),
                             keel::member<&Self::changed>("It has been set"),
                             keel::member<&Self::out>("The answer to get"));
    }

protected:
    /// Fires `to` with a copy of the value, because a slot may set the variable again.
    KEEL_API void send(const signal<const value&>& to) const;

private:
    /// Replaces the value, or reports why it cannot. It is not inlined, so that its locals are off
    /// the stack while `set` fires further wires.
    KEEL_NOINLINE KEEL_API bool store(const value& data);
};

/// The test that a `compare` node makes. `less` means that the incoming value is less than `right`.
enum class comparison { equal, not_equal, less, less_or_equal, greater, greater_or_equal };

/// Compares each value that comes in with `right`. It fires `out` with the answer, and then passes
/// the value on to `yes` or to `no`.
class compare : public object<compare, node> {
public:
    template <class = void>
    compare() : right(0) {}

    template <class = void>
    compare(comparison how, saved_value other) : test(how), right(std::move(other)) {}

    comparison test = comparison::equal;
    saved_value right;
    signal<bool> out;
    signal<const value&> yes;
    signal<const value&> no;

    KEEL_API void in(const value& left);
    KEEL_API void set_right(const value& other);

    void on_changed(std::string_view) override { detail::adopt_changed_value(right, *this); }

    template <std::same_as<compare> Self>
    friend constexpr auto describe(tag<Self>) {
        return keel::members(keel::named("flow.compare"),
                             keel::comment("Tests a value against another"),
                             keel::member<&Self::test>("How what comes in must stand to right"),
                             keel::member<&Self::right>("What to compare with"),
                             keel::member<&Self::in>("Compare this"),
                             keel::member<&Self::set_right>("Compare with this from now on"),
                             keel::member<&Self::out>("Whether the test held"),
                             keel::member<&Self::yes>("The value, if the test held"),
                             keel::member<&Self::no>("The value, if it did not"));
    }

private:
    /// It is not inlined, so that its locals are off the stack while `in` fires further wires.
    [[nodiscard]] KEEL_NOINLINE KEEL_API std::partial_ordering order_of(const value& left) const;
};

/// Counts events, and fires `reached` when the count comes to `target` or passes it.
class counter : public object<counter, node> {
public:
    counter() = default;

    template <class = void>
    explicit counter(std::int64_t goal) : target(goal) {}

    std::int64_t count = 0;
    std::int64_t target = 1;
    signal<std::int64_t> changed;
    signal<> reached;

    void in() { add(1); }
    KEEL_API void add(std::int64_t amount);
    KEEL_API void reset();

    template <std::same_as<counter> Self>
    friend constexpr auto describe(tag<Self>) {
        return keel::members(
            keel::named("flow.counter"), keel::comment("Counts events up to a target"),
            keel::member<&Self::count>("The count so far"),
            keel::member<&Self::target>("When to fire reached"), keel::member<&Self::in>("Add one"),
            keel::member<&Self::add>("Add this, which may be negative"),
            keel::member<&Self::reset>("Go back to zero"),
            keel::member<&Self::changed>("The new count"),
            keel::member<&Self::reached>("The count has come to the target, or passed it"));
    }
};

} // namespace keel::inline KEEL_ABI::flow

#if KEEL_INCLUDE_BODIES
#include <keel/flow/data_nodes.ipp>
#endif
