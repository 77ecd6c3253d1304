#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/any_object.hpp>
#include <keel/signal/connection.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Whether any signal calls one of the object's member functions.
KEEL_API bool has_callers(const any_object& target) noexcept;

/// Whether any connection leads to the object, or from one of its described signals.
KEEL_COLD KEEL_API bool is_connected(const catalog& types, any_object& target);

/// While it lives, it blocks some connections from a new object's signals. The object's setters may
/// fire those signals during a load, and must not change objects that have been loaded already.
class signal_blocker {
public:
    /// It blocks the wires. If another object's constructor made this one (`is_child`), it blocks
    /// every connection but those to the object's own member functions.
    KEEL_API signal_blocker(const catalog& types, any_object& sender, bool is_child);

    signal_blocker(const signal_blocker&) = delete;
    signal_blocker& operator=(const signal_blocker&) = delete;
    KEEL_NOINLINE KEEL_API ~signal_blocker();

private:
    vector<connection> blocked_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/signal_blocker.ipp>
#endif
