#pragma once

// Copies a handle and destroys the copy. handle_atomic.cpp and handle_plain.cpp each build this
// with one kind of count.

#include "harness/row.hpp"

#if defined(KEEL_PEER_BOOST)
#include <boost/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#endif

#include <array>

namespace bench {

/// `make` gives the first handle to a new object.
template <class Make>
loop handle_copies(Make make) {
    return [make](benchmark::State& state) {
        // With one object, each copy would only wait for the last one's store to the count.
        std::array<decltype(make()), 64> handles;
        for (auto& handle : handles) {
            handle = make();
        }
        while (state.KeepRunningBatch(std::ssize(handles))) {
            for (const auto& handle : handles) {
                const auto copy = handle; // NOLINT(performance-unnecessary-copy-initialization)
                benchmark::DoNotOptimize(copy.get());
            }
        }

        const auto owners = [](const auto& handle) {
            if constexpr (requires { handle.use_count(); }) {
                return handle.use_count();
            } else {
                return handle->use_count();
            }
        };
        for (const auto& handle : handles) {
            verify(owners(handle) == 1, "the copies changed a count");
            verify(owners(decltype(make()){handle}) == 2, "a copy was not counted");
        }
    };
}

#if defined(KEEL_PEER_BOOST)

template <class Counter>
loop intrusive_ptr_copies() {
    struct counted : boost::intrusive_ref_counter<counted, Counter> {};
    return handle_copies([] { return boost::intrusive_ptr<counted>{new counted}; });
}

#endif

} // namespace bench
