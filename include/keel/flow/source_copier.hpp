#pragma once

#include <keel/archive/prototype.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/flow/address_table.hpp>
#include <keel/flow/graph_class.hpp>
#include <keel/flow/host.hpp>
#include <keel/object/ref.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Measures and copies the sources of subgraphs. It makes one prototype of each, however many
/// subgraphs use it. It is for one start, because a source may be changed before the next.
class source_copier {
public:
    explicit source_copier(const flow::host& services) noexcept : host_(services) {}

    /// The size of a source in a file. It is zero if the source cannot be saved; `copy` reports
    /// that.
    KEEL_API std::uint64_t saved_size(flow::graph& source);

    KEEL_API result<ref<flow::graph>> copy(flow::graph& source);

private:
    struct recorded_source {
        /// It keeps another graph from taking the address.
        object_ptr source;
        prototype_ptr plan;
        result<void> status;
    };

    inline const recorded_source& record(flow::graph& source);

    const flow::host& host_;
    address_table<recorded_source> recorded_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/flow/source_copier.ipp>
#endif
