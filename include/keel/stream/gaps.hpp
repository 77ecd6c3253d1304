#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/codec/plan.hpp>
#include <keel/core/config.hpp>
#include <keel/format/datum.hpp>
#include <keel/format/datum_reader.hpp>
#include <keel/format/kept.hpp>
#include <keel/stream/plans.hpp>
#include <keel/stream/report.hpp>
#include <keel/value/held.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Follows the parts of plans where saved data goes to no field: it converts, drops or keeps it.
class gap_follower final : public gap_reader {
public:
    gap_follower(decoder& in, report_builder& report) noexcept
        : data(in), in_(in), report_(report) {}

    datum_reader data;
    /// Where the fields go that the current object keeps.
    std::vector<datum>* kept = nullptr;

    bool read_fields(void* owner, const plan& how) override {
        const auto& node = static_cast<const plan_node&>(how);
        std::vector<old_value> converting;
        for (std::size_t index = 0; index < node.steps.size(); ++index) {
            if (!read_field(owner, node, index, converting)) {
                return in_.blame_field(node.detours[index].saved->name);
            }
        }
        // Last, so that a function sees the other fields.
        for (old_value& each : converting) {
            if (!each.way->conversion->apply(
                    in_, owner, const_cast<void*>(each.value.view().address), each.place)) {
                return in_.blame_field(each.way->saved->name);
            }
        }
        return true;
    }

    [[nodiscard]] bool is_next_gone(const plan& how) const override {
        return next_gone(how) != nullptr;
    }

    bool drop_entry(const plan& container, std::size_t index) override {
        const std::vector<saved_type>& parts =
            static_cast<const plan_node&>(container).source->parts;
        return drop_gone(*container.parts[index], parts[index]) &&
               (index + 1 == parts.size() || data.read(parts[index + 1], nullptr));
    }

    void note_dropped(const plan& how, const plan::choice& gone) override {
        const std::string& owner = static_cast<const plan_node&>(how).name;
        if (gone.outcome == plan::fate::skipped) {
            report_.count(&gone,
                          how.saved == type_code::variant ? load_report::kind::alternative
                                                          : load_report::kind::enumerator,
                          false, owner, owner.empty() ? "" : ".", gone.name);
        }
    }

    void note_unnamed(const shape& type) override {
        report_.count(&type, load_report::kind::unnamed_value, true, type.name);
    }

private:
    struct old_value {
        const plan_node::detour* way;
        const std::byte* place;
        held value = {};
    };

    bool read_field(void* owner, const plan_node& node, std::size_t index,
                    std::vector<old_value>& converting) {
        const auto [field, how] = node.steps[index];
        const plan_node::detour& way = node.detours[index];
        const bool is_omissible = way.saved->code == type_code::omissible;
        const bool is_left_out =
            is_omissible && in_.remaining() != 0 && *in_.position() == std::byte{0};
        if (way.refusal != nullptr && !is_left_out) {
            return in_.fail(*way.refusal);
        }
        if (way.outcome != plan::fate::loaded || is_left_out) {
            const bool is_kept = way.outcome == plan::fate::kept;
            if (way.outcome != plan::fate::retired && !is_left_out && !node.name.empty()) {
                report_.count(&way, load_report::kind::field, is_kept, node.name, ".",
                              way.saved->name);
            }
            return data.read(*way.saved, is_kept ? &kept->emplace_back() : nullptr);
        }
        if (bool is_there = false; is_omissible && !in_.get_flag(is_there)) {
            return false;
        }
        if (is_omissible && node.saved == type_code::object) {
            touch(*static_cast<any_object*>(owner), field);
        }
        if (how != nullptr && how->has_gaps && is_next_gone(*how)) {
            return drop_gone(*how, value_type_of(*way.saved));
        }
        if (field != nullptr) {
            return field->read(in_, owner, how);
        }
        converting.push_back({&way, in_.position()});
        return converting.back().value.read(way.conversion->old_type(), in_, how);
    }

    /// The file has a value for the field after all, so the next save must not leave it out.
    static void touch(any_object& owner, const field_shape* field) noexcept {
        if (kept_data* const extra = kept_of(owner)) {
            for (untouched_field& each : extra->untouched) {
                if (each.field == field) {
                    each.state.clear();
                }
            }
        }
    }

    [[nodiscard]] const plan::choice* next_gone(const plan& how) const {
        binary_reader ahead{in_.rest()};
        std::int64_t number = 0;
        std::uint64_t index = 0;
        const bool is_variant = how.saved == type_code::variant;
        if (how.choices.empty() ||
            !(is_variant ? ahead.get_varint(index) : ahead.get_signed_varint(number))) {
            return nullptr;
        }
        const plan::choice* const choice =
            how.find_choice(is_variant ? static_cast<std::int64_t>(index) : number);
        return choice != nullptr && choice->is_dropped() ? choice : nullptr;
    }

    bool drop_gone(const plan& how, const saved_type& type) {
        note_dropped(how, *next_gone(how));
        return data.read(type, nullptr);
    }

    decoder& in_;
    report_builder& report_;
};

} // namespace keel::inline KEEL_ABI::detail
