#pragma once

#include <keel/archive/options.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/result.hpp>
#include <keel/format/added_alternatives.hpp>
#include <keel/format/datum.hpp>
#include <keel/format/datum_view.hpp>
#include <keel/value/held.hpp>
#include <keel/value/untyped.hpp>
#include <keel/value/value.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// One value as it was in a file, with all that is needed to match it with a C++ type later. The
/// `file_value`s of the value and of its parts share it.
struct file_data : counted<file_data> {
    file_data(counted_ptr<kept_type> saved_as, const catalog& loaded_with, unknown unknown_policy)
        : type(std::move(saved_as)), types(loaded_with), policy(unknown_policy) {}

    counted_ptr<kept_type> type;
    shared_catalog types;
    unknown policy;
    datum whole;
};

/// A value from a file whose C++ type the load did not know, or a part of such a value. It is
/// matched with a type when something converts it. If it is saved again, it is saved unchanged.
class file_value final : public untyped_value {
public:
    /// `view` and `label` point into `data`.
    file_value(file_data* data, datum_view view, std::string_view label)
        : data_(data), view_(view), label_(label) {}

    /// Makes a `file_value`, or an ordinary value if the data is a plain number, string or handle.
    KEEL_API static held hold(file_data* data, datum_view view, std::string_view label);

    [[nodiscard]] const saved_type& type() const noexcept { return *view_.type; }

    /// What a file that saves this value must add to the open variant.
    [[nodiscard]] KEEL_API added_alternative alternative() const;

    /// Writes the value, without the index of its alternative.
    KEEL_API void write(encoder& out) const;

    [[nodiscard]] const file_value* loaded() const noexcept override { return this; }
    [[nodiscard]] std::string_view label() const noexcept override { return label_; }
    [[nodiscard]] KEEL_API type_code code() const noexcept override;
    [[nodiscard]] KEEL_API result<held> opened() const override;
    [[nodiscard]] KEEL_API result<held> read_as(const shape& to, bool& is_mismatch) const override;
    [[nodiscard]] KEEL_API std::string_view name_at(std::size_t index) const override;
    [[nodiscard]] KEEL_API std::string enum_text() const override;
    [[nodiscard]] KEEL_API std::optional<any_number>
    number_of(std::string_view name) const override;

private:
    /// An element, a field or the content of a wrapper. A map's keys and values alternate.
    [[nodiscard]] KEEL_API held part_at(std::size_t index) const;

    /// The ordinary value for a type that has no parts. An enum gives its number.
    [[nodiscard]] KEEL_API value leaf_value() const;

    counted_ptr<file_data> data_;
    datum_view view_;
    std::string_view label_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/flow/file_value.ipp>
#endif
