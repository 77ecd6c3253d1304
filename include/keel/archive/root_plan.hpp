#pragma once

#include <keel/codec/binary.hpp>
#include <keel/codec/plan.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/match/plans.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace keel::inline KEEL_ABI::detail {

/// What a loader has worked out from a message's tables, up to the end of the Root section. A later
/// message whose tables start with the same bytes needs none of that work again.
struct root_plan {
    /// Those bytes. For a file they include the definitions, and for a stream they never do.
    byte_buffer tables;
    /// The program's type, and how often the catalog had changed.
    const shape* type = nullptr;
    std::uint64_t catalog_changes = 0;

    saved_type saved;
    const plan* how = nullptr;
    /// The parts of `how` that are in no struct. The matcher owns the others.
    vector<box<plan_node>> nodes;

    /// What the work took from the budget: reading the schema with the plans of its classes, and
    /// matching the root. A later message is charged the same, so that limits refuse the same.
    load_budget reading_cost;
    load_budget matching_cost;

    /// Where the tables were in the file.
    std::uint64_t offset = 0;
    /// The state of the matcher once the root was matched.
    std::size_t lasting_count = 0;
    bool drops_data = false;

    /// Whether the tables of a message start with this plan's.
    [[nodiscard]] bool starts(std::span<const std::byte> others) const noexcept {
        return others.size() >= tables.size() &&
               std::memcmp(others.data(), tables.data(), tables.size()) == 0;
    }
};

} // namespace keel::inline KEEL_ABI::detail
