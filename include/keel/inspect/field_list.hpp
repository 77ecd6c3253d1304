#pragma once

#include <keel/catalog/class_info.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>

#include <cstddef>
#include <span>

namespace keel::inline KEEL_ABI::detail {

/// The fields that a cursor shows of a class or a struct. Those of each base come in turn: first
/// the saved ones, and then the transient ones that keel can look into.
class field_list {
public:
    field_list() = default;
    explicit field_list(const class_info& info) noexcept : layers_(keel_layers(info)) {}
    explicit field_list(const shape& record) noexcept : record_(&record) {}

    /// Calls `use` with each run of fields. A run may have fields that are not reachable.
    template <class Use>
    void for_each_run(const Use& use) const {
        const std::size_t count = record_ != nullptr ? 1 : layers_.size();
        for (std::size_t index = 0; index < 2 * count; ++index) {
            const shape& form = record_ != nullptr ? *record_ : layers_[index / 2]->form();
            use(index % 2 == 0 ? form.fields : form.transient_fields);
        }
    }

    /// Sets `found` to the field at `index`, if there is one, and gives the number of all of them.
    std::size_t find(std::size_t index, const field_shape*& found) const {
        std::size_t count = 0;
        for_each_run([&](std::span<const field_shape> run) {
            for (const field_shape& field : run) {
                if (field.is_reachable() && count++ == index) {
                    found = &field;
                }
            }
        });
        return count;
    }

private:
    std::span<const class_layer* const> layers_;
    const shape* record_ = nullptr;
};

} // namespace keel::inline KEEL_ABI::detail
