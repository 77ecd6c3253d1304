#pragma once

#include <keel/core/config.hpp>
#include <keel/reflect/entries.hpp>
#include <keel/value/value.hpp>

#include <concepts>
#include <string>
#include <vector>

namespace keel::inline KEEL_ABI::flow {

/// One firing of a node's signal, as `graph::trace` reports it. A vector of them, saved as text, is
/// a trace that the editor can replay.
struct firing {
    /// In seconds of game time.
    double time = 0;
    /// The node's path. `hero/cast` is the node `cast` in the subgraph `hero`.
    std::string node = {};
    /// The name of the signal that fired.
    std::string signal = {};
    /// The values that the signal carried.
    compound arguments = {};

    /// The arguments as they are saved: each is the `text()` of its value.
    [[nodiscard]] KEEL_API std::vector<std::string> argument_texts() const;
    /// Replaces the arguments with these texts, each as a string value. A load calls it.
    KEEL_API void set_argument_texts(const std::vector<std::string>& texts);

    template <std::same_as<firing> Self>
    friend constexpr auto describe(tag<Self>) {
        return keel::members(
            keel::member<&Self::time>(), keel::member<&Self::node>(), keel::member<&Self::signal>(),
            keel::property<&Self::argument_texts, &Self::set_argument_texts>("arguments"),
            rest_transient);
    }
};

} // namespace keel::inline KEEL_ABI::flow

#if KEEL_INCLUDE_BODIES
#include <keel/flow/firing.ipp>
#endif
