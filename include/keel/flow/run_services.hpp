#pragma once

#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/result.hpp>
#include <keel/flow/host.hpp>
#include <keel/flow/ownership_cycles.hpp>
#include <keel/flow/saved_value.hpp>
#include <keel/value/conversion_services.hpp>
#include <keel/value/value.hpp>

namespace keel::inline KEEL_ABI::detail {

/// What the nodes of one running graph share: the link to the host, and the handling of the values
/// that they keep. While the graph runs, conversions get their context from it. The timeline owns
/// it.
class run_services final : public conversion_services {
public:
    run_services(any_object& outermost, const flow::host& services)
        : graph(outermost), host_(&host_access::link_of(services)), cycles_(outermost) {}

    /// The outermost graph.
    any_object& graph;

    /// The host, or its successor if it has been destroyed.
    [[nodiscard]] const flow::host& host() const noexcept { return *host_.get()->current; }

    [[nodiscard]] const load_context& context() const override { return host().context(); }

    /// Accepts a string of digits as any value of an enum, even one with no name. In a graph that
    /// keel 0.2.0 saved, such a value waits as its digits.
    KEEL_API bool write_refused(encoder& out, part from, const any_number& number,
                                const shape& to) const override;

    /// Makes a value that is about to wait hold its objects weakly, if they own the graph or
    /// `holder`. That is the node which keeps the value, or null for a timer or a call.
    void break_cycles(flow::saved_value& kept, const any_object* holder = nullptr) {
        cycles_.weaken(kept, holder, host().types());
    }

    /// Loads the assets that a value has only as keys, and then calls `break_cycles`. It is for a
    /// value from outside the run: one that is posted, or that was set or loaded before the start.
    KEEL_API void adopt(flow::saved_value& kept, const any_object* holder = nullptr);

private:
    /// A copy of `given` with its assets loaded, or an empty value if there is nothing to load.
    [[nodiscard]] KEEL_API value with_loaded_assets(const value& given) const;

    counted_ptr<host_link> host_;
    cycle_breaker cycles_;
};

/// Sets `kept`, which is a field of the node `holder`. The old value is destroyed last.
KEEL_API result<void> replace_saved_value(flow::saved_value& kept, const value& given,
                                          const any_object& holder);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/flow/run_services.ipp>
#endif
