#pragma once

// An object pins the plugin that has its vtable. But only unloading destroys that plugin's static
// variables, so an object that one of them holds must not pin it. In code that may be a plugin's,
// a `ref` therefore reports when an object moves into or out of a static variable.

#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>
#include <keel/object/any_object.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Knows which of a module's objects its static variables hold. Any thread may call any function.
class static_refs {
public:
    /// Tells that the `ref` at `holder` has lost one object and gained another. Either may be null,
    /// and both must still have an owner.
    KEEL_PER_MODULE static void note([[maybe_unused]] const void* holder,
                                     [[maybe_unused]] any_object* lost,
                                     [[maybe_unused]] any_object* gained) noexcept {
#if KEEL_MAY_BE_PLUGIN
        if (this_module.is_known_to_contain(holder)) [[unlikely]] {
            change(this_module, lost, gained);
        }
#endif
    }

    /// Tells that an object has moved from the `ref` at `from` to the one at `to`.
    KEEL_PER_MODULE static void note_move(const void* from, const void* to,
                                          any_object* moved) noexcept {
        note(from, moved, nullptr);
        note(to, nullptr, moved);
    }

    /// Makes the objects that a static variable holds pin `home` if they have another owner too,
    /// and not otherwise. Copying a `ref` reports nothing, so this is done when a catalog parts.
    KEEL_COLD KEEL_API static void review(code_module& home) noexcept;

private:
    KEEL_COLD KEEL_API static void change(code_module& home, any_object* lost,
                                          any_object* gained) noexcept;
    KEEL_COLD KEEL_API static static_object_list& list_of(code_module& home);
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/object/static_refs.ipp>
#endif
