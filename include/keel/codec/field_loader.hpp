#pragma once

#include <keel/codec/input.hpp>
#include <keel/codec/plan.hpp>
#include <keel/codec/round_trip.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Loads the fields of one struct or object that has setters, whatever their order in the file:
///
/// 1. Members are written.
/// 2. Setters run in the order of the description. If one changes a member that is described after
///    the first of them, that member gets its loaded value back.
/// 3. Each property is read back, and its setter runs once more if it differs or has refused.
///
/// A field's rank is its place in the description, after those of any bases.
class field_loader {
public:
    field_loader(codec_input& in, void* owner) noexcept : in_(in), owner_(owner) {}

    /// Reads a member into its place, or a property into a `waiting_value`.
    [[nodiscard]] KEEL_API bool read(const field_shape& field, const plan* how, std::size_t rank);

    /// Adds a field that the caller gives a value. A property's value goes into the result. If it
    /// gets none, the property keeps its present value, whatever other setters do.
    KEEL_API waiting_value& add(const field_shape& field, std::size_t rank);

    /// Call it once all the fields are read. A failure has its field in its path.
    [[nodiscard]] KEEL_API bool finish();

    /// Steps 2 and 3. `finish` calls it through a `waiting_value`, if there is one.
    [[nodiscard]] KEEL_API bool run_setters();

private:
    /// Where a value's saved form lies in a `round_trip`.
    struct byte_range {
        std::size_t start = 0;
        /// Zero if it could not be written. Any value takes at least one byte.
        std::size_t size = 0;
    };

    /// A field that has been read, and that a setter may still change.
    struct loaded_field {
        const field_shape* field;
        std::size_t rank;
        waiting_value value = {};
        /// Its loaded value, to compare with and to load again.
        byte_range bytes = {};
        bool is_refused = false;
    };

    /// Writes the value at `address`, or if that is null the field as it is now.
    KEEL_API byte_range record(round_trip& loaded, const loaded_field& each,
                               const void* address) const;

    /// Whether the field no longer has its loaded value.
    KEEL_API bool differs(round_trip& loaded, const loaded_field& each) const;

    KEEL_API bool restore_members(round_trip& loaded);

    /// Loads a field again. That counts as work, because in nested structs it could double at each
    /// level.
    KEEL_NOINLINE KEEL_API bool reload(round_trip& loaded, const loaded_field& each);

    codec_input& in_;
    void* owner_;
    vector<loaded_field> fields_;
    bool has_reloaded_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/field_loader.ipp>
#endif
