#pragma once

#include <keel/codec/plan.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/slice.hpp>

#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// What `plan_enum` needs to know of a file's enum.
struct saved_enum {
    /// One enumerator, and the program's that goes by its name. That is null if there is none.
    struct enumerator {
        std::string_view name;
        std::int64_t value;
        const enumerator_entry* partner;
    };

    /// By ascending value.
    slice<const enumerator> enumerators;
    /// Adds an enumerator to the plan's choices, so that its value is read by its name.
    function_ref<void(const enumerator&)> add_choice;
};

/// Decides how each value of a saved enum is read. C++ cannot say whether an enum is flags. So this
/// decides, from the values in both the file and the program, whether a value without a name is
/// read by its number or bit by bit.
KEEL_COLD KEEL_API void plan_enum(const saved_enum& saved, const shape& current, plan& made);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/enum_plan.ipp>
#endif
