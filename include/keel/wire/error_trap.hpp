#pragma once

// A signal returns nothing, so the error of a wire that cannot deliver takes another way: to the
// innermost trap on its thread, or else to the wire error handler.

#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/thread_state.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/type_info.hpp>

#include <optional>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// Gives objects the names that a user knows them by, such as those of a graph's nodes.
class object_namer {
public:
    /// Empty if the object has no name. It may have been destroyed, so only its address may be
    /// used.
    [[nodiscard]] virtual std::string name_of(const any_object* target) const = 0;

protected:
    ~object_namer() = default;
};

/// While it exists, it catches the first wire error on its thread. Later ones go to the handler.
class wire_error_trap {
public:
    /// Without `names`, it uses those of the trap around it.
    KEEL_API explicit wire_error_trap(const object_namer* names = nullptr) noexcept;
    wire_error_trap(const wire_error_trap&) = delete;
    wire_error_trap& operator=(const wire_error_trap&) = delete;
    KEEL_API ~wire_error_trap();

    KEEL_COLD KEEL_API static void report(const error& failure);

    /// What an error calls one end of a wire: the object's name if it has one, or else its class.
    /// The search for a name is slow, so it is made only for an error that will be caught.
    KEEL_COLD KEEL_API static std::string name_of(const any_object* end, const type_info& type);

    std::optional<error> caught;

private:
    thread_state& thread_;
    wire_error_trap* outer_;
    const object_namer* names_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/wire/error_trap.ipp>
#endif
