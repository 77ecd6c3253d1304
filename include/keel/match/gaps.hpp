#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/codec/plan.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/datum.hpp>
#include <keel/format/datum_reader.hpp>
#include <keel/match/plans.hpp>
#include <keel/match/report_builder.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Reads the parts of a plan that codecs cannot. Most are "gaps": saved data that goes to no field,
/// and is converted, dropped or kept. It also reads the structs and objects whose setters must be
/// put in order, or whose ranges must be checked.
class gap_follower final : public gap_reader {
public:
    gap_follower(decoder& in, report_builder& report) noexcept
        : data(in), in_(in), report_(report) {}

    /// Reads or passes over data that has no C++ type.
    datum_reader data;
    /// Receives the fields that the current object keeps.
    vector<datum>* kept = nullptr;

    KEEL_API bool read_fields(void* owner, const plan& how) override;

    /// The same for some of the fields. `choose` gets each saved field's index in turn, and returns
    /// false to fail. If it sets `is_wanted`, it must leave the decoder at that field's value.
    KEEL_API bool read_some_fields(void* owner, const plan_node& node,
                                   function_ref<bool(std::size_t index, bool& is_wanted)> choose);

    [[nodiscard]] KEEL_API bool is_next_gone(const plan& how) const override;
    KEEL_COLD KEEL_API bool drop_entry(const plan& container, std::size_t index) override;
    KEEL_COLD KEEL_API bool end_array(const plan& array, std::size_t count,
                                      std::size_t length) override;
    KEEL_COLD KEEL_API void note_dropped(const plan& how, const plan::choice& gone) override;
    KEEL_COLD KEEL_API void note_unnamed(const shape& type) override;

private:
    /// One struct or object that is being read.
    struct reading;

    inline bool read_field(reading& state, std::size_t index);

    /// Runs the conversions and the setters, and checks the ranges.
    inline bool finish(reading& state);

    /// Skips or keeps a saved field that is not loaded.
    inline bool read_gap(const plan_node& node, const plan_node::field_plan& gap, bool is_left_out);

    /// Reads the value for a `converted` function, which runs after the other fields are read.
    KEEL_COLD inline bool read_old_value(reading& state, const plan_node::field_plan& source,
                                         const plan* how);

    /// Runs the `converted` functions that take the owner, or else those that give a field's value.
    KEEL_COLD inline bool convert(reading& state, bool takes_owner);

    /// Reports a value outside its field's range. It is loaded all the same, because an earlier
    /// release may have allowed it.
    KEEL_COLD inline void check_range(const void* owner, const plan_node& node,
                                      const field_shape& field);

    /// The next value's enumerator or alternative, if that is to be dropped. It reads nothing.
    [[nodiscard]] KEEL_NOINLINE inline const plan::choice* next_gone(const plan& how) const;

    /// Passes over such a value, and reports it.
    KEEL_COLD inline bool drop_gone(const plan& how, const saved_type& type);

    decoder& in_;
    report_builder& report_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/match/gaps.ipp>
#endif
