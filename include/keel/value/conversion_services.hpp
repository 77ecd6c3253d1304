#pragma once

#include <keel/codec/limits.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/number.hpp>
#include <keel/core/runtime.hpp>
#include <keel/object/any_object.hpp>
#include <keel/reflect/load_context.hpp>

namespace keel::inline KEEL_ABI::detail {

class encoder;

/// What a running flow graph or an `accessor` gives to conversions: above all a context, so that a
/// key converts to an asset from the host's cache. `value::as` has no parameter for a context, so
/// the services are set for the thread.
class conversion_services {
public:
    /// Makes `services` the thread's current ones until it is destroyed. Null changes nothing.
    class scope {
    public:
        KEEL_API explicit scope(const conversion_services* services) noexcept;
        scope(const scope&) = delete;
        scope& operator=(const scope&) = delete;
        KEEL_API ~scope();

    private:
        const conversion_services* outer_;
    };

    /// The services of the graph that the object runs in, or null.
    KEEL_API static conversion_services* of(const any_object& member) noexcept;

    /// The thread's current services, or null.
    static const conversion_services* current() noexcept { return this_thread_state().conversions; }

    /// The context of the current services, or `none` if there are none.
    KEEL_API static const load_context& current_or(load_context& none);

    /// Whether the thread's current services have `replaces_whole`.
    static bool is_replacing_whole() noexcept {
        return current() != nullptr && current()->replaces_whole;
    }

    [[nodiscard]] virtual const load_context& context() const = 0;

    /// Called when the scalar `from` stands for a `number` that the type `to` does not have. It may
    /// write a `to` all the same, and then returns true.
    virtual bool write_refused(encoder& /*out*/, part /*from*/, const any_number& /*number*/,
                               const shape& /*to*/) const {
        return false;
    }

    /// What a value may not go beyond while it is converted. Null for the defaults.
    const limits* bounds = nullptr;
    /// Whether a number outside its field's range is refused.
    bool checks_ranges = true;
    /// See `access_options::replaces_whole`.
    bool replaces_whole = false;

protected:
    ~conversion_services() = default;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/value/conversion_services.ipp>
#endif
