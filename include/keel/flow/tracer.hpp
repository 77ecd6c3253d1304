#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/flow/address_table.hpp>
#include <keel/flow/firing.hpp>
#include <keel/flow/timeline.hpp>
#include <keel/object/any_object.hpp>
#include <keel/signal/connection.hpp>
#include <keel/signal/signal.hpp>

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// Reports the firings of a graph's signals to the hooks of `graph::trace`. It puts a listener on
/// each signal, so a graph that is not traced pays nothing.
class signal_tracer {
public:
    /// The hooks are connected to this.
    signal<const flow::firing&> fired;
    /// Whether `graph::trace` has ever been called.
    bool is_enabled = false;
    /// Gives the time of each firing. It is null unless the graph is running.
    const timeline* schedule = nullptr;

    /// Listens to each described signal of `sender`, unless tracing is off or it does so already.
    /// A `signal_name` that is not empty is reported in place of the signals' own names.
    KEEL_API void listen_to(any_object& sender, const std::string& path,
                            const std::string& signal_name = {});

    void stop_listening_to(const any_object& sender) { listeners_.take(&sender); }
    void stop_listening() { listeners_ = {}; }

private:
    address_table<vector<scoped_connection>> listeners_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/flow/tracer.ipp>
#endif
