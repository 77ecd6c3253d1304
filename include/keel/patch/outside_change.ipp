#pragma once

#include <keel/patch/outside_change.hpp>

namespace keel::inline KEEL_ABI::detail {

result<void> change_without_step(const vector<object_ptr>& /*objects*/,
                                 function_ref<result<void>()> change) {
    return change();
}

} // namespace keel::inline KEEL_ABI::detail
