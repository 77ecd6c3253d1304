#pragma once

#include <keel/patch/outside_change.hpp>

#include <keel/core/counter.hpp>
#include <keel/patch/history_listing.hpp>
#include <keel/patch/history_state.hpp>

namespace keel::inline KEEL_ABI::detail {

result<void> change_without_step(const vector<object_ptr>& objects,
                                 function_ref<result<void>()> change) {
    // The change may run a hook that destroys a history.
    vector<counted_ptr<history_state>> histories;
    for (history_state* const each : history_listing::find(objects)) {
        histories.emplace_back(each);
    }
    std::size_t begun = 0;
    const auto run = [&] {
        while (begun < histories.size()) {
            histories[begun++].get()->begin_outside_change(objects);
        }
        result<void> done = change();
        while (begun != 0) {
            histories[--begun].get()->end_outside_change();
        }
        return done;
    };
#if defined(__cpp_exceptions)
    try {
        return run();
    } catch (...) {
        while (begun != 0) {
            histories[--begun].get()->end_outside_change();
        }
        throw;
    }
#else
    return run();
#endif
}

} // namespace keel::inline KEEL_ABI::detail
